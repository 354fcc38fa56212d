"""An agent's inputs and outputs: its setup, its percepts and its actions.

The first axis of every array is a batch of agents that share nothing: one on a robot, many in a simulation.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

KINDS = ("scout", "carrier", "arm", "person")
TICK = 2.0  # Seconds between two decisions.
NOWHERE = -1

# The columns of a sighting, which is of the next job to start at a place. Times are in seconds.
NEEDS = slice(0, 4)  # Seats, by kind of agent.
WAITING = slice(4, 8)  # Other agents that stand ready there, by kind.
AGE, DURATION = 8, 9
HELD = 10  # How long the work under way there has yet to run.
SIGHTING_COLUMNS = 11


class FleetSetup(NamedTuple):
    """What each agent knows before the shift: the map, the team and the radio's budget."""

    places: Array  # [agent, place, xy], in metres.
    roster: Array  # [agent, teammate]: kinds.
    posts: Array  # [agent, teammate]: the places around which they patrol.
    number: Array  # Its own index in the roster.
    speed: Array
    byte_budget: int  # For one tick's message.

    @property
    def kind(self) -> Array:
        return np.asarray(self.roster[np.arange(len(self.number)), self.number])

    @property
    def post(self) -> Array:
        return np.asarray(self.posts[np.arange(len(self.number)), self.number])


class Inbox(NamedTuple):
    """The messages that arrived in one tick."""

    listener: Array  # An index into the batch.
    sender: Array  # An index into the listener's roster.
    data: Array  # [message, byte]
    length: Array


class Percept(NamedTuple):
    time: float
    position: Array
    busy: Array  # Seconds of work left.
    seen: Array  # [agent, place]
    sightings: Array  # [agent, place, column], zero where not seen.
    inbox: Inbox


class FleetAction(NamedTuple):
    target: Array  # The place to go to and work at, or NOWHERE to stand still.
    data: Array  # [agent, byte]
    length: Array  # 0 for no message.


class FleetPolicy(Protocol):
    def act(self, percept: Percept) -> FleetAction: ...


def without_message(target: Array) -> FleetAction:
    return FleetAction(target, np.zeros((len(target), 0), np.uint8), np.zeros(len(target), np.int64))


def distances(places: Array, position: Array) -> Array:
    """[agent, place]: straight-line distances from each agent's position."""
    across, along = places[..., 0] - position[:, :1], places[..., 1] - position[:, 1:]
    return np.asarray(np.sqrt(across * across + along * along))
