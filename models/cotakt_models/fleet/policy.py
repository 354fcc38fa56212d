"""The learned policy: chooses an agent's job and its message, from its own percepts alone."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cotakt_models.fleet import features
from cotakt_models.fleet.features import CandidateFeatures, SentRecords
from cotakt_models.fleet.memory import Memory, PatrolSettings
from cotakt_models.fleet.messages import Mailbox, Records, pack, record_bytes
from cotakt_models.fleet.network import STATE, PolicyNetwork, dequantise
from cotakt_models.fleet.percepts import NOWHERE, Array, FleetAction, FleetSetup, Percept, without_message

_TARGET_BONUS = 1.5  # Added to the logit of the job that an agent is on its way to, so that it keeps to it.
_MOST_CANDIDATES = 16
_LEAST_SHARE = 0.002  # A record is addressed to the kinds for which it has this much of its utility.


class PolicyOutput(NamedTuple):
    places: Array  # [agent, candidate]
    view: CandidateFeatures
    embeddings: Tensor
    logits: Tensor


class RecordProposals(NamedTuple):
    """The record that an agent could send about each candidate."""

    inputs: Tensor
    utility: Array  # [agent, candidate, kind of listener], in nats.


class LearnedPolicy:
    """Runs `network` for the agents of `setup`.

    `in_training` turns off the current target's bonus and the waiting at posts, which were tuned later.
    """

    def __init__(self, network: PolicyNetwork, setup: FleetSetup, *, in_training: bool = False) -> None:
        self._target_bonus = 0.0 if in_training else _TARGET_BONUS
        patrol = PatrolSettings(max_idle=0) if in_training else PatrolSettings()
        self.network, self.setup = network, setup
        self.memory, self.mailbox = Memory(setup, patrol), Mailbox(setup)
        self.state = torch.zeros(len(setup.number), STATE)
        self._candidates = min(_MOST_CANDIDATES, 6 + setup.roster.shape[1] // 2)
        self._sent = SentRecords(setup.places.shape[:2])

    @torch.no_grad()
    def act(self, percept: Percept) -> FleetAction:
        output, memory = self.evaluate(percept), self.memory
        is_under_way = (memory.target != NOWHERE) & (memory.waited == 0) & (percept.busy == 0)
        # Its target is its first candidate.
        output.logits[:, 0] += torch.from_numpy(self._target_bonus * is_under_way)
        target = self.set_target(output, output.logits.numpy().argmax(axis=1))
        if self.network.price.isinf():
            return without_message(target)
        proposals = self.propose_records(output)
        records, _ = self.select_records(
            output, proposals, proposals.utility.sum(axis=2) - self.network.price.item()
        )
        return FleetAction(target, *pack(records, self.setup))

    def evaluate(self, percept: Percept) -> PolicyOutput:
        """Update the memory, the mailbox and the recurrent state, and score the candidates."""
        self.memory.observe(percept)
        self.mailbox.receive(percept.inbox, percept.time)
        places = features.candidates(
            self.memory, self.mailbox, self._sent.is_announced(percept.time), self._candidates
        )
        view = features.candidate_features(self.memory, self.mailbox, places)
        embeddings, allowed = embed(self.network, view), torch.from_numpy(view.allowed)
        self.state = self.network.next_state(embeddings, allowed, self.state)
        return PolicyOutput(
            places, view, embeddings, self.network.action_logits(embeddings, allowed, self.state)
        )

    def set_target(self, output: PolicyOutput, choice: Array) -> Array:
        """Take the candidate at index `choice`, or past the last no job. Returns where to head for."""
        indices = self.memory.indices
        places = np.where(output.view.allowed, output.places, NOWHERE)
        options = np.column_stack([places, np.full_like(indices, NOWHERE)])
        return self.memory.set_target(options[indices, choice])

    def propose_records(self, output: PolicyOutput) -> RecordProposals:
        parts = (
            torch.from_numpy(output.view.own),
            torch.from_numpy(self._sent.compare(self.memory, output.places)),
            self.network.belief(output.embeddings).log_softmax(dim=2).exp(),
            output.logits.softmax(dim=1)[:, :-1, None],
        )
        inputs = torch.cat(parts, dim=2)
        return RecordProposals(inputs, self.network.utility(inputs, output.embeddings).exp().numpy())

    def select_records(
        self, output: PolicyOutput, proposals: RecordProposals, gain: Array
    ) -> tuple[Records, Tensor]:
        """The records with the highest positive `gain` that fit the budget, and their encoder inputs."""
        best = np.argsort(-gain, axis=1)[:, : self.setup.byte_budget // record_bytes(self.setup)]
        agent, rank = np.nonzero(np.take_along_axis(gain, best, axis=1) > 0)
        candidate = best[agent, rank]
        place, utility = output.places[agent, candidate], proposals.utility[agent, candidate]
        self._sent.update(agent, candidate, place, self.memory.time)
        inputs = proposals.inputs[torch.from_numpy(agent), torch.from_numpy(candidate)]
        audience = utility >= _LEAST_SHARE * utility.sum(axis=1, keepdims=True)
        levels = self.network.encode_record(inputs).numpy().astype(np.int64)
        return Records(agent, place, self.memory.percept.seen[agent, place], audience, levels), inputs


def embed(network: PolicyNetwork, view: CandidateFeatures) -> Tensor:
    received = features.record_features(view)
    levels = view.levels.reshape(-1, *view.levels.shape[-2:])[received.row, received.slot]
    return network.embed(torch.from_numpy(view.own), received, dequantise(torch.from_numpy(levels)))
