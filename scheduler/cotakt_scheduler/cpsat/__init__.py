"""The exact solver, on OR-Tools CP-SAT. OR-Tools is imported only once a model is built."""

from cotakt_scheduler.cpsat.size import model_size
from cotakt_scheduler.cpsat.solving import Outcome, solve_exactly

__all__ = ["Outcome", "model_size", "solve_exactly"]
