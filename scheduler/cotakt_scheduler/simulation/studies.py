"""Runs a study: its arms on common seeds, until its question is answered or its budget is spent."""

from collections.abc import Mapping, Sequence

from cotakt.v1 import Findings, Scenario, Study
from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.simulation import answers, stopping
from cotakt_scheduler.simulation.arms import arms_of, changed, simulator_of
from cotakt_scheduler.simulation.basis import add_basis
from cotakt_scheduler.simulation.connections import Server
from cotakt_scheduler.simulation.estimates import findings_of
from cotakt_scheduler.simulation.fleet.advice import advise
from cotakt_scheduler.simulation.replications import Arm, Limits, Replications, Runner, one_by_one
from cotakt_scheduler.simulation.report import render
from cotakt_scheduler.simulation.service_levels import aimed_at, in_common
from cotakt_scheduler.simulation.staffing.search import StaffingSearch
from cotakt_scheduler.simulation.stopping import Looks
from cotakt_scheduler.simulation.trials import ProgressListener

_RUNS_OF_A_TEAM = 60  # About how many a search for staffing makes for each team. It only sets the progress.
_NO_LIMITS = Limits()


def run_study(
    study: Study,
    on_progress: ProgressListener = lambda share: None,
    runner: Runner = one_by_one,
    server: Server | None = None,
    speed: float | None = None,
    *,
    variants: Mapping[str, Scenario] | None = None,
    limits: Limits = _NO_LIMITS,
) -> Findings:
    """Answers the study's question. Raises InputError, with paths from the study.

    `on_progress` gets the share that is done, and `runner` makes the runs. Sites live on `server`, or else in
    the process of their run. `speed` is simulated seconds in a real one, or None for no waiting. `variants`
    are valid scenarios by their names, to compare in place of a variation. `limits` cut the budget short.
    """
    arms = arms_of(study, variants)
    looks = looks_of(study, arms)
    if study.HasField("time_limit"):
        limits = limits._replace(seconds=min(limits.seconds, study.time_limit.ToNanoseconds() / 1e9))
    expected = _RUNS_OF_A_TEAM * len(study.staffing.teams) or len(arms) * looks.runs[-1]
    simulator = simulator_of(arms[0].scenario)
    replications = Replications(study, simulator, runner, on_progress, expected, limits, server, speed)
    if study.HasField("staffing"):
        findings, arms = _staff(arms[0], replications, looks)
    else:
        findings = _compare(arms, replications, looks)
    findings.changes.extend(changed(study)[1])
    add_basis(findings, arms)
    goals = answers.goals(aimed_at(in_common([arm.scenario for arm in arms])), study.each_shift)
    findings.question = answers.question(findings, goals)
    findings.answer.extend(answers.answer(findings))
    advise(findings)
    if study.report:
        findings.report = render(findings, [arm.results[0].sections for arm in arms])
    return findings


def looks_of(study: Study, arms: Sequence[Arm]) -> Looks:
    """Raises InputError."""
    sizes = [simulator_of(arm.scenario).size(arm.scenario) for arm in arms]
    has_question = len(arms) > 1 or bool(aimed_at(arms[0].scenario))
    looks = stopping.looks_of(study, sizes, all(arm.policy == "rule" for arm in arms), has_question)
    if study.seed + looks.runs[-1] > 2**31:
        raise InputError([Fault("seed", f"is {study.seed}, and the last run's must be below {2**31:,}")])
    return looks


def _compare(arms: Sequence[Arm], replications: Replications, looks: Looks) -> Findings:
    replications.prepare(arms)
    for runs in looks.runs:
        replications.extend(arms, runs)
        findings = findings_of(replications.study, arms, replications.simulator, looks)
        is_clear = stopping.is_clear(findings)
        if is_clear or replications.spent:
            break
    findings.ending = _ending(is_clear, replications, looks)
    return findings


def _staff(present: Arm, replications: Replications, looks: Looks) -> tuple[Findings, list[Arm]]:
    search = StaffingSearch(present, replications, looks)
    replications.prepare([present])
    found, arms = search.run()
    findings = findings_of(replications.study, arms, replications.simulator, looks)
    findings.staffing.CopyFrom(found)
    levels = {option.value: option.levels for option in found.options}
    for arm in findings.arms:  # A level has one interval wherever it is shown.
        for name, value in levels.get(arm.value, {}).items():
            arm.estimates[name].value.CopyFrom(value)
    findings.ending = _ending(not found.open_count, replications, looks)
    return findings, arms


def _ending(is_clear: bool, replications: Replications, looks: Looks) -> "Findings.Ending":
    if looks.is_fixed and not replications.spent:
        return Findings.RUNS_MADE
    return Findings.ANSWER_CLEAR if is_clear else replications.spent or Findings.BUDGET_SPENT
