"""A problem's items, routings, bills of materials and work centres, by id."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo

from cotakt.v1 import Agent, BillLine, Item, Order, Problem, WorkCentre
from cotakt_models.defaults import capacity_of
from cotakt_models.orders.routings import Routing, routings_of
from cotakt_models.orders.tables import has_orders, without_tables
from cotakt_models.validation.staffing import skills_of

FAILURE_FIELDS = "time_between_failures", "time_to_repair"
MOST_MACHINES = 1000


class Component(NamedTuple):
    """What an item takes of another for each unit."""

    item: Item
    quantity: float
    position: int  # In the routing, of the step that takes it.


class Catalogue:
    """It can be made of tables that have faults, but only the checks may then use it.

    `site` has the agents and resources, if they are no longer as the `problem` has them.
    """

    def __init__(self, problem: Problem, site: Problem | None = None) -> None:
        self._site = site or problem
        self.problem, self.routings = problem, routings_of(problem.steps)
        self.items = {name: Item(id=name) for name in self.routings} | {
            each.id: each for each in problem.items
        }
        self.centres = {each.id: each for each in problem.work_centres}
        self.machines = {name: machines_of(each) for name, each in self.centres.items()}
        self.bills = defaultdict[str, list[BillLine]](list)
        for line in problem.bill_lines:
            self.bills[line.item].append(line)
        # The items that are materials. Keeping count of the others would only slow the search.
        self.stocked = {line.component for line in problem.bill_lines} - {
            each.id for each in problem.items if each.supply in (Item.TO_ORDER, Item.UNLIMITED)
        }
        self.places = {  # By batch machine.
            machine: each.batch_capacity
            for name, each in self.centres.items()
            for machine in (self.machines[name] if each.batch_capacity > 0 else ())
        } | {each.id: capacity_of(each) for each in self._site.resources if each.batch}
        # By work centre or machine. A machine's own centre comes first.
        self.locations = {
            machine: each.location
            for name, each in reversed(self.centres.items())
            for machine in self.machines[name]
        } | {name: each.location for name, each in self.centres.items()}

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.problem.time_zone or "UTC")

    @cached_property
    def skills(self) -> dict[str, set[str]]:
        """By agent. Those of a machine include its work centres."""
        skills = {each.id: skills_of(each) for each in self._site.agents}
        for name, machines in self.machines.items():
            for machine in machines:
                skills.setdefault(machine, set()).add(name)
        return skills

    @cached_property
    def made_items(self) -> list[str]:
        """The listed items that have a routing."""
        return sorted(each.id for each in self.problem.items if self.routing_of(each))

    def routing_of(self, made: Order | Item) -> Routing | None:
        if isinstance(made, Item):
            return self.routings.get(made.routing or made.id)
        if made.routing:
            return self.routings.get(made.routing)
        return self.routing_of(self.items[made.item]) if made.item in self.items else None

    def components(self, item: str, routing: Routing) -> list[Component]:
        return [
            Component(
                self.items[line.component],
                line.quantity if line.HasField("quantity") else 1.0,
                routing.positions.get(line.step, 0),
            )
            for line in self.bills.get(item, ())
        ]

    def batch_machines(self, centre: str) -> list[str]:
        """Those of a work centre, or the one that is named, if they work in batches."""
        return [name for name in self.machines.get(centre, [centre]) if name in self.places]


def machines_of(centre: WorkCentre) -> list[str]:
    """The ids of a work centre's agents, or of its resources if it works in batches."""
    if centre.machines or centre.count <= 1:
        return centre.machines[:] or [centre.id]
    return [f"{centre.id} {number}" for number in range(1, min(centre.count, MOST_MACHINES) + 1)]


def with_machines(definition: Problem) -> Problem:
    """A problem that has no orders, with its work centres' machines in place of its tables, if it has any."""
    if not has_orders(definition):
        return definition
    add_machines(plain := without_tables(definition), definition)
    return plain


def add_machines(plain: Problem, problem: Problem) -> dict[str, int]:
    """Gives `plain` the machines of the problem's work centres. Returns each new path's row of a centre."""
    agents, rows = {each.id: each for each in plain.agents}, {}
    resources = {each.id for each in plain.resources}
    for row, centre in enumerate(problem.work_centres):
        shared = {name: getattr(centre, name) for name in ("shift_pattern", "location", "hourly_cost")}
        for name in machines_of(centre):
            if centre.batch_capacity > 0 or name in resources:
                if name not in resources:
                    rows[f"resources[{len(plain.resources)}]"] = row
                    plain.resources.add(id=name, capacity=centre.batch_capacity, batch=True, **shared)
                    resources.add(name)
                continue
            if name not in agents:
                rows[f"agents[{len(plain.agents)}]"] = row
                agents[name] = plain.agents.add(id=name, kind=Agent.EQUIPMENT, setter=centre.setter, **shared)
                for field in filter(centre.HasField, ("changeover", *FAILURE_FIELDS)):
                    getattr(agents[name], field).CopyFrom(getattr(centre, field))
            if centre.id not in skills_of(agents[name]):
                agents[name].skills.append(centre.id)
    return rows
