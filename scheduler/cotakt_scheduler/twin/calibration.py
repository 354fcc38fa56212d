"""Adjusts what a log does not show directly, until a replay of the fitted period waits as long as the log.

In turn: the dispatch rule, the scale of the turnover, and the waits that need nobody. Each is changed only
where the difference is beyond chance.
"""

import copy
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cotakt.v1 import Agent, DispatchRule, Distribution, Scenario
from cotakt_scheduler.simulation.tuning import describe
from cotakt_scheduler.support.wording import listed, roughly
from cotakt_scheduler.twin import distributions
from cotakt_scheduler.twin.building import wait_of
from cotakt_scheduler.twin.evidence import Evidence
from cotakt_scheduler.twin.figures import RoleFinder
from cotakt_scheduler.twin.rosters import STEADY
from cotakt_scheduler.twin.simulated import Replica, activities_for, rule_of
from cotakt_scheduler.twin.traces import DAY, Period, Traces, id_of
from cotakt_sim.scenarios.distributions import mean_of

TASKS_FOR_RULE, LEAST_TASKS, MOST_TASKS = 2000, 4000, 9000  # In each try.
HELD_TASK = 2  # What a task counts as where jobs hold things, since those are slow to simulate.
BETTER = 0.9  # Another rule must leave at most this share of the difference.
UNEXPLAINED = 0.1  # A share of the time in the system that is worth a warning.
UNSEEN, CLOSE_ENOUGH, ROUNDS = 0.1, 0.03, 3
_KEYS = ["kind", "activity"]
_WEIGHED = (DispatchRule.WEIGHT_THEN_WAITING, DispatchRule.TARDINESS_COST)


class _Replays:
    """Runs of the last days of the fitted period, with the same luck for every scenario."""

    def __init__(self, scenario: Scenario, evidence: Evidence, least: int, most: int) -> None:
        if any(len(kind.holds) > 1 for kind in scenario.jobs):
            least, most = least // HELD_TASK, most // HELD_TASK
        days = math.ceil(most / len(evidence.tasks) * evidence.period.days)
        start = max(evidence.period.start, evidence.period.end - DAY * min(max(days, 7), 200))
        self.period, self.log = Period(start, evidence.period.end), evidence.traces
        # One case that is left over a night would otherwise outweigh a hundred others.
        self._longest = 1.5 * (evidence.cases["end"] - evidence.cases["arrival"]).quantile(0.99)
        self._replica = Replica(scenario, self.log, self.period, replay=True)
        self._runs = min(8, max(1, round(least / max(1, len(self.within(self.log.tasks))))))

    def within(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[self.period.has(table["arrival"])]

    def run(self, scenario: Scenario) -> list[Traces]:
        """None at all if the scenario cannot keep up."""
        self._replica.swamped_runs, runs = 0, []
        for number in range(self._runs):
            if not (run := self._replica.run(scenario, f"fit {number}")) or self._replica.swamped_runs:
                return []
            runs.append(run)
        return runs

    def stays(self, runs: list[Traces]) -> pd.DataFrame:
        cases = pd.concat([self.within(each.cases) for each in runs])
        return cases.assign(stay=(cases["end"] - cases["arrival"]).clip(upper=self._longest))

    def waits(self, runs: list[Traces]) -> pd.DataFrame:
        tasks = pd.concat([self.within(each.tasks) for each in runs])
        return (
            tasks.assign(wait=tasks["wait"].clip(upper=self._longest))
            .groupby(_KEYS)["wait"]
            .agg(["mean", "size"])
        )

    def shortfall(self, runs: list[Traces]) -> tuple[float, bool]:
        """How much longer the log's cases stay, and whether that is clear, with each day as one sample."""
        real, made = self.stays([self.log]), self.stays(runs)
        gap = real["stay"].mean() - made["stay"].mean()
        daily = [each["stay"].groupby(each["arrival"] // DAY).mean() for each in (real, made)]
        error = np.nan_to_num((daily[0] - daily[1]).sem())
        return gap, bool(abs(gap) > max(CLOSE_ENOUGH * real["stay"].mean(), error))


def with_measured_losses(
    given: Scenario, evidence: Evidence, finder: RoleFinder
) -> tuple[Scenario, list[str]]:
    """Gives a scenario the log's turnover and waits, where it states none. Also says what it added."""
    scenario, changes = copy.deepcopy(given), []
    for run in _Replays(scenario, evidence, 1, TASKS_FOR_RULE).run(scenario):
        teams = run.uses["who"].map(lambda who, run=run: run.performers[who].label)
        roles = finder.of(run).groupby(teams).agg(lambda own: own.mode()[0])
        for team in scenario.teams:
            if (gaps := evidence.turnovers.get(roles.get(team.id))) is not None and not team.HasField(
                "turnover"
            ):
                team.turnover.CopyFrom(distributions.fitted_roughly(gaps))
                changes.append(f"{team.id} loses {roughly(mean_of(team.turnover))} after each task.")
    tasks, activities = evidence.tasks, activities_for(scenario, evidence.traces)
    stay = (evidence.cases["end"] - evidence.cases["arrival"]).mean()
    for kind in scenario.jobs:
        of_kind = tasks[tasks["kind"] == id_of(kind.id)]
        for before, step in zip([None, *kind.steps], kind.steps, strict=False):
            own = of_kind if len(of_kind) else tasks
            wait = wait_of(own[own["activity"] == activities.get((kind.id, step.id))], stay)
            if wait and not (step.HasField("wait") or (before and before.HasField("then_wait"))):
                step.wait.CopyFrom(wait)
                changes.append(f"{kind.id} waits {roughly(mean_of(wait))} on average before {step.id}.")
    return scenario, changes


def calibrated(given: Scenario, evidence: Evidence, finder: RoleFinder) -> tuple[Scenario, list[str]]:
    """Also says what was changed."""
    scenario = _with_best_rule(given, evidence, finder)
    replays, changes = _Replays(scenario, evidence, LEAST_TASKS, MOST_TASKS), list[str]()
    if not (runs := replays.run(scenario)):
        lean = copy.deepcopy(scenario)
        for team in lean.teams:
            team.ClearField("turnover")
        if lean == scenario or not (runs := replays.run(scenario := lean)):
            return given, ["The model cannot keep up with the log's own arrivals, so it is not calibrated."]
    before = replays.stays(runs)["stay"].mean()
    gap, is_clear = replays.shortfall(runs)
    if is_clear and gap < 0 and (present := _without_absence(scenario)) != scenario:
        tried = replays.run(present)
        if tried and abs(replays.shortfall(tried)[0]) < -gap / 2:
            scenario, runs = present, tried
            changes.append(
                "Places that look empty now and then did not hold work up, so they are always filled."
            )
    scenario, runs = _with_best_turnover(scenario, runs, replays)
    queued = replays.stays(runs)["stay"].mean()
    for _ in range(ROUNDS):
        gap, is_clear = replays.shortfall(runs)
        if not is_clear or (changed := _with_waits(scenario, runs, replays)) == scenario:
            break
        if not (tried := replays.run(changed)) or abs(replays.shortfall(tried)[0]) >= abs(gap):
            break
        scenario, runs = changed, tried
    changes += _changes(given, scenario)
    real, after = (replays.stays(each)["stay"].mean() for each in ([replays.log], runs))
    if after - queued > UNEXPLAINED * real:
        changes.append(
            f"Those waits are {(after - queued) / real:.0%} of the time in the system, and no change of "
            "staff moves them. If they are really queues, as for set-ups that are not logged, what-ifs "
            "will show too small an effect."
        )
    result = f"{roughly(before)} before calibration and {roughly(after)} after" if changes else roughly(after)
    summary = (
        f"With the arrivals of {replays.period}, the mean time in the system, without extremes, is {result}"
    )
    rule = f"Work is given out most like this `rule`: {describe(scenario.rule)}."
    return scenario, [
        f"{summary}, against {roughly(real)} in the log.",
        *[rule] * bool(scenario.teams),
        *changes,
    ]


def _without_absence(given: Scenario) -> Scenario:
    """Someone who seems absent may have been idle, or covered for by somebody whom the log does not name."""
    scenario = copy.deepcopy(given)
    for team in scenario.teams:
        if 0 < team.people.absence <= 1 - STEADY:
            team.people.absence = 0
    return scenario


def _with_best_rule(given: Scenario, evidence: Evidence, finder: RoleFinder) -> Scenario:
    """Coordinate descent on the differences in each step's wait and each role's work."""
    best = copy.deepcopy(given)
    best.rule.CopyFrom(rule_of(given))
    if not (choices := list(_choices(best))):
        return best
    replays = _Replays(best, evidence, TASKS_FOR_RULE // 2, TASKS_FOR_RULE)

    def work(runs: list[Traces]) -> pd.Series:
        spent = [
            (each.uses["end"] - each.uses["start"])
            .groupby(finder.of(each)[replays.period.has(each.uses["start"])])
            .sum()
            for each in runs
        ]
        return pd.concat(spent, axis=1).fillna(0).mean(axis=1)

    real = replays.waits([replays.log])
    real_work, stay = work([replays.log]), replays.stays([replays.log])["stay"].sum()

    def difference(scenario: Scenario) -> float:
        if not (runs := replays.run(scenario)):
            return math.inf
        waits = replays.waits(runs)["mean"].reindex(real.index).fillna(0)
        # The rule shares the waiting out. How much there is of it is settled later.
        waits *= np.clip((real["mean"] @ real["size"]) / (waits @ real["size"] or 1), 0.8, 1.25)
        of_work = work(runs).sub(real_work, fill_value=0).abs().sum() / (real_work.sum() or 1)
        return float((waits - real["mean"]).abs() @ real["size"] / (stay or 1) + of_work)

    least = difference(best)
    for part, value in choices:
        tried = copy.deepcopy(best)
        setattr(tried.rule, part, value)
        if part == "priority":
            _set_weights(tried, given, evidence if value in _WEIGHED else None)
        if (own := difference(tried)) < BETTER * least:
            best, least = tried, own
    return best


def _choices(scenario: Scenario) -> Iterator[tuple[str, Any]]:
    """Those that can matter."""
    steps, rule = [step for kind in scenario.jobs for step in kind.steps], DispatchRule
    if any(len(step.modes) > 1 for step in steps):
        yield from (("way", each) for each in (rule.LEANEST, rule.ONLY_QUICKEST, rule.ONLY_LEANEST))
    skills = [set(team.each.skills) for team in scenario.teams if team.each.skills]
    if scenario.lists or not skills:
        return
    if any(one & other and len(one) != len(other) for one in skills for other in skills):
        yield "crew", rule.SPECIALIST
    if any(step.pausable for step in steps):
        yield "margin", 1
    if len(steps) > 1:
        yield from (("priority", each) for each in (rule.FIRST_COME, rule.SHORTEST, rule.LEAST_WORK_LEFT))
    if len(scenario.jobs) > 1:
        yield "priority", rule.WEIGHT_THEN_WAITING
    if any(step.HasField("due") for step in steps):
        yield "priority", rule.TARDINESS_COST


def _set_weights(scenario: Scenario, given: Scenario, evidence: Evidence | None) -> None:
    """Unless the weights are given, a kind weighs the more the less it queues for the same roles."""
    if any(kind.HasField("weight") for kind in given.jobs):
        return
    for kind in scenario.jobs:
        kind.ClearField("weight")
    if evidence:
        tasks = evidence.tasks.assign(queued=evidence.tasks["wait"] - evidence.tasks["unexplained"])
        tasks["usual"] = tasks.groupby("roles")["queued"].transform("mean")
        sums = tasks.groupby("kind")[["queued", "usual"]].sum() + 1
        queueing = sums["queued"] / sums["usual"]
        for kind in (kind for kind in scenario.jobs if id_of(kind.id) in queueing):
            kind.weight = min(10, round(queueing.max() / queueing[id_of(kind.id)]))


def _with_best_turnover(
    scenario: Scenario, runs: list[Traces], replays: _Replays
) -> tuple[Scenario, list[Traces]]:
    """Moves every team's turnover together, by the secant method on the logarithm of the mean stay.

    At -1 there is none. At 1, people lose half as much again, or a tenth of their usual task if that is more.
    """
    tries, real, uses = {0.0: (scenario, runs)}, replays.stays([replays.log])["stay"].mean(), runs[0].uses
    teams = [runs[0].performers[who].label for who in uses["who"]]
    lengths = (uses["end"] - uses["start"]).groupby(teams).median() if teams else {}

    def miss(level: float) -> float:
        return math.log((replays.stays(tries[level][1])["stay"].mean() + 1) / (real + 1))

    while len(tries) <= ROUNDS:
        best, *others = sorted(tries, key=lambda each: abs(miss(each)))
        gap, is_clear = replays.shortfall(tries[best][1])
        slope = (miss(best) - miss(others[0])) / (best - others[0]) if others else 0
        if not is_clear or (others and slope < 0.02):
            break
        step = -miss(best) / slope if others else math.copysign(min(0.6, 4 * abs(miss(best))), gap)
        level, moved = round(min(1.0, max(-1.0, best + step)), 2), copy.deepcopy(scenario)
        for team in moved.teams:
            mean, unseen = (
                mean_of(team.turnover),
                UNSEEN * lengths.get(team.id, 0) * (team.each.kind == Agent.HUMAN),
            )
            mean += level * (max(mean / 2, unseen) if level > 0 else mean)
            team.turnover.CopyFrom(distributions.with_mean(team.turnover, mean))
            if not mean_of(team.turnover):
                team.ClearField("turnover")
        if level in tries or moved == scenario:
            break
        if not (tried := replays.run(moved)):
            break
        tries[level] = moved, tried
    return tries[min(tries, key=lambda each: abs(miss(each)) + 0.02 * abs(each))]


def _with_waits(given: Scenario, runs: list[Traces], replays: _Replays) -> Scenario:
    """Shares the difference in the time in the system among the steps whose waits differ in that way."""
    scenario, gap = copy.deepcopy(given), replays.shortfall(runs)[0]
    made, real = replays.waits(runs), replays.waits([replays.log])
    totals = real.assign(mean=real["mean"] * real["size"]).groupby("activity").sum()
    by_kind, in_all = real["mean"], totals["mean"] / totals["size"]
    waits, visits = made["mean"], made["size"] / len(replays.stays(runs))
    activities, wanted = activities_for(scenario, replays.log), []
    for kind in scenario.jobs:
        for step in kind.steps:
            if (key := (id_of(kind.id), activities.get((kind.id, step.id)))) in waits:
                more = by_kind.get(key, in_all.get(key[1], waits[key])) - waits[key]
                if (more := max(more, -mean_of(step.wait))) * gap > 0:
                    wanted.append((step, key, more))
    total = sum(more * visits[key] for key, more in {key: more for _, key, more in wanted}.items())
    for step, _, more in wanted:
        mean = max(0.0, mean_of(step.wait) + more * min(1.5, gap / total))
        if abs(mean - mean_of(step.wait)) > 0.02 * abs(gap):
            step.wait.CopyFrom(distributions.with_mean(step.wait, mean))
            if not mean_of(step.wait):
                step.ClearField("wait")
    return scenario


def _changes(before: Scenario, after: Scenario) -> Iterator[str]:
    def named(pairs: list[tuple[Distribution, Distribution, str]]) -> list[str]:
        changes = sorted(
            ((mean_of(new) - mean_of(old), name) for old, new, name in pairs), key=lambda n: -abs(n[0])
        )
        return [f"{name} ({'+' if more > 0 else '-'}{roughly(more)})" for more, name in changes if more]

    if teams := named(
        [(a.turnover, b.turnover, b.id) for a, b in zip(before.teams, after.teams, strict=True)]
    ):
        yield f"For the queues to match, turnover is changed for {listed(teams)}."
    steps = [
        (old.wait, new.wait, f"{new.id} of {kind.id}")
        for earlier, kind in zip(before.jobs, after.jobs, strict=True)
        for old, new in zip(earlier.steps, kind.steps, strict=True)
    ]
    if waits := named(steps):
        yield f"With no cause that the log shows, the wait is changed before {listed(waits)}."
