"""Tiny random problems in which tasks with several modes compete for one or two agents."""

from itertools import combinations, permutations

from cotakt.v1 import Link
from tests.support.builder import SECOND, human, link, mode, problem, skill, task

TYPES = "xyz"
PLACES = [{"id": name, "x": x} for name, x in [("p", 0), ("q", 2), ("r", 5)]]


def choice_of_modes(random):
    """Four tasks with little but releases and due times, so that their order and modes decide the cost."""
    agents = [human(f"a{number}", "cut") for number in range(random.choice([1, 1, 1, 2]))]
    bench = random.choice([0, 0, 0, 1, 3])

    def way():
        crew = [] if bench and random.random() < 0.7 else [skill("cut")]
        return mode(
            _seconds(random, 1, 12), *crew, resources={"bench": random.randint(1, bench)} if bench else {}
        )

    tasks = [_task(random, name, [way() for _ in range(random.randint(1, 3))]) for name in "ABCD"]
    links = [link("A", "B", max_gap=0)] if random.random() < 0.15 else []
    return problem(agents, tasks, links, resources=[{"id": "bench", "capacity": bench or 1}])


def set_ups(random):
    """Changeovers among breaks, and tasks of no length at locations."""
    places = PLACES if random.random() < 0.75 else []
    agents = [_setter(random, f"a{number}", places) for number in range(random.randint(1, 2))]

    def way():
        crew = skill("cut", len(agents) if random.random() < 0.3 else 1)
        return mode(_seconds(random, 1, 4) * (random.random() < 0.6), crew)

    names = "ABCD"[: random.randint(3, 4)]
    tasks = [_task(random, name, [way() for _ in range(random.randint(1, 2))]) for name in names]
    if random.random() < 0.25:
        done = {"agents": ["a0"], "start_time": -6 * SECOND, "end_time": _seconds(random, -6, 2)}
        tasks.append(task("S", SECOND, "a0", progress=done))
    for each in tasks:
        each.type, each.pausable = random.choice(TYPES), random.random() < 0.4
        each.location = random.choice(places)["id"] if places else ""
    links = [
        link(*pair, max_gap=random.choice([None, None, 0]), kind=random.choice([None, Link.START_TO_START]))
        for pair in combinations(random.sample(names, len(names)), 2)
        if random.random() < 0.15
    ]
    changeovers = [
        {"from_type": one, "to_type": other, "duration": _seconds(random, 0, 5)}
        for one, other in permutations(TYPES, 2)
        if random.random() < 0.3
    ]
    objective = random.choice([{}, {}, {"makespan": 1, "travel": 2}, {"flow_time": 1}])
    return problem(agents, tasks, links, locations=places, changeovers=changeovers, objective=objective)


def _setter(random, name, places):
    edges = [edge * SECOND for edge in sorted(random.sample(range(-8, 30), 5))]
    hours = [(edges[0], edges[1]), (edges[2], edges[3]), (edges[4], random.choice([0.55, 2]))]
    return human(
        name,
        "cut",
        availability=hours if random.random() < 0.75 else [],
        changeover=random.choice([0, _seconds(random, 1, 6)]),
        speed=random.choice([0, 1, 1]),
        location=random.choice(places)["id"] if places else None,
    )


def _task(random, name, modes):
    return task(
        name,
        *modes,
        release_time=_seconds(random, 0, 12) if random.random() < 0.3 else None,
        due_time=_seconds(random, -1, 15) if random.random() < 0.5 else None,
        deadline=_seconds(random, 5, 30) if random.random() < 0.1 else None,
        weight=random.choice([1, 3]),
    )


def _seconds(random, least, most):
    return random.randint(least, most) * SECOND
