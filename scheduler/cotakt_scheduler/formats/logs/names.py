"""Gives each agent and type one spelling, so that a difference of case does not split a history."""

import logging
from collections import Counter

from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.tables.rows import Row

CREW_JOINT = " + "
_MOST_TOLD = 5
_log = logging.getLogger("cotakt")


def unify(rows: list[Row], field: str) -> None:
    """Names that differ only in letter case or spaces get the commonest of their spellings."""
    cells = Counter(row.values[field] for row in rows if field in row.values)
    names, counts = {cell: _names_in(cell, field) for cell in cells}, Counter[str]()
    for cell, count in cells.items():
        counts.update(dict.fromkeys(names[cell], count))
    usual: dict[str, str] = {}
    meant = {
        name: usual.setdefault(" ".join(name.casefold().split()), name) for name, _ in counts.most_common()
    }
    unified = {cell: CREW_JOINT.join(meant[name] for name in own) for cell, own in names.items()}
    for row in rows:
        if field in row.values:
            row.values[field] = unified[row.values[field]]
    if changes := [f"{quote(name)} as {quote(other)}" for name, other in meant.items() if name != other]:
        more = f" and {len(changes) - _MOST_TOLD:,} more" if changes[_MOST_TOLD:] else ""
        _log.warning("%s: read the %s %s%s", rows[0].grid.place, field, ", ".join(changes[:_MOST_TOLD]), more)


def _names_in(cell: str, field: str) -> list[str]:
    text = cell.replace("\N{NO-BREAK SPACE}", " ")
    return [name.strip() for name in text.split(CREW_JOINT) if name.strip()] if field == "agent" else [text]
