"""The runs of a study's arms as findings: each measure's mean and change, with intervals."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from cotakt.v1 import Findings, Scenario, Study
from cotakt_models.errors import Fault, InputError
from cotakt_models.objective import with_default
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_scheduler.simulation import service_levels
from cotakt_scheduler.simulation.confidence_intervals import (
    NOT_NEGATIVE,
    Range,
    difference,
    interval,
    relative_change,
)
from cotakt_scheduler.simulation.measure_names import MEASURES, described, in_order
from cotakt_scheduler.simulation.replications import Arm
from cotakt_scheduler.simulation.stopping import Looks
from cotakt_scheduler.simulation.trials import RunResult, Simulator
from cotakt_scheduler.support.wording import counted

MOST_LISTED = 20  # Violations, and tasks that were never done.


def findings_of(study: Study, arms: Sequence[Arm], simulator: Simulator, looks: Looks) -> Findings:
    """Raises InputError."""
    findings = Findings(
        name=arms[0].scenario.name,
        seeds=range(study.seed, study.seed + max(arm.runs for arm in arms)),
        field=study.variation.field,
        confidence=looks.confidence,
        looks=len(looks.runs),
    )
    names = dict.fromkeys(name for arm in arms for result in arm.results for name in result.measures)
    scenario = service_levels.in_common([arm.scenario for arm in arms])
    findings.measures.extend(_measures(simulator, scenario, names, study.each_shift))
    findings.measure = _deciding(study, [each.name for each in findings.measures])
    for arm in arms:
        first, baseline = arm.results[0], () if arm is arms[0] else arms[0].results
        own = findings.arms.add(
            policy=arm.policy,
            value=arm.value,
            label=arm.label,
            violations=[each for result in arm.results for each in result.violations][:MOST_LISTED],
            undone_tasks=[*dict.fromkeys(name for each in arm.results for name in each.undone)][:MOST_LISTED],
            note=arm.note,
            events=first.events,
            learnt=first.learnt,
            undone_causes=_causes(arm.results),
            work_log=first.work_log,
        )
        for measure in findings.measures:
            if found := estimate(measure, arm.results, baseline, looks.tail):
                if measure.part and not measure.HasField("target") and measure.name != findings.measure:
                    del found.runs[:]  # A site has hundreds of these.
                own.estimates[measure.name].CopyFrom(found)
    return findings


def estimate(
    measure: Findings.Measure,
    results: Sequence[RunResult],
    baseline: Sequence[RunResult],
    tail: float,
) -> Findings.Estimate | None:
    """With the paired change from `baseline`, whose runs have the same seeds. None if no run has it."""
    name = measure.name
    if not (values := [each.measures[name] for each in results if name in each.measures]):
        return None
    possible = Range(
        measure.least if measure.HasField("least") else -math.inf,
        measure.most if measure.HasField("most") else math.inf,
    )
    pooled = service_levels.pooled(results, name, tail)
    found = Findings.Estimate(runs=values, value=pooled or interval(values, possible, tail))
    pairs = [pair for pair in zip(results, baseline, strict=False) if all(name in e.measures for e in pair)]
    if pairs:
        own, theirs = ([each.measures[name] for each in runs] for runs in zip(*pairs, strict=True))
        change = service_levels.pooled_difference(pairs, name, tail)
        found.difference.CopyFrom(change or difference(own, theirs, possible, tail))
        if possible == NOT_NEGATIVE and (relative := relative_change(own, theirs, tail)):
            found.relative_change.CopyFrom(relative)
    return found


def _measures(
    simulator: Simulator, scenario: Scenario, names: Collection[str], each_shift: bool
) -> Iterator[Findings.Measure]:
    targets = service_levels.targets(scenario, names, each_shift)
    milestones, own = {each.id: each for each in scenario.measuring.milestones}, simulator.measures
    terms = with_default(scenario.site.objective)
    is_delay = not ((terms.money and "money" in names) or terms.strain or terms.travel or terms.imbalance)
    counts = {count for name in names for count in service_levels.count_names(name)}
    first = [] if own is MEASURES else [name for name in own if name in names]
    for name in dict.fromkeys([*first, *in_order(names)]):
        known = described(name)
        label, part = own.get(name, known.label), dict(known.groups)
        if milestone := milestones.get(part.pop("milestone", "")):
            label = service_levels.label(milestone, name, label)
        if name == "cost" and is_delay:
            label = label.replace("Cost", "Cost of delay")  # So that nobody takes it for money.
        if label and name not in counts:
            most = known.high if name in MEASURES or name not in own else 100 if "(%" in label else math.inf
            yield Findings.Measure(
                name=name,
                label=label,
                least=0,
                most=most if math.isfinite(most) else None,
                part=part,
                target=targets.get(name),
            )


def _causes(results: Sequence[RunResult]) -> list[str]:
    counts = Counter[str]()
    for result in results:
        counts.update(result.causes)
    return [f"{counted(count, 'task')}, because {cause}" for cause, count in counts.items()][:MOST_LISTED]


def _deciding(study: Study, names: Sequence[str]) -> str:
    if study.measure and study.measure not in names:
        known = [name for name in names if "/" not in name]
        advice = Suggester(names).advice(study.measure, f"use one of {', '.join(known)}")
        raise InputError([Fault("measure", f"the runs have no measure {quote(study.measure)}; {advice}")])
    return study.measure or names[0]
