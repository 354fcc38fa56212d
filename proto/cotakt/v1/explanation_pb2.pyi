import datetime

from cotakt.v1 import event_pb2 as _event_pb2
from cotakt.v1 import offer_pb2 as _offer_pb2
from cotakt.v1 import problem_pb2 as _problem_pb2
from cotakt.v1 import schedule_pb2 as _schedule_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Question(_message.Message):
    __slots__ = ("why_start", "why_late", "why_agent", "why_not", "why_changed", "bottleneck")
    class Idea(_message.Message):
        __slots__ = ("task", "agents", "start_time", "sooner", "overruling", "doing_job")
        TASK_FIELD_NUMBER: _ClassVar[int]
        AGENTS_FIELD_NUMBER: _ClassVar[int]
        START_TIME_FIELD_NUMBER: _ClassVar[int]
        SOONER_FIELD_NUMBER: _ClassVar[int]
        OVERRULING_FIELD_NUMBER: _ClassVar[int]
        DOING_JOB_FIELD_NUMBER: _ClassVar[int]
        task: str
        agents: _containers.RepeatedScalarFieldContainer[str]
        start_time: _timestamp_pb2.Timestamp
        sooner: bool
        overruling: bool
        doing_job: bool
        def __init__(self, task: _Optional[str] = ..., agents: _Optional[_Iterable[str]] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., sooner: _Optional[bool] = ..., overruling: _Optional[bool] = ..., doing_job: _Optional[bool] = ...) -> None: ...
    class Outlook(_message.Message):
        __slots__ = ("version", "agent", "next_tasks")
        VERSION_FIELD_NUMBER: _ClassVar[int]
        AGENT_FIELD_NUMBER: _ClassVar[int]
        NEXT_TASKS_FIELD_NUMBER: _ClassVar[int]
        version: int
        agent: str
        next_tasks: int
        def __init__(self, version: _Optional[int] = ..., agent: _Optional[str] = ..., next_tasks: _Optional[int] = ...) -> None: ...
    class Capacity(_message.Message):
        __slots__ = ("group", "candidates", "iteration_limit")
        GROUP_FIELD_NUMBER: _ClassVar[int]
        CANDIDATES_FIELD_NUMBER: _ClassVar[int]
        ITERATION_LIMIT_FIELD_NUMBER: _ClassVar[int]
        group: str
        candidates: int
        iteration_limit: int
        def __init__(self, group: _Optional[str] = ..., candidates: _Optional[int] = ..., iteration_limit: _Optional[int] = ...) -> None: ...
    WHY_START_FIELD_NUMBER: _ClassVar[int]
    WHY_LATE_FIELD_NUMBER: _ClassVar[int]
    WHY_AGENT_FIELD_NUMBER: _ClassVar[int]
    WHY_NOT_FIELD_NUMBER: _ClassVar[int]
    WHY_CHANGED_FIELD_NUMBER: _ClassVar[int]
    BOTTLENECK_FIELD_NUMBER: _ClassVar[int]
    why_start: str
    why_late: str
    why_agent: str
    why_not: Question.Idea
    why_changed: Question.Outlook
    bottleneck: Question.Capacity
    def __init__(self, why_start: _Optional[str] = ..., why_late: _Optional[str] = ..., why_agent: _Optional[str] = ..., why_not: _Optional[_Union[Question.Idea, _Mapping]] = ..., why_changed: _Optional[_Union[Question.Outlook, _Mapping]] = ..., bottleneck: _Optional[_Union[Question.Capacity, _Mapping]] = ...) -> None: ...

class Explanation(_message.Message):
    __slots__ = ("sentence", "version", "chain", "lateness", "trials", "untried_count", "news", "later_change_count", "skipped_task", "skip_cost", "time_spent", "since_time", "overtime", "bottlenecks", "baseline")
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CHAIN_FIELD_NUMBER: _ClassVar[int]
    LATENESS_FIELD_NUMBER: _ClassVar[int]
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    UNTRIED_COUNT_FIELD_NUMBER: _ClassVar[int]
    NEWS_FIELD_NUMBER: _ClassVar[int]
    LATER_CHANGE_COUNT_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_TASK_FIELD_NUMBER: _ClassVar[int]
    SKIP_COST_FIELD_NUMBER: _ClassVar[int]
    TIME_SPENT_FIELD_NUMBER: _ClassVar[int]
    SINCE_TIME_FIELD_NUMBER: _ClassVar[int]
    OVERTIME_FIELD_NUMBER: _ClassVar[int]
    BOTTLENECKS_FIELD_NUMBER: _ClassVar[int]
    BASELINE_FIELD_NUMBER: _ClassVar[int]
    sentence: str
    version: int
    chain: _containers.RepeatedCompositeFieldContainer[Holdup]
    lateness: _duration_pb2.Duration
    trials: _containers.RepeatedCompositeFieldContainer[Trial]
    untried_count: int
    news: _containers.RepeatedCompositeFieldContainer[News]
    later_change_count: int
    skipped_task: str
    skip_cost: float
    time_spent: _containers.RepeatedCompositeFieldContainer[TimeSpent]
    since_time: _timestamp_pb2.Timestamp
    overtime: _containers.RepeatedCompositeFieldContainer[OvertimeChoice]
    bottlenecks: _containers.RepeatedCompositeFieldContainer[Bottleneck]
    baseline: Bottleneck.Outcome
    def __init__(self, sentence: _Optional[str] = ..., version: _Optional[int] = ..., chain: _Optional[_Iterable[_Union[Holdup, _Mapping]]] = ..., lateness: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., trials: _Optional[_Iterable[_Union[Trial, _Mapping]]] = ..., untried_count: _Optional[int] = ..., news: _Optional[_Iterable[_Union[News, _Mapping]]] = ..., later_change_count: _Optional[int] = ..., skipped_task: _Optional[str] = ..., skip_cost: _Optional[float] = ..., time_spent: _Optional[_Iterable[_Union[TimeSpent, _Mapping]]] = ..., since_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., overtime: _Optional[_Iterable[_Union[OvertimeChoice, _Mapping]]] = ..., bottlenecks: _Optional[_Iterable[_Union[Bottleneck, _Mapping]]] = ..., baseline: _Optional[_Union[Bottleneck.Outcome, _Mapping]] = ...) -> None: ...

class TimeSpent(_message.Message):
    __slots__ = ("phrase", "kind", "duration", "skill", "agent", "resource", "material", "job", "tasks")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[TimeSpent.Kind]
        WORK: _ClassVar[TimeSpent.Kind]
        QUEUE: _ClassVar[TimeSpent.Kind]
        MATERIAL: _ClassVar[TimeSpent.Kind]
        CLOSED: _ClassVar[TimeSpent.Kind]
        ABSENCE: _ClassVar[TimeSpent.Kind]
        SETUP: _ClassVar[TimeSpent.Kind]
        TRAVEL: _ClassVar[TimeSpent.Kind]
        CHARGING: _ClassVar[TimeSpent.Kind]
        BATCH: _ClassVar[TimeSpent.Kind]
        BREAK: _ClassVar[TimeSpent.Kind]
        REST: _ClassVar[TimeSpent.Kind]
        GAP: _ClassVar[TimeSpent.Kind]
        RELEASE: _ClassVar[TimeSpent.Kind]
        OTHER_JOB: _ClassVar[TimeSpent.Kind]
        PINNED: _ClassVar[TimeSpent.Kind]
        NEXT_STEP: _ClassVar[TimeSpent.Kind]
        SLACK: _ClassVar[TimeSpent.Kind]
    KIND_UNSPECIFIED: TimeSpent.Kind
    WORK: TimeSpent.Kind
    QUEUE: TimeSpent.Kind
    MATERIAL: TimeSpent.Kind
    CLOSED: TimeSpent.Kind
    ABSENCE: TimeSpent.Kind
    SETUP: TimeSpent.Kind
    TRAVEL: TimeSpent.Kind
    CHARGING: TimeSpent.Kind
    BATCH: TimeSpent.Kind
    BREAK: TimeSpent.Kind
    REST: TimeSpent.Kind
    GAP: TimeSpent.Kind
    RELEASE: TimeSpent.Kind
    OTHER_JOB: TimeSpent.Kind
    PINNED: TimeSpent.Kind
    NEXT_STEP: TimeSpent.Kind
    SLACK: TimeSpent.Kind
    PHRASE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    SKILL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    MATERIAL_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    phrase: str
    kind: TimeSpent.Kind
    duration: _duration_pb2.Duration
    skill: str
    agent: str
    resource: str
    material: str
    job: str
    tasks: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, phrase: _Optional[str] = ..., kind: _Optional[_Union[TimeSpent.Kind, str]] = ..., duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., skill: _Optional[str] = ..., agent: _Optional[str] = ..., resource: _Optional[str] = ..., material: _Optional[str] = ..., job: _Optional[str] = ..., tasks: _Optional[_Iterable[str]] = ...) -> None: ...

class OvertimeChoice(_message.Message):
    __slots__ = ("sentence", "task", "is_worked", "duration", "premium", "gain")
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    IS_WORKED_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    PREMIUM_FIELD_NUMBER: _ClassVar[int]
    GAIN_FIELD_NUMBER: _ClassVar[int]
    sentence: str
    task: str
    is_worked: bool
    duration: _duration_pb2.Duration
    premium: float
    gain: _duration_pb2.Duration
    def __init__(self, sentence: _Optional[str] = ..., task: _Optional[str] = ..., is_worked: _Optional[bool] = ..., duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., premium: _Optional[float] = ..., gain: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Bottleneck(_message.Message):
    __slots__ = ("sentence", "skill", "agent", "resource", "members", "load", "waiting", "remedies")
    class Outcome(_message.Message):
        __slots__ = ("cost", "late_jobs", "lateness", "skipped_jobs", "broken_rules", "searches")
        COST_FIELD_NUMBER: _ClassVar[int]
        LATE_JOBS_FIELD_NUMBER: _ClassVar[int]
        LATENESS_FIELD_NUMBER: _ClassVar[int]
        SKIPPED_JOBS_FIELD_NUMBER: _ClassVar[int]
        BROKEN_RULES_FIELD_NUMBER: _ClassVar[int]
        SEARCHES_FIELD_NUMBER: _ClassVar[int]
        cost: float
        late_jobs: float
        lateness: _duration_pb2.Duration
        skipped_jobs: float
        broken_rules: float
        searches: int
        def __init__(self, cost: _Optional[float] = ..., late_jobs: _Optional[float] = ..., lateness: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., skipped_jobs: _Optional[float] = ..., broken_rules: _Optional[float] = ..., searches: _Optional[int] = ...) -> None: ...
    class Remedy(_message.Message):
        __slots__ = ("sentence", "kind", "is_clear", "saving", "broken_rules_saved", "noise", "outcome")
        class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            KIND_UNSPECIFIED: _ClassVar[Bottleneck.Remedy.Kind]
            MACHINE: _ClassVar[Bottleneck.Remedy.Kind]
            PERSON: _ClassVar[Bottleneck.Remedy.Kind]
            SHIFT: _ClassVar[Bottleneck.Remedy.Kind]
        KIND_UNSPECIFIED: Bottleneck.Remedy.Kind
        MACHINE: Bottleneck.Remedy.Kind
        PERSON: Bottleneck.Remedy.Kind
        SHIFT: Bottleneck.Remedy.Kind
        SENTENCE_FIELD_NUMBER: _ClassVar[int]
        KIND_FIELD_NUMBER: _ClassVar[int]
        IS_CLEAR_FIELD_NUMBER: _ClassVar[int]
        SAVING_FIELD_NUMBER: _ClassVar[int]
        BROKEN_RULES_SAVED_FIELD_NUMBER: _ClassVar[int]
        NOISE_FIELD_NUMBER: _ClassVar[int]
        OUTCOME_FIELD_NUMBER: _ClassVar[int]
        sentence: str
        kind: Bottleneck.Remedy.Kind
        is_clear: bool
        saving: float
        broken_rules_saved: float
        noise: float
        outcome: Bottleneck.Outcome
        def __init__(self, sentence: _Optional[str] = ..., kind: _Optional[_Union[Bottleneck.Remedy.Kind, str]] = ..., is_clear: _Optional[bool] = ..., saving: _Optional[float] = ..., broken_rules_saved: _Optional[float] = ..., noise: _Optional[float] = ..., outcome: _Optional[_Union[Bottleneck.Outcome, _Mapping]] = ...) -> None: ...
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    SKILL_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    LOAD_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    REMEDIES_FIELD_NUMBER: _ClassVar[int]
    sentence: str
    skill: str
    agent: str
    resource: str
    members: _containers.RepeatedScalarFieldContainer[str]
    load: float
    waiting: _duration_pb2.Duration
    remedies: _containers.RepeatedCompositeFieldContainer[Bottleneck.Remedy]
    def __init__(self, sentence: _Optional[str] = ..., skill: _Optional[str] = ..., agent: _Optional[str] = ..., resource: _Optional[str] = ..., members: _Optional[_Iterable[str]] = ..., load: _Optional[float] = ..., waiting: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., remedies: _Optional[_Iterable[_Union[Bottleneck.Remedy, _Mapping]]] = ...) -> None: ...

class Holdup(_message.Message):
    __slots__ = ("sentence", "task", "rule", "until_time", "other_task", "agent", "resource", "hold", "material", "avoids_earliness")
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_TIME_FIELD_NUMBER: _ClassVar[int]
    OTHER_TASK_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    HOLD_FIELD_NUMBER: _ClassVar[int]
    MATERIAL_FIELD_NUMBER: _ClassVar[int]
    AVOIDS_EARLINESS_FIELD_NUMBER: _ClassVar[int]
    sentence: str
    task: str
    rule: _schedule_pb2.Rule
    until_time: _timestamp_pb2.Timestamp
    other_task: str
    agent: str
    resource: str
    hold: str
    material: str
    avoids_earliness: bool
    def __init__(self, sentence: _Optional[str] = ..., task: _Optional[str] = ..., rule: _Optional[_Union[_schedule_pb2.Rule, str]] = ..., until_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., other_task: _Optional[str] = ..., agent: _Optional[str] = ..., resource: _Optional[str] = ..., hold: _Optional[str] = ..., material: _Optional[str] = ..., avoids_earliness: _Optional[bool] = ...) -> None: ...

class Trial(_message.Message):
    __slots__ = ("sentence", "idea", "verdict", "violations", "cost", "baseline_cost", "terms", "assignments", "baseline_assignments", "offer", "holds", "baseline_holds", "skipped_jobs", "baseline_skipped_jobs", "plan_offer", "risk_cost")
    class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        VERDICT_UNSPECIFIED: _ClassVar[Trial.Verdict]
        BETTER: _ClassVar[Trial.Verdict]
        EQUAL: _ClassVar[Trial.Verdict]
        WORSE: _ClassVar[Trial.Verdict]
        NOT_FOUND: _ClassVar[Trial.Verdict]
        FORBIDDEN: _ClassVar[Trial.Verdict]
    VERDICT_UNSPECIFIED: Trial.Verdict
    BETTER: Trial.Verdict
    EQUAL: Trial.Verdict
    WORSE: Trial.Verdict
    NOT_FOUND: Trial.Verdict
    FORBIDDEN: Trial.Verdict
    class Term(_message.Message):
        __slots__ = ("name", "difference", "cost")
        NAME_FIELD_NUMBER: _ClassVar[int]
        DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
        COST_FIELD_NUMBER: _ClassVar[int]
        name: str
        difference: float
        cost: float
        def __init__(self, name: _Optional[str] = ..., difference: _Optional[float] = ..., cost: _Optional[float] = ...) -> None: ...
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    IDEA_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    BASELINE_COST_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    ASSIGNMENTS_FIELD_NUMBER: _ClassVar[int]
    BASELINE_ASSIGNMENTS_FIELD_NUMBER: _ClassVar[int]
    OFFER_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    BASELINE_HOLDS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_JOBS_FIELD_NUMBER: _ClassVar[int]
    BASELINE_SKIPPED_JOBS_FIELD_NUMBER: _ClassVar[int]
    PLAN_OFFER_FIELD_NUMBER: _ClassVar[int]
    RISK_COST_FIELD_NUMBER: _ClassVar[int]
    sentence: str
    idea: Question.Idea
    verdict: Trial.Verdict
    violations: _containers.RepeatedCompositeFieldContainer[_schedule_pb2.Violation]
    cost: float
    baseline_cost: float
    terms: _containers.RepeatedCompositeFieldContainer[Trial.Term]
    assignments: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Assignment]
    baseline_assignments: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Assignment]
    offer: _event_pb2.TaskOverride
    holds: _containers.RepeatedCompositeFieldContainer[_problem_pb2.HoldAssignment]
    baseline_holds: _containers.RepeatedCompositeFieldContainer[_problem_pb2.HoldAssignment]
    skipped_jobs: _containers.RepeatedScalarFieldContainer[str]
    baseline_skipped_jobs: _containers.RepeatedScalarFieldContainer[str]
    plan_offer: _offer_pb2.Offer
    risk_cost: float
    def __init__(self, sentence: _Optional[str] = ..., idea: _Optional[_Union[Question.Idea, _Mapping]] = ..., verdict: _Optional[_Union[Trial.Verdict, str]] = ..., violations: _Optional[_Iterable[_Union[_schedule_pb2.Violation, _Mapping]]] = ..., cost: _Optional[float] = ..., baseline_cost: _Optional[float] = ..., terms: _Optional[_Iterable[_Union[Trial.Term, _Mapping]]] = ..., assignments: _Optional[_Iterable[_Union[_problem_pb2.Assignment, _Mapping]]] = ..., baseline_assignments: _Optional[_Iterable[_Union[_problem_pb2.Assignment, _Mapping]]] = ..., offer: _Optional[_Union[_event_pb2.TaskOverride, _Mapping]] = ..., holds: _Optional[_Iterable[_Union[_problem_pb2.HoldAssignment, _Mapping]]] = ..., baseline_holds: _Optional[_Iterable[_Union[_problem_pb2.HoldAssignment, _Mapping]]] = ..., skipped_jobs: _Optional[_Iterable[str]] = ..., baseline_skipped_jobs: _Optional[_Iterable[str]] = ..., plan_offer: _Optional[_Union[_offer_pb2.Offer, _Mapping]] = ..., risk_cost: _Optional[float] = ...) -> None: ...

class News(_message.Message):
    __slots__ = ("sentence", "kind", "agent", "resource", "tasks", "changes", "needed_time", "material")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[News.Kind]
        AWAY: _ClassVar[News.Kind]
        BACK: _ClassVar[News.Kind]
        ADDED: _ClassVar[News.Kind]
        CANCELLED: _ClassVar[News.Kind]
        PROGRESS: _ClassVar[News.Kind]
        NOT_STARTED: _ClassVar[News.Kind]
        PACE: _ClassVar[News.Kind]
        PINNED: _ClassVar[News.Kind]
        CREW: _ClassVar[News.Kind]
        REDEFINED: _ClassVar[News.Kind]
        REPLANNED: _ClassVar[News.Kind]
        SUPPLY: _ClassVar[News.Kind]
    KIND_UNSPECIFIED: News.Kind
    AWAY: News.Kind
    BACK: News.Kind
    ADDED: News.Kind
    CANCELLED: News.Kind
    PROGRESS: News.Kind
    NOT_STARTED: News.Kind
    PACE: News.Kind
    PINNED: News.Kind
    CREW: News.Kind
    REDEFINED: News.Kind
    REPLANNED: News.Kind
    SUPPLY: News.Kind
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    NEEDED_TIME_FIELD_NUMBER: _ClassVar[int]
    MATERIAL_FIELD_NUMBER: _ClassVar[int]
    sentence: str
    kind: News.Kind
    agent: str
    resource: str
    tasks: _containers.RepeatedScalarFieldContainer[str]
    changes: _containers.RepeatedCompositeFieldContainer[TaskChange]
    needed_time: _timestamp_pb2.Timestamp
    material: str
    def __init__(self, sentence: _Optional[str] = ..., kind: _Optional[_Union[News.Kind, str]] = ..., agent: _Optional[str] = ..., resource: _Optional[str] = ..., tasks: _Optional[_Iterable[str]] = ..., changes: _Optional[_Iterable[_Union[TaskChange, _Mapping]]] = ..., needed_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., material: _Optional[str] = ...) -> None: ...

class TaskChange(_message.Message):
    __slots__ = ("sentence", "task", "before", "after", "path")
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    sentence: str
    task: str
    before: _problem_pb2.Assignment
    after: _problem_pb2.Assignment
    path: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, sentence: _Optional[str] = ..., task: _Optional[str] = ..., before: _Optional[_Union[_problem_pb2.Assignment, _Mapping]] = ..., after: _Optional[_Union[_problem_pb2.Assignment, _Mapping]] = ..., path: _Optional[_Iterable[str]] = ...) -> None: ...
