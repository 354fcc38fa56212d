"""Finds the seats of a step's crew, and the skills that say which roles can fill them."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from cotakt.v1 import Agent
from cotakt_scheduler.twin.roles import Role
from cotakt_scheduler.twin.traces import NAMED, id_of, unused

RARE_CREW, RARE_MODE = 0.02, 0.05
Crew = tuple[int, ...]  # Indices of roles, in order.
Seat = frozenset[int]


class Skills:
    """One skill for each set of roles that can fill some seat."""

    def __init__(self, roles: Sequence[Role], *, is_booked: bool) -> None:
        self._roles, self._is_booked, self._names = roles, is_booked, dict[Seat, str]()

    def named(self, seat: Seat, step: str) -> str:
        first = self._roles[min(seat)]
        label = id_of(first.label, "") if all(self._roles[each].label == first.label for each in seat) else ""
        if (
            self._is_booked and first.kind == Agent.EQUIPMENT and label
        ):  # A list names its room, so any will do.
            seat = frozenset(number for number, role in enumerate(self._roles) if role.label == first.label)
        if seat not in self._names:
            own = [self._roles[each] for each in sorted(seat)]
            name = step if first.kind == Agent.HUMAN else label or f"{step}-equipment"
            either = "-or-".join(sorted(role.id for role in own))
            is_clear = all(role.id == id_of(role.label) for role in own) and len(either) <= 40
            name = either if len(own) == 1 or is_clear else name
            reserved = [] if len(own) == 1 else [role.id for role in self._roles]
            self._names[seat] = unused(name, [*self._names.values(), *reserved])
        return self._names[seat]

    def of(self, role: int) -> list[str]:
        return [name for seat, name in self._names.items() if role in seat]


def crews_by(uses: pd.DataFrame, key: str) -> pd.Series:
    """The crew of each task or case."""
    crews: dict[int, Crew] = {}
    order = uses.sort_values("role", kind="stable")
    for each, role in zip(order[key].tolist(), order["role"].tolist(), strict=True):
        crews[each] = (*crews.get(each, ()), role)
    return pd.Series(crews, dtype=object)


def headcount(crew: Crew, roles: Sequence[Role]) -> tuple[int, int]:
    """Its people, and its robots."""
    kinds = [roles[each].kind for each in crew]
    return kinds.count(Agent.HUMAN), kinds.count(Agent.ROBOT)


def modes_of(crews: pd.Series, roles: Sequence[Role]) -> list[tuple[list[Seat], pd.Index]]:
    """The ways in which tasks were done, the commonest first, each with its seats and its tasks.

    Ways differ in their robots, or in whether they need a person. A task that names nobody is taken to be
    badly logged, unless most are so.
    """
    named = crews[crews.astype(bool)]
    if len(named) < NAMED * len(crews):
        return [([], crews.index)]
    counts = {crew: headcount(crew, roles) for crew in set(named)}
    ways = named.map({crew: 2 * robots + bool(people) for crew, (people, robots) in counts.items()}.get)
    shares = ways.value_counts(normalize=True)
    if shares.get(0, 0) < 0.5:  # Equipment alone, where a person is usual.
        shares = shares.drop(0, errors="ignore")
    usual = shares.index[shares >= min(RARE_MODE, shares.max())]
    return [(seats_of(named[ways == way], roles), named.index[ways == way]) for way in usual]


def seats_of(crews: Iterable[Crew], roles: Sequence[Role]) -> list[Seat]:
    """Seats that every usual crew can fill, with as few roles to each as matching them in turn gives."""
    counts = Counter(crews)
    sorts = {crew: tuple(sorted(roles[each].kind for each in crew)) for crew in counts}
    sizes = Counter[tuple[int, ...]]()
    for crew, count in counts.items():
        sizes[sorts[crew]] += count
    sort, total = sizes.most_common(1)[0]
    usual = [(crew, count) for crew, count in counts.most_common() if sorts[crew] == sort]
    seats, covered = [{role} for role in usual[0][0]], 0
    for crew, count in usual:
        if covered >= (1 - RARE_CREW) * total:
            break
        covered += count
        fit = [
            [(role in seat) - 9 * (roles[role].kind != roles[min(seat)].kind) for seat in seats]
            for role in crew
        ]
        for member, seat in zip(*linear_sum_assignment(np.array(fit), maximize=True), strict=True):
            seats[seat].add(crew[member])
    return [frozenset(seat) for seat in seats]
