"""Plays one round, and keeps what learning needs."""

from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from cotakt_models.fleet.features import View
from cotakt_models.fleet.network import SPEECH_FEATURES, PolicyNetwork
from cotakt_models.fleet.notes import pack
from cotakt_models.fleet.percepts import NOWHERE, TICK, Act, Array, silently
from cotakt_models.fleet.policy import LearnedPolicy, Thought
from cotakt_scheduler.training.fleet import adversary, information
from cotakt_scheduler.training.fleet.demonstrators import Orders
from cotakt_scheduler.training.fleet.information import Probes
from cotakt_scheduler.training.fleet.settings import FleetSettings
from cotakt_sim.fleet.world import FleetWorld

UNLABELLED = -100  # What torch's cross entropy skips.
Record = TypeVar("Record", View, "Steps")


class Steps(NamedTuple):
    """Arrays begin [tick, agent]."""

    state: Array  # The recurrent state before the tick.
    origin: Array  # For each note of the view, its row in `Experience.speech`.
    label: Array  # The demonstrator's choice.
    truth: Array  # What each candidate really is to the agent.
    choice: Array
    log_chance: Array
    doubt: Array  # The chance that the policy gave to all but its favourite.
    conduct: Array  # The choice as the adversary sees it.
    open_jobs: Array  # For each agent of the shift.


class Experience(NamedTuple):
    views: View
    steps: Steps
    speech: Tensor  # What each note was made from, so that gradients can reach its sender.
    probes: list[Probes]


class Manner(NamedTuple):
    is_led: bool  # Whether the agents obey the orders. Otherwise those, if any, are only labels.
    is_judged: bool
    price: float
    babble: float


@torch.no_grad()
def collect(
    network: PolicyNetwork,
    world: FleetWorld,
    orders: Orders | None,
    manner: Manner,
    settings: FleetSettings,
    chance: np.random.Generator,
) -> Experience:
    mind = LearnedPolicy(network, world.briefing, in_training=True)
    archive, views, steps, probes = _Archive(world, settings.ticks), [], [], []
    for tick in range(settings.ticks):
        state, thought = mind.state.numpy(), mind.think(world.perceive())
        ordered, view = orders(mind.memory) if orders else None, world.view()
        label = _label(thought, ordered)
        choice, log_chance = _sample(thought.logits, settings.temperature, chance)
        target = (
            mind.memory.go(ordered) if manner.is_led and ordered is not None else mind.go(thought, choice)
        )
        truth = information.truth_of(view, mind, thought.places, ordered)
        conduct = (
            adversary.conduct(world, view, mind.memory) if manner.is_judged else np.zeros((len(label), 0))
        )
        open_jobs = np.repeat(world.open_jobs() / world.agents, world.agents)
        doubt = 1 - thought.logits.softmax(dim=1).amax(dim=1).numpy()
        origin = archive.origins(mind, thought)
        views.append(thought.view)
        steps.append(Steps(state, origin, label, truth, choice, log_chance, doubt, conduct, open_jobs))
        if not settings.radio:
            world.step(silently(target))
            continue
        urge = mind.consider(thought)
        gain = urge.worth.sum(axis=2) - manner.price
        gain[chance.random(gain.shape) < manner.babble] += manner.price
        if tick % 3 == 0:
            probes.append(information.probe(world, mind, thought, urge, settings, chance))
        notes, speech = mind.say(thought, urge, gain)
        archive.add(tick, notes.owner, notes.place, speech)
        world.step(Act(target, *pack(notes, world.briefing)))
    return Experience(_stacked(views), _stacked(steps), torch.cat(archive.speech), probes)


class _Archive:
    """Numbers the notes as they are sent."""

    def __init__(self, world: FleetWorld, ticks: int) -> None:
        self._numbers = np.zeros((ticks, *world.briefing.places.shape[:2]), np.int32)
        self._first_teammate = np.arange(len(world.briefing.number)) - world.briefing.number
        self._count, self.speech = 0, [torch.zeros(0, SPEECH_FEATURES)]

    def add(self, tick: int, sender: Array, place: Array, speech: Tensor) -> None:
        self._numbers[tick, sender, place] = self._count + np.arange(len(sender))
        self._count += len(sender)
        self.speech.append(speech)

    def origins(self, mind: LearnedPolicy, thought: Thought) -> Array:
        agent, candidate, slot = live = np.nonzero(np.isfinite(thought.view.note_age))
        place = thought.places[agent, candidate]
        tick = np.rint(mind.mailbox.sent_at[agent, place, slot] / TICK).astype(np.int64)
        sender = self._first_teammate[agent] + mind.mailbox.sender[agent, place, slot]
        origin = np.zeros(thought.view.note_age.shape, np.int32)
        origin[live] = self._numbers[tick, sender, place]
        return origin


def _label(thought: Thought, ordered: Array | None) -> Array:
    if ordered is None:
        return np.full(len(thought.places), UNLABELLED)
    matches = np.column_stack(
        [(thought.places == ordered[:, None]) & thought.view.allowed, ordered == NOWHERE]
    )
    return np.where(matches.any(axis=1), matches.argmax(axis=1), UNLABELLED)


def _sample(logits: Tensor, temperature: float, chance: np.random.Generator) -> tuple[Array, Array]:
    log_chances = (logits / temperature).log_softmax(dim=1).numpy()
    choice = (log_chances + chance.gumbel(size=log_chances.shape)).argmax(axis=1)
    return choice, log_chances[np.arange(len(choice)), choice]


def _stacked(records: list[Record]) -> Record:
    return type(records[0])(*map(np.stack, zip(*records, strict=True)))
