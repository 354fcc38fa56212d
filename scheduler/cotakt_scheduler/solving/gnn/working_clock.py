"""A clock that nearly stands still while a site is closed, so that a night does not look like a long wait."""

import numpy as np

from cotakt_models.instance import ALWAYS, NEVER, Instance, Table
from cotakt_scheduler.solving.search.ranges import expand

SLOWEST = 0.02  # It never stops, so that it keeps all times in their order.
FULL_SPEED_SHARE = 0.5  # Of the most agents and resources that are ever open at once.


class WorkingClock:
    def __init__(self, instance: Instance, until: int) -> None:
        """It follows the calendars up to `until`, and then goes on at its mean speed."""
        calendars = instance.calendars
        users = np.bincount(
            np.append(instance.agents["calendar"], instance.resources["calendar"]), None, len(calendars)
        )
        self._owner, window = expand(calendars["windows_from"], np.where(users, calendars["windows_to"], 0))
        self._starts, self._ends = (
            instance.windows[side][window].clip(0, until) for side in ("start", "end")
        )
        users[ALWAYS], self._count = 0, len(calendars)
        times, step = np.unique(np.concatenate([self._starts, self._ends, [0, until]]), return_inverse=True)
        change = np.concatenate([users[self._owner], -users[self._owner], [0, 0]])
        at_work = np.cumsum(np.bincount(step, change))[:-1]
        speed = (at_work / (FULL_SPEED_SHARE * at_work.max())).clip(SLOWEST, 1) if at_work.any() else 1.0
        readings = np.append(0, np.cumsum(np.diff(times) * speed))
        self._times = np.concatenate([[-NEVER], times, [NEVER]])
        self._readings = np.concatenate([[-NEVER], readings, [readings[-1] * NEVER / until]])

    def __call__(self, times: Table) -> Table:
        readings: Table = np.interp(times, self._times, self._readings)
        return readings

    def open_shares(self) -> Table:
        """The share of this clock's time in which each calendar is open."""
        seconds = np.bincount(self._owner, self(self._ends) - self(self._starts), self._count)
        shares: Table = seconds / self._readings[-2]
        return shares
