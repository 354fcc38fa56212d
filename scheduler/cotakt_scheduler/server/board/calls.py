"""The board's own calls, by name. The methods of the gRPC service need no entry here."""

from collections.abc import Awaitable, Callable

from cotakt_scheduler.server.board import plan_edits, plan_page, worker_page
from cotakt_scheduler.server.board.arguments import Arguments
from cotakt_scheduler.server.board.history.listing import history
from cotakt_scheduler.server.board.planning import load, orders, overview, uploads
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.service.access import AccessRole, Caller


async def session(host: Host, caller: Caller, arguments: Arguments) -> object:
    """Who is calling, and the sites at which they have any role."""
    sites = [
        site.name for site in await host.sites() if any(caller.may(role, site.name) for role in AccessRole)
    ]
    return {"name": caller.name, "roles": sorted(caller.roles), "sites": sites}


# These change nothing and are asked all the time, so their answers are not kept for a repeat.
POLLED = frozenset(["session", "view", "history", "work", "news", "curves", "status", "orders", "load"])

# These carry a file, so a manager's may be larger than other calls.
UPLOADS = frozenset(["check_file", "create_site"])

# Each checks the caller's roles itself, and returns anything that JSON can hold.
CALLS: dict[str, Callable[[Host, Caller, Arguments], Awaitable[object]]] = {
    "session": session,
    "view": plan_page.view,
    "preview": plan_edits.preview,
    "apply": plan_edits.apply,
    "history": history,
    "agents": worker_page.agents,
    "work": worker_page.work,
    "news": worker_page.news,
    "act": worker_page.act,
    "curves": worker_page.curves,
    "status": overview.status,
    "catalogue": overview.catalogue,
    "orders": orders.orders,
    "order_preview": orders.preview,
    "load": load.load,
    "check_file": uploads.check,
    "create_site": uploads.create,
    "template": uploads.template,
}
