"""What decides who takes a job while the service is away: a contract net, which each job's owner runs.

The owner calls for bids, those who hear it may answer with a few bytes, and the owner names who is to have
the job. A bidder only advises. The robot's controller keeps the rules, and does the handing over.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from cotakt.v1 import Problem
from cotakt_models.fleet.routes import Job, Router, Start, Stop


class Peer(NamedTuple):
    jobs: Sequence[Job]  # What it owns, as far as is known.
    is_able: bool


class View(NamedTuple):
    """All that one robot knows."""

    now: float
    me: str
    definition: Problem
    router: Router
    start: Start
    stops: Sequence[Stop]
    peers: Mapping[str, Peer]
    heard: Mapping[str, float]  # When each peer last was, if it has been.


class Bidder(Protocol):
    """One for each robot. It may remember what it has seen, but must work without that after a restart."""

    def offers(self, view: View) -> Sequence[str]:
        """The ids of the robot's jobs for which to call for bids now."""

    def bid(self, view: View, job: Job) -> bytes | None:
        """The answer to another robot's call, or None to stay silent."""

    def award(self, view: View, job: Job, bids: Mapping[str, bytes], must_go: bool) -> str:
        """Who is to have the job. With `must_go`, it is the robot itself only if nobody else can be named."""
