"""Makes first plans on a timetable, tunes the rule that inserts jobs, and sets up the searches."""

import operator
from functools import cache, cached_property, partial

import numpy as np

from cotakt_models.instance import NONE, Plan
from cotakt_models.instance.completion import has_floor_rules
from cotakt_models.instance.plan import stated_modes
from cotakt_models.instance.tables import PART
from cotakt_models.planning.weights import Weights
from cotakt_scheduler.solving.gnn.guided_search import GuidedSearch
from cotakt_scheduler.solving.gnn.rebuilding import Rebuilder
from cotakt_scheduler.solving.search.budget import Budget
from cotakt_scheduler.solving.search.found import NO_PLAN, Found, Rank, Report, SearchResult
from cotakt_scheduler.solving.search.general.solutions import previous_plan
from cotakt_scheduler.solving.search.pooling import pooled
from cotakt_scheduler.solving.search.portfolio import Candidate, Maker, Operator
from cotakt_scheduler.solving.search.relaxation import OnCopy
from cotakt_scheduler.solving.search.remainder import Remainder
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.search.timetable.bottleneck.loading import BottleneckLoader
from cotakt_scheduler.solving.search.timetable.bottleneck.pool import BusiestPool, busiest_pool
from cotakt_scheduler.solving.search.timetable.choosing import EXACT, FIXED
from cotakt_scheduler.solving.search.timetable.construction import TRADE_OFF_WEIGHTS, Builder, InsertionRule
from cotakt_scheduler.solving.search.timetable.genetic import GeneticSearch
from cotakt_scheduler.solving.search.timetable.list_annealing import ListAnnealing
from cotakt_scheduler.solving.search.timetable.losses import losses_in
from cotakt_scheduler.solving.search.timetable.model import TimetableModel, build_model
from cotakt_scheduler.solving.search.timetable.priorities import PrioritySearch
from cotakt_scheduler.solving.search.timetable.refitting.annealing import RefittingSearch, tidied
from cotakt_scheduler.solving.search.timetable.reinsertion.annealing import RuinAndRecreate, can_push
from cotakt_scheduler.solving.search.timetable.state import Timetable, new_timetable
from cotakt_scheduler.solving.search.timetable.weights import set_weights

MOST_TUNING_ROUNDS, PRIORITY_ROUNDS = 30, 100
# With a bottleneck: its rounds, their share of the budget, and the share of that for the plain rule.
LOADING_ROUNDS, LOADING_SHARE, RULE_SHARE = 100, 0.6, 0.05
PASS_SECONDS = 5e-5  # For each task.
TUNING_SHARE = 0.3  # Without one.
NETWORK_SHARE, FIRST_ROUNDS, MOST_NETWORK_ROUNDS = 0.45, 3, 100
# The part of the rules' share after which the network goes on, if its cost is within NEAR of theirs.
FIRST_HEAT, NEAR = 0.4, 0.02
MOST_RACED = 10  # Bundles. With more, other searches keep up with refitting only on the makespan.
Repairer = type[RuinAndRecreate | RefittingSearch | ListAnnealing]
REPAIR_SHARES = {RuinAndRecreate: 0.85, RefittingSearch: 0.3, ListAnnealing: 1.0}  # Of what is left.
MOST_REPLANNED = 2000  # Tasks, for a further pass in order of arrival.


class TimetablePlanner:
    def __init__(
        self,
        remainder: Remainder,
        horizon: int,
        threads: Threads,
        seed: int | np.random.Generator,
        report: Report,
    ) -> None:
        self.instance, self._graph, self._misfits = remainder.instance, remainder.graph, remainder.losses
        self.horizon, self.threads, self._report = horizon, threads, report
        self.generator, self._rule = np.random.default_rng(seed), InsertionRule()
        self.best = NO_PLAN
        self._has_previous = bool((self.instance.tasks["previous_mode"] != NONE).any())

    @cached_property
    def model(self) -> TimetableModel:
        return build_model(self.instance, self._graph)

    @cached_property
    def _builder(self) -> Builder:
        return self.new_builder()

    @cached_property
    def _priorities(self) -> PrioritySearch | None:
        has_jobs = (
            1 < len(self.instance.job_releases) < len(self.instance.tasks)
            and not self.instance.tasks["started"].all()
        )
        return PrioritySearch(self) if self.instance.weights.flow_time and has_jobs else None

    @cached_property
    def _bottleneck(self) -> BusiestPool | None:
        """Without floor rules, other searches already order whole jobs quickly."""
        is_wanted = has_floor_rules(self.instance) and not self._has_previous
        return busiest_pool(self.instance, self._graph, self.model) if is_wanted else None

    @property
    def _selections(self) -> tuple[bool, ...]:
        """A pass does every job. With optional ones, a second skips those that do not pay."""
        return (False, True) if self.model.has_optional else (False,)

    def _scaled_table(self) -> Timetable:
        table, plan = self.new_table(), previous_plan(self.instance)
        plan.end[:] = self._graph.nodes["earliest_start"][: len(plan.end)]
        self.scale(table, plan)
        return table

    def new_builder(self) -> Builder:
        return Builder(self._scaled_table(), self.horizon)

    def new_rebuilder(self) -> Rebuilder:
        return Rebuilder(self._scaled_table(), self.horizon)

    def new_table(self) -> Timetable:
        return new_timetable(self.instance, self._graph, self.model, self.generator)

    def scale(self, table: Timetable, plan: Plan) -> float:
        """Sets the weights for a search from this plan. Returns the cost of a second's delay to a task."""
        self._rule.apply(table.settings)
        return set_weights(table, plan.end, self.horizon)

    def found(self, plan: Plan, rank: Rank) -> Found:
        """The plan must not change afterwards."""
        losses = partial(losses_in, plan, self.instance, self.model, self._misfits)
        found = Found(rank, cache(lambda: SearchResult(plan, tuple(losses()) if rank.lost else ())))
        self.best = found if rank < self.best.rank else self.best
        return found

    def dispatch(self) -> Found:
        """Inserts all jobs by the rule. A previous plan gets passes of its own, and the best plan is kept."""
        for selective in self._selections:
            for manner in (EXACT, FIXED) if self._has_previous else ():
                self.found(*self._builder.along(self._previous(), manner, selective))
            self.found(*self._builder.by_rule(self._rule, selective))
        return self.best

    def revise(self, weights: Weights, rounds: int) -> Found:
        """The plan network's rounds, with no chance and no clock."""
        if len(self.model.groups.rows):
            search = GuidedSearch(self, weights, self._selections, 1, rounds)
            for _ in range(rounds):
                search.advance()
        return self.best

    def tune(self, budget: Budget, weights: Weights | None = None) -> Found:
        """Spends a share of the budget on better first plans. With `weights`, the network races the rules."""
        share = LOADING_SHARE if self._bottleneck else TUNING_SHARE
        if not (weights and len(self.model.groups.rows)):
            return self._tune_rules(budget.part(share))
        search = GuidedSearch(self, weights, self._selections, self.threads.searches, FIRST_ROUNDS)
        search.run(budget.part(NETWORK_SHARE), FIRST_ROUNDS + 1)
        heat = 1.0 if self._bottleneck else FIRST_HEAT  # Loaders cannot carry on where they stopped.
        best = self._tune_rules(budget.part(share * heat)).rank
        if search.rank <= best._replace(cost=best.cost + NEAR * abs(best.cost)):
            search.run(budget.part(NETWORK_SHARE), MOST_NETWORK_ROUNDS)
            return self.best
        return self._tune_rules(budget.part(share * (1 - heat)))

    def _tune_rules(self, budget: Budget) -> Found:
        if self._bottleneck:
            self._load_bottleneck(self._bottleneck, budget.part(1 - RULE_SHARE))
            tasks, rest = len(self.instance.tasks), budget.part(RULE_SHARE)
            if rest.allows(tasks, tasks * PASS_SECONDS):
                self._tune_rule(rest)
            return self.best
        self._tune_rule(budget.part(0.25 if self._priorities else 1.0))
        if self._priorities:
            self._priorities.offer(self.best.result().plan)
            self._priorities.advance(budget, PRIORITY_ROUNDS)
        return self.best

    def _load_bottleneck(self, pool: BusiestPool, budget: Budget) -> None:
        loaders = [
            BottleneckLoader(self.new_builder().table, self.horizon, pool, generator)
            for generator in self.generator.spawn(self.threads.searches)
        ]
        for _ in range(LOADING_ROUNDS):
            if budget.spent:
                break
            for loader, (plan, rank, moves) in zip(
                loaders, self.threads.map(BottleneckLoader.advance, loaders), strict=True
            ):
                if rank < self.best.rank:
                    self._rule = loader.rule
                self.found(plan, rank)
                budget.spend(min(moves, budget.moves or 0))

    def _tune_rule(self, budget: Budget) -> None:
        """Fits the rule's weights to the problem, by trying variations of the best so far."""
        builders = [self._builder, *(self.new_builder() for _ in range(1, self.threads.searches))]
        best, moves = (
            self.best.rank if self._bottleneck else NO_PLAN.rank,
            len(builders) * (10 + len(self.instance.tasks)),
        )
        unused = 0 if self.model.has_trade_offs else TRADE_OFF_WEIGHTS
        for attempt in range(MOST_TUNING_ROUNDS):
            if budget.spent:
                break
            steps = self.generator.standard_normal((len(builders), len(self._rule) - unused))
            steps *= self.generator.random(steps.shape) < 0.5
            steps = np.pad(steps, ((0, 0), (0, unused)))
            steps[0] *= attempt > 0
            rules = [InsertionRule(*weights) for weights in (np.exp(steps) * self._rule).tolist()]
            selective = self.model.has_optional and attempt % 2 == 1
            jobs = [
                partial(builder.by_rule, rule, selective)
                for builder, rule in zip(builders, rules, strict=True)
            ]
            for rule, (plan, rank) in zip(rules, self.threads.map(operator.call, jobs), strict=True):
                self.found(plan, rank)
                if rank < best:
                    self._rule, best = rule, rank
            budget.spend(min(moves, budget.moves or 0))

    def follow(self, guide: Plan) -> Found:
        """Repeats a plan, and if its times are no longer the best, also its crews and order alone."""
        if self.best is not NO_PLAN and guide is self.best.result().plan:
            return self.best
        return min((self.found(*self._builder.along(guide, manner)) for manner in (EXACT, FIXED)), key=_rank)

    def in_turn(self, found: Found) -> Found:
        """Inserts the jobs strictly by weight and arrival, and drops needless parts and overtime.

        Each change is kept if the plan is no worse for it.
        """
        if len(self.instance.tasks) > MOST_REPLANNED:
            return found
        if not self._has_previous:
            found = self._unless_worse(found, *self._builder.by_arrival(found.result().plan))
        plan = found.result().plan
        if (plan.activities["kind"] == PART).any() or stated_modes(plan, self.instance)[1].any():
            return self._unless_worse(found, *tidied(self, plan))
        return found

    def _unless_worse(self, found: Found, plan: Plan, rank: Rank) -> Found:
        return self.found(plan, rank) if rank < found.rank or rank.ties(found.rank) else found

    def repair(self, budget: Budget) -> Found:
        """Searches until a plan is valid. Ruin and recreate goes first where it suits, but can get stuck."""
        names = [candidate.name for candidate in self.candidates(True)]
        firsts: dict[str, Repairer] = {"reinsertion": RuinAndRecreate, "refitting": RefittingSearch}
        kinds = [firsts[name] for name in names[:1] if name in firsts]
        kinds += [ListAnnealing] * bool(names)
        for kind in kinds:
            if not (budget.spent or self.best.rank.valid):
                search = kind(self, self._report)
                search.keep(self.best)
                search.until_valid = True
                search.run(budget.part(REPAIR_SHARES[kind]))
        return self.best

    def candidates(self, makes_best_efforts: bool) -> list[Candidate]:
        """The searches that suit the problem, with the likeliest winner first."""
        instance, modes = self.instance, self.instance.modes
        in_lanes = np.mean(modes["seats_from"] < modes["seats_to"]) > 0.5 or np.any(
            instance.resources["capacity"] == 1
        )
        # Pushing does badly where calendars break the time up.
        pushes_well = instance.weights.travel or (len(instance.calendars) == 1 and len(instance.holds))
        searches: list[tuple[int, str, Maker]] = [(1, "list", partial(ListAnnealing, self))]
        if instance.weights.makespan:
            searches.append((2 if in_lanes else 0, "genetic", partial(_genetic, self)))
        if in_lanes and can_push(self.model, instance):
            searches.append((0 if pushes_well else 3, "reinsertion", partial(RuinAndRecreate, self)))
        if self._priorities:
            searches.append((4, "priorities", self._priorities.reporting_to))
        if not can_push(self.model, instance):
            is_raced = instance.weights.makespan or len(self.model.skip_costs) <= MOST_RACED
            searches = searches if is_raced else []
            searches.append((-1, "refitting", partial(RefittingSearch, self)))
        has_work = not instance.tasks["started"].all()
        return [
            Candidate(name, make, False, makes_best_efforts) for _, name, make in sorted(searches) if has_work
        ]

    def _previous(self) -> Plan:
        plan = previous_plan(self.instance)
        plan.end[:] = plan.start + self._graph.nodes["least_work"][: len(plan.end)]
        plan.holder[:] = self.instance.holds["previous_agent"]
        return plan


def _genetic(planner: TimetablePlanner, report: Report) -> Operator:
    instance = pooled(planner.instance)
    if instance is None:
        return GeneticSearch(planner, report)
    inner = TimetablePlanner(Remainder(instance), planner.horizon, planner.threads, planner.generator, report)
    return OnCopy(partial(GeneticSearch, inner), planner.instance, _without_crews, planner.follow, report)


def _without_crews(plan: Plan) -> Plan:
    return plan._replace(crew=np.full_like(plan.crew, NONE))


def _rank(found: Found) -> Rank:
    return found.rank
