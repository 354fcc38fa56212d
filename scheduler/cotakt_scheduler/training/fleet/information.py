"""The mutual-information loss, and measurements of a record's utility.

The loss is I(records; label | the listener's own view), where the label is the place's true class for the
listener. That is no input of either agent. So a record scores nothing if it repeats what the listener has, or
copies a part of its sender's input that does not bear on the listener.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from cotakt_models.fleet import features
from cotakt_models.fleet.features import PLACE_FEATURES, CandidateFeatures
from cotakt_models.fleet.network import BELIEFS, FORBIDDEN, MY_NEXT_JOB, WIDTH, mlp
from cotakt_models.fleet.percepts import DURATION, KINDS, TICK, Array
from cotakt_models.fleet.policy import LearnedPolicy, PolicyOutput, RecordProposals, embed
from cotakt_scheduler.training.fleet.settings import FleetSettings
from cotakt_sim.fleet.world import FleetWorld


class Probes(NamedTuple):
    """Records that might have been sent, and the measured utility of each to each kind of listener."""

    inputs: Tensor
    embeddings: Tensor
    utility: Tensor


class NoMessageBaseline(nn.Module):
    """Predicts the label without messages. Its extra loss is the information in the records."""

    def __init__(self) -> None:
        super().__init__()
        self.guess = mlp(PLACE_FEATURES, WIDTH, BELIEFS)

    def belief_loss(self, own: Tensor, label: Tensor) -> Tensor:
        return belief_loss(self.guess(own), label)


def belief_loss(logits: Tensor, label: Tensor) -> Tensor:
    """Cross entropy in nats for each agent and tick, summed over its candidates."""
    return cross_entropy(logits.transpose(1, 2), label, reduction="sum") / len(label)


def belief_labels(view: Array, policy: LearnedPolicy, places: Array, ordered: Array | None) -> Array:
    shift = (policy.memory.indices // policy.setup.roster.shape[1])[:, None]
    has_job = view[shift, places, DURATION] > 0
    has_seat = view[shift, places, policy.memory.kind[:, None]] > 0
    label = has_job.astype(np.int64) + has_seat
    return label if ordered is None else np.where(places == ordered[:, None], MY_NEXT_JOB, label)


def probe(
    world: FleetWorld,
    policy: LearnedPolicy,
    output: PolicyOutput,
    proposals: RecordProposals,
    settings: FleetSettings,
    rng: np.random.Generator,
) -> Probes:
    """Measure how one unsent record of each agent would change the outputs of all within range."""
    indices, number, kind = policy.memory.indices, policy.setup.number, policy.memory.kind
    expected = proposals.utility.sum(axis=2)
    tried = (0.6 * np.log(expected + 1e-4) + rng.gumbel(size=expected.shape)).argmax(axis=1)
    inputs, place = proposals.inputs[indices, tried], output.places[indices, tried]
    shift = indices // world.agents
    listener, teammate = np.nonzero(world.channel.within_range(world.state.position, shift, number))
    speaker = listener - number[listener] + teammate

    views = features.candidate_features(policy.memory, policy.mailbox, place.reshape(world.shifts, -1)[shift])
    view = CandidateFeatures(*(part[listener, teammate] for part in views))
    without_record = embed(policy.network, view)
    levels = policy.network.encode_record(inputs).numpy()
    in_sight = policy.memory.percept.seen[indices, place]
    for record, slot in policy.mailbox.slots_for(listener, place[speaker], teammate, in_sight[speaker]):
        view.sender_kind[record, slot] = kind[speaker[record]]
        view.levels[record, slot] = levels[speaker[record]]
        view.record_age[record, slot] = TICK - 0.01  # The newest.
    both = torch.stack([embed(policy.network, view), without_record], dim=1)

    allowed = torch.from_numpy(view.allowed)[:, None].expand(-1, 2)
    logits = policy.network.action_logits(both, allowed, policy.state[listener])[:, :2]
    others = output.logits[listener]
    others[:, :-1][torch.from_numpy(output.places[listener] == place[speaker, None])] = FORBIDDEN
    choices = torch.stack([logits, others.logsumexp(dim=1, keepdim=True).expand(-1, 2)], dim=2)
    belief_share = settings.belief_share * settings.information
    influence = _divergence(choices) + belief_share * _divergence(policy.network.belief(both))
    utility = np.zeros((len(indices), len(KINDS)), np.float32)
    np.add.at(utility, (speaker, kind[listener]), influence.clamp(0, 10).numpy())
    return Probes(inputs, output.embeddings[indices, tried], torch.from_numpy(utility))


def _divergence(logits: Tensor) -> Tensor:
    """The KL divergence that a record causes. `logits` is [listener, with and without it, outcome]."""
    with_record, without_record = logits.log_softmax(dim=2).unbind(dim=1)
    return (with_record.exp() * (with_record - without_record)).sum(dim=1)
