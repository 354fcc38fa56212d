"""A `--body` that is written to the first release's manual."""

from cotakt_scheduler.fleet.runtime.body import Job, Sensed, Work
from cotakt_scheduler.fleet.runtime.tickets import TicketRobot
from tests.scheduler.fleet.floors import PLACES, Floor, clinic


class Cell:
    def __init__(self, floor):
        self.floor, self.tickets, self.ready, self.work = floor, {}, {}, []


class Body:
    """It is wherever it is sent at once."""

    def __init__(self, cell, name):
        self.cell, self.name, self.place = cell, name, "dock"

    def sense(self):
        cell = self.cell
        here = [each for each in cell.tickets.values() if each.location == self.place]
        jobs = [
            Job(task, (), [name for name, ready in cell.ready.items() if ready == task.id]) for task in here
        ]
        work = next((each for each in reversed(cell.work) if self.name in each.crew), None)
        work = work and work._replace(is_over=work.end <= cell.floor.now)
        return Sensed(PLACES[self.place], [self.place], jobs, work)

    def head_for(self, place, task):
        self.place, self.cell.ready[self.name] = place or self.place, task

    def claim(self, task, mode, crew):
        cell = self.cell
        if all(cell.ready.get(name) == task for name in crew) and cell.tickets.pop(task, None):
            cell.work.append(Work(task, mode, tuple(crew), cell.floor.now, cell.floor.now + 6))


def cell_of(*tasks):
    cell = Cell(floor := Floor(clinic("a", "b"), joins=True, patience=10))
    for name, location, crew, before in tasks:
        modes = [{"duration": {"seconds": 6}, "crew": [{"agent": each} for each in crew]}]
        task = {
            "id": name,
            "location": location,
            "modes": modes,
            "release_time": {"seconds": int(floor.now) + 20},
        }
        floor.report(task_added={"task": task, "links": [{"before": each} for each in before]})
        cell.tickets[name] = floor.site.state.open[name].task
    for name, robot in floor.robots.items():
        robot.attach(TicketRobot(Body(cell, name)))
    return floor, cell


def test_crews_meet_and_claim_their_tasks_through_an_outage_and_a_restart():
    floor, cell = cell_of(
        ("fetch", "store", "a", []), ("load", "lab", "ab", ["fetch"]), ("park", "dock", "b", ["load"])
    )
    floor.outage(["fetch", "park"])
    floor.until(lambda: len(cell.work) == 2)
    floor["a"].attach(TicketRobot(Body(cell, "a")))
    floor.until(lambda: len(cell.work) == 3)
    floor.finish()
    assert [(each.task, each.crew) for each in cell.work] == [
        ("fetch", ("a",)),
        ("load", ("a", "b")),
        ("park", ("b",)),
    ]
    starts = [each for each in floor.events if each.HasField("task_started")]
    assert sorted((each.time.seconds, each.task_started.task) for each in starts) == [
        (int(each.start), each.task) for each in cell.work
    ]


def test_a_task_whose_ticket_is_gone_is_put_off_and_then_refused():
    floor, cell = cell_of(("gone", "store", "a", []), ("fetch", "lab", "a", []))
    del cell.tickets["gone"]
    floor.until(lambda: floor.site.state.open["gone"].refused_by and "fetch" not in floor.site.state.open)
    (refusal,) = [each.task_refused for each in floor.events if each.HasField("task_refused")]
    assert (
        refusal.reason == "its ticket is not at its location" and not floor.site.state.open["gone"].is_booked
    )
