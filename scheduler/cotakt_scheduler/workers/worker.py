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
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from cotakt.v1 import Schedule
from cotakt_models.errors import InputError
from cotakt_scheduler.support.garbage_collection import collection_paused
from cotakt_scheduler.support.server_log import configure_logs
from cotakt_scheduler.workers import messages
from cotakt_scheduler.workers.request import solve_job

if TYPE_CHECKING:
    from cotakt_scheduler.workers.resident_sites import ResidentSites

Inbox = queue.SimpleQueue[tuple[messages.Order, threading.Event]]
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
            if isinstance(order, messages.StopJob):
                stop.set()
                continue
            if not isinstance(order, messages.DropSite):
                stop = threading.Event()
            inbox.put((order, stop))
            del order  # It may hold a site's problem.
    finally:
        os._exit(0)


def _reply_of(work: Callable[[], messages.Reply]) -> messages.Reply:
    try:
        return work()
    except InputError as error:
        return messages.Refused(error.faults)
    except Exception as error:
        logging.getLogger("cotakt").exception("A solve failed.")
        return messages.Failed(type(error).__name__)


def _run_job(order: messages.StartJob, stop: threading.Event, outbox: _Outbox) -> messages.Reply:
    if order.job.is_simulation:
        from cotakt_scheduler.workers.simulation_request import simulate_job

        return simulate_job(order.job, stop, outbox.send)
    schedule = solve_job(order.job, order.threads, stop, outbox.send_better if order.streaming else None)
    return messages.PlanFound(schedule.SerializeToString(), final=True)


def _run_replan(order: messages.StartReplan, stop: threading.Event, sites: "ResidentSites") -> messages.Reply:
    changes, request = pickle.loads(order.content)
    return messages.ReplanEnded(sites.replan(order.site, changes, request, order.threads, stop))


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


def _serve_calls(inbox: Inbox, outbox: _Outbox) -> None:
    outbox.send(messages.Warm())
    while True:
        order, stop = inbox.get()
        assert isinstance(order, messages.StartCall)
        outbox.send(_run_call(order, stop, outbox))


def _serve_jobs(inbox: Inbox, outbox: _Outbox) -> None:
    configure_logs()
    # Imported only now, so that a worker also follows its parent's death while it loads.
    with collection_paused():
        from cotakt_scheduler.solving import warm_up
        from cotakt_scheduler.workers.resident_sites import ResidentSites

    def obey(order: messages.Order, stop: threading.Event) -> None:
        match order:
            case messages.StartJob():
                outbox.send(_reply_of(partial(_run_job, order, stop, outbox)))
            case messages.StartReplan():
                work = partial(_reply_of, partial(_run_replan, order, stop, sites))
                with collection_paused():  # Until the reply is out, since the sites make a large heap.
                    outbox.send(background.submit(work).result() if order.is_background else work())
            case messages.DropSite():
                sites.drop(order.site)
                if order.is_erased:
                    gc.collect()

    warm_up(risk=True)
    gc.freeze()  # A full collection over the loaded libraries would delay a reply.
    sites, background = ResidentSites(), ThreadPoolExecutor(1, "background", _lower_priority)
    outbox.send(messages.Warm())
    while True:
        obey(*inbox.get())


def main() -> None:
    # Service managers signal every process of a service, and the parent needs us while it drains.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    outbox, inbox = _Outbox(), Inbox()
    orders = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    threading.Thread(target=_take_orders, args=(orders, inbox), daemon=True).start()

    if sys.argv[1:2] == ["--calls"]:
        sys.path[:] = sys.argv[2:]
        _serve_calls(inbox, outbox)
    else:
        _serve_jobs(inbox, outbox)


if __name__ == "__main__":
    main()
