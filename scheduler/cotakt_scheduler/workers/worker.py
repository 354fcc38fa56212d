"""The program of a worker process: it takes orders on standard input and replies on standard output."""

import gc
import logging
import os
import pickle
import queue
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import BinaryIO

from cotakt.v1 import Schedule
from cotakt_models.errors import InputError
from cotakt_scheduler.support.server_log import configure_logs
from cotakt_scheduler.workers import messages
from cotakt_scheduler.workers.request import solve_job

Inbox = queue.SimpleQueue[tuple[messages.StartJob, threading.Event]]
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
            if isinstance(order, messages.StartJob):
                stop = threading.Event()
                inbox.put((order, stop))
            else:
                stop.set()
    finally:
        os._exit(0)


def _carry_out(order: messages.StartJob, stop: threading.Event, outbox: _Outbox) -> messages.Reply:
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


def _give_way() -> None:
    """Priority cannot be raised again, but on Linux it belongs to the thread and to those that it starts."""
    if sys.platform == "linux":
        os.nice(_BACKGROUND_NICENESS)


def main() -> None:
    # Service managers signal every process of a service, and the parent needs us while it drains.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    configure_logs()
    outbox, inbox = _Outbox(), Inbox()
    orders = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    threading.Thread(target=_take_orders, args=(orders, inbox), daemon=True).start()

    # Imported only now, so that a worker also follows its parent's death while it loads.
    from cotakt_scheduler.solving import warm_up

    warm_up(risk=True)
    gc.freeze()  # A full collection over the loaded libraries would delay a reply.
    outbox.send(messages.Warm())
    background = ThreadPoolExecutor(1, "background", _give_way)
    while True:
        order, stop = inbox.get()
        work = partial(_carry_out, order, stop, outbox)
        outbox.send(background.submit(work).result() if order.job.is_background else work())


if __name__ == "__main__":
    main()
