import datetime

from cotakt.v1 import problem_pb2 as _problem_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Rule(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RULE_UNSPECIFIED: _ClassVar[Rule]
    RULE_PLACEMENT: _ClassVar[Rule]
    RULE_FORM: _ClassVar[Rule]
    RULE_CREW: _ClassVar[Rule]
    RULE_CERTIFICATE: _ClassVar[Rule]
    RULE_DURATION: _ClassVar[Rule]
    RULE_AVAILABILITY: _ClassVar[Rule]
    RULE_AGENT: _ClassVar[Rule]
    RULE_CAPACITY: _ClassVar[Rule]
    RULE_DOWNTIME: _ClassVar[Rule]
    RULE_RELEASE: _ClassVar[Rule]
    RULE_DEADLINE: _ClassVar[Rule]
    RULE_MIN_GAP: _ClassVar[Rule]
    RULE_MAX_GAP: _ClassVar[Rule]
    RULE_LINKED_CREWS: _ClassVar[Rule]
    RULE_PINNED_AGENTS: _ClassVar[Rule]
    RULE_PINNED_START: _ClassVar[Rule]
    RULE_PROGRESS: _ClassVar[Rule]
    RULE_STRAIN: _ClassVar[Rule]
    RULE_HOLD: _ClassVar[Rule]
    RULE_MATERIAL: _ClassVar[Rule]
    RULE_SKIPPING: _ClassVar[Rule]
    RULE_PARTS: _ClassVar[Rule]
    RULE_SETUP: _ClassVar[Rule]
    RULE_BATCH: _ClassVar[Rule]
    RULE_BATTERY: _ClassVar[Rule]
    RULE_LIFT: _ClassVar[Rule]
    RULE_BREAK: _ClassVar[Rule]
    RULE_REST: _ClassVar[Rule]
RULE_UNSPECIFIED: Rule
RULE_PLACEMENT: Rule
RULE_FORM: Rule
RULE_CREW: Rule
RULE_CERTIFICATE: Rule
RULE_DURATION: Rule
RULE_AVAILABILITY: Rule
RULE_AGENT: Rule
RULE_CAPACITY: Rule
RULE_DOWNTIME: Rule
RULE_RELEASE: Rule
RULE_DEADLINE: Rule
RULE_MIN_GAP: Rule
RULE_MAX_GAP: Rule
RULE_LINKED_CREWS: Rule
RULE_PINNED_AGENTS: Rule
RULE_PINNED_START: Rule
RULE_PROGRESS: Rule
RULE_STRAIN: Rule
RULE_HOLD: Rule
RULE_MATERIAL: Rule
RULE_SKIPPING: Rule
RULE_PARTS: Rule
RULE_SETUP: Rule
RULE_BATCH: Rule
RULE_BATTERY: Rule
RULE_LIFT: Rule
RULE_BREAK: Rule
RULE_REST: Rule

class Schedule(_message.Message):
    __slots__ = ("status", "assignments", "cost", "terms", "lower_bound", "solver", "violations", "conflict", "risk", "effective_problem", "warnings", "holds", "skipped_jobs")
    class Status(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATUS_UNSPECIFIED: _ClassVar[Schedule.Status]
        OPTIMAL: _ClassVar[Schedule.Status]
        FEASIBLE: _ClassVar[Schedule.Status]
        INFEASIBLE: _ClassVar[Schedule.Status]
        UNKNOWN: _ClassVar[Schedule.Status]
    STATUS_UNSPECIFIED: Schedule.Status
    OPTIMAL: Schedule.Status
    FEASIBLE: Schedule.Status
    INFEASIBLE: Schedule.Status
    UNKNOWN: Schedule.Status
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ASSIGNMENTS_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    LOWER_BOUND_FIELD_NUMBER: _ClassVar[int]
    SOLVER_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    CONFLICT_FIELD_NUMBER: _ClassVar[int]
    RISK_FIELD_NUMBER: _ClassVar[int]
    EFFECTIVE_PROBLEM_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_JOBS_FIELD_NUMBER: _ClassVar[int]
    status: Schedule.Status
    assignments: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Assignment]
    cost: float
    terms: Terms
    lower_bound: float
    solver: SolveOptions.Solver
    violations: _containers.RepeatedCompositeFieldContainer[Violation]
    conflict: Conflict
    risk: Risk
    effective_problem: _problem_pb2.Problem
    warnings: _containers.RepeatedScalarFieldContainer[str]
    holds: _containers.RepeatedCompositeFieldContainer[_problem_pb2.HoldAssignment]
    skipped_jobs: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, status: _Optional[_Union[Schedule.Status, str]] = ..., assignments: _Optional[_Iterable[_Union[_problem_pb2.Assignment, _Mapping]]] = ..., cost: _Optional[float] = ..., terms: _Optional[_Union[Terms, _Mapping]] = ..., lower_bound: _Optional[float] = ..., solver: _Optional[_Union[SolveOptions.Solver, str]] = ..., violations: _Optional[_Iterable[_Union[Violation, _Mapping]]] = ..., conflict: _Optional[_Union[Conflict, _Mapping]] = ..., risk: _Optional[_Union[Risk, _Mapping]] = ..., effective_problem: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ..., holds: _Optional[_Iterable[_Union[_problem_pb2.HoldAssignment, _Mapping]]] = ..., skipped_jobs: _Optional[_Iterable[str]] = ...) -> None: ...

class Risk(_message.Message):
    __slots__ = ("samples", "makespan_median", "makespan_p90", "chances", "unsure_tasks", "overtime_chance", "missed_limit_chance", "missed_limit_tasks", "expected_cost")
    class Chance(_message.Message):
        __slots__ = ("task", "due_time", "deadline", "replayed_due_time", "replayed_deadline")
        TASK_FIELD_NUMBER: _ClassVar[int]
        DUE_TIME_FIELD_NUMBER: _ClassVar[int]
        DEADLINE_FIELD_NUMBER: _ClassVar[int]
        REPLAYED_DUE_TIME_FIELD_NUMBER: _ClassVar[int]
        REPLAYED_DEADLINE_FIELD_NUMBER: _ClassVar[int]
        task: str
        due_time: float
        deadline: float
        replayed_due_time: float
        replayed_deadline: float
        def __init__(self, task: _Optional[str] = ..., due_time: _Optional[float] = ..., deadline: _Optional[float] = ..., replayed_due_time: _Optional[float] = ..., replayed_deadline: _Optional[float] = ...) -> None: ...
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    MAKESPAN_MEDIAN_FIELD_NUMBER: _ClassVar[int]
    MAKESPAN_P90_FIELD_NUMBER: _ClassVar[int]
    CHANCES_FIELD_NUMBER: _ClassVar[int]
    UNSURE_TASKS_FIELD_NUMBER: _ClassVar[int]
    OVERTIME_CHANCE_FIELD_NUMBER: _ClassVar[int]
    MISSED_LIMIT_CHANCE_FIELD_NUMBER: _ClassVar[int]
    MISSED_LIMIT_TASKS_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_COST_FIELD_NUMBER: _ClassVar[int]
    samples: int
    makespan_median: float
    makespan_p90: float
    chances: _containers.RepeatedCompositeFieldContainer[Risk.Chance]
    unsure_tasks: _containers.RepeatedScalarFieldContainer[str]
    overtime_chance: float
    missed_limit_chance: float
    missed_limit_tasks: _containers.RepeatedScalarFieldContainer[str]
    expected_cost: float
    def __init__(self, samples: _Optional[int] = ..., makespan_median: _Optional[float] = ..., makespan_p90: _Optional[float] = ..., chances: _Optional[_Iterable[_Union[Risk.Chance, _Mapping]]] = ..., unsure_tasks: _Optional[_Iterable[str]] = ..., overtime_chance: _Optional[float] = ..., missed_limit_chance: _Optional[float] = ..., missed_limit_tasks: _Optional[_Iterable[str]] = ..., expected_cost: _Optional[float] = ...) -> None: ...

class Terms(_message.Message):
    __slots__ = ("makespan", "tardiness", "flow_time", "travel", "imbalance", "strain", "reassignment", "displacement", "exploration", "earliness", "skipping", "money", "continuity")
    MAKESPAN_FIELD_NUMBER: _ClassVar[int]
    TARDINESS_FIELD_NUMBER: _ClassVar[int]
    FLOW_TIME_FIELD_NUMBER: _ClassVar[int]
    TRAVEL_FIELD_NUMBER: _ClassVar[int]
    IMBALANCE_FIELD_NUMBER: _ClassVar[int]
    STRAIN_FIELD_NUMBER: _ClassVar[int]
    REASSIGNMENT_FIELD_NUMBER: _ClassVar[int]
    DISPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    EXPLORATION_FIELD_NUMBER: _ClassVar[int]
    EARLINESS_FIELD_NUMBER: _ClassVar[int]
    SKIPPING_FIELD_NUMBER: _ClassVar[int]
    MONEY_FIELD_NUMBER: _ClassVar[int]
    CONTINUITY_FIELD_NUMBER: _ClassVar[int]
    makespan: float
    tardiness: float
    flow_time: float
    travel: float
    imbalance: float
    strain: float
    reassignment: float
    displacement: float
    exploration: float
    earliness: float
    skipping: float
    money: float
    continuity: float
    def __init__(self, makespan: _Optional[float] = ..., tardiness: _Optional[float] = ..., flow_time: _Optional[float] = ..., travel: _Optional[float] = ..., imbalance: _Optional[float] = ..., strain: _Optional[float] = ..., reassignment: _Optional[float] = ..., displacement: _Optional[float] = ..., exploration: _Optional[float] = ..., earliness: _Optional[float] = ..., skipping: _Optional[float] = ..., money: _Optional[float] = ..., continuity: _Optional[float] = ...) -> None: ...

class Violation(_message.Message):
    __slots__ = ("rule", "description", "tasks", "agents", "resources", "excess", "holds", "materials")
    RULE_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    EXCESS_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    MATERIALS_FIELD_NUMBER: _ClassVar[int]
    rule: Rule
    description: str
    tasks: _containers.RepeatedScalarFieldContainer[str]
    agents: _containers.RepeatedScalarFieldContainer[str]
    resources: _containers.RepeatedScalarFieldContainer[str]
    excess: _duration_pb2.Duration
    holds: _containers.RepeatedScalarFieldContainer[str]
    materials: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, rule: _Optional[_Union[Rule, str]] = ..., description: _Optional[str] = ..., tasks: _Optional[_Iterable[str]] = ..., agents: _Optional[_Iterable[str]] = ..., resources: _Optional[_Iterable[str]] = ..., excess: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., holds: _Optional[_Iterable[str]] = ..., materials: _Optional[_Iterable[str]] = ...) -> None: ...

class Conflict(_message.Message):
    __slots__ = ("description", "tasks", "demands", "shortfall")
    class Demand(_message.Message):
        __slots__ = ("rule", "description", "field")
        RULE_FIELD_NUMBER: _ClassVar[int]
        DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
        FIELD_FIELD_NUMBER: _ClassVar[int]
        rule: Rule
        description: str
        field: str
        def __init__(self, rule: _Optional[_Union[Rule, str]] = ..., description: _Optional[str] = ..., field: _Optional[str] = ...) -> None: ...
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    DEMANDS_FIELD_NUMBER: _ClassVar[int]
    SHORTFALL_FIELD_NUMBER: _ClassVar[int]
    description: str
    tasks: _containers.RepeatedScalarFieldContainer[str]
    demands: _containers.RepeatedCompositeFieldContainer[Conflict.Demand]
    shortfall: _duration_pb2.Duration
    def __init__(self, description: _Optional[str] = ..., tasks: _Optional[_Iterable[str]] = ..., demands: _Optional[_Iterable[_Union[Conflict.Demand, _Mapping]]] = ..., shortfall: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class SolveOptions(_message.Message):
    __slots__ = ("time_limit", "solver", "seed", "iteration_limit")
    class Solver(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        SOLVER_UNSPECIFIED: _ClassVar[SolveOptions.Solver]
        AUTO: _ClassVar[SolveOptions.Solver]
        RULE: _ClassVar[SolveOptions.Solver]
        SEARCH: _ClassVar[SolveOptions.Solver]
        CPSAT: _ClassVar[SolveOptions.Solver]
        GNN: _ClassVar[SolveOptions.Solver]
    SOLVER_UNSPECIFIED: SolveOptions.Solver
    AUTO: SolveOptions.Solver
    RULE: SolveOptions.Solver
    SEARCH: SolveOptions.Solver
    CPSAT: SolveOptions.Solver
    GNN: SolveOptions.Solver
    TIME_LIMIT_FIELD_NUMBER: _ClassVar[int]
    SOLVER_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    ITERATION_LIMIT_FIELD_NUMBER: _ClassVar[int]
    time_limit: _duration_pb2.Duration
    solver: SolveOptions.Solver
    seed: int
    iteration_limit: int
    def __init__(self, time_limit: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., solver: _Optional[_Union[SolveOptions.Solver, str]] = ..., seed: _Optional[int] = ..., iteration_limit: _Optional[int] = ...) -> None: ...
