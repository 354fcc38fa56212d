"""The hyperparameters of a training run. Checkpoints and weights store them by these names."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FleetSettings:
    seed: int = 0
    rounds: int = 11  # The first imitates, and the others improve on the policy's own results.
    radio: bool = True  # Without it, owners get no bids.

    demonstrations: int = 300  # Shifts that the engine plans.
    moves: int = 30_000  # Of its search for each.
    imitation_steps: int = 400
    imitation_rate: float = 0.015
    batch: int = 1000
    anchoring: float = 0.02  # The weight of the squared distance from the first weights.

    shifts: int = 8  # In a round. Each is played several times, so that each play is the others' baseline.
    plays: int = 3
    temperature: float = 0.15  # Of the choice among bids, in usual jobs.
    horizon: float = 3.0  # Later costs are discounted over this many usual jobs.
    steps: int = 3
    learning_rate: float = 3e-3
    clip: float = 0.3
    decay: float = 0.05

    validation_shifts: int = 20
