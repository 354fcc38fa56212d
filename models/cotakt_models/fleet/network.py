"""The network. All agents share its weights, and each place's input says of which kind the agent is."""

import torch
from torch import Tensor, nn

from cotakt_models.fleet.features import PLACE_FEATURES, RECORD_FEATURES, SENT_FEATURES, RecordFeatures
from cotakt_models.fleet.messages import LEVELS, VALUES, WITNESS
from cotakt_models.fleet.percepts import KINDS

WIDTH, STATE = 48, 32
_HEADS, _HEAD_WIDTH = 3, 6
# The classes that the belief head predicts for a place. Training labels them from the true state.
NO_JOB, OTHER_KINDS_JOB, OPEN_TO_ME, MY_NEXT_JOB = range(BELIEFS := 4)
ENCODER_FEATURES = PLACE_FEATURES + SENT_FEATURES + BELIEFS + 1
FORBIDDEN = -30.0


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs))


class PolicyNetwork(nn.Module):
    """The layers' names are the keys of stored weights, so they cannot change."""

    price: Tensor  # A record is sent if its expected utility is above this, in nats.

    def __init__(self) -> None:
        super().__init__()
        self.reader = mlp(PLACE_FEATURES + RECORD_FEATURES + VALUES, WIDTH, _HEADS * (1 + _HEAD_WIDTH))
        self.merger = mlp(PLACE_FEATURES + 2 * _HEADS * _HEAD_WIDTH, WIDTH, WIDTH)
        self.appeal = nn.Linear(WIDTH, 1)
        self.recurrence = nn.GRUCell(WIDTH, STATE)
        self.mood = nn.Linear(STATE, WIDTH + 1)
        self.belief = nn.Linear(WIDTH, BELIEFS)
        self.composer = mlp(ENCODER_FEATURES, WIDTH, VALUES)
        self.gate = mlp(ENCODER_FEATURES + WIDTH, 32, len(KINDS))
        self.register_buffer("price", torch.tensor(torch.inf))

    def embed(self, own: Tensor, received: RecordFeatures, values: Tensor) -> Tensor:
        """Embed each place, from the agent's own features and attention over the records about it."""
        rows, row = own.reshape(-1, PLACE_FEATURES), torch.from_numpy(received.row)
        read = self.reader(torch.cat([rows[row], torch.from_numpy(received.about), values], dim=1))
        scores, contents = read.split([_HEADS, _HEADS * _HEAD_WIDTH], dim=1)
        weights = (6 * torch.tanh(scores / 3)).exp()
        # The witness's record has a softmax of its own. The 1 in each sum lets it attend to no record.
        group = 2 * row + torch.from_numpy(received.slot == WITNESS)
        totals = torch.ones(2 * len(rows), _HEADS).index_add_(0, group, weights)
        shares = (weights / totals.index_select(0, group)).repeat(1, _HEAD_WIDTH)
        attended = torch.zeros(2 * len(rows), _HEADS * _HEAD_WIDTH).index_add_(0, group, shares * contents)
        merged: Tensor = self.merger(
            torch.cat([rows, attended.view(len(rows), 2 * _HEADS * _HEAD_WIDTH)], dim=1)
        )
        return merged.relu().view(*own.shape[:-1], WIDTH)

    def next_state(self, places: Tensor, allowed: Tensor, state: Tensor) -> Tensor:
        """The next recurrent state: a GRU step on an attention-weighted mean of the embeddings."""
        focus = self.appeal(places).squeeze(2).masked_fill(~allowed, FORBIDDEN).softmax(dim=1)
        following: Tensor = self.recurrence((focus.unsqueeze(2) * places).sum(dim=1), state)
        return following

    def action_logits(self, places: Tensor, allowed: Tensor, state: Tensor) -> Tensor:
        """Logits for each candidate, and last for taking no job."""
        query, idle = self.mood(state).split([WIDTH, 1], dim=1)
        logits = (places * (self.appeal.weight + query / 8).unsqueeze(1)).sum(dim=2)
        return torch.cat([logits.masked_fill(~allowed, FORBIDDEN), idle], dim=1)

    def encode_record(self, inputs: Tensor) -> Tensor:
        """A record's quantised values. Gradients pass through the rounding: a straight-through estimator."""
        exact: Tensor = self.composer(inputs).sigmoid() * (LEVELS - 1)
        return exact.round().detach() + (exact - exact.detach())

    def utility(self, inputs: Tensor, places: Tensor) -> Tensor:
        """The logarithm of a record's expected utility to each kind of listener."""
        logarithm: Tensor = self.gate(torch.cat([inputs, places], dim=-1))
        return (logarithm - 4).clamp(max=3)


def dequantise(levels: Tensor) -> Tensor:
    """Scale quantised values to the range -2 to 2."""
    return levels.float() * (4 / (LEVELS - 1)) - 2
