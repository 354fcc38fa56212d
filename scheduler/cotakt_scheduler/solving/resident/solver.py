"""Answers a live site's requests, widening from one pass to the whole engine only as needed."""

import threading
import time
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cotakt.v1 import Rule, Violation
from cotakt_models.indexed import IndexedProblem, patched
from cotakt_models.instance import NEVER, NONE, Plan
from cotakt_models.instance.horizon import years_needed
from cotakt_models.replans import Hazard, Replan, Replanned, Step
from cotakt_scheduler.checker import IncrementalChecker
from cotakt_scheduler.solving import risk
from cotakt_scheduler.solving.deadline_margins import asks_for_margins
from cotakt_scheduler.solving.resident import quoting
from cotakt_scheduler.solving.resident.answers import answer
from cotakt_scheduler.solving.resident.compiled_problem import CompiledProblem
from cotakt_scheduler.solving.resident.expectation import Expectation
from cotakt_scheduler.solving.resident.hedging import hedges_for
from cotakt_scheduler.solving.resident.new_crews import starting_next, with_safer_crews
from cotakt_scheduler.solving.resident.passes import Attempt, Passes, best_of
from cotakt_scheduler.solving.resident.repair import Repair
from cotakt_scheduler.solving.resident.restoring import restored
from cotakt_scheduler.solving.resident.searching import searched
from cotakt_scheduler.solving.resident.situation import Situation
from cotakt_scheduler.solving.search.timetable.choosing import EXACT, FIXED
from cotakt_scheduler.solving.unplaced import explain_losses
from cotakt_scheduler.support.garbage_collection import collection_paused
from cotakt_scheduler.support.limits import cores

MOST_INSERTED = 0.5  # Of the waiting tasks. With more that are new, a repair is a first plan.


class ResidentSolver:
    """A `Replanner` for one site. It is a cache: a call takes time mainly for what differs from the last.

    Calls must not overlap. `threads` are those of a search, by default one for each core.
    """

    def __init__(self, threads: int | None = None) -> None:
        self.threads, self._checker = threads, IncrementalChecker()
        self._compiled: CompiledProblem | None = None

    def __call__(
        self, problem: IndexedProblem, request: Replan, stop: threading.Event | None = None
    ) -> Replanned:
        """Setting `stop` ends a search with the best plan so far."""
        try:
            with collection_paused():
                return self._replan(problem, request, stop or threading.Event(), time.monotonic())
        except BaseException:
            self._compiled, self._checker = None, IncrementalChecker()  # They may be half changed.
            raise

    def _replan(
        self, problem: IndexedProblem, request: Replan, stop: threading.Event, began: float
    ) -> Replanned:
        if not problem.tasks:
            return Replanned({}, {}, (), self._checker.check(problem, {}, {}, ()).terms, ())
        if not (self._compiled and self._compiled.apply(problem)):
            self._compiled = CompiledProblem(problem)
        while True:
            situation = Situation(self._compiled, request)
            found = _Replanning(situation, self._checker, self.threads or cores(), stop, began).run()
            is_short = any(each.rule == Rule.RULE_PLACEMENT for each in found.violations)
            if (
                not is_short
                or (years := years_needed(problem.whole, situation.instance)) <= self._compiled.years
            ):
                return found
            self._compiled = CompiledProblem(problem, years)


class _Replanning:
    def __init__(
        self,
        situation: Situation,
        checker: IncrementalChecker,
        threads: int,
        stop: threading.Event,
        began: float,
    ) -> None:
        self._situation, self._checker, self._request = situation, checker, situation.request
        self._threads, self._stop, self._began = threads, stop, began
        self._assessed: tuple[Plan, risk.Assessment] | None = None  # The last plan that was replayed.

    def run(self) -> Replanned:
        situation, step = self._situation, self._request.step
        if step is Step.QUOTE:
            return self._quote()
        if step is Step.IMPROVE:
            return self._improve()
        if step in (Step.KEEP, Step.RESTORE) and (kept := self._as_it_is()):
            return kept
        passes = self._passes
        if step is Step.RESTORE:
            situation.guide = restored(passes)
            self._passes = Passes(situation)
        elif step is not Step.REPAIR:
            attempt = passes.repeat(situation.guide, EXACT if step is Step.KEEP else FIXED)
            if not attempt.broken:
                return self._answer(attempt)
        return self._repair()

    @cached_property
    def _passes(self) -> Passes:
        return Passes(self._situation)

    def _as_it_is(self) -> Replanned | None:
        """The guide, if it is valid. A pass may not be able to repeat a plan that came from elsewhere."""
        situation, request = self._situation, self._request
        problem, guide = situation.problem, situation.guide
        skipped = guide.skipped[situation.instance.tasks["job"]]
        if (situation.waiting & (guide.mode == NONE) & ~skipped).any():
            return None
        jobs = list(
            dict.fromkeys(problem.tasks[n].task.job for n in situation.task_names(np.flatnonzero(skipped)))
        )
        names = situation.task_names(np.flatnonzero(situation.differs(guide, situation.previous)))
        placements = {name: request.guide[name] for name in names}
        holders = patched(problem.previous_holders, request.guide_holders)
        verdict = self._checker.check(problem, patched(problem.previous, placements), holders, jobs)
        if verdict.violations or (request.with_risk and risk.has_spreads(situation.instance)):
            return None
        return Replanned(placements, request.guide_holders, jobs, verdict.terms, ())

    def _repair(self) -> Replanned:
        situation, passes, request = self._situation, self._passes, self._request
        is_new = situation.waiting & (situation.guide.mode == NONE) & situation.marked(request.touched)
        if not (situation.guide.mode != NONE).any() and situation.waiting.any():
            return self._search(None)
        best = (repair := Repair(passes)).run()
        if request.step is not Step.REPAIR:
            return self._search(best) if best.broken else self._answer(best)
        is_wide = is_new.sum() > MOST_INSERTED * situation.waiting.sum() or request.moves
        is_wide = (is_wide and not repair.is_harmless) or best.broken or is_new[best.faulty].any()
        if situation.waiting.any() and (is_wide or self._is_unsure(best.plan)):
            if request.moves:  # No search follows in the background, so this one has the prices of those.
                passes.price_changes()
                best = passes.repeat(best.plan)
            return self._search(best)
        if len(tasks := starting_next(passes, best.plan)) and self._expectation:
            best = with_safer_crews(passes, best, self._expectation, tasks)
        return self._answer(best)

    def _is_unsure(self, plan: Plan) -> bool:
        """Whether its deadlines are less sure than the problem asks."""
        problem, instance = self._situation.problem, self._situation.instance
        has_deadlines = problem.site.deadline_confidence and (instance.tasks["deadline"] < NEVER).any()
        return bool(has_deadlines and risk.has_spreads(instance) and self._assessment(plan).shortfall > 0)

    def _assessment(self, plan: Plan) -> risk.Assessment:
        if not (self._assessed and self._assessed[0] is plan):
            problem, instance = self._situation.problem.whole, self._situation.instance
            self._assessed = plan, risk.assess(problem, instance, plan, self._request.seed)
        return self._assessed[1]

    def _improve(self) -> Replanned:
        situation, passes = self._situation, self._passes
        passes.price_changes()
        plans, draft = [situation.previous], situation.guide
        if draft is not situation.previous and not situation.reassigns_too_many(draft):
            plans.append(draft)
        start = best_of(map(passes.repeat, plans))
        return self._search(start) if situation.waiting.any() else self._answer(start)

    def _search(self, start: Attempt | None) -> Replanned:
        situation, passes = self._situation, self._passes
        expectation = None if start and start.rank.lost else self._expectation
        given = (passes.instance, start.plan) if start else (situation.instance, None)
        delayed = expectation.delayed(start.plan) if start and expectation else None
        instance, plan = delayed or given
        hedges = expectation.hedges if expectation else None
        found = searched(situation, instance, plan, hedges, self._threads, self._stop, self._began)
        plan, is_valid = found.plan, found.valid
        if start:
            attempt = passes.repeat(plan, FIXED if delayed else EXACT)
            if delayed:
                attempt = attempt if attempt.rank.valid else passes.repeat(plan)
                plan, is_valid = attempt.plan, attempt.rank.valid
            is_better = expectation.prefers(attempt, start) if expectation else attempt.beats(start)
            if not (is_better or (is_valid and (not start.rank.valid or self._is_unsure(start.plan)))):
                return self._answer(start)
        if is_valid and not delayed and asks_for_margins(found.problem, instance):  # It has been replayed.
            found.assessment.risk.ClearField("expected_cost")
            self._assessed = plan, found.assessment
        losses = [each for each in found.outline.violations if each.rule == Rule.RULE_PLACEMENT]
        return self._checked(plan, is_valid, losses)._replace(warnings=found.outline.warnings[:])

    @cached_property
    def _expectation(self) -> Expectation | None:
        situation, passes, outlook = self._situation, self._passes, self._request.outlook
        if outlook is None:
            return None
        hedges = hedges_for(situation.problem, situation.instance, passes.graph, situation.previous, outlook)
        return Expectation(passes, hedges) if hedges else None

    def _hazards(self, plan: Plan) -> dict[Hazard, float]:
        if not (self._request.with_hazards and self._expectation):
            return {}
        new, old = map(self._expectation.costs, (plan, self._situation.previous))
        return {hazard: new[hazard] - old[hazard] for hazard in Hazard}

    def _quote(self) -> Replanned:
        order = self._situation.marked(self._request.order) & self._situation.waiting
        safe, *earlier = (
            self._answer(each)._replace(order_ends=quoting.sampled_ends(self._passes, each.plan, order))
            for each in quoting.options(self._passes, order)
        )
        return safe._replace(alternatives=earlier)

    def _answer(self, attempt: Attempt) -> Replanned:
        situation, losses = self._situation, self._passes.losses(attempt.plan) if attempt.rank.lost else []
        reasons = list(explain_losses(losses, situation.problem.whole, situation.instance)) if losses else []
        return self._checked(attempt.plan, attempt.rank.valid, reasons)

    def _checked(self, plan: Plan, is_valid: bool, losses: Sequence[Violation]) -> Replanned:
        change = answer(self._situation, self._checker, plan, is_valid, losses)
        if self._request.with_risk and risk.has_spreads(self._situation.instance):
            change = change._replace(risk=self._assessment(plan).risk)
        return change._replace(hazards=self._hazards(plan))
