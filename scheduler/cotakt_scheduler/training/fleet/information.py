"""The mutual-information term, and the worth of a note.

The term is I(notes; truth | the listener's own view), where the truth is what a place is to the listener in
the demonstrator's eyes. That is no input of either agent, and no note is ever asked to predict itself. A note
that repeats what the listener has, or that copies a part of its sender's input that does not bear on the
listener, scores nothing.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from cotakt_models.fleet import features
from cotakt_models.fleet.features import PLACE_FEATURES, View
from cotakt_models.fleet.network import BELIEFS, FORBIDDEN, MY_NEXT_JOB, WIDTH, layers
from cotakt_models.fleet.percepts import DURATION, KINDS, TICK, Array
from cotakt_models.fleet.policy import LearnedPolicy, Thought, Urge, understand
from cotakt_scheduler.training.fleet.settings import FleetSettings
from cotakt_sim.fleet.world import FleetWorld


class Probes(NamedTuple):
    """Notes that might have been sent, and what each would have told each kind of listener."""

    speech: Tensor
    understood: Tensor
    worth: Tensor


class DeafCritic(nn.Module):
    """Guesses the truth from an agent's own view. The information in the notes is what beats it."""

    def __init__(self) -> None:
        super().__init__()
        self.guess = layers(PLACE_FEATURES, WIDTH, BELIEFS)

    def surprise(self, own: Tensor, truth: Tensor) -> Tensor:
        return surprise(self.guess(own), truth)


def surprise(logits: Tensor, truth: Tensor) -> Tensor:
    """In nats for each agent and tick, over all of its candidates."""
    return cross_entropy(logits.transpose(1, 2), truth, reduction="sum") / len(truth)


def truth_of(view: Array, mind: LearnedPolicy, places: Array, ordered: Array | None) -> Array:
    shift = (mind.memory.everyone // mind.briefing.roster.shape[1])[:, None]
    has_job, has_seat = view[shift, places, DURATION] > 0, view[shift, places, mind.memory.kind[:, None]] > 0
    truth = has_job.astype(np.int64) + has_seat
    return truth if ordered is None else np.where(places == ordered[:, None], MY_NEXT_JOB, truth)


def probe(
    world: FleetWorld,
    mind: LearnedPolicy,
    thought: Thought,
    urge: Urge,
    settings: FleetSettings,
    chance: np.random.Generator,
) -> Probes:
    """Let each agent try one note on all within range, without sending it, to see how it sways them."""
    everyone, number, kind = mind.memory.everyone, mind.briefing.number, mind.memory.kind
    promise = urge.worth.sum(axis=2)
    tried = (0.6 * np.log(promise + 1e-4) + chance.gumbel(size=promise.shape)).argmax(axis=1)
    speech, place, shift = (
        urge.speech[everyone, tried],
        thought.places[everyone, tried],
        everyone // world.agents,
    )
    listener, teammate = np.nonzero(world.air.within_range(world.truth.position, shift, number))
    speaker = listener - number[listener] + teammate

    views = features.look(mind.memory, mind.mailbox, place.reshape(world.shifts, -1)[shift])
    view = View(*(part[listener, teammate] for part in views))
    untold = understand(mind.network, view)
    levels, in_sight = mind.network.compose(speech).numpy(), mind.memory.percept.seen[everyone, place]
    for note, slot in mind.mailbox.slots_for(listener, place[speaker], teammate, in_sight[speaker]):
        view.sender_kind[note, slot], view.levels[note, slot] = kind[speaker[note]], levels[speaker[note]]
        view.note_age[note, slot] = TICK - 0.01  # The newest.
    both = torch.stack([understand(mind.network, view), untold], dim=1)

    allowed = torch.from_numpy(view.allowed)[:, None].expand(-1, 2)
    logits = mind.network.choose(both, allowed, mind.state[listener])[:, :2]
    others = thought.logits[listener]
    others[:, :-1][torch.from_numpy(thought.places[listener] == place[speaker, None])] = FORBIDDEN
    choices = torch.stack([logits, others.logsumexp(dim=1, keepdim=True).expand(-1, 2)], dim=2)
    belief_share = settings.belief_share * settings.information
    sway = _divergence(choices) + belief_share * _divergence(mind.network.belief(both))
    worth = np.zeros((len(everyone), len(KINDS)), np.float32)
    np.add.at(worth, (speaker, kind[listener]), sway.clamp(0, 10).numpy())
    return Probes(speech, thought.understood[everyone, tried], torch.from_numpy(worth))


def _divergence(logits: Tensor) -> Tensor:
    """Of [listener, with and without the note, outcome]. Its mean is the information that notes add."""
    told, untold = logits.log_softmax(dim=2).unbind(dim=1)
    return (told.exp() * (told - untold)).sum(dim=1)
