"""Scenarios: those that are shipped, their defaults, and what makes one valid."""

from importlib import resources
from importlib.resources.abc import Traversable

SHIPPED = ("assembly-cell", "seasonal-plant", "emergency-department", "ward")
FLEETS = ("factory-fleet", "hospital-fleet", "factory-outage", "hospital-outage")
WITH_HOLDS = ("machining-cell", "theatre-day", "machining-plant", "theatre-week")
BENCHMARKED = (*SHIPPED, "machining-plant", "theatre-week")
NAMES = (*SHIPPED, *WITH_HOLDS, *FLEETS)


def shipped_file(name: str) -> Traversable:
    return resources.files(__name__) / "shipped" / f"{name}.yaml"
