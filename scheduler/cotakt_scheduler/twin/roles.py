"""Groups a log's performers into roles by the work that they do, and finds what cases keep to themselves."""

import heapq
import os
import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from cotakt.v1 import Agent
from cotakt_scheduler.formats.case_logs.log import Floats
from cotakt_scheduler.twin.traces import HOUR, Traces, id_of, unused

DIFFERENT = 0.06  # The share of one's work that the other never does, beyond chance.
OCCASIONAL = 0.01  # A role with less of the work of its sort, and few tasks, joins the nearest other.
FEW_TASKS, MOST_ROLES = 30, 60
NEARLY_ALWAYS = 0.9
_OVERLAP = 120  # Seconds. Less is a slip in logging.


@dataclass
class Role:
    id: str  # Never a person's name.
    kind: int
    members: list[int]  # Indices of performers.
    label: str  # What the log calls them, if it does.
    at_once: int = 1  # The cases that a member can have in hand.


class Keeping(NamedTuple):
    """Cases of a kind keep a piece of equipment from one activity to another."""

    kind: str
    first: str
    last: str


@dataclass
class Staffing:
    """`uses` are those of the traces, with each one's `role`, and the index of its `keeping` or -1.

    `spells` has one row for each time that a performer was taken up, by a task or for a whole keeping. Its
    `unit` is the performer, or one of the places of a performer who has several cases at once.
    """

    roles: list[Role]
    keepings: list[Keeping]
    uses: pd.DataFrame
    spells: pd.DataFrame


def staffing_of(traces: Traces) -> Staffing:
    uses = traces.uses.join(traces.tasks[["kind", "activity"]], on="task")
    roles = _roles(traces, uses) if len(uses) else []
    role_of = np.zeros(len(traces.performers), int)
    for number, role in enumerate(roles):
        role_of[role.members] = number
    uses["role"] = role_of[uses["who"]]
    keepings = _keepings(traces, uses)
    kept = uses["keeping"] >= 0
    whole = uses[kept].assign(end=uses[kept].groupby(["case", "who"])["end"].transform("max"))
    spells = pd.concat([uses[~kept], whole.drop_duplicates(["case", "who"])])
    spells = spells.sort_values(["who", "start", "end"], ignore_index=True)
    for number, own in spells.groupby("role"):
        roles[number].at_once = cases_at_once(own, roles[number].kind)
    spells["unit"] = _units(spells, [roles[number].at_once for number in role_of])
    return Staffing(roles, keepings, uses, spells.sort_values(["unit", "start", "end"], ignore_index=True))


def cases_at_once(spells: pd.DataFrame, kind: int) -> int:
    """How many a performer can have in hand. A few overlaps are slips in logging."""
    in_hand, is_person = _at_once(spells), kind == Agent.HUMAN
    if (in_hand > 1).mean() <= (0.15 if is_person else 0.05):
        return 1
    return int(in_hand.quantile(0.9 if is_person else 0.995, "higher"))


def _roles(traces: Traces, uses: pd.DataFrame) -> list[Role]:
    """Greedy clustering, the busiest performer first. Work outside someone's hours says nothing of them."""
    work = uses.groupby(["kind", "activity"]).ngroup().to_numpy()
    who, hour = uses["who"].to_numpy(), (uses["start"] // HOUR % 24).to_numpy(int)
    fresh = ~uses.duplicated(["case", "activity", "who"]).to_numpy()
    done = _table(who[fresh], work[fresh], len(traces.performers), work.max() + 1)
    hours, when = _table(who, hour, len(done), 24), _table(work, hour, done.shape[1], 24)
    when /= when.sum(axis=1, keepdims=True)

    def lacks(one: list[int], other: list[int]) -> bool:
        own, at_work = done[one].sum(axis=0), hours[one].sum(axis=0)
        offered = done[other].sum(axis=0) * (when @ np.minimum(1, 12 * at_work / at_work.sum()))
        shares = offered / offered.sum() if offered.sum() else done[other].sum(axis=0) / done[other].sum()
        by_chance = shares @ (1 - shares) ** own.sum()
        return bool(shares[own <= 0.05 * shares * own.sum()].sum() > DIFFERENT + min(3 * by_chance, 0.8))

    def is_twin(one: int, group: list[int]) -> bool:
        """Equipment that is numbered alike and shares work is one pool, however its use is spread."""
        own, other = (re.sub(r"\d", "", traces.performers[each].name) for each in (one, group[0]))
        is_equipment = traces.performers[one].kind != Agent.HUMAN and not traces.is_booked
        return is_equipment and own == other and _cosine(done[one], done[group].sum(axis=0)) > 0.1

    groups: dict[tuple[int, str], list[list[int]]] = {}
    for each in np.argsort(-done.sum(axis=1), kind="stable").tolist():
        alike = groups.setdefault(traces.performers[each][1:], [])
        nearest = sorted(alike, key=lambda group: -_cosine(done[group].sum(axis=0), done[each]))
        fitting = (
            group
            for group in nearest[:5]
            if is_twin(each, group) or not (lacks([each], group) or lacks(group, [each]))
        )
        is_minor = done[each].sum() < min(FEW_TASKS, OCCASIONAL * done.sum()) or len(alike) >= MOST_ROLES
        if group := next(fitting, None):
            group.append(each)
        elif is_minor and nearest and done[nearest[0]].sum(axis=0) @ done[each]:
            nearest[0].append(each)
        else:
            alike.append([each])
    roles: list[Role] = []
    for (kind, label), alike in groups.items():
        for members in alike:
            names = [traces.performers[each].name for each in members]
            others = [set(uses["activity"][uses["who"].isin(each)]) for each in alike if each is not members]
            usual = uses["activity"][uses["who"].isin(members)].value_counts().index
            mark = min(usual[:4], key=lambda activity: sum(activity in each for each in others))
            name = _name(kind, label, names, mark, is_alone=len(alike) == 1)
            roles.append(Role(unused(name, (role.id for role in roles)), kind, members, label))
    return roles


def _name(kind: int, label: str, names: list[str], activity: str, *, is_alone: bool) -> str:
    if kind == Agent.HUMAN:
        return id_of(label if label and is_alone else f"{activity} {label or 'staff'}")
    common = os.path.commonprefix(names)  # noqa: RUF071
    stem = re.sub(r"[\W\d_]+$", "", common) if len(names) > 1 else re.sub(r"(?<=\D)-1$", "", common)
    return id_of(stem if len(stem) > 2 else label or f"{activity} equipment")


def _table(rows: Floats, columns: Floats, height: int, width: int) -> Floats:
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width).astype(float)


def _cosine(one: Floats, other: Floats) -> float:
    return float(one @ other / np.linalg.norm(one) / np.linalg.norm(other))


def _keepings(traces: Traces, uses: pd.DataFrame) -> list[Keeping]:
    """Where nearly every case has the same equipment for several activities, and no other has it between.

    It gives `uses` their `keeping`.
    """
    is_equipment = np.array([each.kind == Agent.EQUIPMENT for each in traces.performers], bool)
    is_work = ~uses["activity"].isin(traces.setups)
    own = uses[is_equipment[uses["who"]] & is_work]
    keys = ["case", "who"]
    spans = own.groupby(keys).agg(kind=("kind", "first"), first=("activity", "first"), start=("start", "min"))
    ends = (
        own.sort_values("end", kind="stable").groupby(keys).agg(last=("activity", "last"), end=("end", "max"))
    )
    spans = spans.join(ends).reset_index().sort_values(["who", "start", "end"])
    tasks = own.sort_values(["who", "start", "end"])
    # Tasks of one case may overlap each other.
    others = _at_once(tasks) - _at_once(tasks.assign(who=tasks.groupby(keys).ngroup())) + 1
    room = others.groupby(tasks["who"]).quantile(0.995, interpolation="higher")
    spans["fits"] = _at_once(spans) <= spans["who"].map(room)
    cases, found, uses["keeping"] = Counter(traces.cases["kind"]), list[Keeping](), -1
    for key, group in spans[spans["first"] != spans["last"]].groupby(["kind", "first", "last"]):
        if group["case"].nunique() >= NEARLY_ALWAYS * cases[key[0]] and group["fits"].mean() >= NEARLY_ALWAYS:
            is_kept = pd.MultiIndex.from_frame(uses[keys]).isin(pd.MultiIndex.from_frame(group[keys]))
            uses.loc[is_kept & is_work, "keeping"] = len(found)
            found.append(Keeping(*key))
    return found


def _at_once(spells: pd.DataFrame) -> pd.Series:
    """How many spells each one's performer has in hand as it begins, itself included."""
    if spells.empty:
        return pd.Series(1, spells.index)
    base = spells["who"].to_numpy() * 2.0**34
    starts = base + spells["start"].to_numpy()
    ends = np.maximum(starts, base + spells["end"].to_numpy() - _OVERLAP)
    in_hand = np.searchsorted(np.sort(starts), starts, "right") - np.searchsorted(
        np.sort(ends), starts, "right"
    )
    return pd.Series(np.maximum(in_hand, 1), spells.index)


def _units(spells: pd.DataFrame, places: list[int]) -> Floats:
    """Each spell takes the place that has been free the longest."""
    units = spells["who"].to_numpy() * max(places, default=1)
    for who, group in spells.groupby("who"):
        if places[who] > 1:
            free = [(0.0, place) for place in range(places[who])]
            for at, end in zip(group.index, group["end"].tolist(), strict=True):
                units[at] += heapq.heapreplace(free, (max(end, free[0][0]), free[0][1]))[1]
    return np.asarray(units)
