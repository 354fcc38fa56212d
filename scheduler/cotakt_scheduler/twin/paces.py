"""Finds the activities at which the teams of a site clearly differ in pace."""

import numpy as np
import pandas as pd
from scipy import stats

LEAST_TASKS, CLEAR, WORTH_STATING = 10, 0.001, 1.12
Paces = dict[tuple[int, int], dict[str, float]]  # By role and shift, `Agent.duration_factors`.


def paces_of(tasks: pd.DataFrame, uses: pd.DataFrame) -> tuple[Paces, pd.Series]:
    """Also gives each task's factor, which is its slowest member's. `uses` are people's, with their `shift`.

    The quickest team has a factor of 1, as equipment does. Differences are tested by analysis of variance.
    """
    crew_size = tasks["roles"].map(len)
    relative = tasks["worked"] / tasks.groupby(["kind", "step", crew_size])["worked"].transform("mean")
    uses = uses[["task", "activity", "role", "shift"]].join(relative.rename("relative"), on="task").dropna()
    paces, factors = Paces(), []
    for activity, own in uses.groupby("activity"):
        by_team = own.groupby(["role", "shift"])["relative"]
        samples = [each for _, each in by_team if len(each) >= LEAST_TASKS]
        if len(samples) < 2 or not own["relative"].std() or not stats.f_oneway(*samples).pvalue < CLEAR:
            continue
        means = (by_team.sum() + LEAST_TASKS / 2) / (by_team.size() + LEAST_TASKS / 2)
        found = (means / means.min()).round(2)
        if found.max() >= WORTH_STATING:
            found = found[found >= 1.03]
            for team, factor in found.items():
                paces.setdefault((int(team[0]), int(team[1])), {})[activity] = factor
            factors.append(
                own.join(found.rename("factor"), on=["role", "shift"]).groupby("task")["factor"].max()
            )
    return paces, (pd.concat(factors) if factors else pd.Series(dtype=np.float64)).reindex(
        tasks.index
    ).fillna(1)
