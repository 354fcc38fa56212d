"""One Kalman filter step, with Huber weights for outliers, CUSUM for changes of pace, and adaptive noise."""

import importlib
import math
import threading
from typing import Any

import numpy as np

from cotakt_models.proficiency.curve import RUST_KEPT, Array
from cotakt_models.proficiency.filter_bank import (
    MEASUREMENT,
    MODELS,
    PROCESS_NOISE,
    TRANSITION,
    WANDERS,
    by_state,
    design,
)
from cotakt_models.proficiency.outlook import ABSENCE_SPREAD, Forecast, Outlook
from cotakt_models.proficiency.track import Track

# A surprise is a standardised innovation: the error in standard deviations.
HUBER_SLOW, HUBER_FAST = 1.8, 3.0  # A larger one moves the estimate no further. Mishaps mostly add time.
# A type's first job is judged by this spread about its standard. Rare bad standards inflate the prior's.
FIRST_SPREAD = 0.2
SLOW_ELSEWHERE = 0.05  # An aptitude that bears out a slow time.
UPSET, UPSET_STEP = 1.5, 0.37  # A surprise beyond the first puts the form in doubt for the next job.
RUN_CAP, RUN_SLACK, RUN_ALARM = 2.5, 1.0, 3.0  # A change of pace takes at least three in a row.
RUN_LASTING = 0.5  # The share of such a change that is put down to drift, and not to form.
USUAL_CHANGE = 0.3  # Of a pace, in log time.
NOISE_CAP, NOISE_MEMORY = 3.0, 45.0
SKEW_TRUST, SKEW_MEMORY, MOST_SKEW = 50.0, 100, 0.35
MEAN_SURPRISE = math.sqrt(2 / math.pi)

_IDENTITY = np.eye(MODELS)
_CONSTANT = np.eye(4)[3]
_WANDERING_DRIFT, _WANDERING_FORM = np.diag(by_state(WANDERS, 0.0)), np.diag(by_state(0.0, WANDERS))
_STEADY_DRIFT = np.diag(by_state(~WANDERS, 0.0))
_local = threading.local()


def kalman() -> Any:
    """This thread's FilterPy filter, which is loaded with a track for each step.

    FilterPy brings in Matplotlib and SciPy's statistics: a second that mere estimates need not wait.
    """
    if (bank := getattr(_local, "bank", None)) is None:
        bank = _local.bank = importlib.import_module("filterpy.kalman").KalmanFilter(2 * MODELS, MODELS)
        bank.F, bank.inv = TRANSITION, lambda diagonal: _IDENTITY / diagonal.diagonal()
    return bank


def advance(outlook: Outlook, forecast: Forecast, log_time: float, share: float, time: float | None) -> Track:
    """The track after a job. `share` is 1 for a job done alone, and less where a crew hides the pace."""
    track, error = outlook.track, log_time - forecast.mean
    surprise = error / math.sqrt(forecast.variance)
    capped = surprise if abs(surprise) < RUN_CAP else math.copysign(RUN_CAP, surprise)
    rising = max(0.0, track.rising + share * (capped - RUN_SLACK))
    falling = max(0.0, track.falling - share * (capped + RUN_SLACK))
    size = min(abs(surprise), NOISE_CAP)
    noise, noise_weight = _noise(outlook, forecast, size, share)
    # Where jobs scatter more than paces do, it takes more of them to show anything about the agent.
    scatter = 1 + (outlook.noise / USUAL_CHANGE) ** 2
    lean = math.copysign(share, error - track.skew * forecast.noise) if error else 0.0
    skew = track.skew + lean / (SKEW_TRUST * scatter**2 + min(track.jobs, SKEW_MEMORY))
    if max(rising, falling) > RUN_ALARM + scatter - 1:
        outlook = with_change(outlook, error, RUN_LASTING)
        track, forecast = outlook.track, outlook.forecast()
        surprise, rising, falling = error / math.sqrt(forecast.variance), 0.0, 0.0

    weight = share * _huber_weight(outlook, forecast, surprise)
    upset = share * (size - UPSET) if size > UPSET else 0.0
    revision = error * forecast.own_variance / (forecast.variance + forecast.noise**2 * (1 / weight - 1))
    return Track(
        track.robot,
        track.relative,
        noise,
        outlook.site_noise,
        skew if abs(skew) < MOST_SKEW else math.copysign(MOST_SKEW, skew),
        track.aptitude,
        track.practice + 1,
        *_step(outlook, log_time - track.aptitude, weight, upset),
        track.weight + weight,
        noise_weight,
        track.jobs + 1,
        forecast.mean + revision - forecast.team_mean,
        track.rust * RUST_KEPT,
        time if track.last is None or (time is not None and time > track.last) else track.last,
        rising,
        falling,
        track.alone or share == 1,
    )


def _huber_weight(outlook: Outlook, forecast: Forecast, surprise: float) -> float:
    """What a time counts as, from 0 to 1. The job's noise is divided by it.

    Where the pace is less sure than the noise, more noise hardly holds it back, and one mishap would set it.
    So that doubt is scaled too, unless the agent's last time, or their other work, points the same way.
    """
    if outlook.relative and not outlook.team.jobs:
        surprise *= max(1.0, math.sqrt(forecast.variance) / math.hypot(forecast.noise, FIRST_SPREAD))
    track, ratio = outlook.track, max(1.0, surprise / HUBER_SLOW, -surprise / HUBER_FAST)
    is_borne_out = track.rising or track.aptitude > SLOW_ELSEWHERE if surprise > 0 else track.falling
    if ratio == 1 or is_borne_out or not outlook.is_grounded:
        return 1 / ratio
    doubt = (forecast.own_variance + forecast.team_variance) / (1 + track.weight)
    return 1 / (ratio + (ratio**2 - 1) * doubt / forecast.noise**2)


def with_change(outlook: Outlook, error: float, lasting: float) -> Outlook:
    """Allow that the pace has moved by as much as this error, and for good by the share `lasting`."""
    shares = _STEADY_DRIFT + lasting * _WANDERING_DRIFT + (1 - lasting) * _WANDERING_FORM
    covariance = outlook.track.covariance + (error / outlook.noise) ** 2 * shares
    return outlook._replace(track=outlook.track._replace(covariance=covariance))


def _step(
    outlook: Outlook, log_time: float, weight: float, upset: float
) -> tuple[Array, Array, Array, Array]:
    """Updates and predicts every model, and returns the track's means, covariance, evidence and volumes."""
    track, bank = outlook.track, kalman()
    weights, job_variances = design(outlook.practice())
    bank.x, bank.P = track.means, track.covariance
    if outlook.stale:
        bank.P = bank.P + outlook.stale * (ABSENCE_SPREAD / outlook.noise) ** 2 * _WANDERING_DRIFT
    # What is measured is the log time less the curve: a column for each of the curve's parts.
    bank.update(log_time * _CONSTANT - weights, _IDENTITY * (job_variances / weight), MEASUREMENT)
    bank.predict(Q=PROCESS_NOISE + (UPSET_STEP * upset) ** 2 * _WANDERING_FORM if upset else PROCESS_NOISE)
    evidence = track.evidence + bank.y[:, :, None] * bank.SI.dot(bank.y)[:, None]
    variances = bank.S.diagonal()
    if weight < 1:  # The job's likelihood counts to the power of its weight.
        variances = variances * weight * job_variances ** (weight - 1)
    return bank.x, bank.P, evidence, track.volumes + np.log(variances)


def _noise(outlook: Outlook, forecast: Forecast, size: float, share: float) -> tuple[float, float]:
    """A running mean of the size of errors, as far as noise and not ignorance explains them."""
    track, weight = outlook.track, share * forecast.noise**2 / forecast.variance
    total = min(track.noise_weight + weight, NOISE_MEMORY)
    return track.noise + (outlook.noise * size / MEAN_SURPRISE - track.noise) * weight / total, total
