"""The methods of `cotakt.v1.SchedulerService` that are about sites."""

import contextlib
import time
import weakref
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from google.protobuf.message import Message

from cotakt import v1
from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.hosting import NoSuchSiteError
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.hosting.hosted_site import HostedSite
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.service import ServerSettings, explanations, pagination
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.server.service.jobs import hide_task_paces, with_jobs
from cotakt_scheduler.server.service.middleware import Gate, Limit, Request, parsed
from cotakt_scheduler.server.service.statuses import Context
from cotakt_scheduler.server.service.watchers import Watchers
from cotakt_scheduler.server.stores import PurgeForbiddenError, StoreError
from cotakt_scheduler.sites import privacy
from cotakt_scheduler.sites.events.observations import proficiencies
from cotakt_scheduler.sites.planning import previews
from cotakt_scheduler.workers.request import unknown_fields

MOST_EVENTS = 1000
Method = Callable[[Any, Caller], Awaitable[Message]]
Handlers = dict[str, "grpc.RpcMethodHandler[bytes, bytes]"]


class SiteService:
    def __init__(self, host: Host, gate: Gate, settings: ServerSettings) -> None:
        self._host, self._gate = host, gate
        self.calls = Limit(settings.max_calls, "calls in hand")
        self._watchers = Limit(settings.max_watchers, "watchers")
        self._watchers_of = weakref.WeakValueDictionary[HostedSite, Watchers]()
        metrics.WATCHERS.set_function(lambda: self._watchers.count)

    def methods(self) -> dict[str, tuple[AccessRole, Method]]:
        """Those that answer once. The board serves them too."""
        return {
            "CreateSite": (AccessRole.MANAGE, self._create),
            "GetSite": (AccessRole.READ, self._get),
            "ListSites": (AccessRole.READ, self._list),
            "UpdateSite": (AccessRole.MANAGE, self._update),
            "DeleteSite": (AccessRole.MANAGE, self._delete),
            "ReportEvents": (AccessRole.REPORT, self._report),
            "GetSchedule": (AccessRole.READ, self._schedule),
            "PreviewChange": (AccessRole.REPORT, self._preview),
            "Explain": (AccessRole.READ, self._explain),
            "ListProficiencies": (AccessRole.PACE, self._proficiencies),
            "ExportAgentData": (AccessRole.PACE, self._export),
            "EraseAgentData": (AccessRole.PACE, self._erase),
        }

    def handlers(self) -> Handlers:
        handlers = self.unary_handlers(self.methods())
        return handlers | {"WatchSchedule": grpc.unary_stream_rpc_method_handler(self._watch)}

    def unary_handlers(self, methods: dict[str, tuple[AccessRole, Method]]) -> Handlers:
        return {name: self._unary(name, *method) for name, method in methods.items()}

    async def answer(
        self, name: str, role: AccessRole, method: Method, data: bytes, caller: Caller
    ) -> Message:
        with self.calls.held():
            request = _admitted(getattr(v1, f"{name}Request"), data, caller, role)
            response = await method(request, caller)
        if role in (AccessRole.MANAGE, AccessRole.PACE):
            caller.log_use(name, _site_of(request))
        return response

    def _unary(self, name: str, role: AccessRole, method: Method) -> "grpc.RpcMethodHandler[bytes, bytes]":
        async def handle(data: bytes, context: Context) -> bytes:
            async with self._gate.call(name, data, context) as caller:
                return (await self.answer(name, role, method, data, caller)).SerializeToString()

        return grpc.unary_unary_rpc_method_handler(handle)

    async def _create(self, request: v1.CreateSiteRequest, caller: Caller) -> Message:
        return v1.CreateSiteResponse(
            site=_shown(await self._host.create(request.site, request.request_id), caller)
        )

    async def _get(self, request: v1.GetSiteRequest, caller: Caller) -> Message:
        site = await self._host.site(request.site_id)
        try:
            await site.run(Replica.catch_up)
        except StoreError:  # The last schedule is still served, and its reader needs the definition.
            if request.jobs:
                raise
        described = await site.run(lambda replica: with_jobs(replica.state, set(request.jobs)))
        return v1.GetSiteResponse(site=_shown(described, caller))

    async def _list(self, request: v1.ListSitesRequest, caller: Caller) -> Message:
        readable = [site for site in await self._host.sites() if caller.may(AccessRole.READ, site.name)]
        listed, token = pagination.page(readable, request, 100)
        sites = [await site.run(lambda replica: replica.state.describe()) for site in listed]
        for site in sites:
            site.ClearField("definition")
        return v1.ListSitesResponse(sites=sites, next_page_token=token)

    async def _update(self, request: v1.UpdateSiteRequest, caller: Caller) -> Message:
        site, sees_paces = (
            await self._host.site(request.site.id),
            caller.may(AccessRole.PACE, request.site.id),
        )
        updated = await site.run(lambda replica: replica.update(request.site, sees_paces=sees_paces))
        return v1.UpdateSiteResponse(site=_shown(updated, caller))

    async def _delete(self, request: v1.DeleteSiteRequest, caller: Caller) -> Message:
        try:
            await self._host.delete(request.site_id, request.etag)
        except NoSuchSiteError:
            if not request.allow_missing:
                raise
        with contextlib.suppress(PurgeForbiddenError):  # It is logged, and the caller can do no more.
            await self._host.purger.purge()
        return v1.DeleteSiteResponse()

    async def _report(self, request: v1.ReportEventsRequest, caller: Caller) -> Message:
        events, site = authored_events(request, caller), await self._host.site(request.site_id)
        return await site.run(lambda replica: replica.report(events))

    async def _schedule(self, request: v1.GetScheduleRequest, caller: Caller) -> Message:
        site, version = (
            await self._host.site(request.site_id),
            pagination.place(request)[0] or request.version,
        )
        if not (plan := await explanations.kept_version(site, version) if version else site.plan):
            raise site.lacks(version)
        tasks, token = pagination.page(
            list(plan.select(request.filter).values()), request, 1000, plan.version
        )
        return v1.GetScheduleResponse(summary=plan.summary, tasks=tasks, next_page_token=token)

    async def _watch(self, data: bytes, context: Context) -> None:
        async with self._gate.call("WatchSchedule", data, context) as caller:
            request = _admitted(v1.WatchScheduleRequest, data, caller, AccessRole.READ)
            with self._watchers.held():
                site = await self._host.site(request.site_id)
                after = request.after_version
                held = await explanations.kept_version(site, after) if request.after_checksum else None
                if held and request.after_checksum != held.summary.checksum:
                    held = None
                await context.send_initial_metadata([("cotakt-version", str(site.plan.version))])
                watchers, sent = self._watchers_of.setdefault(site, Watchers(lambda: site.plan)), 0
                async for plan in site.plans():
                    if plan is not held and plan.version:
                        held, response = await watchers.change(held, request.filter, sent)
                        self._gate.identify(context).require(
                            AccessRole.READ, site.name
                        )  # It may have been revoked.
                        await context.write(response)
                        sent += 1

    async def _preview(self, request: v1.PreviewChangeRequest, caller: Caller) -> Message:
        caller.require(AccessRole.READ, request.site_id)  # The answer is a part of a schedule.
        events, site = authored_events(request, caller), await self._current(request.site_id)
        definition = request.definition if request.HasField("definition") else None
        if definition and not caller.may(AccessRole.PACE, site.name):
            privacy.keep_paces(definition.agents[:], site.replica.state)
        site_problems = await site.run(
            lambda r: previews.site_problems(r.state, events, definition, time.time())
        )
        return await self._host.planner.preview(*site_problems)

    async def _explain(self, request: v1.ExplainRequest, caller: Caller) -> Message:
        return v1.ExplainResponse(explanation=await explanations.explain(self._host, request, caller))

    async def _proficiencies(self, request: v1.ListProficienciesRequest, caller: Caller) -> Message:
        def learnt(replica: Replica) -> list[v1.Proficiency]:
            return list(proficiencies(replica.state.estimator, replica.state.now(time.time()), request.agent))

        listed, token = pagination.page(
            await (await self._current(request.site_id)).run(learnt), request, 1000
        )
        return v1.ListProficienciesResponse(proficiencies=listed, next_page_token=token)

    async def _export(self, request: v1.ExportAgentDataRequest, caller: Caller) -> Message:
        agent, site = _agent(request), await self._current(request.site_id)
        return await site.run(lambda replica: privacy.export(replica.state, agent, time.time()))

    async def _erase(self, request: v1.EraseAgentDataRequest, caller: Caller) -> Message:
        agent, site = _agent(request), await self._host.site(request.site_id)
        await site.run(lambda replica: replica.erase(agent, keep_learning=request.keep_learning))
        await self._host.purger.purge()
        return v1.EraseAgentDataResponse()

    async def _current(self, name: str) -> HostedSite:
        """The site with all that other replicas have written."""
        site = await self._host.site(name)
        await site.run(Replica.catch_up)
        return site


def _admitted(kind: type[Request], data: bytes, caller: Caller, role: AccessRole) -> Request:
    caller.require(role)
    request = parsed(kind, data)
    caller.require(role, _site_of(request))
    if faults := list(unknown_fields(request, "")):
        raise InputError(faults)
    return request


def _site_of(request: Any) -> str | None:
    return str(request.site.id) if hasattr(request, "site") else getattr(request, "site_id", None)


def _shown(site: v1.Site, caller: Caller) -> v1.Site:
    if not caller.may(AccessRole.PACE, site.id):
        privacy.hide_paces(site)
        hide_task_paces(site.definition)
    return site


def authored_events(
    request: v1.ReportEventsRequest | v1.PreviewChangeRequest, caller: Caller
) -> list[v1.Event]:
    if (count := len(request.events)) > MOST_EVENTS:
        cause = f"{count:,} are over the limit of {MOST_EVENTS:,} for one call; send them in several"
        raise InputError([Fault("events", cause)])
    events = request.events[:]
    for event in events if caller.name else ():
        if event.HasField("task_overridden"):
            event.task_overridden.author = caller.name
    return events


def _agent(request: v1.ExportAgentDataRequest | v1.EraseAgentDataRequest) -> str:
    if not request.agent:
        raise InputError([Fault("agent", "is required")])
    return request.agent
