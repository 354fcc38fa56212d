"""Grows groups of tasks around the suspects, until CP-SAT proves that one cannot be planned."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import islice

from cotakt_models.instance import NEVER
from cotakt_scheduler.solving.conflicts.cases import Case, CaseInstance
from cotakt_scheduler.solving.conflicts.proofs import Prover
from cotakt_scheduler.solving.conflicts.propagation import Windows, end_of, start_of

SIZES = (4, 10, 25, 60, 150)
# How strongly a link ties two tasks, where 1 is a rival that is certain to be in the way.
TIGHT_LINK, LOOSE_LINK = 0.9, 0.1
FAINTEST_TIE = 1e-6
# Set-ups make rivals of tasks whose windows are up to this many seconds apart.
REACH = 1800

# An agent as ("agent", index) or a resource as ("resource", index).
Asset = tuple[str, int]


class Neighbourhoods:
    """`windows` are those of the whole problem."""

    def __init__(self, prover: Prover, windows: Windows) -> None:
        self._prover, self._whole, self._windows = prover, prover.whole, windows
        self._ties = cache(self._find_ties)
        self._uses = [self._chances_of_use(task) for task in self._whole.everything.tasks]
        self._users: dict[Asset, list[int]] = defaultdict(list)
        for task, uses in enumerate(self._uses):
            for asset in uses:
                self._users[asset].append(task)
        self._partners: dict[int, list[int]] = defaultdict(list)
        for before, after, _, _ in self._whole.instance.crew_links.tolist():
            self._partners[before].append(after)
            self._partners[after].append(before)

    def refute(self, suspects: Sequence[int]) -> Case | None:
        """Tries small groups around every suspect, the most cramped first, before any larger ones."""
        suspects = sorted(suspects, key=self._tightness, reverse=True)
        for size in SIZES:
            covered: set[int] = set()
            for suspect in suspects:
                if suspect not in covered:
                    group = list(islice(self._nearest(suspect), size))
                    covered.update(group[: size // 3])
                    if self._prover.has_no_plan(self._within_windows(group)):
                        return Case(tuple(sorted(self._windows.with_causes(group))))
            if size >= len(self._uses):
                break
        return None

    def _within_windows(self, group: list[int]) -> CaseInstance:
        """The windows stand in for the chains of tasks that cause them."""
        part = self._whole.part(Case(tuple(sorted(group))))
        for task, row in zip(part.tasks, part.catalog.instance.tasks, strict=True):
            if not row.started:
                row.release, row.deadline = self._window(task)
        return part

    def _nearest(self, suspect: int) -> Iterator[int]:
        """Tasks by the strength of their chain of ties to the suspect."""
        queue, seen = [(-1.0, suspect)], set()
        while queue:
            self._prover.budget.check()
            priority, task = heappop(queue)
            if task not in seen:
                seen.add(task)
                yield task
                for strength, other in self._ties(task):
                    heappush(queue, (priority * strength, other))

    def _find_ties(self, task: int) -> list[tuple[float, int]]:
        links = [*self._windows.incoming[task], *self._windows.outgoing[task]]
        ties = [(TIGHT_LINK if k.max_gap < NEVER else LOOSE_LINK, k.before + k.after - task) for k in links]
        ties += [(TIGHT_LINK, other) for other in self._partners[task]]
        first, last = self._window(task)
        for asset, chance in self._uses[task].items():
            for other in self._users[asset]:
                start, end = self._window(other)
                near = start < last + REACH and first < end + REACH
                strength = chance * self._uses[other][asset] * self._tightness(other) * near
                ties.append((max(strength, FAINTEST_TIE * chance), other))
        return sorted(ties, reverse=True)[: 4 * SIZES[-1]]

    def _chances_of_use(self, task: int) -> dict[Asset, float]:
        self._prover.budget.check()
        chances: dict[Asset, float] = defaultdict(float)
        ways = self._whole.catalog.ways(task)
        for way in ways:
            for role in self._windows.fitter.roles(task, way):
                for agent in role.members:
                    chances["agent", agent] += len(role.seats) / len(role.members) / len(ways)
            for resource, amount in way.claims:
                capacity = int(self._whole.instance.resources["capacity"][resource])
                chances["resource", resource] += amount / max(capacity, 1) / len(ways)
        return {asset: min(chance, 1.0) for asset, chance in chances.items()}

    def _window(self, task: int) -> tuple[int, int]:
        return self._windows.earliest[start_of(task)], self._windows.latest[end_of(task)]

    def _tightness(self, task: int) -> float:
        """The share of its window that the task fills."""
        first, last = self._window(task)
        return min(1.0, (1 + self._windows.earliest[end_of(task)] - first) / max(1, last - first))
