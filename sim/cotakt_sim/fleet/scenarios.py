"""Floor layouts, and the random generation of a shift on one."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cotakt_models.fleet.percepts import KINDS, TICK, Array

SCOUT, CARRIER, ARM, PERSON = range(len(KINDS))
SPEEDS = np.array([1.5, 1.5, 1.0, 1.2], np.float32)  # Metres per second, by kind.
FEWEST_AGENTS, MOST_AGENTS = 4, 72  # With more, a place's number would not fit the auction's one byte.
_TEAM, _PLACES_PER_TEAM = 6, 20


class JobType(NamedTuple):
    share: float
    crew: tuple[int, ...]
    shortest: float
    longest: float


class FloorPlan(NamedTuple):
    """A floor for six agents. For more, its area, places and jobs grow in proportion."""

    width: float
    depth: float
    rows: int
    team: tuple[int, ...]
    seconds_between_jobs: float
    jobs: tuple[JobType, ...]

    def seats(self) -> Array:
        """[job type, kind]: how many agents of each kind a job needs."""
        return np.array([np.bincount(job.crew, minlength=len(KINDS)) for job in self.jobs])


LAYOUTS = {
    "factory": FloorPlan(
        width=64,
        depth=44,
        rows=4,
        team=(CARRIER, SCOUT, ARM, PERSON, CARRIER, CARRIER),
        seconds_between_jobs=30,
        jobs=(
            JobType(0.45, (CARRIER,), 16, 40),  # Swap a bin.
            JobType(0.12, (CARRIER, CARRIER), 20, 40),  # Turn a long part.
            JobType(0.15, (CARRIER, ARM), 20, 40),  # Load a machine.
            JobType(0.12, (PERSON,), 20, 60),  # Clear a jam.
            JobType(0.06, (ARM, PERSON), 20, 40),  # Change a tool.
            JobType(0.10, (SCOUT,), 8, 20),  # Inspect a part.
        ),
    ),
    "hospital": FloorPlan(
        width=84,
        depth=24,
        rows=2,
        team=(CARRIER, SCOUT, ARM, PERSON, CARRIER, PERSON),
        seconds_between_jobs=34,
        jobs=(
            JobType(0.32, (CARRIER,), 12, 32),  # Hand over supplies.
            JobType(0.26, (PERSON,), 20, 60),  # Answer a call.
            JobType(0.14, (CARRIER, PERSON), 16, 36),  # Give medicine.
            JobType(0.12, (ARM, PERSON), 24, 48),  # Lift a patient.
            JobType(0.06, (CARRIER, ARM), 16, 36),  # Change linen.
            JobType(0.10, (SCOUT,), 8, 20),  # Check a room.
        ),
    ),
}


@dataclass(frozen=True)
class Radio:
    range: float = 60.0  # Metres.
    loss: float = 0.1  # The chance that one listener misses one message.
    delay: float = TICK  # Seconds, rounded up to whole ticks and at least one.
    byte_budget: int = 24  # For each agent and tick.


@dataclass(frozen=True)
class Scenario:
    layout: str = "factory"
    agents: int = _TEAM
    seconds: float = 1200.0  # For how long jobs appear.
    load: float = 1.0  # Scales the rate of jobs.
    sensor_ranges: tuple[float, ...] = (32.0, 10.0, 8.0, 14.0)  # Metres, by kind.
    radio: Radio = Radio()
    # From and to, in seconds. Outside them the central planner is in charge.
    outages: tuple[tuple[float, float], ...] = ((0.0, math.inf),)


class Shift(NamedTuple):
    """One floor with its team and jobs. Jobs are in order of appearance, and times in whole ticks."""

    seed: int
    places: Array
    kinds: Array
    posts: Array
    appears: Array
    place: Array
    needs: Array  # [job, kind]
    duration: Array


def generate_shift(scenario: Scenario, seed: int, layout: FloorPlan | None = None) -> Shift:
    """Generate the places and jobs for `seed`. `layout` replaces the one that `scenario` names."""
    layout, scale = layout or LAYOUTS[scenario.layout], scenario.agents / _TEAM
    rng = np.random.default_rng([seed, scenario.agents, list(LAYOUTS).index(scenario.layout)])
    places = _generate_places(layout, scale, rng)
    kinds = np.resize(layout.team, scenario.agents)
    count = rng.poisson(scenario.seconds * scenario.load * scale / layout.seconds_between_jobs)
    needs = layout.seats()
    can_staff = (needs <= np.bincount(kinds, minlength=len(KINDS))).all(axis=1)
    shares = np.array([job.share for job in layout.jobs]) * can_staff
    types = rng.choice(len(shares), count, p=shares / shares.sum())
    shortest, longest = np.array([(job.shortest, job.longest) for job in layout.jobs])[types].T
    return Shift(
        seed=seed,
        places=places,
        kinds=kinds,
        posts=spread_posts(places, kinds),
        appears=np.sort(rng.integers(0, math.ceil(scenario.seconds / TICK), count)),
        place=rng.integers(0, len(places), count),
        needs=needs[types],
        duration=np.rint(rng.uniform(shortest, longest) / TICK).astype(np.int64),
    )


def _generate_places(layout: FloorPlan, scale: float, rng: np.random.Generator) -> Array:
    """Rows of stations or rooms, each a little off the grid."""
    count, rows = round(_PLACES_PER_TEAM * scale), round(layout.rows * math.sqrt(scale))
    columns = math.ceil(count / rows)
    cells = np.stack(np.divmod(np.arange(count), rows), axis=1) + rng.uniform(0.2, 0.8, (count, 2))
    size = np.array([layout.width / columns, layout.depth / rows]) * math.sqrt(scale)
    return np.asarray(cells * size, np.float32)


def spread_posts(places: Array, kinds: Array) -> Array:
    """A place for each agent, so that those of one kind share the floor evenly: Lloyd's k-means."""
    posts = np.zeros(len(kinds), np.int64)
    for kind in np.unique(kinds):
        count = int((kinds == kind).sum())
        centres = places[((np.arange(count) + 0.5) * len(places) / count).astype(int)].astype(float)
        before = None
        for _ in range(12):
            owner = np.linalg.norm(places[:, None] - centres, axis=2).argmin(axis=1)
            if before == (before := owner.tobytes()):
                break
            for index in np.unique(owner):
                centres[index] = places[owner == index].mean(axis=0)
        posts[kinds == kind] = np.linalg.norm(places[:, None] - centres, axis=2).argmin(axis=0)
    return posts
