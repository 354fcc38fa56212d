"""Turns a site's state into the problem that it poses at one moment."""

import heapq
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cotakt.v1 import Activity, Outage, Problem
from cotakt_models.indexed import IndexedProblem, Placement, site_of
from cotakt_models.mappings import patched
from cotakt_models.replans import Outlook
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.sites.config import SiteConfig
from cotakt_scheduler.sites.displacements import Guide
from cotakt_scheduler.sites.events.index import Subject
from cotakt_scheduler.sites.events.task_state import TaskState
from cotakt_scheduler.sites.live_holds import LiveHold
from cotakt_scheduler.sites.planning.agent_states import AgentStates
from cotakt_scheduler.sites.planning.chance_model import Weights
from cotakt_scheduler.sites.planning.held_work import hold_warnings
from cotakt_scheduler.sites.planning.learnt_paces import LearntPaces
from cotakt_scheduler.sites.planning.moment import Moment
from cotakt_scheduler.sites.planning.outlook import outlook_of
from cotakt_scheduler.sites.planning.past_work import site_with_ready_types
from cotakt_scheduler.sites.planning.preferences import PlannerPreferences, objective_at, preferences_of
from cotakt_scheduler.sites.planning.problem_parts import ProblemParts
from cotakt_scheduler.sites.planning.remainders import Remainder, Remainders
from cotakt_scheduler.sites.planning.running_batches import batch_ends
from cotakt_scheduler.sites.planning.stalled_work import Stalled, blockages
from cotakt_scheduler.sites.planning.stated_suppliers import Suppliers
from cotakt_scheduler.sites.planning.waived_crews import Waivers
from cotakt_scheduler.sites.plans import PublishedPlan
from cotakt_scheduler.sites.state import FIRST_REVISION, SiteState
from cotakt_scheduler.sites.versions import Versions
from cotakt_scheduler.support.garbage_collection import collection_paused

_MOST_UNKNOWN = 20  # That are warned of by name.


class _Workings(NamedTuple):
    """What a later problem is worked out from. They stay as they are if other fields are replaced."""

    site: Problem = Problem()
    parts: ProblemParts = ProblemParts()
    suppliers: Suppliers = Suppliers()
    waivers: Waivers = Waivers()
    has_ready_types: bool = False


@dataclass(frozen=True)
class SiteProblem:
    """A problem and the facts that it was made from. Later events do not change it."""

    indexed: IndexedProblem
    revision: int
    config: SiteConfig
    open: Mapping[str, TaskState]
    down: Mapping[Subject, Outage]
    previous: PublishedPlan
    versions: Versions
    warnings: list[str]
    news: frozenset[str]  # Since the previous plan: the kinds of event, and "definition" for an update.
    touched: frozenset[str]  # The tasks that have had events since then.
    calibration_weights: Weights
    preferences: PlannerPreferences
    passed_over: frozenset[str]  # The problem has them as done.
    stalled: Stalled
    holds: Mapping[str, LiveHold]
    ruled_out: Mapping[str, str]  # By waiting task, why no plan can have it.
    wants_risk: bool
    outlook: Outlook | None
    guide: Guide  # The places that an undo gives back, or that were shown for what has been reported.
    remainders: Mapping[str, Remainder]  # By started task that the problem has as one that waits.
    stand_ins: frozenset[str]  # The started tasks that are none of the site's.
    under_way: Mapping[str, Sequence[Activity]]  # By the task that they are for.
    in_overtime: Container[str]  # The running tasks that go on through their crews' overtime.
    workings: _Workings = field(repr=False, compare=False)

    @property
    def problem(self) -> Problem:
        """As one message, which is slow to make for a large site."""
        return self.indexed.whole

    @property
    def now(self) -> int:
        return self.indexed.now

    @property
    def paces(self) -> LearntPaces:
        return self.workings.parts.tasks.paces

    @property
    def is_new(self) -> bool:
        """Whether nothing has been reported yet, so that nobody goes by the plan."""
        return self.revision <= FIRST_REVISION

    def remainders_in(self, plan: PublishedPlan) -> dict[str, Placement | None]:
        """The places that a plan of the site gives to what is left of started work."""
        return _places_of(self.remainders, plan, self.now)


def _places_of(
    remainders: Mapping[str, Remainder], plan: PublishedPlan, now: int
) -> dict[str, Placement | None]:
    return {
        name: each.previous(plan.placements.get(name) or plan.remainders.get(name), now)
        for name, each in remainders.items()
    }


@collection_paused()
def build_problem(state: SiteState, now: int, basis: SiteProblem | None = None) -> SiteProblem:
    """The scheduling problem of the site's open tasks at `now`, with the finished ones that bear on them.

    `basis` is any other problem of the site or of a fork of it. Only what differs from it is worked out, and
    the rest is shared. The result is the same with none, except that learnt paces stay those of the site's
    plan, or else of the `basis`, while their estimates are near.
    """
    moment, config, old = Moment(state, now), state.config, basis.workings if basis else _Workings()
    parts = old.parts.updated(moment)
    holds, tasks = parts.holds, parts.tasks
    stalled = dict(sorted((name, each.stalled) for name, each in tasks.notable.items() if each.stalled))
    unseated = set(holds.unseated.values() if moment.returns else ())
    suppliers = old.suppliers.updated(moment, blockages(moment, stalled), unseated, tasks.paces)
    waivers = old.waivers.updated(moment, parts)
    site, has_ready_types = old.site, state.work_log.is_on and bool(config.self_changing_types)
    if config is not old.suppliers.config or has_ready_types != old.has_ready_types:
        site = site_with_ready_types(config) if has_ready_types else site_of(config.definition)
    linked, agents, held = waivers.applied(tasks.linked), suppliers.agents, holds.messages
    if config.batch_resources:
        linked = patched(linked, dict(batch_ends(moment, tasks.notable)))
    remainders, under_way, warnings = dict[str, Remainder](), dict[str, list[Activity]](), config.warnings
    stand_ins = frozenset[str]()
    if state.work_log.is_on:
        divided = Remainders(moment, parts, linked, agents)
        states = AgentStates(moment, linked := patched(linked, divided.tasks), agents)
        linked, agents = patched(linked, states.tasks), patched(agents, states.agents)
        stand_ins = frozenset(name for name in (*divided.tasks, *states.tasks) if name not in tasks.linked)
        held, remainders = patched(held, divided.holds), divided.by_task
        under_way, warnings = states.under_way, [*warnings, *states.warnings]
    indexed = IndexedProblem(
        old.site if site is old.site or site == old.site else site,
        now,
        objective_at(moment, suppliers.agents, tasks.linked),
        agents,
        suppliers.resources,
        parts.materials.messages,
        linked,
        held,
        _skip_costs(parts),
        patched(state.plan.placements, _places_of(remainders, state.plan, now)),
        holds.holders,
    )
    return SiteProblem(
        indexed,
        state.revision,
        config,
        parts.facts.open,
        dict(state.down),
        state.plan,
        state.versions,
        [*warnings, *_warnings(parts, state)],
        frozenset(state.news),
        frozenset(state.touched),
        state.calibration.weights,
        preferences_of(state.planners, now),
        frozenset(moment.passed_over),
        stalled,
        holds.live,
        dict(sorted((name, each.ruled_out) for name, each in tasks.notable.items() if each.ruled_out)),
        # Learnt spreads are there for quotes, and alone do not make every plan wait for its risk.
        wants_risk=bool(site.deadline_confidence or config.states_spreads or tasks.with_spreads),
        outlook=outlook_of(state, now),
        guide=state.offers.guide().over(state.displacements.guide()),
        remainders=remainders,
        stand_ins=stand_ins,
        under_way=under_way,
        in_overtime={name for name, each in tasks.notable.items() if each.overtime}
        if config.with_overtime
        else (),
        workings=_Workings(indexed.site, parts, suppliers, waivers, has_ready_types),
    )


def _skip_costs(parts: ProblemParts) -> Mapping[str, float]:
    """A job is required if a hold that is under way ends with it."""
    costs, under_way = parts.skip_costs, parts.holds.under_way.values()
    lasts = [parts.facts.open.get(each.hold.last) for each in under_way] if costs else []
    required = costs.keys() & {task.task.job for task in lasts if task}
    return {job: cost for job, cost in costs.items() if job not in required} if required else costs


def _warnings(parts: ProblemParts, state: SiteState) -> list[str]:
    return [
        *parts.tasks.warnings(),
        *hold_warnings(parts.holds.under_way, state.down),
        *(warning for _, own in sorted(parts.materials.warnings.items()) for warning in own),
        *(
            f"Events name the task {quote(name)}, which the site lacks. They take effect if it is added."
            for name in heapq.nsmallest(_MOST_UNKNOWN, state.unknown)
        ),
    ]
