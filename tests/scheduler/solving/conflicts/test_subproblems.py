"""A conflict among some tasks is a proof for the whole problem, so no part of a feasible one may have one."""

import math
import threading
from itertools import combinations
from random import Random

from cotakt_models.instance import compile_problem
from cotakt_scheduler.solving.conflicts.proofs import Prover
from cotakt_scheduler.solving.conflicts.subproblems import FullProblem, Subproblem
from cotakt_scheduler.solving.cpsat.budget import ExactBudget
from tests.support.crowded import set_ups
from tests.support.exact import exact


def test_no_pair_from_a_plan_with_no_slack_is_in_conflict():
    pairs = 0
    for seed in range(80):
        shop = set_ups(Random(seed))
        if schedule := exact(shop)[1]:
            starts = {each.task: each.start_time for each in schedule.assignments}
            for task in shop.tasks:
                if not task.HasField("progress"):
                    task.pinned_start_time.CopyFrom(starts[task.id])
            prover = Prover(
                FullProblem(shop, compile_problem(shop)), ExactBudget(None, threading.Event(), math.inf)
            )
            for pair in combinations(range(len(shop.tasks)), 2):
                assert not prover.by_cpsat(Subproblem(pair)), (seed, pair)
                pairs += 1
    assert pairs > 300
