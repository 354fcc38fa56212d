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
from cotakt_scheduler.training.fleet.experience import Manner, collect
from cotakt_scheduler.training.fleet.learner import Learner
from cotakt_scheduler.training.fleet.settings import FleetSettings

_AIM = 0.98  # Of the byte rate.


class Report(NamedTuple):
    rounds_done: int
    figures: dict[str, float]


def checkpoint_of(out: Path) -> Path:
    return out.with_name(f"{out.name}.checkpoint")


def train(
    settings: FleetSettings, demonstrator: Demonstrator, out: Path, start_from: Path | None = None
) -> Iterator[Report]:
    """Yields after each round, and after the last writes `out`. It goes on from a checkpoint beside `out`."""
    torch.set_num_threads(1)  # The network is too small to gain from more, and sums then keep their order.
    torch.manual_seed(settings.seed)
    if start_from:
        settings = settings.for_going_on()
    learner, standing, checkpoint = Learner(settings), Checkpoint(), checkpoint_of(out)
    recipe = {**dataclasses.asdict(settings), "demonstrator": demonstrator.name}
    if start_from:
        learner.network.load_state_dict(weights.load(start_from).state_dict())
        recipe["start"] = hashlib.sha256(start_from.read_bytes()).hexdigest()
    if not settings.radio or learner.network.price.isinf():  # Weights that talk bring their own price.
        learner.network.price.fill_(settings.price if settings.radio else math.inf)
    if checkpoint.exists():
        standing = checkpoints.restore(checkpoint, learner, recipe)
    shown = adversary.demonstrations(demonstrator, settings) if settings.adversary else None
    validated = np.linspace(settings.rounds, settings.rounds * 0.6, settings.validations).round()
    for number in range(standing.rounds_done, settings.rounds):
        _play_and_learn(learner, demonstrator, shown, number)
        figures, standing.rounds_done = learner.figures(), number + 1
        if standing.rounds_done in validated:
            figures |= _validate(learner, demonstrator, standing)
        checkpoints.save(checkpoint, learner, standing, recipe)
        yield Report(standing.rounds_done, figures)
    learner.network.load_state_dict(standing.best)
    write_bytes(out, weights.dump(learner.network, recipe))
    checkpoint.unlink()


def _play_and_learn(
    learner: Learner, demonstrator: Demonstrator, shown: torch.Tensor | None, number: int
) -> None:
    settings = learner.settings
    progress, chance = number / settings.rounds, np.random.default_rng([settings.seed, number])
    learner.set_rate(settings.learning_rate * min(1, 0.02 + 1.4 * (1 - progress)))
    price, babble = settings.price_at(progress, learner.network.price.item()), settings.babble_at(progress)
    is_late = progress >= settings.late_from
    is_judged = is_late and shown is not None
    if is_late:
        settings = dataclasses.replace(settings, agents=settings.agents // 2, ticks=settings.ticks * 2)
    # A log has no answer for where the policy takes the fleet, so the two must take turns to drive.
    turns = [number < settings.led_rounds] if demonstrator.can_advise else [True, False][: 1 + is_judged]
    for is_led in turns:
        world, orders = demonstrator.stage(settings.agents, settings.ticks, chance)
        labels = orders if is_led or demonstrator.can_advise else None
        manner = Manner(is_led, is_judged and not is_led, price, babble)
        experience = collect(learner.network, world, labels, manner, settings, chance)
        advantages = None
        if shown is not None and manner.is_judged:
            advantages = learner.judge(shown, experience.steps, chance)
        if experience.probes:
            learner.learn_worth(experience.probes, chance)
        learner.learn(experience, advantages, chance)


def _validate(learner: Learner, demonstrator: Demonstrator, standing: Checkpoint) -> dict[str, float]:
    """Keep the network if, unaided, it is the best yet. Then steer a note's price towards the byte rate."""
    network, settings = learner.network, learner.settings
    world = demonstrator.validation(settings.validation_runs)
    outcome = play(world, lambda world: LearnedPolicy(network, world.briefing, in_training=True))
    seconds = float(np.average(outcome.completion_seconds, weights=outcome.jobs))
    byte_rate = float(outcome.bytes.mean()) / (world.agents * world.scenario.seconds / 60)
    usage = byte_rate / settings.byte_rate
    if (score := seconds * max(1, usage)) < standing.best_score:
        standing.best_score = score
        standing.best = {name: each.clone() for name, each in network.state_dict().items()}
    network.price.mul_(float(np.clip(usage / _AIM, 0.5, 2)) ** 0.7)
    return {"seconds": seconds, "bytes a minute": byte_rate}
