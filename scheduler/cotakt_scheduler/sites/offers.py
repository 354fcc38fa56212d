"""Plans that were offered for an override, so that whoever accepts one gets the plan that they were shown."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from cotakt.v1 import Assignment, TaskOverride
from cotakt_models.subproblems import starting_from
from cotakt_scheduler.sites.plans import VERSIONS_KEPT
from cotakt_scheduler.sites.problem_builder import SiteProblem

OFFERS_KEPT = 16


class Offer(NamedTuple):
    version: int  # That it was tried on.
    override: TaskOverride
    assignments: list[Assignment]  # Where it differs from that version.


def with_accepted(drafted: SiteProblem, offers: Iterable[Offer]) -> SiteProblem:
    """The draft, starting from the newest offer whose override has come since the last plan."""
    for offer in reversed(list(offers)):
        if _is_accepted(offer, drafted):
            part = drafted.part and starting_from(drafted.part, offer.assignments)
            return replace(drafted, problem=starting_from(drafted.problem, offer.assignments), part=part)
    return drafted


def _is_accepted(offer: Offer, drafted: SiteProblem) -> bool:
    task, planned = drafted.open.get(offer.override.task), drafted.previous.tasks.get(offer.override.task)
    if not task or not (override := task.override) or not planned or planned.override == override:
        return False
    is_same = (override.agents, override.start_time) == (offer.override.agents, offer.override.start_time)
    return is_same and drafted.previous.version - offer.version < VERSIONS_KEPT
