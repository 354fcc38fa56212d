"""Finds the ways that cases of one kind take: a Markov chain, or an order if steps run side by side."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from cotakt.v1 import Branch, JobKind
from cotakt_scheduler.twin.distributions import figures

END = ""
RARE_STEP, RARE_BRANCH, MOST_STEPS = 0.01, 0.02, 120  # Shares of the cases, and of a step's visits.
SIDE_BY_SIDE = 0.2  # The share of their cases in which two steps overlap.
MOST_REWORK = 0.3  # A step that is repeated more often is a loop, with a wait each time.
_ALWAYS = 0.98


class Pathway(NamedTuple):
    """`kind` has steps with only their ids and their order. `tasks` are those that it covers."""

    kind: JobKind
    tasks: pd.DataFrame
    is_parallel: bool


def pathway_of(name: str, tasks: pd.DataFrame) -> Pathway:
    """`tasks` have a `step`. They get `again`, which says whether the task before was of that step too."""
    cases = tasks.groupby("step")["case"].nunique().sort_values(ascending=False, kind="stable")
    tasks = tasks[tasks["step"].isin(cases.index[cases >= RARE_STEP * cases.max()][:MOST_STEPS])]
    repeats = tasks.duplicated(["case", "step"]).groupby(tasks["case"]).any().mean()
    if repeats < MOST_REWORK and (parallel := _parallel(name, tasks)):
        return parallel
    tasks = _with_second_visits(tasks.assign(again=tasks["step"] == tasks.groupby("case")["step"].shift()))
    rework = tasks.groupby("step")["again"].mean()
    rework = rework[rework <= MOST_REWORK]
    visits = tasks[~(tasks["again"] & tasks["step"].isin(rework.index))]
    firsts = Counter(visits.drop_duplicates("case")["step"])
    ways: dict[str, Counter[str]] = {}
    following = visits.groupby("case")["step"].shift(-1).fillna(END)
    for (step, other), count in visits.groupby([visits["step"], following]).size().items():
        ways.setdefault(step, Counter())[other] = count
    firsts, ways = _pruned(firsts, ways)
    order = _in_order(firsts, ways, visits)
    kind = JobKind(id=name, first=_branches(firsts, order[0]))
    for step, after in zip(order, [*order[1:], END], strict=True):
        own = _share(rework.get(step, 0))
        kind.steps.add(id=step, then=_branches(ways[step], after), rework=own if own >= RARE_STEP else 0)
    _write_skips_as_shares(kind, [firsts, *ways.values()], ways)
    tasks = tasks.assign(again=tasks["again"] & tasks["step"].isin(rework.index))
    return Pathway(kind, tasks[tasks["step"].isin(order)], False)


def _write_skips_as_shares(kind: JobKind, every: list[Counter[str]], ways: dict[str, Counter[str]]) -> None:
    """A step that some cases go round, and that nothing else leads to, reads better with a `share`."""
    names = [*(step.id for step in kind.steps), END]
    for before, step, after in zip(kind.steps, kind.steps[1:], names[2:], strict=False):
        own, is_alone = ways[before.id], sum(step.id in each for each in every) == 1
        if is_alone and own.keys() == {step.id, after} and ways[step.id].keys() == {after}:
            before.ClearField("then")
            step.share = max(0.001, _share(own[step.id] / own.total()))


def _share(share: float) -> float:
    return figures(round(share, 3))


def _with_second_visits(tasks: pd.DataFrame) -> pd.DataFrame:
    """A return to a step is a step of its own if cases go on differently from it, by a chi-squared test."""
    visits = tasks[~tasks["again"]]
    is_return, following = visits.duplicated(["case", "step"]), visits.groupby("case")["step"].shift(-1)
    steps = visits["step"].copy()
    for step, own in is_return.groupby(visits["step"]):
        table = pd.crosstab(own, following[own.index].fillna(END)) if own.sum() >= 20 else None
        if table is not None and table.shape[1] > 1 and stats.chi2_contingency(table).pvalue < 1e-4:
            steps[own.index[own]] = f"{step}-again"
    return tasks.assign(step=steps.reindex(tasks.index).ffill())


def _pruned(
    firsts: Counter[str], ways: dict[str, Counter[str]]
) -> tuple[Counter[str], dict[str, Counter[str]]]:
    """Without rare branches, but for those that a step needs to be reached or to reach the end."""

    def usual(counts: Counter[str]) -> Counter[str]:
        least = min(RARE_BRANCH * counts.total(), max(counts.values()))
        return Counter({step: count for step, count in counts.items() if count >= least})

    every = {END: firsts, **ways}  # Here END stands for the start too.
    kept = {step: usual(counts) for step, counts in every.items()}
    edges = sorted(((n, a, b) for a, counts in every.items() for b, n in counts.items()), reverse=True)
    for is_forward in True, False:
        reached = {END}
        while True:
            crossing = [
                (n, a, b) for n, a, b in edges if (a in reached, b in reached) == (is_forward, not is_forward)
            ]
            if not crossing:
                break
            count, one, other = next((edge for edge in crossing if edge[2] in kept[edge[1]]), crossing[0])
            kept[one][other] = count
            reached |= {one, other}
    return kept.pop(END), kept


def _in_order(firsts: Counter[str], ways: dict[str, Counter[str]], visits: pd.DataFrame) -> list[str]:
    """So that as few branches as can be point back."""
    places = visits.groupby("case").cumcount().groupby(visits["step"]).mean()
    order: list[str] = []
    while left := [step for step in ways if step not in order]:

        def waiting(step: str) -> float:
            sources = {other: counts[step] for other, counts in ways.items() if other != step}
            return sum(sources[other] for other in left if other != step) / (
                sum(sources.values()) + firsts[step]
            )

        last = ways[order[-1]] if order else firsts
        order.append(min(left, key=lambda step: (round(waiting(step), 1), -last[step], places[step])))
    return order


def _branches(counts: Counter[str], following: str) -> list[Branch]:
    """The commonest takes the rest, so that another's share can be edited alone."""
    if list(counts) == [following]:
        return []
    (commonest, _), *others = counts.most_common()
    shares = [Branch(step=step, share=max(0.001, _share(count / counts.total()))) for step, count in others]
    return [*shares, Branch(step=commonest)]


def _parallel(name: str, tasks: pd.DataFrame) -> Pathway | None:
    """If some steps overlap: each follows those that nearly always end before it starts."""
    spans = tasks.groupby(["case", "step"]).agg(start=("start", "min"), end=("end", "max")).unstack()
    starts, ends = spans["start"], spans["end"]
    margin = 0.1 * (ends - starts)
    has, before, overlaps = starts.notna(), {step: set[str]() for step in starts}, False
    for one, other in combinations(starts.columns, 2):
        if both := (has[one] & has[other]).sum():
            leads = (ends[one] - margin[one] <= starts[other]).sum() / both
            trails = (ends[other] - margin[other] <= starts[one]).sum() / both
            overlaps |= both >= max(5, 0.1 * len(has)) and leads + trails <= 1 - SIDE_BY_SIDE
            if max(leads, trails) >= 0.95 and leads != trails:
                before[other if leads > trails else one].add(one if leads > trails else other)
    if not overlaps:
        return None
    offsets = starts.sub(starts.min(axis=1), axis=0).median()
    sorter, order = TopologicalSorter(before), list[str]()
    try:
        sorter.prepare()
    except CycleError:
        return None
    while ready := sorter.get_ready():
        order += sorted(ready, key=offsets.get)
        sorter.done(*ready)
    tasks = tasks.assign(again=tasks.duplicated(["case", "step"]))
    rework, kind, shares = tasks.groupby("step")["again"].mean(), JobKind(id=name), has.mean()
    if sum(not each for each in before.values()) > 1:
        root = kind.steps.add(id="arrive" if "arrive" not in before else "arrive-first", modes=[{}]).id
        before = {step: earlier or {root} for step, earlier in before.items()} | {root: set()}
    for step in order:
        before[step] = before[step].union(*(before[each] for each in before[step]))
        direct = [each.id for each in kind.steps if each.id in before[step]]
        direct = [one for one in direct if not any(one in before[other] for other in direct)]
        last = [each.id for each in kind.steps[-1:]]
        made = kind.steps.add(id=step, after=direct if direct != last else None)
        made.rework = _share(min(rework[step], 0.9)) if rework[step] >= RARE_STEP else 0
        if shares[step] < _ALWAYS:
            earlier = (each for each in order[: order.index(step)] if shares[each] < _ALWAYS)
            if twin := next((each for each in earlier if (has[each] == has[step]).mean() >= _ALWAYS), None):
                made.goes_with = twin
            else:
                made.share = _share(shares[step])
        own = tasks[(tasks["step"] == step) & ~tasks["again"]]
        latest = ends[[each for each in before[step] if each in ends]].max(axis=1)
        ready_at = np.minimum(own["case"].map(latest).fillna(own["arrival"]), own["start"])
        tasks.loc[own.index, "ready"] = ready_at
    return Pathway(kind, tasks.assign(wait=tasks["start"] - tasks["ready"]), True)
