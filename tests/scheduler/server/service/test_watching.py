"""What a site's watchers cost, counted in changes worked out and in time given back to other sites."""

import asyncio

import pytest

from cotakt.v1 import PlannedTask, ScheduleFilter, ScheduleSummary, WatchScheduleResponse
from cotakt_scheduler.server.service import watchers as watchers_module
from cotakt_scheduler.sites.plans import EVERYTHING, PublishedPlan
from tests.support.builder import assign


class CountedPlan(PublishedPlan):
    changes = 0

    def change_from(self, *arguments):
        self.changes += 1
        return super().change_from(*arguments)


def plan(version):
    tasks = {name: PlannedTask(assignment=assign(name, version, 99, name.lower())) for name in "AB"}
    return CountedPlan(ScheduleSummary(version=version), tasks)


def test_like_watchers_share_one_change_and_others_get_their_own():
    old, new = plan(1), plan(2)

    async def changes():
        watchers = watchers_module.Watchers(lambda: new)
        asked = [(old, EVERYTHING), (None, EVERYTHING), (old, ScheduleFilter(agent="b"))] * 100
        return await asyncio.gather(*(watchers.change(held, wanted, 0) for held, wanted in asked))

    sent = [WatchScheduleResponse.FromString(data).change for _, data in asyncio.run(changes())]
    assert [(each.reset, len(each.tasks)) for each in sent] == [(False, 2), (True, 2), (False, 1)] * 100
    assert new.changes == 3


def test_a_crowd_of_watchers_leaves_most_of_the_time_to_others(monkeypatch):
    class Clock:
        now = 0.0
        monotonic, thread_time = staticmethod(lambda: Clock.now), staticmethod(lambda: 0.0)

    async def sleep(seconds):
        Clock.now += max(seconds, 0)

    async def crowd():
        watchers = watchers_module.Watchers(lambda: plan(1 + int(Clock.now)))
        versions = [(await watchers.change(None, EVERYTHING, 9))[0].version for _ in range(1000)]
        waited = Clock.now
        await watchers.change(None, EVERYTHING, 0)
        assert Clock.now == waited  # A newcomer does not queue behind them.
        return versions

    monkeypatch.setattr(watchers_module, "time", Clock)
    monkeypatch.setattr(watchers_module, "_WRITE_SECONDS", 0.001)
    monkeypatch.setattr(asyncio, "sleep", sleep)
    versions = asyncio.run(crowd())
    assert Clock.now == pytest.approx(9, rel=0.01)  # For a second's work.
    assert (versions[0], versions[-1]) == (1, 9)
