"""Finds the name that was probably meant."""

import json
import unicodedata
from collections.abc import Collection
from functools import cached_property

# A search compares with every known name, so a cap keeps thousands of wrong ids from taking minutes.
_MOST_COMPARISONS = 10_000_000
_LONGEST_SHOWN = 80


def quote(text: str) -> str:
    """A user's text in quotes, on one line and of readable length."""
    shown = text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "..."
    return json.dumps(shown, ensure_ascii=not shown.isprintable())


def fold(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


class Suggester:
    """Suggests one of the known names for an unknown one."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names
        self._comparisons = 0
        self._found: dict[str, str | None] = {}

    def closest(self, name: str) -> str | None:
        """The known name that is nearest, if any is near."""
        if name not in self._found:
            folded = fold(name)
            self._found[name] = self._by_folded.get(folded) or self._search(folded)
        return self._found[name]

    def advice(self, name: str, otherwise: str) -> str:
        """The end of an error message: "did you mean" the closest name, or else `otherwise`."""
        closest = self.closest(name)
        return otherwise if closest is None else f"did you mean {quote(closest)}?"

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {fold(name): name for name in self._names}

    def _search(self, folded: str) -> str | None:
        from rapidfuzz import distance, process

        self._comparisons += len(self._names)
        if self._comparisons > _MOST_COMPARISONS or len(folded) > 4 * _LONGEST_SHOWN:
            return None
        edits = min(4, (len(folded) + 1) // 3)
        match = process.extractOne(
            folded, self._by_folded.keys(), scorer=distance.OSA.distance, score_cutoff=edits
        )
        return self._by_folded[match[0]] if match else None
