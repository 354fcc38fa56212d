"""The kernels that Python calls."""

from cotakt_scheduler.solving.kernels import borrow, entry
from cotakt_scheduler.solving.search.general import annealing, construction, costs, recompute
from cotakt_scheduler.solving.search.general.dispatch_rule import RuleContext
from cotakt_scheduler.solving.search.general.state import SearchState

Rank = tuple[float, float, float]
UNWATCHED = (0.0, 0.0, -1.0)  # No rank to beat.


@entry
def dispatch(search: SearchState, context: RuleContext, queues: construction.Queues) -> None:
    construction.dispatch(borrow(search), borrow(context), borrow(queues))


@entry
def review(search: SearchState, refresh: bool, retotal: bool) -> Rank:
    borrowed = borrow(search)
    if refresh:
        recompute.refresh(borrowed)
    if retotal:
        recompute.retotal(borrowed)
    return costs.rank(borrowed)


@entry
def anneal(search: SearchState, moves: int, effort: int, to_beat: Rank) -> int:
    return annealing.anneal(borrow(search), moves, effort, to_beat)
