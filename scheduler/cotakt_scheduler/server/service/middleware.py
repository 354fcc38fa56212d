"""What every call goes through: it is identified, counted, and has its errors made statuses."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Iterator
from typing import TypeVar

import grpc
from google.protobuf.message import DecodeError, Message

from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.service.access import Access, Caller
from cotakt_scheduler.server.service.statuses import Context, errors_as_statuses
from cotakt_scheduler.workers import OverloadedError

Request = TypeVar("Request", bound=Message)
_log = logging.getLogger("cotakt")


class Gate:
    def __init__(self, access: Access, max_request_mib: int) -> None:
        self._access, self._max_request_mib = access, max_request_mib

    def identify(self, context: Context) -> Caller:
        given = (value for key, value in context.invocation_metadata() or () if key == "authorization")
        return self._access.identify(str(next(given, "")))

    @contextlib.asynccontextmanager
    async def call(self, method: str, request: bytes, context: Context) -> AsyncIterator[Caller]:
        began, code = time.monotonic(), grpc.StatusCode.OK
        try:
            async with errors_as_statuses(context):
                caller = self.identify(context)
                if len(request) > self._max_request_mib * 2**20:
                    raise too_large(f"{self._max_request_mib} MiB; send less, or raise --max-request-mib")
                yield caller
        except asyncio.CancelledError:
            code = grpc.StatusCode.CANCELLED
            raise
        except grpc.aio.AbortError:
            code = context.code()
            raise
        except Exception:
            code = grpc.StatusCode.INTERNAL
            _log.exception("%s failed.", method, extra={"method": method})
            await context.abort(code, "The call failed. The server's log has the details.")
        finally:
            metrics.CALLS.labels(method, code.name).inc()
            metrics.CALL_SECONDS.labels(method).observe(time.monotonic() - began)


class Limit:
    """Refuses at once what would otherwise queue without end."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what = most, what
        self.count = 0

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        if self.count >= self._most:
            raise OverloadedError(f"The server has {self._most} {self._what}, its limit. Try again later.")
        self.count += 1
        try:
            yield
        finally:
            self.count -= 1


def too_large(limit: str) -> InputError:
    return InputError([Fault("", f"The request is over the limit of {limit}.")])


def parsed(kind: type[Request], request: bytes) -> Request:
    try:
        return kind.FromString(request)
    except DecodeError as error:
        raise InputError([Fault("", f"The request is not a valid message: {error}")]) from None
