"""One step of a track's Kalman filter, which resists slips, follows real changes and learns its noise."""

import importlib
import math
from functools import cache
from types import ModuleType

import numpy as np

from cotakt_models.proficiency.curve import FORM, PLATEAU, RUST_KEPT, Array
from cotakt_models.proficiency.outlook import Forecast, Outlook
from cotakt_models.proficiency.team import Team
from cotakt_models.proficiency.track import DRIFT_STEP, FORM_KEPT, FORM_STEP, Track

# Surprises are counted in standard deviations.
HUBER_SLOW, HUBER_FAST = 2.1, 3.0  # A larger one moves the estimate no further. Mishaps mostly add time.
UPSET, UPSET_STEP = 1.5, 0.45  # A surprise beyond the first puts the form in doubt for the next job.
RUN_CAP, RUN_SLACK, RUN_ALARM = 2.5, 1.0, 3.0  # A change of pace takes at least three in a row.
RUN_LASTING = 0.5  # The share of such a change that is put down to the plateau, and not to form.
NOISE_CAP, NOISE_MEMORY = 3.0, 45.0
SKEW_TRUST, SKEW_MEMORY, MOST_SKEW = 50.0, 100, 0.35
MEAN_SURPRISE = math.sqrt(2 / math.pi)

# The transition is diagonal, so predicting is a product by elements, several times quicker than by matrices.
_FADING = np.outer([1.0, 1.0, 1.0, FORM_KEPT], np.ones(4))
_FADING_TWICE = _FADING * _FADING.T
_ZERO = np.zeros((1, 1))


@cache
def kalman() -> ModuleType:
    """FilterPy brings in Matplotlib and SciPy's statistics: a second that mere estimates need not wait."""
    return importlib.import_module("filterpy.kalman")


def advance(
    outlook: Outlook, forecast: Forecast, log_time: float, share: float, time: float | None
) -> tuple[Track, Team]:
    """Both after a job. `share` is 1 for a job done alone, and less where a crew hides the pace."""
    track, team, error = outlook.track, outlook.team, log_time - forecast.mean
    surprise = error / math.sqrt(forecast.variance)
    capped = share * (surprise if abs(surprise) < RUN_CAP else math.copysign(RUN_CAP, surprise))
    rising, falling = (
        max(0.0, track.rising + capped - RUN_SLACK),
        max(0.0, track.falling - capped - RUN_SLACK),
    )
    size = min(abs(surprise), NOISE_CAP)
    noise, noise_weight = _noise(outlook, forecast, size, share)
    lean = math.copysign(share, error - track.skew * forecast.noise)
    skew = track.skew + lean / (SKEW_TRUST + min(track.jobs, SKEW_MEMORY))
    if rising > RUN_ALARM or falling > RUN_ALARM:
        track, forecast = unsettle(track, forecast, error, RUN_LASTING)
        surprise, rising, falling = error / math.sqrt(forecast.variance), 0.0, 0.0

    total = (
        forecast.own_variance + forecast.noise**2 * max(1.0, surprise / HUBER_SLOW, -surprise / HUBER_FAST)
    ) / share
    upset = share * (size - UPSET) if size > UPSET else 0.0
    means, covariance = _predict(*_update(track, forecast, log_time, total), outlook.noise, upset)
    misfit = forecast.pull.copy()
    misfit[-1] -= log_time
    moved = Track(
        track.robot,
        track.relative,
        means,
        covariance,
        track.evidence + _outer(misfit, 1 / total),
        noise,
        skew if abs(skew) < MOST_SKEW else math.copysign(MOST_SKEW, skew),
        noise_weight,
        track.jobs + 1,
        track.practice + 1,
        track.rust * RUST_KEPT,
        time if track.last is None or (time is not None and time > track.last) else track.last,
        rising,
        falling,
    )
    # The same as summing the team's evidence anew, without inverting a matrix.
    precision = 1 / (total + forecast.team_variance)
    mean = team.mean + forecast.team_gain * (error * precision)
    return moved, team.after(track, moved, mean, team.covariance - _outer(forecast.team_gain, precision))


def _update(track: Track, forecast: Forecast, log_time: float, total: float) -> tuple[Array, Array]:
    """Updates every column as if 0 were measured. An update is linear, so the time is added to the last.

    The forecast already holds the gain, and FilterPy's full `update` takes as long as all the rest of a job
    to find it again.
    """
    gain = forecast.gain[:, None] / total
    means = kalman().update_steadystate(track.means, _ZERO, gain, forecast.weights[None])
    means[:, -1:] += gain * log_time
    return means, track.covariance - gain.dot(forecast.gain[None])


def _predict(means: Array, covariance: Array, noise: float, upset: float) -> tuple[Array, Array]:
    covariance = covariance * _FADING_TWICE
    covariance[PLATEAU, PLATEAU] += (DRIFT_STEP * noise) ** 2
    covariance[FORM, FORM] += (FORM_STEP**2 + (UPSET_STEP * upset) ** 2) * noise**2
    return means * _FADING, covariance


def _outer(vector: Array, scale: float) -> Array:
    return vector[:, None].dot((scale * vector)[None])  # type: ignore[no-any-return]


def unsettle(track: Track, forecast: Forecast, error: float, lasting: float) -> tuple[Track, Forecast]:
    """Allow that the pace has moved by as much as this error, and for good by the share `lasting`."""
    added = error**2 * np.array([lasting, 0.0, 0.0, 1 - lasting])
    widened = forecast._replace(
        gain=forecast.gain + added,
        own_variance=forecast.own_variance + error**2,
        variance=forecast.variance + error**2,
    )
    return track._replace(covariance=track.covariance + np.diag(added)), widened


def _noise(outlook: Outlook, forecast: Forecast, size: float, share: float) -> tuple[float, float]:
    """A running mean of the size of errors, as far as noise and not ignorance explains them."""
    track, weight = outlook.track, (share * forecast.noise) ** 2 / forecast.variance
    total = min(track.noise_weight + weight, NOISE_MEMORY)
    return track.noise + (outlook.noise * size / MEAN_SURPRISE - track.noise) * weight / total, total
