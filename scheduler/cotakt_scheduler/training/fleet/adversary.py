"""Generative adversarial imitation learning (GAIL).

A discriminator with the full view learns to tell the policy from the demonstrator, and its logit is the
policy's reward. It sees no messages.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from cotakt_models.fleet.memory import Memory, PatrolSettings
from cotakt_models.fleet.network import mlp
from cotakt_models.fleet.percepts import AGE, DURATION, KINDS, NEEDS, NOWHERE, Array, without_message
from cotakt_scheduler.training.fleet.demonstrators import Demonstrator
from cotakt_scheduler.training.fleet.expert import headings
from cotakt_scheduler.training.fleet.settings import FleetSettings
from cotakt_sim.fleet.world import FleetWorld

_STATE_FEATURES, _ACTION_FEATURES = len(KINDS) + 5, 7
_FAR = 3.0


def state_action(world: FleetWorld, view: Array, memory: Memory) -> Array:
    """[agent, feature]: each agent's state, then its action, as seen with the full view."""
    indices, kind, going = memory.indices, memory.kind, memory.target != NOWHERE
    shift, team = indices // world.agents, (world.shifts, world.agents)
    arrival = np.minimum(memory.arrival() / 30, _FAR)
    heading, seats = headings(world, memory), view[shift, :, kind]
    others = heading[shift, :, kind] - (np.arange(view.shape[1]) == memory.target[:, None])
    unfilled, job = seats > others, view[shift, memory.target]
    mine = arrival[indices, memory.target]
    rivals = kind.reshape(team)[shift] == kind[:, None]
    theirs = arrival.reshape(*team, -1)[shift, :, memory.target]
    state_features = (
        *np.eye(len(KINDS))[kind].T,
        np.minimum(memory.percept.busy / 30, _FAR),
        np.minimum(unfilled.sum(axis=1), _FAR),
        np.where(unfilled, arrival, _FAR).min(axis=1),
        np.minimum((seats > 0).sum(axis=1) / 2, _FAR),
        np.minimum((view[..., DURATION] > 0).sum(axis=1) / world.agents, _FAR)[shift],
    )
    choice = (
        going,
        seats[indices, memory.target] > 0,
        unfilled[indices, memory.target],
        mine,
        mine - np.where(rivals, theirs, _FAR).min(axis=1),
        np.minimum(np.maximum(job[:, NEEDS] - heading[shift, memory.target], 0).sum(axis=1), _FAR),
        np.minimum(job[:, AGE] / 60, _FAR),
    )
    return np.column_stack([*state_features, *(going * each for each in choice)]).astype(np.float32)


def demonstrations(demonstrator: Demonstrator, settings: FleetSettings) -> Tensor:
    """The demonstrator's state-action pairs, recorded once for the whole run."""
    rng = np.random.default_rng([settings.seed, settings.rounds])
    world, orders = demonstrator.training_shifts(4 * settings.agents, settings.ticks, rng)
    memory, expert_pairs = Memory(world.setup, PatrolSettings()), []
    for _ in range(settings.ticks):
        memory.observe(world.perceive())
        target = memory.set_target(orders(memory))
        expert_pairs.append(state_action(world, world.view(), memory))
        world.step(without_message(target))
    return torch.from_numpy(np.concatenate(expert_pairs))


class Adversary(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # The discriminator. Checkpoints have this name.
        self.judge = mlp(_STATE_FEATURES + _ACTION_FEATURES, 32, 1)
        self.critic = mlp(_STATE_FEATURES + 1, 32, 1)  # The state's value.

    def discriminator_loss(self, expert_pairs: Tensor, own: Tensor) -> Tensor:
        return softplus(-self.judge(expert_pairs)).mean() + softplus(self.judge(own)).mean()

    def value(self, state_action: Tensor, open_jobs: Tensor) -> Tensor:
        value: Tensor = self.critic(
            torch.cat([state_action[..., :_STATE_FEATURES], open_jobs[..., None]], dim=-1)
        )
        return value.squeeze(-1)

    @torch.no_grad()
    def advantages(
        self, state_action: Tensor, open_jobs: Tensor, settings: FleetSettings
    ) -> tuple[Tensor, Tensor]:
        """Generalised advantages and returns, each [tick, agent]."""
        rewards = self.judge(state_action).squeeze(-1).clamp(-4, 1) - settings.waiting_weight * open_jobs
        values = self.value(state_action, open_jobs)
        errors = (1 - settings.discount) * rewards[:-1] + settings.discount * values[1:] - values[:-1]
        advantages = torch.zeros_like(values)
        for tick in reversed(range(len(errors))):
            advantages[tick] = errors[tick] + settings.discount * settings.trace * advantages[tick + 1]
        return (advantages - advantages.mean()) / (advantages.std() + 1e-6), advantages + values
