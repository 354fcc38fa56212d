"""`POST /api/NAME`: a method of the gRPC service in its JSON form, or one of the board's own calls."""

import json
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from aiohttp import web
from google.protobuf.json_format import MessageToDict
from grpc import StatusCode

from cotakt import v1
from cotakt_models.errors import InputError
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.board.arguments import Arguments
from cotakt_scheduler.server.board.origin_check import check_origin
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.service.access import Access, Caller
from cotakt_scheduler.server.service.middleware import too_large
from cotakt_scheduler.server.service.site_service import SiteService
from cotakt_scheduler.server.service.statuses import CODES
from cotakt_scheduler.server.service.values_service import ValuesService

# It checks the caller's roles itself, and returns anything that JSON can hold.
OwnCall = Callable[[Host, Caller, Arguments], Awaitable[object]]

_log = logging.getLogger("cotakt")
_MOST_FAULTS, _LONGEST_TEXT = 20, 1000
_HTTP = {
    StatusCode.OK: 200,
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.OUT_OF_RANGE: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ALREADY_EXISTS: 409,
    StatusCode.ABORTED: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNAVAILABLE: 503,
}


class Api:
    def __init__(
        self, access: Access, host: Host, sites: SiteService, own: Mapping[str, OwnCall], has_tokens: bool
    ) -> None:
        self._access, self._host, self._sites = access, host, sites
        self._methods = sites.methods() | ValuesService(host).methods()
        self._own, self._has_tokens = own, has_tokens

    async def handle(self, request: web.Request) -> web.Response:
        name, began = request.match_info["name"], time.monotonic()
        if name not in self._methods and name not in self._own:
            raise web.HTTPNotFound
        try:
            code, answer = StatusCode.OK, await self._answer(name, request)
        except Exception as error:
            code, answer = _failure(name, error)
        metrics.CALLS.labels(f"board/{name}", code.name).inc()
        metrics.CALL_SECONDS.labels(f"board/{name}").observe(time.monotonic() - began)
        text = json.dumps(answer, separators=(",", ":"))
        return web.json_response(text=text, status=_HTTP.get(code, 500))

    async def _answer(self, name: str, request: web.Request) -> object:
        check_origin(request, has_tokens=self._has_tokens)
        caller = self._access.identify(request.headers.get("Authorization", ""))
        try:
            arguments = Arguments(await request.read())
        except web.HTTPRequestEntityTooLarge:
            raise too_large(f"{request.client_max_size:,} bytes") from None
        if name in self._own:
            with self._sites.calls.held():
                return await self._own[name](self._host, caller, arguments)
        data = arguments.message(getattr(v1, f"{name}Request")).SerializeToString()
        return MessageToDict(await self._sites.answer(name, *self._methods[name], data, caller))


def _failure(name: str, error: Exception) -> tuple[StatusCode, dict[str, Any]]:
    if isinstance(error, InputError):
        code, message = StatusCode.INVALID_ARGUMENT, "; ".join(map(str, error.faults[:_MOST_FAULTS]))
    elif type(error) in CODES:
        code, message = CODES[type(error)], str(error)
    else:
        _log.exception("%s failed.", name, extra={"method": name})
        code, message = StatusCode.INTERNAL, "The call failed. The server's log has the details."
    return code, {"code": code.name, "message": message[:_LONGEST_TEXT]}
