"""What a live site asks of its resident solver, and what it is answered."""

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from cotakt.v1 import Risk, Terms, Violation
from cotakt_models.indexed import IndexedProblem, Placement, patched

MOST_MOVED = 1000  # Tasks. A quote's option that moves more is seldom wanted, and is slow to check and store.


class Step(enum.Enum):
    """Each starts from the guide, laid over the problem's previous plan, and gives a checked plan."""

    REPAIR = enum.auto()  # The least change that works: insert, shift, then reassign.
    IMPROVE = enum.auto()  # A search that prices each change by how soon it would be felt.
    # The next two skip the optional jobs that have no place in that plan.
    KEEP = enum.auto()  # Exactly that plan if it is valid. Otherwise tasks are put off, or others inserted.
    RETIME = enum.auto()  # Its crews and order, with each task as early as it can be.
    RESTORE = enum.auto()  # The guide's places where they are still free, and otherwise a repair.
    QUOTE = enum.auto()  # `order` as early as makes no other job late, and with earlier alternatives.


class Frozen(NamedTuple):
    """What may not change."""

    crews: frozenset[str] = frozenset()  # Tasks that keep their previous crews. Their jobs are not skipped.
    order: tuple[tuple[str, str], ...] = ()  # Pairs of tasks, of which the second starts no earlier.
    holders: frozenset[str] = frozenset()  # Holds that keep their previous agents.


class Stream(NamedTuple):
    """Urgent tasks that are expected to arrive with no notice, and to need one skill."""

    skill: str
    rate: float  # In each second.
    weight: float
    slack: float  # The seconds for which each can wait, and still be on time.


class Outlook(NamedTuple):
    """What a site expects besides the work in its problem."""

    streams: tuple[Stream, ...] = ()
    # By machine, the mean seconds between failures and of a repair. They replace the stated ones.
    failures: Mapping[str, tuple[float, float]] = {}
    has_arrivals: bool = False  # Whether work that is due within `SOON` arrives at this time of day.


class Hazard(enum.Enum):
    """Why a plan is expected to cost more than it does at its planned times."""

    BACKLOG = enum.auto()  # Work that is put off gets in the way of new work.
    LATENESS = enum.auto()  # A task ends shortly before its due time or deadline.
    SHIFT_END = enum.auto()  # A task ends shortly before its crew goes home.
    BUSY_CREW = enum.auto()  # A task waits for running work, which may overrun.
    UNSURE_PACE = enum.auto()  # A task's crew has a pace that varies or is little known, or may break down.
    URGENT_WORK = enum.auto()  # A task keeps someone who may be needed at short notice.


class Replan(NamedTuple):
    """The same problem and request give the same answer, unless a search is limited by `seconds`."""

    step: Step
    seconds: float
    moves: int = 0  # If above 0, it takes the place of `seconds`.
    seed: int = 0
    frozen: Frozen = Frozen()
    stability: float = 0.0  # As in `SiteSettings`.
    cost: float = 0.0  # Of the previous plan, if it is known. Changes are priced in shares of it.
    most_reassigned: int | None = None  # For IMPROVE: of the tasks that start within `SOON`.
    were_soon: frozenset[str] = frozenset()  # Further tasks that count towards that.
    guide: Mapping[str, Placement | None] = {}  # None takes a task's previous place away.
    guide_holders: Mapping[str, str] = {}
    frees_time: bool = True  # Whether the news may have left gaps, which the next tasks should move up into.
    touched: frozenset[str] = frozenset()  # The tasks that the news is about.
    with_risk: bool = False
    outlook: Outlook | None = None  # With one, a search lowers the expected cost and not the planned one.
    with_hazards: bool = False  # Whether to answer with `hazards`, if there is an outlook.
    order: frozenset[str] = frozenset()  # For QUOTE: the new tasks.
    most_moved: int = MOST_MOVED  # For QUOTE: a plan that moves more is given only to meet a due time.


class Replanned(NamedTuple):
    """A checked plan, as it differs from the problem's previous one."""

    placements: Mapping[str, Placement | None]  # Of tasks that have not started. None for one that lost its.
    holders: Mapping[str, str]  # Of the holds on agents, where they are not the previous ones.
    skipped_jobs: Sequence[str]
    terms: Terms  # With no reassignment or displacement.
    violations: Sequence[Violation]
    warnings: Sequence[str] = ()
    risk: Risk | None = None
    hazards: Mapping[
        Hazard, float
    ] = {}  # What each is expected to cost, beyond what it does in the previous.
    # For QUOTE: when the order ends in each replay, sorted. Empty if no pace has a spread.
    order_ends: Sequence[int] = ()
    alternatives: Sequence["Replanned"] = ()  # Each ends the order earlier than the one before.

    def applied(self, problem: IndexedProblem) -> IndexedProblem:
        """The problem with this plan as its previous one."""
        return replace(
            problem,
            previous=patched(problem.previous, self.placements),
            previous_holders=patched(problem.previous_holders, self.holders),
        )


SOON = 8 * 3600  # Seconds: about the shift in hand.
Replanner = Callable[[IndexedProblem, Replan], Replanned]  # The problem must be valid.
