"""Describes a belief in sentences, as exchange rates between terms."""

import numpy as np

from cotakt.v1 import Circumstance, Dependence, Values
from cotakt_models.values.beliefs import Belief
from cotakt_models.values.terms import LATE, STRAIN, TERMS, Array

_AMOUNTS = {
    "makespan": "minutes until all work is done",
    "flow_time": "minutes that a job is under way",
    "travel": "minutes of travel",
    "imbalance": "minutes between the busiest person's load and the lightest",
    "strain": "points of strain",
}
NAMES = {
    "makespan": "finishing early",
    "tardiness": "lateness",
    "flow_time": "the time that jobs are under way",
    "travel": "travel",
    "imbalance": "a fair load",
    "strain": "strain",
}
WHEN = {
    Circumstance.CIRCUMSTANCE_SHIFT_END: "Near the end of a shift",
    Circumstance.CIRCUMSTANCE_NIGHT: "At night",
    Circumstance.CIRCUMSTANCE_SHORT_HANDED: "When someone is missing",
    Circumstance.CIRCUMSTANCE_BEHIND: "When work is overdue",
}


def worths(belief: Belief) -> list[Values.Worth]:
    logs, found = belief.log_weights(), []
    for index, term in enumerate(TERMS):
        if index != LATE:
            amount, low, high = _range(logs[:, LATE] - logs[:, index] + np.log(60 if index == STRAIN else 1))
            words = (
                f"A minute late is worth {_short(amount)} {_AMOUNTS[term]} ({_short(low)} to {_short(high)})."
            )
            found.append(Values.Worth(term=term, amount=amount, low=low, high=high, description=words))
    return found


def dependences(belief: Belief) -> list[Dependence]:
    found = []
    for column, (circumstance, term) in enumerate(belief.dependences, len(TERMS)):
        factor, low, high = _range(belief.draws[:, column])
        when = Circumstance.Name(circumstance)
        found.append(Dependence(circumstance=when, term=TERMS[term], factor=factor, low=low, high=high))
        found[-1].description = f"{dependence_words(found[-1])} ({_short(low)} to {_short(high)})."
    return found


def dependence_words(dependence: Dependence) -> str:
    when, what = WHEN[dependence.circumstance], NAMES[dependence.term]
    return f"{when}, {what} counts {_short(dependence.factor)} times as much"


def rounded(number: float) -> float:
    return float(f"{number:.3g}")


def _range(logs: Array) -> tuple[float, float, float]:
    low, high = np.exp(np.percentile(logs, [5, 95]))
    return rounded(np.exp(logs.mean())), rounded(low), rounded(high)


def _short(number: float) -> str:
    return np.format_float_positional(number, precision=2, fractional=False, trim="-")
