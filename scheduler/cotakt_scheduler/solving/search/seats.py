"""Runs of interchangeable seats, so that a large crew is looked at a role at a time."""

from cotakt_models.instance import Instance
from cotakt_scheduler.solving.kernels import kernel


@kernel
def seats_alike(instance: Instance, mode: int, seat: int) -> int:
    """How many seats from this one on are for the same agents."""
    seats, end = instance.seats, seat + 1
    while (
        end < instance.modes[mode].seats_to
        and seats[end].members_from == seats[seat].members_from
        and seats[end].members_to == seats[seat].members_to
    ):
        end += 1
    return end - seat
