"""A made-up site in a few numbers, for programs that do not want to write a `Fleet` message."""

from typing import NamedTuple

from cotakt_sim.fleet.radio import Radio


class Scenario(NamedTuple):
    """As the fields of `Fleet`, with `layout` as "factory" or "hospital"."""

    layout: str = "factory"
    agents: int = 6
    seconds: float = 1200.0
    load: float = 1.0
    radio: Radio = Radio()
