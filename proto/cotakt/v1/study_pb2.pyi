from cotakt.v1 import event_pb2 as _event_pb2
from cotakt.v1 import scenario_pb2 as _scenario_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Study(_message.Message):
    __slots__ = ("scenario", "policies", "runs", "seed", "variation", "report", "events")
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    POLICIES_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    VARIATION_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    scenario: _scenario_pb2.Scenario
    policies: _containers.RepeatedScalarFieldContainer[str]
    runs: int
    seed: int
    variation: Variation
    report: bool
    events: bool
    def __init__(self, scenario: _Optional[_Union[_scenario_pb2.Scenario, _Mapping]] = ..., policies: _Optional[_Iterable[str]] = ..., runs: _Optional[int] = ..., seed: _Optional[int] = ..., variation: _Optional[_Union[Variation, _Mapping]] = ..., report: _Optional[bool] = ..., events: _Optional[bool] = ...) -> None: ...

class Variation(_message.Message):
    __slots__ = ("field", "values")
    FIELD_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    field: str
    values: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, field: _Optional[str] = ..., values: _Optional[_Iterable[str]] = ...) -> None: ...

class Findings(_message.Message):
    __slots__ = ("name", "seeds", "field", "measures", "arms", "report")
    class Measure(_message.Message):
        __slots__ = ("name", "label")
        NAME_FIELD_NUMBER: _ClassVar[int]
        LABEL_FIELD_NUMBER: _ClassVar[int]
        name: str
        label: str
        def __init__(self, name: _Optional[str] = ..., label: _Optional[str] = ...) -> None: ...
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
        __slots__ = ("runs", "value", "difference")
        RUNS_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
        runs: _containers.RepeatedScalarFieldContainer[float]
        value: Findings.Interval
        difference: Findings.Interval
        def __init__(self, runs: _Optional[_Iterable[float]] = ..., value: _Optional[_Union[Findings.Interval, _Mapping]] = ..., difference: _Optional[_Union[Findings.Interval, _Mapping]] = ...) -> None: ...
    class Arm(_message.Message):
        __slots__ = ("policy", "value", "estimates", "violations", "note", "events", "learnt", "undone_tasks")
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
        policy: str
        value: str
        estimates: _containers.MessageMap[str, Findings.Estimate]
        violations: _containers.RepeatedScalarFieldContainer[str]
        note: str
        events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
        learnt: _containers.RepeatedScalarFieldContainer[str]
        undone_tasks: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, policy: _Optional[str] = ..., value: _Optional[str] = ..., estimates: _Optional[_Mapping[str, Findings.Estimate]] = ..., violations: _Optional[_Iterable[str]] = ..., note: _Optional[str] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., learnt: _Optional[_Iterable[str]] = ..., undone_tasks: _Optional[_Iterable[str]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    ARMS_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    name: str
    seeds: _containers.RepeatedScalarFieldContainer[int]
    field: str
    measures: _containers.RepeatedCompositeFieldContainer[Findings.Measure]
    arms: _containers.RepeatedCompositeFieldContainer[Findings.Arm]
    report: str
    def __init__(self, name: _Optional[str] = ..., seeds: _Optional[_Iterable[int]] = ..., field: _Optional[str] = ..., measures: _Optional[_Iterable[_Union[Findings.Measure, _Mapping]]] = ..., arms: _Optional[_Iterable[_Union[Findings.Arm, _Mapping]]] = ..., report: _Optional[str] = ...) -> None: ...
