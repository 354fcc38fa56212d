"""Fine-tunes a model on a user's own problems, and evaluates it on held-out ones."""

import hashlib
import math
from dataclasses import asdict, dataclass, replace
from random import Random

import numpy as np
from scipy.stats import t as student

from cotakt.v1 import Problem
from cotakt_models.errors import Fault, InputError
from cotakt_models.instance import compile_problem
from cotakt_models.planning.weights import Weights
from cotakt_scheduler.solving.search.engine import is_planned_by_jobs
from cotakt_scheduler.solving.search.remainder import has_job_rules
from cotakt_scheduler.training.gnn.descent import Phase
from cotakt_scheduler.training.gnn.judging import score
from cotakt_scheduler.training.gnn.plan_run import PlanSettings
from cotakt_scheduler.training.gnn.run import GnnSettings
from cotakt_scheduler.training.gnn.stages import Stage

FEWEST_PROBLEMS, HELD_OUT = 8, 0.25
STEPS, RATE, TEMPERATURE = 500, 3e-4, 0.06


@dataclass(frozen=True)
class HeldOutResult:
    """The new model's cost over the old one's, as a geometric mean with its 95% interval."""

    ratio: float
    low: float
    high: float
    wins: int
    count: int


def split(problems: list[Problem], seed: int) -> tuple[list[Problem], list[Problem]]:
    """Splits distinct problems into a training set and a held-out set. Copies count once."""
    distinct = {
        _content(problem): problem
        for problem in problems
        if not all(task.HasField("progress") for task in problem.tasks)
    }
    if len(distinct) < FEWEST_PROBLEMS:
        advice = f"give at least {FEWEST_PROBLEMS}, so that some can be held out"
        raise InputError([Fault("--on", f"has {len(distinct)} different problems; {advice}")])
    shuffled = [distinct[content] for content in sorted(distinct)]
    Random(seed).shuffle(shuffled)
    held = math.ceil(HELD_OUT * len(shuffled))
    return shuffled[held:], shuffled[:held]


def stages_for(problems: list[Problem], start: Weights, seed: int, steps: int | None) -> list[Stage]:
    """Each network learns from the problems that it would plan."""
    origin = hashlib.sha256(b"".join([*map(_content, problems), start.to_bytes()])).hexdigest()
    phase = Phase(seed, origin, True, imitation_steps=0, policy_steps=steps or STEPS, first_rate=RATE)
    instances = list(map(compile_problem, problems))
    plain = [each for each, own in zip(problems, instances, strict=True) if not has_job_rules(own)]
    in_jobs = [each for each, own in zip(problems, instances, strict=True) if is_planned_by_jobs(own)]
    for_dispatch = GnnSettings(**asdict(replace(phase, lessons=len(plain))), first_temperature=TEMPERATURE)
    for_plans = PlanSettings(**asdict(replace(phase, lessons=len(in_jobs))))
    stages = [Stage(for_dispatch, plain.__getitem__), Stage(for_plans, in_jobs.__getitem__)]
    return [stage for stage in stages if stage.settings.lessons]


def judge(new: Weights, old: Weights, held_out: list[Problem]) -> HeldOutResult:
    """Compares the costs of two models' plans on held-out problems, with a paired t interval."""
    changes = np.array([score(each, new) - score(each, old) for each in map(compile_problem, held_out)])
    mean, count = changes.mean(), len(changes)
    margin = student.ppf(0.975, count - 1) * changes.std(ddof=1) / math.sqrt(count)
    ratio, low, high = np.exp([mean, mean - margin, mean + margin]).tolist()
    return HeldOutResult(ratio, low, high, int((changes < 0).sum()), count)


def _content(problem: Problem) -> bytes:
    unnamed = Problem()
    unnamed.CopyFrom(problem)
    unnamed.ClearField("name")
    return unnamed.SerializeToString(deterministic=True)
