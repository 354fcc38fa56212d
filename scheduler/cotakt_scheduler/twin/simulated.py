"""Runs a scenario over a period of a log, and gives the log that its site would have written."""

import contextlib
import copy
import math
import re
from collections import Counter
from random import Random

import numpy as np
import pandas as pd

from cotakt.v1 import Agent, DispatchRule, Scenario
from cotakt_scheduler.formats.case_logs.log import Performer, frame, off_clock, on_clock
from cotakt_scheduler.simulation.rule import RulePolicy
from cotakt_scheduler.simulation.run_log import work_log
from cotakt_scheduler.support.garbage_collection import collection_paused
from cotakt_scheduler.twin.building import FIRST_COME
from cotakt_scheduler.twin.traces import DAY, WEEK, Period, Traces, id_of, traces_of
from cotakt_sim.world.running import World

MOST_DAYS = 300
_SUFFIX = re.compile(r"(-by)?-\d+$")  # What tells the fitted steps of one activity apart.
SWAMPED = 4  # A run is stopped once the tasks that wait are this many times the log's most open cases.


class _StoppedError(Exception):
    pass


def rule_of(scenario: Scenario) -> DispatchRule:
    """What a scenario leaves open is first come, first served: a log's site has no tuned rule."""
    rule = copy.deepcopy(FIRST_COME)
    rule.MergeFrom(scenario.rule)
    return rule


def kinds_for(scenario: Scenario, labels: pd.Series) -> pd.Series:
    """The scenario's kind for each of a log's cases. NaN where it has none of that name, and no "other"."""
    ids = {id_of(kind.id): kind.id for kind in scenario.jobs}
    rest = ids.get("other") or (scenario.jobs[0].id if len(ids) == 1 else None)
    return labels.map({label: ids.get(label, rest) for label in labels.unique()})


class Replica:
    """Runs from before the period, so that the site is as full as it should be, until its cases are done."""

    def __init__(self, scenario: Scenario, log: Traces, period: Period, *, replay: bool) -> None:
        self._log, self._zone = log, scenario.site.time_zone
        lead = DAY * math.ceil(1.5 * log.usual_length / DAY)
        start = period.start - min(lead, 100 * DAY)
        start = max(start, log.cases["arrival"].min() // DAY * DAY) if replay else start
        own = on_clock([scenario.site.start_time.seconds], self._zone)[0]
        # A scenario that is dated for this period keeps its dates, as for deliveries and leave.
        is_dated = (
            min(start, log.span.start) - WEEK <= own <= period.start and period.end - own <= MOST_DAYS * DAY
        )
        self._start = own if is_dated else start
        self._end = min(log.span.end, period.end + lead, self._start // DAY * DAY + MOST_DAYS * DAY)
        self._end = max(self._end, period.end)
        self._cases = self._replayed(scenario) if replay else None
        open_cases = np.arange(len(log.cases)) - np.searchsorted(
            np.sort(log.cases["end"]), np.sort(log.cases["arrival"])
        )
        self._most_waiting = SWAMPED * (10 + open_cases.max())
        self.swamped_runs = 0

    def run(self, scenario: Scenario, seed: int | str) -> Traces | None:
        """None if no work was done."""
        scenario, end = self._dated(scenario), off_clock([self._end], self._zone)[0]

        def watch(_: float) -> None:
            self.swamped_runs += (is_swamped := len(world.floor.ready) > self._most_waiting)
            if is_swamped or world.floor.now > end:
                raise _StoppedError

        with collection_paused():
            world = World(scenario, seed)
            with contextlib.suppress(_StoppedError):
                world.run(RulePolicy(rule_of(scenario)), watch)
            rows = self._rows(world, scenario)
        return traces_of(rows, setups=self._log.setups) if len(rows) else None

    def _dated(self, given: Scenario) -> Scenario:
        scenario = copy.deepcopy(given)
        scenario.site.start_time.FromSeconds(int(off_clock([self._start], self._zone)[0]))
        scenario.days = min(MOST_DAYS, Period(self._start // DAY * DAY, self._end).days)
        scenario.ClearField("stop_after")
        if self._cases is not None:
            scenario.ClearField("lists")
            for kind in scenario.jobs:
                kind.ClearField("arrivals")
                kind.ClearField("cases")
                for time, agents in self._cases.get(kind.id, ()):
                    kind.cases.add(time={"seconds": time}, agents=agents)
        return scenario

    def _replayed(self, scenario: Scenario) -> dict[str, list[tuple[int, dict[str, str]]]]:
        """Each case's arrival, and its room if it was on a list. Unknown kinds follow the scenario's mix."""
        log, lists = self._log, {each.id: dict(each.agents) for each in scenario.lists}
        cases = log.cases[Period(self._start, self._end).has(log.cases["arrival"])]
        kinds = kinds_for(scenario, cases["kind"])
        if (unknown := kinds.isna()).any():
            mix = Counter(kinds.dropna()) if unknown.mean() < 0.5 else _mix(scenario)
            kinds[unknown] = Random(0).choices(list(mix), list(mix.values()), k=unknown.sum())
        names = {at: id_of(each.name) for at, each in enumerate(log.performers) if each.kind != Agent.HUMAN}
        rooms = log.uses["who"].map({at: name for at, name in names.items() if name in lists}).dropna()
        room_of = rooms.groupby(log.uses["case"]).first()
        found: dict[str, list[tuple[int, dict[str, str]]]] = {}
        for case, kind, time in zip(cases.index, kinds, off_clock(cases["arrival"], self._zone), strict=True):
            found.setdefault(kind, []).append((int(time), lists.get(room_of.get(case), {})))
        return found

    def _rows(self, world: World, scenario: Scenario) -> pd.DataFrame:
        """They say no more than the real log does, so that both are measured alike."""
        done, log = work_log(world), self._log
        staff = {each.id: Performer(each.id, each.kind, each.team) for each in done.staff}
        activities, crews = activities_for(scenario, log), dict[tuple[str, ...], tuple[Performer, ...]]()
        records, setup = [], min(log.setups, default="")
        for case in done.cases:
            for step in (step for step in (*case.steps, *case.setups) if step.end):
                if (names := (*step.agents, *step.equipment)) not in crews:
                    crews[names] = tuple(
                        staff.get(each) or Performer(each, Agent.EQUIPMENT) for each in names
                    )
                is_setup = step in case.setups
                if activity := setup if is_setup else activities.get((case.pathway, step.step)):
                    records.append(
                        (
                            case.id,
                            id_of(case.pathway),
                            activity,
                            case.arrival,
                            step.start,
                            step.end,
                            crews[names],
                        )
                    )
        rows = pd.DataFrame(records, columns=["case", "kind", "activity", "arrival", "start", "end", "crew"])
        for name in "arrival", "start", "end":
            rows[name] = on_clock(rows[name], self._zone)
        rows = rows[(rows["end"] <= self._end) & ~(rows["arrival"] // DAY).isin(log.closed_days)]
        rows["start"] = rows["start"].mask(rows["activity"].isin(log.unstarted))
        return frame(**(rows if log.has_arrivals else rows.drop(columns="arrival")))


def activities_for(scenario: Scenario, log: Traces) -> dict[tuple[str, str], str]:
    """The log's activity for each kind's steps that it has, by their ids or else their types."""
    known = set(log.tasks["activity"].unique())
    return {
        (kind.id, step.id): name
        for kind in scenario.jobs
        for step in kind.steps
        for name in map(
            id_of, (step.type or step.id, _SUFFIX.sub("", step.id) * (step.type == kind.id), step.id)
        )
        if name in known
    }


def _mix(scenario: Scenario) -> Counter[str]:
    world = World(scenario, "mix")
    return Counter({kind.id: 1e-9 for kind in scenario.jobs}) + Counter(
        {work.job: work.kind for work in world.works}.values()
    )
