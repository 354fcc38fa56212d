"""Adversarial imitation: a judge with the full view learns to tell the policy from the demonstrator, and the
policy is rewarded for passing as the demonstrator. The judge sees no messages."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from cotakt_models.fleet.memory import Habits, Memory
from cotakt_models.fleet.network import layers
from cotakt_models.fleet.percepts import AGE, DURATION, KINDS, NEEDS, NOWHERE, Array, silently
from cotakt_scheduler.training.fleet.advice import headings
from cotakt_scheduler.training.fleet.demonstrators import Demonstrator
from cotakt_scheduler.training.fleet.settings import FleetSettings
from cotakt_sim.fleet.world import FleetWorld

_SITUATION, _CHOICE = len(KINDS) + 5, 7
_FAR = 3.0


def conduct(world: FleetWorld, view: Array, memory: Memory) -> Array:
    """[agent, feature]: each agent's situation, then its choice, as seen with the full view."""
    everyone, kind, going = memory.everyone, memory.kind, memory.target != NOWHERE
    shift, team = everyone // world.agents, (world.shifts, world.agents)
    arrival = np.minimum(
        (memory.distance / world.briefing.speed[:, None] + memory.percept.busy[:, None]) / 30, _FAR
    )
    heading, seats = headings(world, memory), view[shift, :, kind]
    others = heading[shift, :, kind] - (np.arange(view.shape[1]) == memory.target[:, None])
    unfilled, job = seats > others, view[shift, memory.target]
    mine = arrival[everyone, memory.target]
    rivals = kind.reshape(team)[shift] == kind[:, None]
    theirs = arrival.reshape(*team, -1)[shift, :, memory.target]
    situation = (
        *np.eye(len(KINDS))[kind].T,
        np.minimum(memory.percept.busy / 30, _FAR),
        np.minimum(unfilled.sum(axis=1), _FAR),
        np.where(unfilled, arrival, _FAR).min(axis=1),
        np.minimum((seats > 0).sum(axis=1) / 2, _FAR),
        np.minimum((view[..., DURATION] > 0).sum(axis=1) / world.agents, _FAR)[shift],
    )
    choice = (
        going,
        seats[everyone, memory.target] > 0,
        unfilled[everyone, memory.target],
        mine,
        mine - np.where(rivals, theirs, _FAR).min(axis=1),
        np.minimum(np.maximum(job[:, NEEDS] - heading[shift, memory.target], 0).sum(axis=1), _FAR),
        np.minimum(job[:, AGE] / 60, _FAR),
    )
    return np.column_stack([*situation, *(going * each for each in choice)]).astype(np.float32)


def demonstrations(demonstrator: Demonstrator, settings: FleetSettings) -> Tensor:
    """The demonstrator's conduct while it drives, recorded once for the whole run."""
    chance = np.random.default_rng([settings.seed, settings.rounds])
    world, orders = demonstrator.stage(4 * settings.agents, settings.ticks, chance)
    memory, shown = Memory(world.briefing, Habits()), []
    for _ in range(settings.ticks):
        memory.observe(world.perceive())
        target = memory.go(orders(memory))
        shown.append(conduct(world, world.view(), memory))
        world.step(silently(target))
    return torch.from_numpy(np.concatenate(shown))


class Adversary(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.judge = layers(_SITUATION + _CHOICE, 32, 1)
        self.critic = layers(_SITUATION + 1, 32, 1)  # The reward to come, before the choice is known.

    def judging_loss(self, shown: Tensor, own: Tensor) -> Tensor:
        return softplus(-self.judge(shown)).mean() + softplus(self.judge(own)).mean()

    def value(self, conduct: Tensor, open_jobs: Tensor) -> Tensor:
        value: Tensor = self.critic(torch.cat([conduct[..., :_SITUATION], open_jobs[..., None]], dim=-1))
        return value.squeeze(-1)

    @torch.no_grad()
    def advantages(
        self, conduct: Tensor, open_jobs: Tensor, settings: FleetSettings
    ) -> tuple[Tensor, Tensor]:
        """Generalised advantages and returns, each [tick, agent]."""
        rewards = self.judge(conduct).squeeze(-1).clamp(-4, 1) - settings.waiting_weight * open_jobs
        values = self.value(conduct, open_jobs)
        errors = (1 - settings.discount) * rewards[:-1] + settings.discount * values[1:] - values[:-1]
        advantages = torch.zeros_like(values)
        for tick in reversed(range(len(errors))):
            advantages[tick] = errors[tick] + settings.discount * settings.trace * advantages[tick + 1]
        return (advantages - advantages.mean()) / (advantages.std() + 1e-6), advantages + values
