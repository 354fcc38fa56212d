"""Looks for a conflict by the cheapest means first."""

import math
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from cotakt.v1 import Conflict, Problem
from cotakt_models.instance import Instance
from cotakt_scheduler.solving.conflicts.cases import Case, Whole
from cotakt_scheduler.solving.conflicts.describing import Describer
from cotakt_scheduler.solving.conflicts.neighbourhoods import SIZES, Neighbourhoods
from cotakt_scheduler.solving.conflicts.proofs import Proof, Prover
from cotakt_scheduler.solving.conflicts.propagation import reachable
from cotakt_scheduler.solving.conflicts.shrinking import Shrinker
from cotakt_scheduler.solving.cpsat.budget import ExactBudget, GaveUp

# With no deadline: CP-SAT's deterministic seconds for the search, and as many again for shrinking.
WORK_WITHOUT_DEADLINE = 1.0
# CP-SAT confirms the shortfall of a conflict of up to this many tasks that was found without it.
MOST_TASKS_CONFIRMED = 8


def quick_conflict(
    problem: Problem,
    instance: Instance,
    suspects: Sequence[int] | None = None,
    *,
    deadline: float | None = None,
    stop: threading.Event | None = None,
) -> Conflict | None:
    """A conflict along a chain of links, releases, calendars and limits, if there is one.

    It does not look at tasks that compete, and does not load OR-Tools. The tasks that some plan leaves late
    or unplaced may be given as `suspects`: it then finds the same, but reads only the tasks linked to them.
    It gives up at the `deadline`, on `time.monotonic`.
    """
    prover = Prover(Whole(problem, instance), ExactBudget(deadline, stop or threading.Event()))
    try:
        case, _ = prover.core(_linked_to(prover.whole, suspects), weigh_loads=False)
    except GaveUp:
        return None
    return _explain(prover, case, prover.by_reasoning, confirm=False) if case else None


def find_conflict(
    problem: Problem,
    instance: Instance,
    suspects: Sequence[int] = (),
    *,
    deadline: float | None = None,
    stop: threading.Event | None = None,
    proved: bool = False,
) -> Conflict | None:
    """A conflict, which proves that the problem is infeasible, or None if none was found in time.

    Args:
        suspects: The indices of the tasks that the best plan leaves late or unplaced.
        deadline: When to give up, on `time.monotonic`. With none, the effort is bounded and repeatable.
        proved: Whether the problem is known to be infeasible. There is then always a conflict, at worst
            the whole problem.
    """
    work = WORK_WITHOUT_DEADLINE if deadline is None else math.inf
    prover = Prover(Whole(problem, instance), ExactBudget(deadline, stop or threading.Event(), work))
    found: tuple[Case, Proof] | None = (prover.whole.everything, prover.by_search) if proved else None
    with suppress(GaveUp):
        found = _search(prover, [int(task) for task in suspects], proved) or found
    prover.budget.work = work
    return _explain(prover, *found, confirm=True) if found else None


def _search(prover: Prover, suspects: list[int], proved: bool) -> tuple[Case, Proof] | None:
    everything = prover.whole.everything
    case, _ = prover.core(_linked_to(prover.whole, suspects), weigh_loads=False)
    if case is None:
        case, windows = prover.core(everything)
    if case:
        return case, prover.by_reasoning
    if len(everything.tasks) > SIZES[1]:
        case = Neighbourhoods(prover, windows).refute(suspects or everything.tasks)
    if case is None and not proved and len(everything.tasks) <= SIZES[-1]:
        case = everything if prover.has_no_plan(prover.whole.part(everything)) else None
    return (case, prover.by_search) if case else None


def _linked_to(whole: Whole, suspects: Sequence[int] | None) -> Case:
    if suspects is None:
        return whole.everything
    neighbours: dict[int, set[int]] = defaultdict(set)
    for before, after in whole.instance.links[["before", "after"]].tolist():
        neighbours[before].add(after)
        neighbours[after].add(before)
    return Case(tuple(sorted(reachable(map(int, suspects), neighbours))))


def _explain(prover: Prover, case: Case, proof: Proof, *, confirm: bool) -> Conflict:
    shrinker = Shrinker(prover.whole, case, proof)
    shrinker.shrink(
        lambda case: prover.by_search if confirm and len(case.tasks) <= MOST_TASKS_CONFIRMED else None
    )
    return Describer(prover.whole, shrinker.case).conflict(shrinker.shortfall)
