"""The methods of `cotakt.v1.SchedulerService` about a site's orders."""

import time

from cotakt import v1
from cotakt.v1.scheduler_service_pb2_grpc import SchedulerServiceServicer
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.service import pagination
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.server.service.middleware import rpc
from cotakt_scheduler.sites.events.index import signed
from cotakt_scheduler.sites.orders.book import FOLLOWING
from cotakt_scheduler.sites.orders.statuses import order_names, order_status
from cotakt_scheduler.sites.orders.sync import synchronised
from cotakt_scheduler.sites.state import SiteState


class OrderMethods(SchedulerServiceServicer):
    _host: Host

    @rpc(AccessRole.REPORT)
    async def SyncOrders(self, request: v1.SyncOrdersRequest, caller: Caller) -> v1.SyncOrdersResponse:
        caller.require(AccessRole.READ, request.site_id)  # The answer tells of the orders and the stock.
        responses = []

        def entry_for(state: SiteState) -> StoredEntry | None:
            try:
                found = synchronised(state, request.export, time.time(), keep_missing=request.keep_missing)
            except InputError as error:
                raise InputError(Fault(f"export.{field}", cause) for field, cause in error.faults) from None
            responses.append(found.response(state, dry_run=request.dry_run))
            if request.dry_run:
                return None
            if found.entry and found.entry.HasField("site"):
                caller.require(AccessRole.MANAGE, request.site_id)
                caller.log_use("SyncOrders", request.site_id)
            return found.entry and _signed(found.entry, caller.name)

        site = await self._host.site(request.site_id)
        await site.run(lambda replica: replica.decide(entry_for, caller.name))
        return responses[-1]

    @rpc(AccessRole.READ)
    async def ListOrders(self, request: v1.ListOrdersRequest, caller: Caller) -> v1.ListOrdersResponse:
        def listed(replica: Replica) -> v1.ListOrdersResponse:
            state = replica.state
            names, token = pagination.page(order_names(state, closed_too=request.closed_too), request, 1000)
            return v1.ListOrdersResponse(
                orders=[order_status(state, n) for n in names], next_page_token=token
            )

        return await (await self._host.current_site(request.site_id)).run(listed)


def _signed(entry: StoredEntry, author: str) -> StoredEntry:
    for index, data in enumerate(entry.events if author else ()):
        if not (event := v1.Event.FromString(data)).id.startswith(FOLLOWING):
            entry.events[index] = signed([event], author)[0].SerializeToString()
    return entry
