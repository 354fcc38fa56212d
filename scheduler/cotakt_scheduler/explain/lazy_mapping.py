"""A mapping whose values are made when they are first asked for."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class LazyMapping(Mapping[Key, Value]):
    """It lacks those of the keys for which `make` gives None."""

    def __init__(self, keys: Collection[Key], make: Callable[[Key], Value | None]) -> None:
        self._keys, self._make = keys, make
        self._made: dict[Key, Value | None] = {}

    def __getitem__(self, key: Key) -> Value:
        if key not in self._made and key in self._keys:
            self._made[key] = self._make(key)
        if (value := self._made.get(key)) is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[Key]:
        return (key for key in self._keys if key in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
