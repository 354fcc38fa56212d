"""What every call goes through: authentication, roles, limits, metrics, and errors turned into statuses."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message

from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.concurrency import ConcurrencyLimit
from cotakt_scheduler.server.service import ServerSettings
from cotakt_scheduler.server.service.access import Access, AccessRole, Caller
from cotakt_scheduler.server.service.statuses import INTERNAL_FAILURE, Context, errors_as_statuses
from cotakt_scheduler.workers.request import unknown_fields

Request = TypeVar("Request", bound=Message)
_log = logging.getLogger("cotakt")


def rpc(role: AccessRole, *, raw: bool = False) -> Callable[[Any], Callable[..., Any]]:
    """Marks a servicer's method with the `role` that its callers need.

    The method takes the parsed request and the `Caller`, so the board can serve it too. A `raw` one
    takes the serialised request and gRPC's context, and replies with bytes.
    """

    def mark(method: Any) -> Any:
        method.role, method.is_raw = role, raw
        return method

    return mark


class CallInterceptor(grpc.aio.ServerInterceptor):
    """Wraps the generated handlers of Cotakt's services. Health and reflection need no token."""

    def __init__(self, access: Access, settings: ServerSettings) -> None:
        self._access, self._max_request_mib = access, settings.max_request_mib
        self.calls = ConcurrencyLimit(settings.max_calls, "calls in hand")

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        details: grpc.HandlerCallDetails,
    ) -> Any:
        handler = await continuation(details)
        if handler is None or not details.method.startswith("/cotakt."):
            return handler
        method = handler.unary_unary or handler.unary_stream

        # Parsed here and not by gRPC, so that only a caller with the role can make the server parse, and
        # a malformed request is INVALID_ARGUMENT.
        async def handle(data: bytes, context: Context) -> Any:
            async with self._call(method.__name__, context):
                caller = caller_of(context, self._access)
                if len(data) > self._max_request_mib * 2**20:
                    raise too_large(f"{self._max_request_mib} MiB; send less, or raise --max-request-mib")
                if method.is_raw:
                    caller.require(method.role)
                    return await method(data, context)
                response = await self.answer(method, handler.request_deserializer, data, caller)
                return handler.response_serializer(response)

        if handler.response_streaming:
            return grpc.unary_stream_rpc_method_handler(handle)
        return grpc.unary_unary_rpc_method_handler(handle)

    async def answer(
        self, method: Any, parse: Callable[[bytes], Message], data: bytes, caller: Caller
    ) -> Message:
        """Call an `rpc` method that is not raw, for gRPC or the board, with `data` as `parse` reads it."""
        with self.calls.held():
            request = authorised_request(parse, data, caller, method.role)
            response: Message = await method(request, caller)
        if method.role in (AccessRole.MANAGE, AccessRole.PACE):
            caller.log_use(method.__name__, _site_of(request))
        return response

    @contextlib.asynccontextmanager
    async def _call(self, name: str, context: Context) -> AsyncIterator[None]:
        began, code = time.monotonic(), grpc.StatusCode.OK
        try:
            async with errors_as_statuses(context):
                yield
        except asyncio.CancelledError:
            code = grpc.StatusCode.CANCELLED
            raise
        except grpc.aio.AbortError:
            code = context.code()
            raise
        except Exception:
            code = grpc.StatusCode.INTERNAL
            _log.exception("%s failed.", name, extra={"method": name})
            await context.abort(code, INTERNAL_FAILURE)
        finally:
            metrics.record_call(name, code.name, time.monotonic() - began)


def caller_of(context: Context, access: Access) -> Caller:
    given = (value for key, value in context.invocation_metadata() or () if key == "authorization")
    return access.identify(str(next(given, "")))


def authorised_request(
    parse: Callable[[bytes], Request], data: bytes, caller: Caller, role: AccessRole
) -> Request:
    """Parse a request, if the caller has `role` at the site that it names and all its fields are known."""
    caller.require(role)
    request = parsed(parse, data)
    caller.require(role, _site_of(request))
    if faults := list(unknown_fields(request, "")):
        raise InputError(faults)
    return request


def too_large(limit: str) -> InputError:
    return InputError([Fault("", f"The request is over the limit of {limit}.")])


def parsed(parse: Callable[[bytes], Request], data: bytes) -> Request:
    try:
        return parse(data)
    except DecodeError as error:
        raise InputError([Fault("", f"The request is not a valid message: {error}")]) from None


def _site_of(request: Any) -> str | None:
    return str(request.site.id) if hasattr(request, "site") else getattr(request, "site_id", None)
