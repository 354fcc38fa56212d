"""What a worker and its parent say to each other, as length-prefixed pickles on a private pipe."""

import pickle
import struct
from typing import NamedTuple

from cotakt_models.errors import Fault
from cotakt_scheduler.executor import Job

LENGTH = struct.Struct("!Q")


class Start(NamedTuple):
    job: Job
    threads: int
    streaming: bool


class Stop(NamedTuple):
    """End the solve in hand with the best plan so far."""


class Warm(NamedTuple):
    """The worker is ready for its first job."""


class Plan(NamedTuple):
    schedule: bytes
    final: bool


class Refused(NamedTuple):
    faults: list[Fault]


class Failed(NamedTuple):
    cause: str


class Stopped(NamedTuple):
    """A job that has no best answer so far was ended."""


Order = Start | Stop
Reply = Warm | Plan | Refused | Failed | Stopped


def frame(message: Order | Reply) -> bytes:
    body = pickle.dumps(message)
    return LENGTH.pack(len(body)) + body
