import datetime

from cotakt.v1 import event_pb2 as _event_pb2
from cotakt.v1 import explanation_pb2 as _explanation_pb2
from cotakt.v1 import offer_pb2 as _offer_pb2
from cotakt.v1 import order_book_pb2 as _order_book_pb2
from cotakt.v1 import problem_pb2 as _problem_pb2
from cotakt.v1 import quote_pb2 as _quote_pb2
from cotakt.v1 import robot_pb2 as _robot_pb2
from cotakt.v1 import scenario_pb2 as _scenario_pb2
from cotakt.v1 import schedule_pb2 as _schedule_pb2
from cotakt.v1 import site_pb2 as _site_pb2
from cotakt.v1 import study_pb2 as _study_pb2
from cotakt.v1 import values_pb2 as _values_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SolveRequest(_message.Message):
    __slots__ = ("problem", "options", "history")
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    problem: _problem_pb2.Problem
    options: _schedule_pb2.SolveOptions
    history: History
    def __init__(self, problem: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., options: _Optional[_Union[_schedule_pb2.SolveOptions, _Mapping]] = ..., history: _Optional[_Union[History, _Mapping]] = ...) -> None: ...

class SolveResponse(_message.Message):
    __slots__ = ("schedule",)
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    schedule: _schedule_pb2.Schedule
    def __init__(self, schedule: _Optional[_Union[_schedule_pb2.Schedule, _Mapping]] = ...) -> None: ...

class StreamSolveRequest(_message.Message):
    __slots__ = ("problem", "options", "history")
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    problem: _problem_pb2.Problem
    options: _schedule_pb2.SolveOptions
    history: History
    def __init__(self, problem: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., options: _Optional[_Union[_schedule_pb2.SolveOptions, _Mapping]] = ..., history: _Optional[_Union[History, _Mapping]] = ...) -> None: ...

class StreamSolveResponse(_message.Message):
    __slots__ = ("schedule", "final")
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    FINAL_FIELD_NUMBER: _ClassVar[int]
    schedule: _schedule_pb2.Schedule
    final: bool
    def __init__(self, schedule: _Optional[_Union[_schedule_pb2.Schedule, _Mapping]] = ..., final: _Optional[bool] = ...) -> None: ...

class History(_message.Message):
    __slots__ = ("state", "work")
    STATE_FIELD_NUMBER: _ClassVar[int]
    WORK_FIELD_NUMBER: _ClassVar[int]
    state: str
    work: _containers.RepeatedCompositeFieldContainer[FinishedWork]
    def __init__(self, state: _Optional[str] = ..., work: _Optional[_Iterable[_Union[FinishedWork, _Mapping]]] = ...) -> None: ...

class FinishedWork(_message.Message):
    __slots__ = ("agents", "type", "worked", "quantity", "standard", "end_time")
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    WORKED_FIELD_NUMBER: _ClassVar[int]
    QUANTITY_FIELD_NUMBER: _ClassVar[int]
    STANDARD_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    agents: _containers.RepeatedScalarFieldContainer[str]
    type: str
    worked: _duration_pb2.Duration
    quantity: int
    standard: _duration_pb2.Duration
    end_time: _timestamp_pb2.Timestamp
    def __init__(self, agents: _Optional[_Iterable[str]] = ..., type: _Optional[str] = ..., worked: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., quantity: _Optional[int] = ..., standard: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class CreateSiteRequest(_message.Message):
    __slots__ = ("site", "request_id", "plan")
    SITE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    site: _site_pb2.Site
    request_id: str
    plan: _schedule_pb2.Schedule
    def __init__(self, site: _Optional[_Union[_site_pb2.Site, _Mapping]] = ..., request_id: _Optional[str] = ..., plan: _Optional[_Union[_schedule_pb2.Schedule, _Mapping]] = ...) -> None: ...

class CreateSiteResponse(_message.Message):
    __slots__ = ("site",)
    SITE_FIELD_NUMBER: _ClassVar[int]
    site: _site_pb2.Site
    def __init__(self, site: _Optional[_Union[_site_pb2.Site, _Mapping]] = ...) -> None: ...

class GetSiteRequest(_message.Message):
    __slots__ = ("site_id", "jobs", "starting_tasks", "robot", "sent_events")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    STARTING_TASKS_FIELD_NUMBER: _ClassVar[int]
    ROBOT_FIELD_NUMBER: _ClassVar[int]
    SENT_EVENTS_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    jobs: _containers.RepeatedScalarFieldContainer[str]
    starting_tasks: _containers.RepeatedScalarFieldContainer[str]
    robot: str
    sent_events: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, site_id: _Optional[str] = ..., jobs: _Optional[_Iterable[str]] = ..., starting_tasks: _Optional[_Iterable[str]] = ..., robot: _Optional[str] = ..., sent_events: _Optional[_Iterable[str]] = ...) -> None: ...

class GetSiteResponse(_message.Message):
    __slots__ = ("site", "waits", "brief")
    class WaitsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    SITE_FIELD_NUMBER: _ClassVar[int]
    WAITS_FIELD_NUMBER: _ClassVar[int]
    BRIEF_FIELD_NUMBER: _ClassVar[int]
    site: _site_pb2.Site
    waits: _containers.ScalarMap[str, str]
    brief: _robot_pb2.RobotBrief
    def __init__(self, site: _Optional[_Union[_site_pb2.Site, _Mapping]] = ..., waits: _Optional[_Mapping[str, str]] = ..., brief: _Optional[_Union[_robot_pb2.RobotBrief, _Mapping]] = ...) -> None: ...

class ListSitesRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListSitesResponse(_message.Message):
    __slots__ = ("sites", "next_page_token")
    SITES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    sites: _containers.RepeatedCompositeFieldContainer[_site_pb2.Site]
    next_page_token: str
    def __init__(self, sites: _Optional[_Iterable[_Union[_site_pb2.Site, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UpdateSiteRequest(_message.Message):
    __slots__ = ("site",)
    SITE_FIELD_NUMBER: _ClassVar[int]
    site: _site_pb2.Site
    def __init__(self, site: _Optional[_Union[_site_pb2.Site, _Mapping]] = ...) -> None: ...

class UpdateSiteResponse(_message.Message):
    __slots__ = ("site",)
    SITE_FIELD_NUMBER: _ClassVar[int]
    site: _site_pb2.Site
    def __init__(self, site: _Optional[_Union[_site_pb2.Site, _Mapping]] = ...) -> None: ...

class DeleteSiteRequest(_message.Message):
    __slots__ = ("site_id", "etag", "allow_missing")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    ETAG_FIELD_NUMBER: _ClassVar[int]
    ALLOW_MISSING_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    etag: str
    allow_missing: bool
    def __init__(self, site_id: _Optional[str] = ..., etag: _Optional[str] = ..., allow_missing: _Optional[bool] = ...) -> None: ...

class DeleteSiteResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReportEventsRequest(_message.Message):
    __slots__ = ("site_id", "events")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    def __init__(self, site_id: _Optional[str] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ...) -> None: ...

class ReportEventsResponse(_message.Message):
    __slots__ = ("results", "revision")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[_event_pb2.EventResult]
    revision: int
    def __init__(self, results: _Optional[_Iterable[_Union[_event_pb2.EventResult, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class GetScheduleRequest(_message.Message):
    __slots__ = ("site_id", "version", "filter", "page_size", "page_token")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    version: int
    filter: _site_pb2.ScheduleFilter
    page_size: int
    page_token: str
    def __init__(self, site_id: _Optional[str] = ..., version: _Optional[int] = ..., filter: _Optional[_Union[_site_pb2.ScheduleFilter, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class GetScheduleResponse(_message.Message):
    __slots__ = ("summary", "tasks", "next_page_token", "holds")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    summary: _site_pb2.ScheduleSummary
    tasks: _containers.RepeatedCompositeFieldContainer[_site_pb2.PlannedTask]
    next_page_token: str
    holds: _containers.RepeatedCompositeFieldContainer[_site_pb2.PlannedHold]
    def __init__(self, summary: _Optional[_Union[_site_pb2.ScheduleSummary, _Mapping]] = ..., tasks: _Optional[_Iterable[_Union[_site_pb2.PlannedTask, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., holds: _Optional[_Iterable[_Union[_site_pb2.PlannedHold, _Mapping]]] = ...) -> None: ...

class WatchScheduleRequest(_message.Message):
    __slots__ = ("site_id", "after_version", "filter", "after_checksum", "with_proposals")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    AFTER_VERSION_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    AFTER_CHECKSUM_FIELD_NUMBER: _ClassVar[int]
    WITH_PROPOSALS_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    after_version: int
    filter: _site_pb2.ScheduleFilter
    after_checksum: int
    with_proposals: bool
    def __init__(self, site_id: _Optional[str] = ..., after_version: _Optional[int] = ..., filter: _Optional[_Union[_site_pb2.ScheduleFilter, _Mapping]] = ..., after_checksum: _Optional[int] = ..., with_proposals: _Optional[bool] = ...) -> None: ...

class WatchScheduleResponse(_message.Message):
    __slots__ = ("change", "proposal_id")
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_ID_FIELD_NUMBER: _ClassVar[int]
    change: _site_pb2.ScheduleChange
    proposal_id: str
    def __init__(self, change: _Optional[_Union[_site_pb2.ScheduleChange, _Mapping]] = ..., proposal_id: _Optional[str] = ...) -> None: ...

class PreviewChangeRequest(_message.Message):
    __slots__ = ("site_id", "events", "definition")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    definition: _problem_pb2.Problem
    def __init__(self, site_id: _Optional[str] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., definition: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ...) -> None: ...

class PreviewChangeResponse(_message.Message):
    __slots__ = ("before", "after", "tasks", "displaced_tasks", "holds", "displaced_holds", "offer", "impact")
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    DISPLACED_TASKS_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    DISPLACED_HOLDS_FIELD_NUMBER: _ClassVar[int]
    OFFER_FIELD_NUMBER: _ClassVar[int]
    IMPACT_FIELD_NUMBER: _ClassVar[int]
    before: _site_pb2.ScheduleSummary
    after: _site_pb2.ScheduleSummary
    tasks: _containers.RepeatedCompositeFieldContainer[_site_pb2.PlannedTask]
    displaced_tasks: _containers.RepeatedCompositeFieldContainer[_site_pb2.PlannedTask]
    holds: _containers.RepeatedCompositeFieldContainer[_site_pb2.PlannedHold]
    displaced_holds: _containers.RepeatedCompositeFieldContainer[_site_pb2.PlannedHold]
    offer: _offer_pb2.Offer
    impact: _quote_pb2.PlanImpact
    def __init__(self, before: _Optional[_Union[_site_pb2.ScheduleSummary, _Mapping]] = ..., after: _Optional[_Union[_site_pb2.ScheduleSummary, _Mapping]] = ..., tasks: _Optional[_Iterable[_Union[_site_pb2.PlannedTask, _Mapping]]] = ..., displaced_tasks: _Optional[_Iterable[_Union[_site_pb2.PlannedTask, _Mapping]]] = ..., holds: _Optional[_Iterable[_Union[_site_pb2.PlannedHold, _Mapping]]] = ..., displaced_holds: _Optional[_Iterable[_Union[_site_pb2.PlannedHold, _Mapping]]] = ..., offer: _Optional[_Union[_offer_pb2.Offer, _Mapping]] = ..., impact: _Optional[_Union[_quote_pb2.PlanImpact, _Mapping]] = ...) -> None: ...

class CommitOfferRequest(_message.Message):
    __slots__ = ("site_id", "offer_id", "events")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    OFFER_ID_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    offer_id: str
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    def __init__(self, site_id: _Optional[str] = ..., offer_id: _Optional[str] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ...) -> None: ...

class CommitOfferResponse(_message.Message):
    __slots__ = ("revision", "version", "event_ids", "exact")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    EVENT_IDS_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    revision: int
    version: int
    event_ids: _containers.RepeatedScalarFieldContainer[str]
    exact: bool
    def __init__(self, revision: _Optional[int] = ..., version: _Optional[int] = ..., event_ids: _Optional[_Iterable[str]] = ..., exact: _Optional[bool] = ...) -> None: ...

class QuoteOrderRequest(_message.Message):
    __slots__ = ("site_id", "order")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    order: _quote_pb2.NewOrder
    def __init__(self, site_id: _Optional[str] = ..., order: _Optional[_Union[_quote_pb2.NewOrder, _Mapping]] = ...) -> None: ...

class QuoteOrderResponse(_message.Message):
    __slots__ = ("quote",)
    QUOTE_FIELD_NUMBER: _ClassVar[int]
    quote: _quote_pb2.Quote
    def __init__(self, quote: _Optional[_Union[_quote_pb2.Quote, _Mapping]] = ...) -> None: ...

class SyncOrdersRequest(_message.Message):
    __slots__ = ("site_id", "export", "dry_run", "keep_missing")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    EXPORT_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    KEEP_MISSING_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    export: _problem_pb2.Problem
    dry_run: bool
    keep_missing: bool
    def __init__(self, site_id: _Optional[str] = ..., export: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., dry_run: _Optional[bool] = ..., keep_missing: _Optional[bool] = ...) -> None: ...

class SyncOrdersResponse(_message.Message):
    __slots__ = ("differences", "revision")
    DIFFERENCES_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    differences: _containers.RepeatedCompositeFieldContainer[_order_book_pb2.Difference]
    revision: int
    def __init__(self, differences: _Optional[_Iterable[_Union[_order_book_pb2.Difference, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class ListOrdersRequest(_message.Message):
    __slots__ = ("site_id", "closed_too", "page_size", "page_token")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    CLOSED_TOO_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    closed_too: bool
    page_size: int
    page_token: str
    def __init__(self, site_id: _Optional[str] = ..., closed_too: _Optional[bool] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListOrdersResponse(_message.Message):
    __slots__ = ("orders", "next_page_token")
    ORDERS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    orders: _containers.RepeatedCompositeFieldContainer[_order_book_pb2.OrderStatus]
    next_page_token: str
    def __init__(self, orders: _Optional[_Iterable[_Union[_order_book_pb2.OrderStatus, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetProposalRequest(_message.Message):
    __slots__ = ("site_id",)
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    def __init__(self, site_id: _Optional[str] = ...) -> None: ...

class GetProposalResponse(_message.Message):
    __slots__ = ("proposal",)
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    proposal: _quote_pb2.PlanProposal
    def __init__(self, proposal: _Optional[_Union[_quote_pb2.PlanProposal, _Mapping]] = ...) -> None: ...

class ApproveProposalRequest(_message.Message):
    __slots__ = ("site_id", "proposal_id")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_ID_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    proposal_id: str
    def __init__(self, site_id: _Optional[str] = ..., proposal_id: _Optional[str] = ...) -> None: ...

class ApproveProposalResponse(_message.Message):
    __slots__ = ("version",)
    VERSION_FIELD_NUMBER: _ClassVar[int]
    version: int
    def __init__(self, version: _Optional[int] = ...) -> None: ...

class RejectProposalRequest(_message.Message):
    __slots__ = ("site_id", "proposal_id")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_ID_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    proposal_id: str
    def __init__(self, site_id: _Optional[str] = ..., proposal_id: _Optional[str] = ...) -> None: ...

class RejectProposalResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ExplainRequest(_message.Message):
    __slots__ = ("site_id", "question", "version")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    question: _explanation_pb2.Question
    version: int
    def __init__(self, site_id: _Optional[str] = ..., question: _Optional[_Union[_explanation_pb2.Question, _Mapping]] = ..., version: _Optional[int] = ...) -> None: ...

class ExplainResponse(_message.Message):
    __slots__ = ("explanation",)
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    explanation: _explanation_pb2.Explanation
    def __init__(self, explanation: _Optional[_Union[_explanation_pb2.Explanation, _Mapping]] = ...) -> None: ...

class ExplainProblemRequest(_message.Message):
    __slots__ = ("problem", "schedule", "question")
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    problem: _problem_pb2.Problem
    schedule: _schedule_pb2.Schedule
    question: _explanation_pb2.Question
    def __init__(self, problem: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ..., schedule: _Optional[_Union[_schedule_pb2.Schedule, _Mapping]] = ..., question: _Optional[_Union[_explanation_pb2.Question, _Mapping]] = ...) -> None: ...

class ExplainProblemResponse(_message.Message):
    __slots__ = ("explanation",)
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    explanation: _explanation_pb2.Explanation
    def __init__(self, explanation: _Optional[_Union[_explanation_pb2.Explanation, _Mapping]] = ...) -> None: ...

class ListProficienciesRequest(_message.Message):
    __slots__ = ("site_id", "agent", "page_size", "page_token")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    agent: str
    page_size: int
    page_token: str
    def __init__(self, site_id: _Optional[str] = ..., agent: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListProficienciesResponse(_message.Message):
    __slots__ = ("proficiencies", "next_page_token")
    PROFICIENCIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    proficiencies: _containers.RepeatedCompositeFieldContainer[_site_pb2.Proficiency]
    next_page_token: str
    def __init__(self, proficiencies: _Optional[_Iterable[_Union[_site_pb2.Proficiency, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ExportAgentDataRequest(_message.Message):
    __slots__ = ("site_id", "agent")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    agent: str
    def __init__(self, site_id: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class ExportAgentDataResponse(_message.Message):
    __slots__ = ("agent", "events", "proficiencies", "estimator_json", "tasks", "planner", "approvals", "holds")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    PROFICIENCIES_FIELD_NUMBER: _ClassVar[int]
    ESTIMATOR_JSON_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    PLANNER_FIELD_NUMBER: _ClassVar[int]
    APPROVALS_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    agent: _problem_pb2.Agent
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    proficiencies: _containers.RepeatedCompositeFieldContainer[_site_pb2.Proficiency]
    estimator_json: str
    tasks: _containers.RepeatedCompositeFieldContainer[_site_pb2.PlannedTask]
    planner: _values_pb2.PlannerRecord
    approvals: _containers.RepeatedCompositeFieldContainer[_values_pb2.Approval]
    holds: _containers.RepeatedCompositeFieldContainer[_site_pb2.PlannedHold]
    def __init__(self, agent: _Optional[_Union[_problem_pb2.Agent, _Mapping]] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., proficiencies: _Optional[_Iterable[_Union[_site_pb2.Proficiency, _Mapping]]] = ..., estimator_json: _Optional[str] = ..., tasks: _Optional[_Iterable[_Union[_site_pb2.PlannedTask, _Mapping]]] = ..., planner: _Optional[_Union[_values_pb2.PlannerRecord, _Mapping]] = ..., approvals: _Optional[_Iterable[_Union[_values_pb2.Approval, _Mapping]]] = ..., holds: _Optional[_Iterable[_Union[_site_pb2.PlannedHold, _Mapping]]] = ...) -> None: ...

class EraseAgentDataRequest(_message.Message):
    __slots__ = ("site_id", "agent", "keep_learning")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    KEEP_LEARNING_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    agent: str
    keep_learning: bool
    def __init__(self, site_id: _Optional[str] = ..., agent: _Optional[str] = ..., keep_learning: _Optional[bool] = ...) -> None: ...

class EraseAgentDataResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RunScenarioRequest(_message.Message):
    __slots__ = ("study", "variants")
    STUDY_FIELD_NUMBER: _ClassVar[int]
    VARIANTS_FIELD_NUMBER: _ClassVar[int]
    study: _study_pb2.Study
    variants: _containers.RepeatedCompositeFieldContainer[Variant]
    def __init__(self, study: _Optional[_Union[_study_pb2.Study, _Mapping]] = ..., variants: _Optional[_Iterable[_Union[Variant, _Mapping]]] = ...) -> None: ...

class Variant(_message.Message):
    __slots__ = ("name", "scenario")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    name: str
    scenario: _scenario_pb2.Scenario
    def __init__(self, name: _Optional[str] = ..., scenario: _Optional[_Union[_scenario_pb2.Scenario, _Mapping]] = ...) -> None: ...

class SimulateSiteRequest(_message.Message):
    __slots__ = ("site_id", "what_ifs", "horizon", "study", "past_arrivals", "with_scenarios")
    SITE_ID_FIELD_NUMBER: _ClassVar[int]
    WHAT_IFS_FIELD_NUMBER: _ClassVar[int]
    HORIZON_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    PAST_ARRIVALS_FIELD_NUMBER: _ClassVar[int]
    WITH_SCENARIOS_FIELD_NUMBER: _ClassVar[int]
    site_id: str
    what_ifs: _containers.RepeatedCompositeFieldContainer[WhatIf]
    horizon: _duration_pb2.Duration
    study: _study_pb2.Study
    past_arrivals: bool
    with_scenarios: bool
    def __init__(self, site_id: _Optional[str] = ..., what_ifs: _Optional[_Iterable[_Union[WhatIf, _Mapping]]] = ..., horizon: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., study: _Optional[_Union[_study_pb2.Study, _Mapping]] = ..., past_arrivals: _Optional[bool] = ..., with_scenarios: _Optional[bool] = ...) -> None: ...

class WhatIf(_message.Message):
    __slots__ = ("name", "events", "definition")
    NAME_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    name: str
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    definition: _problem_pb2.Problem
    def __init__(self, name: _Optional[str] = ..., events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., definition: _Optional[_Union[_problem_pb2.Problem, _Mapping]] = ...) -> None: ...

class SimulateSiteResponse(_message.Message):
    __slots__ = ("progress", "findings", "scenarios")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    SCENARIOS_FIELD_NUMBER: _ClassVar[int]
    progress: float
    findings: _study_pb2.Findings
    scenarios: _containers.RepeatedCompositeFieldContainer[Variant]
    def __init__(self, progress: _Optional[float] = ..., findings: _Optional[_Union[_study_pb2.Findings, _Mapping]] = ..., scenarios: _Optional[_Iterable[_Union[Variant, _Mapping]]] = ...) -> None: ...

class RunScenarioResponse(_message.Message):
    __slots__ = ("progress", "findings")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    progress: float
    findings: _study_pb2.Findings
    def __init__(self, progress: _Optional[float] = ..., findings: _Optional[_Union[_study_pb2.Findings, _Mapping]] = ...) -> None: ...
