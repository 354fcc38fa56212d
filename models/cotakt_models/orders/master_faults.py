"""Checks items, routings, bills of materials and work centres."""

import math
from collections.abc import Iterable
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from cotakt.v1 import Agent, BillLine, Item, RoutingStep, WorkCentre
from cotakt_models.orders.catalogue import FAILURE_FIELDS, MOST_MACHINES, Catalogue
from cotakt_models.orders.routings import Operation, Routing
from cotakt_models.validation.audit import Audit, Ids
from cotakt_models.validation.limits import MAX_AMOUNT, MAX_SEATS, MAX_SKIP_COST, MAX_WEIGHT
from cotakt_models.validation.suggestions import Suggester, quote

MOST_STEPS, MOST_LEVELS = 5000, 30  # Of one item, with its components.
_HIGHEST = {"skip_cost": MAX_SKIP_COST, "priority": MAX_WEIGHT}
_OF_AN_ALTERNATIVE = frozenset(
    {"routing", "id", "name", "work_centre", "crew", "resources", "cost", "unit_cost"}
    | {"setup_time", "duration", "run_time", "run_quantity"}
)


def check_values(audit: Audit, row: Any) -> None:
    """Checks the numbers, durations and instants of a row of any table."""
    for field, value in row.ListFields():
        name, kind = field.name, field.message_type and field.message_type.name
        if isinstance(value, int | float):
            audit.number(name, value, 0, _HIGHEST.get(name, MAX_AMOUNT))
        elif kind == "Duration":
            audit.duration(name, value)
        elif kind == "Timestamp":
            audit.instant(name, value, any_past=True, any_future=name != "start_time")


class Names:
    """The ids that rows may refer to."""

    def __init__(self, catalogue: Catalogue, audit: Audit) -> None:
        self._catalogue, self._unread = catalogue, audit.unread

    def _ids(self, name: str, known: Iterable[str], *tables: str) -> Ids:
        return Ids(name, dict.fromkeys(known), incomplete=any(map(self._unread.inside, tables)))

    @cached_property
    def items(self) -> Ids:
        return self._ids("items", self._catalogue.items, "items", "steps")

    @cached_property
    def routings(self) -> Ids:
        return self._ids("routings", self._catalogue.routings, "steps")

    @cached_property
    def machines(self) -> Ids:
        catalogue = self._catalogue
        return self._ids("agents", [*catalogue.skills, *catalogue.places], "agents", "work_centres")

    @cached_property
    def centres(self) -> Ids:
        known = [*self._catalogue.centres, *self.machines.known]
        return self._ids("work_centres", known, "agents", "resources", "work_centres")


def check_step_id(audit: Audit, field: str, name: str, steps: Iterable[str], whose: str) -> None:
    if name not in (known := list(steps)) and not audit.unread.inside("steps"):
        advice = Suggester(known).advice(name, f"it has {', '.join(map(quote, known[:10])) or 'none'}")
        audit.refuse(field, f"{whose} has no step {quote(name)}; {advice}")


class MasterChecks:
    def __init__(self, catalogue: Catalogue, audit: Audit) -> None:
        self._catalogue, self._audit, self._names = catalogue, audit, Names(catalogue, audit)

    def check(self) -> None:
        audit, problem = self._audit, self._catalogue.problem
        audit.unique("items", problem.items)
        audit.unique("work_centres", problem.work_centres)
        audit.each("items", problem.items, self._check_item)
        audit.each("work_centres", problem.work_centres, self._check_centre)
        audit.each("steps", problem.steps, self._check_row)
        audit.each("bill_lines", problem.bill_lines, self._check_line)
        audit.duration("repeat_horizon", problem.repeat_horizon)
        for routing in self._catalogue.routings.values():
            for position, operation in enumerate(routing.operations):
                known = len(audit.faults)
                self._check_operation(routing, position, operation)
                audit.place(f"steps[{operation.rows[0]}]", known)
                self._check_alternatives(operation)
        if not audit.faults and not audit.unread:
            self._check_levels()

    def _check_item(self, audit: Audit, item: Item) -> None:
        audit.choice("supply", item.supply, Item.Supply)
        if item.routing:
            audit.reference("routing", item.routing, self._names.routings)
        elif item.supply == Item.TO_ORDER and item.id not in self._catalogue.routings:
            audit.reference("routing", "", self._names.routings)

    @cached_property
    def _people(self) -> dict[str, str]:
        """By skill, a person who has it and is not in a work centre of that name."""
        catalogue = self._catalogue
        people = [each.id for each in catalogue.problem.agents if each.kind == Agent.HUMAN]
        own = {
            each.id: {*each.skills, *(c.skill for c in each.certificates)}
            for each in catalogue.problem.agents
        }
        return {s: name for name in people for s in own[name] if name not in catalogue.machines.get(s, ())}

    def _check_centre(self, audit: Audit, centre: WorkCentre) -> None:
        check_values(audit, centre)
        catalogue, machines = self._catalogue, self._catalogue.machines[centre.id]
        if centre.HasField("count") and centre.machines and centre.count != len(centre.machines):
            audit.refuse("count", f"is {centre.count}, but {len(centre.machines)} are listed; leave it out")
        elif centre.HasField("count") and centre.count >= 0:
            audit.number("count", centre.count, 1, MOST_MACHINES)
        if "" in machines or len(set(machines)) < len(machines):
            audit.refuse("machines", "must be ids that differ and are not empty")
        if person := self._people.get(centre.id):
            cause = f"{quote(centre.id)} is also a skill of {quote(person)}, who would be taken for a machine"
            audit.refuse("id", f"{cause}; rename the work centre or the skill")
        if centre.shift_pattern:
            audit.reference("shift_pattern", centre.shift_pattern, audit.shift_patterns)
        if centre.location:
            audit.reference("location", centre.location, audit.locations)
        if not (centre.batch_capacity > 0 or catalogue.batch_machines(centre.id)):
            for name in filter(audit.resources.known.__contains__, machines):
                audit.refuse("machines", f"{quote(name)} is a resource; name it in the steps' resources")
            return
        for name in machines:
            if name not in catalogue.places or name in audit.agents.known or name in self._unbatched:
                audit.refuse("machines", f"{quote(name)} is not a resource that works in batches; rename it")
        for field in ("changeover",) * centre.HasField("changeover") + ("setter",) * bool(centre.setter):
            audit.refuse(field, "is not for a centre that works in batches; use the steps' set-up time")
        for field in filter(centre.HasField, FAILURE_FIELDS):
            audit.refuse(field, "is not for a centre that works in batches; leave it out")

    @cached_property
    def _unbatched(self) -> set[str]:
        return {each.id for each in self._catalogue.problem.resources if not each.batch}

    def _check_row(self, audit: Audit, step: RoutingStep) -> None:
        check_values(audit, step)
        for field in "routing", "id":
            if not getattr(step, field):
                audit.refuse(field, "is missing; each step has a routing and an id")
        if step.work_centre:
            audit.reference("work_centre", step.work_centre, self._names.centres)
        if step.HasField("run_quantity") and not step.run_quantity:
            audit.refuse("run_quantity", "is 0; give the units that the run time is for")
        for skill in sorted(step.crew):
            audit.number(f"crew[{quote(skill)}]", step.crew[skill], 1, MAX_SEATS)
            if skill == step.work_centre or skill in step.resources or not skill:
                audit.refuse("crew", f"{quote(skill)} must be a skill, and not its work centre or a resource")
        for name in sorted(step.resources):
            audit.number(f"resources[{quote(name)}]", step.resources[name])
            audit.reference(f"resources[{quote(name)}]", name, audit.resources)

    def _check_operation(self, routing: Routing, position: int, operation: Operation) -> None:
        audit, step, whose = self._audit, operation.step, f"the routing {quote(routing.id)}"
        if step.scrap_rate >= 1:
            audit.refuse(
                "scrap_rate", f"{step.scrap_rate:g} leaves nothing; give a share, such as 0.03 for 3%"
            )
        if step.location or (audit.locations.known and not self._catalogue.locations.get(step.work_centre)):
            audit.reference("location", step.location, audit.locations)
        if step.wait_pattern:
            audit.reference("wait_pattern", step.wait_pattern, audit.shift_patterns)
        if step.transfer_quantity and (step.wait_pattern or step.HasField("max_wait")):
            audit.refuse("transfer_quantity", "cannot go with a longest wait or a wait pattern; remove one")
        for name in step.after:
            check_step_id(audit, "after", name, routing.positions, whose)
            if routing.positions.get(name, -1) >= position:
                audit.refuse(
                    "after", f"{quote(name)} is not an earlier step; list each after those it follows"
                )
        for skill in step.continuity:
            if skill not in step.crew:
                audit.refuse("continuity", f"{quote(skill)} is not a skill of its crew; add it there")
        self._check_keeping(routing.operations[position + 1 :], operation)

    def _check_keeping(self, later: Iterable[Operation], operation: Operation) -> None:
        audit, step = self._audit, operation.step
        is_batch = any(self._catalogue.batch_machines(each.work_centre) for each in operation.alternatives)
        if step.units_per_place and not is_batch:
            audit.refuse("units_per_place", "is only for a work centre that has a batch capacity")
        for field in "interruptible", "handover":
            if is_batch and getattr(step, field):
                audit.refuse(field, "is not for work in batches; make loading a step of its own")
        for name in step.keep:
            if name not in operation.needs:
                advice = Suggester(operation.needs).advice(
                    name, "name its work centre, a skill or a resource"
                )
                audit.refuse("keep", f"{quote(name)} is not needed by every way to do the step; {advice}")
            elif not any(name in each.needs for each in later) and not audit.unread.inside("steps"):
                cause = f"no later step needs {quote(name)} in every way to do it"
                audit.refuse("keep", f"{cause}; to keep a machine until the next step starts, use blocking")
        keeping = {"keep": step.work_centre in step.keep, "blocking": step.blocking}
        for field, keeps in (keeping | {"setup_skill": bool(step.setup_skill)}).items():
            if keeps and is_batch:
                audit.refuse(
                    field, "would keep a machine that works in batches, which orders share; remove it"
                )
            elif keeps and len({each.work_centre for each in operation.alternatives}) > 1 and field != "keep":
                cause = "keeps a machine, so the step's alternatives must be at one work centre"
                audit.refuse(field, f"{cause}; list all their machines in one")
        if step.blocking and not step.work_centre:
            audit.refuse("blocking", "needs a work centre, whose machine is kept")

    def _check_alternatives(self, operation: Operation) -> None:
        first = operation.step
        for row, step in zip(operation.rows[1:], operation.alternatives[1:], strict=True):
            for field, value in step.ListFields():
                if field.name not in _OF_AN_ALTERNATIVE and value != getattr(first, field.name):
                    cause = (
                        f"differs from that of steps[{operation.rows[0]}], to which this is an alternative"
                    )
                    self._audit.refuse(f"steps[{row}].{field.name}", f"{cause}; give it there alone")

    def _check_line(self, audit: Audit, line: BillLine) -> None:
        check_values(audit, line)
        audit.reference("component", line.component, self._names.items)
        is_known = audit.reference("item", line.item, self._names.items)
        if (
            is_known
            and line.step
            and (routing := self._catalogue.routing_of(self._catalogue.items[line.item]))
        ):
            check_step_id(audit, "step", line.step, routing.positions, f"the routing {quote(routing.id)}")

    def _check_levels(self) -> None:
        """What is made to order must not be made of itself, or of more than can be planned."""
        catalogue, rows = self._catalogue, dict[str, dict[str, int]]()
        for row, line in enumerate(catalogue.problem.bill_lines):
            if catalogue.items[line.component].supply == Item.TO_ORDER:
                rows.setdefault(line.item, {})[line.component] = row
        try:
            ordered = list(TopologicalSorter(rows).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
            cause = (
                f"closes the cycle {' -> '.join(map(quote, cycle[:MOST_LEVELS]))}; remove one of its lines"
            )
            self._audit.refuse(f"bill_lines[{rows[cycle[0]][cycle[1]]}]", cause)
            return
        sizes, levels = dict[str, float](), dict[str, int]()
        for name in ordered:
            routing, parts = catalogue.routing_of(catalogue.items[name]), rows.get(name, {})
            sizes[name] = math.fsum(sizes[part] for part in parts) + (
                len(routing.operations) if routing else 0
            )
            levels[name] = 1 + max((levels[part] for part in parts), default=0)
            if parts and (sizes[name] > MOST_STEPS or levels[name] > MOST_LEVELS):
                cause = (
                    f"{quote(name)} would have over {MOST_STEPS:,} steps or {MOST_LEVELS} levels in one order"
                )
                self._audit.refuse(
                    f"bill_lines[{min(parts.values())}]", f"{cause}; make some parts for stock"
                )
                return
