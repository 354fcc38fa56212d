"""Workshops, day surgery, projects and deliveries of any size. The seed also draws each one's shape.

Each has a bottleneck that is about fully loaded, and none has a limit that could make it infeasible.
"""

from random import Random
from typing import NamedTuple

from cotakt.v1 import Agent, Break, Objective, Problem, Role, Shift, Task
from cotakt_sim.generators import rota
from cotakt_sim.generators.busy_weeks import DAY, HOUR, MINUTE, WEEKDAYS, JobWriter, add_agents, mode

MIDNIGHT = int(rota.FIRST_DAY.timestamp())
OPENING = 6  # The hour.


class _Week(NamedTuple):
    hours: int  # Open on each weekday. At 24, it never closes.

    def time(self, worked: float) -> int:
        """The moment after this many open seconds. The clocks do not change in these weeks."""
        days, seconds = divmod(max(0, round(worked)), self.hours * HOUR)
        days += 2 * (days // 5) * (self.hours < 24)
        return MIDNIGHT + OPENING * HOUR + days * DAY + seconds

    def add_patterns(self, problem: Problem, has_breaks: bool) -> tuple[str, list[str]]:
        """Returns the machines' pattern, and one for each shift of people."""
        if self.hours == 24:
            return "", [""]
        spans = {"open": (OPENING, self.hours)} | {f"from {h}": (h, 8) for h in range(6, 6 + self.hours, 8)}
        for name, (start, hours) in spans.items():
            shift = Shift(days=WEEKDAYS, start=f"{start:02}:00", end=f"{start + hours:02}:00")
            if has_breaks and name != "open":
                shift.breaks.append(Break(start=f"{start + 4}:00", end=f"{start + 4}:30"))
            problem.shift_patterns.add(id=name, shifts=[shift])
        return "open", list(spans)[1:]


def _new_problem(name: str, objective: Objective) -> Problem:
    start = {"seconds": MIDNIGHT + OPENING * HOUR}
    return Problem(name=name, start_time=start, time_zone=rota.ZONE, objective=objective)


def _order_objective(random: Random, jobs: int) -> Objective:
    if random.random() < 0.12:
        return Objective(flow_time=1)
    makespan = random.choice([0, 0, 0, 0, jobs / 10])
    return Objective(tardiness=1, flow_time=random.choice([0, 0.02, 0.05, 0.1, 0.3]), makespan=makespan)


def _set_due(task: Task, time: int, random: Random) -> None:
    task.due_time.seconds, task.weight = time, random.choice([1, 1, 1, 2, 3, 5])


def workshop(tasks: int, seed: int) -> Problem:
    """Orders of one to three parts pass through pools of machines, which operators may have to load."""
    return _Workshop(tasks, seed).problem


class _Workshop:
    """A routing is a list of parts, each a list of steps. A step is a work centre and a relative time."""

    def __init__(self, tasks: int, seed: int) -> None:
        random = self._random = Random(f"workshop {seed}")
        self._week, self._is_tended = _Week(random.choice([8, 16, 16, 16, 24])), random.random() < 0.65
        centres, most_parts = random.randint(1, 5), random.choice([1, 1, 2, 3])
        self._routings = [
            [self._part(centres) for _ in range(random.randint(1, most_parts))]
            for _ in range(random.randint(2, 12) + tasks // 400)
        ]
        orders = self._orders(tasks)
        steps = [
            (centre, size * time)
            for product, size in orders
            for part in self._routings[product]
            for centre, time in part
        ]
        work = [sum(time for at, time in steps if at == centre) for centre in range(centres)]
        self.problem = _new_problem(f"workshop-{tasks}-{seed}", _order_objective(random, len(orders)))
        hours, shifts = self._week.add_patterns(self.problem, random.random() < 0.7)
        self._unit, self._loading = random.uniform(30, 150), random.uniform(8, 30)  # Minutes.
        most = max(1, round(max(work) / random.uniform(6, 30 if tasks <= 200 else 70)))
        span = max(work) / most * (self._unit + self._is_tended * self._loading) * MINUTE
        self._add_machines(work, most, hours)
        self._finishing = random.uniform(15, 70)
        crews = {
            "assembly": len(orders) * self._finishing,
            "tending": self._is_tended * sum(work) * self._loading,
        }
        for skill, minutes in crews.items():
            for shift in shifts if minutes else ():
                count = max(1, round(minutes * MINUTE / span / random.uniform(0.5, 0.95)))
                add_agents(
                    self.problem, f"{skill} {shift}", count, Agent.HUMAN, skills=[skill], shift_pattern=shift
                )
        self._add_orders(orders, span)

    def _part(self, centres: int) -> list[tuple[int, float]]:
        random = self._random
        steps = [
            (centre, random.lognormvariate(0, 0.5)) for centre in range(centres) if random.random() < 0.6
        ]
        return steps or [(random.randrange(centres), 1.0)]

    def _orders(self, tasks: int) -> list[tuple[int, float]]:
        """Each one's product and relative size."""
        orders: list[tuple[int, float]] = []
        while True:
            product = self._random.randrange(len(self._routings))
            tasks -= 1 + (1 + self._is_tended) * sum(map(len, self._routings[product]))
            if tasks < 0 and orders:
                return orders
            orders.append((product, self._random.lognormvariate(0, 0.55)))

    def _add_machines(self, work: list[float], most: int, hours: str) -> None:
        """The busiest centre has `most`, and the others have some to spare."""
        random, products = self._random, range(len(self._routings))
        changeover = random.choice([0, 0.15, 0.3, 0.3, 0.6]) * self._unit * MINUTE
        counts = [max(1, round(most * each / max(work) * random.uniform(1, 1.5))) for each in work]
        counts[work.index(max(work))] = most
        for centre, count in enumerate(counts):
            own = {"seconds": round(changeover * random.uniform(0.3, 1.5))}
            fields = {"skills": [str(centre)], "shift_pattern": hours, "changeover": own}
            for machine in add_agents(self.problem, f"centre{centre}", count, Agent.EQUIPMENT, **fields):
                if random.random() < 0.3:
                    factor = round(random.uniform(0.8, 1.4), 2)
                    machine.duration_factors.update({f"{centre} {product}": factor for product in products})

    def _add_orders(self, orders: list[tuple[int, float]], span: float) -> None:
        random, week = self._random, self._week
        arrivals, allowance = span * random.choice([0, 0.6, 0.9, 1, 1.2, 1.4]), random.uniform(1, 3)
        is_held, queue = random.random() < 0.6, max(0, span - arrivals) * random.uniform(0.3, 1.2)
        by_day = week.hours * HOUR if random.random() < 0.6 else 1
        for number, (product, size) in enumerate(orders):
            release = max(0, random.uniform(-0.15, 1) * arrivals) // by_day * by_day
            job, parts = (
                JobWriter(self.problem, f"order-{number}", week.time(release)),
                self._routings[product],
            )
            ends: list[Task | None] = [None] * len(parts)
            for part, steps in enumerate(parts):
                for centre, time in steps:
                    step, hold = f"{part}/{centre}", f"order-{number}/{part}/{centre}" * is_held
                    ends[part] = self._add_step(
                        job, step, ends[part], centre, product, self._unit * size * time, hold
                    )
            assembly = job.task("assemble", "", mode(self._finishing * size, "assembly"), pausable=True)
            for last in ends:
                job.link(last, assembly)
            loading = self._is_tended * self._loading
            longest = max(sum(self._unit * size * time + loading for _, time in steps) for steps in parts)
            lead = (longest + self._finishing * size) * MINUTE * allowance * random.uniform(0.7, 1.6)
            _set_due(assembly, week.time(release + lead + queue * random.random()), random)

    def _add_step(
        self,
        job: JobWriter,
        step: str,
        before: Task | None,
        centre: int,
        product: int,
        minutes: float,
        hold: str,
    ) -> Task:
        """A load is tied to its run by the `hold`, or else by a link. Returns the run."""
        kind, machine = (
            f"{centre} {product}",
            Role(hold=hold) if hold and self._is_tended else Role(skill=str(centre)),
        )
        if self._is_tended:
            before = job.link(
                before, job.task(f"{step}/load", "", mode(self._loading, machine, "tending"), type=kind)
            )
        run = job.task(step, "", mode(minutes, machine), type=kind, pausable=True)
        if before and machine.hold:
            self.problem.holds.add(id=hold, skill=str(centre), first=before.id, last=run.id)
        return job.link(
            before, run, **{"max_gap": {}, "crews": "SAME"} if self._is_tended and not hold else {}
        )


def day_surgery(tasks: int, seed: int) -> Problem:
    """Each patient has a bed from admission to discharge, and a theatre until it has been cleaned."""
    random, patients = Random(f"day surgery {seed}"), max(1, tasks // 6)
    week, minutes = _Week(random.choice([8, 16])), random.uniform(35, 110)
    theatres = max(1, round(patients / random.uniform(6, 25)))
    span, kinds = patients / theatres * (minutes + 35) * MINUTE, random.randint(1, 3)
    problem = _new_problem(f"day-surgery-{tasks}-{seed}", _order_objective(random, patients))
    hours, shifts = week.add_patterns(problem, has_breaks=False)
    add_agents(problem, "theatre", theatres, Agent.EQUIPMENT, skills=["theatre"], shift_pattern=hours)
    beds = problem.resources.add(id="bed", capacity=round(theatres * random.uniform(2.5, 6)))
    for shift in shifts:
        nurses = max(2, round(theatres * random.uniform(1.6, 2.6)))
        add_agents(problem, f"nurse {shift}", nurses, Agent.HUMAN, skills=["nursing"], shift_pattern=shift)
        count = max(kinds, theatres + random.randint(0, 1 + theatres // 3))
        for number, surgeon in enumerate(
            add_agents(problem, f"surgeon {shift}", count, Agent.HUMAN, shift_pattern=shift)
        ):
            surgeon.skills.extend(sorted({f"surgery {number % kinds}", f"surgery {random.randrange(kinds)}"}))
    arrivals, recovery = span * random.choice([0, 0.7, 1, 1.3]), random.uniform(30, 240)
    for number in range(patients):
        release = max(0, random.uniform(-0.2, 1) * arrivals)
        job = JobWriter(problem, f"patient-{number}", week.time(release))
        length = min(240, minutes * random.lognormvariate(0, 0.45))
        admit = job.task("admit", "", mode(15, "nursing"))
        prepare = job.link(admit, job.task("prepare", "", mode(20, "nursing")))
        operation = mode(length, "nursing", f"surgery {random.randrange(kinds)}")
        operate = job.link(prepare, job.task("operate", "", operation), max_gap={"seconds": 15 * MINUTE})
        clean = job.link(operate, job.task("clean", "", mode(15, "nursing")))
        recover = job.link(operate, job.task("recover", "", mode(recovery * random.lognormvariate(0, 0.4))))
        discharge = job.link(recover, job.task("discharge", "", mode(10, "nursing")))
        job.hold("theatre", prepare, clean, prepare, operate, clean)
        problem.holds.add(id=f"patient-{number}/bed", resource=beds.id, first=admit.id, last=discharge.id)
        wait = (span - 0.7 * arrivals) * random.uniform(0.05, 1)
        _set_due(operate, week.time(release + (35 + length) * MINUTE + wait), random)
    return problem


def projects(tasks: int, seed: int) -> Problem:
    """One or more networks of activities, which share a few resources."""
    random = Random(f"projects {seed}")
    count = random.choice([1, *[max(1, round(tasks / random.uniform(12, 60)))] * 3])
    is_dated = count > 2 and random.random() < 0.5
    problem = _new_problem(
        f"projects-{tasks}-{seed}", _order_objective(random, count) if is_dated else Objective(makespan=1)
    )
    room, share = random.uniform(2, 8) * max(1, tasks / 200) ** 0.5, random.uniform(0.25, 1)
    for number in range(random.randint(2, 5)):
        problem.resources.add(
            id=f"R{number}", capacity=max(10, round(5.5 * room * share * random.uniform(0.8, 1.5)))
        )
    span = tasks * 5.5 / room * HOUR
    for project in range(count):
        job, steps, reach = (
            JobWriter(problem, f"project-{project}", problem.start_time.seconds),
            list[Task](),
            random.randint(3, 25),
        )
        for number in range(max(1, tasks // count - 1)):
            needed = [each for each in problem.resources if random.random() < share] or problem.resources[:1]
            way = mode(
                60 * random.randint(1, 10), resources={each.id: random.randint(1, 10) for each in needed}
            )
            step = job.task(str(number), "", way)
            for earlier in sorted({number - random.randint(1, reach) for _ in range(random.randint(1, 3))}):
                job.link(steps[earlier] if earlier >= 0 else None, step)
            steps.append(step)
        end, followed = job.task("end", "", mode(0)), {link.before for link in problem.links}
        for step in steps:
            job.link(None if step.id in followed else step, end)
        if is_dated:
            _set_due(end, problem.start_time.seconds + round(span * random.uniform(0.2, 1.1)), random)
    return problem


def deliveries(tasks: int, seed: int) -> Problem:
    """Carriers take loads from place to place, and may carry several at once."""
    random, loads = Random(f"deliveries {seed}"), max(1, tasks // 2)
    objective = _order_objective(random, loads)
    objective.travel = random.choice([0, 0.2, 1, 3])
    problem, side = _new_problem(f"deliveries-{tasks}-{seed}", objective), random.uniform(100, 600)
    places = [
        problem.locations.add(id=f"P{number}", x=random.uniform(0, side), y=random.uniform(0, side)).id
        for number in range(random.randint(6, 40))
    ]
    count, handling = max(1, round(loads / random.uniform(6, 25))), random.uniform(0.5, 3)
    fields = {
        "skills": ["carrying"],
        "speed": 1.0,
        "location": places[0],
        "capacity": random.choice([1, 1, 2, 4]),
    }
    add_agents(problem, "carrier", count, Agent.ROBOT, **fields)
    trip = side + 2 * handling * MINUTE
    arrivals = loads / count * trip * random.choice([0, 0.6, 0.8, 1])
    for number in range(loads):
        release = problem.start_time.seconds + round(random.uniform(0, arrivals))
        job = JobWriter(problem, f"load-{number}", release)
        pick, drop = (
            job.task(step, place, mode(handling))
            for step, place in zip(("pick", "drop"), random.sample(places, 2), strict=True)
        )
        job.link(pick, drop)
        job.hold("carrying", pick, drop, pick, drop)
        _set_due(
            drop,
            release + round(random.uniform(trip, 3 * trip + loads / count * trip * 0.8 - 0.7 * arrivals)),
            random,
        )
    return problem
