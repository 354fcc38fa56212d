"""The program of a worker process: it takes orders on standard input and replies on standard output."""

import gc
import logging
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import BinaryIO

from cotakt.v1 import Schedule
from cotakt_models.errors import InputError
from cotakt_scheduler.support.server_log import configure_logs
from cotakt_scheduler.workers import messages
from cotakt_scheduler.workers.request import solve_job

Inbox = queue.SimpleQueue[tuple[messages.StartJob | messages.StartCall, threading.Event]]
_BACKGROUND_NICENESS = 10


class _Outbox:
    """The pipe to the parent, safe to use from the solver's threads."""

    def __init__(self) -> None:
        # Whatever a library prints goes to the log, where it cannot corrupt a reply.
        self._pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._lock = threading.Lock()

    def send(self, reply: messages.Reply) -> None:
        with self._lock:
            self._pipe.write(messages.frame(reply))
            self._pipe.flush()

    def send_better(self, schedule: Schedule) -> None:
        self.send(messages.PlanFound(schedule.SerializeToString(), final=False))


def _take_orders(pipe: BinaryIO, inbox: Inbox) -> None:
    """Pass on orders until the pipe closes, which it does however the parent ends; then exit."""
    stop = threading.Event()
    try:
        while header := pipe.read(messages.LENGTH.size):
            order = pickle.loads(pipe.read(*messages.LENGTH.unpack(header)))
            if isinstance(order, messages.StartJob | messages.StartCall):
                stop = threading.Event()
                inbox.put((order, stop))
            else:
                stop.set()
    finally:
        os._exit(0)


def _run_job(order: messages.StartJob, stop: threading.Event, outbox: _Outbox) -> messages.Reply:
    try:
        if order.job.is_simulation:
            from cotakt_scheduler.workers.simulation_request import simulate_job

            return simulate_job(order.job, stop, outbox.send)
        schedule = solve_job(order.job, order.threads, stop, outbox.send_better if order.streaming else None)
    except InputError as error:
        return messages.Refused(error.faults)
    except Exception as error:
        logging.getLogger("cotakt").exception("A solve failed.")
        return messages.Failed(type(error).__name__)
    return messages.PlanFound(schedule.SerializeToString(), final=True)


def _run_call(order: messages.StartCall, stop: threading.Event, outbox: _Outbox) -> messages.Reply:
    reported = 0.0

    def on_progress(share: float) -> None:
        nonlocal reported
        if stop.is_set():
            raise CancelledError
        if (now := time.monotonic()) > reported + messages.PROGRESS_SECONDS:
            reported = now
            outbox.send(messages.Progress(share))

    try:
        return messages.CallEnded(pickle.dumps(pickle.loads(order.call)(on_progress)), raised=False)
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")  # Pickling drops the traceback.
        return messages.CallEnded(pickle.dumps(error), raised=True)


def _lower_priority() -> None:
    """Priority cannot be raised again, but on Linux it belongs to the thread and to those that it starts."""
    if sys.platform == "linux":
        os.nice(_BACKGROUND_NICENESS)


def main() -> None:
    # Service managers signal every process of a service, and the parent needs us while it drains.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    outbox, inbox = _Outbox(), Inbox()
    orders = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    threading.Thread(target=_take_orders, args=(orders, inbox), daemon=True).start()

    if sys.argv[1:2] == ["--calls"]:
        sys.path[:] = sys.argv[2:]
    else:
        configure_logs()
        # Imported only now, so that a worker also follows its parent's death while it loads.
        from cotakt_scheduler.solving import warm_up

        warm_up(risk=True)
        gc.freeze()  # A full collection over the loaded libraries would delay a reply.
    outbox.send(messages.Warm())
    background = ThreadPoolExecutor(1, "background", _lower_priority)
    while True:
        order, stop = inbox.get()
        if isinstance(order, messages.StartCall):
            outbox.send(_run_call(order, stop, outbox))
        elif order.job.is_background:
            outbox.send(background.submit(_run_job, order, stop, outbox).result())
        else:
            outbox.send(_run_job(order, stop, outbox))


if __name__ == "__main__":
    main()
