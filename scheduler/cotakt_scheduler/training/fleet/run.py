"""One training run. Each round draws its own randomness, so a resumed run ends as a whole one does."""

import dataclasses
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from cotakt_models.fleet import weights
from cotakt_models.fleet.auction import Auction
from cotakt_models.fleet.bidding import Bidder
from cotakt_models.fleet.network import Layers
from cotakt_models.fleet.policy import LearnedBidder, SilentBidder
from cotakt_scheduler.formats.files import write_bytes
from cotakt_scheduler.training.fleet import checkpoints
from cotakt_scheduler.training.fleet.decisions import Decision, advantages, exploring, following
from cotakt_scheduler.training.fleet.learner import Learner, first_layers
from cotakt_scheduler.training.fleet.settings import FleetSettings
from cotakt_scheduler.training.fleet.sources import VALIDATION, Source
from cotakt_sim.fleet.market import Market


class Report(NamedTuple):
    rounds_done: int
    figures: dict[str, float]


def checkpoint_of(out: Path) -> Path:
    return out.with_name(f"{out.name}.checkpoint")


def train(
    settings: FleetSettings, source: Source, out: Path, start: Layers | None = None
) -> Iterator[Report]:
    """Train on the shifts of `source`, yield after each round, and write the weights to `out`.

    It resumes from a checkpoint beside `out`. `start` are weights to go on from.
    """
    torch.set_num_threads(1)  # The network is too small to gain from more, and sums then keep their order.
    learner, checkpoint = Learner(start or first_layers(settings.seed), settings), checkpoint_of(out)
    config = {**dataclasses.asdict(settings), "source": source.name}
    config["start"] = hashlib.sha256(weights.dump(start, {})).hexdigest() if start else ""
    done = checkpoints.restore(checkpoint, learner, config) if checkpoint.exists() else 0
    for number in range(done, settings.rounds):
        figures = _improve(learner, source, number) if number else _imitate(learner, source)
        checkpoints.save(checkpoint, learner, number + 1, config)
        if number + 1 == settings.rounds:
            figures["cost against the auction's"] = validation(learner.layers, source, settings)
        yield Report(number + 1, figures)
    write_bytes(out, weights.dump(learner.layers, config))
    checkpoint.unlink()


def _imitate(learner: Learner, source: Source) -> dict[str, float]:
    settings, layers, decisions = learner.settings, learner.layers, list[Decision]()
    for number in range(settings.demonstrations):
        shift, takers = source.demonstration(f"demonstration {settings.seed} {number}", settings.moves)
        decisions += following(takers).run(shift, layers, settings.radio).decisions
    return learner.imitate(decisions) if decisions else {"choices imitated": 0}


def _improve(learner: Learner, source: Source, number: int) -> dict[str, float]:
    settings, layers = learner.settings, learner.layers
    rng, decisions, gains = np.random.default_rng([settings.seed, number]), list[Decision](), list[float]()
    for index in range(settings.shifts):
        shift = source.shift(f"training {settings.seed} {number} {index}")
        plays = [exploring(settings.temperature, rng) for _ in range(settings.plays)]
        for play in plays:
            decisions += play.run(shift, layers, settings.radio).decisions
        gains += advantages(plays, settings.horizon)
    if decisions:
        learner.improve(decisions, gains, settings.learning_rate * (1 - number / settings.rounds))
    return {"choices": len(decisions)}


def validation(layers: Layers, source: Source, settings: FleetSettings) -> float:
    """The policy's cost over the auction's, on shifts that it was not trained on."""
    shifts = [source.shift(f"{VALIDATION} {number}") for number in range(settings.validation_shifts)]
    kind = LearnedBidder if settings.radio else SilentBidder

    def cost(bidders: Callable[[str], Bidder]) -> float:
        return sum(Market(shift, bidders).play().cost for shift in shifts)

    return cost(lambda _: kind(layers)) / (cost(lambda _: Auction()) or 1)
