"""A thin client for `cotakt serve`."""

import contextlib
import datetime
from collections.abc import Generator, Iterator
from typing import Literal, NamedTuple, Self, TypedDict, Unpack

import grpc
from google.rpc.error_details_pb2 import BadRequest
from grpc_status import rpc_status

from cotakt.v1 import History, Problem, Schedule, SolveOptions, SolveRequest, StreamSolveRequest
from cotakt.v1.scheduler_service_pb2_grpc import SchedulerServiceStub


class Options(TypedDict, total=False):
    """The fields of `SolveOptions`, with `time_limit` in seconds."""

    time_limit: float | None
    solver: Literal["auto", "rule", "search", "cpsat"]
    seed: int
    iteration_limit: int | None


class FieldViolation(NamedTuple):
    """One fault in a request: its path, such as `problem.tasks[3].modes[0].duration`, and the cause."""

    field: str
    description: str


class InvalidRequestError(ValueError):
    """The server refused the request as bad input."""

    def __init__(self, message: str, violations: list[FieldViolation]) -> None:
        super().__init__(message, violations)
        self.message = message
        self.violations = violations

    def __str__(self) -> str:
        others = [f"{field}: {description}" for field, description in self.violations[1:]]
        return "\n".join([self.message, *others])


class Client:
    """A connection to a server, which threads may share.

    Bad input raises InvalidRequestError, and any other failure `grpc.RpcError`. `timeout` is the call's
    deadline in seconds: the server shortens the time limit so that the plan arrives before it.
    """

    def __init__(self, address: str = "127.0.0.1:50051") -> None:
        # gRPC's default of 4 MiB is too little for the schedule of a large problem.
        self._channel = grpc.insecure_channel(address, [("grpc.max_receive_message_length", -1)])
        self._stub = SchedulerServiceStub(self._channel)

    def solve(
        self,
        problem: Problem,
        *,
        history: History | None = None,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> Schedule:
        """Return the best plan found. Look at its `status`: a best-effort plan is not an error."""
        request = SolveRequest(problem=problem, options=_solve_options(**options), history=history)
        with _field_violations():
            return self._stub.Solve(request, timeout=timeout).schedule

    def stream_solve(
        self,
        problem: Problem,
        *,
        history: History | None = None,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> Generator[Schedule, None, None]:
        """Yield better plans as they are found, and the final one last. Closing it ends the solve."""
        request = StreamSolveRequest(problem=problem, options=_solve_options(**options), history=history)
        call = self._stub.StreamSolve(request, timeout=timeout)
        try:
            with _field_violations():
                for response in call:
                    yield response.schedule
        finally:
            call.cancel()

    def close(self) -> None:
        """Cancel any calls in progress and disconnect."""
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _solve_options(
    time_limit: float | None = None, solver: str = "auto", seed: int = 0, iteration_limit: int | None = None
) -> SolveOptions:
    return SolveOptions(
        time_limit=None if time_limit is None else datetime.timedelta(seconds=time_limit),
        solver=solver.upper(),
        seed=seed,
        iteration_limit=iteration_limit,
    )


@contextlib.contextmanager
def _field_violations() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
        request = BadRequest()
        if status is None or not any(detail.Unpack(request) for detail in status.details):
            raise
        violations = [FieldViolation(each.field, each.description) for each in request.field_violations]
        raise InvalidRequestError(status.message, violations) from error
