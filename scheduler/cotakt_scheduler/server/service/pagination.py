"""Cuts lists into pages. A token holds a number that anchors the list, and the place in it."""

import re
from collections.abc import Sequence
from typing import Protocol, TypeVar

from cotakt_models.errors import Fault, InputError

Item = TypeVar("Item")


class Paged(Protocol):
    page_size: int
    page_token: str


def parse_token(request: Paged) -> tuple[int, int]:
    """The page token's anchor, such as a schedule's version, and its offset."""
    if not (match := re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})", request.page_token or "0-0")):
        raise InputError([Fault("page_token", "is not one that the server gave")])
    return int(match[1]), int(match[2])


def page(
    items: Sequence[Item], request: Paged, default_size: int, anchor: int = 0
) -> tuple[Sequence[Item], str]:
    """The items asked for, and the token of the next page."""
    if request.page_size < 0:
        raise InputError([Fault("page_size", "must not be negative")])
    first = parse_token(request)[1]
    end = first + min(request.page_size or default_size, 10 * default_size)
    return items[first:end], f"{anchor}-{end}" if end < len(items) else ""
