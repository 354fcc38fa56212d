"""How long a site's next search is, and how pressing."""

from cotakt_scheduler.sites.planning.retiming import TOLERATED_LOSS

EFFORTS = (0.25, 1, 3, 6)  # Times `improve_time`. One long search finds more than several short ones.


class EffortSchedule:
    """Each search is a step up, and news is a step back down."""

    def __init__(self) -> None:
        self._step, self._loss = 0, 0.0  # The share of the cost that repairs have added since a search.

    @property
    def is_climbed(self) -> bool:
        return self._step == len(EFFORTS)

    def climb(self) -> float:
        """Returns the effort of the search that now begins."""
        self._step, self._loss = self._step + 1, 0.0
        return EFFORTS[self._step - 1]

    def rank(self) -> tuple[float, ...]:
        """A search mostly wins back what repairs have lost."""
        return self._step, -self._loss

    def note_repair(self, gain: float, was_routine: bool) -> None:
        self._loss = max(0.0, self._loss - gain)
        self._step = min(self._step, int(was_routine and self._loss <= 2 * TOLERATED_LOSS))

    def note_gain(self) -> None:
        """The longest search is repeated for as long as it gains."""
        self._step = min(self._step, len(EFFORTS) - 1)
