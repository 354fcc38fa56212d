"""One connected machining plant: parts are machined side by side, and then assembled into orders."""

from itertools import permutations
from random import Random
from typing import NamedTuple

from cotakt.v1 import Agent, Break, Mode, Problem, Role, Shift, ShiftPattern, Task
from cotakt_sim.generators import rota

MINUTE, HOUR, DAY = 60, 3600, 86_400
START = int(rota.FIRST_DAY.timestamp()) + 6 * HOUR
WEEKDAYS = rota.WORKING_DAYS[:5]
SHIFTS = {"early": ("06:00", "14:00", "10:00", "10:30"), "late": ("14:00", "22:00", "18:00", "18:30")}
OPEN_SECONDS, ORDER_DAYS = 16 * HOUR, 10
ORDERS, PRODUCTS, FAMILIES = 50, 8, 3  # The first two are for each unit of size.
CASTING, DELIVERY_DAYS = "casting", 2


class WorkCentre(NamedTuple):
    machines: int  # For each unit of size.
    tended_with: str  # The work centres of one name share their operators.
    share: float  # Of the parts, those that visit it.
    changeover: int  # Minutes between products of two families. Within one, it is a third of that.


CENTRES = {
    "sawing": WorkCentre(1, "turning", 0.45, 12),
    "turning": WorkCentre(3, "turning", 0.7, 36),
    "milling": WorkCentre(3, "milling", 0.7, 48),
    "drilling": WorkCentre(1, "milling", 0.35, 18),
    "grinding": WorkCentre(2, "milling", 0.45, 30),
}
# On each shift, for each unit of size.
STAFF = {"turner": ["turning operator"], "miller": ["milling operator", "turning operator"]}
STAFF |= {"inspector": ["inspection", "assembly"], "fitter": ["assembly"]}


class Operation(NamedTuple):
    centre: str
    load_minutes: int
    unit_time: float  # In proportion to the others at its work centre.


class Product(NamedTuple):
    name: str
    family: int
    parts: list[list[Operation]]
    is_cast: bool  # Its first part is made from a bought-in casting.
    assembly_minutes: int  # For each unit.


class WorksOrder(NamedTuple):
    name: str
    product: Product
    quantity: int
    day: int  # The working day on which it is released.


def machining_plant(size: int = 1, seed: int = 0, *, load: float = 0.8, period: int = 0) -> Problem:
    """Two weeks of orders, at about 700 tasks and 19 agents for each unit of `size`.

    An operator loads a machine, which then runs alone, and one hold keeps the machine for both. About one
    order in twelve is optional. There are no hard time limits, so it is always feasible.

    Args:
        load: The share of the busiest machines' two shifts that loading and running take.
        period: Each has other orders, for the same products and machines.
    """
    if size < 1 or not 0.1 <= load <= 2:
        raise ValueError("size must be at least 1, and load 0.1 to 2")
    random = Random(f"machining {size} {seed}")
    problem = Problem(
        name=f"machining-{size}-{seed}",
        start_time={"seconds": START},
        time_zone=rota.ZONE,
        objective={"tardiness": 1, "flow_time": 0.04},
    )
    products = [_product(f"P{number + 1}", random) for number in range(PRODUCTS + 2 * (size - 1))]
    demand = [random.lognormvariate(0, 0.5) for _ in products]
    customers = Random(f"orders {size} {seed} {period}") if period else random
    days = sorted(max(0, customers.randrange(-2, ORDER_DAYS - 1)) for _ in range(ORDERS * size))
    orders = [
        WorksOrder(f"order-{number}", customers.choices(products, demand)[0], customers.randint(4, 30), day)
        for number, day in enumerate(days, 1)
    ]
    _add_agents(problem, size, products, random)
    _add_changeovers(problem, products)
    scales = _unit_seconds(orders, size, load, random)
    for order in orders:
        _add_order(problem, order, scales, customers)
    _add_castings(problem, orders)
    return problem


def _product(name: str, random: Random) -> Product:
    def routing() -> list[Operation]:
        centres = [centre for centre, facts in CENTRES.items() if random.random() < facts.share]
        return [
            Operation(centre, random.randrange(12, 41, 2), random.lognormvariate(0, 0.45))
            for centre in centres or ["milling"]
        ]

    parts = [routing() for _ in range(random.choice([1, 2, 2, 2, 3]))]
    return Product(name, random.randrange(FAMILIES), parts, random.random() < 0.4, random.randint(3, 8))


def _add_agents(problem: Problem, size: int, products: list[Product], random: Random) -> None:
    both = problem.shift_patterns.add(id="both", shifts=[Shift(days=WEEKDAYS, start="06:00", end="22:00")])
    for centre, facts in CENTRES.items():
        for number in range(1, facts.machines * size + 1):
            machine = problem.agents.add(
                id=f"{centre}-{number}", kind=Agent.EQUIPMENT, skills=[centre], shift_pattern=both.id
            )
            if number % 3 == 0:  # An older machine.
                factor = round(random.uniform(1.1, 1.3), 2)
                machine.duration_factors.update({f"{centre} {each.name}": factor for each in products})
    for name, (start, end, pause, resume) in SHIFTS.items():
        shift = Shift(days=WEEKDAYS, start=start, end=end, breaks=[Break(start=pause, end=resume)])
        problem.shift_patterns.append(ShiftPattern(id=name, shifts=[shift]))
        for trade, skills in STAFF.items():
            for number in range(1, size + 1):
                problem.agents.add(
                    id=f"{name}-{trade}-{number}", kind=Agent.HUMAN, skills=skills, shift_pattern=name
                )
    for number in range(1, size + 1):
        problem.agents.add(id=f"cobot-{number}", kind=Agent.ROBOT, skills=["arm"])


def _add_changeovers(problem: Problem, products: list[Product]) -> None:
    """A machine's own changeover is that between families, and listed pairs are within one."""
    for centre, facts in CENTRES.items():
        machines = [agent for agent in problem.agents if centre in agent.skills]
        for machine in machines:
            machine.changeover.seconds = facts.changeover * MINUTE
        for one, other in permutations(products, 2):
            if one.family == other.family:
                problem.changeovers.add(
                    from_type=f"{centre} {one.name}",
                    to_type=f"{centre} {other.name}",
                    duration={"seconds": facts.changeover * MINUTE // 3},
                    agents=[machine.id for machine in machines],
                )


def _unit_seconds(orders: list[WorksOrder], size: int, load: float, random: Random) -> dict[str, float]:
    """By work centre, the seconds of a `unit_time` of 1. Turning or milling is the bottleneck."""
    bottleneck, scales = random.choice(["turning", "milling"]), {}
    for centre, facts in CENTRES.items():
        visits = [
            (order.quantity, step)
            for order in orders
            for part in order.product.parts
            for step in part
            if step.centre == centre
        ]
        share = load * (1 if centre == bottleneck else random.uniform(0.6, 0.9))
        seconds = share * facts.machines * size * ORDER_DAYS * OPEN_SECONDS
        running = max(seconds / 2, seconds - MINUTE * sum(step.load_minutes for _, step in visits))
        units = sum(quantity * step.unit_time for quantity, step in visits)
        scales[centre] = min(running / max(units, 1), 20 * MINUTE)
    return scales


def _add_order(problem: Problem, order: WorksOrder, scales: dict[str, float], random: Random) -> None:
    product, first = order.product, len(problem.tasks)
    ends = [_add_part(problem, order, number, scales) for number in range(len(product.parts))]
    alone = Mode(unit_duration={"seconds": product.assembly_minutes * MINUTE}, crew=[Role(skill="assembly")])
    helped = Mode(
        unit_duration={"seconds": product.assembly_minutes * 40}, crew=[*alone.crew, Role(skill="arm")]
    )
    last = _add_task(problem, order, "assemble", "assembly", [alone, helped], [name for name, _ in ends])
    last.pausable, last.weight = True, random.choice([1, 1, 1, 2, 4])
    work = max(seconds for _, seconds in ends) + order.quantity * alone.unit_duration.seconds
    due_day = order.day + int(work * random.uniform(1.3, 3) / OPEN_SECONDS + random.random())
    last.due_time.seconds = _opening(due_day) + OPEN_SECONDS
    if product.is_cast:
        problem.tasks[first].modes[0].consumes[CASTING] = order.quantity
    if random.random() < 1 / 12:
        problem.jobs.add(id=order.name, skip_cost=round(last.weight * random.uniform(8, 48)) * HOUR)


def _add_part(problem: Problem, order: WorksOrder, number: int, scales: dict[str, float]) -> tuple[str, int]:
    """Adds one part's operations and its inspection. Returns the last task's id, and the seconds of work."""
    before, seconds = list[str](), 0
    for centre, minutes, unit_time in order.product.parts[number]:
        step, kind = f"part-{number + 1}/{centre}", f"{centre} {order.product.name}"
        machine, operator = Role(hold=f"{order.name}/{step}"), f"{CENTRES[centre].tended_with} operator"
        loading = Mode(duration={"seconds": minutes * MINUTE}, crew=[machine, Role(skill=operator)])
        running = Mode(unit_duration={"seconds": max(1, round(unit_time * scales[centre]))}, crew=[machine])
        load = _add_task(problem, order, f"{step}/load", kind, [loading], before)
        run = _add_task(problem, order, f"{step}/run", kind, [running], [load.id])
        run.pausable, before = True, [run.id]
        problem.holds.add(id=machine.hold, skill=centre, first=load.id, last=run.id)
        seconds += loading.duration.seconds + order.quantity * running.unit_duration.seconds
    checking = Mode(
        duration={"seconds": 10 * MINUTE}, unit_duration={"seconds": 40}, crew=[Role(skill="inspection")]
    )
    return _add_task(
        problem, order, f"part-{number + 1}/inspect", "inspection", [checking], before
    ).id, seconds


def _add_task(
    problem: Problem, order: WorksOrder, step: str, kind: str, modes: list[Mode], after: list[str]
) -> Task:
    task = problem.tasks.add(id=f"{order.name}/{step}", job=order.name, type=kind, modes=modes)
    if modes[0].HasField("unit_duration"):
        task.quantity = order.quantity
    task.release_time.seconds = _opening(order.day)
    for before in after:
        problem.links.add(before=before, after=task.id)
    return task


def _add_castings(problem: Problem, orders: list[WorksOrder]) -> None:
    """Every other day a lorry brings what the orders up to that day need, so the next day's have to wait."""
    castings, supplied = problem.materials.add(id=CASTING), 0
    for day in range(0, ORDER_DAYS + 1, DELIVERY_DAYS):
        needed = sum(order.quantity for order in orders if order.product.is_cast and order.day <= day)
        if not day:
            castings.stock = needed
        elif needed > supplied:
            castings.deliveries.add(time={"seconds": _opening(day) + 2 * HOUR}, amount=needed - supplied)
        supplied = needed


def _opening(working_day: int) -> int:
    """The clocks do not change in these weeks."""
    weeks, day = divmod(working_day, len(WEEKDAYS))
    return START + (7 * weeks + day) * DAY
