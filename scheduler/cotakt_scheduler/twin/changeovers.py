"""Finds logged set-ups that a machine needs only when the kind of case changes.

Such a set-up is no step of a pathway: how often it comes depends on the order of the work.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from cotakt.v1 import Agent
from cotakt_scheduler.twin.traces import Traces, traces_of

_NAME = re.compile(r"(?<![a-z])(set-?up|setting|change-?over|tool-change)s?(?![a-z])")
LEAST_CHANGES, RARE_SETTER = 10, 0.02
USUALLY, SELDOM = 0.5, 0.2


class Changeover(NamedTuple):
    seconds: float  # On average for each change of kind, with those that needed no set-up.
    setters: frozenset[int]  # Roles.
    logged: int


def traces_with_setups(rows: pd.DataFrame, *, is_booked: bool, steps: frozenset[str] = frozenset()) -> Traces:
    """An activity that is among a scenario's `steps` stays a step."""
    traces = traces_of(rows, is_booked=is_booked)
    names = frozenset(each for each in rows["activity"].unique() if _NAME.search(each)) - steps
    if not names or traces.uses.empty:
        return traces
    uses = traces.uses.join(traces.tasks[["kind", "activity"]], on="task")
    kinds = uses["who"].map(dict(enumerate(each.kind for each in traces.performers)))
    is_setup = uses["activity"].isin(names)
    machines = uses[uses["who"].isin(uses["who"][is_setup]) & (kinds == Agent.EQUIPMENT)]
    turns = _turns(machines, names)
    changed, same = (turns["is_set_up"][turns["is_change"] == each] for each in (True, False))
    has_setters = uses["task"][is_setup & (kinds == Agent.HUMAN)].nunique() >= USUALLY * (
        uses["task"][is_setup].nunique()
    )
    is_clear = min(len(changed), len(same)) >= LEAST_CHANGES and has_setters
    if is_clear and changed.mean() >= USUALLY and same.mean() <= SELDOM:
        return traces_of(rows, is_booked=is_booked, setups=names)
    return traces


def changeovers_of(traces: Traces, uses: pd.DataFrame) -> Iterator[tuple[int, Changeover]]:
    """By the role of the equipment. `uses` are a staffing's."""
    setups = uses[uses["activity"].isin(traces.setups)]
    kinds = setups["who"].map(dict(enumerate(each.kind for each in traces.performers)))
    people = setups[kinds == Agent.HUMAN]
    for role, own in setups[kinds == Agent.EQUIPMENT].groupby("role"):
        changes = _turns(uses[uses["role"] == role], traces.setups)["is_change"].sum()
        lengths = own["end"] - own["start"]
        # The longest are those that paused for a break or a night.
        usual = lengths[lengths <= 2 * lengths.median()].mean()
        shares = people["role"][people["task"].isin(own["task"])].value_counts(normalize=True)
        setters = frozenset(int(each) for each in shares.index[shares >= RARE_SETTER])
        yield int(role), Changeover(usual * min(1, len(own) / max(1, changes)), setters, len(own))


def _turns(uses: pd.DataFrame, setups: frozenset[str]) -> pd.DataFrame:
    """Each time that a machine went on to another case: whether that `is_change` of kind, and `is_set_up`."""
    uses = uses.sort_values(["who", "start", "end"])
    is_setup = uses["activity"].isin(setups)
    work = uses.assign(is_set_up=is_setup.groupby(uses["who"]).shift(fill_value=False))[~is_setup]
    before = work.groupby("who")[["case", "kind"]].shift()
    work = work.assign(is_change=work["kind"] != before["kind"])
    return work[before["case"].notna() & (work["case"] != before["case"])]
