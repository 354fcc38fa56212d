"""The network. All agents share its weights, and each place's input says of which kind the agent is."""

import torch
from torch import Tensor, nn

from cotakt_models.fleet.features import NOTE_FEATURES, PLACE_FEATURES, SAID_FEATURES, Heard
from cotakt_models.fleet.notes import LEVELS, VALUES, WITNESS
from cotakt_models.fleet.percepts import KINDS

WIDTH, STATE = 48, 32
_HEADS, _HEAD_WIDTH = 3, 6
# What a place is to an agent, in the eyes of someone who sees everything.
NO_JOB, OTHER_KINDS_JOB, OPEN_TO_ME, MY_NEXT_JOB = range(BELIEFS := 4)
SPEECH_FEATURES = PLACE_FEATURES + SAID_FEATURES + BELIEFS + 1
FORBIDDEN = -30.0


def layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs))


class PolicyNetwork(nn.Module):
    price: Tensor  # A note is sent if it is expected to tell its listeners more than this, in nats.

    def __init__(self) -> None:
        super().__init__()
        self.reader = layers(PLACE_FEATURES + NOTE_FEATURES + VALUES, WIDTH, _HEADS * (1 + _HEAD_WIDTH))
        self.merger = layers(PLACE_FEATURES + 2 * _HEADS * _HEAD_WIDTH, WIDTH, WIDTH)
        self.appeal = nn.Linear(WIDTH, 1)
        self.recurrence = nn.GRUCell(WIDTH, STATE)
        self.mood = nn.Linear(STATE, WIDTH + 1)
        self.belief = nn.Linear(WIDTH, BELIEFS)
        self.composer = layers(SPEECH_FEATURES, WIDTH, VALUES)
        self.gate = layers(SPEECH_FEATURES + WIDTH, 32, len(KINDS))
        self.register_buffer("price", torch.tensor(torch.inf))

    def understand(self, own: Tensor, heard: Heard, values: Tensor) -> Tensor:
        """A vector for each place, from the agent's own features and by attention over the notes about it."""
        rows, row = own.reshape(-1, PLACE_FEATURES), torch.from_numpy(heard.row)
        read = self.reader(torch.cat([rows[row], torch.from_numpy(heard.about), values], dim=1))
        scores, contents = read.split([_HEADS, _HEADS * _HEAD_WIDTH], dim=1)
        weights = (6 * torch.tanh(scores / 3)).exp()
        # The witness is attended to apart from the rest. The 1 in each sum is the choice of no note.
        group = 2 * row + torch.from_numpy(heard.slot == WITNESS)
        totals = torch.ones(2 * len(rows), _HEADS).index_add_(0, group, weights)
        shares = (weights / totals.index_select(0, group)).repeat(1, _HEAD_WIDTH)
        attended = torch.zeros(2 * len(rows), _HEADS * _HEAD_WIDTH).index_add_(0, group, shares * contents)
        merged: Tensor = self.merger(
            torch.cat([rows, attended.view(len(rows), 2 * _HEADS * _HEAD_WIDTH)], dim=1)
        )
        return merged.relu().view(*own.shape[:-1], WIDTH)

    def remember(self, places: Tensor, allowed: Tensor, state: Tensor) -> Tensor:
        focus = self.appeal(places).squeeze(2).masked_fill(~allowed, FORBIDDEN).softmax(dim=1)
        following: Tensor = self.recurrence((focus.unsqueeze(2) * places).sum(dim=1), state)
        return following

    def choose(self, places: Tensor, allowed: Tensor, state: Tensor) -> Tensor:
        """Logits for each candidate, and last for taking no job."""
        taste, idle = self.mood(state).split([WIDTH, 1], dim=1)
        logits = (places * (self.appeal.weight + taste / 8).unsqueeze(1)).sum(dim=2)
        return torch.cat([logits.masked_fill(~allowed, FORBIDDEN), idle], dim=1)

    def compose(self, speech: Tensor) -> Tensor:
        """A note's levels. They are whole numbers, and gradients pass straight through the rounding."""
        exact: Tensor = self.composer(speech).sigmoid() * (LEVELS - 1)
        return exact.round().detach() + (exact - exact.detach())

    def worth(self, speech: Tensor, places: Tensor) -> Tensor:
        """The logarithm of what a note would tell each kind of listener."""
        logarithm: Tensor = self.gate(torch.cat([speech, places], dim=-1))
        return (logarithm - 4).clamp(max=3)


def spread(levels: Tensor) -> Tensor:
    """Levels as the reader takes them."""
    return levels.float() * (4 / (LEVELS - 1)) - 2
