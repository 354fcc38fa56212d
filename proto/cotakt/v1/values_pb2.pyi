import datetime

from cotakt.v1 import problem_pb2 as _problem_pb2
from cotakt.v1 import schedule_pb2 as _schedule_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Circumstance(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CIRCUMSTANCE_UNSPECIFIED: _ClassVar[Circumstance]
    CIRCUMSTANCE_SHIFT_END: _ClassVar[Circumstance]
    CIRCUMSTANCE_NIGHT: _ClassVar[Circumstance]
    CIRCUMSTANCE_SHORT_HANDED: _ClassVar[Circumstance]
    CIRCUMSTANCE_BEHIND: _ClassVar[Circumstance]
CIRCUMSTANCE_UNSPECIFIED: Circumstance
CIRCUMSTANCE_SHIFT_END: Circumstance
CIRCUMSTANCE_NIGHT: Circumstance
CIRCUMSTANCE_SHORT_HANDED: Circumstance
CIRCUMSTANCE_BEHIND: Circumstance

class Values(_message.Message):
    __slots__ = ("planner", "objective", "worths", "dependences", "answer_count", "example_count", "override_count", "trust", "last_lesson")
    class Worth(_message.Message):
        __slots__ = ("term", "amount", "low", "high", "description")
        TERM_FIELD_NUMBER: _ClassVar[int]
        AMOUNT_FIELD_NUMBER: _ClassVar[int]
        LOW_FIELD_NUMBER: _ClassVar[int]
        HIGH_FIELD_NUMBER: _ClassVar[int]
        DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
        term: str
        amount: float
        low: float
        high: float
        description: str
        def __init__(self, term: _Optional[str] = ..., amount: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., description: _Optional[str] = ...) -> None: ...
    PLANNER_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    WORTHS_FIELD_NUMBER: _ClassVar[int]
    DEPENDENCES_FIELD_NUMBER: _ClassVar[int]
    ANSWER_COUNT_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    OVERRIDE_COUNT_FIELD_NUMBER: _ClassVar[int]
    TRUST_FIELD_NUMBER: _ClassVar[int]
    LAST_LESSON_FIELD_NUMBER: _ClassVar[int]
    planner: str
    objective: _problem_pb2.Objective
    worths: _containers.RepeatedCompositeFieldContainer[Values.Worth]
    dependences: _containers.RepeatedCompositeFieldContainer[Dependence]
    answer_count: int
    example_count: int
    override_count: int
    trust: Trust
    last_lesson: str
    def __init__(self, planner: _Optional[str] = ..., objective: _Optional[_Union[_problem_pb2.Objective, _Mapping]] = ..., worths: _Optional[_Iterable[_Union[Values.Worth, _Mapping]]] = ..., dependences: _Optional[_Iterable[_Union[Dependence, _Mapping]]] = ..., answer_count: _Optional[int] = ..., example_count: _Optional[int] = ..., override_count: _Optional[int] = ..., trust: _Optional[_Union[Trust, _Mapping]] = ..., last_lesson: _Optional[str] = ...) -> None: ...

class Dependence(_message.Message):
    __slots__ = ("circumstance", "term", "factor", "low", "high", "description")
    CIRCUMSTANCE_FIELD_NUMBER: _ClassVar[int]
    TERM_FIELD_NUMBER: _ClassVar[int]
    FACTOR_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    circumstance: Circumstance
    term: str
    factor: float
    low: float
    high: float
    description: str
    def __init__(self, circumstance: _Optional[_Union[Circumstance, str]] = ..., term: _Optional[str] = ..., factor: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., description: _Optional[str] = ...) -> None: ...

class Trust(_message.Message):
    __slots__ = ("followed_count", "overridden_count", "small_change", "large_change")
    FOLLOWED_COUNT_FIELD_NUMBER: _ClassVar[int]
    OVERRIDDEN_COUNT_FIELD_NUMBER: _ClassVar[int]
    SMALL_CHANGE_FIELD_NUMBER: _ClassVar[int]
    LARGE_CHANGE_FIELD_NUMBER: _ClassVar[int]
    followed_count: int
    overridden_count: int
    small_change: float
    large_change: float
    def __init__(self, followed_count: _Optional[int] = ..., overridden_count: _Optional[int] = ..., small_change: _Optional[float] = ..., large_change: _Optional[float] = ...) -> None: ...

class Comparison(_message.Message):
    __slots__ = ("problem", "first", "second", "information")
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    INFORMATION_FIELD_NUMBER: _ClassVar[int]
    problem: _problem_pb2.Problem
    first: _schedule_pb2.Schedule
    second: _schedule_pb2.Schedule
    information: float
    def __init__(self, problem: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., first: _Optional[_Union[_schedule_pb2.Schedule, _Mapping]] = ..., second: _Optional[_Union[_schedule_pb2.Schedule, _Mapping]] = ..., information: _Optional[float] = ...) -> None: ...

class DispatchTree(_message.Message):
    __slots__ = ("when", "below", "then", "otherwise", "take")
    class Measure(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        MEASURE_UNSPECIFIED: _ClassVar[DispatchTree.Measure]
        WAITING_TASKS: _ClassVar[DispatchTree.Measure]
        SLACK_MINUTES: _ClassVar[DispatchTree.Measure]
        WAIT_MINUTES: _ClassVar[DispatchTree.Measure]
        TOP_WEIGHT: _ClassVar[DispatchTree.Measure]
        NEAREST_MINUTES: _ClassVar[DispatchTree.Measure]
        SHIFT_MINUTES_LEFT: _ClassVar[DispatchTree.Measure]
        HOUR: _ClassVar[DispatchTree.Measure]
        ROBOT: _ClassVar[DispatchTree.Measure]
    MEASURE_UNSPECIFIED: DispatchTree.Measure
    WAITING_TASKS: DispatchTree.Measure
    SLACK_MINUTES: DispatchTree.Measure
    WAIT_MINUTES: DispatchTree.Measure
    TOP_WEIGHT: DispatchTree.Measure
    NEAREST_MINUTES: DispatchTree.Measure
    SHIFT_MINUTES_LEFT: DispatchTree.Measure
    HOUR: DispatchTree.Measure
    ROBOT: DispatchTree.Measure
    class Pick(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        PICK_UNSPECIFIED: _ClassVar[DispatchTree.Pick]
        LONGEST_WAITING: _ClassVar[DispatchTree.Pick]
        EARLIEST_DUE: _ClassVar[DispatchTree.Pick]
        LEAST_SLACK: _ClassVar[DispatchTree.Pick]
        HIGHEST_WEIGHT: _ClassVar[DispatchTree.Pick]
        SHORTEST: _ClassVar[DispatchTree.Pick]
        LONGEST: _ClassVar[DispatchTree.Pick]
        NEAREST: _ClassVar[DispatchTree.Pick]
        SAME_TYPE: _ClassVar[DispatchTree.Pick]
        LEAST_WORK_LEFT: _ClassVar[DispatchTree.Pick]
        LEAST_STRAIN: _ClassVar[DispatchTree.Pick]
    PICK_UNSPECIFIED: DispatchTree.Pick
    LONGEST_WAITING: DispatchTree.Pick
    EARLIEST_DUE: DispatchTree.Pick
    LEAST_SLACK: DispatchTree.Pick
    HIGHEST_WEIGHT: DispatchTree.Pick
    SHORTEST: DispatchTree.Pick
    LONGEST: DispatchTree.Pick
    NEAREST: DispatchTree.Pick
    SAME_TYPE: DispatchTree.Pick
    LEAST_WORK_LEFT: DispatchTree.Pick
    LEAST_STRAIN: DispatchTree.Pick
    WHEN_FIELD_NUMBER: _ClassVar[int]
    BELOW_FIELD_NUMBER: _ClassVar[int]
    THEN_FIELD_NUMBER: _ClassVar[int]
    OTHERWISE_FIELD_NUMBER: _ClassVar[int]
    TAKE_FIELD_NUMBER: _ClassVar[int]
    when: DispatchTree.Measure
    below: float
    then: DispatchTree
    otherwise: DispatchTree
    take: DispatchTree.Pick
    def __init__(self, when: _Optional[_Union[DispatchTree.Measure, str]] = ..., below: _Optional[float] = ..., then: _Optional[_Union[DispatchTree, _Mapping]] = ..., otherwise: _Optional[_Union[DispatchTree, _Mapping]] = ..., take: _Optional[_Union[DispatchTree.Pick, str]] = ...) -> None: ...

class Approval(_message.Message):
    __slots__ = ("id", "objective", "dependences", "tree", "planner", "approver", "time", "replaced_objective")
    ID_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    DEPENDENCES_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    PLANNER_FIELD_NUMBER: _ClassVar[int]
    APPROVER_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    REPLACED_OBJECTIVE_FIELD_NUMBER: _ClassVar[int]
    id: str
    objective: _problem_pb2.Objective
    dependences: _containers.RepeatedCompositeFieldContainer[Dependence]
    tree: DispatchTree
    planner: str
    approver: str
    time: _timestamp_pb2.Timestamp
    replaced_objective: _problem_pb2.Objective
    def __init__(self, id: _Optional[str] = ..., objective: _Optional[_Union[_problem_pb2.Objective, _Mapping]] = ..., dependences: _Optional[_Iterable[_Union[Dependence, _Mapping]]] = ..., tree: _Optional[_Union[DispatchTree, _Mapping]] = ..., planner: _Optional[str] = ..., approver: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., replaced_objective: _Optional[_Union[_problem_pb2.Objective, _Mapping]] = ...) -> None: ...

class Lesson(_message.Message):
    __slots__ = ("id", "planner", "source", "circumstances", "preferences", "decisions", "strain_rate")
    class Source(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        SOURCE_UNSPECIFIED: _ClassVar[Lesson.Source]
        ANSWER: _ClassVar[Lesson.Source]
        EXAMPLE: _ClassVar[Lesson.Source]
        OVERRIDE: _ClassVar[Lesson.Source]
    SOURCE_UNSPECIFIED: Lesson.Source
    ANSWER: Lesson.Source
    EXAMPLE: Lesson.Source
    OVERRIDE: Lesson.Source
    class Preference(_message.Message):
        __slots__ = ("gain", "level", "handicap")
        GAIN_FIELD_NUMBER: _ClassVar[int]
        LEVEL_FIELD_NUMBER: _ClassVar[int]
        HANDICAP_FIELD_NUMBER: _ClassVar[int]
        gain: _containers.RepeatedScalarFieldContainer[float]
        level: _containers.RepeatedScalarFieldContainer[float]
        handicap: float
        def __init__(self, gain: _Optional[_Iterable[float]] = ..., level: _Optional[_Iterable[float]] = ..., handicap: _Optional[float] = ...) -> None: ...
    class Decision(_message.Message):
        __slots__ = ("measures", "agreeing")
        MEASURES_FIELD_NUMBER: _ClassVar[int]
        AGREEING_FIELD_NUMBER: _ClassVar[int]
        measures: _containers.RepeatedScalarFieldContainer[float]
        agreeing: int
        def __init__(self, measures: _Optional[_Iterable[float]] = ..., agreeing: _Optional[int] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    PLANNER_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    CIRCUMSTANCES_FIELD_NUMBER: _ClassVar[int]
    PREFERENCES_FIELD_NUMBER: _ClassVar[int]
    DECISIONS_FIELD_NUMBER: _ClassVar[int]
    STRAIN_RATE_FIELD_NUMBER: _ClassVar[int]
    id: str
    planner: str
    source: Lesson.Source
    circumstances: _containers.RepeatedScalarFieldContainer[Circumstance]
    preferences: _containers.RepeatedCompositeFieldContainer[Lesson.Preference]
    decisions: _containers.RepeatedCompositeFieldContainer[Lesson.Decision]
    strain_rate: float
    def __init__(self, id: _Optional[str] = ..., planner: _Optional[str] = ..., source: _Optional[_Union[Lesson.Source, str]] = ..., circumstances: _Optional[_Iterable[_Union[Circumstance, str]]] = ..., preferences: _Optional[_Iterable[_Union[Lesson.Preference, _Mapping]]] = ..., decisions: _Optional[_Iterable[_Union[Lesson.Decision, _Mapping]]] = ..., strain_rate: _Optional[float] = ...) -> None: ...

class PlannerRecord(_message.Message):
    __slots__ = ("planner", "lessons", "outcomes", "pending")
    class Outcome(_message.Message):
        __slots__ = ("size", "override")
        SIZE_FIELD_NUMBER: _ClassVar[int]
        OVERRIDE_FIELD_NUMBER: _ClassVar[int]
        size: int
        override: str
        def __init__(self, size: _Optional[int] = ..., override: _Optional[str] = ...) -> None: ...
    class Pending(_message.Message):
        __slots__ = ("event", "task", "version")
        EVENT_FIELD_NUMBER: _ClassVar[int]
        TASK_FIELD_NUMBER: _ClassVar[int]
        VERSION_FIELD_NUMBER: _ClassVar[int]
        event: str
        task: str
        version: int
        def __init__(self, event: _Optional[str] = ..., task: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...
    PLANNER_FIELD_NUMBER: _ClassVar[int]
    LESSONS_FIELD_NUMBER: _ClassVar[int]
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    planner: str
    lessons: _containers.RepeatedCompositeFieldContainer[Lesson]
    outcomes: _containers.RepeatedCompositeFieldContainer[PlannerRecord.Outcome]
    pending: _containers.RepeatedCompositeFieldContainer[PlannerRecord.Pending]
    def __init__(self, planner: _Optional[str] = ..., lessons: _Optional[_Iterable[_Union[Lesson, _Mapping]]] = ..., outcomes: _Optional[_Iterable[_Union[PlannerRecord.Outcome, _Mapping]]] = ..., pending: _Optional[_Iterable[_Union[PlannerRecord.Pending, _Mapping]]] = ...) -> None: ...
