"""The exact solver, on OR-Tools CP-SAT. OR-Tools is imported only once a model is built."""

from cotakt_scheduler.solving.cpsat.exact_search import ExactResult, solve_exactly
from cotakt_scheduler.solving.cpsat.size import model_size

__all__ = ["ExactResult", "model_size", "solve_exactly"]
