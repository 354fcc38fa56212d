"""Seeded, synthetic factory and hospital problems. Each is feasible, because it is built around a plan."""

from cotakt_sim.generators.blueprints import FACTORY, HOSPITAL
from cotakt_sim.generators.generation import Generated, factory, generate, hospital

__all__ = ["FACTORY", "HOSPITAL", "Generated", "factory", "generate", "hospital"]
