"""The fields that a file reader had to leave out."""

import re
from collections.abc import Collection, Iterator

_STEP = re.compile(r"[.\[]")


def enclosing(path: str) -> Iterator[str]:
    """A path and those that hold it, outermost first: `tasks`, `tasks[3]`, `tasks[3].id`."""
    for step in _STEP.finditer(path):
        yield path[: step.start()]
    yield path


class UnreadFields:
    """Tells which faults may only follow from a value that could not be read."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = set(paths)
        self._around = {outer for path in paths for outer in enclosing(path)}

    def __bool__(self) -> bool:
        return bool(self._paths)

    def inside(self, path: str) -> bool:
        """Whether anything at or under the path is missing."""
        return path in self._around

    def affects(self, path: str) -> bool:
        """Whether the path is an unread field, lies in one or contains one."""
        return bool(self) and (self.inside(path) or not self._paths.isdisjoint(enclosing(path)))

    def hides_ids(self, name: str) -> bool:
        """Whether an id of a list may be missing, so that no reference to it can be judged."""
        pattern = re.compile(rf"{name}(\[\d+\](\.id)?)?")
        return any(map(pattern.fullmatch, self._paths))
