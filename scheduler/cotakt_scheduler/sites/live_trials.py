"""What-if trials on a live site: forks of its problem, repaired with its frozen window and its prices."""

import secrets
from dataclasses import replace
from typing import NamedTuple

from cotakt.v1 import Event, Explanation, Question, Schedule, TaskOverride, Trial
from cotakt.v1.storage_pb2 import StoredEntry, StoredOffer
from cotakt_models.indexed import IndexedProblem
from cotakt_models.replans import Frozen, Replanner, Step
from cotakt_models.subproblems import without_pins
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.explain.plan_view import PlanView
from cotakt_scheduler.explain.trial_planner import Guide, Solver, TrialPlanner, Tried
from cotakt_scheduler.explain.trials import why_agent, why_not
from cotakt_scheduler.sites.events.index import TASK
from cotakt_scheduler.sites.planning.entries import next_plan
from cotakt_scheduler.sites.planning.offers import offered
from cotakt_scheduler.sites.planning.problem_builder import SiteProblem, build_problem
from cotakt_scheduler.sites.planning.publication import replan_time
from cotakt_scheduler.sites.planning.replanning import replanned, request_for
from cotakt_scheduler.sites.plans import PublishedPlan, is_placed
from cotakt_scheduler.sites.snapshots import FORMAT
from cotakt_scheduler.sites.state import SiteState


class TrialContext(NamedTuple):
    """All that the trials of one question need of a site. Later events do not change it."""

    question: Question
    site_problem: SiteProblem
    relaxed: SiteProblem  # Without the pins and refusals that the idea overrules.
    is_current: bool  # Whether the published plan has all the news.
    override: Event  # With the time, task and author for an offer.

    def answer(self, replanner: Replanner, exact: Solver) -> tuple[Explanation, list[StoredOffer]]:
        """With an offer for each trial that has an override, in their order. Raises InputError."""
        planner, question = _SitePlanner(self, replanner, exact), self.question
        if question.HasField("why_not"):
            answer = why_not(planner, question.why_not)
        else:
            answer = why_agent(planner, question.why_agent)
        answer.version = self.site_problem.previous.version
        return answer, [planner.offer_of(trial) for trial in answer.trials if trial.HasField("offer")]


def trial_context(
    state: SiteState, clock: float, question: Question, author: str, basis: SiteProblem | None
) -> TrialContext:
    """Captures the site for a `why_not` or a `why_agent`. Nothing may change `state` meanwhile.

    `basis` is as for `build_problem`.
    """
    idea, now = question.why_not, state.now(clock)
    override = _override(state, now, TaskOverride(task=idea.task or question.why_agent, author=author))
    site_problem = relaxed = build_problem(state, now, basis)
    if idea.overruling and idea.task in state.open and state.config.agents.keys() >= {*idea.agents}:
        # An override lifts its agents' refusals, and the demands for the same crew that they cannot meet.
        assumed = _like(override, TaskOverride(agents=dict.fromkeys(idea.agents)))
        overruled = state.assuming(StoredEntry(format=FORMAT, events=[assumed.SerializeToString()]))
        relaxed = build_problem(overruled, now, site_problem)
        relaxed = replace(relaxed, indexed=without_pins(relaxed.indexed, [idea.task]))
    return TrialContext(question, site_problem, relaxed, replan_time(state) > now, override)


def _override(state: SiteState, now: int, override: TaskOverride) -> Event:
    """It is later than the task's other events, so that it wins."""
    event, earlier = (
        Event(task_overridden=override),
        state.event_index.by_subject.get((TASK, override.task), ()),
    )
    event.time.FromNanoseconds(max([(now - 1) * NANOS + 1, *(fact.time + 1 for fact in earlier)]))
    return event


def _like(event: Event, override: TaskOverride) -> Event:
    other = Event(id=f"trial-{secrets.token_hex(10)}", task_overridden=override)
    other.MergeFrom(event)
    return other


class _SitePlanner(TrialPlanner):
    def __init__(self, context: TrialContext, replanner: Replanner, exact: Solver) -> None:
        site_problem, relaxed = context.site_problem, context.relaxed
        view = view_in(site_problem, site_problem.previous)
        super().__init__(view, view if relaxed is site_problem else view_in(relaxed, relaxed.previous), exact)
        self._context, self._replanner = context, replanner

    def plan_without_idea(self) -> Tried:
        """The published plan, at its cost now, or else its repair."""
        site_problem = self._context.site_problem
        request = request_for(site_problem, Step.KEEP if self._context.is_current else Step.REPAIR)
        answer = replanned(
            site_problem, self._replanner, request._replace(with_risk=False, with_hazards=True)
        )
        return Tried(site_problem.indexed, answer)

    def plan(self, problem: IndexedProblem, step: Step, guide: Guide) -> Tried:
        fork, before = self._fork(problem), self.baseline.answer
        if step is not Step.KEEP:  # That is given a finished plan.
            guide = Guide({**before.placements, **guide.placements}, {**before.holders, **guide.holders})
        # The site's own step and guide would restore what an undo frees, which the baseline has done.
        request = request_for(fork, step)._replace(
            step=step, guide=guide.placements, guide_holders=guide.holders, with_hazards=True
        )
        if step is Step.RETIME:  # It shows how soon a task could be, were nothing frozen.
            request = request._replace(frozen=Frozen())
        return Tried(problem, replanned(fork, self._replanner, request))

    def _fork(self, problem: IndexedProblem) -> SiteProblem:
        """The site as it would be after an override."""
        relaxed = self._context.relaxed
        return replace(
            relaxed,
            indexed=problem,
            revision=self._context.site_problem.revision + 1,
            news=relaxed.news | {"task_overridden"},
            touched=relaxed.touched | {self._context.override.task_overridden.task},
        )

    def offer_of(self, trial: Trial) -> StoredOffer:
        tried, name = self.offered[tuple(trial.idea.agents)], trial.idea.task
        event = _like(self._context.override, trial.offer)
        site_problem, fork = self._context.site_problem, self._fork(tried.problem)
        overridden = replace(fork.open[name], override=event.task_overridden)
        plan = next_plan(replace(fork, open={**fork.open, name: overridden}), tried.answer)
        before = next_plan(site_problem, self.baseline.answer)
        return offered(site_problem, plan, events=[event], before=before)


def as_schedule(plan: PublishedPlan) -> Schedule:
    """The placed tasks, holders, skipped jobs, cost and violations of a site's `plan`."""
    placed = [task.assignment for task in plan.tasks.values() if is_placed(task)]
    summary = plan.summary
    schedule = Schedule(
        assignments=placed, cost=summary.cost, terms=summary.terms, violations=summary.violations
    )
    schedule.holds.extend(plan.holders())
    schedule.skipped_jobs.extend(plan.skipped_jobs())
    schedule.terms.reassignment = schedule.terms.displacement = 0  # A site's cost leaves them out.
    return schedule


def view_in(site_problem: SiteProblem, plan: PublishedPlan) -> PlanView:
    """A view of `plan` for `site_problem`, with the site's overrides and refusals."""
    assignments = {name: task.assignment for name, task in plan.tasks.items() if is_placed(task)}
    for name, remainder in site_problem.remainders.items():
        if place := plan.remainders.get(name):
            assignments[name] = remainder.rest_of(place, site_problem.now).assignment(name)
    return PlanView(
        site_problem.indexed,
        assignments,
        plan.summary.violations[:],
        {name: task.override for name, task in site_problem.open.items() if task.override},
        {name: task.barred_agents for name, task in site_problem.open.items() if task.refused_by},
        {name: agent for name, hold in plan.holds_by_id.items() if (agent := hold.agent)},
        plan.skipped_jobs(),
        site_problem.remainders.keys(),
        site_problem.stand_ins,
    )
