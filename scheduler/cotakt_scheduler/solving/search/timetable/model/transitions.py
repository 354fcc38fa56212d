"""What planning the agents' transitions needs to know, beside their lanes."""

from typing import NamedTuple

import numpy as np

from cotakt_models.instance import Instance, Table
from cotakt_models.instance.tables import INDEX, record
from cotakt_scheduler.solving.search.ranges import distinct, expand

BATTERY_SEAT = record(task=INDEX, mode=INDEX, seat=INDEX)


class TransitionFacts(NamedTuple):
    battery_seats: Table  # The seats that an agent with a battery could fill, by task.
    longest_break_window: int


def transition_facts(instance: Instance) -> TransitionFacts:
    windows = instance.breaks["end"] - instance.breaks["start"]
    return TransitionFacts(_battery_seats(instance), int(windows.max(initial=0)))


def _battery_seats(instance: Instance) -> Table:
    tasks, modes, seats, has_battery = (
        instance.tasks,
        instance.modes,
        instance.seats,
        instance.agents["full"] > 0,
    )
    if not has_battery.any():
        return np.zeros(0, BATTERY_SEAT)
    owner, mode = expand(tasks["modes_from"], tasks["modes_to"])
    place, seat = expand(modes["seats_from"][mode], modes["seats_to"][mode])
    counts = np.append(0, np.cumsum(has_battery[instance.members["key"]]))
    rows = np.zeros(len(seat), BATTERY_SEAT)
    rows["task"], rows["mode"], rows["seat"] = owner[place], mode[place], seat
    may_have = counts[seats["members_to"][seat]] > counts[seats["members_from"][seat]]
    listed: Table = rows[may_have & ~tasks["started"][rows["task"]]]
    return listed


def visited_resources(instance: Instance) -> Table:
    """The chargers and lifts."""
    return distinct(np.concatenate([instance.chargers, instance.rides["resource"]], dtype=INDEX))
