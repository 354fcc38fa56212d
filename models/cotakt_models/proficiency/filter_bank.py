"""The rival models of a pace, which run side by side as one block-diagonal Kalman filter.

They differ in whether practice makes people quicker, and in whether a pace wanders. Each has two states, the
drift so far and the form of the moment. Variances are multiples of the track's noise squared, so a better
estimate of the noise applies to earlier jobs too.
"""

from functools import lru_cache

import numpy as np

from cotakt_models.proficiency.curve import Array, remaining

CURVED = np.array([False, False, True, True])
WANDERS = np.array([False, True, False, True])
MODELS = len(CURVED)

# Chosen on measured data. Steps are for each repetition, as multiples of the scatter of single jobs.
FORM_KEPT, FORM_STEP, DRIFT_STEP = 0.8, 0.38, 0.085
EARLY_NOISE = 2.7  # On a learning curve a first attempt is noisier by this multiple, which soon fades.
STEADY_DRIFT_STEP = 0.003  # So that even a steady pace rests on the last few hundred jobs.

# The jobs' own share of the variance of the errors one job ahead. This makes `noise` mean the same in all.
JOB_SHARE = np.where(WANDERS, 0.7, 1.0)
DRIFT_NOISE = JOB_SHARE * np.where(WANDERS, DRIFT_STEP, STEADY_DRIFT_STEP) ** 2
FORM_NOISE = JOB_SHARE * WANDERS * FORM_STEP**2
FORM_VARIANCE = FORM_NOISE / (1 - FORM_KEPT**2)


def by_state(drift: Array | float, form: Array | float) -> Array:
    """A value for each state of each model, from those for the drifts and the forms."""
    values = np.empty(2 * MODELS)
    values[0::2], values[1::2] = drift, form
    return values


TRANSITION = np.diag(by_state(1.0, FORM_KEPT))
PROCESS_NOISE = np.diag(by_state(DRIFT_NOISE, FORM_NOISE))
MEASUREMENT = np.repeat(np.eye(MODELS), 2, axis=1)
FIRST_COVARIANCE = np.diag(by_state(0.0, FORM_VARIANCE))


@lru_cache(maxsize=4096)
def design(practice: float) -> tuple[Array, Array]:
    """By model: the weights of the plateau, the two gains and a constant, and the variance of one job."""
    quick, slow = remaining(practice)
    weights = np.where(CURVED[:, None], [1.0, quick, slow, 0.0], [1.0, 0.0, 0.0, 0.0])
    return weights, JOB_SHARE * (1 + EARLY_NOISE * quick * CURVED) ** 2
