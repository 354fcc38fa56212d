"""The methods of `cotakt.v1.SchedulerService`."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import TYPE_CHECKING

from cotakt.v1 import (
    ExplainProblemRequest,
    ExplainProblemResponse,
    RunScenarioRequest,
    Schedule,
    SimulateSiteRequest,
    SolveRequest,
    SolveResponse,
    StreamSolveResponse,
)
from cotakt_scheduler.explain.files import ask
from cotakt_scheduler.server.concurrency import ConcurrencyLimit
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.service import ServerSettings
from cotakt_scheduler.server.service.access import Access, AccessRole, Caller
from cotakt_scheduler.server.service.middleware import authorised_request, caller_of, parsed, rpc
from cotakt_scheduler.server.service.order_service import OrderMethods
from cotakt_scheduler.server.service.quote_service import QuoteMethods
from cotakt_scheduler.server.service.site_service import SiteMethods
from cotakt_scheduler.server.service.statuses import Context
from cotakt_scheduler.workers import Executor, WorkerJob

if TYPE_CHECKING:
    from cotakt_scheduler.server.service.site_simulation import SiteSimulation
from cotakt_scheduler.workers.request import time_limit

# What is kept back from a caller's deadline, to check the plan and send it.
_REPLY_SECONDS = 0.05
_REPLY_SECONDS_PER_BYTE = 0.25 / 2**20
_REPLY_SHARE = 0.15
_LONGEST_REPLY_SHARE_SECONDS = 2.0
_LONGEST_SIMULATION_SECONDS = 3600.0


class SchedulerService(SiteMethods, OrderMethods, QuoteMethods):
    """Solves and simulations are raw: their requests go to a worker as they came, and wait unparsed."""

    def __init__(self, executor: Executor, host: Host, access: Access, settings: ServerSettings) -> None:
        super().__init__(host, access, settings.max_watchers)
        self._executor = executor
        # A simulation holds its worker for minutes, so most are kept for solves and sites.
        self._simulations = ConcurrencyLimit(max(1, settings.workers // 4), "simulations in hand")

    @rpc(AccessRole.SOLVE, raw=True)
    async def Solve(self, request: bytes, context: Context) -> bytes:
        schedule = await self._executor.solve(_job(request, context))
        return SolveResponse(schedule=Schedule.FromString(schedule)).SerializeToString()

    @rpc(AccessRole.SOLVE, raw=True)
    async def StreamSolve(self, request: bytes, context: Context) -> None:
        last = await self._stream(_job(request, context), context, _stream_response)
        await context.write(_stream_response(last, final=True))

    @rpc(AccessRole.SOLVE)
    async def ExplainProblem(self, request: ExplainProblemRequest, caller: Caller) -> ExplainProblemResponse:
        work = partial(ask, request.problem, request.schedule, request.question)
        return ExplainProblemResponse(explanation=await self._host.planner.run_apart(work))

    @rpc(AccessRole.SIMULATE, raw=True)
    async def RunScenario(self, request: bytes, context: Context) -> None:
        parsed(RunScenarioRequest.FromString, request)
        with self._simulations.held():
            await context.write(await self._simulated(request, context))

    @rpc(AccessRole.SIMULATE, raw=True)
    async def SimulateSite(self, data: bytes, context: Context) -> None:
        caller = caller_of(context, self._access)
        request = authorised_request(SimulateSiteRequest.FromString, data, caller, AccessRole.SIMULATE)
        simulation = (await asyncio.to_thread(_site_simulation))(self._host, request, caller)
        with self._simulations.held():
            answer = await self._simulated(await simulation.study(), context)
        await context.write(await asyncio.to_thread(simulation.response, answer))

    async def _simulated(self, request: bytes, context: Context) -> bytes:
        """Sends the progress, which both kinds of response have in one wire form, and returns the last."""
        now = time.monotonic()
        job = WorkerJob(request, now, now + _LONGEST_SIMULATION_SECONDS, is_simulation=True)
        return await self._stream(job, context, lambda response: response)

    async def _stream(self, job: WorkerJob, context: Context, response: Callable[[bytes], bytes]) -> bytes:
        """Sends a response for each plan but the last, which it returns."""
        newest = _LatestPlan()
        solving = asyncio.create_task(self._executor.solve(job, newest.put))
        solving.add_done_callback(lambda _: newest.close())
        try:
            async for plan in newest:
                await context.write(response(plan))
            return solving.result()
        finally:
            solving.cancel()


class _LatestPlan:
    """A stream of plans in which each replaces one that is still unread."""

    def __init__(self) -> None:
        self._plan: bytes | None = None
        self._changed = asyncio.Event()

    def put(self, plan: bytes | None) -> None:
        self._plan = plan
        self._changed.set()

    def close(self) -> None:
        self.put(None)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while await self._changed.wait() and self._plan is not None:
            self._changed.clear()
            yield self._plan


def _stream_response(schedule: bytes, final: bool = False) -> bytes:
    return StreamSolveResponse(schedule=Schedule.FromString(schedule), final=final).SerializeToString()


def _job(request: bytes, context: Context) -> WorkerJob:
    """The job for a `SolveRequest` or a `StreamSolveRequest`, which have one wire form."""
    arrived, until_deadline = time.monotonic(), context.time_remaining()
    options = parsed(SolveRequest.FromString, request).options
    seconds = min(time_limit(options), _seconds_before(until_deadline, len(request)))
    return WorkerJob(request, arrived, due=arrived + max(seconds, 0))


def _seconds_before(until_deadline: float | None, request_bytes: int) -> float:
    if until_deadline is None:
        return math.inf
    share = min(until_deadline * _REPLY_SHARE, _LONGEST_REPLY_SHARE_SECONDS)
    return until_deadline - share - _REPLY_SECONDS - request_bytes * _REPLY_SECONDS_PER_BYTE


def _site_simulation() -> "type[SiteSimulation]":
    """Imported on first use, since the simulator brings the compiler with it."""
    from cotakt_scheduler.server.service.site_simulation import SiteSimulation

    return SiteSimulation
