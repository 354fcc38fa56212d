"""What a worker and its parent say to each other, as length-prefixed pickles on a private pipe."""

import pickle
import struct
from typing import NamedTuple

from cotakt_models.errors import Fault
from cotakt_scheduler.workers import WorkerJob

LENGTH = struct.Struct("!Q")


class StartJob(NamedTuple):
    job: WorkerJob
    threads: int
    streaming: bool


class StopJob(NamedTuple):
    """End the solve in hand with the best plan so far."""


class Warm(NamedTuple):
    """The worker is ready for its first job."""


class PlanFound(NamedTuple):
    schedule: bytes
    final: bool


class Refused(NamedTuple):
    faults: list[Fault]


class Failed(NamedTuple):
    cause: str


class Stopped(NamedTuple):
    """A job that has no best answer so far was ended."""


Order = StartJob | StopJob
Reply = Warm | PlanFound | Refused | Failed | Stopped


def frame(message: Order | Reply) -> bytes:
    body = pickle.dumps(message)
    return LENGTH.pack(len(body)) + body
