"""Sets the length and the priority of a site's next search."""

from cotakt_scheduler.sites.planning.retiming import TOLERATED_LOSS

EFFORTS = (0.25, 1, 3, 6)  # Times `improve_time`. One long search finds more than several short ones.


class EffortSchedule:
    """Each search is longer than the last, until a repair sets the schedule back."""

    def __init__(self) -> None:
        self._step, self._loss = 0, 0.0  # The share of the cost that repairs have added since a search.

    @property
    def is_finished(self) -> bool:
        return self._step == len(EFFORTS)

    def advance(self) -> float:
        """Returns the effort of the search that now begins."""
        self._step, self._loss = self._step + 1, 0.0
        return EFFORTS[self._step - 1]

    def rank(self) -> tuple[float, ...]:
        """The priority among sites, lowest first: shorter searches, then those with most to win back."""
        return self._step, -self._loss

    def note_repair(self, gain: float, was_routine: bool) -> None:
        self._loss = max(0.0, self._loss - gain)
        self._step = min(self._step, int(was_routine and self._loss <= 2 * TOLERATED_LOSS))

    def note_gain(self) -> None:
        """The longest search is repeated for as long as it gains."""
        self._step = min(self._step, len(EFFORTS) - 1)
