"""What a crew's time says about each member.

The slowest member sets the pace, as in a plan, and the job's own scatter comes on top of that. So a long job
says little about who was slowest, unless someone's pace is much less sure than the others'.
"""

import math
from collections.abc import Sequence

from cotakt_models.proficiency.outlook import Forecast

LEAST_SHARE = 1e-3
MOST_DOUBT = 1.0  # A variance of log time. A member is seldom further than this behind the slowest.
FARTHEST = 30.0  # In standard deviations. Past it, the normal distribution function underflows.


def shares(forecasts: Sequence[Forecast], log_time: float, one_team: bool) -> list[float]:
    """For each member, the share of a whole observation that the crew's time counts as. It is below 1.

    That is the chance that they were the slowest, as in expectation-maximisation, and less for a member of
    whom little is known. Doubt about a team does not count where all are of it, as it cannot tell them apart.
    """
    noise = max(each.noise for each in forecasts) ** 2
    doubts = [each.own_variance + each.team_variance for each in forecasts]
    logs = []
    for seat, (own, doubt) in enumerate(zip(forecasts, doubts, strict=True)):
        error, gain = log_time - own.mean, doubt / (doubt + noise)
        pace, left = own.mean + gain * error, gain * noise
        others_quicker = sum(
            _log_chance_below((pace - other.mean) / math.sqrt(left + doubts[place]))
            for place, other in enumerate(forecasts)
            if place != seat
        )
        logs.append(others_quicker - (error**2 / (doubt + noise) + math.log(doubt + noise)) / 2)
    likeliest = max(logs)
    odds = [math.exp(each - likeliest) for each in logs]
    total, found = sum(odds), []
    for own, doubt, each in zip(forecasts, doubts, odds, strict=True):
        chance, apart = (
            max(each / total, LEAST_SHARE),
            min(own.own_variance if one_team else doubt, MOST_DOUBT),
        )
        found.append(min(chance * noise / (noise + (1 - chance) * apart), 1 - LEAST_SHARE))
    return found


def _log_chance_below(surprise: float) -> float:
    return math.log(math.erfc(min(-surprise, FARTHEST) / math.sqrt(2)) / 2)
