"""The names of measures, with their labels, units and ranges.

A name is a plain measure, such as `flow_time_p90`, after any groups that it is confined to, as in
`shift/night/milestone/treatment/service_level`. A share that is a ratio of counts has them beside it.
"""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

GROUPS = ("shift", "pathway", "milestone", "team", "activity", "job")


class Measure(NamedTuple):
    label: str  # With its unit, and without its groups.
    unit: str = ""
    low: float = 0
    high: float = math.inf
    lower_is_better: bool | None = None  # None where neither is.
    groups: tuple[tuple[str, str], ...] = ()  # Each kind and id.


def _less(label: str, unit: str = "") -> Measure:
    return Measure(label, unit, lower_is_better=True)


def _percent(label: str, lower_is_better: bool | None = None) -> Measure:
    return Measure(label, "%", high=100, lower_is_better=lower_is_better)


_PLAIN = {
    "cost": _less("Cost (weighted hours)", "h"),
    "cost_in_window": _less("Cost of the jobs in the window", "h"),
    "cost_after_first_week": _less("Cost after the first week", "h"),
    "wages": _less("Wages"),
    "money": _less("Money spent"),
    "money_per_job": _less("Money spent on a job"),
    "service_level": _percent("Service level (%)", False),
    "time": _less("Time from arrival (min)", "min"),
    "on_time": _percent("Due times met (%)", False),
    "jobs_on_time": _percent("Jobs with every due time met (%)", False),
    "lateness": _less("Mean lateness (min)", "min"),
    "earliness": _less("Mean earliness (min)", "min"),
    "skipped": _less("Jobs skipped"),
    "flow_time": _less("Time in the system (min a job)", "min"),
    "time_to_start": _less("Until the first step (min a job)", "min"),
    "waiting": _less("Waiting when ready (min a task)", "min"),
    "step_wait": _less("Wait since the last step (min a task)", "min"),
    "duration": Measure("Length (min a task)", "min"),
    "jobs": Measure("Jobs that arrived"),
    "throughput": Measure("Jobs done a calendar day", lower_is_better=False),
    "open_jobs": _less("Jobs still open at the end"),
    "work_left": _less("Work left at the end (standard h)", "h"),
    "makespan": _less("Until all is done (h)", "h"),
    "utilisation": _percent("Busy (% of hours)"),
    "people_utilisation": _percent("People busy (% of hours)"),
    "robot_utilisation": _percent("Robots busy (% of people's hours)"),
    "equipment_utilisation": _percent("Equipment in use (% of people's hours)"),
    "unfairness": Measure("Busiest less least busy (points)", "points", high=100, lower_is_better=True),
    "overtime": _less("Overtime (min a calendar day)", "min"),
    "set_ups": _less("Set-ups with a setter (h)", "h"),
    "charging": Measure("Charging (h)", "h"),
    "seat_changes": _less("Seats that changed hands"),
    "duration_error": _less("Error of planned lengths (%)", "%"),
    "promises": Measure("Due times promised at about 90%"),
    "promised": _percent("Mean chance promised (%)"),
    "promises_kept": _percent("Of those, met (%)", False),
    "plans": Measure("Plans made"),
    "tasks": Measure("Tasks done"),
    "unfinished": _less("Tasks never done"),
    "limits_missed": _less("Hard time limits missed"),
    "violations": _less("Safety rules broken"),
}
_COUNTS = {"met": "number met", "of": "number in all"}
_ORDER = {name: number for number, name in enumerate(_PLAIN)}
_NAME = re.compile(
    rf"(?P<groups>(?:(?:{'|'.join(GROUPS)})/[^/]*/)*)"
    r"(?P<plain>[a-z_]*?)(?:_p(?P<percent>\d+))?/?(?P<count>\b(?:met|of))?"
)
MEASURES = {name: each.label for name, each in _PLAIN.items()}


def prefix(kind: str, name: str) -> str:
    """What the names of a group's measures begin with."""
    return f"{kind}/{name.replace('%', '%25').replace('/', '%2F')}/"


def described(name: str) -> Measure:
    """A name that is not a factory's or hospital's is its own label."""
    if not (match := _NAME.fullmatch(name)) or not (plain := _PLAIN.get(match["plain"] or "service_level")):
        return Measure(name, low=-math.inf)
    words = match["groups"].split("/")
    groups = tuple(zip(words[:-1:2], map(unquote, words[1::2]), strict=True))
    title = plain.label.partition(" (")[0]
    if match["count"]:
        return Measure(f"{title}, {_COUNTS[match['count']]}", groups=groups)
    if match["percent"]:
        return plain._replace(
            label=f"{title}, {_percentile(int(match['percent']))} ({plain.unit})", groups=groups
        )
    return plain._replace(groups=groups)


def in_order(names: Iterable[str]) -> list[str]:
    """The whole site's first, the most important first, and then each group's."""

    def rank(name: str) -> tuple[object, ...]:
        if not (match := _NAME.fullmatch(name)):
            return ([(len(GROUPS), name)],)
        groups = [(GROUPS.index(kind), each) for kind, each in described(name).groups]
        plain = _ORDER.get(match["plain"] or "service_level", len(_ORDER))
        return groups, plain, match["count"] or "", int(match["percent"] or 0)

    return sorted(names, key=rank)


def _percentile(percent: int) -> str:
    ending = "th" if 10 < percent < 14 else {1: "st", 2: "nd", 3: "rd"}.get(percent % 10, "th")
    return "median" if percent == 50 else f"{percent}{ending} percentile"
