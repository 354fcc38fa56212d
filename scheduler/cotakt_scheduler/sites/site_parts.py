"""A site's definition and settings as parts that change on their own: an agent, a routing, one setting."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cotakt.v1 import Site

_SECTIONS = ("definition", "settings")
_KEYS = {"steps": "routing", "bill_lines": "item"}


class Part(NamedTuple):
    section: str
    field: str
    id: str  # Empty for a single value, and for a table whose rows have no ids.


Parts = Mapping[Part, Any]  # A table's value is a list of rows.


def parts_of(site: Site) -> dict[Part, Any]:
    """Those that are set, in order."""
    parts: dict[Part, Any] = {}
    for section in _SECTIONS:
        for field, value in getattr(site, section).ListFields():
            if not field.is_repeated:
                parts[Part(section, field.name, "")] = value
                continue
            key = key_of(field.name)
            for row in value:
                parts.setdefault(Part(section, field.name, getattr(row, key, "")), []).append(row)
    return parts


def site_of(parts: Parts) -> Site:
    sections: dict[str, dict[str, Any]] = {section: {} for section in _SECTIONS}
    for (section, field, _), value in parts.items():
        if isinstance(value, list):
            sections[section].setdefault(field, []).extend(value)
        else:
            sections[section][field] = value
    return Site(definition=sections["definition"], settings=sections["settings"])


def differing(old: Parts, new: Parts) -> list[Part]:
    return [part for part in {**new, **old} if old.get(part) != new.get(part)]


def key_of(table: str) -> str:
    """The field by which its rows go together."""
    return _KEYS.get(table, "id")
