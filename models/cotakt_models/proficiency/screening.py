"""Outlier screening: sets aside times far from their forecast, unless several in a row agree."""

import math

from cotakt_models.proficiency.observations import Doubt
from cotakt_models.proficiency.outlook import Forecast, Outlook
from cotakt_models.proficiency.track import Track

OUTLIER_RATIO, OUTLIER_SURPRISE = 3.0, 4.0
LEFT_OPEN_RATIO, LEFT_OPEN_SECONDS = 10.0, 8 * 3600.0
RUN, RUN_RATIO = 3, 2.0  # So many odd times in a row, this close to each other, are the new pace.


def doubt_about(forecast: Forecast, outlook: Outlook, log_time: float, worked: float) -> Doubt | None:
    """Why a time is too far from its forecast to learn from, if it is."""
    error = log_time - forecast.mean
    if worked > LEFT_OPEN_SECONDS and error > math.log(LEFT_OPEN_RATIO) and outlook.is_grounded:
        return Doubt.LEFT_OPEN
    # The tails of Student's t are long while the noise is little known.
    surprise = OUTLIER_SURPRISE * (1 + OUTLIER_SURPRISE / outlook.freedom)
    if abs(error) > math.log(OUTLIER_RATIO) and error**2 > surprise**2 * forecast.variance:
        return Doubt.TOO_LONG if error > 0 else Doubt.TOO_SHORT
    return None


def with_outlier(track: Track, log_time: float) -> Track:
    return track._replace(strays=(*track.strays, log_time)[-RUN:])


def has_new_pace(track: Track) -> bool:
    return len(track.strays) == RUN and max(track.strays) - min(track.strays) < math.log(RUN_RATIO)
