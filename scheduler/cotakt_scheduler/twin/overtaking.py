"""Finds waits that queues hide, from the order in which a crew took its work.

A task that waits for parts looks as if it queued, if the crew is busy with others meanwhile. But those others
overtake it, where the crew otherwise takes work in turn.
"""

import numpy as np
import pandas as pd

from cotakt_scheduler.formats.case_logs.log import Floats
from cotakt_scheduler.twin.traces import MINUTE

IN_TURN, OUT_OF_TURN = 0.04, 0.12  # Shares of tasks that are overtaken.
LEAST_TASKS = 20
_SLIP = MINUTE  # Times that differ by no more say nothing of the order.


def hidden_waits(tasks: pd.DataFrame) -> pd.DataFrame:
    """The `low` and `high` bounds of the wait that needs nobody, for tasks of steps that are often overtaken.

    The same crew must take other steps in turn. If not, it may have priorities that the log does not show.
    """
    bounds = pd.DataFrame({"low": 0.0, "high": tasks["wait"]})
    for _, own in tasks[tasks["roles"].astype(bool) & ~tasks["again"]].groupby("roles"):
        if len(own) < 2 * LEAST_TASKS:
            continue
        steps = [each for _, each in own.groupby(["kind", "step"]) if len(each) >= LEAST_TASKS]
        rates = [(each, *_overtaking(each)) for each in steps]
        orderly = [each for each, passed, met in rates if met >= LEAST_TASKS and passed <= IN_TURN * met]
        if not orderly:
            continue
        others = pd.concat(orderly)
        is_one_queue = (_latest_before(others, others, "ready") > others["ready"] + _SLIP).mean() <= IN_TURN
        for step, passed, met in rates:
            if passed < max(LEAST_TASKS / 2, OUT_OF_TURN * met):
                continue
            rivals = pd.concat([step, others]) if is_one_queue else step
            low = (_latest_before(step, rivals, "ready") - step["ready"]).clip(0, step["wait"])
            bounds.loc[step.index, "low"] = low.where(low > _SLIP, 0)
            if is_one_queue:  # It was ready before any task that it went ahead of.
                high = _earliest_after(step, others) - step["ready"]
                bounds.loc[step.index, "high"] = high.clip(low, step["wait"])
    return bounds


def _overtaking(step: pd.DataFrame) -> tuple[int, int]:
    """How many were overtaken, and how many could have been, as another became ready while they waited.

    To serve the oldest case first is to go in turn too.
    """
    ready = np.sort(step["ready"])
    met = np.searchsorted(ready, step["start"]) > np.searchsorted(ready, step["ready"] + _SLIP, "right")
    passed = [_latest_before(step, step, name) > step[name] + _SLIP for name in ("ready", "arrival")]
    return int((passed[0] & passed[1]).sum()), int(met.sum())


def _latest_before(tasks: pd.DataFrame, rivals: pd.DataFrame, column: str) -> Floats:
    """For each task, the latest such time among the rivals that started before it."""
    rivals = rivals.sort_values("start")
    latest = np.append(-np.inf, rivals[column].cummax())
    return np.asarray(latest[np.searchsorted(rivals["start"], tasks["start"] - _SLIP)], float)


def _earliest_after(tasks: pd.DataFrame, rivals: pd.DataFrame) -> Floats:
    """For each task, when the first of the rivals that started after it became ready."""
    rivals = rivals.sort_values("start")
    earliest = np.append(rivals["ready"][::-1].cummin()[::-1], np.inf)
    return np.asarray(earliest[np.searchsorted(rivals["start"], tasks["start"] + _SLIP, "right")], float)
