"""Completes the findings about a live site: how its day ends, and what was carried over."""

from collections.abc import Iterator
from datetime import datetime

from cotakt.v1 import Findings, Scenario, SimulateSiteRequest, SimulateSiteResponse, Variant, WhatIf
from cotakt_scheduler.simulation.live.what_ifs import NO_CHANGE, Prepared
from cotakt_scheduler.simulation.log_measures import percentile
from cotakt_scheduler.simulation.measure_names import described
from cotakt_scheduler.simulation.report import render
from cotakt_scheduler.support.wording import counted, listed
from cotakt_sim.scenarios.days import zone_of
from cotakt_sim.scenarios.expansion import DAY

_MOST_TOLD, _MOST_LISTED, _TOPIC = 5, 20, "The live site"
_SETTLED = ("people", "robots", "equipment", "reporting", "measuring", "days", "plain")
_CARRIED_OVER = (
    "Running work, outages, holds, stock, charge and the plan are as the site has them now.",
    "People work at the paces that the site has learnt or was told, and vary as much as it expects.",
    "Where it knows no spread, a person's time varies by about {noise:.1%} and a machine's does not vary.",
    "Machines fail as often as the site has learnt or was told. Nobody falls ill, and no report is late.",
    "What is down comes back when it is expected to. With no expected end, it stays down throughout.",
    "Time in the system and the cost count from now until the run stops. Open work costs nothing later.",
)


def variants_of(prepared: Prepared) -> list[Variant]:
    return [Variant(name=name, scenario=each.scenario) for name, each in prepared.snapshots.items()]


def response_to(request: SimulateSiteRequest, prepared: Prepared, findings: Findings) -> SimulateSiteResponse:
    """Apart from any scenarios, it tells no more of one person's pace than the site's schedule does."""
    scenario, late = prepared.study.scenario, _jobs_at_risk(findings)
    if request.past_arrivals:  # Each past job is a kind of its own.
        _drop(findings, {each.name for each in findings.measures if "pathway" in each.part})
    own, others = list[str](), findings.answer[:]
    for arm in findings.arms:
        arm.ClearField("learnt")
        own += _ending(arm, scenario, late)
        left_out = prepared.snapshots[arm.value].left_out
        arm.undone_tasks.extend(list(left_out)[:_MOST_LISTED])
        arm.undone_causes.extend(each.removesuffix(".") for each in list(left_out.values())[:_MOST_LISTED])
        if lost := left_out.keys() - prepared.snapshots[NO_CHANGE].left_out.keys():
            tasks = f"{counted(len(lost), 'task')} ({listed(sorted(lost))})"
            warning = f"With {arm.label}, {tasks} cannot be done at all."
            others.insert(0, f"{warning} Its figures leave them out, and so look better than they are.")
    findings.answer[:] = [*others, *own] if len(findings.arms) > 1 else [*own, *others]
    findings.changes.extend(_change(each) for each in request.what_ifs)
    texts = [*(each.format(noise=scenario.people.noise) for each in _CARRIED_OVER), prepared.arrivals]
    kept = [Findings.Assumption(topic=_TOPIC, text=text, is_default=True) for text in texts]
    kept += [
        Findings.Assumption(topic=e.topic, text=e.text, is_default=e.is_default)
        for e in findings.assumptions
        if _is_told(e, request)
    ]
    findings.ClearField("assumptions")
    findings.assumptions.extend(kept)
    if request.study.report:
        findings.report = render(findings, [{}] * len(findings.arms))
    scenarios = variants_of(prepared) if request.with_scenarios else []
    return SimulateSiteResponse(progress=1, findings=findings, scenarios=scenarios)


def _is_told(assumption: Findings.Assumption, request: SimulateSiteRequest) -> bool:
    """What the site's own state settles is told already, and each past job is a kind of its own."""
    part = assumption.field.partition(".")[0]
    return part not in _SETTLED and not (
        request.past_arrivals and assumption.field.startswith(("jobs.", "lists"))
    )


def _change(what_if: WhatIf) -> str:
    parts = [counted(len(what_if.events), "event")] * bool(what_if.events)
    parts += ["a new definition"] * what_if.HasField("definition")
    return f"{what_if.name}: {' and '.join(parts)}"


def _jobs_at_risk(findings: Findings) -> dict[str, str]:
    """By measure, each open job that is late in some run. Drops the measures of the others."""
    jobs = {m.name: job for m in findings.measures if (job := dict(described(m.name).groups).get("job"))}
    safe = {
        n
        for n in jobs
        if all(arm.estimates[n].value.mean == 100 for arm in findings.arms if n in arm.estimates)
    }
    _drop(findings, safe)
    return {name: job for name, job in jobs.items() if name not in safe}


def _drop(findings: Findings, names: set[str]) -> None:
    for index in reversed([n for n, each in enumerate(findings.measures) if each.name in names]):
        del findings.measures[index]
    for arm in findings.arms:
        for name in names.intersection(arm.estimates):
            del arm.estimates[name]


def _ending(arm: Findings.Arm, scenario: Scenario, late: dict[str, str]) -> Iterator[str]:
    start, estimates = scenario.site.start_time.seconds, arm.estimates

    def shown(seconds: float) -> str:
        now, then = (datetime.fromtimestamp(start + each, zone_of(scenario)) for each in (0, seconds))
        if f"{then:%H:%M}" == "00:00" and seconds <= DAY:
            return "midnight"
        return f"{then:%H:%M}" if then.date() == now.date() else f"{then:%a} {then.day} {then:%b, %H:%M}"

    if any(left := estimates["open_jobs"].runs):
        span = f"{min(left):,.0f} to {counted(int(max(left)), 'job')} are"
        if min(left) == max(left):
            span = counted(int(left[0]), "job") + (" is" if left[0] == 1 else " are")
        hours = estimates["work_left"].value.mean
        stop = shown(scenario.stop_after.seconds)
        yield f"With {arm.label}, {span} still open at {stop}, with {hours:,.1f} h of work left on average."
    elif estimates["tasks"].value.mean:
        ends = sorted(3600 * each for each in estimates["makespan"].runs)
        span = f"at about {shown(percentile(ends, 50))}, and by {shown(ends[-1])} in every run"
        yield f"With {arm.label}, the last task ends {span}."
    shares = {job: 100 - estimates[name].value.mean for name, job in late.items() if name in estimates}
    if worst := sorted((job for job in shares if shares[job] > 0), key=lambda job: -shares[job]):
        told = ", ".join(f"{job} ({shares[job]:.0f}%)" for job in worst[:_MOST_TOLD])
        more = f" and {len(worst) - _MOST_TOLD:,} more" * (len(worst) > _MOST_TOLD)
        yield f"These open jobs are then late, in this share of runs: {told}{more}."
