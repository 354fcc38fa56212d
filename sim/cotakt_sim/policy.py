"""The protocol of a scheduling policy in the simulated world."""

from typing import Protocol

from cotakt_sim.world.floor import Floor
from cotakt_sim.world.mail import Mail


class Policy(Protocol):
    def direct(self, floor: Floor, mail: Mail) -> float:
        """Called after each instant at which something happened, to give orders on the floor.

        Returns when to be called again if nothing else happens, which may be infinity.
        """
