"""The best plan of Cotakt's two hand-made rules, each with its weights tuned to the problem."""

import numpy as np

from cotakt_models.instance import empty_plan
from cotakt_scheduler.solving.search.bounds import least_makespan
from cotakt_scheduler.solving.search.general.dispatch_rule import Rule, RuleContext
from cotakt_scheduler.solving.search.general.solutions import dispatched
from cotakt_scheduler.solving.search.remainder import Remainder, has_job_rules
from cotakt_scheduler.solving.search.threads import Threads
from cotakt_scheduler.solving.search.timetable.construction import InsertionRule
from cotakt_scheduler.solving.search.timetable.planner import TimetablePlanner

MOST_PASSES, FEWEST_PASSES, TASKS_PLACED = 150, 50, 200_000


def tuned(rule, rank_of, passes):
    """A (1+1) evolution strategy, which varies about half of the weights at a time."""
    generator, best = np.random.default_rng(0), rank_of(rule)
    for _ in range(passes):
        steps = 0.8 * generator.standard_normal(len(rule)) * (generator.random(len(rule)) < 0.5)
        other = type(rule)(*(np.exp(steps) * rule).tolist())
        if (rank := rank_of(other)) <= best:
            rule, best = other, rank
    return best


def tuned_rule_rank(instance):
    remainder = Remainder(instance)
    horizon = least_makespan(instance, remainder.graph)
    passes = int(np.clip(TASKS_PLACED / len(instance.tasks), FEWEST_PASSES, MOST_PASSES))
    builder = TimetablePlanner(remainder, horizon, Threads(1, False), 0, lambda _: None).new_builder()
    best = tuned(InsertionRule(), lambda rule: builder.by_rule(rule)[1], passes)
    if has_job_rules(instance):
        return best

    def by_dispatch(rule):
        return dispatched(instance, remainder.graph, RuleContext(rule, empty_plan(instance), float(horizon)))[
            1
        ]

    return min(best, tuned(Rule(), by_dispatch, passes))
