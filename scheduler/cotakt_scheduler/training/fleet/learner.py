"""The losses, and the steps that lower them."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

from cotakt_models.fleet import features
from cotakt_models.fleet.features import View
from cotakt_models.fleet.network import PolicyNetwork, spread
from cotakt_models.fleet.percepts import Array
from cotakt_scheduler.training.fleet.adversary import Adversary
from cotakt_scheduler.training.fleet.experience import UNLABELLED, Experience, Steps
from cotakt_scheduler.training.fleet.information import DeafCritic, Probes, surprise
from cotakt_scheduler.training.fleet.settings import FleetSettings

_SMALL_BATCH, _JUDGING_STEPS, _LEAST_INTEREST = 384, 30, 0.06


class Learner(nn.Module):
    def __init__(self, settings: FleetSettings) -> None:
        super().__init__()
        self.settings, self.network = settings, PolicyNetwork()
        self.adversary, self.deaf_critic = Adversary(), DeafCritic()
        self.optimiser = torch.optim.AdamW(
            self.parameters(), betas=(0.9, 0.98), weight_decay=0.01, fused=True
        )
        self._figures: defaultdict[str, list[float]] = defaultdict(list)

    def set_rate(self, rate: float) -> None:
        self.optimiser.param_groups[0]["lr"] = rate

    def figures(self) -> dict[str, float]:
        """The mean of each loss since the last call."""
        figures, self._figures = self._figures, defaultdict(list)
        return {name: float(np.mean(values)) for name, values in figures.items()}

    def learn_worth(self, probes: list[Probes], chance: np.random.Generator) -> None:
        """Poisson regression, which is right on average although most notes are worth nothing."""
        speech, understood, worth = map(torch.cat, zip(*probes, strict=True))
        for batch in _batches(len(worth), _SMALL_BATCH, chance):
            expected = self.network.worth(speech[batch], understood[batch])
            self._descend((expected.exp() - worth[batch] * expected).sum(dim=1).mean())

    def judge(self, shown: Tensor, own: Steps, chance: np.random.Generator) -> Tensor:
        """Train the adversary, and return the advantage of each choice."""
        conduct, open_jobs = torch.from_numpy(own.conduct), torch.from_numpy(own.open_jobs).float()
        flat = conduct.flatten(0, 1)
        for _ in range(_JUDGING_STEPS):
            samples = (each[chance.integers(len(each), size=_SMALL_BATCH)] for each in (shown, flat))
            self._descend(self._noted("judging", self.adversary.judging_loss(*samples)))
        advantages, returns = self.adversary.advantages(conduct, open_jobs, self.settings)
        for batch in _batches(len(flat), 4 * _SMALL_BATCH, chance):
            value = self.adversary.value(flat[batch], open_jobs.flatten()[batch])
            self._descend(mse_loss(value, returns.flatten()[batch]))
        return advantages

    def learn(self, experience: Experience, advantages: Tensor | None, chance: np.random.Generator) -> None:
        """Learn from short stretches, each from the recurrent state that it had, and doubtful ones most."""
        stretch, (ticks, agents) = self.settings.stretch, experience.steps.label.shape
        interest = experience.steps.doubt[: ticks - stretch + 1].ravel().astype(float) + _LEAST_INTEREST
        batches = chance.choice(
            len(interest), (self.settings.steps, self.settings.batch), p=interest / interest.sum()
        )
        for turn, batch in enumerate(batches):
            first, agent = np.divmod(batch, agents)
            at = (first + np.arange(stretch)[:, None]).ravel(), np.tile(agent, stretch)
            view = View(*(part[at] for part in experience.views))
            steps = Steps(*(part[at] for part in experience.steps))
            understood, logits = self._replay(view, steps, experience.speech)
            loss = 0 * logits.sum()
            if (steps.label != UNLABELLED).any():
                loss = loss + self._noted("cloning", self._cloning_loss(logits, steps))
                if self.settings.information:
                    loss = loss + self._information_loss(view, steps, understood, measure=turn % 8 == 0)
            if advantages is not None:
                loss = loss + self._gradient_loss(logits, steps, advantages[at])
            self._descend(loss)

    def _replay(self, view: View, steps: Steps, speech: Tensor) -> tuple[Tensor, Tensor]:
        """Senders compose their notes again, so that what listeners need shapes what is said."""
        network, heard = self.network, features.heard(view)
        origins = steps.origin.reshape(-1, steps.origin.shape[-1])[heard.row, heard.slot]
        values = spread(network.compose(speech[torch.from_numpy(origins)]))
        understood = network.understand(torch.from_numpy(view.own), heard, values)
        allowed, stretch = torch.from_numpy(view.allowed), self.settings.stretch
        states = [torch.from_numpy(steps.state).chunk(stretch)[0]]
        for places, open_to_it in zip(understood.chunk(stretch), allowed.chunk(stretch), strict=True):
            states.append(network.remember(places, open_to_it, states[-1]))
        return understood, network.choose(understood, allowed, torch.cat(states[1:]))

    def _cloning_loss(self, logits: Tensor, steps: Steps) -> Tensor:
        weights = torch.ones(logits.shape[1])
        weights[-1] = self.settings.idle_weight
        return cross_entropy(logits, torch.from_numpy(steps.label), weights)

    def _information_loss(self, view: View, steps: Steps, understood: Tensor, measure: bool) -> Tensor:
        """The deaf critic's surprise does not depend on the notes, so it serves only to report the term."""
        truth = torch.from_numpy(steps.truth)
        hearing = surprise(self.network.belief(understood), truth)
        if not measure:
            return self.settings.information_weight * hearing
        deaf = self.deaf_critic.surprise(torch.from_numpy(view.own), truth)
        self._noted("information", deaf - hearing)
        return self.settings.information_weight * (hearing + deaf)

    def _gradient_loss(self, logits: Tensor, steps: Steps, advantages: Tensor) -> Tensor:
        """Proximal policy optimisation's clipped objective."""
        settings, choice = self.settings, torch.from_numpy(steps.choice)
        log_chance = -cross_entropy(logits / settings.temperature, choice, reduction="none")
        ratio = (log_chance - torch.from_numpy(steps.log_chance)).clamp(max=2).exp()
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        return -settings.gradient_weight * torch.minimum(ratio * advantages, clipped * advantages).mean()

    def _noted(self, name: str, loss: Tensor) -> Tensor:
        self._figures[name].append(loss.item())
        return loss

    def _descend(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.optimiser.param_groups[0]["params"], 1.0, foreach=True)
        self.optimiser.step()


def _batches(count: int, size: int, chance: np.random.Generator) -> Iterator[Array]:
    yield from np.array_split(chance.permutation(count), max(1, count // size))
