from cotakt.v1 import problem_pb2 as _problem_pb2
from cotakt.v1 import quote_pb2 as _quote_pb2
from cotakt.v1 import site_pb2 as _site_pb2
from cotakt.v1 import values_pb2 as _values_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StoredEntry(_message.Message):
    __slots__ = ("format", "events", "site", "change", "lesson", "approval", "undo", "offers", "withdrawn_offers", "booking", "followed_offer", "rejection", "decision", "paces")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    SITE_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    LESSON_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    UNDO_FIELD_NUMBER: _ClassVar[int]
    OFFERS_FIELD_NUMBER: _ClassVar[int]
    WITHDRAWN_OFFERS_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    FOLLOWED_OFFER_FIELD_NUMBER: _ClassVar[int]
    REJECTION_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    PACES_FIELD_NUMBER: _ClassVar[int]
    format: int
    events: _containers.RepeatedScalarFieldContainer[bytes]
    site: _site_pb2.Site
    change: _site_pb2.ScheduleChange
    lesson: _values_pb2.Lesson
    approval: _values_pb2.Approval
    undo: bool
    offers: _containers.RepeatedCompositeFieldContainer[StoredOffer]
    withdrawn_offers: _containers.RepeatedScalarFieldContainer[str]
    booking: StoredBooking
    followed_offer: str
    rejection: StoredRejection
    decision: StoredDecision
    paces: _containers.RepeatedCompositeFieldContainer[StoredPaces]
    def __init__(self, format: _Optional[int] = ..., events: _Optional[_Iterable[bytes]] = ..., site: _Optional[_Union[_site_pb2.Site, _Mapping]] = ..., change: _Optional[_Union[_site_pb2.ScheduleChange, _Mapping]] = ..., lesson: _Optional[_Union[_values_pb2.Lesson, _Mapping]] = ..., approval: _Optional[_Union[_values_pb2.Approval, _Mapping]] = ..., undo: _Optional[bool] = ..., offers: _Optional[_Iterable[_Union[StoredOffer, _Mapping]]] = ..., withdrawn_offers: _Optional[_Iterable[str]] = ..., booking: _Optional[_Union[StoredBooking, _Mapping]] = ..., followed_offer: _Optional[str] = ..., rejection: _Optional[_Union[StoredRejection, _Mapping]] = ..., decision: _Optional[_Union[StoredDecision, _Mapping]] = ..., paces: _Optional[_Iterable[_Union[StoredPaces, _Mapping]]] = ...) -> None: ...

class StoredDecision(_message.Message):
    __slots__ = ("kind", "number", "event_count", "time", "author", "undoes", "parts", "before", "after", "approval", "task_count", "displaced_tasks")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[StoredDecision.Kind]
        UPDATED: _ClassVar[StoredDecision.Kind]
        WEIGHTS_APPROVED: _ClassVar[StoredDecision.Kind]
        TREE_APPROVED: _ClassVar[StoredDecision.Kind]
        APPROVAL_UNDONE: _ClassVar[StoredDecision.Kind]
        PLAN_APPROVED: _ClassVar[StoredDecision.Kind]
        PLAN_REJECTED: _ClassVar[StoredDecision.Kind]
        PLAN_RESTORED: _ClassVar[StoredDecision.Kind]
    KIND_UNSPECIFIED: StoredDecision.Kind
    UPDATED: StoredDecision.Kind
    WEIGHTS_APPROVED: StoredDecision.Kind
    TREE_APPROVED: StoredDecision.Kind
    APPROVAL_UNDONE: StoredDecision.Kind
    PLAN_APPROVED: StoredDecision.Kind
    PLAN_REJECTED: StoredDecision.Kind
    PLAN_RESTORED: StoredDecision.Kind
    class Part(_message.Message):
        __slots__ = ("section", "field", "id")
        SECTION_FIELD_NUMBER: _ClassVar[int]
        FIELD_FIELD_NUMBER: _ClassVar[int]
        ID_FIELD_NUMBER: _ClassVar[int]
        section: str
        field: str
        id: str
        def __init__(self, section: _Optional[str] = ..., field: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...
    KIND_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    EVENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    UNDOES_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    TASK_COUNT_FIELD_NUMBER: _ClassVar[int]
    DISPLACED_TASKS_FIELD_NUMBER: _ClassVar[int]
    kind: StoredDecision.Kind
    number: int
    event_count: int
    time: int
    author: str
    undoes: int
    parts: _containers.RepeatedCompositeFieldContainer[StoredDecision.Part]
    before: _site_pb2.Site
    after: _site_pb2.Site
    approval: str
    task_count: int
    displaced_tasks: _containers.RepeatedCompositeFieldContainer[_site_pb2.PlannedTask]
    def __init__(self, kind: _Optional[_Union[StoredDecision.Kind, str]] = ..., number: _Optional[int] = ..., event_count: _Optional[int] = ..., time: _Optional[int] = ..., author: _Optional[str] = ..., undoes: _Optional[int] = ..., parts: _Optional[_Iterable[_Union[StoredDecision.Part, _Mapping]]] = ..., before: _Optional[_Union[_site_pb2.Site, _Mapping]] = ..., after: _Optional[_Union[_site_pb2.Site, _Mapping]] = ..., approval: _Optional[str] = ..., task_count: _Optional[int] = ..., displaced_tasks: _Optional[_Iterable[_Union[_site_pb2.PlannedTask, _Mapping]]] = ...) -> None: ...

class StoredPaces(_message.Message):
    __slots__ = ("type", "leaders", "follower_factor")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    LEADERS_FIELD_NUMBER: _ClassVar[int]
    FOLLOWER_FACTOR_FIELD_NUMBER: _ClassVar[int]
    type: str
    leaders: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Pace]
    follower_factor: float
    def __init__(self, type: _Optional[str] = ..., leaders: _Optional[_Iterable[_Union[_problem_pb2.Pace, _Mapping]]] = ..., follower_factor: _Optional[float] = ...) -> None: ...

class StoredOffer(_message.Message):
    __slots__ = ("id", "create_time", "expire_time", "proposal", "assumed", "revision", "event_count", "etag", "version", "change", "moved_tasks", "reassigned_tasks", "reassigned_holds", "review", "promise")
    ID_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    ASSUMED_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    EVENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    ETAG_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    MOVED_TASKS_FIELD_NUMBER: _ClassVar[int]
    REASSIGNED_TASKS_FIELD_NUMBER: _ClassVar[int]
    REASSIGNED_HOLDS_FIELD_NUMBER: _ClassVar[int]
    REVIEW_FIELD_NUMBER: _ClassVar[int]
    PROMISE_FIELD_NUMBER: _ClassVar[int]
    id: str
    create_time: int
    expire_time: int
    proposal: bool
    assumed: StoredEntry
    revision: int
    event_count: int
    etag: str
    version: int
    change: _site_pb2.ScheduleChange
    moved_tasks: _containers.RepeatedScalarFieldContainer[str]
    reassigned_tasks: _containers.RepeatedScalarFieldContainer[str]
    reassigned_holds: _containers.RepeatedScalarFieldContainer[str]
    review: _quote_pb2.PlanProposal
    promise: StoredPromises.Pending
    def __init__(self, id: _Optional[str] = ..., create_time: _Optional[int] = ..., expire_time: _Optional[int] = ..., proposal: _Optional[bool] = ..., assumed: _Optional[_Union[StoredEntry, _Mapping]] = ..., revision: _Optional[int] = ..., event_count: _Optional[int] = ..., etag: _Optional[str] = ..., version: _Optional[int] = ..., change: _Optional[_Union[_site_pb2.ScheduleChange, _Mapping]] = ..., moved_tasks: _Optional[_Iterable[str]] = ..., reassigned_tasks: _Optional[_Iterable[str]] = ..., reassigned_holds: _Optional[_Iterable[str]] = ..., review: _Optional[_Union[_quote_pb2.PlanProposal, _Mapping]] = ..., promise: _Optional[_Union[StoredPromises.Pending, _Mapping]] = ...) -> None: ...

class StoredBooking(_message.Message):
    __slots__ = ("offer", "revision", "version", "event_ids", "exact")
    OFFER_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    EVENT_IDS_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    offer: str
    revision: int
    version: int
    event_ids: _containers.RepeatedScalarFieldContainer[str]
    exact: bool
    def __init__(self, offer: _Optional[str] = ..., revision: _Optional[int] = ..., version: _Optional[int] = ..., event_ids: _Optional[_Iterable[str]] = ..., exact: _Optional[bool] = ...) -> None: ...

class StoredRejection(_message.Message):
    __slots__ = ("proposal", "time", "tasks", "saving", "violation_count")
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    SAVING_FIELD_NUMBER: _ClassVar[int]
    VIOLATION_COUNT_FIELD_NUMBER: _ClassVar[int]
    proposal: str
    time: int
    tasks: _containers.RepeatedScalarFieldContainer[str]
    saving: float
    violation_count: int
    def __init__(self, proposal: _Optional[str] = ..., time: _Optional[int] = ..., tasks: _Optional[_Iterable[str]] = ..., saving: _Optional[float] = ..., violation_count: _Optional[int] = ...) -> None: ...

class StoredOffers(_message.Message):
    __slots__ = ("offers", "bookings", "followed", "rejections")
    class FollowedEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    OFFERS_FIELD_NUMBER: _ClassVar[int]
    BOOKINGS_FIELD_NUMBER: _ClassVar[int]
    FOLLOWED_FIELD_NUMBER: _ClassVar[int]
    REJECTIONS_FIELD_NUMBER: _ClassVar[int]
    offers: _containers.RepeatedCompositeFieldContainer[StoredOffer]
    bookings: _containers.RepeatedCompositeFieldContainer[StoredBooking]
    followed: _containers.ScalarMap[str, int]
    rejections: _containers.RepeatedCompositeFieldContainer[StoredRejection]
    def __init__(self, offers: _Optional[_Iterable[_Union[StoredOffer, _Mapping]]] = ..., bookings: _Optional[_Iterable[_Union[StoredBooking, _Mapping]]] = ..., followed: _Optional[_Mapping[str, int]] = ..., rejections: _Optional[_Iterable[_Union[StoredRejection, _Mapping]]] = ...) -> None: ...

class StoredDisplacements(_message.Message):
    __slots__ = ("planned", "unplanned", "undone")
    class Displacement(_message.Message):
        __slots__ = ("events", "routine", "revision", "time", "places", "holders", "undone_at")
        class HoldersEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: str
            def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
        EVENTS_FIELD_NUMBER: _ClassVar[int]
        ROUTINE_FIELD_NUMBER: _ClassVar[int]
        REVISION_FIELD_NUMBER: _ClassVar[int]
        TIME_FIELD_NUMBER: _ClassVar[int]
        PLACES_FIELD_NUMBER: _ClassVar[int]
        HOLDERS_FIELD_NUMBER: _ClassVar[int]
        UNDONE_AT_FIELD_NUMBER: _ClassVar[int]
        events: _containers.RepeatedScalarFieldContainer[str]
        routine: bool
        revision: int
        time: int
        places: _containers.RepeatedCompositeFieldContainer[_problem_pb2.Assignment]
        holders: _containers.ScalarMap[str, str]
        undone_at: int
        def __init__(self, events: _Optional[_Iterable[str]] = ..., routine: _Optional[bool] = ..., revision: _Optional[int] = ..., time: _Optional[int] = ..., places: _Optional[_Iterable[_Union[_problem_pb2.Assignment, _Mapping]]] = ..., holders: _Optional[_Mapping[str, str]] = ..., undone_at: _Optional[int] = ...) -> None: ...
    class UndoneEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    PLANNED_FIELD_NUMBER: _ClassVar[int]
    UNPLANNED_FIELD_NUMBER: _ClassVar[int]
    UNDONE_FIELD_NUMBER: _ClassVar[int]
    planned: _containers.RepeatedCompositeFieldContainer[StoredDisplacements.Displacement]
    unplanned: _containers.RepeatedCompositeFieldContainer[StoredDisplacements.Displacement]
    undone: _containers.ScalarMap[str, int]
    def __init__(self, planned: _Optional[_Iterable[_Union[StoredDisplacements.Displacement, _Mapping]]] = ..., unplanned: _Optional[_Iterable[_Union[StoredDisplacements.Displacement, _Mapping]]] = ..., undone: _Optional[_Mapping[str, int]] = ...) -> None: ...

class StoredSite(_message.Message):
    __slots__ = ("format", "site", "events", "scrubbed_events", "changes", "proficiency", "promises", "values", "format_1_event_count", "planned_holders", "materials", "offers", "displacements", "decisions", "paces", "assumed_activities", "battery_levels")
    class PlannedHoldersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    SITE_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    SCRUBBED_EVENTS_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    PROFICIENCY_FIELD_NUMBER: _ClassVar[int]
    PROMISES_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    FORMAT_1_EVENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    PLANNED_HOLDERS_FIELD_NUMBER: _ClassVar[int]
    MATERIALS_FIELD_NUMBER: _ClassVar[int]
    OFFERS_FIELD_NUMBER: _ClassVar[int]
    DISPLACEMENTS_FIELD_NUMBER: _ClassVar[int]
    DECISIONS_FIELD_NUMBER: _ClassVar[int]
    PACES_FIELD_NUMBER: _ClassVar[int]
    ASSUMED_ACTIVITIES_FIELD_NUMBER: _ClassVar[int]
    BATTERY_LEVELS_FIELD_NUMBER: _ClassVar[int]
    format: int
    site: _site_pb2.Site
    events: _containers.RepeatedScalarFieldContainer[bytes]
    scrubbed_events: _containers.RepeatedScalarFieldContainer[str]
    changes: _containers.RepeatedCompositeFieldContainer[_site_pb2.ScheduleChange]
    proficiency: str
    promises: StoredPromises
    values: StoredValues
    format_1_event_count: int
    planned_holders: _containers.ScalarMap[str, str]
    materials: _containers.RepeatedCompositeFieldContainer[StoredMaterial]
    offers: StoredOffers
    displacements: StoredDisplacements
    decisions: _containers.RepeatedCompositeFieldContainer[StoredDecision]
    paces: _containers.RepeatedCompositeFieldContainer[StoredPaces]
    assumed_activities: _containers.RepeatedCompositeFieldContainer[StoredActivity]
    battery_levels: _containers.RepeatedCompositeFieldContainer[StoredLevel]
    def __init__(self, format: _Optional[int] = ..., site: _Optional[_Union[_site_pb2.Site, _Mapping]] = ..., events: _Optional[_Iterable[bytes]] = ..., scrubbed_events: _Optional[_Iterable[str]] = ..., changes: _Optional[_Iterable[_Union[_site_pb2.ScheduleChange, _Mapping]]] = ..., proficiency: _Optional[str] = ..., promises: _Optional[_Union[StoredPromises, _Mapping]] = ..., values: _Optional[_Union[StoredValues, _Mapping]] = ..., format_1_event_count: _Optional[int] = ..., planned_holders: _Optional[_Mapping[str, str]] = ..., materials: _Optional[_Iterable[_Union[StoredMaterial, _Mapping]]] = ..., offers: _Optional[_Union[StoredOffers, _Mapping]] = ..., displacements: _Optional[_Union[StoredDisplacements, _Mapping]] = ..., decisions: _Optional[_Iterable[_Union[StoredDecision, _Mapping]]] = ..., paces: _Optional[_Iterable[_Union[StoredPaces, _Mapping]]] = ..., assumed_activities: _Optional[_Iterable[_Union[StoredActivity, _Mapping]]] = ..., battery_levels: _Optional[_Iterable[_Union[StoredLevel, _Mapping]]] = ...) -> None: ...

class StoredActivity(_message.Message):
    __slots__ = ("activity", "task", "type", "location")
    ACTIVITY_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    activity: _problem_pb2.Activity
    task: str
    type: str
    location: str
    def __init__(self, activity: _Optional[_Union[_problem_pb2.Activity, _Mapping]] = ..., task: _Optional[str] = ..., type: _Optional[str] = ..., location: _Optional[str] = ...) -> None: ...

class StoredLevel(_message.Message):
    __slots__ = ("agent", "time", "level", "location")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    agent: str
    time: float
    level: float
    location: str
    def __init__(self, agent: _Optional[str] = ..., time: _Optional[float] = ..., level: _Optional[float] = ..., location: _Optional[str] = ...) -> None: ...

class StoredMaterial(_message.Message):
    __slots__ = ("id", "count_time", "units", "expected", "removed", "carried")
    class Expected(_message.Message):
        __slots__ = ("time", "units", "lapsed")
        TIME_FIELD_NUMBER: _ClassVar[int]
        UNITS_FIELD_NUMBER: _ClassVar[int]
        LAPSED_FIELD_NUMBER: _ClassVar[int]
        time: int
        units: int
        lapsed: bool
        def __init__(self, time: _Optional[int] = ..., units: _Optional[int] = ..., lapsed: _Optional[bool] = ...) -> None: ...
    class Carried(_message.Message):
        __slots__ = ("time", "taken", "units")
        TIME_FIELD_NUMBER: _ClassVar[int]
        TAKEN_FIELD_NUMBER: _ClassVar[int]
        UNITS_FIELD_NUMBER: _ClassVar[int]
        time: float
        taken: bool
        units: int
        def __init__(self, time: _Optional[float] = ..., taken: _Optional[bool] = ..., units: _Optional[int] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    COUNT_TIME_FIELD_NUMBER: _ClassVar[int]
    UNITS_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    CARRIED_FIELD_NUMBER: _ClassVar[int]
    id: str
    count_time: float
    units: int
    expected: _containers.RepeatedCompositeFieldContainer[StoredMaterial.Expected]
    removed: bool
    carried: _containers.RepeatedCompositeFieldContainer[StoredMaterial.Carried]
    def __init__(self, id: _Optional[str] = ..., count_time: _Optional[float] = ..., units: _Optional[int] = ..., expected: _Optional[_Iterable[_Union[StoredMaterial.Expected, _Mapping]]] = ..., removed: _Optional[bool] = ..., carried: _Optional[_Iterable[_Union[StoredMaterial.Carried, _Mapping]]] = ...) -> None: ...

class StoredValues(_message.Message):
    __slots__ = ("planners", "approvals", "on_duty", "suggested_tasks", "fresh_tasks")
    class FreshTasksEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    PLANNERS_FIELD_NUMBER: _ClassVar[int]
    APPROVALS_FIELD_NUMBER: _ClassVar[int]
    ON_DUTY_FIELD_NUMBER: _ClassVar[int]
    SUGGESTED_TASKS_FIELD_NUMBER: _ClassVar[int]
    FRESH_TASKS_FIELD_NUMBER: _ClassVar[int]
    planners: _containers.RepeatedCompositeFieldContainer[_values_pb2.PlannerRecord]
    approvals: _containers.RepeatedCompositeFieldContainer[_values_pb2.Approval]
    on_duty: str
    suggested_tasks: _containers.RepeatedScalarFieldContainer[str]
    fresh_tasks: _containers.ScalarMap[str, int]
    def __init__(self, planners: _Optional[_Iterable[_Union[_values_pb2.PlannerRecord, _Mapping]]] = ..., approvals: _Optional[_Iterable[_Union[_values_pb2.Approval, _Mapping]]] = ..., on_duty: _Optional[str] = ..., suggested_tasks: _Optional[_Iterable[str]] = ..., fresh_tasks: _Optional[_Mapping[str, int]] = ...) -> None: ...

class StoredPromises(_message.Message):
    __slots__ = ("weights", "covariance", "pending", "settled", "unfitted")
    class Pending(_message.Message):
        __slots__ = ("task", "due_seconds", "odds", "slacks", "leads", "waits", "deadline", "quoted")
        TASK_FIELD_NUMBER: _ClassVar[int]
        DUE_SECONDS_FIELD_NUMBER: _ClassVar[int]
        ODDS_FIELD_NUMBER: _ClassVar[int]
        SLACKS_FIELD_NUMBER: _ClassVar[int]
        LEADS_FIELD_NUMBER: _ClassVar[int]
        WAITS_FIELD_NUMBER: _ClassVar[int]
        DEADLINE_FIELD_NUMBER: _ClassVar[int]
        QUOTED_FIELD_NUMBER: _ClassVar[int]
        task: str
        due_seconds: int
        odds: _containers.RepeatedScalarFieldContainer[float]
        slacks: _containers.RepeatedScalarFieldContainer[float]
        leads: _containers.RepeatedScalarFieldContainer[float]
        waits: _containers.RepeatedScalarFieldContainer[float]
        deadline: bool
        quoted: bool
        def __init__(self, task: _Optional[str] = ..., due_seconds: _Optional[int] = ..., odds: _Optional[_Iterable[float]] = ..., slacks: _Optional[_Iterable[float]] = ..., leads: _Optional[_Iterable[float]] = ..., waits: _Optional[_Iterable[float]] = ..., deadline: _Optional[bool] = ..., quoted: _Optional[bool] = ...) -> None: ...
    class Settled(_message.Message):
        __slots__ = ("pending", "met", "weights", "covariance", "run")
        PENDING_FIELD_NUMBER: _ClassVar[int]
        MET_FIELD_NUMBER: _ClassVar[int]
        WEIGHTS_FIELD_NUMBER: _ClassVar[int]
        COVARIANCE_FIELD_NUMBER: _ClassVar[int]
        RUN_FIELD_NUMBER: _ClassVar[int]
        pending: StoredPromises.Pending
        met: bool
        weights: _containers.RepeatedScalarFieldContainer[float]
        covariance: _containers.RepeatedScalarFieldContainer[float]
        run: str
        def __init__(self, pending: _Optional[_Union[StoredPromises.Pending, _Mapping]] = ..., met: _Optional[bool] = ..., weights: _Optional[_Iterable[float]] = ..., covariance: _Optional[_Iterable[float]] = ..., run: _Optional[str] = ...) -> None: ...
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    COVARIANCE_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    SETTLED_FIELD_NUMBER: _ClassVar[int]
    UNFITTED_FIELD_NUMBER: _ClassVar[int]
    weights: _containers.RepeatedScalarFieldContainer[float]
    covariance: _containers.RepeatedScalarFieldContainer[float]
    pending: _containers.RepeatedCompositeFieldContainer[StoredPromises.Pending]
    settled: _containers.RepeatedCompositeFieldContainer[StoredPromises.Settled]
    unfitted: int
    def __init__(self, weights: _Optional[_Iterable[float]] = ..., covariance: _Optional[_Iterable[float]] = ..., pending: _Optional[_Iterable[_Union[StoredPromises.Pending, _Mapping]]] = ..., settled: _Optional[_Iterable[_Union[StoredPromises.Settled, _Mapping]]] = ..., unfitted: _Optional[int] = ...) -> None: ...

class StoredBackup(_message.Message):
    __slots__ = ("format", "sites")
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    SITES_FIELD_NUMBER: _ClassVar[int]
    format: int
    sites: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, format: _Optional[int] = ..., sites: _Optional[_Iterable[bytes]] = ...) -> None: ...
