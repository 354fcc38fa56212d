"""What the JSON and YAML parsers hand on."""

import json
from collections import Counter
from typing import Any

from cotakt_models.validation.suggestions import quote

Tree = dict[str, Any]


class DuplicateKeys(Tree):
    """An object that gives some keys more than once."""

    repeated: list[str]


def make_object(pairs: list[tuple[str, Any]]) -> Tree:
    tree = dict(pairs)
    if len(tree) == len(pairs):
        return tree
    repeating = DuplicateKeys(tree)
    repeating.repeated = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
    return repeating


def mismatch(node: object, expected: str) -> ValueError:
    """The error for a value of the wrong type."""
    if isinstance(node, dict | list):
        found = "an object" if isinstance(node, dict) else "a list"
    else:
        found = quote(node) if isinstance(node, str) else json.dumps(node)[:40]
    return ValueError(f"found {found}; write {expected}")


def time_fields(nanos: int, *, signed: bool = False) -> dict[str, int]:
    """The fields of a `Timestamp`, or if `signed` of a `Duration`."""
    sign = -1 if signed and nanos < 0 else 1
    seconds, rest = divmod(sign * nanos, 1_000_000_000)
    return {"seconds": sign * seconds, "nanos": sign * rest}
