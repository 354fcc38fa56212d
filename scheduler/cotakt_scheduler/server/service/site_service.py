"""The methods of `cotakt.v1.SchedulerService` that are about sites."""

import asyncio
import contextlib
import time
import weakref
from collections.abc import AsyncIterator

from cotakt import v1
from cotakt.v1.scheduler_service_pb2_grpc import SchedulerServiceServicer
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.concurrency import ConcurrencyLimit, until_one_ends
from cotakt_scheduler.server.hosting import NoSuchSiteError
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.hosting.hosted_site import HostedSite
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.service import explanations, pagination
from cotakt_scheduler.server.service.access import Access, AccessRole, Caller
from cotakt_scheduler.server.service.jobs import with_jobs
from cotakt_scheduler.server.service.middleware import authorised_request, caller_of, rpc
from cotakt_scheduler.server.service.statuses import Context
from cotakt_scheduler.server.service.watchers import Watchers
from cotakt_scheduler.server.stores import PurgeForbiddenError, StoreError
from cotakt_scheduler.sites import privacy
from cotakt_scheduler.sites.briefs import brief_for
from cotakt_scheduler.sites.events.index import signed
from cotakt_scheduler.sites.events.observations import proficiencies
from cotakt_scheduler.sites.planning import previews, proposals
from cotakt_scheduler.sites.planning.commits import Commit
from cotakt_scheduler.sites.readiness import waits
from cotakt_scheduler.sites.state import SiteState

MOST_EVENTS = 1000


class SiteMethods(SchedulerServiceServicer):
    """The part of `SchedulerService` that works on hosted sites."""

    def __init__(self, host: Host, access: Access, max_watchers: int) -> None:
        self._host, self._access = host, access
        self._watchers = ConcurrencyLimit(max_watchers, "watchers")
        self._watchers_of = weakref.WeakValueDictionary[HostedSite, Watchers]()
        metrics.WATCHERS.set_function(lambda: self._watchers.count)

    @rpc(AccessRole.MANAGE)
    async def CreateSite(self, request: v1.CreateSiteRequest, caller: Caller) -> v1.CreateSiteResponse:
        plan = request.plan if request.HasField("plan") else None
        created = await self._host.create(request.site, request.request_id, plan)
        return v1.CreateSiteResponse(site=_shown(created, caller))

    @rpc(AccessRole.READ)
    async def GetSite(self, request: v1.GetSiteRequest, caller: Caller) -> v1.GetSiteResponse:
        site = await self._host.site(request.site_id)
        try:
            await site.run(Replica.catch_up)
        except StoreError:  # The last schedule is still served, and its reader needs the definition.
            if request.jobs or request.starting_tasks or request.robot:
                raise
        if request.robot:
            return v1.GetSiteResponse(brief=await site.run(lambda replica: _brief(replica.state, request)))
        described = await site.run(
            lambda replica: _described(with_jobs(replica.state, set(request.jobs)), replica)
        )
        response, starting = v1.GetSiteResponse(site=_shown(described, caller)), {*request.starting_tasks}
        if starting:
            response.waits.update(await site.run(lambda replica: waits(replica.state, starting, time.time())))
        return response

    @rpc(AccessRole.READ)
    async def ListSites(self, request: v1.ListSitesRequest, caller: Caller) -> v1.ListSitesResponse:
        readable = [site for site in await self._host.sites() if caller.may(AccessRole.READ, site.name)]
        listed, token = pagination.page(readable, request, 100)
        sites = [
            await site.run(lambda replica: _described(replica.state.describe(), replica)) for site in listed
        ]
        for site in sites:
            site.ClearField("definition")
        return v1.ListSitesResponse(sites=sites, next_page_token=token)

    @rpc(AccessRole.MANAGE)
    async def UpdateSite(self, request: v1.UpdateSiteRequest, caller: Caller) -> v1.UpdateSiteResponse:
        site = await self._host.site(request.site.id)
        sees_paces = caller.may(AccessRole.PACE, site.name)
        updated = await site.run(
            lambda replica: replica.update(request.site, sees_paces=sees_paces, author=caller.name)
        )
        return v1.UpdateSiteResponse(site=_shown(updated, caller))

    @rpc(AccessRole.MANAGE)
    async def DeleteSite(self, request: v1.DeleteSiteRequest, caller: Caller) -> v1.DeleteSiteResponse:
        try:
            await self._host.delete(request.site_id, request.etag)
        except NoSuchSiteError:
            if not request.allow_missing:
                raise
        with contextlib.suppress(PurgeForbiddenError):  # It is logged, and the caller can do no more.
            await self._host.purger.purge()
        return v1.DeleteSiteResponse()

    @rpc(AccessRole.REPORT)
    async def ReportEvents(self, request: v1.ReportEventsRequest, caller: Caller) -> v1.ReportEventsResponse:
        events, site = authored_events(request, caller), await self._host.site(request.site_id)
        return await site.run(lambda replica: replica.report(events))

    @rpc(AccessRole.READ)
    async def GetSchedule(self, request: v1.GetScheduleRequest, caller: Caller) -> v1.GetScheduleResponse:
        site = await self._host.site(request.site_id)
        version = pagination.parse_token(request)[0] or request.version
        if not (plan := await site.kept_version(version) if version else site.plan):
            raise site.no_such_version(version)
        selected = list(plan.select(request.filter).values())
        tasks, token = pagination.page(selected, request, 1000, plan.version)
        holds, more = pagination.page(
            [*plan.select_holds(request.filter).values()], request, 1000, plan.version
        )
        return v1.GetScheduleResponse(
            summary=plan.summary, tasks=tasks, holds=holds, next_page_token=token or more
        )

    @rpc(AccessRole.READ, raw=True)  # A change is serialised once for all of its watchers.
    async def WatchSchedule(self, data: bytes, context: Context) -> None:
        caller = caller_of(context, self._access)
        request = authorised_request(v1.WatchScheduleRequest.FromString, data, caller, AccessRole.READ)
        with self._watchers.held():
            site = await self._host.site(request.site_id)
            held = await site.kept_version(request.after_version) if request.after_checksum else None
            if held and request.after_checksum != held.summary.checksum:
                held = None
            await context.send_initial_metadata([("cotakt-version", str(site.plan.version))])
            watchers = self._watchers_of.get(site) or self._watchers_of.setdefault(site, Watchers(site))
            writing = asyncio.Lock()  # gRPC takes one write at a time.

            async def send(responses: AsyncIterator[bytes]) -> None:
                async for response in responses:
                    # The token may have been revoked since the call began.
                    caller_of(context, self._access).require(AccessRole.READ, site.name)
                    async with writing:
                        await context.write(response)

            with watchers.watcher(request.filter, held) as watcher:
                if not request.with_proposals:
                    return await send(watchers.responses(watcher))
                await until_one_ends(send(watchers.responses(watcher)), send(watchers.proposal_responses()))

    @rpc(AccessRole.REPORT)
    async def PreviewChange(
        self, request: v1.PreviewChangeRequest, caller: Caller
    ) -> v1.PreviewChangeResponse:
        caller.require(AccessRole.READ, request.site_id)  # The answer is a part of a schedule.
        events, site = authored_events(request, caller), await self._host.site(request.site_id)
        definition = request.definition if request.HasField("definition") else None

        def entry_for(state: SiteState) -> StoredEntry:
            if definition and not caller.may(AccessRole.PACE, site.name):
                privacy.keep_paces(definition.agents[:], state)
            return previews.assumed(state, events, definition, time.time())

        return await asyncio.to_thread((await self._host.planner.preview(site, entry_for)).response)

    @rpc(AccessRole.READ)
    async def CommitOffer(self, request: v1.CommitOfferRequest, caller: Caller) -> v1.CommitOfferResponse:
        return await commit_offer(self._host, request, caller)

    @rpc(AccessRole.READ)
    async def Explain(self, request: v1.ExplainRequest, caller: Caller) -> v1.ExplainResponse:
        return v1.ExplainResponse(explanation=await explanations.explain(self._host, request, caller))

    @rpc(AccessRole.PACE)
    async def ListProficiencies(
        self, request: v1.ListProficienciesRequest, caller: Caller
    ) -> v1.ListProficienciesResponse:
        def learnt(replica: Replica) -> list[v1.Proficiency]:
            return list(proficiencies(replica.state.estimator, replica.now(), request.agent))

        site = await self._host.current_site(request.site_id)
        listed, token = pagination.page(await site.run(learnt), request, 1000)
        return v1.ListProficienciesResponse(proficiencies=listed, next_page_token=token)

    @rpc(AccessRole.PACE)
    async def ExportAgentData(
        self, request: v1.ExportAgentDataRequest, caller: Caller
    ) -> v1.ExportAgentDataResponse:
        agent, site = _agent(request), await self._host.current_site(request.site_id)
        return await site.run(lambda replica: privacy.export(replica.state, agent, time.time()))

    @rpc(AccessRole.PACE)
    async def EraseAgentData(
        self, request: v1.EraseAgentDataRequest, caller: Caller
    ) -> v1.EraseAgentDataResponse:
        agent, site = _agent(request), await self._host.site(request.site_id)
        await site.run(lambda replica: replica.erase(agent, keep_learning=request.keep_learning))
        await self._host.purger.purge()
        return v1.EraseAgentDataResponse()


async def commit_offer(host: Host, request: v1.CommitOfferRequest, caller: Caller) -> v1.CommitOfferResponse:
    """Needs the roles that making the change would. Approving a plan alone counts as managing the site."""
    caller.require(AccessRole.READ, request.site_id)  # A refusal tells of the schedule.
    commit = Commit(request.offer_id, authored_events(request, caller), caller.name)
    site = await host.current_site(request.site_id)
    offer = site.replica.state.offers.kept.get(request.offer_id)
    is_managing = bool(offer and (offer.is_of_site or not offer.facts))
    if is_managing:
        caller.require(AccessRole.MANAGE, site.name)
    if offer.facts if offer else not caller.may(AccessRole.MANAGE, site.name):
        caller.require(AccessRole.REPORT, site.name)
    response = await host.planner.commit(site, commit)
    if is_managing:
        caller.log_use("CommitOffer", site.name)
    return response


def _described(site: v1.Site, replica: Replica) -> v1.Site:
    site.proposal_id = proposals.waiting_id(replica.state, time.time())
    return site


def _brief(state: SiteState, request: v1.GetSiteRequest) -> v1.RobotBrief:
    if request.robot not in state.config.agents:
        raise InputError([Fault("robot", f"the site has no agent {quote(request.robot)}")])
    return brief_for(state, request.robot, time.time(), request.sent_events)


def _shown(site: v1.Site, caller: Caller) -> v1.Site:
    if not caller.may(AccessRole.PACE, site.id):
        privacy.hide_paces(site)
    return site


def authored_events(
    request: v1.ReportEventsRequest | v1.PreviewChangeRequest | v1.CommitOfferRequest | v1.WhatIf,
    caller: Caller,
) -> list[v1.Event]:
    if (count := len(request.events)) > MOST_EVENTS:
        cause = f"{count:,} are over the limit of {MOST_EVENTS:,} for one call; send them in several"
        raise InputError([Fault("events", cause)])
    return signed(request.events[:], caller.name)


def _agent(request: v1.ExportAgentDataRequest | v1.EraseAgentDataRequest) -> str:
    if not request.agent:
        raise InputError([Fault("agent", "is required")])
    return request.agent
