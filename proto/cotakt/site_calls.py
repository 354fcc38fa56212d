"""The client's calls about live sites. Each is retried, and none takes effect twice."""

import contextlib
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

import grpc
from google.rpc.error_details_pb2 import PreconditionFailure
from grpc_status import rpc_status

from cotakt import v1
from cotakt.connection import Connection, field_violations, wait_or_raise

Page = TypeVar(
    "Page", v1.ListSitesResponse, v1.ListOrdersResponse, v1.GetScheduleResponse, v1.ListProficienciesResponse
)
_BATCH, _BATCH_BYTES = 1000, 1_000_000  # Below the least limit that a server can have.
_SYNC_SECONDS = 600.0  # A first export may have thousands of orders.
_BOTTLENECK_SECONDS = 3600.0  # It takes many searches.


class PlanningError(RuntimeError):
    """The server could not plan a site. It goes on trying. `schedule` is what it serves meanwhile."""

    def __init__(self, schedule: v1.GetScheduleResponse) -> None:
        super().__init__(schedule)
        self.schedule = schedule

    def __str__(self) -> str:
        return f"Planning has failed: {self.schedule.summary.failure}"


class OfferRefusedError(RuntimeError):
    """Nothing was booked. Each of the `causes` has a `type`, a `subject` and a `description`."""

    def __init__(self, message: str, causes: list[PreconditionFailure.Violation]) -> None:
        super().__init__(message, causes)
        self.causes = causes

    def __str__(self) -> str:
        return str(self.args[0])


@contextlib.contextmanager
def offer_refusals() -> Iterator[None]:
    """Raises OfferRefusedError in place of a status that lists the causes of a refusal."""
    try:
        yield
    except grpc.RpcError as error:
        status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
        failure = PreconditionFailure()
        if status is None or not any(detail.Unpack(failure) for detail in status.details):
            raise
        raise OfferRefusedError(status.message, failure.violations[:]) from error


class SiteCalls(Connection):
    def create_site(self, site: v1.Site, *, plan: v1.Schedule | None = None) -> v1.Site:
        """Create `site`. The tasks of its definition are its first work, and `plan` its first schedule."""
        request = v1.CreateSiteRequest(site=site, request_id=str(uuid.uuid4()), plan=plan)
        return self._call(self._stub.CreateSite, request).site

    def get_site(self, site_id: str, *, jobs: Iterable[str] = ()) -> v1.Site:
        """Fetch a site. Its definition has only the tasks of `jobs`."""
        return self._call(self._stub.GetSite, v1.GetSiteRequest(site_id=site_id, jobs=jobs)).site

    def get_waits(self, site_id: str, tasks: Iterable[str]) -> dict[str, str]:
        """By task, what keeps it from starting now, in words. That is empty if nothing does."""
        request = v1.GetSiteRequest(site_id=site_id, starting_tasks=tasks)
        return dict(self._call(self._stub.GetSite, request).waits)

    def get_brief(self, site_id: str, robot: str, *, sent_events: Iterable[str] = ()) -> v1.RobotBrief:
        """What `robot` needs to follow the plan, and to work on without the server."""
        request = v1.GetSiteRequest(site_id=site_id, robot=robot, sent_events=sent_events)
        return self._call(self._stub.GetSite, request).brief

    def list_sites(self) -> list[v1.Site]:
        """List the sites, without their definitions."""
        return [
            site for page in self._pages(self._stub.ListSites, v1.ListSitesRequest()) for site in page.sites
        ]

    def update_site(self, site: v1.Site) -> v1.Site:
        """Update `site`, which has the etag that was read. ABORTED means that it has changed since."""
        return self._call(self._stub.UpdateSite, v1.UpdateSiteRequest(site=site)).site

    def delete_site(self, site_id: str, *, etag: str = "") -> None:
        """Delete a site and all its data. With `etag`, only if it has not changed since."""
        request = v1.DeleteSiteRequest(site_id=site_id, etag=etag)

        def delete(request: v1.DeleteSiteRequest, **options: Any) -> None:
            try:
                self._stub.DeleteSite(request, **options)
            finally:
                request.allow_missing = True  # A try whose answer was lost may have deleted it.

        self._call(delete, request)

    def report_events(self, site_id: str, events: Iterable[v1.Event]) -> v1.ReportEventsResponse:
        """Report any number of `events`. Read each result: a refused event is not an error."""
        response = v1.ReportEventsResponse()
        for batch in _batches(events):
            request = v1.ReportEventsRequest(site_id=site_id, events=batch)
            response.MergeFrom(self._call(self._stub.ReportEvents, request))
        return response

    def get_schedule(
        self, site_id: str, *, version: int = 0, filter: v1.ScheduleFilter | None = None
    ) -> v1.GetScheduleResponse:
        """Fetch a schedule's `version`, by default the latest, with all that passes `filter`."""
        request = v1.GetScheduleRequest(site_id=site_id, version=version, filter=filter, page_size=10_000)
        first, *others = self._pages(self._stub.GetSchedule, request)
        first.tasks.extend(task for page in others for task in page.tasks)
        first.holds.extend(hold for page in others for hold in page.holds)
        first.next_page_token = ""
        return first

    def watch_schedule(
        self,
        site_id: str,
        *,
        after_version: int = 0,
        after_checksum: int = 0,
        filter: v1.ScheduleFilter | None = None,
        timeout: float | None = None,
        on_proposal: Callable[[str], object] | None = None,
    ) -> Generator[v1.ScheduleChange, None, None]:
        """Yield each change, resuming where it left off if the connection breaks.

        The first is a reset, unless the version and the checksum of a summary are given. Raises
        TimeoutError once `timeout` seconds have passed. Between changes, `on_proposal` is called with the id
        of each new proposal, and with "" once none waits any more.
        """
        request = v1.WatchScheduleRequest(
            site_id=site_id, after_version=after_version, after_checksum=after_checksum, filter=filter
        )
        request.with_proposals, proposal = on_proposal is not None, ""
        pauses, began = self._pauses(), time.monotonic()
        while True:
            if (left := timeout and began + timeout - time.monotonic()) is not None and left <= 0:
                raise TimeoutError(f"The watch of {site_id} has lasted its {timeout:g} s.")
            call = self._stub.WatchSchedule(request, timeout=left, metadata=self._metadata)
            try:
                with field_violations():
                    if call.initial_metadata():  # The server's sign that the watch has begun.
                        pauses = self._pauses()
                    for response in call:
                        if response.HasField("change"):
                            request.after_version = response.change.summary.version
                            request.after_checksum = response.change.summary.checksum
                            yield response.change
                        elif on_proposal and response.proposal_id != proposal:
                            on_proposal(proposal := response.proposal_id)
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.DEADLINE_EXCEEDED or left is None:
                    wait_or_raise(error, pauses)
            finally:
                call.cancel()

    def wait_for_schedule(
        self,
        site_id: str,
        revision: int,
        *,
        filter: v1.ScheduleFilter | None = None,
        timeout: float | None = None,
    ) -> v1.GetScheduleResponse:
        """The first schedule seen that accounts for a revision, such as `report_events` returns.

        Raises PlanningError if the server has failed to make one.
        """
        nothing = v1.ScheduleFilter(end_time={"seconds": 1})
        changes = self.watch_schedule(site_id, filter=nothing, timeout=timeout)
        try:
            summary = next(change.summary for change in changes if change.summary.revision >= revision)
        finally:
            changes.close()
        schedule = self.get_schedule(site_id, version=summary.version, filter=filter)
        if summary.failure:
            raise PlanningError(schedule)
        return schedule

    def preview_change(
        self, site_id: str, events: Iterable[v1.Event] = (), *, definition: v1.Problem | None = None
    ) -> v1.PreviewChangeResponse:
        """What `events` or a new `definition` would do to the plan, with an offer to book just that."""
        request = v1.PreviewChangeRequest(site_id=site_id, events=events, definition=definition)
        return self._call(self._stub.PreviewChange, request)

    def commit_offer(
        self, site_id: str, offer_id: str, *, events: Iterable[v1.Event] = ()
    ) -> v1.CommitOfferResponse:
        """Book a change with the plan that was shown. Raises OfferRefusedError if news bears on it.

        `events` are stored in place of the offer's, and may have other ids, times and reasons.
        """
        request = v1.CommitOfferRequest(site_id=site_id, offer_id=offer_id, events=events)
        with offer_refusals():
            return self._call(self._stub.CommitOffer, request)

    def quote_order(self, site_id: str, order: v1.NewOrder | Iterable[v1.Event]) -> v1.Quote:
        """When `order`, or the order that some events would add, can be done. Commit an option to book it."""
        order = order if isinstance(order, v1.NewOrder) else v1.NewOrder(events=order)
        return self._call(self._stub.QuoteOrder, v1.QuoteOrderRequest(site_id=site_id, order=order)).quote

    def sync_orders(
        self, site_id: str, export: v1.Problem, *, dry_run: bool = False, keep_missing: bool = False
    ) -> v1.SyncOrdersResponse:
        """Bring a site to what an ERP's `export` says. Read the differences: a refused row is not an error.

        A `dry_run` changes nothing. With `keep_missing`, no order is cancelled for not being listed.
        """
        request = v1.SyncOrdersRequest(
            site_id=site_id, export=export, dry_run=dry_run, keep_missing=keep_missing
        )
        return self._call(self._stub.SyncOrders, request, _SYNC_SECONDS)

    def list_orders(self, site_id: str, *, closed_too: bool = False) -> list[v1.OrderStatus]:
        """A site's orders with their planned ends: the unfinished ones, or with `closed_too` all."""
        request = v1.ListOrdersRequest(site_id=site_id, closed_too=closed_too)
        return [each for page in self._pages(self._stub.ListOrders, request) for each in page.orders]

    def get_proposal(self, site_id: str) -> v1.PlanProposal | None:
        """The plan that waits for approval, if one does."""
        response = self._call(self._stub.GetProposal, v1.GetProposalRequest(site_id=site_id))
        return response.proposal if response.HasField("proposal") else None

    def approve_proposal(self, site_id: str, proposal_id: str) -> int:
        """Publish a proposal, and return its version. ABORTED means that it no longer waits."""
        request = v1.ApproveProposalRequest(site_id=site_id, proposal_id=proposal_id)
        return self._call(self._stub.ApproveProposal, request).version

    def reject_proposal(self, site_id: str, proposal_id: str) -> None:
        """Drop a proposal. Much the same change is not proposed again unless it gains clearly more."""
        request = v1.RejectProposalRequest(site_id=site_id, proposal_id=proposal_id)
        self._call(self._stub.RejectProposal, request)

    def explain(self, site_id: str, question: v1.Question, *, version: int = 0) -> v1.Explanation:
        """Answer `question` about a schedule's `version`, by default the latest."""
        request = v1.ExplainRequest(site_id=site_id, question=question, version=version)
        seconds = _BOTTLENECK_SECONDS if question.HasField("bottleneck") else 0
        return self._call(self._stub.Explain, request, seconds).explanation

    def list_proficiencies(self, site_id: str, *, agent: str = "") -> list[v1.Proficiency]:
        """The paces that have been learnt, of all agents or of one `agent`."""
        pages = self._pages(
            self._stub.ListProficiencies, v1.ListProficienciesRequest(site_id=site_id, agent=agent)
        )
        return [each for page in pages for each in page.proficiencies]

    def export_agent_data(self, site_id: str, agent: str) -> v1.ExportAgentDataResponse:
        """All that the site holds about `agent`."""
        return self._call(self._stub.ExportAgentData, v1.ExportAgentDataRequest(site_id=site_id, agent=agent))

    def erase_agent_data(self, site_id: str, agent: str, *, keep_learning: bool = False) -> None:
        """Erase an agent's paces and history. Nothing more is learnt of them, unless `keep_learning`."""
        request = v1.EraseAgentDataRequest(site_id=site_id, agent=agent, keep_learning=keep_learning)
        self._call(self._stub.EraseAgentData, request)

    def _pages(self, method: Callable[..., Page], request: Any) -> Iterator[Page]:
        while True:
            yield (page := self._call(method, request))
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token


def _batches(events: Iterable[v1.Event]) -> list[list[v1.Event]]:
    """Split events into requests: at least one, so that a call with none still gets the revision."""
    batches: list[list[v1.Event]] = [[]]
    size = 0
    for event in events:
        size += (own := event.ByteSize())
        if len(batches[-1]) == _BATCH or (batches[-1] and size > _BATCH_BYTES):
            batches.append([])
            size = own
        batches[-1].append(event)
    return batches
