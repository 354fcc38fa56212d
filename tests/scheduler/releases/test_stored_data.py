"""What release c2e64c0 stored opens whole, and work goes on from it. Never write those files anew.

`data/` is the folder of a server that was killed, and `sites.backup` was taken just before. Of each agent's
20 jobs, 12 are in the snapshot of "plant" and 8 in the log after it. So are one each of its overrides and
approvals. `paces.json` was fitted to the same times. The robot in `robot/` lost its server during "fetch",
which `cell.backup` still has running, and was stopped during "park".
"""

import contextlib
import shutil
import time
from pathlib import Path

import pytest

from cotakt.v1 import DispatchTree, EventResult, PlannedTask, Schedule
from cotakt_scheduler.cli.agent import _state_file
from cotakt_scheduler.fleet.commands import Status
from cotakt_scheduler.fleet.controller import Controller
from cotakt_scheduler.fleet.runtime.journal import Journal
from cotakt_scheduler.fleet.runtime.uplink import Uplink
from cotakt_scheduler.formats.logs.history import read_history
from cotakt_scheduler.server.hosting import backups
from cotakt_scheduler.server.stores import open_store
from tests.scheduler.redis_servers import running_redis
from tests.scheduler.servers import running_server, wait_until
from tests.support.builder import skill, task
from tests.support.events import added, event, finished, started, table

STORED = Path(__file__).parent / "c2e64c0"
PACES = {
    ("Ann", "fit"): 0.8,
    ("Bob", "fit"): 1.3,
    ("Arm", "weld"): 1.2,
    ("Cat", "lift"): 1.22,
    ("Dan", "lift"): 1.22,
}


def restore(folder, url, *files):
    with contextlib.closing(open_store(folder / "cotakt-data", url)) as store:
        for file in files:
            backups.restore(store, STORED / file)


@pytest.fixture(params=["folder", "backup into SQLite", "backup into Redis"])
def client(request, tmp_path):
    with contextlib.ExitStack() as stack:
        url = stack.enter_context(running_redis(tmp_path / "redis")).url if "Redis" in request.param else None
        if request.param == "folder":
            shutil.copytree(STORED / "data", tmp_path / "cotakt-data")
        else:
            restore(tmp_path, url, "sites.backup")
        options = ["--redis", url] if url else []
        yield stack.enter_context(running_server(tmp_path, "--workers", 1, *options)).client


def test_sites_open_whole_and_go_on_working(client):
    check_schedules(client)
    check_paces(client, {})
    check_values(client)
    check_work_goes_on(client)


def check_schedules(client):
    sites = {site.id: (site.event_count, site.open_task_count) for site in client.list_sites()}
    assert sites == {"plant": (254, 6), "ward": (1, 1)}
    assert table(client.get_schedule("ward").tasks) == {"round": (0, 20, "Eve")}
    agents = client.get_site("plant").definition.agents
    assert [agent.id for agent in agents] == ["Ann", "Bob", "Cat", "Dan", "Arm", "Spare"]
    tasks = {each.assignment.task: each for each in client.get_schedule("plant", version=9).tasks}
    assert {name: (round(start), *crew) for name, (start, _, *crew) in table(tasks.values()).items()} == {
        "running": (600, "Ann"),
        "failed": (603, "Spare"),
        "next": (616, "Ann"),
        "hoist": (620, "Cat", "Dan"),
        "late-override": (650, "Bob"),
        "early-override": (700, "Bob"),
    }
    assert [name for name, each in tasks.items() if each.state == PlannedTask.RUNNING] == ["running"]
    overrides = {name: (each.override.author, each.override.reason) for name, each in tasks.items()}
    assert overrides["early-override"] == ("Pia", "Bob needs the practice")
    assert overrides["late-override"] == ("Pia", "Ann is training")
    assert "cancelled" in table(client.get_schedule("plant", version=6).tasks)


def check_paces(client, more_jobs):
    learnt = {(each.agent, each.type): each for each in client.list_proficiencies("plant")}
    counts = {pair: each.task_count for pair, each in learnt.items()}
    assert counts == {pair: 20 + more_jobs.get(pair, 0) for pair in PACES}
    assert {pair: each.factor for pair, each in learnt.items()} == pytest.approx(PACES, rel=0.1)


def check_values(client):
    values = client.get_values("plant")
    assert [(each.planner, each.answer_count, each.override_count) for each in values.planners] == [
        ("Pia", 3, 2)
    ]
    assert (values.on_duty, values.objective.makespan, values.objective.tardiness) == ("Pia", 1, 5)
    weights, tree = values.approvals
    assert [(each.term, each.factor) for each in weights.dependences] == [("tardiness", 2)]
    assert tree.tree == DispatchTree(
        when="WAITING_TASKS", below=3, then={"take": "EARLIEST_DUE"}, otherwise={"take": "SHORTEST"}
    )


def check_work_goes_on(client):
    def planned(*events):
        answer = client.report_events("plant", events)
        assert {result.outcome for result in answer.results} == {EventResult.APPLIED}
        schedule = client.wait_for_schedule("plant", answer.revision)
        assert schedule.summary.status == Schedule.FEASIBLE
        return table(schedule.tasks)

    repeats = [started("fit-Ann-0", 0, "Ann"), event("went_down", 602, agent="Arm")]
    assert {each.outcome for each in client.report_events("plant", repeats).results} == {
        EventResult.DUPLICATE
    }
    plan = planned(finished("running", 616), added(task("more", 10, skill("weld"), type="weld"), 616))
    assert plan.keys() == {"failed", "next", "hoist", "late-override", "early-override", "more"}
    assert (plan["failed"][2], plan["more"][2]) == ("Spare", "Spare")  # Arm is still down.
    assert (plan["early-override"][2], plan["late-override"][2]) == ("Bob", "Bob")
    assert plan["early-override"][1] - plan["early-override"][0] == pytest.approx(13, rel=0.1)
    check_paces(client, {("Ann", "fit"): 1})

    client.undo_approval("plant", "tree")
    assert [approval.id for approval in client.get_values("plant").approvals] == ["weights"]
    plan = planned(event("came_back", 617, agent="Arm"), added(task("own", 10, "Arm", type="weld"), 617))
    assert plan["own"][1] - plan["own"][0] == pytest.approx(12, rel=0.1)


def test_a_robot_sends_the_reports_in_its_journal(tmp_path):
    shutil.copytree(STORED / "robot", tmp_path / "robot")
    restore(tmp_path, None, "robot/cell.backup")
    with contextlib.closing(Journal(_state_file(tmp_path / "robot", "agent", "cell", "tug"))) as journal:
        controller = Controller("tug", None, journal, time.time())
        unsent = controller.link.outbox.unsent
        assert [(kind := each.WhichOneof("kind"), getattr(each, kind).task) for each in unsent] == [
            ("task_started", "fetch"),
            ("task_finished", "fetch"),
            ("task_started", "deliver"),
            ("task_finished", "deliver"),
            ("task_started", "park"),
        ]
        assert [agent.id for agent in controller.ledger.brief.definition.agents] == ["tug"]

        with running_server(tmp_path, "--workers", 1) as server:
            client = server.client
            uplink = Uplink(client, "cell", "tug", lambda: contextlib.nullcontext(controller))
            wait_until(lambda: uplink.try_exchange() and controller.link.is_settled)
            assert controller.link.outbox.unsent == []
            action = controller.step(time.time(), Status("dock")).command.action
            assert (action.task.id, action.is_resumed) == ("park", True)
            (left,) = client.wait_for_schedule("cell", client.get_site("cell").revision).tasks
        assert (left.assignment.task, left.state) == ("park", PlannedTask.RUNNING)


def test_fitted_paces_are_read():
    estimator = read_history(STORED / "paces.json")
    outlooks = {pair: estimator.outlook(*pair) for pair in estimator.pairs()}
    assert {pair: outlook.jobs for pair, outlook in outlooks.items()} == dict.fromkeys(PACES, 20)
    medians = {pair: outlook.estimate().median for pair, outlook in outlooks.items()}
    assert medians == pytest.approx(PACES, rel=0.1)
