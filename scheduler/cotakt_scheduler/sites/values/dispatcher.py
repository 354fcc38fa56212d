"""Runs a dispatch rule over a problem, and finds the decisions behind a schedule."""

import heapq
from collections.abc import Callable, Iterator

from cotakt.v1 import Assignment, DispatchTree, Lesson, Problem, Schedule
from cotakt_models.values.trees.decisions import Dispatcher, by_tree
from cotakt_scheduler.checker.seconds import FOREVER
from cotakt_scheduler.checker.terms import weigh
from cotakt_scheduler.sites.values.dispatch_state import (
    DispatchAgent,
    DispatchState,
    DispatchTask,
    ready_after,
)
from cotakt_scheduler.sites.values.problem_features import standard_seconds
from cotakt_scheduler.sites.values.solves import to_follow

REPAIR_MOVES = 200_000  # At most. The search ends as soon as it has the tree's plan within the rules.
_LATEST = 2**37  # Still a date.


def planned_by(tree: DispatchTree, solve: Callable[[Problem], Schedule], problem: Problem) -> Schedule:
    """The tree's plan, checked. The search is used only where the tree's choices would break a hard rule."""
    plan = solve(to_follow(dispatch(problem, by_tree(tree)), problem))
    plan.terms.reassignment = plan.terms.displacement = plan.lower_bound = 0  # They were from the guide.
    plan.cost = weigh(plan.terms, problem.objective)
    if plan.status == Schedule.OPTIMAL:
        plan.status = Schedule.FEASIBLE
    return plan


def dispatch(problem: Problem, dispatcher: Dispatcher) -> list[Assignment]:
    """Each agent takes a task as soon as it is free and one is ready. Returns a guide for `follow`."""
    return list(_Run(problem).assignments(dispatcher))


def decisions(problem: Problem, plan: Schedule) -> list[Lesson.Decision]:
    """A task counts as taken by the first of its crew to be free. Without a choice there is no decision."""
    desk, found = DispatchState(problem), []
    for now, name, _, work in sorted(_takings(desk, plan), key=lambda taking: taking[:3]):
        if name and len((moment := desk.moment(desk.hands[name], now)).options) > 1:
            found += [moment.decision(option) for option in moment.options if option.task == work.task]
        desk.place(work)
    return found


def _takings(desk: DispatchState, plan: Schedule) -> Iterator[tuple[int, str, int, Assignment]]:
    works = {work.task: work for work in plan.assignments}
    ready = {name: job.ready for name, job in desk.jobs.items()}
    for name, job in desk.jobs.items():
        for after, link in job.followers:
            ready[after.task.id] = max(ready[after.task.id], ready_after(works[name], link))
    free = {name: hand.free for name, hand in desk.hands.items()}
    for work in sorted(works.values(), key=lambda work: work.start_time.seconds):
        start, end = work.start_time.seconds, work.end_time.seconds
        if not desk.jobs[work.task].task.HasField("progress"):
            crew = work.agents if end > start or desk.jobs[work.task].task.location else []
            times = [(desk.hands[name].opening(max(free[name], ready[work.task])), name) for name in crew]
            now, name = min(times, default=(ready[work.task], ""))
            yield now, name, start, work
            free |= dict.fromkeys(crew, end)


class _Run:
    def __init__(self, problem: Problem) -> None:
        self._desk = DispatchState(problem)
        self._capacities = {
            each.id: each.capacity if each.HasField("capacity") else 1 for each in problem.resources
        }
        self._holds: dict[str, list[tuple[int, int]]] = {}  # By resource, each holder's end and amount.
        self._turns: list[tuple[int, str]] = []
        self._due: dict[str, int] = {}  # Each agent's one turn that counts.
        for work in self._desk.started:
            self._hold(work)

    def assignments(self, dispatcher: Dispatcher) -> Iterator[Assignment]:
        desk = self._desk
        while desk.fresh or self._turns:
            if desk.fresh:
                if not (job := desk.fresh.pop()).takers:
                    yield from self._start(job, None, job.ready)
                self._call(*job.takers)
                continue
            now, name = heapq.heappop(self._turns)
            if self._due.get(name) == now:
                del self._due[name]
                if _next_turn(hand := desk.hands[name]) == now:
                    yield from self._start(desk.jobs[dispatcher(desk.moment(hand, now)).task], hand, now)
                self._call(name)

    def _call(self, *names: str) -> None:
        for name in names:
            if (turn := _next_turn(self._desk.hands[name])) < self._due.get(name, FOREVER):
                self._due[name] = turn
                heapq.heappush(self._turns, (turn, name))

    def _start(self, job: DispatchTask, lead: DispatchAgent | None, now: int) -> Iterator[Assignment]:
        ways = [way for mode in range(len(job.seats)) if (way := self._way(job, mode, lead, now))]
        # A task that fits no way here is left to the engine, and still lets its followers go.
        stand_in = Assignment(task=job.task.id, start_time={"seconds": now}, end_time={"seconds": now})
        self._desk.place(work := min(ways, key=lambda way: way.end_time.seconds, default=stand_in))
        if ways:
            self._hold(work)
            yield work

    def _way(self, job: DispatchTask, number: int, lead: DispatchAgent | None, now: int) -> Assignment | None:
        task, hands, crew = job.task, self._desk.hands, list[DispatchAgent]()

        def fitness(hand: DispatchAgent) -> tuple[bool, bool, int, int]:
            is_pinned = hand.agent.id in task.pinned_agents
            return hand is not lead, not is_pinned, hand.opening(max(now, hand.free)), hand.free

        for able in job.seats[number]:
            if not (left := [hands[name] for name in able if name in hands and hands[name] not in crew]):
                return None
            crew.append(min(left, key=fitness))
        if lead and lead not in crew:
            return None
        length = round(
            standard_seconds(task, task.modes[number]) * max([it.factor(task) for it in crew], default=1)
        )
        start = max([now, *(self._vacancy(*claim) for claim in task.modes[number].resources.items())])
        start = max([start, *(self._desk.arrival(hand, task) for hand in crew if length or task.location)])
        for hand in crew if length else ():
            start = hand.opening(start, 1 if task.pausable else length)
        times = {"start_time": {"seconds": start}, "end_time": {"seconds": start + length}}
        names = [hand.agent.id for hand in crew]
        return Assignment(task=task.id, mode=number, agents=names, **times) if start < _LATEST else None

    def _vacancy(self, resource: str, amount: int) -> int:
        room = self._capacities.get(resource, 1) - amount
        for end, held in self._holds.get(resource, ()):
            if (room := room - held) < 0:
                return end
        return 0

    def _hold(self, work: Assignment) -> None:
        for name, amount in self._desk.jobs[work.task].task.modes[work.mode].resources.items():
            holds = sorted([*self._holds.get(name, ()), (work.end_time.seconds, amount)], reverse=True)
            self._holds[name] = holds[: self._capacities.get(name, 1) + 1]


def _next_turn(hand: DispatchAgent) -> int:
    turn = hand.opening(max(hand.free, min(job.ready for job in hand.queue))) if hand.queue else FOREVER
    return turn if turn < _LATEST else FOREVER
