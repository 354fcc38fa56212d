"""The learned policy: what an agent does and says, from its own percepts alone."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cotakt_models.fleet import features
from cotakt_models.fleet.features import Said, View
from cotakt_models.fleet.memory import Habits, Memory
from cotakt_models.fleet.network import STATE, PolicyNetwork, spread
from cotakt_models.fleet.notes import Mailbox, Notes, note_bytes, pack
from cotakt_models.fleet.percepts import NOWHERE, Act, Array, Briefing, Percept, silently

_LOYALTY = 1.5  # Added to the logit of the job that an agent is on its way to, so that it does not dither.
_MOST_CANDIDATES = 16
_LEAST_SHARE = 0.002  # A note is addressed to the kinds for which it has this much of its worth.


class Thought(NamedTuple):
    places: Array  # [agent, candidate]
    view: View
    understood: Tensor
    logits: Tensor


class Urge(NamedTuple):
    """What an agent might say of each candidate."""

    speech: Tensor
    worth: Array  # [agent, candidate, kind of listener], in nats.


class LearnedPolicy:
    """In training it has neither loyalty nor rest, which were tuned afterwards."""

    def __init__(self, network: PolicyNetwork, briefing: Briefing, *, in_training: bool = False) -> None:
        self._loyalty = 0.0 if in_training else _LOYALTY
        habits = Habits(resting=0) if in_training else Habits()
        self.network, self.briefing = network, briefing
        self.memory, self.mailbox = Memory(briefing, habits), Mailbox(briefing)
        self.state = torch.zeros(len(briefing.number), STATE)
        self._candidates = min(_MOST_CANDIDATES, 6 + briefing.roster.shape[1] // 2)
        self._said = Said(briefing.places.shape[:2])

    @torch.no_grad()
    def act(self, percept: Percept) -> Act:
        thought, memory = self.think(percept), self.memory
        is_under_way = (memory.target != NOWHERE) & (memory.waited == 0) & (percept.busy == 0)
        # Its target is its first candidate.
        thought.logits[:, 0] += torch.from_numpy(self._loyalty * is_under_way)
        target = self.go(thought, thought.logits.numpy().argmax(axis=1))
        if self.network.price.isinf():
            return silently(target)
        urge = self.consider(thought)
        notes, _ = self.say(thought, urge, urge.worth.sum(axis=2) - self.network.price.item())
        return Act(target, *pack(notes, self.briefing))

    def think(self, percept: Percept) -> Thought:
        self.memory.observe(percept)
        self.mailbox.receive(percept.mail, percept.time)
        places = features.candidates(
            self.memory, self.mailbox, self._said.is_standing(percept.time), self._candidates
        )
        view = features.look(self.memory, self.mailbox, places)
        understood, allowed = understand(self.network, view), torch.from_numpy(view.allowed)
        self.state = self.network.remember(understood, allowed, self.state)
        return Thought(places, view, understood, self.network.choose(understood, allowed, self.state))

    def go(self, thought: Thought, choice: Array) -> Array:
        """Take a candidate, or with the index after the last, no job. Returns where to head for."""
        everyone = self.memory.everyone
        options = np.column_stack(
            [np.where(thought.view.allowed, thought.places, NOWHERE), 0 * everyone + NOWHERE]
        )
        return self.memory.go(options[everyone, choice])

    def consider(self, thought: Thought) -> Urge:
        parts = (
            torch.from_numpy(thought.view.own),
            torch.from_numpy(self._said.compare(self.memory, thought.places)),
            self.network.belief(thought.understood).log_softmax(dim=2).exp(),
            thought.logits.softmax(dim=1)[:, :-1, None],
        )
        speech = torch.cat(parts, dim=2)
        return Urge(speech, self.network.worth(speech, thought.understood).exp().numpy())

    def say(self, thought: Thought, urge: Urge, gain: Array) -> tuple[Notes, Tensor]:
        """The notes with a gain, as many of the best as fit the budget, and what each was made from."""
        best = np.argsort(-gain, axis=1)[:, : self.briefing.byte_budget // note_bytes(self.briefing)]
        agent, rank = np.nonzero(np.take_along_axis(gain, best, axis=1) > 0)
        candidate = best[agent, rank]
        place, worth = thought.places[agent, candidate], urge.worth[agent, candidate]
        self._said.record(agent, candidate, place, self.memory.time)
        speech = urge.speech[torch.from_numpy(agent), torch.from_numpy(candidate)]
        audience = worth >= _LEAST_SHARE * worth.sum(axis=1, keepdims=True)
        levels = self.network.compose(speech).numpy().astype(np.int64)
        return Notes(agent, place, self.memory.percept.seen[agent, place], audience, levels), speech


def understand(network: PolicyNetwork, view: View) -> Tensor:
    heard = features.heard(view)
    levels = view.levels.reshape(-1, *view.levels.shape[-2:])[heard.row, heard.slot]
    return network.understand(torch.from_numpy(view.own), heard, spread(torch.from_numpy(levels)))
