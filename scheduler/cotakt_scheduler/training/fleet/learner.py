"""The gradient steps. They pass from the owner's choice back through the rounded bids to the bidders."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cotakt_models.fleet import network
from cotakt_models.fleet.features import FEATURES
from cotakt_scheduler.training.fleet.decisions import Decision
from cotakt_scheduler.training.fleet.settings import FleetSettings

_LARGEST_ADVANTAGE = (
    8.0  # In usual jobs. A larger one is a job that nobody could reach, and no choice's doing.
)
_OUTPUTS = ("bidder.weights", "bidder.weights_bias", "owner.markup")


class Batch(NamedTuple):
    """Over decisions and their bidders, padded."""

    terms: Tensor  # In the owner's usual jobs.
    features: Tensor
    context: Tensor
    is_real: Tensor
    chosen: Tensor

    @classmethod
    def of(cls, decisions: Sequence[Decision]) -> "Batch":
        def padded(rows: list[object]) -> Tensor:
            tensors = [torch.tensor(np.array(each), dtype=torch.float64) for each in rows]
            return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True)

        return cls(
            padded([np.array([b.terms for b in each.bidders]) / each.choice.usual_job for each in decisions]),
            padded([[bidder.features for bidder in each.bidders] for each in decisions]),
            padded([each.choice.context for each in decisions]),
            padded([[1] * len(each.bidders) for each in decisions]),
            torch.tensor([each.chosen for each in decisions]),
        )


def first_layers(seed: int) -> network.Layers:
    """Their prices are the plain insertion costs."""
    rng = np.random.default_rng(seed)
    layers = {
        name: rng.normal(size=shape) * (len(shape) > 1 and name not in _OUTPUTS) / np.sqrt(shape[0])
        for name, shape in network.SHAPES.items()
    }
    layers["bidder.hidden"][FEATURES.index("is_owner")] = (
        0  # No demonstration has a job that is offered again.
    )
    return layers


class Learner:
    def __init__(self, layers: network.Layers, settings: FleetSettings) -> None:
        self.settings = settings
        self.parameters = {name: torch.tensor(layers[name], requires_grad=True) for name in network.SHAPES}
        self.optimiser = torch.optim.AdamW(self.parameters.values(), weight_decay=settings.decay)

    @property
    def layers(self) -> network.Layers:
        return {name: each.detach().numpy().copy() for name, each in self.parameters.items()}

    def costs(self, batch: Batch) -> Tensor:
        """Of each bid, as its owner would find them. The rounding has a straight-through gradient."""
        prices, values = network.encode(torch, self.parameters, batch.terms, batch.features)
        sent = values + (values.round() - values).detach()
        shares = batch.is_real / batch.is_real.sum(-1, keepdim=True)
        costs: Tensor = network.decode(torch, self.parameters, prices, sent, batch.context, shares)
        return costs.masked_fill(batch.is_real == 0, 1e9)

    def imitate(self, decisions: Sequence[Decision]) -> dict[str, float]:
        """Behaviour cloning. To a robot the demonstrator's choices look noisy, so a temperature is fitted."""
        settings, whole, sharpness = self.settings, Batch.of(decisions), torch.zeros((), requires_grad=True)
        groups = [{"params": [*self.parameters.values()]}, {"params": [sharpness]}]
        optimiser, rng = torch.optim.Adam(groups), np.random.default_rng(settings.seed)
        anchors = {name: each.detach().clone() for name, each in self.parameters.items()}
        for step in range(settings.imitation_steps):
            rows = torch.tensor(rng.permutation(len(decisions))[: settings.batch])
            batch = Batch(*(each[rows] for each in whole))
            loss = torch.nn.functional.cross_entropy(-self.costs(batch) * sharpness.exp(), batch.chosen)
            moved = sum((self.parameters[name] - anchors[name]).square().sum() for name in anchors)
            for group in optimiser.param_groups:
                group["lr"] = settings.imitation_rate * (1 - step / settings.imitation_steps)
            _step(optimiser, loss + settings.anchoring * moved)
        agrees = self.costs(whole).argmin(-1) == whole.chosen
        return {"choices imitated": len(decisions), "agreement": float(agrees.double().mean())}

    def improve(self, decisions: Sequence[Decision], advantages: Sequence[float], rate: float) -> None:
        """Clipped policy gradients for what follows a choice, and the exact one for its insertion cost."""
        settings, batch = self.settings, Batch.of(decisions)
        gain = torch.tensor(advantages).clamp(-_LARGEST_ADVANTAGE, _LARGEST_ADVANTAGE)
        at_once = batch.terms[..., 0] - batch.terms[..., 0].gather(1, batch.chosen[:, None])
        before = None
        self.optimiser.param_groups[0]["lr"] = rate
        for _ in range(settings.steps):
            chances = (-self.costs(batch) / settings.temperature).log_softmax(-1)
            taken = chances.gather(1, batch.chosen[:, None])[:, 0]
            before = taken.detach() if before is None else before
            ratio = (taken - before).exp()
            later = torch.minimum(ratio * gain, ratio.clamp(1 - settings.clip, 1 + settings.clip) * gain)
            now = (chances.exp() * at_once.clamp(-_LARGEST_ADVANTAGE, _LARGEST_ADVANTAGE)).sum(-1)
            _step(self.optimiser, (now - later).mean())


def _step(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()
