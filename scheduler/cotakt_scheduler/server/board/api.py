"""`POST /api/NAME`: a method of the gRPC service in its JSON form, or one of the board's own calls."""

import hashlib
import json
import logging
import secrets
import time
from collections.abc import Mapping
from typing import Any

from aiohttp import web
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.descriptor_pb2 import MethodOptions
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from cotakt_models.errors import InputError
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.board.arguments import Arguments
from cotakt_scheduler.server.board.calls import CALLS, POLLED, UPLOADS
from cotakt_scheduler.server.board.origin_check import check_origin
from cotakt_scheduler.server.board.planning import uploads
from cotakt_scheduler.server.board.repeats import RecentAnswers
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.service.access import Access, AccessRole, Caller
from cotakt_scheduler.server.service.middleware import CallInterceptor, too_large
from cotakt_scheduler.server.service.statuses import CODES, INTERNAL_FAILURE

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
        self,
        access: Access,
        host: Host,
        interceptor: CallInterceptor,
        servicers: Mapping[ServiceDescriptor, object],
        has_tokens: bool,
    ) -> None:
        self._access, self._host, self._interceptor = access, host, interceptor
        self._has_tokens = has_tokens
        self._methods = {
            rpc.name: (method, GetMessageClass(rpc.input_type))
            for service, servicer in servicers.items()
            for rpc in service.methods
            if not (method := getattr(servicer, rpc.name)).is_raw
        }
        self._recent = RecentAnswers()
        self._questions = POLLED | {
            rpc.name
            for service in servicers
            for rpc in service.methods
            if rpc.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS
        }

    async def handle(self, request: web.Request) -> web.Response:
        name, began = request.match_info["name"], time.monotonic()
        if name not in self._methods and name not in CALLS:
            raise web.HTTPNotFound
        try:
            code, text = StatusCode.OK, await self._answer_once(name, request)
        except Exception as error:
            code, answer = _failure(name, error)
            text = _as_json(answer)
        metrics.record_call(f"board/{name}", code.name, time.monotonic() - began)
        return web.json_response(text=text, status=_HTTP.get(code, 500))

    async def _answer_once(self, name: str, request: web.Request) -> str:
        check_origin(request, has_tokens=self._has_tokens)
        caller = self._access.identify(request.headers.get("Authorization", ""))
        if name in UPLOADS:
            caller.require(AccessRole.MANAGE)
            request = request.clone(client_max_size=uploads.LARGEST_CALL)
        try:
            body = await request.read()
        except web.HTTPRequestEntityTooLarge:
            raise too_large(f"{request.client_max_size:,} bytes") from None
        given = request.headers.get("Call-Id")
        call_id = hashlib.sha256(ascii((caller.name, given or secrets.token_hex())).encode()).hexdigest()[:20]
        key = hashlib.sha256(ascii((call_id, caller, name)).encode() + body).digest()

        async def answer() -> str:
            return _as_json(await self._answer(name, caller, Arguments(body, call_id)))

        return await self._recent.once(key, answer, keep=bool(given) and name not in self._questions)

    async def _answer(self, name: str, caller: Caller, arguments: Arguments) -> object:
        if name in CALLS:
            with self._interceptor.calls.held():
                return await CALLS[name](self._host, caller, arguments)
        method, kind = self._methods[name]
        data = arguments.message(kind).SerializeToString()
        return MessageToDict(await self._interceptor.answer(method, kind.FromString, data, caller))


def _as_json(answer: object) -> str:
    return json.dumps(answer, separators=(",", ":"))


def _failure(name: str, error: Exception) -> tuple[StatusCode, dict[str, Any]]:
    if isinstance(error, InputError):
        code, message = StatusCode.INVALID_ARGUMENT, "; ".join(map(str, error.faults[:_MOST_FAULTS]))
    elif known := [code for kind, code in CODES.items() if isinstance(error, kind)]:
        code, message = known[0], str(error)
    else:
        _log.exception("%s failed.", name, extra={"method": name})
        code, message = StatusCode.INTERNAL, INTERNAL_FAILURE
    return code, {"code": code.name, "message": message[:_LONGEST_TEXT]}
