"""One request as arrays: the problem with what is frozen, the plan in hand, and the plan to start from."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from cotakt_models.indexed import Placement, differences
from cotakt_models.instance import NEVER, NONE, Instance, Plan, Table, tables
from cotakt_models.instance.activities import activity_rows, enter_lists
from cotakt_models.instance.plan import compiled_modes
from cotakt_models.replans import SOON, Replan
from cotakt_scheduler.solving.resident.compiled_problem import LAST_TURN, CompiledProblem, narrow_holds
from cotakt_scheduler.solving.search.general.solutions import previous_plan
from cotakt_scheduler.solving.search.ranges import component_labels, expand
from cotakt_scheduler.solving.search.waiting_limits import missed_limits

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Situation:
    """It is valid until `compiled` changes."""

    def __init__(self, compiled: CompiledProblem, request: Replan) -> None:
        self.problem, self.request, self._compiled = compiled.problem, request, compiled
        frozen = [compiled.task_slots[name] for name in request.frozen.crews if name in self.problem.tasks]
        instance, ends, self._task_slots, self._hold_slots = compiled.gathered(frozen)
        self._task_numbers, self._hold_numbers = _inverse(self._task_slots), _inverse(self._hold_slots)
        self.instance = instance = self._frozen(instance)
        self.waiting = ~instance.tasks["started"]
        self.previous = previous_plan(instance)
        self.previous.end[:], self.previous.holder[:] = ends, instance.holds["previous_agent"]
        self.guide = self._guided() if request.guide or request.guide_holders else self.previous
        for plan in self.previous, self.guide:
            has_place = np.bincount(instance.tasks["job"], plan.mode != NONE, len(plan.skipped)) > 0
            plan.skipped[:] = np.isfinite(instance.skip_costs) & ~has_place
            links = instance.skip_links
            while (is_needed := plan.skipped[links["job"]] & ~plan.skipped[links["dependant"]]).any():
                plan.skipped[links["job"][is_needed]] = False

    def numbers(self, names: Iterable[str]) -> Table:
        """Of those among these tasks that the problem has."""
        slots = [self._compiled.task_slots[name] for name in names if name in self.problem.tasks]
        numbers: Table = self._task_numbers[slots]
        return numbers

    def marked(self, names: Iterable[str]) -> Table:
        flags = np.zeros(len(self.waiting), bool)
        flags[self.numbers(names)] = True
        return flags

    def task_names(self, numbers: Table) -> list[str]:
        return [self._compiled.task_slots.names[slot] for slot in self._task_slots[numbers].tolist()]

    def hold_names(self, numbers: Table) -> list[str]:
        return [self._compiled.hold_slots.names[slot] for slot in self._hold_slots[numbers].tolist()]

    @cached_property
    def seat_tasks(self) -> Table:
        """The task of each seat in a plan's crews."""
        return expand(self.instance.tasks["crew_from"], self.instance.tasks["crew_to"])[0]

    @cached_property
    def activity_tasks(self) -> Table:
        """The task of each row in a plan's activities."""
        return expand(self.instance.tasks["activities_from"], self.instance.tasks["activities_to"])[0]

    def has_other_crew(self, plan: Plan, other: Plan) -> Table:
        """For each task, whether any seat differs."""
        differs = np.zeros(len(self.waiting), bool)
        differs[self.seat_tasks[plan.crew != other.crew]] = True
        return differs

    @cached_property
    def soon(self) -> Table:
        """The tasks that were to start within `SOON`."""
        is_soon = (self.previous.start < SOON) | self.marked(self.request.were_soon)
        soon: Table = (self.previous.mode != NONE) & is_soon
        return soon

    def reassigns_too_many(self, plan: Plan) -> bool:
        changed = self.soon & (plan.mode != NONE) & self.has_other_crew(plan, self.previous)
        return (most := self.request.most_reassigned) is not None and bool(changed.sum() > most)

    def differs(self, plan: Plan, other: Plan) -> Table:
        """For each waiting task, whether its place is another."""
        moved = (plan.start != other.start) | (plan.end != other.end) | self.has_other_crew(plan, other)
        if len(plan.activities):
            moved |= self._activity_hashes(plan) != self._activity_hashes(other)
        differs: Table = self.waiting & ((plan.mode != other.mode) | (moved & (plan.mode != NONE)))
        return differs

    def _activity_hashes(self, plan: Plan) -> Table:
        """For each task, a sum that does not depend on the order of its rows."""
        used = np.flatnonzero(plan.activities["kind"])
        rows, mixed = plan.activities[used], np.zeros(len(used), np.uint64)
        for field in tables.ACTIVITY.names or ():
            mixed = (mixed ^ (mixed >> 29) ^ rows[field].astype(np.uint64)) * _HASH_MULTIPLIER
        hashes = np.zeros(len(self.waiting), np.uint64)
        np.add.at(hashes, self.activity_tasks[used], mixed)
        return hashes

    def blended(self, plan: Plan, other: Plan, tasks: Table) -> Plan:
        """`plan`, with the marked tasks, their holds and their jobs as in `other`."""
        instance = self.instance
        jobs = np.bincount(instance.tasks["job"], tasks, len(plan.skipped)) > 0
        marks = tasks, tasks[self.seat_tasks], tasks, tasks, tasks, tasks[instance.holds["first"]], jobs
        activities, rows = plan.activities.copy(), tasks[self.activity_tasks]
        activities[rows] = other.activities[rows]
        return Plan._make([*map(np.where, marks, other, plan), activities])

    def sound_in_guide(self) -> Table:
        """The tasks whose hard limits the guide keeps, and those whose pins or gaps the news is about.

        A limit that was missed before is not among them, or every later repair would search for its sake.
        """
        tasks, guide, is_news = self.instance.tasks, self.guide, self.marked(self.request.touched)
        starts, ends, started = guide.start.copy(), guide.end.copy(), np.flatnonzero(~self.waiting)
        starts[started] = tasks["release"][started]
        ends[started] = starts[started] + self.instance.modes["standard"][tasks["modes_from"][started]]
        missed = missed_limits(self.instance, starts, ends)
        before, after = missed["before"], missed["after"]
        is_sound: Table = (guide.mode != NONE) & (guide.end <= tasks["deadline"])
        is_sound &= guide.start <= tasks["latest_start"]
        is_sound[after[~is_news[before] & ~is_news[after]]] = False
        is_sound |= is_news & (tasks["latest_start"] < NEVER)
        return is_sound

    def _frozen(self, instance: Instance) -> Instance:
        frozen, known = self.request.frozen, self.problem.tasks
        pin_crews(instance, self.numbers(frozen.crews))
        holds = self._hold_numbers[
            [self._compiled.hold_slots[n] for n in frozen.holders if n in self.problem.holds]
        ]
        rows = _member_rows(instance, instance.holds[holds], instance.holds["previous_agent"][holds])
        if len(holds := holds[rows != NONE]):
            kept, rows = np.zeros(len(holds), tables.SEAT), rows[rows != NONE]
            kept["hold"], kept["members_from"], kept["members_to"] = holds, rows, rows + 1
            narrow_holds(instance.holds, instance.seats, kept)
        if not (pairs := [pair for pair in frozen.order if pair[0] in known and pair[1] in known]):
            return instance
        links = np.zeros(len(pairs), tables.LINK)
        links["before"], links["after"] = map(self.numbers, zip(*pairs, strict=True))
        links["max_gap"], links["source"], links["from_start"] = NEVER, NONE, True
        links = links[_keep_links_acyclic(instance, links)]
        return instance._replace(links=np.concatenate([instance.links, links], dtype=tables.LINK))

    def _guided(self) -> Plan:
        problem, tasks, plan = self.problem, self.instance.tasks, self.previous.copy()
        guide = {name: place for name, place in self.request.guide.items() if name in problem.tasks}
        guide = {name: place for name, place in guide.items() if place != problem.previous.get(name)}
        numbers, agents = self.numbers(guide), {name: number for number, name in enumerate(problem.agents)}
        stated = np.array([(each.mode, each.overtime) if each else (NONE, 0) for each in guide.values()], int)
        modes = compiled_modes(tasks[numbers], self.instance.modes, *stated.reshape(-1, 2).T).tolist()
        rows = tasks[["crew_from", "crew_to", "started"]][numbers].tolist()
        for task, place, mode, (seat, last, started) in zip(
            numbers.tolist(), guide.values(), modes, rows, strict=True
        ):
            plan.mode[task], plan.start[task], plan.end[task], plan.crew[seat:last] = NONE, NEVER, NEVER, NONE
            if place and mode != NONE and not started:
                plan.mode[task], plan.turn[task] = (
                    mode,
                    LAST_TURN if place.start < place.end else place.turn,
                )
                plan.start[task], plan.end[task] = place.start - problem.now, place.end - problem.now
                crew = [agents.get(name, NONE) for name in place.agents[: last - seat]]
                plan.crew[seat : seat + len(crew)] = crew
        if len(plan.activities):
            self._guide_activities(plan, dict(zip(numbers.tolist(), guide.values(), strict=True)), agents)
        for name, agent in differences(problem.previous_holders, self.request.guide_holders).items():
            if agent and name in problem.holds:
                plan.holder[self._hold_numbers[self._compiled.hold_slots[name]]] = agents.get(agent, NONE)
        return plan

    def _guide_activities(
        self, plan: Plan, places: dict[int, Placement | None], agents: dict[str, int]
    ) -> None:
        resources = {name: number for number, name in enumerate(self.problem.resources)}
        plan.activities["kind"][np.isin(self.activity_tasks, list(places))] = 0
        rows = {
            task: activity_rows(place.activities, agents, resources, self.problem.now)
            for task, place in places.items()
            if place
        }
        enter_lists(plan.activities, self.instance, rows)


def pin_crews(instance: Instance, numbers: Table) -> None:
    """Pins these tasks to their previous crews, unless they have pins or those no longer fit their seats.

    The solvers count on validation to refuse a pin that no mode can seat.
    """
    tasks = instance.tasks
    numbers = numbers[(tasks["previous_mode"] != NONE)[numbers]]
    own = tasks.take(numbers)
    modes = instance.modes.take(own["modes_from"] + own["previous_mode"])
    sizes = own["previous_to"] - own["previous_from"]
    fits = (sizes == modes["seats_to"] - modes["seats_from"]) & (own["pinned_from"] == own["pinned_to"])
    task, seat = expand(modes["seats_from"], modes["seats_from"] + sizes * fits)
    agents = instance.named_agents[seat + (own["previous_from"] - modes["seats_from"])[task]]
    fits[task[_member_rows(instance, instance.seats.take(seat), agents) == NONE]] = False
    for edge in "from", "to":
        tasks[f"pinned_{edge}"][numbers[fits]] = own[f"previous_{edge}"][fits]


def _member_rows(instance: Instance, pools: Table, agents: Table) -> Table:
    """For each seat or hold, its agent's row among its members, or NONE."""
    pool, row = expand(pools["members_from"], pools["members_to"])
    rows, is_own = np.full(len(pools), NONE), instance.members["key"][row] == agents[pool]
    rows[pool[is_own]] = row[is_own]
    return rows


def _keep_links_acyclic(instance: Instance, added: Table) -> Table:
    """Which of the added links can stay. News may have put two frozen tasks in the other order."""
    edges = [(each["before"], each["after"]) for each in (instance.links, added)]
    cycles = component_labels(len(instance.tasks), edges, "strong")
    kept: Table = cycles[added["before"]] != cycles[added["after"]]
    return kept


def _inverse(slots: Table) -> Table:
    numbers = np.full(slots.max(initial=0) + 1, NONE)
    numbers[slots] = np.arange(len(slots))
    return numbers
