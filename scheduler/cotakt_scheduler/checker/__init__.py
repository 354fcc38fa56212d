"""The plan checker. It reads the messages only and shares no code with the solvers."""

from cotakt_scheduler.checker.timing import Timing
from cotakt_scheduler.checker.verdict import Checker, Verdict, check

__all__ = ["Checker", "Timing", "Verdict", "check"]
