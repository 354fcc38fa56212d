"""The ways through a kind of job: its branches as a Markov chain, and the steps that go together."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from cotakt.v1 import Branch, Distribution, JobKind, Link, Step

SLIGHT = 1e-6  # Shares that add up to within this of 1 leave no rest.


class Way(NamedTuple):
    step: int  # The index of the next step. The number of steps is the job's end.
    share: float
    wait: Distribution | None = None


class Routes:
    """Steps are known by their indices. The kind's branches and `goes_with` must name its steps."""

    def __init__(self, kind: JobKind) -> None:
        self.kind, self.end = kind, len(kind.steps)
        self.index = {step.id: number for number, step in enumerate(kind.steps)}
        self.first = self._ways(kind.first, 0)
        self.then = [self._ways(step.then, number + 1) for number, step in enumerate(kind.steps)]
        # Where a job goes that lacks the step.
        self.passed = [self._rest(step.then, number + 1) for number, step in enumerate(kind.steps)]
        self.has_branches = bool(kind.first) or any(step.then for step in kind.steps)
        self.leaders = self._leaders()  # For each step, the first of those that it goes together with.
        self.shares = [share_of(kind.steps[leader]) for leader in self.leaders]
        self.sure_after = cache(self._sure_after)

    def decides(self, step: int) -> bool:
        """Whether its end decides the way on."""
        return len(self.then[step]) > 1 and not self.kind.steps[step].foreseen

    def is_optional(self, step: int) -> bool:
        """Whether a job that comes to it may lack it."""
        return self.shares[step] < 1 or (self.has_branches and self.leaders[step] != step)

    def next_steps(self, step: int) -> set[int]:
        if step == self.end:
            return set()
        return {way.step for way in self.then[step]} | (
            {self.passed[step]} if self.is_optional(step) else set()
        )

    def reached(self, starts: Iterable[int], avoiding: Collection[int] = ()) -> set[int]:
        """The starts, and all that a job can come to from them."""
        found = set(queue := [each for each in starts if each not in avoiding])
        for step in queue:
            queue += (new := self.next_steps(step).difference(found, avoiding))
            found |= new
        return found

    def from_the_start(self, avoiding: Collection[int] = ()) -> set[int]:
        return self.reached((way.step for way in self.first), avoiding)

    @cached_property
    def visits(self) -> list[float]:
        """How often a job has each step, on average. Every step must have a way to the end."""
        if not self.has_branches:
            return self.shares
        moves, starts = np.zeros((self.end + 1, self.end + 1)), np.zeros(self.end + 1)
        for way in self.first:
            starts[way.step] += way.share
        for step, share in enumerate(self.shares):
            moves[step, self.passed[step]] += 1 - share
            for way in self.then[step]:
                moves[step, way.step] += share * way.share
        arrivals = np.linalg.lstsq(np.eye(self.end + 1) - moves.T, starts, rcond=1e-15)[0]
        return [max(0.0, float(arrivals[step])) * share for step, share in enumerate(self.shares)]

    def named_before(self, step: int) -> list[int]:
        """The steps that its `after` names, in the order of the list."""
        return sorted(self.index[name] for name in set(self.kind.steps[step].after) if name in self.index)

    def possible_before(self, step: int) -> set[int]:
        """The steps whose crews its own is bound to in some job, if it has a rule on crews."""
        found, seen, queue = set[int](), {step}, [step]
        for each in queue:
            named = self.named_before(each)
            sources = [other for other in range(self.end) if each in self.next_steps(other)]
            for other in named or sources:
                found.update([other] if self.shares[other] else [])
                goes_together = self.leaders[other] == self.leaders[step]
                if self.is_optional(other) and not goes_together and other not in seen:
                    seen.add(other)
                    queue.append(other)
        return found

    def unstated_ties(self) -> list[tuple[int, int]]:
        """Each step that goes with an earlier one though it does not say so, after that one."""
        tied = enumerate(self.leaders)
        return [(one, step) for step, one in tied if one != step and not self.kind.steps[step].goes_with]

    def _sure_after(self, step: int) -> set[int]:
        """The steps that every job comes to after this one: its post-dominators."""
        starts = self.next_steps(step)
        return {each for each in self.reached(starts) if self.end not in self.reached(starts, {each})}

    def _rest(self, branches: Sequence[Branch], following: int) -> int:
        return next((self._way(each, 0).step for each in branches if not each.HasField("share")), following)

    def _way(self, branch: Branch, rest: float) -> Way:
        step = self.index[branch.step] if branch.step else self.end
        share = branch.share if branch.HasField("share") else rest
        return Way(step, share, branch.wait if branch.HasField("wait") else None)

    def _ways(self, branches: Sequence[Branch], following: int) -> list[Way]:
        rest = 1 - sum(each.share for each in branches)
        rest = rest if rest > SLIGHT else 0
        ways = [self._way(each, rest) for each in branches]
        if all(each.HasField("share") for each in branches):
            ways.append(Way(following, rest))
        return [way for way in ways if way.share > 0]

    def _leaders(self) -> list[int]:
        steps, leaders = self.kind.steps, list(range(self.end))
        for number, step in enumerate(steps):
            leaders[number] = leaders[self.index[step.goes_with]] if step.goes_with else number
        for pair in self._bound_pairs():
            first, second = sorted(leaders[each] for each in pair)
            if share_of(steps[first]) == share_of(steps[second]) < 1:
                leaders = [first if each == second else each for each in leaders]
        return leaders

    def _bound_pairs(self) -> Iterator[tuple[int, int]]:
        """The steps of which one makes no sense without the other."""
        steps = self.kind.steps
        for number, step in enumerate(steps):
            if step.crews == Link.SAME and number:
                yield from ((other, number) for other in self.named_before(number) or [number - 1])
        for hold in self.kind.holds:
            if hold.first in self.index and hold.last in self.index:
                yield self.index[hold.first], self.index[hold.last]
        optional = [number for number, step in enumerate(steps) if share_of(step) < 1]
        for first, second in combinations(optional, 2):
            if _supplies(steps[first], steps[second]) or _supplies(steps[second], steps[first]):
                yield first, second


def share_of(step: Step) -> float:
    return step.share if step.HasField("share") else 1.0


def _supplies(maker: Step, user: Step) -> bool:
    return any(name in mode.consumes for mode in user.modes for own in maker.modes for name in own.produces)
