"""Generated work, on a curve that is not the estimator's own."""

import numpy as np

from cotakt_models.proficiency import Estimator, Observation

MINUTE, HOUR, DAY = 60, 3600, 86_400


def job(agent, minutes, kind="fit", **more):
    return Observation(tuple(agent.split("+")), kind, minutes * MINUTE, **more)


def curve(count, plateau=10, first=2.5):
    return plateau * (1 + (first - 1) * np.exp(-np.arange(count) / 6))


def jobs(agent, minutes, kind="fit", noise=0.05, seed=0, **more):
    noisy = np.asarray(minutes) * np.random.default_rng(seed).lognormal(0, noise, len(minutes))
    return [job(agent, each, kind, **more) for each in noisy.tolist()]


def taught(*series, **options):
    estimator = Estimator(**options)
    estimator.learn(each for one in series for each in one)
    return estimator


def minutes(estimator, agent, kind="fit", ahead=0, **when):
    return estimator.outlook(agent, kind, **when).estimate(ahead).median / MINUTE
