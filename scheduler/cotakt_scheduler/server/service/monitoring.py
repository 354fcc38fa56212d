"""Metrics and probes over plain HTTP. They are answered on the event loop, so a stuck server fails them."""

import logging

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from cotakt_scheduler.server.service.http_listener import listen
from cotakt_scheduler.support.addresses import listening_address


class Monitor:
    def __init__(self) -> None:
        self.ready = False
        app = web.Application()
        app.add_routes(
            [web.get("/metrics", _metrics), web.get("/livez", _live), web.get("/readyz", self._ready)]
        )
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    async def listen(self, address: str, guarded: bool) -> None:
        host, port = listening_address(address, guarded=guarded, option="--metrics")
        await self._runner.setup()
        url = await listen(self._runner, host, [port], "--metrics")
        logging.getLogger("cotakt").info("Metrics are at %smetrics", url)

    async def close(self) -> None:
        await self._runner.cleanup()

    async def _ready(self, request: web.Request) -> web.Response:
        return web.Response(text="ready\n") if self.ready else web.Response(status=503, text="not ready\n")


async def _live(request: web.Request) -> web.Response:
    return web.Response(text="alive\n")


async def _metrics(request: web.Request) -> web.Response:
    return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})
