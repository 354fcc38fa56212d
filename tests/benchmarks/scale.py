"""Many sites on one server, a takeover, and what Ray adds. It needs a quiet machine, and 8 to 17 minutes."""

import argparse
import asyncio
import contextlib
import itertools
import math
import random
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import grpc
import numpy as np
import psutil

from cotakt.v1 import CreateSiteRequest, EventResult, ReportEventsRequest, WatchScheduleRequest
from cotakt.v1.scheduler_service_pb2_grpc import SchedulerServiceStub
from cotakt_scheduler import solve
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.sites.planning.problem_builder import build_problem
from cotakt_scheduler.solving import warm_up
from cotakt_sim.generators import factory
from tests.benchmarks.floors import Floor
from tests.benchmarks.report import console, run_parts
from tests.scheduler.ray_clusters import running_cluster
from tests.scheduler.redis_servers import running_redis
from tests.scheduler.servers import running_server

TARGETS = {
    "sites_held": (100, None),
    "sites_replan_p95_ms": (None, 1000),
    "sites_cost_ratio": (None, 1.05),
    "soak_memory_growth": (None, 5),
    "takeover_s": (None, 5),
    "ray_overhead_ms": (None, 50),
}
EVENT_SECONDS, REFERENCE_SECONDS, LONGEST_WAIT = 10, 2, 60
_LOOP = asyncio.Runner()  # One for all loads: gRPC keeps calling a loop that has used it, closed or not.


class Sample(NamedTuple):
    """The first plan after a report."""

    floor: Floor
    event_count: int
    summary: object
    tasks: list


class LiveFloor:
    """Reports on time whether or not the last report has been planned, as a real floor would."""

    def __init__(self, stub, floor):
        self._stub, self._floor = stub, floor
        self._summary, self._changed = None, asyncio.Condition()
        self.times, self.samples = [], []

    async def open(self):
        created = await self._stub.CreateSite(CreateSiteRequest(site=self._floor.site))
        self.watching = asyncio.create_task(self._watch())
        await self._planned(created.site.revision)

    async def work(self, instants):
        async with asyncio.TaskGroup() as reports:
            for instant in instants:
                await asyncio.sleep(instant - time.monotonic())
                reports.create_task(self._report(instant))

    async def _report(self, instant):
        request = ReportEventsRequest(site_id=self._floor.site.id, events=self._floor.report())
        count, answer = len(self._floor.events), await self._stub.ReportEvents(request)
        assert {result.outcome for result in answer.results} == {EventResult.APPLIED}, answer
        try:
            await asyncio.wait_for(self._planned(answer.revision), LONGEST_WAIT)
        except TimeoutError:
            self.times.append(math.inf)
            return
        self.times.append(time.monotonic() - instant)
        if self._summary.revision == answer.revision:
            self.samples.append(Sample(self._floor, count, self._summary, list(self._floor.plan.values())))

    async def _planned(self, revision):
        async with self._changed:
            await self._changed.wait_for(lambda: self._summary and self._summary.revision >= revision)

    async def _watch(self):
        async for response in self._stub.WatchSchedule(WatchScheduleRequest(site_id=self._floor.site.id)):
            self._floor.follow(response.change)
            self._summary = response.change.summary.__deepcopy__()
            async with self._changed:
                self._changed.notify_all()


def resident(server):
    """In MiB, of the server and then of its workers."""
    process = psutil.Process(server.process.pid)
    own, *workers = (each.memory_info().rss / 2**20 for each in (process, *process.children()))
    return own, sum(workers)


async def soak(server, floors, seconds, chance):
    """Each site reports once in every 10 s, at a random moment of them."""
    async with grpc.aio.insecure_channel(server.address) as channel:
        sites = [LiveFloor(SchedulerServiceStub(channel), floor) for floor in floors]
        for site in sites:
            await site.open()
        began, rounds = time.monotonic(), range(round(seconds / EVENT_SECONDS))
        working = asyncio.gather(
            *(site.work([began + EVENT_SECONDS * (n + chance.random()) for n in rounds]) for site in sites)
        )
        await asyncio.sleep(seconds / 2)
        halfway = resident(server)
        await working
        for site in sites:
            site.watching.cancel()
        return sites, halfway, resident(server)


def cost_ratios(sample):
    """Over a solve of the same problem with nothing frozen: one afresh, and one that starts from the plan."""
    site = LocalSite(sample.floor.site, 0)
    site.report(sample.floor.events[: sample.event_count], 0)
    posed = build_problem(site.state, site.state.now(0)).problem
    schedules = [solve(posed, time_limit=REFERENCE_SECONDS)]
    posed.previous_assignments.extend(task.assignment for task in sample.tasks if task.state == task.PLANNED)
    schedules.append(solve(posed, time_limit=REFERENCE_SECONDS))
    if len(schedules[0].violations) < sample.summary.violation_count:
        return math.inf, math.inf
    return [sample.summary.cost / schedule.cost for schedule in schedules]


def sites(options):
    """The soak is also the test of `--sites`. If it fails, fewer are tried for a third of the time."""
    figures = load(options.sites, options.seconds, options)
    counts = [math.ceil(options.sites * share) for share in (0.75, 0.5, 0.25)]
    trials = ((count, load(count, options.seconds / 3, options)) for count in counts)
    held = (count for count, each in itertools.chain([(options.sites, figures)], trials) if is_held(each))
    return {"sites_held": next(held, 0)} | figures


def is_held(figures):
    return all(figures[name] <= TARGETS[name][1] for name in ("sites_replan_p95_ms", "sites_cost_ratio"))


def load(count, seconds, options):
    chance, floors = random.Random(options.seed), [Floor(n, options.seed) for n in range(count)]
    with tempfile.TemporaryDirectory() as folder, running_server(Path(folder)) as server:
        empty = resident(server.until_serving())
        lives, halfway, end = _LOOP.run(soak(server, floors, seconds, chance))
        stored = sum(path.stat().st_size for path in Path(folder).glob("cotakt-data/*"))
    warm_up()
    chosen = chance.sample(lives, min(options.samples, len(lives)))
    ratios = [cost_ratios(chance.choice(live.samples[len(live.samples) // 2 :])) for live in chosen]
    times, (fresh, continued) = [each for live in lives for each in live.times], np.mean(ratios, axis=0)
    median, slow = np.percentile(times, [50, 95], method="nearest")
    console.print(f"{count} sites: {slow:.3f} s at the 95th percentile, and {fresh:.3f} of the cost, from")
    console.print(*(f"{each:.3f}" for each, _ in sorted(ratios)))
    return {
        "sites_replan_p50_ms": 1000 * median,
        "sites_replan_p95_ms": 1000 * slow,
        "sites_cost_ratio": fresh,
        "sites_cost_ratio_continued": continued,
        "soak_memory_growth": 100 * (sum(end) / sum(halfway) - 1),
        "server_mib": end[0],
        "server_mib_per_site": (end[0] - empty[0]) / count,
        "workers_mib": end[1],
        "store_mib": stored / 2**20,
    }


def takeover(options):
    """The worst of several. The planning replica is killed, and an event is at once reported to the other."""
    times, chance = [], random.Random(options.seed)
    with tempfile.TemporaryDirectory() as root, contextlib.ExitStack() as stack:

        def replica():
            folder = Path(tempfile.mkdtemp(dir=root))
            return stack.enter_context(running_server(folder, "--workers", 1, "--redis", redis.url))

        redis, floor = stack.enter_context(running_redis(Path(root) / "redis")), Floor(0, options.seed)
        planner = replica().until_serving()
        planner.client.wait_for_schedule(floor.site.id, planner.client.create_site(floor.site).revision)
        for _ in range(options.kills):
            client = (heir := replica().until_serving()).client
            with contextlib.closing(client.watch_schedule(floor.site.id)) as changes:
                floor.follow(next(changes))
            time.sleep(chance.random())  # So that the kill falls anywhere between two renewals of the lease.
            began = time.perf_counter()
            planner.process.kill()
            client.wait_for_schedule(
                floor.site.id, client.report_events(floor.site.id, floor.report()).revision
            )
            times.append(time.perf_counter() - began)
            planner = heir
    return {"takeover_s": max(times)}


def ray(options):
    """Solves of fixed effort go in turn to a server with local workers and to one with workers on Ray."""
    problem = factory(200, options.seed)

    def seconds(server):
        began = time.perf_counter()
        server.client.solve(problem, solver="rule", iteration_limit=1)
        return time.perf_counter() - began

    with running_cluster() as cluster, contextlib.ExitStack() as stack:
        cluster.add_node(cpus=0)
        cluster.add_node(cpus=2)
        servers = [
            stack.enter_context(
                running_server(Path(stack.enter_context(tempfile.TemporaryDirectory())), *given)
            )
            for given in (["--workers", 1], ["--workers", 1, "--ray", cluster.address])
        ]
        for server in servers:
            server.until_serving().logged(r"(?s)is warm.*(is warm)")
        added = [1000 * (remote - local) for local, remote in (map(seconds, servers) for _ in range(100))]
    return {"ray_overhead_ms": np.median(added), "ray_overhead_p95_ms": np.percentile(added, 95)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sites", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--samples", type=int, default=20, help="plans to compare with 2 s solves")
    parser.add_argument("--kills", type=int, default=3)
    run_parts("scale", {"sites": sites, "takeover": takeover, "ray": ray}, TARGETS, parser)
