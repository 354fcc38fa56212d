"""Reads a log of cases from CSV, Excel or XES, in any of the shapes that systems export."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from cotakt.v1 import Agent
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import fold, quote
from cotakt_scheduler.formats.case_logs import crews, fields, guesses, milestones
from cotakt_scheduler.formats.case_logs.fields import Chosen
from cotakt_scheduler.formats.case_logs.log import COLUMNS, CaseLog, Floats, frame
from cotakt_scheduler.formats.case_logs.sheet import DAY, Sheet, Times
from cotakt_scheduler.formats.case_logs.xes import is_xes, load_xes
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.logs.columns import listed_columns, position_of
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.logs.reader import option_faults
from cotakt_scheduler.formats.logs.sheets import load_table
from cotakt_scheduler.support.garbage_collection import collection_paused

_BEGUN = {"start", "started", "begin", "began", "resume", "resumed", "inprogress"}
_OVER = {"complete", "completed", "end", "ended", "finish", "finished", "done", "stop", "stopped"}
_OVER |= {"suspend", "suspended", "pause", "paused", "ateabort"}
_CALLED_OFF = {"cancelled", "canceled", "deleted", "void", "voided", "noshow", "dna", "enteredinerror"}
_UNITS = {1: "seconds", 60: "minutes", 3600: "hours"}
_TIMED = ("start", "end", "arrival", "booked")
_HEADERS_SHOWN = 12
STRAY_SHARE, STRAY_GAP = 0.02, 28 * DAY  # So few rows, so far from the rest, have a mistyped date.


def read_case_log(path: str | PathLike[str], options: LogOptions | None = None) -> CaseLog:
    """Raises InputError where the file is ambiguous. Rows that make no sense are set aside, with a remark."""
    path, options = Path(path), options or LogOptions()
    fields.check(options)
    if faults := option_faults(options):
        raise InputError(faults)
    with collection_paused():
        sheet = Sheet(
            *((load_xes(path), 0) if is_xes(path) else load_table(path, fields.table_for(options))), options
        )
        for name, values in options.where.items():
            texts = pd.Series(sheet.texts(position_of(name, sheet.header, sheet.where)))
            wanted = set(map(fold, values))
            sheet.keep(texts.isin([each for each in texts.unique() if fold(each) in wanted]).to_numpy())
        if not len(sheet.numbers):
            cause = "no row matches --where" if options.where else "has no rows under its header"
            raise refusal(cause, sheet.where)
        reading = _Reading(sheet, options)
        rows = _sound(sheet, reading.rows())
    read_from = {name: [sheet.header[at] for at in found] for name, found in reading.chosen.items() if found}
    return CaseLog(path.name, rows, options.time_zone, "booked" in read_from, read_from, sheet.remarks)


class _Reading:
    def __init__(self, sheet: Sheet, options: LogOptions) -> None:
        self._sheet, self._options = sheet, options
        self.chosen: Chosen = fields.choose(sheet.header, options, sheet.where)
        for name in self.chosen.keys() - options.columns.keys():
            # "Booked time (min)" is no time of day, and "Seen doctor" is no doctor.
            if name in ("arrival", "booked") or name in fields.PERFORMERS:
                own = self.chosen[name]
                self.chosen[name] = [at for at in own if sheet.holds_times(at) == (name in _TIMED)]
        self.chosen = {name: found for name, found in self.chosen.items() if found}
        if "arrival" in self.chosen and "booked" not in options.columns:
            self.chosen.pop("booked", None)
        self._phases = self._lifecycle()

    def rows(self) -> pd.DataFrame:
        """With the `number` of each one's row in the file."""
        sheet, named = self._sheet, self._options.columns
        if "case" not in self.chosen and "case" not in named:
            self._find_case()
        rows = self._rows()
        while not any(name in named and not any(named[name]) for name in fields.PERFORMERS):
            if not self._find_performer(rows):
                break
            rows = self._rows()
            sheet.remarks[:] = dict.fromkeys(sheet.remarks)
        if (unread := self._unread()) and not ("case" in self.chosen and any(rows["crew"])):
            headers = ", ".join(quote(sheet.header[at]) for at in unread[:_HEADERS_SHOWN])
            sheet.remarks.append(
                f"Not read: {headers}. If one names the case or who did the work, say so with --column."
            )
        return rows

    def _unread(self) -> list[int]:
        sheet, taken = self._sheet, {at for found in self.chosen.values() for at in found}
        return [
            at for at, name in enumerate(sheet.header) if name and not (at in taken or sheet.holds_times(at))
        ]

    def _find_case(self) -> None:
        """Of several columns that would do, the finest: a customer may bring several jobs."""
        sheet, unread = self._sheet, self._unread()
        if not (unread and (times := self._times("end") or self._times("start") or self._times("date"))):
            return
        activities = np.asarray(self._text("activity"), object) if "activity" in self.chosen else None
        fitting = [at for at in unread if guesses.is_like_a_case(sheet.texts(at), activities, times.seconds)]
        if not fitting:
            return
        position = max(fitting, key=lambda at: len(set(sheet.texts(at))))
        name = quote(sheet.header[position])
        if activities is None:
            raise self._lacking(
                f"{name} looks like the case, with several rows each, but no column holds the activity; name "
                "it with --column activity=HEADER, or give --column case= if each row is a case"
            )
        self.chosen["case"] = [position]
        sheet.remarks.append(
            f"{name} is read as the case, since each of its values has a few activities that are near in "
            "time. If that is wrong, give --column case=HEADER, or --column case= if each row is one."
        )

    def _find_performer(self, rows: pd.DataFrame) -> bool:
        sheet, lines = self._sheet, np.searchsorted(self._sheet.numbers, rows["number"])
        fitting = [at for at in self._unread() if guesses.is_like_a_performer(sheet.texts(at)[lines], rows)]
        if not fitting:
            return False
        position = min(fitting, key=lambda at: len(set(sheet.texts(at))))
        has_people = any(each.kind == Agent.HUMAN for crew in set(rows["crew"]) for each in crew)
        field, what = ("equipment", "equipment") if has_people else ("resource", "who did the work")
        self.chosen.setdefault(field, []).append(position)
        sheet.remarks.append(
            f"{quote(sheet.header[position])} is read as {what}, since each of its values is on one row at a "
            "time. If that is wrong, name it with --column person=HEADER or equipment=HEADER, or give "
            "--column resource= to leave it unread."
        )
        return True

    def _rows(self) -> pd.DataFrame:
        sheet, chosen = self._sheet, self.chosen
        known = self._times("booked") or self._times("arrival")
        arrival = known.seconds if known else np.full(len(sheet.numbers), np.nan)
        due = self._times("due")
        lines = frame(
            case=self._text("case") if "case" in chosen else sheet.numbers,
            kind=self._text("kind", "priority"),
            arrival=arrival,
            due=due.seconds if due else np.nan,
            weight=sheet.reals(chosen["weight"][0]) if "weight" in chosen else np.nan,
            number=sheet.numbers,
        )
        if "case" not in chosen:
            sheet.remarks.append("No column names the case, so each row is one. Give --column case=HEADER.")
        elif fold(name := sheet.header[chosen["case"][0]]).startswith(("patient", "mrn")):
            sheet.remarks.append(
                f"All rows with one {quote(name)} are one case. If people come again, name the visit's "
                "column."
            )
        columns = crews.crews_by_column(sheet, chosen, self._options.robots)
        if "activity" not in chosen or "milestone" in chosen:
            return self._milestones(lines, arrival, columns)
        lines["activity"], lines["crew"] = self._text("activity"), crews.joined(columns.values(), len(lines))
        return self._timed(lines, arrival)

    def _text(self, *names: str) -> pd.Series | str:
        parts = [pd.Series(self._sheet.texts(at)) for name in names for at in self.chosen.get(name, ())]
        return parts[0].str.cat(parts[1:], sep=" ").str.strip() if parts[1:] else parts[0] if parts else ""

    def _times(self, name: str) -> Times | None:
        return self._times_at(self.chosen[name][0]) if name in self.chosen else None

    def _times_at(self, position: int) -> Times:
        dated_by = self.chosen.get("date") or self.chosen.get("booked") or self.chosen.get("arrival")
        return self._sheet.times(position, dated_by[0] if dated_by and dated_by[0] != position else None)

    def _lifecycle(self) -> pd.Series | None:
        """Leaves out what was called off. Gives 1 for a start, -1 for an end and otherwise 0, if rows say."""
        if "lifecycle" not in self.chosen:
            return None
        words = pd.Series(self._sheet.texts(self.chosen["lifecycle"][0]))
        words = words.map({each: fold(each) for each in words.unique()})
        called_off = words.isin(_CALLED_OFF).to_numpy()
        self._sheet.set_aside(self._sheet.numbers[called_off], "called off, and left out")
        self._sheet.keep(~called_off)
        words = words[~called_off].reset_index(drop=True)
        if {"start", "end"} <= self.chosen.keys() or "duration" in self.chosen or not words.isin(_OVER).any():
            return None
        return words.isin(_BEGUN).astype(int) - words.isin(_OVER).astype(int)

    def _timed(self, lines: pd.DataFrame, arrival: Floats) -> pd.DataFrame:
        sheet, chosen = self._sheet, self.chosen
        if not chosen.keys() & {"start", "end"} and "date" in chosen and sheet.holds_times(chosen["date"][0]):
            chosen["end"] = chosen.pop("date")
        start, end = self._times("start"), self._times("end")
        if not (given := end or start):
            raise self._lacking("no column holds a time; name one with --column end=HEADER or start=HEADER")
        if not sheet.has_times_of_day(position := chosen["end" if end else "start"][0]):
            raise self._lacking(f"{quote(sheet.header[position])} has dates but no times of day")
        self._note_utc(given)
        time = milestones.after_midnight(given, arrival)
        if start and end:
            chosen.pop("duration", None)
            lines["start"] = begun = milestones.after_midnight(start, arrival)
            # Across a change of the clocks, the offsets give the true length.
            lines["end"] = milestones.after_midnight(end, begun) - np.nan_to_num(end.offsets - start.offsets)
        elif "duration" in chosen:
            length = self._durations(lines, time, -1 if end else 1)
            lines["start"], lines["end"] = (time - length, time) if end else (time, time + length)
        elif self._phases is not None:
            sheet.set_aside(sheet.numbers[self._phases == 0], "left out, as neither a start nor an end")
            return _paired(lines.assign(end=time, phase=self._phases))
        else:
            lines["end"] = time
            lines["start"] = np.nan if end else time
            if start:
                sheet.remarks.append("The log has starts but no ends, so its activities take no time.")
        return lines

    def _durations(self, lines: pd.DataFrame, times: Floats, direction: int) -> Floats:
        """Bare numbers are in the unit that fits the time between a performer's rows, if one does."""
        sheet, position = self._sheet, self.chosen["duration"][0]
        if unit := sheet.stated_unit(position):
            return sheet.durations(position, unit)
        counts = sheet.durations(position, 1)
        if np.array_equal(counts, sheet.durations(position, 2), equal_nan=True):
            return counts
        order = lines.assign(time=times * direction, count=counts).sort_values("time")
        key = pd.factorize(order["crew"])[0] if any(order["crew"]) else order["case"]
        room = -order.groupby(key)["time"].diff(-1)
        filled = (order["count"] / room[room > 0]).quantile(0.6)
        if fitting := [each for each in _UNITS if 0.2 <= filled * each <= 3]:
            sheet.remarks.append(
                f"{quote(sheet.header[position])} has no unit. It is read in {_UNITS[fitting[0]]}, as only "
                "those fit the time between rows. Give --unit if that is wrong."
            )
        return sheet.durations(position, fitting[0] if fitting else None)

    def _milestones(
        self, lines: pd.DataFrame, arrival: Floats, found: dict[int, crews.Crews]
    ) -> pd.DataFrame:
        sheet, chosen = self._sheet, self.chosen
        if "milestone" not in chosen:
            other = {at for name in chosen.keys() - {"start", "end"} for at in chosen[name]}
            planned = {"booked", "scheduled", "planned", "expected", "target", "updated", "modified"}
            chosen["milestone"] = [
                at
                for at, name in enumerate(sheet.header)
                if at not in other and sheet.holds_times(at) and not planned & {*fields.words_of(name)}
            ]
        if len(chosen["milestone"]) == 1 and "duration" in chosen:
            chosen.pop("milestone")
            return self._timed(
                lines.assign(activity="work", crew=crews.joined(found.values(), len(lines))), arrival
            )
        has_several_rows = lines["case"].duplicated().mean() > 0.5
        if len(chosen["milestone"]) + (not np.isnan(arrival).all()) < 2 or has_several_rows:
            raise self._lacking(
                "no column holds the activity; name one with --column activity=HEADER, or for a log with one "
                "row for each case name its times with --column milestone=HEADER"
            )
        for name in "start", "end", "duration", "activity":
            chosen.pop(name, None)
        times = {at: self._times_at(at) for at in chosen["milestone"]}
        self._note_utc(next(iter(times.values())))
        work = milestones.activities(sheet, times, arrival)
        rows = lines.iloc[work["line"]].reset_index(drop=True)
        return rows.assign(**work[["activity", "start", "end"]], crew=milestones.crews_of(sheet, work, found))

    def _note_utc(self, times: Times) -> None:
        if not self._options.time_zone and set(times.offsets[~np.isnan(times.offsets)]) == {0}:
            self._sheet.remarks.append("Times are in UTC. For the site's own hours, give --time-zone.")

    def _lacking(self, cause: str) -> InputError:
        where = self._sheet.where
        return InputError([Fault(where, cause), Fault(where, listed_columns(self._sheet.header))])


def _paired(events: pd.DataFrame) -> pd.DataFrame:
    """Joins each end to the earliest start of its case and activity that has no end yet."""
    events = events[events["phase"] != 0].sort_values(
        ["end", "phase"], ascending=[True, False], kind="stable"
    )
    keys = events.groupby(["case", "activity"], sort=False).ngroup().tolist()
    begun: dict[int, list[int]] = {}
    starts = np.full(len(events), -1)
    for at, (key, phase) in enumerate(zip(keys, events["phase"].tolist(), strict=True)):
        if phase > 0:
            begun.setdefault(key, []).append(at)
        elif begun.get(key):
            starts[at] = begun[key].pop(0)
    times, crew, is_end = (
        events["end"].to_numpy(),
        events["crew"].to_numpy(),
        (events["phase"] < 0).to_numpy(),
    )
    is_open = ~is_end & ~np.isin(np.arange(len(events)), starts)
    return events.assign(
        start=np.where(starts >= 0, times[starts], np.nan),
        end=np.where(is_end, times, np.nan),
        crew=np.where((starts >= 0) & ~crew.astype(bool), crew[starts], crew),
    )[is_end | is_open]


def _sound(sheet: Sheet, rows: pd.DataFrame) -> pd.DataFrame:
    def without(bad: pd.Series, why: str) -> pd.DataFrame:
        if bad.all():
            raise refusal(f"no row can be used: all are {why}", sheet.where)
        sheet.set_aside(rows["number"][bad], f"left out, {why}")
        return rows[~bad]

    rows = without((rows["case"] == "") | (rows["activity"] == ""), "with no case or no activity")
    rows = without(rows["end"].isna(), "with no end")
    rows = without(rows["end"] < rows["start"], "ending before the start")
    low, high = rows["end"].quantile([STRAY_SHARE, 1 - STRAY_SHARE], interpolation="nearest")
    margin = max(STRAY_GAP, (high - low) / 2)
    is_stray = (rows[["start", "end"]].min(axis=1) < low - margin) | (rows["end"] > high + margin)
    rows = without(is_stray, "dated far from the rest")
    rows = rows.assign(
        arrival=rows["arrival"].where(rows["arrival"] > low - 10 * margin),
        due=rows["due"].where(rows["due"].between(low - margin, high + 10 * margin)),
    )
    rows = without(rows.duplicated(["case", "activity", "start", "end", "crew"]), "repeating an earlier row")
    # Some systems write a row for each member of a crew.
    keys = ["case", "activity", "start", "end"]
    if (shared := rows.duplicated(keys, keep=False)).any():
        whole = rows[shared].groupby(keys, dropna=False, sort=False)["crew"].sum()
        firsts = rows[shared].drop_duplicates(keys)
        firsts["crew"] = [tuple(dict.fromkeys(crew)) for crew in whole]
        rows = pd.concat([rows[~shared], firsts])
    return rows[list(COLUMNS)].reset_index(drop=True)
