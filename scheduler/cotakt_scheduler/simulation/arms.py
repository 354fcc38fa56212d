"""Checks a study, and gives the arms that it compares."""

from collections.abc import Iterator, Mapping

from cotakt.v1 import Scenario, Study
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_scheduler.simulation import arm_names
from cotakt_scheduler.simulation.fleet.simulator import FleetSimulator
from cotakt_scheduler.simulation.measure_names import described
from cotakt_scheduler.simulation.reading import validated, with_value
from cotakt_scheduler.simulation.replications import Arm
from cotakt_scheduler.simulation.service_levels import aimed_at
from cotakt_scheduler.simulation.shop_floor import ShopFloor
from cotakt_scheduler.simulation.staffing.teams import staffing_faults
from cotakt_scheduler.simulation.stopping import MOST_RUNS
from cotakt_scheduler.simulation.trials import Simulator

MOST_VALUES, MOST_CHANGES = 20, 200
CONFIDENCES = 0.5, 0.999


def simulator_of(scenario: Scenario) -> Simulator:
    return FleetSimulator() if scenario.HasField("fleet") else ShopFloor()


def changed(study: Study) -> tuple[Scenario, list[str]]:
    """The scenario after the study's changes, not validated, and each change in words. Raises InputError."""
    if len(study.changes) > MOST_CHANGES:
        raise InputError(
            [Fault("changes", f"has {len(study.changes):,} entries; give at most {MOST_CHANGES}")]
        )
    scenario, texts = study.scenario, []
    for index, change in enumerate(study.changes):
        try:
            before, scenario = scenario, with_value(scenario, change.field, change.value)
        except InputError as error:
            raise InputError(Fault(f"changes[{index}]", str(fault)) for fault in error.faults) from None
        texts.append(arm_names.change_text(change.field, change.value, before, scenario))
    return scenario, texts


def arms_of(study: Study, variants: Mapping[str, Scenario] | None = None) -> list[Arm]:
    """An arm for each varied value, or each of `variants`, and policy. Raises InputError with every fault."""
    scenario, _ = changed(study)
    simulator, varied = simulator_of(scenario), study.HasField("variation") or bool(variants)
    try:
        scenario, faults = validated(scenario), []
    except InputError as error:
        faults = [Fault(f"scenario.{field}".rstrip("."), cause) for field, cause in error.faults]
    faults = faults or [*_level_faults(study, scenario), *_measure_faults(study.measure, simulator)]
    if variants and study.HasField("staffing"):
        faults.append(Fault("staffing", "searches one scenario, so it takes no variants"))
    if faults := [*faults, *_policy_faults(study, simulator), *_own_faults(study)]:
        raise InputError(faults)
    defaults = (
        simulator.defaults[:1] if study.HasField("staffing") else simulator.defaults[-1 if varied else 0 :]
    )
    policies = list(dict.fromkeys(study.policies)) or defaults
    named = [(name, name, each) for name, each in (variants or {}).items()] or _variants(study, scenario)
    return [
        Arm(policy, own, value, _label(name, policy, len(policies)))
        for value, name, own in named
        for policy in policies
    ]


def _label(name: str, policy: str, policies: int) -> str:
    if not name:
        return arm_names.policy_name(policy)
    return f"{name} under {arm_names.policy_name(policy)}" if policies > 1 else name


def _policy_faults(study: Study, simulator: Simulator) -> Iterator[Fault]:
    for index, name in enumerate(study.policies):
        if name in FleetSimulator.policies and name not in simulator.policies:
            yield Fault(
                f"policies[{index}]",
                f"{quote(name)} needs an outage; give --outage, or a scenario with a `fleet`",
            )
        elif name not in simulator.policies:
            advice = Suggester(simulator.policies).advice(name, f"use one of {', '.join(simulator.policies)}")
            yield Fault(f"policies[{index}]", f"unknown policy {quote(name)}; {advice}")
    if study.HasField("staffing") and len(set(study.policies)) > 1:
        yield Fault("policies", "a search for staffing takes one policy; make a study for each")


def _own_faults(study: Study) -> Iterator[Fault]:
    for name, least in ("runs", 1), ("max_runs", 2):
        if study.HasField(name) and not least <= getattr(study, name) <= MOST_RUNS:
            yield Fault(name, f"is {getattr(study, name)}; give {least} to {MOST_RUNS:,}")
    if study.HasField("runs") and (study.HasField("max_runs") or study.HasField("time_limit")):
        yield Fault("runs", "fixes the number of runs, so it takes no budget; give one or the other")
    if study.HasField("time_limit") and study.time_limit.ToNanoseconds() <= 0:
        yield Fault("time_limit", "must be above 0")
    if study.HasField("confidence") and not CONFIDENCES[0] <= study.confidence <= CONFIDENCES[1]:
        yield Fault("confidence", f"is {study.confidence:g}; give {CONFIDENCES[0]} to {CONFIDENCES[1]}")
    if study.HasField("variation") and not 1 <= len(study.variation.values) <= MOST_VALUES:
        yield Fault("variation.values", f"has {len(study.variation.values)} values; give 1 to {MOST_VALUES}")
    if study.HasField("variation") and study.HasField("staffing"):
        yield Fault("variation", "cannot be combined with a search for staffing; make a study for each value")


def _measure_faults(name: str, simulator: Simulator) -> Iterator[Fault]:
    """Whether the runs have a measure that exists shows only once they are made."""
    if name and name not in simulator.measures and described(name).label == name:
        advice = Suggester(simulator.measures).advice(name, f"use one of {', '.join(simulator.measures)}")
        yield Fault("measure", f"there is no measure {quote(name)}; {advice}")


def _level_faults(study: Study, scenario: Scenario) -> Iterator[Fault]:
    if study.HasField("staffing"):
        yield from staffing_faults(study.staffing, scenario)
    if not aimed_at(scenario) and (study.HasField("staffing") or study.each_shift):
        name = "staffing" if study.HasField("staffing") else "each_shift"
        yield Fault(name, "needs a service level; give the scenario a milestone with a `share`")
    elif study.HasField("staffing") and any(each.share >= 1 for each in aimed_at(scenario)):
        yield Fault(
            "staffing", "no number of runs can show a service level of 100%; aim at less, such as 99%"
        )


def _variants(study: Study, scenario: Scenario) -> list[tuple[str, str, Scenario]]:
    """Each value with its name and scenario."""
    if not study.HasField("variation"):
        return [("", "", scenario)]
    field, values, scenarios = study.variation.field, list(dict.fromkeys(study.variation.values)), []
    unexpanded, _ = changed(study)  # Its orders may be what is varied.
    for value in values:
        try:
            scenarios.append(validated(with_value(unexpanded, field, value)))
        except InputError as error:
            raise InputError(
                Fault("variation", f"with {quote(value)}, {fault}") for fault in error.faults
            ) from None
    return list(zip(values, arm_names.value_names(field, values, scenarios), scenarios, strict=True))
