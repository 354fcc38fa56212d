"""Groups a site's events into the steps that people took."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from cotakt_scheduler.server.board.repeats import OWN_IDS
from cotakt_scheduler.sites.events.index import CLOCK, EVENT, ORDER, TASK, EventIndex, Fact
from cotakt_scheduler.sites.orders.book import is_following
from cotakt_scheduler.sites.state import SiteState

# The events of one call to the board, of one quote or of one sync have ids that begin alike.
_TOGETHER = re.compile(rf"{OWN_IDS}[^-]+(?=-\d+$)|cotakt/(?:order|sync)/\d+/\w+")
_FROM_DEFINITION = re.compile(
    r"cotakt/(?:added|assigned|counted|expected|finished|first|job|progressed|started)/"
)
_ERASED = 2 * 10**9  # What an erasure leaves of an event has a time before this.
_BETWEEN_ROBOTS = ("task_reserved", "lease_renewed")
# Reports of work, whose times show people's paces.
WORK_REPORTS = frozenset(
    {"task_started", "task_paused", "task_resumed", "task_progressed", "task_finished", "step_reported"}
    | {"activity_started", "activity_finished", "break_started", "battery_read", "position_read"}
)


def step_id(event_id: str) -> str:
    return found[0] if (found := _TOGETHER.match(event_id)) else event_id


@dataclass
class Step:
    id: str
    facts: list[Fact]  # As they arrived.
    index: EventIndex

    @classmethod
    def named(cls, name: str, index: EventIndex) -> Self | None:
        own = (fact for key, fact in index.by_id.items() if key.startswith(name) and step_id(key) == name)
        facts = list(filter(_is_told, own))
        return cls(name, facts, index) if facts else None

    @property
    def author(self) -> str:
        event = self.facts[0].event
        return event.author or event.task_overridden.author

    @cached_property
    def reports(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.subject[0] != EVENT]

    @cached_property
    def taken_back(self) -> list[Fact]:
        """The remembered facts that it retracts."""
        named = (self.index.by_id.get(fact.subject[1]) for fact in self.facts if fact.subject[0] == EVENT)
        return [fact for fact in named if fact and fact.subject[0] != EVENT and _is_told(fact)]

    @property
    def standing(self) -> list[Fact]:
        return [fact for fact in self.reports if not self.index.is_retracted(fact)]

    @property
    def is_of_work(self) -> bool:
        return any(fact.kind in WORK_REPORTS for fact in (*self.reports, *self.taken_back))

    def undoing(self) -> "Step | None":
        """The step that has undone or corrected this one."""
        if self.standing:
            return None
        if self.reports:
            fact = self.index.by_subject[EVENT, self.reports[0].id][0]
        elif repeats := [each for fact in self.taken_back for each in self._repeats(fact)]:
            fact = repeats[0]
        else:
            return None
        return Step(step_id(fact.id), [fact], self.index)

    def later(self, state: SiteState) -> list[Fact]:
        """What has been reported since of the things that it is about, in order."""
        own = [*self.reports, *self.taken_back]
        subjects = {fact.subject for fact in own}
        subjects |= {
            (TASK, task) for kind, name in subjects if kind == ORDER for task in state.orders.tasks(name)
        }
        since = min(fact.time for fact in own)
        others = (fact for subject in subjects for fact in self.index.standing(subject, since))
        return sorted(fact for fact in others if _is_told(fact) and step_id(fact.id) != self.id)

    def _repeats(self, fact: Fact) -> Iterator[Fact]:
        """Where a retracted fact has been sent again, which is with its own time."""
        others = self.index.by_subject[fact.subject]
        later = others[others.index(fact) + 1 :]
        return (each for each in later if (each.time, each.kind) == (fact.time, fact.kind))


def newest_steps(index: EventIndex) -> Iterator[tuple[int, Step]]:
    """Each after the number of remembered events that have arrived since."""
    told = (each for each in enumerate(reversed(index.by_id.values())) if _is_told(each[1]))
    for name, own in itertools.groupby(told, lambda each: step_id(each[1].id)):
        ages, facts = zip(*own, strict=True)
        step = Step(name, [*reversed(facts)], index)
        if step.reports or step.taken_back:
            yield ages[0], step


def _is_told(fact: Fact) -> bool:
    """Whether somebody reported it, and not the site itself."""
    is_own = is_following(fact) or _FROM_DEFINITION.match(fact.id) or fact.kind in _BETWEEN_ROBOTS
    return not is_own and fact.subject[0] != CLOCK and fact.time >= _ERASED
