"""A thin client for `cotakt serve`."""

import datetime
from collections.abc import Callable, Generator
from typing import Any, Literal, TypedDict, Unpack

from cotakt.connection import FieldViolation, InvalidRequestError, field_violations, may_retry
from cotakt.site_calls import OfferRefusedError, PlanningError, SiteCalls
from cotakt.v1 import (
    ExplainProblemRequest,
    Explanation,
    Findings,
    History,
    Problem,
    Question,
    RunScenarioRequest,
    RunScenarioResponse,
    Schedule,
    SimulateSiteRequest,
    SimulateSiteResponse,
    SolveOptions,
    SolveRequest,
    StreamSolveRequest,
    Study,
)
from cotakt.values_calls import ValuesCalls

__all__ = [
    "Client",
    "FieldViolation",
    "InvalidRequestError",
    "OfferRefusedError",
    "Options",
    "PlanningError",
    "may_retry",
]


class Options(TypedDict, total=False):
    """The fields of `SolveOptions`, with `time_limit` in seconds."""

    time_limit: float | None
    solver: Literal["auto", "rule", "search", "cpsat"]
    seed: int
    iteration_limit: int | None


class Client(SiteCalls, ValuesCalls):
    """A connection to a server, which threads may share.

    Bad input raises InvalidRequestError, and any other failure `grpc.RpcError`. A solve's `timeout` is its
    deadline in seconds: the server shortens the time limit so that the plan arrives before it.
    """

    def solve(
        self,
        problem: Problem,
        *,
        history: History | None = None,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> Schedule:
        """Return the best plan for `problem`. Look at its `status`: a best-effort plan is not an error.

        `history` is past work to learn paces from, and `options` are the fields of `Options`.
        """
        request = SolveRequest(problem=problem, options=_solve_options(**options), history=history)
        with field_violations():
            return self._stub.Solve(request, timeout=timeout, metadata=self._metadata).schedule

    def stream_solve(
        self,
        problem: Problem,
        *,
        history: History | None = None,
        timeout: float | None = None,
        **options: Unpack[Options],
    ) -> Generator[Schedule, None, None]:
        """As `solve`, but yield each better plan, and the final one last. Closing it ends the solve."""
        request = StreamSolveRequest(problem=problem, options=_solve_options(**options), history=history)
        call = self._stub.StreamSolve(request, timeout=timeout, metadata=self._metadata)
        try:
            with field_violations():
                for response in call:
                    yield response.schedule
        finally:
            call.cancel()

    def explain_problem(
        self, problem: Problem, schedule: Schedule, question: Question, *, timeout: float | None = None
    ) -> Explanation:
        """Answer `question` about `schedule`, a plan for `problem`."""
        request = ExplainProblemRequest(problem=problem, schedule=schedule, question=question)
        with field_violations():
            return self._stub.ExplainProblem(request, timeout=timeout, metadata=self._metadata).explanation

    def run_scenario(
        self,
        study: Study,
        on_progress: Callable[[float], None] | None = None,
        *,
        timeout: float | None = None,
    ) -> Findings:
        """Run `study` on the server. `on_progress` gets the share done, and ends the study by raising."""
        call = self._stub.RunScenario(
            RunScenarioRequest(study=study), timeout=timeout, metadata=self._metadata
        )
        last: RunScenarioResponse = _last(call, on_progress)
        return last.findings

    def simulate_site(
        self,
        request: SimulateSiteRequest,
        on_progress: Callable[[float], None] | None = None,
        *,
        timeout: float | None = None,
    ) -> SimulateSiteResponse:
        """Simulate a live site from its present state. `on_progress` is as for `run_scenario`."""
        call = self._stub.SimulateSite(request, timeout=timeout, metadata=self._metadata)
        last: SimulateSiteResponse = _last(call, on_progress)
        return last


def _last(call: Any, on_progress: Callable[[float], None] | None) -> Any:
    """The last response of a stream that tells of its progress."""
    try:
        with field_violations():
            for response in call:
                if on_progress:
                    on_progress(response.progress)
        return response
    finally:
        call.cancel()


def _solve_options(
    time_limit: float | None = None, solver: str = "auto", seed: int = 0, iteration_limit: int | None = None
) -> SolveOptions:
    return SolveOptions(
        time_limit=None if time_limit is None else datetime.timedelta(seconds=time_limit),
        solver=solver.upper(),
        seed=seed,
        iteration_limit=iteration_limit,
    )
