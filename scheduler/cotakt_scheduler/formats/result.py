"""The result that every reader returns."""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from cotakt.v1 import Problem, Schedule
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation import find_faults


@dataclass
class ReadResult:
    """As much of a file as could be read, and what was wrong with the rest."""

    message: Problem | Schedule
    faults: list[Fault] = field(default_factory=list)
    # The field paths of the values that were left out.
    unread: Collection[str] = ()
    # Restates a fault at a field path in the file's own terms.
    locate: Callable[[Fault], Fault] = lambda fault: fault
    # What a plan needs and the file's format may leave out.
    gaps: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)

    def checked(self, *, draft: bool = False) -> Problem | Schedule:
        """The message, unless the file has faults or holds a problem that is not valid.

        A draft is for someone to complete, so its gaps are only warned of.
        """
        faults = [*self.faults, *([] if draft else self.gaps)]
        if isinstance(self.message, Problem):
            faults += map(self.locate, find_faults(self.message, self.unread))
        if faults:
            raise InputError(dict.fromkeys(faults))
        for warning in dict.fromkeys([*self.gaps, *self.warnings]):
            logging.getLogger("cotakt").warning("%s", warning)
        return self.message
