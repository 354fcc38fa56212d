"""Sites in real workers: what is sent to them, what they keep, and what happens when they die."""

import asyncio
import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

from cotakt.v1 import Schedule, SolveRequest
from cotakt_models.indexed import IndexedProblem
from cotakt_models.replans import Replan, Step
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.stores import open_store
from cotakt_scheduler.solving.resident import ResidentSolver
from cotakt_scheduler.workers import ReplanJob, WorkerError, WorkerJob, messages, site_copies
from cotakt_scheduler.workers.local import LocalExecutor
from cotakt_scheduler.workers.process import WorkerProcess
from cotakt_sim.generators import factory
from tests.scheduler.forking import forked_workers
from tests.scheduler.servers import until
from tests.scheduler.shops import job_shop, two_steps
from tests.support.builder import human, problem, task
from tests.support.events import added, site

REPAIR, SEARCH = Replan(Step.REPAIR, 1, moves=200), Replan(Step.IMPROVE, 3600)


class Workers:
    """One worker and the reserve, on an event loop that all the tests share."""

    def __init__(self, runner):
        self.executor, self._runner = LocalExecutor(workers=1, max_queued=4), runner
        self.run(self.executor.start())

    def run(self, scenario):
        return self._runner.run(asyncio.wait_for(scenario, 240))

    @property
    def alive(self):
        return self.executor._pool.workers

    def holding(self, key):
        return [worker for worker in self.alive if key in worker.copies]

    async def repair(self, key, posed):
        return await self.executor.replan(ReplanJob(key, posed, REPAIR, is_repair=True))

    async def search(self, key, posed):
        """Returns its task, once a worker has it."""
        searching = asyncio.create_task(self.executor.replan(ReplanJob(key, posed, SEARCH, lane=0)))
        await until(lambda: self.executor._background)
        return searching


@pytest.fixture(scope="module")
def workers():
    with forked_workers(), asyncio.Runner() as runner:
        yield (running := Workers(runner))
        runner.run(running.executor.close())


@pytest.fixture
def sent(monkeypatch):
    """Each order, with the worker that got it."""
    orders, send = [], WorkerProcess.send
    monkeypatch.setattr(
        WorkerProcess, "send", lambda to, order: orders.append((to, order)) or send(to, order)
    )
    return orders


def changes_in(orders):
    return [pickle.loads(order.content)[0] for _, order in orders if isinstance(order, messages.StartReplan)]


async def really_has(worker, key, posed):
    """Asks an idle worker itself, with no more than changes."""
    worker.send(messages.StartReplan(key, pickle.dumps((posed.changes_from(posed), REPAIR)), 1, False))
    return isinstance(await worker.receive(), messages.ReplanEnded)


def test_the_server_does_not_load_the_compiler():
    script = "import sys, cotakt_scheduler.server.service.server; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_only_changes_are_sent_until_the_worker_dies(workers, sent):
    async def scenario():
        first = IndexedProblem.of(factory(30, 1))
        later = replace((await workers.repair("dying", first)).applied(first), now=first.now + 600)
        answers = [await workers.repair("dying", later), await workers.repair("dying", later)]
        [holder] = workers.holding("dying")
        os.kill(int(holder.name), signal.SIGSTOP)
        interrupted = asyncio.create_task(workers.repair("dying", later))
        await until(lambda: len(changes_in(sent)) == 4)
        os.kill(int(holder.name), signal.SIGKILL)
        with pytest.raises(WorkerError, match="signal 9"):
            await interrupted
        answers.append(await workers.repair("dying", later))
        await until(lambda: len(workers.alive) == 2)
        return later, answers

    later, answers = workers.run(scenario())
    assert answers == [ResidentSolver()(later, REPAIR)] * 3
    changes = changes_in(sent)
    assert ["tasks" in each.replaced for each in changes] == [True, False, False, False, True]
    assert [list(each.edited) for each in changes[1:3]] == [["previous"], []]


def test_a_search_goes_on_beside_a_repair_and_gives_its_worker_to_a_caller(workers, caplog):
    async def scenario():
        first = IndexedProblem.of(job_shop(15))
        planned = (await workers.repair("shared", first)).applied(first)
        [for_repairs] = workers.holding("shared")
        searching = await workers.search("shared", planned)
        assert not (await workers.repair("shared", planned)).violations
        assert not searching.done() and len(workers.holding("shared")) == 2
        assert for_repairs not in workers.executor._background
        request, now = SolveRequest(problem=two_steps()).SerializeToString(), time.monotonic()
        solved = await workers.executor.solve(WorkerJob(request, now, now + 3600))
        assert Schedule.FromString(solved).cost == 1200
        assert not (await searching).violations

    workers.run(scenario())
    assert "cut short" not in caplog.text


def test_the_site_that_was_used_longest_ago_makes_room(workers, monkeypatch):
    async def scenario():
        posed = IndexedProblem.of(factory(30, 1))
        await workers.repair("a", posed)
        [worker] = workers.holding("a")
        monkeypatch.setattr(site_copies, "MOST_TASKS", 200)
        for key in "bac":
            await workers.repair(key, posed)
        assert [key in worker.copies for key in "abc"] == [True, False, True]
        assert [await really_has(worker, key, posed) for key in "abc"] == [True, False, True]
        assert await workers.repair("b", posed) == await workers.repair("c", posed)

    workers.run(scenario())


def test_no_worker_keeps_a_site_after_another_replica_erases_from_it_or_it_is_deleted(
    workers, tmp_path, sent
):
    def has_a_pace(changes):
        return any(agent.duration_factors for agent in changes.replaced.get("agents", {}).values())

    async def scenario(store):
        definition = problem(
            [human("Ann"), human("Bo")], [task("A", 10, "Ann", type="fit"), task("B", 5, "Bo")]
        )
        definition.agents[0].duration_factors["fit"] = 1.5
        await host.create(site(definition, iteration_limit=0), "")
        host.start()
        hosted = await host.site("plant")
        await until(lambda: len(workers.holding(hosted.key)) == 2)
        key, old, erased = hosted.key, await hosted.run(Replica.problem), threading.Event()
        late = asyncio.create_task(
            host.planner.run_trial(hosted, lambda replanner: erased.wait() and replanner(old.indexed, REPAIR))
        )
        await asyncio.sleep(0)
        await asyncio.to_thread(lambda: Replica(store, "plant").erase("Ann"))
        await until(lambda: hosted.key != key)
        assert not workers.holding(key)
        erased.set()
        await late  # A trial that began before the erasure sends the old problem again.
        assert not workers.holding(key) and has_a_pace(changes_in(sent)[0])
        sent.clear()
        revision = (await hosted.run(lambda replica: replica.report([added(task("C", 5, "Ann"))]))).revision
        await until(lambda: hosted.plan.summary.revision == revision)
        assert not any(map(has_a_pace, changes_in(sent)))
        keys = key, hosted.key
        await host.delete("plant", "")
        await host.stop()
        await until(lambda: not workers.executor._pool.lent)
        for worker in workers.alive:
            assert not any([await really_has(worker, each, old.indexed) for each in keys])

    with contextlib.closing(open_store(tmp_path, None)) as store:
        host = Host(store, workers.executor, 1, 10)
        workers.run(scenario(store))
