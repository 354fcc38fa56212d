"""Scenarios from files, and changes to their fields."""

import copy
from collections.abc import Collection
from importlib import resources
from pathlib import Path
from typing import Any

from cotakt.v1 import Agent, Scenario, Site
from cotakt_models.errors import Fault, InputError
from cotakt_models.orders import expanded, has_orders
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_scheduler import formats
from cotakt_scheduler.formats.documents.decoding import Decoder
from cotakt_scheduler.formats.documents.files import decoder_for, parse
from cotakt_scheduler.formats.documents.scalars import YamlScalars
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.literals.zones import UnknownZone, zone_named
from cotakt_scheduler.sites.config import check_site
from cotakt_sim.fleet.contract import fleet_faults
from cotakt_sim.scenarios import NAMES, shipped_file
from cotakt_sim.scenarios.expansion import DAY, site_of
from cotakt_sim.scenarios.validation import scenario_faults

_OWN_FIELDS = set(Scenario.DESCRIPTOR.fields_by_name) - {"name"}


def read_scenario(source: str | Path) -> Scenario:
    """A shipped scenario by its name, a scenario file, or any problem file. Raises InputError."""
    path = Path(source)
    if str(source) in NAMES and not path.exists():
        with resources.as_file(shipped_file(str(source))) as shipped:
            return read_scenario(shipped)
    if not path.exists() and not path.suffix:
        advice = Suggester(NAMES).advice(str(source), f"give a file, or one of {', '.join(NAMES)}")
        raise refusal(f"there is no scenario {quote(str(source))}; {advice}")
    tree = parse(path) if path.suffix.lower() in (".json", ".yaml", ".yml") and not path.is_dir() else None
    if not isinstance(tree, dict) or _OWN_FIELDS.isdisjoint(map(str.lower, tree)):
        problem = formats.read_problem(path)
        return validated(Scenario(name=problem.name or path.stem, site=problem))
    decoder = decoder_for(path, tree, tree.get("site"), UnknownZone("give the site a timeZone"))
    scenario = Scenario(**decoder.decode(tree, Scenario))
    scenario.name = scenario.name or path.stem
    scenario = scenario if decoder.faults else _with_tasks(scenario)
    if faults := [*decoder.faults, *faults_of(scenario, decoder.unread)]:
        raise InputError(faults)
    return scenario


def validated(scenario: Scenario) -> Scenario:
    if faults := faults_of(scenario := _with_tasks(scenario)):
        raise InputError(faults)
    return scenario


def _with_tasks(given: Scenario) -> Scenario:
    """With the orders of its site as tasks. Those that recur do so for all its days. Raises InputError."""
    if not has_orders(given.site):
        return given
    scenario = copy.deepcopy(given)
    scenario.site.repeat_horizon.FromSeconds(DAY * max(1, scenario.days))
    try:
        scenario.site.CopyFrom(expanded(scenario.site))
    except InputError as error:
        raise InputError(Fault(f"site.{field}", cause) for field, cause in error.faults) from None
    return scenario


def faults_of(scenario: Scenario, unread: Collection[str] = ()) -> list[Fault]:
    if scenario.fleet.layout:
        return fleet_faults(scenario, unread)
    faults = scenario_faults(scenario, unread)
    faults += fleet_faults(scenario, unread) if scenario.HasField("fleet") else []
    site = Site(id="simulated", settings=scenario.settings, definition={"start_time": {"seconds": 1}})
    if faults:  # Then it is not known who the agents are.
        site.settings.ClearField("learning_disabled_agents")
    else:
        site.definition.agents.extend(Agent(id=each.id, kind=each.kind) for each in site_of(scenario).agents)
    try:
        check_site(site, now=1)
    except InputError as error:
        faults += [Fault(field.removeprefix("site."), cause) for field, cause in error.faults]
    return faults


def with_value(scenario: Scenario, field: str, value: str) -> Scenario:
    """A copy with the dotted `field` set to `value`, read as YAML. Not validated. Raises InputError."""
    changed = copy.deepcopy(scenario)
    steps, holder = field.split("."), changed
    while True:
        name = _field_name(holder, steps.pop(0), field)
        described = holder.DESCRIPTOR.fields_by_name[name]
        kind = described.message_type
        if kind and kind.GetOptions().map_entry and steps:
            return _set(changed, holder, name, {".".join(steps): value}, field)
        has_fields = kind and kind.name not in ("Duration", "Timestamp")
        if not steps:
            if described.is_repeated or has_fields:
                raise refusal("holds several values; name one of them, after a dot", field)
            holder.ClearField(name)
            return _set(changed, holder, name, value, field)
        if not has_fields or (described.is_repeated and len(steps) < 2):
            raise refusal(
                f"must end in the name of a field that has one value, not in {quote(steps[-1])}", field
            )
        holder = (
            _entry(getattr(holder, name), steps.pop(0), field)
            if described.is_repeated
            else getattr(holder, name)
        )


def _set(scenario: Scenario, holder: Any, name: str, node: object, field: str) -> Scenario:
    decoder = Decoder(YamlScalars(zone_named(scenario.site.time_zone)))
    values = decoder.decode({name: node}, type(holder))
    if decoder.faults:
        raise InputError(Fault(field, cause) for _, cause in decoder.faults)
    holder.MergeFrom(type(holder)(**values))
    return scenario


def _field_name(holder: Any, given: str, field: str) -> str:
    fields = holder.DESCRIPTOR.fields
    names = {spelling: str(each.name) for each in fields for spelling in (each.name, each.json_name)}
    if given not in names:
        spellings = [each.json_name for each in fields]
        advice = Suggester(spellings).advice(given, f"use one of {', '.join(spellings)}")
        raise refusal(f"unknown field {quote(given)}; {advice}", field)
    return names[given]


def _entry(entries: Any, given: str, field: str) -> Any:
    by_id = {entry.id: entry for entry in entries if getattr(entry, "id", "")}
    by_index = {str(index): entry for index, entry in enumerate(entries)}
    if (entry := by_id.get(given, by_index.get(given))) is None:
        advice = Suggester(by_id).advice(
            given, f"use one of {', '.join(list(by_id or by_index)[:20]) or 'none'}"
        )
        raise refusal(f"there is no entry {quote(given)}; {advice}", field)
    return entry
