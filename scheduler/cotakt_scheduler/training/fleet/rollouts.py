"""Collects one round's rollouts."""

from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from cotakt_models.fleet.features import CandidateFeatures
from cotakt_models.fleet.messages import pack
from cotakt_models.fleet.network import ENCODER_FEATURES, PolicyNetwork
from cotakt_models.fleet.percepts import NOWHERE, TICK, Array, FleetAction, without_message
from cotakt_models.fleet.policy import LearnedPolicy, PolicyOutput
from cotakt_scheduler.training.fleet import adversary, information
from cotakt_scheduler.training.fleet.demonstrators import Orders
from cotakt_scheduler.training.fleet.information import Probes
from cotakt_scheduler.training.fleet.settings import FleetSettings
from cotakt_sim.fleet.world import FleetWorld

UNLABELLED = -100  # What torch's cross entropy skips.
Arrays = TypeVar("Arrays", CandidateFeatures, "Steps")


class Steps(NamedTuple):
    """Arrays begin [tick, agent]."""

    state: Array  # The recurrent state before the tick.
    origin: Array  # For each received record, its row in `Rollout.record_inputs`.
    label: Array  # The demonstrator's choice.
    belief_label: Array  # The target of the belief head, for each candidate.
    choice: Array
    log_prob: Array
    uncertainty: Array  # The probability of all actions but the likeliest.
    state_action: Array  # The discriminator's input.
    open_jobs: Array  # For each agent of the shift.


class Rollout(NamedTuple):
    views: CandidateFeatures
    steps: Steps
    record_inputs: Tensor  # Each record's encoder inputs, so that gradients can reach its sender.
    probes: list[Probes]


class RolloutOptions(NamedTuple):
    expert_drives: bool  # Whether the agents obey the orders. Otherwise those, if any, are only labels.
    is_adversarial: bool
    price: float
    exploration: float  # The probability of sending a record whatever its price.


@torch.no_grad()
def collect(
    network: PolicyNetwork,
    world: FleetWorld,
    orders: Orders | None,
    options: RolloutOptions,
    settings: FleetSettings,
    rng: np.random.Generator,
) -> Rollout:
    policy = LearnedPolicy(network, world.setup, in_training=True)
    sent_log, views, steps, probes = _SentLog(world, settings.ticks), [], [], []
    for tick in range(settings.ticks):
        state, output = policy.state.numpy(), policy.evaluate(world.perceive())
        ordered, view = orders(policy.memory) if orders else None, world.view()
        label = _label(output, ordered)
        choice, log_prob = _sample(output.logits, settings.temperature, rng)
        target = (
            policy.memory.set_target(ordered)
            if options.expert_drives and ordered is not None
            else policy.set_target(output, choice)
        )
        belief_label = information.belief_labels(view, policy, output.places, ordered)
        state_action = (
            adversary.state_action(world, view, policy.memory)
            if options.is_adversarial
            else np.zeros((len(label), 0))
        )
        open_jobs = np.repeat(world.open_jobs() / world.agents, world.agents)
        uncertainty = 1 - output.logits.softmax(dim=1).amax(dim=1).numpy()
        origin = sent_log.origins(policy, output)
        views.append(output.view)
        steps.append(
            Steps(state, origin, label, belief_label, choice, log_prob, uncertainty, state_action, open_jobs)
        )
        if not settings.radio:
            world.step(without_message(target))
            continue
        proposals = policy.propose_records(output)
        gain = proposals.utility.sum(axis=2) - options.price
        gain[rng.random(gain.shape) < options.exploration] += options.price
        if tick % 3 == 0:
            probes.append(information.probe(world, policy, output, proposals, settings, rng))
        records, record_inputs = policy.select_records(output, proposals, gain)
        sent_log.add(tick, records.owner, records.place, record_inputs)
        world.step(FleetAction(target, *pack(records, world.setup)))
    return Rollout(_stacked(views), _stacked(steps), torch.cat(sent_log.record_inputs), probes)


class _SentLog:
    """Numbers the records as they are sent."""

    def __init__(self, world: FleetWorld, ticks: int) -> None:
        self._numbers = np.zeros((ticks, *world.setup.places.shape[:2]), np.int32)
        self._first_teammate = np.arange(len(world.setup.number)) - world.setup.number
        self._count, self.record_inputs = 0, [torch.zeros(0, ENCODER_FEATURES)]

    def add(self, tick: int, sender: Array, place: Array, record_inputs: Tensor) -> None:
        self._numbers[tick, sender, place] = self._count + np.arange(len(sender))
        self._count += len(sender)
        self.record_inputs.append(record_inputs)

    def origins(self, policy: LearnedPolicy, output: PolicyOutput) -> Array:
        agent, candidate, slot = live = np.nonzero(np.isfinite(output.view.record_age))
        place = output.places[agent, candidate]
        tick = np.rint(policy.mailbox.sent_at[agent, place, slot] / TICK).astype(np.int64)
        sender = self._first_teammate[agent] + policy.mailbox.sender[agent, place, slot]
        origin = np.zeros(output.view.record_age.shape, np.int32)
        origin[live] = self._numbers[tick, sender, place]
        return origin


def _label(output: PolicyOutput, ordered: Array | None) -> Array:
    if ordered is None:
        return np.full(len(output.places), UNLABELLED)
    matches = np.column_stack([(output.places == ordered[:, None]) & output.view.allowed, ordered == NOWHERE])
    return np.where(matches.any(axis=1), matches.argmax(axis=1), UNLABELLED)


def _sample(logits: Tensor, temperature: float, rng: np.random.Generator) -> tuple[Array, Array]:
    log_probs = (logits / temperature).log_softmax(dim=1).numpy()
    choice = (log_probs + rng.gumbel(size=log_probs.shape)).argmax(axis=1)
    return choice, log_probs[np.arange(len(choice)), choice]


def _stacked(ticks: list[Arrays]) -> Arrays:
    return type(ticks[0])(*map(np.stack, zip(*ticks, strict=True)))
