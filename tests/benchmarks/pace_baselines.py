"""Simple predictors of a person's next time. Each takes the people's series and uses earlier rows only."""

import bisect
import itertools

import numpy as np
from filterpy.kalman import ExtendedKalmanFilter

# A series is one person's times on one type, as (row, type, seconds per unit). Each predictor returns,
# for each series, its predictions from the second row on.


def standard_time(series):
    """The logs give no standard, so it is the median of everyone's earlier rows of the type."""
    earlier, medians = {}, {}
    for row, kind, seconds in sorted(itertools.chain(*series)):
        times = earlier.setdefault(kind, [])
        if times:
            medians[row] = (times[len(times) // 2] + times[(len(times) - 1) // 2]) / 2
        bisect.insort(times, seconds)
    return [[medians[row] for row, _, _ in own[1:]] for own in series]


def each(predict, *settings):
    return lambda series: [predict([seconds for _, _, seconds in own], *settings) for own in series]


def last_few(times, count):
    sums = [0, *itertools.accumulate(times)]
    return [(sums[end] - sums[max(0, end - count)]) / min(end, count) for end in range(1, len(times))]


def smoothed(times, weight):
    return list(itertools.accumulate(times[:-1], lambda mean, time: mean + weight * (time - mean)))


def extended_kalman(times, noise, drift, rate):
    """Seconds are c + k exp(-b n). The state is scaled by the first time, so that one setting suits all."""

    def curve(x, n):
        return np.array([x[0] + x[1] * np.exp(-abs(x[2]) * n)])

    def slopes(x, n):
        fading = np.exp(-abs(x[2]) * n)
        return np.array([[1.0, fading, -x[1] * n * fading * np.sign(x[2])]])

    ekf, predictions = ExtendedKalmanFilter(3, 1), []
    ekf.x, ekf.P = np.array([0.4, 0.6, rate]), np.diag([0.2**2, 0.2**2, (rate / 2) ** 2])
    ekf.Q, ekf.R = np.diag([drift**2, 0.0, 0.0]), np.array([[noise**2]])
    for n, time in enumerate(times[:-1]):
        ekf.update(np.array([time / times[0]]), slopes, curve, args=n, hx_args=n)
        ekf.predict()
        predictions.append(max(0.0, curve(ekf.x, n + 1)[0]) * times[0])
    return predictions


# The settings that each may choose from, for each file on its own.
BASELINES = {
    "standard_time": [standard_time],
    "running_mean": [each(last_few, 10**9)],
    "moving_average": [each(last_few, count) for count in (1, 2, 3, 5, 8, 13, 21)]
    + [each(smoothed, weight / 20) for weight in range(1, 20)],
    "plain_ekf": [
        each(extended_kalman, 0.1, drift, rate) for drift in (0.005, 0.02, 0.06) for rate in (0.1, 0.4, 1.0)
    ],
}
