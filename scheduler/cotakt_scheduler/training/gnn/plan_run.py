"""One seeded training run of the plan network: imitation of searches, or reinforcement of its own results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from scipy.stats import rankdata
from torch import Tensor

from cotakt.v1 import Problem
from cotakt_models.instance import Table
from cotakt_models.planning.plan_network import Decisions
from cotakt_scheduler.solving.gnn.rebuilding import NOISE, Reading, noise_like, varied
from cotakt_scheduler.training.gnn.descent import Phase, descend
from cotakt_scheduler.training.gnn.plan_examples import PlanExample
from cotakt_scheduler.training.gnn.plan_model import PlanModel

WARM_UP_STEPS = 30
TAKEN_OUT = 0.4  # What imitation teaches for every job, as a search does not say which it took out.


@dataclass(frozen=True)
class PlanSettings(Phase):
    # Each example stays for this many steps, on its own last plan. It divides the steps between checkpoints.
    rounds: int = 4
    noise: float = 1.5


def phases(seed: int, graph: bool) -> list[PlanSettings]:
    both = PlanSettings(seed, graph=graph, lessons=2400, answered=2400, batch=16, samples=8)
    return [
        replace(both, imitation_steps=5000, policy_steps=0, first_rate=3e-3, last_rate=1e-4),
        replace(both, imitation_steps=0, policy_steps=3000, first_rate=3e-4, last_rate=3e-5),
    ]


def train(
    settings: PlanSettings,
    problem: Callable[[int], Problem],
    checkpoint: Path,
    on_step: Callable[[int, PlanModel], None],
    start: Mapping[str, Table] | None = None,
) -> dict[str, Table]:
    """Trains from `start` or from random weights, and resumes from `checkpoint` if it exists."""
    torch.manual_seed(settings.seed)
    model, example = PlanModel(settings.graph), cache(lambda number: PlanExample(problem(number)))
    if start:
        model.load(start)
    batch: list[tuple[PlanExample, Reading]] = []

    def loss_and_rate(step: int) -> tuple[Tensor, float]:
        generator, imitating = np.random.default_rng([settings.seed, step]), step < settings.imitation_steps
        if step % settings.rounds == 0 or not batch:
            count = settings.answered if imitating else settings.lessons
            numbers = generator.choice(count, min(count, settings.batch), replace=False).tolist()
            batch[:] = [(each, each.draft(generator)) for each in map(example, numbers)]
        losses = []
        for slot, decisions in enumerate(model([reading.graph for _, reading in batch])):
            (own, reading), plain = batch[slot], Decisions(*(each.detach().numpy() for each in decisions))
            if imitating:
                losses.append(_imitation_loss(own, reading, decisions))
            else:
                slopes = _slopes(own, reading, plain, settings, generator)
                losses += [
                    each @ torch.from_numpy(slope) for each, slope in zip(decisions, slopes, strict=True)
                ]
            if (step + 1) % settings.rounds:
                batch[slot] = own, own.rebuilder.read(*own.rebuilder.rebuild(reading, plain))
        rate = settings.rate(step / settings.steps) * min(1, (step + 1) / WARM_UP_STEPS)
        return torch.stack(losses).sum() / len(batch), rate

    return descend(model, settings, loss_and_rate, checkpoint, on_step).arrays()


def _imitation_loss(example: PlanExample, reading: Reading, decisions: Decisions) -> Tensor:
    """The Huber loss between each group's shift and the one that would give the expert's order."""
    times, rebuilder = reading.times, example.rebuilder
    present = times.turn[rebuilder.first_tasks]
    wanted = np.empty(len(present), np.float32)
    wanted[example.expert_order] = np.sort(present) - present[example.expert_order]
    shifts = times.task_unit * decisions.task_shift[torch.from_numpy(rebuilder.first_tasks).long()]
    shifts = shifts + times.job_unit * decisions.job_shift[torch.from_numpy(rebuilder.jobs.astype(np.int64))]
    errors = (shifts - torch.from_numpy(wanted)) / (0.3 * times.job_unit + np.abs(wanted).mean())
    loss = torch.nn.functional.smooth_l1_loss(errors - errors.mean(), torch.zeros_like(errors), beta=0.3)
    total: Tensor = loss + 0.1 * (decisions.taken_out - TAKEN_OUT).square().mean()
    return total


def _slopes(
    example: PlanExample,
    reading: Reading,
    decisions: Decisions,
    settings: PlanSettings,
    generator: np.random.Generator,
) -> list[Table]:
    """How a plan's rank changes with each decision, estimated from pairs of opposite variations."""
    draws = [noise_like(decisions, generator) for _ in range(settings.samples // 2)]
    ranks = [
        example.rebuilder.rebuild(reading, varied(decisions, draw, sign * settings.noise))[1]
        for draw in draws
        for sign in (1, -1)
    ]
    in_order = sorted(ranks)
    places = rankdata([in_order.index(rank) for rank in ranks]) / len(ranks)
    weights = (places[0::2] - places[1::2]) / len(draws)
    return [
        (weights @ np.stack(column) / spread).astype(np.float32)
        for column, spread in zip(zip(*draws, strict=True), NOISE, strict=True)
    ]
