"""Does the solves that learning planners' values needs, aside from a site's own thread."""

import asyncio
import logging
import math
import time
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from cotakt.v1 import Lesson
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt_scheduler.server.concurrency import ConcurrencyLimit
from cotakt_scheduler.server.hosting import NoSuchSiteError
from cotakt_scheduler.server.hosting.hosted_site import HostedSite
from cotakt_scheduler.server.hosting.remote_solver import RemoteSolver
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.stores import StoreError
from cotakt_scheduler.sites.config import SiteConfig
from cotakt_scheduler.sites.snapshots import FORMAT
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.sites.values import pairwise_questions
from cotakt_scheduler.sites.values.overrides import Overrides
from cotakt_scheduler.sites.values.solves import Solve
from cotakt_scheduler.workers import Executor, OverloadedError, StoppingError

Answer = TypeVar("Answer")
_log = logging.getLogger("cotakt")
_THREADS, _MOST_IN_HAND = 4, 32
_EXAMINER_SECONDS = 3600  # After that, the site's work may be of another kind.


class _Prepared(NamedTuple):
    examiner: pairwise_questions.QuestionPool
    until: float


class PreferenceLearner:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._calls = ConcurrencyLimit(_MOST_IN_HAND, "calls about values in hand", advice="")
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="learner")
        self._making: asyncio.Task[list[pairwise_questions.SmallProblem]] | None = None
        self._prepared: weakref.WeakKeyDictionary[SiteConfig, _Prepared] = weakref.WeakKeyDictionary()

    async def aside(self, work: Callable[[Solve], Answer]) -> Answer:
        """Run `work` on a thread, with a solver whose calls go to the workers."""
        with self._calls.held(), RemoteSolver(self._executor, math.inf, 1) as solve:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, solve)

    async def examiner(self, site: HostedSite) -> pairwise_questions.QuestionPool:
        config = site.replica.state.config
        if (prepared := self._prepared.get(config)) and time.monotonic() < prepared.until:
            return prepared.examiner
        miniatures = await self._miniatures()
        problem = (await site.run(Replica.whole_problem)).problem
        examiner = await self.aside(lambda solve: pairwise_questions.QuestionPool(problem, miniatures, solve))
        if problem.tasks:
            self._prepared[config] = _Prepared(examiner, time.monotonic() + _EXAMINER_SECONDS)
        return examiner

    def strain_rate(self, site: HostedSite) -> float:
        """That of the questions asked here, or 0 if none was."""
        prepared = self._prepared.get(site.replica.state.config)
        return prepared.examiner.strain_rate if prepared else 0.0

    async def learn_from_overrides(self, site: HostedSite) -> None:
        """After each plan, so that no repair waits for it. What fails is tried again after the next."""
        try:
            async for _ in site.plans():
                if any(record.pending for record in list(site.replica.state.planners.records.values())):
                    await self._learn(site)
        except (NoSuchSiteError, StoppingError):
            return

    async def _miniatures(self) -> list[pairwise_questions.SmallProblem]:
        """Made once for all callers, and finished even if the first gives up."""
        making = self._making
        if not making or (making.done() and (making.cancelled() or making.exception())):
            making = self._making = asyncio.create_task(self.aside(pairwise_questions.miniatures))
        return await asyncio.shield(making)

    async def _learn(self, site: HostedSite) -> None:
        try:
            overrides = await site.run(lambda replica: Overrides(replica.state, replica.now()))
            lessons = await self.aside(lambda solve: list(overrides.lessons(solve)))
            await site.run(lambda replica: _store(replica, lessons))
        except (StoreError, OverloadedError, StoppingError, NoSuchSiteError):
            return
        except Exception:
            _log.exception("Learning from an override at %s failed.", site.name, extra={"site": site.name})


def _store(replica: Replica, lessons: list[Lesson]) -> None:
    for lesson in lessons:

        def entry(state: SiteState, lesson: Lesson = lesson) -> StoredEntry | None:
            """The override may have been retracted meanwhile, or its author erased."""
            is_awaited = state.planners.record(lesson.planner).awaits(lesson.id)
            return StoredEntry(format=FORMAT, lesson=lesson) if is_awaited else None

        replica.decide(entry)
