"""How sure an order's dates are: by replays, corrected by the site's record."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cotakt.v1 import QuoteOption
from cotakt_models.indexed import Placement
from cotakt_scheduler.sites.planning.calibration import Promise
from cotakt_scheduler.sites.planning.chance_model import Forecast, Weights, chances
from cotakt_scheduler.sites.quoting.sentences import SURE_SHARE

# Beside the replays' ends, these multiples of the time until the planned end are tried for a sure time.
_LEADS = np.geomspace(1, 6, 60)


class OrderDates(NamedTuple):
    places: Mapping[str, Placement]  # Of the order's tasks.
    replayed_ends: Sequence[int]  # Sorted. Empty if nothing is known of how times vary.
    now: int
    weights: Weights

    def option(self) -> QuoteOption:
        """With its end, the chance of that, and the first time that is sure."""
        end = self.places[self._last_task].end
        option = QuoteOption(end_time={"seconds": end})
        if self.replayed_ends:
            times = np.append(self.replayed_ends, self.now + (end - self.now) * _LEADS)
            tried = [end, *(60 * np.unique(np.ceil(times[times > end] / 60)).astype(int)).tolist()]
            found = chances([self._forecast(time) for time in tried], self.weights)
            sure = min(SURE_SHARE, max(found))
            option.chance = found[0]
            option.sure_time.seconds = next(time for time, it in zip(tried, found, strict=True) if it >= sure)
        return option

    def promise(self, due_times: Mapping[str, int]) -> Promise | None:
        """What the site learns from, if the order is booked with these due times."""
        time = due_times.get(self._last_task)
        if not self.replayed_ends or time is None or time < self.now:
            return None
        return Promise(self._last_task, "due_time", time, (self._forecast(time),))

    @property
    def _last_task(self) -> str:
        return max(self.places, key=lambda name: (self.places[name].end, self.places[name].start))

    def _forecast(self, time: int) -> Forecast:
        place = self.places[self._last_task]
        replayed = bisect_right(self.replayed_ends, time) / len(self.replayed_ends)
        return Forecast.of(replayed, time, place.start, place.end, self.now, is_quoted=True)
