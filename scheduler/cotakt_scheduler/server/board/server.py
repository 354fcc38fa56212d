"""The board's HTTP server, in the event loop of the gRPC one."""

import logging
import ssl
from pathlib import Path

from aiohttp import web

from cotakt_scheduler import gantt
from cotakt_scheduler.server.board.api import Api
from cotakt_scheduler.server.board.origin_check import add_headers
from cotakt_scheduler.server.service import ServerSettings
from cotakt_scheduler.server.service.http_listener import listen
from cotakt_scheduler.support.addresses import listening_address

_log = logging.getLogger("cotakt")
_STATIC = Path(__file__).parent / "static"
_DEFAULT_PORT, _LARGEST_CALL, _LAST_REPLIES_SECONDS = 8051, 4 * 2**20, 2.0


async def open_board(settings: ServerSettings, guarded: bool, api: Api) -> tuple[web.AppRunner, str]:
    """Starts listening, unless the board is off, and gives its URL. Raises InputError for a bad address."""
    app = web.Application(client_max_size=_LARGEST_CALL)
    app.router.add_post("/api/{name}", api.handle)
    app.router.add_get("/", _index)
    app.router.add_get("/service_worker.js", _service_worker)
    app.router.add_static("/static", _STATIC)
    app.router.add_static("/gantt", Path(gantt.__file__).with_name("assets"))
    app.on_response_prepare.append(add_headers)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_LAST_REPLIES_SECONDS)
    await runner.setup()
    if settings.board == "off":
        return runner, ""
    _log.info("The board is at %s", url := await _listen(runner, settings, guarded))
    return runner, url


async def _index(request: web.Request) -> web.FileResponse:
    return web.FileResponse(_STATIC / "index.html")


async def _service_worker(request: web.Request) -> web.FileResponse:
    """It controls only what lies below its own path."""
    return web.FileResponse(_STATIC / "service_worker.js")


async def _listen(runner: web.AppRunner, settings: ServerSettings, guarded: bool) -> str:
    host, port = listening_address(settings.board or settings.listen, guarded=guarded, option="--board")
    # Nobody asked for the default port, so it must not keep a second server on the machine from starting.
    ports = [port] if settings.board or not port else [_DEFAULT_PORT, 0]
    tls = None
    if settings.tls_cert:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(settings.tls_cert, settings.tls_key)
    return await listen(runner, host, ports, "--board", tls)
