"""Splits waiting into queueing and what no resource explains, and measures the time lost between tasks."""

import numpy as np
import pandas as pd
from scipy import stats

from cotakt_scheduler.formats.case_logs.log import Floats
from cotakt_scheduler.twin.distributions import within_bounds
from cotakt_scheduler.twin.overtaking import hidden_waits
from cotakt_scheduler.twin.roles import Staffing
from cotakt_scheduler.twin.rosters import Hours
from cotakt_scheduler.twin.traces import DAY, HOUR, MINUTE, REST, is_unnamed

LEAST_GAPS = 8
QUEUEING = 0.15  # The rank correlation of a wait with the number ahead, above which there is a queue.


def split_waits(
    tasks: pd.DataFrame, staffing: Staffing, rosters: dict[int, list[Hours]]
) -> tuple[pd.Series, dict[int, Floats]]:
    """The part of each task's wait that needs nobody, and by role a sample of its turnover.

    That part is known where the crew stood idle until the start. Where it came straight from other work, the
    part ended at some time since the crew was last idle, and is drawn within those bounds. The order in which
    tasks were taken may narrow them.
    """
    spells = staffing.spells.copy()
    spells["free"] = spells.groupby("unit")["end"].cummax().groupby(spells["unit"]).shift()
    spells["gap"] = spells["start"] - spells["free"]
    spells["was_off"] = ~(spells["gap"] < REST)
    for role, shifts in rosters.items():
        for middle in {(start + end) / 2 for hours in shifts for start, end in hours.breaks}:
            has_passed = (spells["start"] - middle) // DAY != (spells["free"] - middle) // DAY
            spells["was_off"] |= has_passed & (spells["role"] == role)
    # A wait that every task of a step has is no time lost by its crew.
    least = tasks.groupby(["kind", "step"])["wait"].transform("quantile", 0.05)
    spells = spells.join(
        tasks[["wait"]].assign(ready=tasks["ready"] + least.clip(upper=tasks["wait"])), on="task"
    )
    spells["is_last"] = spells["free"] == spells.groupby("task")["free"].transform("max")
    turnovers = {role: gaps for role, own in spells.groupby("role") if len(gaps := _turnover(own))}
    allowed = spells["role"].map({role: 1.5 * np.quantile(gaps, 0.95) for role, gaps in turnovers.items()})
    # Just before time off, people leave what they could not finish.
    leaves = spells["free"].where(spells["was_off"]).groupby(spells["unit"]).bfill()
    was_idle = (
        ~spells["was_off"]
        & ~(leaves - spells["start"] < HOUR)
        & (spells["gap"] > allowed.astype(float).fillna(0) + MINUTE)
    )
    busy_since = spells["start"].where(was_idle).groupby(spells["unit"]).ffill().fillna(0)
    # Several members may each have been idle, and yet never all at once.
    busy_since = busy_since.where(was_idle | ~spells.duplicated("task", keep=False), 0)
    since = busy_since.groupby(spells["task"]).min().reindex(tasks.index).fillna(tasks["start"])
    low = (since - tasks["ready"]).clip(lower=0).mask(is_unnamed(tasks, staffing.uses), 0)
    hidden = hidden_waits(tasks)
    low = np.maximum(low, hidden["low"])
    high = hidden["high"].clip(low, tasks["wait"])
    unexplained = pd.Series(0.0, tasks.index)
    for _, own in tasks[~tasks["again"]].groupby(["kind", "step"]):
        unexplained[own.index] = within_bounds(low[own.index].to_numpy(), high[own.index].to_numpy())
    return unexplained, turnovers


def _turnover(spells: pd.DataFrame) -> Floats:
    """The gaps before tasks that were already waiting, unless those look like time with nothing to do.

    They count if they are short, or much alike, or if cases wait longer when more are ahead of them.
    """
    known = spells[spells["ready"].notna()]
    behind = known[(known["ready"] <= known["free"]) & known["is_last"] & ~known["was_off"]]
    if len(behind) < LEAST_GAPS:
        return np.zeros(0)
    ready, starts = np.sort(known["ready"]), np.sort(known["start"])
    waiting = np.searchsorted(ready, behind["free"], "right") - np.searchsorted(starts, behind["free"])
    # With many waiting, it is the surer that one of them could have begun.
    gaps = behind["gap"].clip(lower=0).to_numpy()[waiting >= np.median(waiting)]
    low, middle = np.quantile(gaps, [0.1, 0.5])
    gaps = gaps[gaps <= 4 * middle + MINUTE]
    length = (spells["end"] - spells["start"]).mean()
    ahead = np.searchsorted(ready, known["ready"]) - np.searchsorted(starts, known["ready"])
    is_queue = np.ptp(ahead) and np.ptp(known["wait"]) and stats.spearmanr(ahead, known["wait"])[0] > QUEUEING
    is_real = middle < 0.1 * length or low > middle / 3 or is_queue
    return np.asarray(gaps if is_real and gaps.mean() >= max(5, 0.01 * length) else [], float)
