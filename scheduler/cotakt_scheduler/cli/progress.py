"""Runs a solve in a thread, while the main thread shows progress and listens for Ctrl-C."""

import concurrent.futures
import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from cotakt.v1 import Schedule
from cotakt_scheduler.cli import terminal
from cotakt_scheduler.support import overview

_REFRESH_SECONDS = 0.1

ProgressListener = Callable[[float, bool], None]


@contextlib.contextmanager
def stop_on_interrupt(stop: threading.Event | None = None) -> Iterator[threading.Event]:
    """An event that the first Ctrl-C or SIGTERM sets. The second ends the process."""
    stop = stop or threading.Event()

    def interrupt(number: int, _frame: object) -> None:
        if stop.is_set():
            terminal.stderr.show_cursor()
            os._exit(128 + number)  # An orderly exit would wait for the solver's threads.
        stop.set()

    before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def run_with_progress(
    solve: Callable[[ProgressListener], Schedule], name: str, seconds: float | None, stop: threading.Event
) -> Schedule:
    """Call `solve` with a listener. `seconds` is how long it should take, where that is known."""
    with _bar() as bar, concurrent.futures.ThreadPoolExecutor(1) as thread:
        task = bar.add_task(terminal.printable(name), total=seconds, best="")
        began, told = time.monotonic(), False

        def show(cost: float, valid: bool) -> None:
            bar.update(task, best=f"cost {overview.number(cost)}" if valid else "no valid plan yet")

        solving = thread.submit(solve, show)
        while concurrent.futures.wait([solving], _REFRESH_SECONDS).not_done:
            elapsed = time.monotonic() - began
            bar.update(task, completed=min(elapsed, 0.99 * seconds) if seconds else 0, refresh=True)
            if stop.is_set() and not told:
                terminal.warn("Stopping with the best plan so far. Press Ctrl-C again to quit without it.")
                told = True
        return solving.result()


def _bar() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[best]}"),
        console=terminal.stderr,
        auto_refresh=False,
        transient=True,
        disable=not terminal.stderr.is_interactive,
    )
