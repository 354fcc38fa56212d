import datetime

from cotakt.v1 import event_pb2 as _event_pb2
from cotakt.v1 import scenario_pb2 as _scenario_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Study(_message.Message):
    __slots__ = ("scenario", "policies", "runs", "seed", "variation", "report", "events", "max_runs", "time_limit", "measure", "staffing", "changes", "confidence", "each_shift", "work_log")
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    POLICIES_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    VARIATION_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    MAX_RUNS_FIELD_NUMBER: _ClassVar[int]
    TIME_LIMIT_FIELD_NUMBER: _ClassVar[int]
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    STAFFING_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    EACH_SHIFT_FIELD_NUMBER: _ClassVar[int]
    WORK_LOG_FIELD_NUMBER: _ClassVar[int]
    scenario: _scenario_pb2.Scenario
    policies: _containers.RepeatedScalarFieldContainer[str]
    runs: int
    seed: int
    variation: Variation
    report: bool
    events: bool
    max_runs: int
    time_limit: _duration_pb2.Duration
    measure: str
    staffing: Staffing
    changes: _containers.RepeatedCompositeFieldContainer[FieldChange]
    confidence: float
    each_shift: bool
    work_log: bool
    def __init__(self, scenario: _Optional[_Union[_scenario_pb2.Scenario, _Mapping]] = ..., policies: _Optional[_Iterable[str]] = ..., runs: _Optional[int] = ..., seed: _Optional[int] = ..., variation: _Optional[_Union[Variation, _Mapping]] = ..., report: _Optional[bool] = ..., events: _Optional[bool] = ..., max_runs: _Optional[int] = ..., time_limit: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., measure: _Optional[str] = ..., staffing: _Optional[_Union[Staffing, _Mapping]] = ..., changes: _Optional[_Iterable[_Union[FieldChange, _Mapping]]] = ..., confidence: _Optional[float] = ..., each_shift: _Optional[bool] = ..., work_log: _Optional[bool] = ...) -> None: ...

class FieldChange(_message.Message):
    __slots__ = ("field", "value")
    FIELD_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    field: str
    value: str
    def __init__(self, field: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...

class Staffing(_message.Message):
    __slots__ = ("teams", "tolerance")
    class TeamSizes(_message.Message):
        __slots__ = ("team", "least", "most")
        TEAM_FIELD_NUMBER: _ClassVar[int]
        LEAST_FIELD_NUMBER: _ClassVar[int]
        MOST_FIELD_NUMBER: _ClassVar[int]
        team: str
        least: int
        most: int
        def __init__(self, team: _Optional[str] = ..., least: _Optional[int] = ..., most: _Optional[int] = ...) -> None: ...
    TEAMS_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    teams: _containers.RepeatedCompositeFieldContainer[Staffing.TeamSizes]
    tolerance: float
    def __init__(self, teams: _Optional[_Iterable[_Union[Staffing.TeamSizes, _Mapping]]] = ..., tolerance: _Optional[float] = ...) -> None: ...

class Variation(_message.Message):
    __slots__ = ("field", "values")
    FIELD_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    field: str
    values: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, field: _Optional[str] = ..., values: _Optional[_Iterable[str]] = ...) -> None: ...

class Findings(_message.Message):
    __slots__ = ("name", "seeds", "field", "measures", "arms", "report", "question", "answer", "ending", "confidence", "looks", "measure", "period", "changes", "assumptions", "staffing", "fallback")
    class Ending(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ENDING_UNSPECIFIED: _ClassVar[Findings.Ending]
        RUNS_MADE: _ClassVar[Findings.Ending]
        ANSWER_CLEAR: _ClassVar[Findings.Ending]
        BUDGET_SPENT: _ClassVar[Findings.Ending]
        TIME_SPENT: _ClassVar[Findings.Ending]
    ENDING_UNSPECIFIED: Findings.Ending
    RUNS_MADE: Findings.Ending
    ANSWER_CLEAR: Findings.Ending
    BUDGET_SPENT: Findings.Ending
    TIME_SPENT: Findings.Ending
    class Measure(_message.Message):
        __slots__ = ("name", "label", "least", "most", "part", "target")
        class PartEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: str
            def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
        NAME_FIELD_NUMBER: _ClassVar[int]
        LABEL_FIELD_NUMBER: _ClassVar[int]
        LEAST_FIELD_NUMBER: _ClassVar[int]
        MOST_FIELD_NUMBER: _ClassVar[int]
        PART_FIELD_NUMBER: _ClassVar[int]
        TARGET_FIELD_NUMBER: _ClassVar[int]
        name: str
        label: str
        least: float
        most: float
        part: _containers.ScalarMap[str, str]
        target: float
        def __init__(self, name: _Optional[str] = ..., label: _Optional[str] = ..., least: _Optional[float] = ..., most: _Optional[float] = ..., part: _Optional[_Mapping[str, str]] = ..., target: _Optional[float] = ...) -> None: ...
    class Interval(_message.Message):
        __slots__ = ("mean", "low", "high")
        MEAN_FIELD_NUMBER: _ClassVar[int]
        LOW_FIELD_NUMBER: _ClassVar[int]
        HIGH_FIELD_NUMBER: _ClassVar[int]
        mean: float
        low: float
        high: float
        def __init__(self, mean: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ...) -> None: ...
    class Estimate(_message.Message):
        __slots__ = ("runs", "value", "difference", "relative_change")
        RUNS_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
        RELATIVE_CHANGE_FIELD_NUMBER: _ClassVar[int]
        runs: _containers.RepeatedScalarFieldContainer[float]
        value: Findings.Interval
        difference: Findings.Interval
        relative_change: Findings.Interval
        def __init__(self, runs: _Optional[_Iterable[float]] = ..., value: _Optional[_Union[Findings.Interval, _Mapping]] = ..., difference: _Optional[_Union[Findings.Interval, _Mapping]] = ..., relative_change: _Optional[_Union[Findings.Interval, _Mapping]] = ...) -> None: ...
    class Arm(_message.Message):
        __slots__ = ("policy", "value", "estimates", "violations", "note", "events", "learnt", "undone_tasks", "label", "undone_causes", "work_log")
        class EstimatesEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: Findings.Estimate
            def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Findings.Estimate, _Mapping]] = ...) -> None: ...
        POLICY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        ESTIMATES_FIELD_NUMBER: _ClassVar[int]
        VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
        NOTE_FIELD_NUMBER: _ClassVar[int]
        EVENTS_FIELD_NUMBER: _ClassVar[int]
        LEARNT_FIELD_NUMBER: _ClassVar[int]
        UNDONE_TASKS_FIELD_NUMBER: _ClassVar[int]
        LABEL_FIELD_NUMBER: _ClassVar[int]
        UNDONE_CAUSES_FIELD_NUMBER: _ClassVar[int]
        WORK_LOG_FIELD_NUMBER: _ClassVar[int]
        policy: str
        value: str
        estimates: _containers.MessageMap[str, Findings.Estimate]
        violations: _containers.RepeatedScalarFieldContainer[str]
        note: str
        events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
        learnt: _containers.RepeatedScalarFieldContainer[str]
        undone_tasks: _containers.RepeatedScalarFieldContainer[str]
        label: str
        undone_causes: _containers.RepeatedScalarFieldContainer[str]
        work_log: str
        def __init__(self, policy: _Optional[str] = ..., value: _Optional[str] = ..., estimates: _Optional[_Mapping[str, Findings.Estimate]] = ..., violations: _Optional[_Iterable[str]] = ..., note: _Optional[str] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., learnt: _Optional[_Iterable[str]] = ..., undone_tasks: _Optional[_Iterable[str]] = ..., label: _Optional[str] = ..., undone_causes: _Optional[_Iterable[str]] = ..., work_log: _Optional[str] = ...) -> None: ...
    class Assumption(_message.Message):
        __slots__ = ("topic", "text", "field", "is_default")
        TOPIC_FIELD_NUMBER: _ClassVar[int]
        TEXT_FIELD_NUMBER: _ClassVar[int]
        FIELD_FIELD_NUMBER: _ClassVar[int]
        IS_DEFAULT_FIELD_NUMBER: _ClassVar[int]
        topic: str
        text: str
        field: str
        is_default: bool
        def __init__(self, topic: _Optional[str] = ..., text: _Optional[str] = ..., field: _Optional[str] = ..., is_default: _Optional[bool] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    ARMS_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    LOOKS_FIELD_NUMBER: _ClassVar[int]
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    ASSUMPTIONS_FIELD_NUMBER: _ClassVar[int]
    STAFFING_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_FIELD_NUMBER: _ClassVar[int]
    name: str
    seeds: _containers.RepeatedScalarFieldContainer[int]
    field: str
    measures: _containers.RepeatedCompositeFieldContainer[Findings.Measure]
    arms: _containers.RepeatedCompositeFieldContainer[Findings.Arm]
    report: str
    question: str
    answer: _containers.RepeatedScalarFieldContainer[str]
    ending: Findings.Ending
    confidence: float
    looks: int
    measure: str
    period: str
    changes: _containers.RepeatedScalarFieldContainer[str]
    assumptions: _containers.RepeatedCompositeFieldContainer[Findings.Assumption]
    staffing: StaffingFindings
    fallback: str
    def __init__(self, name: _Optional[str] = ..., seeds: _Optional[_Iterable[int]] = ..., field: _Optional[str] = ..., measures: _Optional[_Iterable[_Union[Findings.Measure, _Mapping]]] = ..., arms: _Optional[_Iterable[_Union[Findings.Arm, _Mapping]]] = ..., report: _Optional[str] = ..., question: _Optional[str] = ..., answer: _Optional[_Iterable[str]] = ..., ending: _Optional[_Union[Findings.Ending, str]] = ..., confidence: _Optional[float] = ..., looks: _Optional[int] = ..., measure: _Optional[str] = ..., period: _Optional[str] = ..., changes: _Optional[_Iterable[str]] = ..., assumptions: _Optional[_Iterable[_Union[Findings.Assumption, _Mapping]]] = ..., staffing: _Optional[_Union[StaffingFindings, _Mapping]] = ..., fallback: _Optional[str] = ...) -> None: ...

class StaffingFindings(_message.Message):
    __slots__ = ("teams", "options", "chosen", "option_count", "open_count", "missed_level", "relaxations", "with_plenty", "tolerance")
    class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        VERDICT_UNSPECIFIED: _ClassVar[StaffingFindings.Verdict]
        MEETS: _ClassVar[StaffingFindings.Verdict]
        MISSES: _ClassVar[StaffingFindings.Verdict]
        UNSURE: _ClassVar[StaffingFindings.Verdict]
    VERDICT_UNSPECIFIED: StaffingFindings.Verdict
    MEETS: StaffingFindings.Verdict
    MISSES: StaffingFindings.Verdict
    UNSURE: StaffingFindings.Verdict
    class Option(_message.Message):
        __slots__ = ("counts", "label", "wages", "runs", "verdict", "levels", "fault", "value", "borderline")
        class CountsEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: int
            def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
        class LevelsEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: Findings.Interval
            def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Findings.Interval, _Mapping]] = ...) -> None: ...
        COUNTS_FIELD_NUMBER: _ClassVar[int]
        LABEL_FIELD_NUMBER: _ClassVar[int]
        WAGES_FIELD_NUMBER: _ClassVar[int]
        RUNS_FIELD_NUMBER: _ClassVar[int]
        VERDICT_FIELD_NUMBER: _ClassVar[int]
        LEVELS_FIELD_NUMBER: _ClassVar[int]
        FAULT_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        BORDERLINE_FIELD_NUMBER: _ClassVar[int]
        counts: _containers.ScalarMap[str, int]
        label: str
        wages: float
        runs: int
        verdict: StaffingFindings.Verdict
        levels: _containers.MessageMap[str, Findings.Interval]
        fault: str
        value: str
        borderline: bool
        def __init__(self, counts: _Optional[_Mapping[str, int]] = ..., label: _Optional[str] = ..., wages: _Optional[float] = ..., runs: _Optional[int] = ..., verdict: _Optional[_Union[StaffingFindings.Verdict, str]] = ..., levels: _Optional[_Mapping[str, Findings.Interval]] = ..., fault: _Optional[str] = ..., value: _Optional[str] = ..., borderline: _Optional[bool] = ...) -> None: ...
    class Relaxation(_message.Message):
        __slots__ = ("label", "level", "gain")
        LABEL_FIELD_NUMBER: _ClassVar[int]
        LEVEL_FIELD_NUMBER: _ClassVar[int]
        GAIN_FIELD_NUMBER: _ClassVar[int]
        label: str
        level: Findings.Interval
        gain: Findings.Interval
        def __init__(self, label: _Optional[str] = ..., level: _Optional[_Union[Findings.Interval, _Mapping]] = ..., gain: _Optional[_Union[Findings.Interval, _Mapping]] = ...) -> None: ...
    TEAMS_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    CHOSEN_FIELD_NUMBER: _ClassVar[int]
    OPTION_COUNT_FIELD_NUMBER: _ClassVar[int]
    OPEN_COUNT_FIELD_NUMBER: _ClassVar[int]
    MISSED_LEVEL_FIELD_NUMBER: _ClassVar[int]
    RELAXATIONS_FIELD_NUMBER: _ClassVar[int]
    WITH_PLENTY_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    teams: _containers.RepeatedCompositeFieldContainer[Staffing.TeamSizes]
    options: _containers.RepeatedCompositeFieldContainer[StaffingFindings.Option]
    chosen: int
    option_count: int
    open_count: int
    missed_level: str
    relaxations: _containers.RepeatedCompositeFieldContainer[StaffingFindings.Relaxation]
    with_plenty: StaffingFindings.Relaxation
    tolerance: float
    def __init__(self, teams: _Optional[_Iterable[_Union[Staffing.TeamSizes, _Mapping]]] = ..., options: _Optional[_Iterable[_Union[StaffingFindings.Option, _Mapping]]] = ..., chosen: _Optional[int] = ..., option_count: _Optional[int] = ..., open_count: _Optional[int] = ..., missed_level: _Optional[str] = ..., relaxations: _Optional[_Iterable[_Union[StaffingFindings.Relaxation, _Mapping]]] = ..., with_plenty: _Optional[_Union[StaffingFindings.Relaxation, _Mapping]] = ..., tolerance: _Optional[float] = ...) -> None: ...
