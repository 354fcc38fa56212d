"""Tells a slip in the records from a slow day, and a run of odd times from a run of slips."""

import math

from cotakt_models.proficiency.observations import Doubt
from cotakt_models.proficiency.outlook import Forecast
from cotakt_models.proficiency.team import Team
from cotakt_models.proficiency.track import Track

STRAY_RATIO, STRAY_SURPRISE = 3.0, 4.0
LEFT_OPEN_RATIO, LEFT_OPEN_SECONDS = 10.0, 8 * 3600.0
RUN, RUN_RATIO = 3, 2.0  # So many odd times in a row, this close to each other, are the new pace.


def doubt_about(forecast: Forecast, team: Team, log_time: float, worked: float) -> Doubt | None:
    error = log_time - forecast.mean
    grounded = team.relative or team.jobs >= RUN
    if worked > LEFT_OPEN_SECONDS and error > math.log(LEFT_OPEN_RATIO) and grounded:
        return Doubt.LEFT_OPEN
    if abs(error) > math.log(STRAY_RATIO) and error**2 > STRAY_SURPRISE**2 * forecast.variance:
        return Doubt.TOO_LONG if error > 0 else Doubt.TOO_SHORT
    return None


def with_stray(track: Track, log_time: float) -> Track:
    return track._replace(strays=(*track.strays, log_time)[-RUN:])


def has_new_pace(track: Track) -> bool:
    return len(track.strays) == RUN and max(track.strays) - min(track.strays) < math.log(RUN_RATIO)
