"""Logs with one row for each case, and a column for each of its milestones."""

import numpy as np
import pandas as pd

from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.case_logs.crews import Crews, joined
from cotakt_scheduler.formats.case_logs.fields import words_of
from cotakt_scheduler.formats.case_logs.log import Floats
from cotakt_scheduler.formats.case_logs.sheet import DAY, Sheet, Times

_STARTS = {"start", "started", "begin", "began"}
_ENDS = {"end", "ended", "finish", "finished", "complete", "completed", "stop", "done"}
_FILLERS = {"time", "date", "at", "timestamp", "of", "by", "id", "name", "no"}
CLASHES = 0.1  # A performer was not at work on an activity if more of its rows overlap than this.


def after_midnight(times: Times, earlier: Floats) -> Floats:
    """A time of day that is long before the case's earlier one is on the next day."""
    days = np.ceil(np.nan_to_num(earlier - times.seconds - DAY / 4) / DAY)
    return np.asarray(times.seconds + DAY * np.maximum(days, 0) * times.undated, float)


def activities(sheet: Sheet, columns: dict[int, Times], arrival: Floats) -> pd.DataFrame:
    """The work between milestones, with the `line` of the sheet that each row is from.

    Columns such as "Triage start" and "Triage end" make an activity, and others beside them take no time.
    Without such pairs, each stretch from one milestone to the next is an activity.
    """
    times, latest = {}, arrival
    for position, own in columns.items():
        times[sheet.header[position]] = seconds = after_midnight(own, latest)
        latest = np.fmax(latest, seconds)
    starts, ends = (
        {stem: name for name in times if (stem := _stem(name, words))} for words in (_STARTS, _ENDS)
    )
    pairs = {stem: (name, ends[stem]) for stem, name in starts.items() if stem in ends}
    if not pairs and len(times) > 1:
        return _stretches(times)
    paired = {name for pair in pairs.values() for name in pair}
    pairs |= {name: (name, name) for name in times if name not in paired}
    parts = [
        pd.DataFrame({"activity": name, "start": times[first], "end": times[last]})
        for name, (first, last) in pairs.items()
    ]
    return pd.concat(parts).dropna(subset=["start", "end"], how="all").reset_index(names="line")


def crews_of(sheet: Sheet, rows: pd.DataFrame, columns: dict[int, Crews]) -> Crews:
    """A column's performers work on the activities that its header names, or else on those in which each of
    them has one case at a time."""
    kept = []
    for position, crews in columns.items():
        own, header = crews[rows["line"].to_numpy()], sheet.header[position]
        words = set(words_of(header)) - _FILLERS
        lasting = rows[rows["end"] > rows["start"]]
        names = list(lasting["activity"].unique())
        named = [name for name in names if words & set(words_of(name.partition(" to ")[0]))]
        staffed = lasting.assign(who=pd.factorize(own)[0][lasting.index])[own[lasting.index].astype(bool)]
        alone = [name for name, group in staffed.groupby("activity") if clashes(group) < CLASHES]
        if not (chosen := named or alone):
            sheet.remarks.append(
                f"{quote(header)} is not used: at each stage, those it names have several cases at once."
            )
        own[~rows["activity"].isin(chosen).to_numpy()] = np.array([(), None], object)[:1]
        kept.append(own)
    return joined(kept, len(rows))


def _stem(header: str, endings: set[str]) -> str:
    words = words_of(header)
    return " ".join(word for word in words if word not in endings | _FILLERS) if endings & {*words} else ""


def _stretches(times: dict[str, Floats]) -> pd.DataFrame:
    table = pd.DataFrame(times)
    order = table.sub(table.min(axis=1), axis=0).median().sort_values(kind="stable").index
    passed = table[order].melt(var_name="name", value_name="end", ignore_index=False).dropna()
    passed = passed.reset_index(names="line").sort_values("line", kind="stable")
    before = passed.groupby("line")[["name", "end"]].shift()
    passed = passed.assign(activity=before["name"] + " to " + passed["name"], start=before["end"])
    return passed.dropna().drop(columns="name").reset_index(drop=True)


def clashes(rows: pd.DataFrame) -> float:
    """The share of rows that begin before their performer's last one has ended."""
    rows = rows.sort_values(["who", "start"])
    return float((rows["start"] < rows.groupby("who")["end"].shift()).mean())
