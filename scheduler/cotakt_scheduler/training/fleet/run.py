"""One training run. Each round draws its own randomness, so a resumed run ends as a whole one does."""

import dataclasses
import hashlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from cotakt_models.fleet import weights
from cotakt_models.fleet.policy import LearnedPolicy
from cotakt_scheduler.formats.files import write_bytes
from cotakt_scheduler.simulation.fleet.episodes import play
from cotakt_scheduler.training.fleet import adversary, checkpoints
from cotakt_scheduler.training.fleet.checkpoints import Checkpoint
from cotakt_scheduler.training.fleet.demonstrators import Demonstrator
from cotakt_scheduler.training.fleet.learner import Learner
from cotakt_scheduler.training.fleet.rollouts import RolloutOptions, collect
from cotakt_scheduler.training.fleet.settings import FleetSettings

_TARGET_USAGE = 0.98  # Of the byte rate.


class Report(NamedTuple):
    rounds_done: int
    figures: dict[str, float]


def checkpoint_of(out: Path) -> Path:
    return out.with_name(f"{out.name}.checkpoint")


def train(
    settings: FleetSettings, demonstrator: Demonstrator, out: Path, start_from: Path | None = None
) -> Iterator[Report]:
    """Train on the orders of `demonstrator`, yield after each round, and write the weights to `out`.

    It resumes from a checkpoint beside `out`. `start_from` names weights to fine-tune.
    """
    torch.set_num_threads(1)  # The network is too small to gain from more, and sums then keep their order.
    torch.manual_seed(settings.seed)
    if start_from:
        settings = settings.for_fine_tuning()
    learner, run_state, checkpoint = Learner(settings), Checkpoint(), checkpoint_of(out)
    config = {**dataclasses.asdict(settings), "demonstrator": demonstrator.name}
    if start_from:
        learner.network.load_state_dict(weights.load(start_from).state_dict())
        config["start"] = hashlib.sha256(start_from.read_bytes()).hexdigest()
    if not settings.radio or learner.network.price.isinf():  # Weights that send bring their own price.
        learner.network.price.fill_(settings.price if settings.radio else math.inf)
    if checkpoint.exists():
        run_state = checkpoints.restore(checkpoint, learner, config)
    expert_pairs = adversary.demonstrations(demonstrator, settings) if settings.adversary else None
    validated = np.linspace(settings.rounds, settings.rounds * 0.6, settings.validations).round()
    for number in range(run_state.rounds_done, settings.rounds):
        _play_and_learn(learner, demonstrator, expert_pairs, number)
        figures, run_state.rounds_done = learner.figures(), number + 1
        if run_state.rounds_done in validated:
            figures |= _validate(learner, demonstrator, run_state)
        checkpoints.save(checkpoint, learner, run_state, config)
        yield Report(run_state.rounds_done, figures)
    learner.network.load_state_dict(run_state.best)
    write_bytes(out, weights.dump(learner.network, config))
    checkpoint.unlink()


def _play_and_learn(
    learner: Learner, demonstrator: Demonstrator, expert_pairs: torch.Tensor | None, number: int
) -> None:
    settings = learner.settings
    progress, rng = number / settings.rounds, np.random.default_rng([settings.seed, number])
    learner.set_rate(settings.learning_rate * min(1, 0.02 + 1.4 * (1 - progress)))
    price = settings.price_at(progress, learner.network.price.item())
    exploration = settings.exploration_at(progress)
    is_late = progress >= settings.late_from
    is_adversarial = is_late and expert_pairs is not None
    if is_late:
        settings = dataclasses.replace(settings, agents=settings.agents // 2, ticks=settings.ticks * 2)
    # A log cannot label the policy's own states, so the two take turns to drive.
    turns = [number < settings.led_rounds] if demonstrator.can_label else [True, False][: 1 + is_adversarial]
    for expert_drives in turns:
        world, orders = demonstrator.training_shifts(settings.agents, settings.ticks, rng)
        labels = orders if expert_drives or demonstrator.can_label else None
        options = RolloutOptions(expert_drives, is_adversarial and not expert_drives, price, exploration)
        rollout = collect(learner.network, world, labels, options, settings, rng)
        advantages = None
        if expert_pairs is not None and options.is_adversarial:
            advantages = learner.train_adversary(expert_pairs, rollout.steps, rng)
        if rollout.probes:
            learner.learn_utility(rollout.probes, rng)
        learner.learn(rollout, advantages, rng)


def _validate(learner: Learner, demonstrator: Demonstrator, run_state: Checkpoint) -> dict[str, float]:
    """Keep the network if it is the best yet. Then adjust a record's price towards the byte rate."""
    network, settings = learner.network, learner.settings
    world = demonstrator.validation(settings.validation_runs)
    outcome = play(world, lambda world: LearnedPolicy(network, world.setup, in_training=True))
    seconds = float(np.average(outcome.completion_seconds, weights=outcome.jobs))
    byte_rate = float(outcome.bytes.mean()) / (world.agents * world.scenario.seconds / 60)
    usage = byte_rate / settings.byte_rate
    if (score := seconds * max(1, usage)) < run_state.best_score:
        run_state.best_score = score
        run_state.best = {name: each.clone() for name, each in network.state_dict().items()}
    network.price.mul_(float(np.clip(usage / _TARGET_USAGE, 0.5, 2)) ** 0.7)
    return {"seconds": seconds, "bytes a minute": byte_rate}
