"""The `Fleet` message: what makes one valid, and the site, radio and outages that it describes."""

import math
from collections.abc import Collection
from typing import Any

from cotakt import v1
from cotakt_models.errors import Fault, InputError
from cotakt_models.timing.durations import seconds, seconds_up
from cotakt_models.timing.windows import merged
from cotakt_models.validation.audit import Audit
from cotakt_sim.fleet.radio import Radio
from cotakt_sim.fleet.scenarios import Scenario
from cotakt_sim.fleet.sites import generated_site

_MOST_OUTAGES = 1000
# By path. Times are in seconds.
_RANGES: dict[str, tuple[float, float]] = {
    "agents": (4, 72),
    "length": (60, 86_400),
    "load": (0, 10),
    "radio.range": (0, 10_000),
    "radio.loss": (0, 1),
    "radio.delay": (0, 60),
    "radio.byte_budget": (0, 1_000_000),
}


def fleet_faults(scenario: v1.Scenario, unread: Collection[str] = ()) -> list[Fault]:
    """The faults of `scenario.fleet`. `unread` has the paths of values that a file reader left out."""
    audit, fleet = Audit(v1.Problem(), unread), scenario.fleet
    audit.choice("layout", fleet.layout, fleet.Layout)
    _check(audit, fleet, "")
    if len(fleet.outages) > _MOST_OUTAGES:
        audit.refuse("outages", f"has {len(fleet.outages):,} entries, over the limit of {_MOST_OUTAGES:,}")
    audit.each("outages", fleet.outages[:_MOST_OUTAGES], _check_outage)
    for name in () if fleet.layout else ("agents", "length", "load"):
        if fleet.HasField(name):
            audit.refuse(name, "is only for a made-up site; give a `layout`, or remove it")
    if fleet.weights:
        audit.faults += _weights_faults(fleet.weights)
    audit.place("fleet", 0)
    agents = [*scenario.site.agents, *(team.each for team in scenario.teams)]
    if fleet.layout:
        for field, _ in scenario.ListFields():
            if field.name not in ("name", "fleet"):
                audit.refuse(
                    field.name, "is not used in a scenario with a `fleet.layout`; remove one of the two"
                )
    elif agents and not any(each.kind == v1.Agent.ROBOT for each in agents):
        audit.refuse("fleet", "needs robots, and the site has no agent of the kind ROBOT")
    return [fault for fault in audit.faults if not audit.unread.affects(fault.field)]


def _check(audit: Audit, message: Any, prefix: str) -> None:
    for field, value in message.ListFields():
        if (path := prefix + field.name) in _RANGES:
            audit.number(path, audit.duration(path, value) if field.message_type else value, *_RANGES[path])
        elif field.message_type and not field.is_repeated:
            _check(audit, value, f"{path}.")


def _check_outage(audit: Audit, outage: v1.Fleet.Outage) -> None:
    audit.duration("after", outage.after)
    audit.duration("length", outage.length)


def _weights_faults(data: bytes) -> list[Fault]:
    from cotakt_models.fleet import weights

    try:
        weights.parse(data, "weights")
    except InputError as error:
        return [*error.faults]
    return []


def radio_of(fleet: v1.Fleet) -> Radio:
    given = {field.name: value for field, value in fleet.radio.ListFields()}
    return Radio(**given | {"delay": max(1, seconds_up(fleet.radio.delay))})


def outages_of(fleet: v1.Fleet) -> list[tuple[float, float]]:
    """In seconds from the start, in order and apart. One with no length ends at infinity."""
    return merged(
        (seconds_up(each.after), seconds_up(each.after) + seconds_up(each.length))
        if each.HasField("length")
        else (seconds_up(each.after), math.inf)
        for each in fleet.outages or [v1.Fleet.Outage()]
    )


def site_for_seed(scenario: v1.Scenario, seed: int | str) -> v1.Scenario:
    """The scenario itself, or the one that its `fleet.layout` makes up."""
    fleet, usual = scenario.fleet, Scenario()
    if not fleet.layout:
        return scenario
    layout, load = (
        fleet.Layout.Name(fleet.layout).lower(),
        fleet.load if fleet.HasField("load") else usual.load,
    )
    made = generated_site(
        layout, fleet.agents or usual.agents, seconds(fleet.length) or usual.seconds, load, seed
    )
    made.name = scenario.name
    made.fleet.CopyFrom(fleet)
    return made
