"""The figures by which a model and a log are compared. The same code measures both."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from cotakt.v1 import Agent
from cotakt_scheduler.formats.case_logs.log import Floats, Performer
from cotakt_scheduler.twin.roles import Staffing, cases_at_once
from cotakt_scheduler.twin.rosters import stints_of
from cotakt_scheduler.twin.traces import DAY, REST, Period, Traces, is_unnamed

SECONDS, SHARE, COUNT = "seconds", "share", "count"
# The label and the unit of each measure. A label's {} is the kind of case, the activity or the role.
MEASURES = {
    "arrivals": ("Cases that arrive a day", COUNT),
    "throughput": ("Cases done a day", COUNT),
    "stay": ("Time in the system, mean", SECONDS),
    "stay_p50": ("Time in the system, median", SECONDS),
    "stay_p90": ("Time in the system, 90th percentile", SECONDS),
    "waiting": ("Waiting in a case, mean", SECONDS),
    "people": ("Utilisation of people", SHARE),
    "equipment": ("Utilisation of equipment", SHARE),
    "day_p50": ("Length of a room's day, median", SECONDS),
    "day_p90": ("Length of a room's day, 90th percentile", SECONDS),
    "time_to": ("Time to {}, median", SECONDS),
    "wait": ("Wait before {}, mean", SECONDS),
    "duration": ("Length of {}, mean", SECONDS),
    "visits": ("Times that a case has {}", COUNT),
    "kind_stay": ("Time in the system for {}, mean", SECONDS),
    "utilisation": ("Utilisation of {}", SHARE),
}


class Key(NamedTuple):
    measure: str
    of: str = ""

    @property
    def label(self) -> str:
        return MEASURES[self.measure][0].format(self.of)

    @property
    def unit(self) -> str:
        return MEASURES[self.measure][1]


class RoleFinder:
    """Finds the role of a performer in any log: by its name, by its team, or else by its work."""

    def __init__(self, traces: Traces, staffing: Staffing) -> None:
        self.roles = staffing.roles
        self._named = {
            traces.performers[each]: n for n, role in enumerate(self.roles) for each in role.members
        }
        self._work = _work_of(traces).groupby(lambda who: self._named[traces.performers[who]]).sum()
        self.teams: dict[str, int] = {}  # Those that are known.

    def of(self, traces: Traces) -> pd.Series:
        """The index of the role of each use, or -1 where no role does such work."""
        work = _work_of(traces).reindex(columns=self._work.columns, fill_value=0)
        likeness = work.to_numpy(float) @ (self._work.T / np.linalg.norm(self._work, axis=1)).to_numpy(float)
        found = {
            who: self._role(traces.performers[who], own)
            for who, own in zip(work.index, likeness, strict=True)
        }
        return traces.uses["who"].map(found)

    def _role(self, performer: Performer, likeness: Floats) -> int:
        if (known := self._named.get(performer, self.teams.get(performer.label))) is not None:
            return known
        is_alike = [(role.kind == Agent.HUMAN) == (performer.kind == Agent.HUMAN) for role in self.roles]
        is_named = [f"-{role.id}-" in f"-{performer.label.lower() or performer.name}-" for role in self.roles]
        scores = likeness * is_alike * (1 + np.array(is_named))
        return int(scores.argmax()) if scores.any() else -1


def _work_of(traces: Traces) -> pd.DataFrame:
    """How often each performer did each activity, in all and for each kind of case."""
    uses = traces.uses.join(traces.tasks[["kind", "activity"]], on="task")
    both = pd.concat([uses, uses.assign(kind="")])
    return both.groupby(["who", "kind", "activity"]).size().unstack([1, 2], fill_value=0)


class Gauge:
    """Measures any log over one period of the real one."""

    def __init__(self, log: Traces, period: Period, finder: RoleFinder) -> None:
        self._period, self._finder, self._is_booked = period, finder, log.is_booked
        self._days = max(1, len(log.open_days(period)))
        tasks = log.tasks[period.has(log.tasks["start"])].sort_values("start")
        gaps = (tasks["start"] - tasks["end"].cummax().shift()).clip(lower=0)
        self._open_seconds = (
            min(tasks["end"].max(), period.end) - tasks["start"].min() - gaps[gaps >= REST].sum()
        )

    def figures(self, traces: Traces) -> dict[Key, float]:
        found = dict([*self._of_cases(traces), *self._of_roles(traces)])
        return {key: float(value) for key, value in found.items() if np.isfinite(value)}

    def _of_cases(self, traces: Traces) -> Iterator[tuple[Key, float]]:
        period, every = self._period, traces.cases
        cases, tasks = (each[period.has(each["arrival"])] for each in (every, traces.tasks))
        stay = cases["end"] - cases["arrival"]
        yield Key("arrivals"), len(cases) / self._days
        yield Key("throughput"), period.has(every["end"]).sum() / self._days
        yield from ((Key("stay"), stay.mean()), (Key("stay_p50"), stay.median()))
        yield Key("stay_p90"), stay.quantile(0.9)
        yield Key("waiting"), tasks.groupby("case")["wait"].sum().mean()
        for name, own in tasks.groupby("activity"):
            firsts = own.drop_duplicates("case")
            yield Key("time_to", name), (firsts["start"] - firsts["arrival"]).median()
            yield Key("wait", name), own["wait"].mean()
            yield Key("duration", name), (own["end"] - own["start"]).mean()
            yield Key("visits", name), len(own) / len(cases)
        yield from (
            (Key("kind_stay", kind), mean) for kind, mean in stay.groupby(cases["kind"]).mean().items()
        )

    def _of_roles(self, traces: Traces) -> Iterator[tuple[Key, float]]:
        """People's time is from their first task of a shift to their last, and equipment's the open hours."""
        if not (self._finder.roles and len(traces.uses)):
            return
        uses = traces.uses.assign(
            role=self._finder.of(traces), activity=traces.tasks["activity"][traces.uses["task"]].to_numpy()
        )
        # Each named task stands in for its share of those that name nobody.
        named = 1 - is_unnamed(traces.tasks, traces.uses).groupby(traces.tasks["activity"]).mean()
        uses["weight"] = 1 / uses["activity"].map(named)
        uses = uses[self._period.has(uses["start"]) & (uses["role"] >= 0)]
        totals, days = {"people": np.zeros(2), "equipment": np.zeros(2)}, []
        for number, own in uses.groupby("role"):
            role = self._finder.roles[number]
            stints, stint_of = stints_of(own)
            if role.kind == Agent.HUMAN:
                busy = (np.minimum(own["end"], stint_of.map(stints["end"])) - own["start"]) @ own["weight"]
                offered = (stints["end"] - stints["start"]).sum()
            else:
                busy, offered = (
                    (own["end"] - own["start"]).clip(upper=DAY) @ own["weight"],
                    own["who"].nunique() * self._open_seconds,
                )
                days.append(stints["end"] - stints["start"])
            if offered := offered * cases_at_once(own, role.kind):
                totals["people" if role.kind == Agent.HUMAN else "equipment"] += busy, offered
                yield Key("utilisation", role.id), busy / offered
        yield from ((Key(name), busy / offered) for name, (busy, offered) in totals.items() if offered)
        if self._is_booked and days:
            yield from ((Key(f"day_p{each}"), pd.concat(days).quantile(each / 100)) for each in (50, 90))
