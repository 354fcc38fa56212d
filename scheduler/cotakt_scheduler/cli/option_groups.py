"""Options that several commands share, as Typer has no groups."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., None]


def option_group(name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """Gives a command the parameters of `build` in place of its parameter `name`, which gets the result."""
    shared = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            built = build(**{each: given.pop(each) for each in shared})
            command(**given, **{name: built})

        own = [each for each in inspect.signature(command).parameters.values() if each.name != name]
        run.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
        return run

    return decorate
