"""Builds a model from a log, validates a scenario against a log, and calibrates one."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

import pandas as pd

from cotakt.v1 import Scenario
from cotakt_scheduler.formats.case_logs.log import CaseLog, moment
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.simulation.reading import validated
from cotakt_scheduler.twin import accounts
from cotakt_scheduler.twin.building import draft_of
from cotakt_scheduler.twin.calibration import calibrated, with_measured_losses
from cotakt_scheduler.twin.changeovers import traces_with_setups
from cotakt_scheduler.twin.evidence import LEAST_CASES, Evidence, common_kinds, evidence_of
from cotakt_scheduler.twin.figures import Gauge, RoleFinder
from cotakt_scheduler.twin.options import ValidationOptions
from cotakt_scheduler.twin.roles import staffing_of
from cotakt_scheduler.twin.traces import DAY, Period, Traces, id_of, traces_of, with_ids
from cotakt_scheduler.twin.validation import FEW_CASES, Validation, compared

HELD_OUT, LEAST_DAYS, LEAST_DAYS_HELD_OUT = 0.25, 21, 7
MOST_ROWS = 200_000  # Fitted to. Older ones would add time, and little else.
Listener = Callable[[float], None]


@dataclass
class Model:
    scenario: Scenario
    source: str  # The log's name.
    fitted: Period | None = None
    validation: Validation | None = None
    reading: list[str] = field(default_factory=list)  # What was read from the log, and what was set aside.
    measured: list[str] = field(default_factory=list)
    calibration: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    remarks: dict[tuple[str, ...], str] = field(default_factory=dict)  # What entries rest on, by their ids.
    members: dict[str, list[str]] = field(
        default_factory=dict
    )  # Who was seen in each team's role. Never written.


def _quiet(share: float) -> None:
    pass


def build_model(
    log: CaseLog,
    options: ValidationOptions | None = None,
    *,
    hold_out: bool = True,
    calibrate: bool = True,
    paces: bool = True,
    on_progress: Listener = _quiet,
) -> Model:
    """Fits a scenario to the log before the split, and validates it on the rest. Raises InputError.

    With `hold_out` false, it is fitted to the whole log and not validated. With `paces` false, it states
    no team's pace, which for a team of one is a person's.
    """
    study = _Study(log, options or ValidationOptions(), hold_out=hold_out, paces=paces)
    draft = draft_of(study.evidence, log, study.traces.span.end)
    study.finder.teams = draft.team_roles
    model = study.model(validated(draft.scenario), calibrate, on_progress)
    model.measured = accounts.measured(study.evidence, draft)
    model.assumed += accounts.assumed(study.evidence, draft, log)
    model.remarks, performers = draft.remarks, study.evidence.traces.performers
    for team, number in draft.team_roles.items():
        model.members[team] = [
            performers[each].name for each in study.evidence.staffing.roles[number].members
        ]
    return model


def calibrate_model(
    scenario: Scenario, log: CaseLog, options: ValidationOptions | None = None, on_progress: Listener = _quiet
) -> Model:
    """Fits a scenario's turnover, waits and dispatch rule to the log before the split, and validates it."""
    _check(scenario)
    study = _Study(log, options or ValidationOptions(), hold_out=True, paces=False, steps=_steps_of(scenario))
    changed, added = with_measured_losses(scenario, study.evidence, study.finder)
    model = study.model(changed, True, on_progress, scenario)
    model.calibration += added
    return model


def validate_model(
    scenario: Scenario, log: CaseLog, options: ValidationOptions | None = None, on_progress: Listener = _quiet
) -> Model:
    """Compares any scenario with the log from the split on, or with all of it. Raises InputError."""
    _check(scenario)
    options, rows = options or ValidationOptions(), with_ids(log.rows)
    traces = traces_with_setups(rows, is_booked=log.is_booked, steps=_steps_of(scenario))
    period = options.split and _held_out(traces, options.split)
    finder = RoleFinder(traces, staffing_of(traces))
    validation = compared(scenario, traces, period or traces.whole, finder, options, on_progress)
    return Model(scenario, log.name, None, validation, accounts.reading(log, traces))


class _Study:
    """A log that is split in two. Nothing that ends after the split is seen in fitting."""

    def __init__(
        self,
        log: CaseLog,
        options: ValidationOptions,
        *,
        hold_out: bool,
        paces: bool,
        steps: frozenset[str] = frozenset(),
    ) -> None:
        self._log, self._options, rows = log, options, with_ids(log.rows)
        self.traces = traces_with_setups(rows, is_booked=log.is_booked, steps=steps)
        self._period = _held_out(self.traces, options.split) if hold_out else None
        self._is_short = hold_out and not self._period
        earlier = rows[rows["end"] < self._period.start] if self._period else rows
        known = traces_of(_latest(earlier), is_booked=log.is_booked, setups=self.traces.setups)
        if (cases := known.whole.has(known.cases["arrival"]).sum()) < FEW_CASES:
            raise refusal(
                f"has only {cases} whole cases to fit to, from {known.whole}; give a longer log", log.name
            )
        kinds = common_kinds(known)
        rest = "other" if (~known.cases["kind"].isin(kinds)).sum() >= LEAST_CASES else kinds[0]
        for table in known.cases, known.tasks, self.traces.cases, self.traces.tasks:
            table["kind"] = table["kind"].where(table["kind"].isin(kinds), rest)
        self.evidence: Evidence = evidence_of(known, with_paces=paces)
        self.finder = RoleFinder(known, self.evidence.staffing)

    def model(
        self, scenario: Scenario, calibrate: bool, on_progress: Listener, given: Scenario | None = None
    ) -> Model:
        evidence, given = self.evidence, given or copy.deepcopy(scenario)
        model = Model(
            scenario, self._log.name, evidence.period, reading=accounts.reading(self._log, self.traces)
        )
        on_progress(0.1)
        if calibrate:
            model.scenario, model.calibration = calibrated(scenario, evidence, self.finder)
        if self._is_short:
            model.assumed.append(
                f"The log has under {LEAST_DAYS} whole days, so none is held out to validate on."
            )
        if not (period := self._period):
            return model

        def check(scenario: Scenario, begun: float, options: ValidationOptions) -> Validation:
            def listener(share: float) -> None:
                on_progress(begun + share / 4)

            return compared(scenario, self.traces, period, self.finder, options, listener)

        model.validation = check(model.scenario, 0.5, self._options)
        fewer = ValidationOptions(
            None, self._options.replay, max(3, model.validation.runs // 2), self._options.seed
        )
        before = check(given, 0.75, fewer).comparisons if model.scenario != given else {}
        gauge = Gauge(evidence.traces, evidence.period, self.finder)
        earlier = gauge.figures(evidence.traces)
        for key, each in model.validation.comparisons.items():
            each.earlier, each.uncalibrated = earlier.get(key), before[key].model if key in before else None
        return model


def _held_out(traces: Traces, split: date | None) -> Period | None:
    """None if the log is too short to spare some of it."""
    whole = traces.whole
    if split is None:
        days = max(LEAST_DAYS_HELD_OUT, round(HELD_OUT * whole.days / 7) * 7)
        return Period(whole.end - days * DAY, whole.end) if whole.days >= LEAST_DAYS else None
    start = (split - moment(0).date()).days * DAY
    # If too few cases can be followed to their end, the model's are cut off where the log's are.
    period = Period(
        start, whole.end if whole.end - start >= LEAST_DAYS_HELD_OUT * DAY else traces.span.end // DAY * DAY
    )
    if start <= traces.span.start or period.has(traces.cases["arrival"]).sum() < FEW_CASES:
        raise refusal(f"must leave {FEW_CASES} cases on each side; the log is from {traces.span}", "--split")
    return period


def _latest(rows: pd.DataFrame) -> pd.DataFrame:
    return (
        rows
        if len(rows) <= MOST_ROWS
        else rows[rows["end"] >= rows["end"].quantile(1 - MOST_ROWS / len(rows))]
    )


def _steps_of(scenario: Scenario) -> frozenset[str]:
    return frozenset(
        id_of(name) for kind in scenario.jobs for step in kind.steps for name in (step.id, step.type)
    )


def _check(scenario: Scenario) -> None:
    if not scenario.jobs:
        raise refusal("has no kinds of job, so it cannot be compared with a log's cases", "jobs")
