"""Flexible job shops of many shapes, in which only machines work."""

from random import Random

from cotakt.v1 import Agent, Problem
from cotakt_sim.generators import rota


def job_shop(tasks: int, seed: int) -> Problem:
    """A shop of about this many tasks, and no more. The seed also draws its shape."""
    random = Random(f"shop {seed}")
    problem = Problem(
        name=f"shop-{tasks}-{seed}", start_time={"seconds": rota.START}, objective={"makespan": 1}
    )
    steps = max(2, round((tasks / random.choice([1, 1, 1.5, 2, 3, 4])) ** 0.5))
    by_route = random.random() < 0.6
    machines = steps if by_route else max(2, round(steps * random.uniform(0.6, 1.8)))
    problem.agents.extend(Agent(id=f"M{number}", kind=Agent.ROBOT) for number in range(machines))
    draw = _Routed(random, machines) if by_route else _Unrelated(random, machines, steps)
    while len(problem.tasks) + len(job := draw()) <= tasks or not problem.tasks:
        name = f"J{len(problem.tasks)}"
        for step, options in enumerate(job):
            task = problem.tasks.add(id=f"{name}-{step}", job=name)
            for machine, seconds in options.items():
                task.modes.add(duration={"seconds": seconds}, crew=[{"agent": f"M{machine}"}])
            if step:
                problem.links.add(before=f"{name}-{step - 1}", after=task.id)
    return problem


class _Routed:
    """Each job visits every machine once, and some steps can go to others at the same speed."""

    def __init__(self, random: Random, machines: int) -> None:
        self._random, self._machines = random, range(machines)
        self._stand_in = random.choice([0, 0.2, 0.2, 0.5, 1, 1, 2, machines / 2]) / machines
        self._shortest = random.choice([1, 5, 20])

    def __call__(self) -> list[dict[int, int]]:
        random, machines = self._random, self._machines
        return [
            dict.fromkeys(
                [m for m in machines if m == usual or random.random() < self._stand_in],
                random.randint(self._shortest, 99),
            )
            for usual in random.sample(machines, len(machines))
        ]


class _Unrelated:
    """Jobs differ in length, machines in speed on each step, and some machines are in more demand."""

    def __init__(self, random: Random, machines: int, steps: int) -> None:
        self._random, self._steps = random, (max(1, round(steps * random.uniform(0.5, 1))), steps)
        skew = random.uniform(0, 0.8)
        self._demand = [random.lognormvariate(0, skew) for _ in range(machines)]
        self._options = random.randint(2, min(machines, 7))
        self._seconds = random.choice([(1, 7), (1, 10), (5, 10), (1, 20), (5, 20), (10, 30), (1, 99)])

    def __call__(self) -> list[dict[int, int]]:
        random, machines = self._random, range(len(self._demand))
        return [
            {
                machine: random.randint(*self._seconds)
                for machine in random.choices(machines, self._demand, k=random.randint(1, self._options))
            }
            for _ in range(random.randint(*self._steps))
        ]
