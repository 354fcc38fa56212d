"""Connections to a live site, in this process or over gRPC. For the same calls, both give the same plans."""

import contextlib
import copy
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from cotakt.v1 import Event, EventResult, PlannedHold, PlannedTask, Proficiency, ScheduleSummary, Site
from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.formats.files import refusal

if TYPE_CHECKING:
    from cotakt.client import Client

_TAKEN = (EventResult.APPLIED, EventResult.HELD, EventResult.DUPLICATE)


class Server(NamedTuple):
    """A running service."""

    address: str
    token: str | None = None
    ca_cert: Path | None = None
    tls: bool = False
    site: str = ""  # The id of the site, which is then left there. Otherwise each run removes its own.


class SitePlan(NamedTuple):
    summary: ScheduleSummary
    tasks: Collection[PlannedTask]  # By start time.
    holds: Collection[PlannedHold]


class SiteConnection(Protocol):
    def exchange(self, events: Sequence[Event], now: int) -> SitePlan:
        """Reports events, and returns a plan that accounts for them."""

    def proficiencies(self, now: int) -> list[Proficiency]: ...


class ServerError(Exception):
    """A call to the server failed. Unlike gRPC's own errors, it can cross between processes."""


@contextlib.contextmanager
def connected(site: Site, server: Server | None) -> Iterator[SiteConnection]:
    """Creates the site on `server`, or in this process if that is None, for the length of the block."""
    if server is None:
        yield InProcess(site)
        return
    import grpc

    from cotakt.client import InvalidRequestError, PlanningError

    try:
        with _client(server) as client:
            yield from _hosted(client, site, server.site)
    except InvalidRequestError as error:
        raise InputError(Fault(*violation) for violation in error.violations) from None
    except PlanningError as error:
        raise ServerError(f"{server.address}: {error}") from None
    except grpc.RpcError as error:
        raise ServerError(f"{server.address}: {error.code().name}: {error.details()}") from None


def _client(server: Server) -> "Client":
    from cotakt.client import Client

    trust = server.ca_cert.read_bytes() if server.ca_cert else server.tls
    try:
        return Client(server.address, token=server.token, tls=trust, retry_seconds=5)
    except ValueError as error:
        raise refusal(f"{error} Give --tls or --ca-cert.", "--server") from None


def _hosted(client: "Client", site: Site, lasting_id: str) -> Iterator[SiteConnection]:
    site.id = lasting_id or f"simulated-{uuid.uuid4().hex[:12]}"
    revision = client.create_site(site).revision
    try:
        client.wait_for_schedule(site.id, revision)
        yield _OverGrpc(client, site.id)
    finally:
        if not lasting_id:
            client.delete_site(site.id)


class InProcess:
    def __init__(self, site: Site) -> None:
        from cotakt_scheduler.sites.first_plans import resume_plan
        from cotakt_scheduler.sites.local import LocalSite
        from cotakt_scheduler.solving.resident import ResidentSolver

        start, given = site.definition.start_time.seconds, copy.deepcopy(site.definition)
        site.definition.ClearField("previous_assignments")
        # Runs share the cores, and one thread finds the same plans as several.
        self.site = LocalSite(site, start, ResidentSolver(threads=1))
        if given.previous_assignments:
            resume_plan(self.site.state, given, start, self.site.replanner)
        self.site.plan(start)  # A server, too, plans a new site at once.

    def exchange(self, events: Sequence[Event], now: int) -> SitePlan:
        _check_taken(self.site.report(events, now))
        plan = self.site.plan(now)
        return SitePlan(plan.summary, plan.tasks.values(), plan.holds.values())

    def proficiencies(self, now: int) -> list[Proficiency]:
        from cotakt_scheduler.sites.events.observations import proficiencies

        return list(proficiencies(self.site.state.estimator, now))


class _OverGrpc:
    def __init__(self, client: "Client", site: str) -> None:
        self._client, self._site = client, site

    def exchange(self, events: Sequence[Event], now: int) -> SitePlan:
        answer = self._client.report_events(self._site, events)
        _check_taken(answer.results)
        schedule = self._client.wait_for_schedule(self._site, answer.revision)
        return SitePlan(schedule.summary, schedule.tasks, schedule.holds)

    def proficiencies(self, now: int) -> list[Proficiency]:
        return self._client.list_proficiencies(self._site)


def _check_taken(results: Iterable[EventResult]) -> None:
    for result in results:
        if result.outcome not in _TAKEN:
            raise refusal(f"the site refused the event {result.id}: {result.description}")
