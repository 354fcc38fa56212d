"""The work of a site that robots could share out among themselves."""

from collections import defaultdict
from collections.abc import Iterable

from cotakt_sim.world.things import FloorTask


def robot_jobs(works: Iterable[FloorTask], robots: int) -> dict[str, list[FloorTask]]:
    """By job, the steps that one of the `robots`, which are bits, can do alone."""
    jobs = defaultdict[str, list[FloorTask]](list)
    for work in works:
        if any(len(mode.seats) == 1 and mode.seats[0].bits & robots for mode in work.pattern.ways):
            jobs[work.job or work.id].append(work)
    return jobs
