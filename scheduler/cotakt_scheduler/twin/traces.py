"""A log as tables of tasks and cases, with the period in which its cases are whole."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cotakt_scheduler.formats.case_logs.log import Performer, moment

MINUTE, HOUR, DAY, WEEK = 60, 3600, 86_400, 604_800
REST = 7 * HOUR  # Someone who has had no work for so long has been off duty.
NEARLY_ALL = 0.98
NAMED = 0.2  # An activity needs a crew if this share of its tasks name one.
BUSY_DAY = 7  # Arrivals. A day with none where so many are usual is a holiday, and not chance.
_LONGEST_ID = 60


class Period(NamedTuple):
    """On the site's clock, without its end."""

    start: float
    end: float

    @property
    def days(self) -> int:
        return math.ceil((self.end - self.start) / DAY)

    def has(self, times: Any) -> Any:
        return (times >= self.start) & (times < self.end)

    def __str__(self) -> str:
        return f"{moment(self.start).date()} to {moment(self.end - 1).date()}"


def weekday(days: Any) -> Any:
    """Of days since 1970, from 1 for Monday."""
    return (days + 3) % 7 + 1


def id_of(label: str, otherwise: str = "other") -> str:
    """An id that `--set` can name."""
    return re.sub(r"[\W_]+", "-", label.casefold())[:_LONGEST_ID].strip("-") or otherwise


def unused(name: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    return next(
        each for n in range(1, len(taken) + 2) if (each := f"{name}-{n}" if n > 1 else name) not in taken
    )


def with_ids(rows: pd.DataFrame) -> pd.DataFrame:
    """With ids for its kinds and activities. Labels that differ keep different ids."""

    def ids(labels: pd.Series, otherwise: str) -> pd.Series:
        named: dict[str, str] = {}
        taken: dict[str, list[str]] = {}
        for label in sorted(filter(None, labels.unique())):
            alike = taken.setdefault(name := id_of(label, otherwise), [])
            alike.append(named.setdefault(label, unused(name, alike)))
        return labels.map(named | {"": ""}).astype(object)

    return rows.assign(kind=ids(rows["kind"], "case"), activity=ids(rows["activity"], "step"))


@dataclass
class Traces:
    """`tasks` is in the order of cases and then of starts. Beside a log's columns it has `ready`, which is
    when the case's work before it ended, and `wait`. `uses` has a row for each performer of each task.
    """

    tasks: pd.DataFrame
    cases: pd.DataFrame
    uses: pd.DataFrame
    performers: list[Performer]
    has_arrivals: bool
    is_booked: bool
    unstarted: set[str]  # The activities whose starts are mostly estimated.
    left_open: int  # The tasks whose ends were evidently logged late, and are estimated.
    setups: frozenset[
        str
    ]  # Activities that change a machine over. They take crews, but are no steps of a case.

    @cached_property
    def span(self) -> Period:
        return Period(self.tasks["start"].min(), self.tasks["end"].max())

    @cached_property
    def usual_length(self) -> float:
        """What nearly all cases end within, by those that the log had time to follow."""
        early = self.cases[self.cases["arrival"] <= self.cases["arrival"].median()]
        return float((early["end"] - early["arrival"]).quantile(NEARLY_ALL))

    @cached_property
    def usual_pause(self) -> float:
        """Nearly no case goes longer without ending a task."""
        pauses = self.tasks.groupby("case")["end"].diff().groupby(self.tasks["case"]).max()
        return float(np.nan_to_num(pauses.quantile(NEARLY_ALL)))

    @cached_property
    def whole(self) -> Period:
        """The days whose arrivals are in the log from their first task to their last.

        Cases are chosen by when they arrive. To choose those that end in time would favour the short ones.
        """
        start, end = self.span
        first = start + (0 if self.has_arrivals else min(self.usual_pause, (end - start) / 5))
        last = end - min(self.usual_length, (end - start) / 3)
        days = Period(math.ceil(first / DAY) * DAY, last // DAY * DAY)
        return days if days.days >= 3 else Period(start // DAY * DAY, math.ceil(end / DAY) * DAY)

    @cached_property
    def closed_days(self) -> list[int]:
        """Days since 1970 with no arrival, though such a day of the week has many."""
        days = np.arange(self.span.start // DAY + 1, self.span.end // DAY, dtype=int)
        counts = (self.cases["arrival"] // DAY).value_counts().reindex(days, fill_value=0)
        usual = counts.groupby(weekday(days)).transform("median")
        return [int(day) for day in days[(counts == 0) & (usual >= BUSY_DAY)]]

    def open_days(self, period: Period) -> Any:
        return np.setdiff1d(
            np.arange(period.start // DAY, math.ceil(period.end / DAY), dtype=int), self.closed_days
        )


def traces_of(rows: pd.DataFrame, *, is_booked: bool = False, setups: frozenset[str] = frozenset()) -> Traces:
    """`rows` are those of a `CaseLog`, with ids."""
    tasks = rows.assign(case=pd.factorize(rows["case"])[0]).reset_index(drop=True)
    tasks["arrival"] = tasks.groupby("case")["arrival"].transform("min")
    codes, crews = pd.factorize(tasks["crew"].to_numpy())
    numbers: dict[Performer, int] = {}
    seats = [
        (code, numbers.setdefault(each, len(numbers))) for code, crew in enumerate(crews) for each in crew
    ]
    seated = pd.DataFrame(seats, columns=["crew", "who"], dtype=int)
    tasks["crew"], lacks_start = codes, tasks["start"].isna()
    unstarted = lacks_start.groupby(tasks["activity"]).mean()
    if lacks_start.any():
        tasks["start"] = tasks["start"].fillna(_estimated_starts(tasks, seated))
    tasks = tasks.sort_values(["case", "start", "end"], kind="stable", ignore_index=True)
    usual = (tasks["end"] - tasks["start"]).groupby([tasks["kind"], tasks["activity"]]).transform("median")
    left_open = _left_open(tasks, seated)
    tasks["end"] = tasks["end"].mask(left_open, tasks["start"] + usual)
    is_setup = tasks["activity"].isin(setups)
    is_setup &= ~is_setup.groupby(tasks["case"]).transform("all")
    by_case, has_arrivals = tasks[~is_setup].groupby("case"), bool(tasks["arrival"].notna().mean() > 0.5)
    cases = by_case.agg(arrival=("arrival", "first"), start=("start", "min"), end=("end", "max"))
    cases["booked"] = cases["arrival"].fillna(cases["start"])
    cases["arrival"] = cases["booked"].clip(upper=cases["start"])
    kinds = tasks["kind"].where(tasks["kind"] != "").groupby(tasks["case"]).first()
    cases["kind"] = kinds.fillna("other" if kinds.notna().any() else "case")
    for name in "arrival", "kind":
        tasks[name] = cases[name].to_numpy()[tasks["case"]]
    tasks["ready"] = _ready(tasks[~is_setup]).reindex(tasks.index).fillna(tasks["start"])
    tasks["wait"] = tasks["start"] - tasks["ready"]
    uses = (
        tasks[["crew", "case", "start", "end"]].reset_index(names="task").merge(seated).drop(columns="crew")
    )
    estimated = set(unstarted.index[unstarted > 0.5])
    return Traces(
        tasks, cases, uses, list(numbers), has_arrivals, is_booked, estimated, int(left_open.sum()), setups
    )


def is_unnamed(tasks: pd.DataFrame, uses: pd.DataFrame) -> pd.Series:
    """The tasks that name no performer, though their activity evidently needs one."""
    named = pd.Series(tasks.index.isin(uses["task"]), tasks.index)
    return ~named & (named.groupby(tasks["activity"]).transform("mean") >= NAMED)


def far_too_long(lengths: pd.Series, groups: Any) -> pd.Series:
    """Beyond Tukey's far fence for the logarithms, and several times the usual."""
    logs = np.log1p(lengths)
    low, high = (logs.groupby(groups).transform("quantile", each) for each in (0.25, 0.75))
    return (logs > high + 3 * (high - low)) & (logs > high + math.log(4)) & (lengths > HOUR)


def _left_open(tasks: pd.DataFrame, seated: pd.DataFrame) -> pd.Series:
    """Tasks that are far too long, and during which their case or their crew went on to other work."""
    is_long = far_too_long(tasks["end"] - tasks["start"], [tasks["kind"], tasks["activity"]])
    if not is_long.any():
        return is_long
    uses = tasks[["crew", "start"]].reset_index(names="task").merge(seated).sort_values("start")
    crew_next = uses.groupby("who")["start"].shift(-1).groupby(uses["task"]).max().reindex(tasks.index)
    return is_long & (np.fmin(crew_next, tasks.groupby("case")["start"].shift(-1)) < tasks["end"] - HOUR / 2)


def _ready(tasks: pd.DataFrame) -> pd.Series:
    """The latest end before each start in its case, or else its arrival. Overlapping tasks have no wait."""
    latest = tasks.groupby("case")["end"].cummax().groupby(tasks["case"]).shift()
    return latest.fillna(tasks["arrival"]).clip(upper=tasks["start"])


def _estimated_starts(tasks: pd.DataFrame, seated: pd.DataFrame) -> pd.Series:
    """A task starts once its case and its crew are both free, unless it would then be far longer than usual.

    The usual length is that of the tasks for which the case had to wait for the crew.
    """
    order = tasks.sort_values("end", kind="stable")
    case_free = order.groupby("case")["end"].shift().fillna(order["arrival"]).reindex(tasks.index)
    uses = order[["crew", "end"]].reset_index(names="task").merge(seated)
    crew_free = uses.groupby("who")["end"].shift().groupby(uses["task"]).max().reindex(tasks.index)
    room = (tasks["end"] - np.fmax(case_free, crew_free)).clip(lower=0)
    queued, activity = room.where((crew_free > case_free) & (room < REST)), tasks["activity"]
    usual = (
        queued.groupby(activity).transform("median").where(queued.groupby(activity).transform("count") >= 5)
    )
    usual = usual.fillna(room.groupby(activity).transform("quantile", 0.25))
    length = room.where(room <= 2.5 * usual, usual).where(tasks["crew"].isin(seated["crew"]), 0)
    return tasks["end"] - length.fillna(0).round()
