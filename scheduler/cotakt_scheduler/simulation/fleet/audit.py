"""Counts stranded loads and work done twice, from the floor and the commands. It asks no controller."""

from cotakt_sim.world.floor import Floor
from cotakt_sim.world.things import FloorHold, FloorTask, Worker

STRANDED_AFTER = 300  # Seconds.


class Audit:
    """A load is stranded if its robot could take it further, and stands idle instead for `STRANDED_AFTER`.

    The floor has only one of each load, so a job counts as done twice once a robot is sent to a task that
    is finished, or that another has begun.
    """

    def __init__(self, floor: Floor) -> None:
        self._floor = floor
        self.stranded: dict[str, str] = {}  # Sentences, by hold
        self.done_twice: dict[str, str] = {}  # and by job.
        self._idle_since: dict[FloorHold, int] = {}

    def note_command(self, robot: Worker, work: FloorTask) -> None:
        """The robot is sent to the task, or told to begin it."""
        if (attempt := work.attempt) and (work.done or robot not in attempt.order.crew):
            first = " and ".join(each.name for each in attempt.order.crew)
            self.done_twice.setdefault(work.job or work.id, f"{robot.name} repeats {work.id} after {first}")

    def watch(self, robots: int) -> None:
        """Call it at each instant of an outage. `robots` are their bits."""
        floor, idle = self._floor, {}
        for hold, holder in floor.occupancy.holders.items():
            if (
                isinstance(holder, Worker)
                and holder.bit & robots & floor.idle
                and self._could_go_on(holder, hold)
            ):
                since = idle[hold] = self._idle_since.get(hold, floor.now)
                if floor.now - since >= STRANDED_AFTER:
                    self.stranded.setdefault(hold.id, f"{holder.name} stands idle with {hold.id}")
        self._idle_since = idle

    def _could_go_on(self, robot: Worker, hold: FloorHold) -> bool:
        floor, (place, since) = self._floor, robot.heading
        if robot.is_preparing or (
            place and floor.now < since + floor.layout.travel(robot, robot.place, place)
        ):
            return False
        return any(part in floor.ready and len(part.pattern.ways[0].seats) == 1 for part in hold.parts)
