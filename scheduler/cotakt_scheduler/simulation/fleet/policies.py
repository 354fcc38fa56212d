"""What a fleet may do in an outage, by name. Naming one imports nothing heavy."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cotakt_scheduler.simulation.fleet.episodes import PolicyFactory

LEARNED_POLICIES = ("fleet", "silent")
POLICIES = (*LEARNED_POLICIES, "auction", "nearest", "halt", "central")


def fallback(name: str) -> "PolicyFactory":
    """The factory of the policy `name`, which is one of `POLICIES`."""
    from cotakt_scheduler.simulation.fleet.baselines import auction, central, halt, nearest

    if name in LEARNED_POLICIES:
        from cotakt_models.fleet import weights

        return learned(weights.SHIPPED if name == "fleet" else weights.SHIPPED_SILENT)
    baselines: dict[str, PolicyFactory] = {
        "auction": lambda world: auction.Auction(world.setup),
        "nearest": lambda world: nearest.Nearest(world.setup),
        "halt": halt.Halt,
        "central": central.Central,
    }
    return baselines[name]


def learned(path: Path) -> "PolicyFactory":
    """The factory of the learned policy with the weights at `path`."""
    import torch

    from cotakt_models.fleet import weights
    from cotakt_models.fleet.policy import LearnedPolicy

    torch.set_num_threads(1)
    network = weights.load(path)
    return lambda world: LearnedPolicy(network, world.setup)
