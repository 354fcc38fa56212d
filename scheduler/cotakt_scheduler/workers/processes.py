"""Runs a study's calls on several cores."""

import concurrent.futures
import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from types import TracebackType
from typing import Any, Self

from cotakt_scheduler.simulation.studies import Call, one_by_one
from cotakt_scheduler.simulation.trials import ProgressListener
from cotakt_scheduler.workers import WorkerLostError

_REFRESH_SECONDS = 0.1
_MOST_CALLS = 200_000
_ABANDONED = -1  # The slot of the board that tells calls to stop.
_board: Any = None  # In a worker: the share done of each call, in shared memory.


class Processes:
    """A `Runner`. Leaving its `with` block ends the calls in hand."""

    def __init__(self, count: int) -> None:
        # A forked child would inherit gRPC's and numba's threads in whatever state they were.
        context = multiprocessing.get_context("spawn")
        self._count, self._board = count, context.RawArray("d", _MOST_CALLS + 1)
        self._pool = concurrent.futures.ProcessPoolExecutor(count, context, _begin, (self._board,))

    def __call__(self, calls: Sequence[Call], on_progress: ProgressListener) -> list[Any]:
        if self._count == 1 or len(calls) == 1:
            return one_by_one(calls, on_progress)
        self._board[: len(calls)] = [0.0] * len(calls)
        futures = [self._pool.submit(_make, call, slot) for slot, call in enumerate(calls)]
        while True:
            done, pending = concurrent.futures.wait(
                futures, _REFRESH_SECONDS, concurrent.futures.FIRST_EXCEPTION
            )
            try:
                answers = {future: future.result() for future in done}
            except concurrent.futures.BrokenExecutor:
                raise WorkerLostError(
                    "A process was killed. If memory ran out, use fewer --processes."
                ) from None
            on_progress(sum(self._board[: len(calls)]) / len(calls))
            if not pending:
                return [answers[future] for future in futures]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._board[_ABANDONED] = 1
        self._pool.shutdown(cancel_futures=True)


def _begin(board: Any) -> None:
    global _board
    _board = board
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears it, and has the calls clean up.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _make(call: Call, slot: int) -> Any:
    def note(share: float) -> None:
        if _board[_ABANDONED]:
            raise concurrent.futures.CancelledError
        _board[slot] = share

    answer = call(note)
    _board[slot] = 1.0
    return answer
