"""A robot's reports, where a real server's site is restored from a backup or made anew."""

import contextlib
import time

import pytest

from cotakt.v1 import PlannedTask, Site
from cotakt_scheduler.fleet.runtime.agent import events_of
from cotakt_scheduler.fleet.runtime.body import Work
from cotakt_scheduler.fleet.runtime.journal import Journal
from cotakt_scheduler.fleet.runtime.uplink import Uplink
from cotakt_scheduler.server.hosting import backups
from cotakt_scheduler.server.stores import open_store
from tests.scheduler.servers import running_server, wait_until
from tests.support.builder import problem, robot, task

CELL = Site(id="cell", definition=problem([robot("R")], [task(name, 10, "R") for name in "ABC"]))
CELL.definition.ClearField("start_time")
WORKED = {"B": PlannedTask.RUNNING, "C": PlannedTask.PLANNED}


@pytest.mark.parametrize("is_restored", [True, False], ids=["restored", "made anew"])
def test_reports_are_sent_again_only_to_the_site_that_lost_them(tmp_path, is_restored):
    def states():
        """Once a robot that has just started has called."""
        client.wait_for_schedule("cell", client.get_site("cell").revision)
        with contextlib.closing(Journal(tmp_path / "journal")) as journal:
            Uplink(client, "cell", journal, grace=6).exchange()
        tasks = client.wait_for_schedule("cell", client.get_site("cell").revision).tasks
        return {each.assignment.task: each.state for each in tasks}

    with running_server(tmp_path, "--workers", 1) as server:
        (client := server.client).create_site(CELL)
        store, now = open_store(tmp_path / "cotakt-data", None), time.time()
        backups.back_up(store, tmp_path / "backup")
        with contextlib.closing(Journal(tmp_path / "journal")) as journal:
            for work in (
                Work("A", 0, ("R",), now, now + 0.1, True),
                Work("B", 0, ("R",), now + 0.2, 0, False),
            ):
                for event in events_of(work):
                    journal.post(event)
        assert (states(), (tmp_path / "journal").stat().st_mode & 0o077) == (WORKED, 0)

        client.delete_site("cell")
        if is_restored:
            backups.restore(store, tmp_path / "backup")
        else:
            wait_until(lambda: time.time() > now + 1.5)
            client.create_site(CELL)
        assert states() == (WORKED if is_restored else dict.fromkeys("ABC", PlannedTask.PLANNED))
