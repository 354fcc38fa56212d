"""Every RPC over real gRPC, and every `cotakt site` command as a whole process, on two sizes of site."""

import argparse
import contextlib
import itertools
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import typer.main

from cotakt import v1
from cotakt.v1 import scheduler_service_pb2, values_service_pb2
from cotakt_scheduler import formats
from cotakt_scheduler.cli import site as site_commands
from cotakt_scheduler.simulation.event_files import write_events
from cotakt_sim.generators import factory
from tests.benchmarks.deployments import deployed
from tests.benchmarks.report import report
from tests.benchmarks.service import happening, restart
from tests.scheduler.servers import COMMAND

SITE, PLANNER, EXAMPLE_TASKS = "plant", "kim", 2000
SETTINGS = {"event_clock": True, "improve_time": {}}  # No search runs beside the call that is timed.


class Timings:
    def __init__(self, tries):
        self.figures, self.names, self.suffix, self._tries = {}, set(), "", tries

    def once(self, name, call, *arguments, **options):
        began = time.perf_counter()
        answer = call(*arguments, **options)
        self.figures[f"{name}{self.suffix}_ms"] = 1000 * (time.perf_counter() - began)
        self.names.add(name)
        return answer

    def median(self, name, call, *arguments, **options):
        times = []
        for _ in range(self._tries):
            answer = self.once(name, call, *arguments, **options)
            times.append(self.figures[f"{name}{self.suffix}_ms"])
        self.figures[f"{name}{self.suffix}_ms"] = statistics.median(times)
        return answer


def first_of(stream):
    with contextlib.closing(stream):
        return next(stream)


def settled(client):
    return client.wait_for_schedule(SITE, client.get_site(SITE).revision)


def work_done(plan):
    """The starts and ends of the first 50 tasks, as planned."""
    for work in sorted((task.assignment for task in plan.tasks), key=lambda work: work.end_time.seconds)[:50]:
        crew = {"task": work.task, "agents": work.agents, "mode": work.mode}
        yield happening(work.start_time.seconds, task_started=crew)
        yield happening(work.end_time.seconds, task_finished={"task": work.task})


def breakdown(problem, plan):
    now, robot = plan.summary.plan_time.seconds, next(a.id for a in problem.agents if a.kind == a.ROBOT)
    return happening(now, went_down={"agent": robot, "expected_end_time": {"seconds": now + 1800}})


def solving(timed, client, problem):
    timed.median("Solve", client.solve, problem, solver="rule")
    timed.median("StreamSolve", lambda: first_of(client.stream_solve(problem)))
    study = v1.Study(scenario={"site": problem}, policies=["static"], runs=1)
    timed.once("RunScenario", client.run_scenario, study)


def running(timed, client, problem):
    timed.once("CreateSite", client.create_site, v1.Site(id=SITE, definition=problem, settings=SETTINGS))
    plan = timed.once("first_plan", settled, client)
    timed.once("ReportEvents", client.report_events, SITE, list(work_done(plan)))
    plan = timed.once("next_plan", settled, client)
    site = timed.median("GetSite", client.get_site, SITE)
    timed.median("GetSite_job", client.get_site, SITE, jobs=[plan.tasks[-1].job])
    timed.median("ListSites", client.list_sites)
    timed.median("GetSchedule", client.get_schedule, SITE)
    timed.median("WatchSchedule", lambda: first_of(client.watch_schedule(SITE)))
    timed.median("PreviewChange", client.preview_change, SITE, [breakdown(problem, plan)])
    ahead = v1.SimulateSiteRequest(site_id=SITE, horizon={"seconds": 60}, study={"runs": 1})
    timed.once("SimulateSite", client.simulate_site, ahead)
    timed.once("UpdateSite", client.update_site, site)
    last = settled(client).tasks[-1]
    name = last.assignment.task
    for kind, question in {
        "why_start": name,
        "why_late": last.job,
        "why_agent": name,
        "why_not": {"task": name, "sooner": True},
        "why_changed": {"version": 1},
    }.items():
        timed.once(f"Explain_{kind}", client.explain, SITE, v1.Question(**{kind: question}))
    agent = timed.median("ListProficiencies", client.list_proficiencies, SITE)[0].agent
    timed.median("ExportAgentData", client.export_agent_data, SITE, agent)
    timed.once("EraseAgentData", client.erase_agent_data, SITE, agent)
    settled(client)


def teaching(timed, client, example):
    who = {"planner": PLANNER}
    timed.once("AskComparison_first", client.ask_comparison, SITE, **who)
    pair = timed.median("AskComparison", client.ask_comparison, SITE, **who)
    values = timed.once("TeachValues_answer", client.teach_answer, SITE, pair.first, pair.second, **who)
    timed.once("ForgetLesson", client.forget_lesson, SITE, values.last_lesson, **who)
    past = client.solve(example, solver="rule")
    values = timed.once("TeachValues_example", client.teach_example, SITE, example, past, **who)
    timed.median("GetValues", client.get_values, SITE)
    tree = timed.once("LearnTree", client.learn_tree, SITE, **who).tree
    timed.once("TryTree", client.try_tree, SITE, tree)
    timed.once(
        "ApproveValues", client.approve_values, SITE, v1.Approval(id="one", objective=values.objective)
    )
    settled(client)
    timed.once("UndoApproval", client.undo_approval, SITE, "one")
    settled(client)


def commanding(timed, deployment, problem, folder):
    def start(line):
        command = [*COMMAND, "site", "--server", deployment.address, *line.split()]
        return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE)

    def run(line, name=""):
        def finish():
            with start(line) as process:
                assert process.communicate() and process.returncode == 0, line

        timed.once(f"site_{name or line.split()[0]}".replace("-", "_"), finish)

    def watch():
        with start(f"watch {SITE}") as process:
            assert process.stdout.readline().startswith(b"Version")
            process.kill()

    formats.write_problem(problem, folder / "problem.json")
    (folder / "settings.json").write_text('{"eventClock": true, "improveTime": "0s"}')
    run(f"create {SITE} problem.json --settings settings.json")
    plan = settled(deployment.client)
    write_events(events := list(work_done(plan)), folder / "work.json")
    run(f"report {SITE} work.json")
    plan, agent = settled(deployment.client), events[0].task_started.agents[0]
    write_events([breakdown(problem, plan)], folder / "down.json")
    for line in (
        "list",
        f"get {SITE}",
        f"schedule {SITE}",
        f"preview {SITE} down.json",
        f"simulate {SITE} --for 1min --runs 1",
        f"explain {SITE} --job {plan.tasks[-1].job}",
        f"proficiencies {SITE}",
        f"export-agent {SITE} {agent}",
    ):
        run(line)
    run(f"schedule {SITE} --json", "schedule_json")
    run(f"schedule {SITE} --b2mml", "schedule_b2mml")
    timed.once("site_watch", watch)
    for line in (f"update {SITE} --settings settings.json", f"erase-agent {SITE} {agent} --yes"):
        run(line)
        settled(deployment.client)
    run(f"delete {SITE} --yes")


def untimed(names):
    services = (
        module.DESCRIPTOR.services_by_name.values() for module in (scheduler_service_pb2, values_service_pb2)
    )
    wanted = [method.name for service in itertools.chain(*services) for method in service.methods]
    wanted += [
        f"site_{name}".replace("-", "_") for name in typer.main.get_command(site_commands.app).commands
    ]
    return [each for each in wanted if not any(name.startswith(each) for name in names)]


def measure(options):
    timed = Timings(options.tries)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        deployment = timed.once("start", stack.enter_context, deployed("sqlite", options.workers))
        client = deployment.client
        for size in options.tasks:
            timed.suffix, problem = f"_{size}", factory(size, options.seed)
            solving(timed, client, problem)
            commanding(timed, deployment, problem, folder)
            running(timed, client, problem)
            teaching(timed, client, factory(min(size, EXAMPLE_TASKS), options.seed + 1))
            if size == options.tasks[-1]:
                timed.once("restart", restart, deployment)
            timed.once("DeleteSite", client.delete_site, SITE)
    assert not untimed(timed.names), untimed(timed.names)
    return dict(sorted(timed.figures.items(), key=lambda figure: re.sub(r"_\d+_ms", "", figure[0])))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--tries", type=int, default=3, help="of the calls that can be repeated")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--seed", type=int, default=1)
    report("calls", measure(parser.parse_args()), {})
