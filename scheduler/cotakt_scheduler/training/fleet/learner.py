"""The losses and the optimiser's steps."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

from cotakt_models.fleet import features
from cotakt_models.fleet.features import CandidateFeatures
from cotakt_models.fleet.network import PolicyNetwork, dequantise
from cotakt_models.fleet.percepts import Array
from cotakt_scheduler.training.fleet.adversary import Adversary
from cotakt_scheduler.training.fleet.information import NoMessageBaseline, Probes, belief_loss
from cotakt_scheduler.training.fleet.rollouts import UNLABELLED, Rollout, Steps
from cotakt_scheduler.training.fleet.settings import FleetSettings

_SMALL_BATCH, _DISCRIMINATOR_STEPS, _LEAST_PRIORITY = 384, 30, 0.06


class Learner(nn.Module):
    def __init__(self, settings: FleetSettings) -> None:
        super().__init__()
        self.settings, self.network = settings, PolicyNetwork()
        self.adversary, self.deaf_critic = Adversary(), NoMessageBaseline()  # Checkpoints have these names.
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

    def learn_utility(self, probes: list[Probes], rng: np.random.Generator) -> None:
        """Fit the utility head by Poisson regression, which is unbiased although most utilities are zero."""
        record_inputs, embeddings, utility = map(torch.cat, zip(*probes, strict=True))
        for batch in _batches(len(utility), _SMALL_BATCH, rng):
            expected = self.network.utility(record_inputs[batch], embeddings[batch])
            self._step((expected.exp() - utility[batch] * expected).sum(dim=1).mean())

    def train_adversary(self, expert_pairs: Tensor, own: Steps, rng: np.random.Generator) -> Tensor:
        """Train the discriminator and the critic, and return the advantage of each choice."""
        state_action, open_jobs = torch.from_numpy(own.state_action), torch.from_numpy(own.open_jobs).float()
        flat = state_action.flatten(0, 1)
        for _ in range(_DISCRIMINATOR_STEPS):
            samples = (each[rng.integers(len(each), size=_SMALL_BATCH)] for each in (expert_pairs, flat))
            self._step(self._logged("judging", self.adversary.discriminator_loss(*samples)))
        advantages, returns = self.adversary.advantages(state_action, open_jobs, self.settings)
        for batch in _batches(len(flat), 4 * _SMALL_BATCH, rng):
            value = self.adversary.value(flat[batch], open_jobs.flatten()[batch])
            self._step(mse_loss(value, returns.flatten()[batch]))
        return advantages

    def learn(self, rollout: Rollout, advantages: Tensor | None, rng: np.random.Generator) -> None:
        """Truncated backpropagation through time, on short sequences that are sampled by uncertainty."""
        stretch, (ticks, agents) = self.settings.stretch, rollout.steps.label.shape
        priority = rollout.steps.uncertainty[: ticks - stretch + 1].ravel().astype(float) + _LEAST_PRIORITY
        batches = rng.choice(
            len(priority), (self.settings.steps, self.settings.batch), p=priority / priority.sum()
        )
        for turn, batch in enumerate(batches):
            first, agent = np.divmod(batch, agents)
            at = (first + np.arange(stretch)[:, None]).ravel(), np.tile(agent, stretch)
            view = CandidateFeatures(*(part[at] for part in rollout.views))
            steps = Steps(*(part[at] for part in rollout.steps))
            embeddings, logits = self._replay(view, steps, rollout.record_inputs)
            loss = 0 * logits.sum()
            if (steps.label != UNLABELLED).any():
                loss = loss + self._logged("cloning", self._cloning_loss(logits, steps))
                if self.settings.information:
                    loss = loss + self._information_loss(view, steps, embeddings, measure=turn % 8 == 0)
            if advantages is not None:
                loss = loss + self._gradient_loss(logits, steps, advantages[at])
            self._step(loss)

    def _replay(self, view: CandidateFeatures, steps: Steps, record_inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Run the network again, encoders included, so that listeners' gradients reach the senders."""
        network, received = self.network, features.record_features(view)
        origins = steps.origin.reshape(-1, steps.origin.shape[-1])[received.row, received.slot]
        values = dequantise(network.encode_record(record_inputs[torch.from_numpy(origins)]))
        embeddings = network.embed(torch.from_numpy(view.own), received, values)
        allowed, stretch = torch.from_numpy(view.allowed), self.settings.stretch
        states = [torch.from_numpy(steps.state).chunk(stretch)[0]]
        for places, open_to_it in zip(embeddings.chunk(stretch), allowed.chunk(stretch), strict=True):
            states.append(network.next_state(places, open_to_it, states[-1]))
        return embeddings, network.action_logits(embeddings, allowed, torch.cat(states[1:]))

    def _cloning_loss(self, logits: Tensor, steps: Steps) -> Tensor:
        weights = torch.ones(logits.shape[1])
        weights[-1] = self.settings.idle_weight
        return cross_entropy(logits, torch.from_numpy(steps.label), weights)

    def _information_loss(
        self, view: CandidateFeatures, steps: Steps, embeddings: Tensor, measure: bool
    ) -> Tensor:
        """The baseline's loss does not depend on the records, so it serves only to report the term."""
        belief_label = torch.from_numpy(steps.belief_label)
        with_messages = belief_loss(self.network.belief(embeddings), belief_label)
        if not measure:
            return self.settings.information_weight * with_messages
        baseline = self.deaf_critic.belief_loss(torch.from_numpy(view.own), belief_label)
        self._logged("information", baseline - with_messages)
        return self.settings.information_weight * (with_messages + baseline)

    def _gradient_loss(self, logits: Tensor, steps: Steps, advantages: Tensor) -> Tensor:
        """Proximal policy optimisation's clipped objective."""
        settings, choice = self.settings, torch.from_numpy(steps.choice)
        log_prob = -cross_entropy(logits / settings.temperature, choice, reduction="none")
        ratio = (log_prob - torch.from_numpy(steps.log_prob)).clamp(max=2).exp()
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        return -settings.gradient_weight * torch.minimum(ratio * advantages, clipped * advantages).mean()

    def _logged(self, name: str, loss: Tensor) -> Tensor:
        self._figures[name].append(loss.item())
        return loss

    def _step(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.optimiser.param_groups[0]["params"], 1.0, foreach=True)
        self.optimiser.step()


def _batches(count: int, size: int, rng: np.random.Generator) -> Iterator[Array]:
    yield from np.array_split(rng.permutation(count), max(1, count // size))
