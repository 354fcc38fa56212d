"""The learned policy's network. One forward pass serves NumPy on robots, and torch in training.

The bidder's half turns its features into a price and two values of four bits, whose meaning is learnt. The
owner's half reads all the bids for a job together, and says what each is worth.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

from cotakt_models.fleet.features import FEATURES, TERMS

Tensor = Any  # NumPy's or torch's.
Layers = Mapping[str, Tensor]

VALUES, LEVELS = 2, 16
CONTEXT = ("is_owner", "must_go", "share_heard")  # What the owner knows of a bid beside its bytes.
_BIDDER_WIDTH, _OWNER_WIDTH = 16, 8
SHAPES = {
    "bidder.hidden": (len(FEATURES), _BIDDER_WIDTH),
    "bidder.hidden_bias": (_BIDDER_WIDTH,),
    "bidder.weights": (_BIDDER_WIDTH, len(TERMS) - 1),
    "bidder.weights_bias": (len(TERMS) - 1,),
    "bidder.values": (_BIDDER_WIDTH, VALUES),
    "owner.hidden": (2 * VALUES + 1 + len(CONTEXT), _OWNER_WIDTH),
    "owner.hidden_bias": (_OWNER_WIDTH,),
    "owner.markup": (_OWNER_WIDTH,),
}


def encode(xp: ModuleType, layers: Layers, terms: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
    """The price, and the values before they are rounded. The first term, the cost, has a weight of 1."""
    hidden = xp.tanh(features @ layers["bidder.hidden"] + layers["bidder.hidden_bias"])
    weights = hidden @ layers["bidder.weights"] + layers["bidder.weights_bias"]
    values = (xp.tanh(hidden @ layers["bidder.values"]) + 1) * ((LEVELS - 1) / 2)
    return terms[..., 0] + (terms[..., 1:] * weights).sum(-1), values


def decode(
    xp: ModuleType, layers: Layers, prices: Tensor, values: Tensor, context: Tensor, shares: Tensor
) -> Tensor:
    """What it would cost to give the job to each bidder. Like `prices`, that is in usual jobs.

    The last axis of `prices` is over bidders. `shares` weigh them in a mean, and are 0 for padding.
    """
    own = values * (2 / (LEVELS - 1)) - 1
    pooled = xp.broadcast_to((own * shares[..., None]).sum(-2)[..., None, :], own.shape)
    inputs = xp.concatenate([own, pooled, xp.tanh(prices / 3)[..., None] * 2 - 1, context], -1)
    hidden = xp.tanh(inputs @ layers["owner.hidden"] + layers["owner.hidden_bias"])
    return prices + hidden @ layers["owner.markup"]
