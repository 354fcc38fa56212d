"""The `Fleet` message: what makes one valid, and the scenario that it describes."""

import math
from collections.abc import Collection
from typing import Any

from cotakt import v1
from cotakt_models.errors import Fault
from cotakt_models.fleet.percepts import KINDS
from cotakt_models.validation.audit import NANOS, Audit, nanoseconds
from cotakt_sim.fleet.scenarios import FEWEST_AGENTS, MOST_AGENTS, Radio, Scenario

_MOST_OUTAGES, _METRES = 1000, (0, 10_000)
# By path. Times are in seconds.
_RANGES: dict[str, tuple[float, float]] = {
    "agents": (FEWEST_AGENTS, MOST_AGENTS),
    "length": (60, 86_400),
    "load": (0, 10),
    **{f"sensors.{kind}": _METRES for kind in KINDS},
    "radio.range": _METRES,
    "radio.loss": (0, 1),
    "radio.delay": (0, 60),
    "radio.byte_budget": (0, 255),
}


def fleet_faults(scenario: v1.Scenario, unread: Collection[str] = ()) -> list[Fault]:
    """The faults of a fleet scenario. `unread` has the paths of values that a file reader left out."""
    audit, fleet = Audit(v1.Problem(), unread), scenario.fleet
    audit.choice("layout", fleet.layout, fleet.Layout, required=True)
    _check(audit, fleet, "")
    if len(fleet.outages) > _MOST_OUTAGES:
        audit.refuse("outages", f"has {len(fleet.outages):,} entries, over the limit of {_MOST_OUTAGES:,}")
    audit.each("outages", fleet.outages[:_MOST_OUTAGES], _check_outage)
    audit.place("fleet", 0)
    for field, _ in scenario.ListFields():
        if field.name not in ("name", "fleet"):
            audit.refuse(field.name, "is not used in a scenario with a `fleet`; remove one of the two")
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


def scenario_of(fleet: v1.Fleet) -> Scenario:
    usual, sensors = Scenario(), _given(fleet.sensors)
    outages = [{"after": 0, "length": math.inf} | _given(outage) for outage in fleet.outages]
    return Scenario(
        layout=fleet.Layout.Name(fleet.layout).lower(),
        agents=fleet.agents or usual.agents,
        seconds=nanoseconds(fleet.length) / NANOS or usual.seconds,
        load=fleet.load if fleet.HasField("load") else usual.load,
        sensor_ranges=tuple(sensors.get(*pair) for pair in zip(KINDS, usual.sensor_ranges, strict=True)),
        radio=Radio(**_given(fleet.radio)),
        outages=tuple((each["after"], each["after"] + each["length"]) for each in outages) or usual.outages,
    )


def _given(message: Any) -> dict[str, Any]:
    """The fields that are set, with durations in seconds."""
    return {
        field.name: nanoseconds(value) / NANOS if field.message_type else value
        for field, value in message.ListFields()
    }
