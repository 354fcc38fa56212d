"""Cuts lists into pages. A token holds a number that anchors the list, and the place in it."""

import re
from collections.abc import Sequence
from typing import Protocol, TypeVar

from cotakt_models.errors import Fault, InputError

Item = TypeVar("Item")


class Paged(Protocol):
    page_size: int
    page_token: str


def place(request: Paged) -> tuple[int, int]:
    """The anchor and the offset."""
    if not (match := re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})", request.page_token or "0-0")):
        raise InputError([Fault("page_token", "is not one that the server gave")])
    return int(match[1]), int(match[2])


def page(items: Sequence[Item], request: Paged, usual: int, anchor: int = 0) -> tuple[Sequence[Item], str]:
    """The items asked for, and the token of the next page."""
    if request.page_size < 0:
        raise InputError([Fault("page_size", "must not be negative")])
    first = place(request)[1]
    end = first + min(request.page_size or usual, 10 * usual)
    return items[first:end], f"{anchor}-{end}" if end < len(items) else ""
