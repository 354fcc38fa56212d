"""Names a small part of a problem that cannot be planned. Each conflict is a proof that no plan is valid."""

from cotakt_scheduler.solving.conflicts.finder import find_conflict, quick_conflict

__all__ = ["find_conflict", "quick_conflict"]
