"""The plan checker. It reads the messages only, and shares no code with anything that makes plans.

Other rooms import only these three names.
"""

from cotakt_scheduler.checker.verdict import Checker, Verdict, check

__all__ = ["Checker", "Verdict", "check"]
