"""The methods of `cotakt.v1.SchedulerService` about quotes, and about plans that wait for approval."""

import contextlib
import time
from functools import partial

from cotakt import v1
from cotakt.v1.scheduler_service_pb2_grpc import SchedulerServiceServicer
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.server.service.middleware import rpc
from cotakt_scheduler.server.stores import StoreError
from cotakt_scheduler.sites.planning import proposals
from cotakt_scheduler.sites.planning.commits import Commit, OfferRefusedError
from cotakt_scheduler.sites.quoting import quotes


class QuoteMethods(SchedulerServiceServicer):
    _host: Host

    @rpc(AccessRole.REPORT)
    async def QuoteOrder(self, request: v1.QuoteOrderRequest, caller: Caller) -> v1.QuoteOrderResponse:
        def prepare(replica: Replica) -> quotes.Inquiry:
            replica.catch_up()
            return quotes.inquiry(replica.state, request.order, time.time(), replica.basis)

        caller.require(AccessRole.READ, request.site_id)  # The answer is a part of a schedule.
        site, stored = await self._host.site(request.site_id), list[v1.Offer]()
        found = await self._host.planner.run_trial(site, partial(quotes.quoted, await site.run(prepare)))
        if found.offers:
            with contextlib.suppress(StoreError):  # The dates are still worth knowing.
                stored = await site.run(lambda replica: replica.offer(found.offers))
        return v1.QuoteOrderResponse(quote=found.with_offers(stored))

    @rpc(AccessRole.READ)
    async def GetProposal(self, request: v1.GetProposalRequest, caller: Caller) -> v1.GetProposalResponse:
        site = await self._host.current_site(request.site_id)
        proposal = await site.run(lambda replica: proposals.shown_proposal(replica.state, time.time()))
        return v1.GetProposalResponse(proposal=proposal)

    @rpc(AccessRole.MANAGE)
    async def ApproveProposal(
        self, request: v1.ApproveProposalRequest, caller: Caller
    ) -> v1.ApproveProposalResponse:
        caller.require(AccessRole.READ, request.site_id)  # A refusal tells of the schedule.
        site, name = await self._host.current_site(request.site_id), request.proposal_id
        await site.run(lambda replica: proposals.require_approvable(replica.state, name, time.time()))
        try:
            booked = await self._host.planner.commit(site, Commit(name, author=caller.name))
        except OfferRefusedError as error:
            await site.run(lambda replica: replica.decide(lambda _: proposals.withdrawal([name])))
            raise proposals.lapsed(error.objections[0].description) from None
        return v1.ApproveProposalResponse(version=booked.version)

    @rpc(AccessRole.MANAGE)
    async def RejectProposal(
        self, request: v1.RejectProposalRequest, caller: Caller
    ) -> v1.RejectProposalResponse:
        site, name = await self._host.site(request.site_id), request.proposal_id
        await site.run(
            lambda r: r.decide(lambda state: proposals.rejection(state, name, time.time()), caller.name)
        )
        return v1.RejectProposalResponse()
