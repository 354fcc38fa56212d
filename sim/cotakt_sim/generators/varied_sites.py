"""Sites drawn at random, so that what is trained on them cannot lean on any one layout or objective."""

from collections import defaultdict
from random import Random

from cotakt.v1 import Agent, Objective, Problem, Task
from cotakt_sim.generators.blueprints import FACTORY, HOSPITAL, Blueprint, ModeTemplate, Staff, Station, Step
from cotakt_sim.generators.generation import generate

GENERAL = "general"  # The skill that every person has.


def varied_site(tasks: int, seed: int) -> Problem:
    """A factory, a hospital or a site of no real kind. Some have tight deadlines, or are in mid-shift."""
    random = Random(f"site {seed}")
    base = random.choice([FACTORY, HOSPITAL, _any_blueprint(random), _any_blueprint(random)])
    units = random.choice([1, 1, 1, 2]) if tasks < 200 else round(tasks / random.uniform(100, 350))
    size = random.uniform(3.5, 22) if tasks < 200 else random.uniform(12, 22)
    blueprint = _resized(base, tasks / units / size, random)
    kind = random.random()
    problem = generate(
        blueprint,
        tasks,
        seed,
        tasks_per_agent=max(1, tasks / units / len(blueprint.staff)),
        shared=random.random() < 0.5,
        all_rules=kind < 0.12,
        deadline_share=0.2 * (kind > 0.88),
    ).problem
    if 0.12 <= kind <= 0.88:  # The others have limits that were planted around one plan.
        _vary_demand(problem, random)
    _draw_objective(problem.objective, len({task.job for task in problem.tasks}), random)
    if random.random() < 0.2:
        _add_learnt_paces(problem, random)
    return problem


def _any_blueprint(random: Random) -> Blueprint:
    trades = [f"trade{number}" for number in range(random.randint(1, 3))]
    tools = [f"tool{number}" for number in range(random.randint(1, 2))]
    staff = [
        Staff(trade, (GENERAL, trade), speed=random.uniform(1, 1.5), roams=random.random() < 0.3)
        for trade in [*trades, *random.choices(trades, k=3 - len(trades))]
    ]
    staff += [
        Staff(
            tool,
            (tool,),
            False,
            random.choice([0, 0.5, 1]),
            random.choice([0, 30, 120]),
            random.random() < 0.3,
        )
        for tool in tools
    ]
    stations = [
        Station(f"station{number}", random.choice([0, 0, 1, 1, 2, 3]), central=random.random() < 0.15)
        for number in range(random.randint(3, 5))
    ]
    stations += [Station(f"area{number}", places=random.randint(1, 8)) for number in range(3)]
    steps: list[Step] = []
    for number in range(random.randint(4, 9)):
        shortest, before = random.uniform(2, 10), [step.name for step in steps]
        after = before[-2:] if len(steps) > 2 and steps[-1].after == steps[-2].after else before[-1:]
        forks = len(steps) > 1 and len(after) == 1 and random.random() < 0.3
        step = Step(
            f"step{number}",
            random.choice(stations).name,
            (shortest, shortest * random.uniform(1.3, 3)),
            _any_modes(random, trades, tools),
            steps[-1].after if forks else tuple(after),
            chance=random.choice([1, 1, 0.8, 0.5]) if steps else 1,
            rest=random.choice([0, 0, 0, 0, 300, 900]),
            perishable=random.random() < 0.2,
            pausable=random.random() < 0.2,
        )
        steps.append(step)
    return Blueprint("site", "unit", "job", tuple(staff), tuple(stations), tuple(steps), "close", trades[0])


def _any_modes(random: Random, trades: list[str], tools: list[str]) -> tuple[ModeTemplate, ...]:
    person, tool = random.choice([GENERAL, *trades]), random.choice(tools)
    alone, robotic = ModeTemplate((person,), strain=0.2), ModeTemplate((tool,), random.uniform(0.8, 1.7))
    together = ModeTemplate((person, tool), random.uniform(0.5, 0.9), 0.1)
    pair = ModeTemplate(
        tuple(trades[:2]) if len(trades) > 1 and random.random() < 0.5 else (GENERAL, GENERAL), 0.9, 0.4
    )
    choices = [alone], [alone], [alone], [robotic], [together], [pair], [alone, robotic], [together, pair]
    return tuple(random.choice([*choices, [alone, robotic, together]]))


def _resized(blueprint: Blueprint, agents: float, random: Random) -> Blueprint:
    """With about this many agents in a unit, and other lengths of work and rates of arrival."""
    growth, stretch = max(1.0, agents / len(blueprint.staff)), random.uniform(0.7, 2.2)
    staff = [
        each._replace(name=f"{each.name}-{number}-{copy}")
        for number, each in enumerate(blueprint.staff)
        for copy in range(int(growth + random.random()))
    ]
    stations = [each._replace(capacity=round(each.capacity * growth)) for each in blueprint.stations]
    steps = [
        each._replace(minutes=(each.minutes[0] * stretch, each.minutes[1] * stretch))
        for each in blueprint.steps
    ]
    work = sum(30 * sum(step.minutes) * step.chance * len(step.modes[0].skills) for step in steps)
    return blueprint._replace(
        staff=tuple(staff),
        stations=tuple(stations),
        steps=tuple(steps),
        arrival=work / len(staff) * random.choice([0.05, 0.4, 0.7, 0.85, 1.0, 1.15, 1.3]),
        allowance=random.uniform(1.5, 4),
    )


def _vary_demand(problem: Problem, random: Random) -> None:
    """Arrivals in bunches, jobs that must be seen to soon, and waiting limits that are set by policy."""
    jobs: defaultdict[str, list[Task]] = defaultdict(list)
    for task in problem.tasks:
        jobs[task.job].append(task)
    releases = [tasks[0].release_time.seconds for tasks in jobs.values()]
    bunched, seen_soon, by_urgency = (random.random() < 0.5 for _ in range(3))
    for tasks in jobs.values():
        first, last = tasks[0], tasks[-1]
        allowed = last.due_time.seconds - first.release_time.seconds
        allowed = round(allowed * (1.2 * last.weight**-0.4 if by_urgency else 1))
        if bunched:
            first.release_time.seconds = random.choice(releases) + random.randrange(600)
        if seen_soon:
            first.due_time.seconds = first.release_time.seconds + round(allowed * random.uniform(0.15, 0.5))
            first.weight = last.weight
        last.due_time.seconds = first.release_time.seconds + allowed
    if bunched or random.random() < 0.5:
        limit = random.randint(600, 2400)
        for link in problem.links:
            if link.HasField("max_gap"):
                link.max_gap.seconds = max(link.max_gap.seconds, link.min_gap.seconds + limit)


def _draw_objective(objective: Objective, jobs: int, random: Random) -> None:
    objective.makespan = random.choice([1, 1, 1, 1, 0.2, 0])
    objective.tardiness = random.choice([2, 4, 8, 8, 16, 30]) / jobs
    objective.flow_time = random.choice([0, 0, 0, 0, 1, 4]) / jobs if objective.makespan else 1 / jobs
    objective.travel = random.choice([0, 0, 0, 0, 1, 5]) / jobs
    objective.imbalance = random.choice([0] * 7 + [0.3])


def _add_learnt_paces(problem: Problem, random: Random) -> None:
    """As a history would give them: each person's own factor, with doubt about it and something to learn."""
    people = [(agent, random.random()) for agent in problem.agents if agent.kind == Agent.HUMAN]
    for task in problem.tasks:
        skills = {role.skill for mode in task.modes for role in mode.crew}
        for person, novice in () if task.paces else people:
            if not skills.isdisjoint(person.skills):
                factor = person.duration_factors.get(task.type, 1.0)
                task.paces.add(
                    agent=person.id, factor=factor, spread=0.08 + 0.3 * novice, learning=20 * novice**3
                )
    problem.objective.exploration = random.choice([0, 0, 0.3, 2])
    problem.plain_plan = True  # Its plans are compared by their planned costs.
