"""Tells by their values which columns name the case or a performer, where no header says so."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cotakt_scheduler.formats.case_logs.log import Floats
from cotakt_scheduler.formats.case_logs.milestones import CLASHES, clashes
from cotakt_scheduler.formats.case_logs.sheet import DAY

LEAST_VALUES = 5  # Of cases, and of the clashes that chance would give a performer.
SEVERAL_STEPS = 0.3  # The least share of rows whose case has another activity too.
BY_CHANCE = 0.3  # The most that a distance or a clash may be, as a share of what shuffled values have.
Texts = NDArray[np.object_]


def is_like_a_case(values: Texts, activities: Texts | None, times: Floats) -> bool:
    """Whether each value has a few rows of different activities, which are near each other in time."""
    rows = pd.DataFrame({"value": _codes(values), "time": times})
    rows["activity"] = rows.index if activities is None else _codes(activities)
    rows = rows[values != ""].dropna().sort_values("time", kind="stable", ignore_index=True)
    if len(rows) < len(values) / 2 or rows["value"].nunique() < LEAST_VALUES:
        return False
    if (rows.groupby("value")["activity"].transform("nunique") > 1).mean() < SEVERAL_STEPS:
        return False
    # Rows are counted and not hours, since nights and weekends bring any rows of a day near.
    places, shuffled = rows.index.to_series(), _shuffled(rows["value"])
    near, by_chance = (places.groupby(each).diff().median() for each in (rows["value"], shuffled))
    # A day or a shift is near in time too. But its rows are all in one run, and repeat their activities.
    is_one_run = (rows["value"].diff() != 0).sum() < 1.2 * rows["value"].nunique()
    is_repeating = activities is None or rows.duplicated(["value", "activity"]).mean() > 0.5
    return bool(near <= BY_CHANCE * by_chance and not (is_one_run and is_repeating))


def is_like_a_performer(values: Texts, work: pd.DataFrame) -> bool:
    """Whether each value is on one row at a time, far more so than by chance. `values` go with `work`.

    One that follows from the kind of case or the day's crew, such as a specialty or a telephone number, is
    nobody new.
    """
    rows = work[["case", "kind", "activity", "start", "end"]].assign(
        who=_codes(values), crew=_codes(work["crew"].to_numpy()), day=work["start"] // DAY
    )
    rows = rows[(values != "") & (work["end"] > work["start"])]
    if rows.empty or rows["who"].nunique() > rows["case"].nunique() / LEAST_VALUES:
        return False
    for known in [["kind"], *([["activity"], ["crew", "day"]] if any(work["crew"]) else [])]:
        if rows.groupby([*known, "who"]).size().groupby(known).max().sum() > 0.95 * len(rows):
            return False
    # A case's own steps follow each other, so a value that it keeps is shuffled with the whole case.
    kept = rows.groupby("case")["who"].first()
    is_kept = (rows["case"].map(kept) == rows["who"]).all()
    shuffled = rows["case"].map(_shuffled(kept)) if is_kept else _shuffled(rows["who"])
    own, by_chance = clashes(rows), clashes(rows.assign(who=shuffled))
    return own < min(CLASHES, BY_CHANCE * by_chance) and by_chance * len(rows) >= 4 * LEAST_VALUES


def _codes(values: Texts) -> NDArray[np.intp]:
    return np.asarray(pd.factorize(values)[0], np.intp)


def _shuffled(values: pd.Series) -> pd.Series:
    return values.sample(frac=1, random_state=0).set_axis(values.index)
