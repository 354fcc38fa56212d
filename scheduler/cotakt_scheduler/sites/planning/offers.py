"""Plans that were offered for an override, so that whoever accepts one gets the plan that they were shown."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from cotakt.v1 import Assignment, TaskOverride
from cotakt_models.subproblems import starting_from
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem
from cotakt_scheduler.sites.plans import VERSIONS_KEPT

OFFERS_KEPT = 16


class Offer(NamedTuple):
    version: int  # That it was tried on.
    override: TaskOverride
    assignments: list[Assignment]  # Where it differs from that version.


def with_accepted(site_problem: SiteProblem, offers: Iterable[Offer]) -> SiteProblem:
    """The problem, warm-started from the newest offer whose override has come since the last plan."""
    for offer in reversed(list(offers)):
        if _is_accepted(offer, site_problem):
            part = site_problem.part and starting_from(site_problem.part, offer.assignments)
            return replace(
                site_problem, problem=starting_from(site_problem.problem, offer.assignments), part=part
            )
    return site_problem


def _is_accepted(offer: Offer, site_problem: SiteProblem) -> bool:
    name = offer.override.task
    task, planned = site_problem.open.get(name), site_problem.previous.tasks.get(name)
    if not task or not (override := task.override) or not planned or planned.override == override:
        return False
    is_same = (override.agents, override.start_time) == (offer.override.agents, offer.override.start_time)
    return is_same and site_problem.previous.version - offer.version < VERSIONS_KEPT
