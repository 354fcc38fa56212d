"""What a search hands back."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from cotakt_models.instance import NONE, Plan


class Rank(NamedTuple):
    """Plans compare in this order, lowest first."""

    lost: float  # The importance of the tasks left out.
    late: float  # How badly hard limits are missed, by importance.
    cost: float

    @property
    def valid(self) -> bool:
        return not (self.lost or self.late)


class Obstacle(Enum):
    """Why a task is left out of a plan."""

    PREDECESSOR = auto()
    LINKED_CREWS = auto()
    WORKING_TIME = auto()
    CERTIFICATE = auto()
    STRAIN = auto()
    NO_COMMON_TIME = auto()


class Loss(NamedTuple):
    task: int
    obstacle: Obstacle
    other: int = NONE  # The task that it follows, or is linked to.
    agents: tuple[int, ...] = ()  # Those of the best crew found who are in the way.
    work: int = 0
    ready: int = 0  # When it could start, were it not for the obstacle.
    crowded_out: bool = False  # It would fit earlier, but other work has the time.


class Result(NamedTuple):
    plan: Plan
    losses: tuple[Loss, ...] = ()


class Found(NamedTuple):
    rank: Rank
    result: Callable[[], Result]  # Most finds are soon beaten, so a plan is only put together on demand.


# Called with the best plan so far every few milliseconds, whether or not it is new.
Report = Callable[[Found], None]
