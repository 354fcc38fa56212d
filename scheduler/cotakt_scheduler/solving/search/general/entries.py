"""The kernels that Python calls."""

from cotakt_scheduler.solving.kernels import borrow, entry
from cotakt_scheduler.solving.search.general import annealing, costs, dispatching, refreshing
from cotakt_scheduler.solving.search.general.choosing import Brief
from cotakt_scheduler.solving.search.general.walker import SearchState

Rank = tuple[float, float, float]
UNWATCHED = (0.0, 0.0, -1.0)  # No rank to beat.


@entry
def dispatch(walker: SearchState, brief: Brief, queues: dispatching.Queues) -> None:
    dispatching.dispatch(borrow(walker), borrow(brief), borrow(queues))


@entry
def review(walker: SearchState, refresh: bool, retotal: bool) -> Rank:
    borrowed = borrow(walker)
    if refresh:
        refreshing.refresh(borrowed)
    if retotal:
        refreshing.retotal(borrowed)
    return costs.rank(borrowed)


@entry
def anneal(walker: SearchState, moves: int, effort: int, to_beat: Rank) -> int:
    return annealing.anneal(borrow(walker), moves, effort, to_beat)
