"""Live sites over real gRPC, on generated sites. Each figure is the worse of the two stores."""

import argparse
import contextlib
import itertools
import os
import random
import signal
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np

from cotakt.client import Client
from cotakt.v1 import Event, EventResult, PlannedTask, Schedule, ScheduleFilter, Site, WatchScheduleRequest
from cotakt.v1.scheduler_service_pb2_grpc import SchedulerServiceStub
from cotakt_scheduler import solve
from cotakt_scheduler.server.hosting import backups
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.stores import open_store
from cotakt_scheduler.sites.planning.problem_builder import build_problem
from cotakt_sim.generators import factory, hospital
from tests.benchmarks.report import console, run_parts
from tests.benchmarks.watchers import watching
from tests.scheduler.redis_servers import free_port, running_redis
from tests.scheduler.servers import is_running, running_server, wait_until
from tests.support.builder import human, problem, skill, task

TARGETS = {
    "events_per_s": (5000, None),
    "replan_p95_ms": (None, 250),
    "repair_cost_ratio": (None, 1.05),
    "query_p99_ms": (None, 25),
    "moved_share": (None, 0.05),
    "overrun_cost_ratio": (None, 1.05),
    "events_lost": (None, 0),
    "restart_s": (None, 10),
}
STORES, OPEN_TASKS = ("sqlite", "redis"), 1000
TEAM = problem([human(f"person-{n}", "fit") for n in range(20)])
TAKEN = {EventResult.APPLIED, EventResult.DUPLICATE}
_ids = itertools.count()


class Deployment:
    """A server on a port of its own, which can be killed and started again."""

    def __init__(self, folder, redis, workers):
        self._folder, self.redis, self._stack = folder, redis, contextlib.ExitStack()
        self.address = f"127.0.0.1:{free_port()}"
        self._options = ["--listen", self.address, *(["--redis", redis.url] if redis else [])]
        self._options += ["--workers", workers] if workers else []
        self.client = Client(self.address, retry_seconds=120)

    def start(self):
        self.server = self._stack.enter_context(running_server(self._folder, *self._options))
        return self.server

    def kill(self):
        self._stack.close()

    def store(self):
        return contextlib.closing(open_store(self._folder / "cotakt-data", self.redis and self.redis.url))

    def state(self):
        with self.store() as store:
            return Replica(store, "plant").state


@contextlib.contextmanager
def deployed(kind, workers=None):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis = stack.enter_context(running_redis(folder / "redis")) if kind == "redis" else None
        deployment = Deployment(folder, redis, workers)
        stack.callback(deployment.kill)
        with deployment.client:
            deployment.start().until_serving()
            yield deployment


def happening(seconds, **kind):
    return Event(id=f"e{next(_ids)}", time={"seconds": int(seconds)}, **kind)


def worst(results):
    for name, figures in results:
        console.print(name, {figure: round(float(value), 4) for figure, value in figures.items()})
    names = {figure for _, figures in results for figure in figures}
    return {
        figure: float((np.min if figure == "events_per_s" else np.max)([f[figure] for _, f in results]))
        for figure in sorted(names)
    }


def stream():
    """Batches of 100 events: each task is added, started and finished, and so learnt from."""

    def events():
        noise, template = random.Random(0), task("", 10, skill("fit"))
        for n in itertools.count():
            template.id, template.type, begins = (
                f"task-{n}",
                f"type-{n % 7}",
                TEAM.start_time.seconds + 40 * n,
            )
            yield happening(begins, task_added={"task": template})
            yield happening(begins, task_started={"task": template.id, "agents": [f"person-{n % 20}"]})
            yield happening(begins + 600 * noise.lognormvariate(0, 0.1), task_finished={"task": template.id})

    source = events()
    while True:
        yield list(itertools.islice(source, 100))


def pour(client, batches, count):
    """Events a second, from one caller that waits for each answer. Making the events is not timed."""
    seconds = 0.0
    for batch in itertools.islice(batches, count // 100):
        began = time.perf_counter()
        results = client.report_events("plant", batch).results
        seconds += time.perf_counter() - began
        assert {result.outcome for result in results} == {EventResult.APPLIED}, results
    return count / seconds


def until_snapshot_is_due(client, batches, store):
    """That is the worst moment for a restart. One whole round shows how long the log gets."""
    lengths, longest = [0], np.inf
    while lengths[-1] < 0.85 * longest:
        pour(client, batches, 1000)
        lengths.append(len(store.read("plant", None).entries))
        longest = lengths[-2] if lengths[-1] < lengths[-2] else longest


def restart(deployment):
    """From the kill to a server that is healthy and has the site."""
    count, began = deployment.client.get_site("plant").event_count, time.perf_counter()
    deployment.kill()
    deployment.start().until_serving()
    assert deployment.client.get_site("plant").event_count == count
    return time.perf_counter() - began


def history(options):
    """The first store takes all the events. The second takes over from its backup, and takes 100,000 more."""
    batches, results = stream(), []
    with tempfile.TemporaryDirectory() as folder:
        backup = Path(folder) / "backup"
        for kind in STORES:
            with deployed(kind) as deployment, deployment.store() as store:
                if backup.exists():
                    backups.restore(store, backup)
                else:
                    deployment.client.create_site(
                        Site(id="plant", definition=TEAM, settings={"event_clock": True})
                    )
                rate = pour(deployment.client, batches, 100_000 if backup.exists() else options.events)
                until_snapshot_is_due(deployment.client, batches, store)
                results.append((kind, {"events_per_s": rate, "restart_s": restart(deployment)}))
                if not backup.exists():
                    backups.back_up(store, backup)
    return worst(results)


def after_quiet(client, seconds):
    """The schedule once the site has had this long to improve it."""
    time.sleep(seconds)
    return client.get_schedule("plant")


def in_mid_shift(client, definition):
    """A site with default settings, whose work went to plan until 1,000 tasks were left. Returns when."""
    site = client.create_site(Site(id="plant", definition=definition, settings={"event_clock": True}))
    client.wait_for_schedule("plant", site.revision)
    plan = [each.assignment for each in after_quiet(client, 4).tasks]
    now = sorted(work.end_time.seconds for work in plan)[-OPEN_TASKS] - 1
    events = [happening(now, tick={})]
    for work in plan:
        if work.start_time.seconds < now:
            crew = {"task": work.task, "agents": work.agents, "mode": work.mode}
            events.append(happening(work.start_time.seconds, task_started=crew))
            if work.end_time.seconds <= now:
                events.append(happening(work.end_time.seconds, task_finished={"task": work.task}))
    client.wait_for_schedule("plant", client.report_events("plant", events).revision)
    return now


def repair(deployment, event):
    """The first plan after an event, and the problem that the site then poses."""
    client = deployment.client
    repaired = client.wait_for_schedule("plant", client.report_events("plant", [event]).revision)
    state = deployment.state()
    return repaired, build_problem(state, state.now(0)).problem


def long_solve(posed, seconds):
    """The lower cost of two solves with nothing frozen and no price of change: from the plan, and afresh."""
    schedules = [solve(posed, time_limit=seconds)]
    posed.ClearField("previous_assignments")
    schedules.append(solve(posed, time_limit=seconds))
    return min((schedule.cost for schedule in schedules if not schedule.violations), default=np.nan)


def spare_agents(definition, schedule):
    """Those that can be held up and still leave a valid plan: no waiting limit that is running needs them."""
    waiting = {each.assignment.task: each.assignment for each in schedule.tasks if each.state == each.PLANNED}
    limited = [link for link in definition.links if link.HasField("max_gap") and link.after in waiting]
    bound = {link.after for link in limited if link.before not in waiting}
    bound |= {link.after for link in limited if link.before in bound}
    units = {agent.split("-")[0] for name in bound for agent in waiting[name].agents}
    return [agent for agent in definition.agents if agent.id.split("-")[0] not in units]


def overrun(deployment, before, spare, now, chance):
    running = [each.assignment for each in before.tasks if each.state == PlannedTask.RUNNING]
    late = chance.choice([work for work in running if {*work.agents} & {agent.id for agent in spare}])
    news = {"task": late.task, "expected_end_time": {"seconds": late.end_time.seconds + 600}}
    return repair(deployment, happening(now, task_progressed=news))


def moved_share(before, after):
    crews = {t.assignment.task: set(t.assignment.agents) for t in before.tasks if t.state == t.PLANNED}
    return np.mean(
        [crews[t.assignment.task] != set(t.assignment.agents) for t in after.tasks if t.state == t.PLANNED]
    )


def cost_of(schedule):
    return schedule.summary.cost if schedule.summary.status == Schedule.FEASIBLE else np.inf


def breakdowns(deployment, robots, now, chance):
    """Endless. Each robot is down for two hours, and the report is taken back afterwards."""
    while True:
        outage = {"agent": chance.choice(robots), "expected_end_time": {"seconds": now + 7200}}
        yield (down := happening(now, went_down=outage))
        revision = deployment.client.report_events(
            "plant", [happening(now, retracted={"event": down.id})]
        ).revision
        deployment.client.wait_for_schedule("plant", revision)


def replan_time(deployment, down):
    """Until a watcher of the whole schedule has a valid plan with the breakdown. Infinite after 15 s."""
    stub = SchedulerServiceStub(deployment.server.channel)
    responses = stub.WatchSchedule(WatchScheduleRequest(site_id="plant"), timeout=15)
    next(responses)
    began = time.perf_counter()
    revision = deployment.client.report_events("plant", [down]).revision
    with contextlib.suppress(grpc.RpcError):
        for summary in (response.change.summary for response in responses):
            if summary.revision >= revision and summary.status == Schedule.FEASIBLE:
                responses.cancel()
                return time.perf_counter() - began
    return np.inf


def query_times(deployment, agents, failures, seconds):
    """While breakdowns are replanned back to back, and watchers in another process follow."""
    client, times, ending = deployment.client, [], time.monotonic() + seconds

    def disturb():
        while time.monotonic() < ending:
            client.wait_for_schedule("plant", client.report_events("plant", [next(failures)]).revision)

    with ThreadPoolExecutor(1) as pool:
        disturbing = pool.submit(disturb)
        for agent in itertools.cycle(agents):
            if disturbing.done():
                disturbing.result()
                return times
            began = time.perf_counter()
            client.get_schedule("plant", filter=ScheduleFilter(agent=agent))
            times.append(time.perf_counter() - began)
            time.sleep(0.005)


def replanning(options):
    """The factory runs on one store and the hospital on the other; the seed's parity decides which."""
    results, chance = [], random.Random(options.seed)
    for kind, generator in zip(STORES, (factory, hospital)[:: 1 if options.seed % 2 else -1], strict=True):
        definition = generator(1100, options.seed)
        agents = [agent.id for agent in definition.agents]
        with deployed(kind) as deployment:
            client = deployment.client
            now = in_mid_shift(client, definition)
            figures = {"open_tasks": client.get_site("plant").open_task_count}
            assert figures["open_tasks"] >= OPEN_TASKS
            before = after_quiet(client, 24)
            spare = spare_agents(definition, before)
            delayed, delayed_problem = overrun(deployment, before, spare, now, chance)
            delayed_later = after_quiet(client, 10)
            failures = breakdowns(deployment, [a.id for a in spare if a.kind == a.ROBOT], now, chance)
            broken, broken_problem = repair(deployment, next(failures))
            broken_later, times = after_quiet(client, 10), []
            for down in itertools.islice(failures, options.breakdowns):
                time.sleep(chance.uniform(0, 0.6))  # So that about half find a search under way.
                times.append(replan_time(deployment, down))
            figures |= {f"replan_p{p}_ms": 1000 * np.percentile(times, p, method="nearest") for p in (50, 95)}
            with watching(deployment.address, agents, 200):
                figures["query_p99_ms"] = 1000 * np.percentile(
                    query_times(deployment, agents, failures, 8), 99
                )
        figures |= {
            "moved_share": moved_share(before, delayed),
            "moved_share_after_10_s": moved_share(before, delayed_later),
        }
        for name, posed, first, later in (
            ("overrun", delayed_problem, delayed, delayed_later),
            ("repair", broken_problem, broken, broken_later),
        ):
            least = long_solve(posed, options.reference_seconds)
            figures[f"{name}_cost_ratio"] = cost_of(first) / least
            figures[f"{name}_cost_ratio_after_10_s"] = cost_of(later) / least
        results.append((f"{kind}, {generator.__name__}", figures))
    return worst(results)


def survive(deployment, kills, chance):
    """Events that were acknowledged and are missing, or that count twice, after so many kills."""
    client, acknowledged, done = deployment.client, [], threading.Event()
    client.create_site(Site(id="plant", definition=TEAM, settings={"event_clock": True}))

    def load():
        batches = stream()
        while not done.wait(0.02):
            batch = next(batches)
            assert {result.outcome for result in client.report_events("plant", batch).results} <= TAKEN
            acknowledged.extend(batch)

    victims = itertools.cycle(["worker", "service", *(["redis"] if deployment.redis else [])])
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(load)
        try:
            for victim in itertools.islice(victims, kills):
                count = len(acknowledged)
                wait_until(lambda count=count: len(acknowledged) > count or loading.done())
                time.sleep(chance.uniform(0, 0.1))
                strike(deployment, victim)
        finally:
            done.set()
        loading.result()
    state = deployment.state()
    remembered = [e for e in acknowledged if e.time.ToNanoseconds() > state.event_index.horizon]
    missing = sum(event.id not in state.event_index.by_id for event in remembered)
    console.print(f"{len(acknowledged):,} events were acknowledged, and {state.event_count:,} applied")
    return {"events_lost": missing + abs(state.event_count + missing - len(acknowledged))}


def strike(deployment, victim):
    if victim == "service":
        deployment.kill()
        deployment.start()
    elif victim == "redis":
        deployment.redis.kill()
        deployment.redis.start()
    else:
        # The last to be warm is the one that is lent next, and so the one that is solving.
        workers = wait_until(lambda: list(filter(is_running, deployment.server.until_serving().workers())))
        time.sleep(0.2)
        os.kill(workers[-1], signal.SIGKILL)


def faults(options):
    results, chance = [], random.Random(options.seed)
    for kind, share in zip(STORES, (0.4, 0.6), strict=True):
        with deployed(kind, workers=1) as deployment:
            results.append((kind, survive(deployment, round(options.kills * share), chance)))
    return worst(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--breakdowns", type=int, default=25)
    parser.add_argument("--reference-seconds", type=float, default=10)
    parser.add_argument("--kills", type=int, default=50)
    run_parts("service", {"replanning": replanning, "history": history, "faults": faults}, TARGETS, parser)
