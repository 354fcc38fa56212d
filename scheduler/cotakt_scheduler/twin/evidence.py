"""All that is measured in the part of a log that a model is fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cotakt.v1 import Agent
from cotakt_scheduler.formats.case_logs.log import Floats
from cotakt_scheduler.twin.arrivals import steady_period
from cotakt_scheduler.twin.changeovers import Changeover, changeovers_of
from cotakt_scheduler.twin.paces import Paces, paces_of
from cotakt_scheduler.twin.pathways import Pathway, pathway_of
from cotakt_scheduler.twin.roles import Staffing, staffing_of
from cotakt_scheduler.twin.rosters import Hours, roster_of, share_alike
from cotakt_scheduler.twin.seats import crews_by, headcount
from cotakt_scheduler.twin.traces import DAY, Period, Traces, far_too_long, weekday
from cotakt_scheduler.twin.waits import split_waits

LEAST_CASES, MOST_KINDS = 5, 40  # Rarer kinds are fitted together.
USUAL_CREW = 0.1  # An activity has a step for each number of people that does this share of it.


@dataclass
class Evidence:
    """`tasks` are those of the cases that arrive in the `period`. Beside the traces' columns and a pathway's
    they have `roles`, the seconds `worked` at a pace of 1 (NaN if not credible), whether their step `paused`,
    the `unexplained` part of the wait, and whether they are on equipment that `changes_over`.
    """

    traces: Traces
    period: Period
    days: Any  # Its open days, since 1970.
    staffing: Staffing
    rosters: dict[int, list[Hours]]  # Of the roles of people.
    pathways: list[Pathway]
    tasks: pd.DataFrame
    turnovers: dict[int, Floats]  # By role.
    paces: Paces
    changeovers: dict[int, Changeover]  # By role.

    @property
    def cases(self) -> pd.DataFrame:
        return self.traces.cases[self.period.has(self.traces.cases["arrival"])]


def common_kinds(traces: Traces) -> list[str]:
    counts = traces.cases["kind"][traces.whole.has(traces.cases["arrival"])].value_counts()
    return list(counts.index[counts >= min(LEAST_CASES, counts.max())][:MOST_KINDS])


def evidence_of(traces: Traces, *, with_paces: bool) -> Evidence:
    period, staffing = steady_period(traces.cases["arrival"], traces.whole), staffing_of(traces)
    days, uses = traces.open_days(period), staffing.uses
    tasks = traces.tasks.assign(off=0.0)
    rosters, uses["shift"] = {}, np.nan
    for number, own in uses.groupby("role"):
        if staffing.roles[number].kind == Agent.HUMAN:
            rosters[number], shift_of = roster_of(own, *_wanted_days(tasks, own, days))
            uses.loc[own.index, "shift"] = shift_of
            for shift, group in own.groupby(shift_of):
                off = rosters[number][shift].time_off(group["start"].to_numpy(), group["end"].to_numpy())
                off = pd.Series(off).groupby(group["task"].to_numpy()).max()
                tasks.loc[off.index, "off"] = np.maximum(tasks["off"][off.index], off)
    share_alike([each for own in rosters.values() for each in own])
    crews = crews_by(uses[uses["keeping"] < 0], "task")
    tasks["roles"] = [crews.get(each, ()) for each in tasks.index]
    changeovers = dict(changeovers_of(traces, uses))
    tasks["changes_over"] = tasks.index.isin(uses["task"][uses["role"].isin(changeovers)])
    tasks = tasks[period.has(tasks["arrival"]) & ~tasks["activity"].isin(traces.setups)]
    tasks["step"] = _steps(tasks, staffing)
    pathways = [pathway_of(kind, own) for kind, own in tasks.groupby("kind")]
    pathways.sort(key=lambda each: -each.tasks["case"].nunique())
    tasks = _with_time_worked(pd.concat([each.tasks for each in pathways]).sort_index())
    tasks["unexplained"], turnovers = split_waits(tasks, staffing, rosters)
    # Factors go by a task's type, which on such equipment is its kind of case.
    paces, factors = (
        paces_of(tasks, uses[uses["task"].isin(tasks.index[~tasks["changes_over"]])])
        if with_paces
        else (Paces(), 1)
    )
    tasks["worked"] /= factors
    return Evidence(traces, period, days, staffing, rosters, pathways, tasks, turnovers, paces, changeovers)


def _wanted_days(tasks: pd.DataFrame, uses: pd.DataFrame, days: Any) -> tuple[Any, Any]:
    """The days with some of a role's work, and those for which at least the weekday's median arrived."""
    own = tasks[["kind", "activity", "arrival", "start"]].merge(uses[["kind", "activity"]].drop_duplicates())
    is_wanted = pd.Series(np.isin(days, own["start"] // DAY))
    days = days[is_wanted | (is_wanted.groupby(weekday(days)).transform("mean") < 0.4)]
    arrived = (own["arrival"] // DAY).value_counts().reindex(days, fill_value=0)
    return days, days[arrived >= arrived.groupby(weekday(days)).transform("median")]


def _steps(tasks: pd.DataFrame, staffing: Staffing) -> pd.Series:
    """A rule would always choose the smaller crew, so each usual size of crew is a branch."""
    counts = {crew: headcount(crew, staffing.roles) for crew in set(tasks["roles"])}
    people = tasks["roles"].map({crew: 0 if robots else own for crew, (own, robots) in counts.items()}.get)
    steps = tasks["activity"].copy()
    for (_, activity), own in people[people > 0].groupby([tasks["kind"], tasks["activity"]]):
        sizes = own.value_counts()
        for size in sizes.index[sizes >= max(5, USUAL_CREW * len(own))][1:]:
            steps[own.index[own == size]] = f"{activity}-by-{size}"
    return steps


def _with_time_worked(tasks: pd.DataFrame) -> pd.DataFrame:
    """A step pauses if its tasks that span time off are as long as the others without that time."""
    elapsed, groups, spans = tasks["end"] - tasks["start"], [tasks["kind"], tasks["step"]], tasks["off"] > 0
    net = (elapsed - tasks["off"]).where(spans).groupby(groups).transform("median")
    usual = elapsed.mask(spans).groupby(groups).transform("median")
    paused = ~(net < 0.7 * usual) & (spans.groupby(groups).transform("mean") >= 0.01)
    worked = elapsed - tasks["off"] * paused
    return tasks.assign(paused=paused, worked=worked.mask(far_too_long(worked, groups)))
