"""Finds the best plan by trying every order of starts, with every mode and crew.

It is far quicker than trying every second, since most tasks lose nothing by starting as early as their turn
allows. It shares no code with the solvers, and the checker judges each plan as it grows. It knows
nothing of holds, materials, optional jobs and earliness: those need `brute_force`.
"""

import math
from itertools import pairwise, permutations

from cotakt.v1 import Assignment, Link, Objective, Rule, Schedule
from cotakt_models.timing.windows import end_with_pauses, setup_end
from cotakt_scheduler.checker import Checker
from cotakt_scheduler.checker.agent_rules import by_end
from cotakt_scheduler.checker.parsed_problem import ParsedProblem
from cotakt_scheduler.checker.placed_tasks import PlacedTask
from cotakt_scheduler.checker.seconds import FOREVER, NANOS, nearest, overlapping, within
from cotakt_scheduler.checker.task_rules import check_task
from cotakt_scheduler.checker.violation_log import ViolationLog

LONGEST_WAIT = 14  # Seconds: how long a task is tried waiting on purpose.
LOOK_AHEAD = 400  # Seconds from the start.
# The rules whose breach no later task mends.
LASTING = set(Rule.values()) - {Rule.RULE_PLACEMENT, Rule.RULE_MIN_GAP, Rule.RULE_AGENT}


def cheapest(problem, below=math.inf):
    """The lowest cost found of a valid plan, or infinity if none costs less than `below`."""
    search = _Search(problem, below)
    search.extend([], list(search.ways))
    return search.best if search.best < below else math.inf


def _may_sit(agent, seat):
    named, skill, barred = seat
    return (
        agent.id == named or skill in agent.skills or skill in agent.certificates
    ) and agent.id not in barred


class _Search:
    def __init__(self, problem, below):
        self.parsed = parsed = ParsedProblem(problem)
        self.checker, self.best = Checker(problem), below
        self.weights = (
            problem.objective if problem.objective.ListFields() else Objective(makespan=1, tardiness=1)
        )
        self.placed = dict(parsed.started)
        self.links = [
            link for link in parsed.links if link[2] != Link.UNORDERED and link[1] not in self.placed
        ]
        self.ways = {
            name: list(self._ways(task)) for name, task in parsed.tasks.items() if name not in self.placed
        }
        self.last = {}
        for work in sorted(parsed.started.values(), key=by_end):
            self.last |= dict.fromkeys(work.crew if work.is_visit else (), work)
        self._fits = {}

    def extend(self, plan, remaining):
        """Adds tasks in order of start, so what a part of the plan breaks or costs, the whole does too."""
        verdict = self._verdict(plan)
        if not remaining and not verdict.violations:
            self.best = min(self.best, verdict.cost)
        if not remaining or any(each.rule in LASTING for each in verdict.violations):
            return
        terms, weights = verdict.terms, self.weights
        cost = verdict.cost - weights.makespan * terms.makespan - weights.imbalance * terms.imbalance
        since = plan[-1][0].start if plan else self.parsed.now
        last_end = max([work.end for work in self.placed.values()], default=since)
        for name in remaining:
            rest = [other for other in remaining if other != name]
            for way in self.ways[name]:
                for work, travel in self._starts(name, way, since):
                    more = cost + self._cost(work, travel)
                    if more + self._least_for(rest, work.start, max(last_end, work.end)) < self.best:
                        before, self.placed[name] = self.last, work
                        self.last = before | dict.fromkeys(work.crew if work.is_visit else (), work)
                        self.extend([*plan, (work, way[0])], rest)
                        self.last = before
                        del self.placed[name]

    def _ways(self, task):
        agents = list(self.parsed.agents.values())
        for index in range(len(task.message.modes)):
            mode = task.mode(index)
            seats = [
                (named, skill, barred) for named, skill, count, barred in mode.roles for _ in range(count)
            ]
            for crew in permutations(agents, len(seats)):
                # Equal seats are filled in one order only.
                pairs = list(zip(seats, [agent.id for agent in crew], strict=True))
                in_order = all(one[0] != other[0] or one < other for one, other in pairwise(pairs))
                if in_order and all(map(_may_sit, crew, seats)):
                    yield index, mode, list(crew), nearest(task.time_needed(mode, list(crew)))

    def _starts(self, name, way, since):
        """The task at its earliest, and later too where that could pay."""
        parsed, task, (_, _, crew, length) = self.parsed, self.parsed.tasks[name], way
        first, last, travel = max(since, task.release), parsed.now + LOOK_AHEAD, 0
        may_wait = bool(self.weights.displacement) and name in parsed.previous
        for before, after, kind, shortest, longest, *_ in self.links:
            if after == name and before in self.placed:
                anchor = self.placed[before].start if kind == Link.START_TO_START else self.placed[before].end
                first, last = max(first, anchor + shortest), min(last, anchor + longest)
            elif after == name:
                # Its crew may reach it just before a task that it follows starts, in the same second.
                quick = kind == Link.START_TO_START or any(not other[3] for other in self.ways[before])
                if length or shortest or not (crew and task.location and quick):
                    return
                may_wait = True
            elif before == name and after in self.placed:
                last = min(last, self.placed[after].start)
            may_wait |= before == name and longest < FOREVER
        for agent in crew if length or task.location else ():
            done = self.last.get(agent)
            way_there = parsed.timing.travel(
                agent.id, done.task.location if done else agent.location, task.location
            )
            change = parsed.timing.changeover(agent.id, done.task.type, task.type) if done else 0
            first = max(first, setup_end(agent.windows, done.end if done else parsed.now, way_there, change))
            travel += way_there
        while first <= last and (work := self._fit(task, way, first)) and work.start <= last:
            if self._has_room(work):
                yield work, travel
                last = min(last, work.start + LONGEST_WAIT * may_wait)
            elif not any(other.end > work.start for other in self.placed.values()):
                return
            first = work.start + 1

    def _fit(self, task, way, start):
        """The first start from this one that suits the task by itself, or None."""
        key = task, id(way), start
        if key not in self._fits:
            starts = range(start, min(task.deadline, self.parsed.now + LOOK_AHEAD) + 1)
            if task.pinned_start is not None:
                starts = [task.pinned_start] if task.pinned_start in starts else []
            self._fits[key] = next(filter(None, (self._alone(task, way, at) for at in starts)), None)
        return self._fits[key]

    def _alone(self, task, way, start):
        key = task, id(way), start, "alone"
        if key not in self._fits:
            _, mode, crew, length = way
            together = [(start, FOREVER)]
            for agent in crew if task.message.pausable else ():
                together = [part for span in together for part in within(agent.windows[:20], *span)]
            work = PlacedTask(
                start, end_with_pauses(together, start, length), 0, task, mode, crew, length, False
            )
            found = ViolationLog(self.parsed.timing.zone)
            down = [self.parsed.resources[name].downtime for name, _ in mode.resources] if length else []
            fits = work.end < FOREVER and not any(each[overlapping(each, start, work.end)] for each in down)
            if fits:
                check_task(self.parsed, work, found)
            self._fits[key] = work if fits and not found.violations else None
        return self._fits[key]

    def _has_room(self, work):
        for name, amount in work.mode.resources if work.start < work.end else ():
            for other in self.placed.values():
                amount += dict(other.mode.resources).get(name, 0) * (other.end > work.start)
            if amount > self.parsed.resources[name].capacity:
                return False
        return True

    def _cost(self, work, travel):
        cost = self._lateness(work.task, work.end) + self.weights.travel * travel
        if previous := self.parsed.previous.get(work.task.id):
            cost += self.weights.displacement * abs(work.start - previous[1])
            cost += self.weights.reassignment * (previous[0] != {agent.id for agent in work.crew})
        return cost

    def _lateness(self, task, end):
        late = 0 if task.due is None else max(0, end * NANOS - task.due) / NANOS
        return self.weights.tardiness * task.weight * late

    def _least_for(self, rest, since, last_end):
        """At least what the makespan and the remaining tasks add."""
        cost = 0.0
        for name in rest:
            task = self.parsed.tasks[name]
            end = max(since, task.release) + min([way[3] for way in self.ways[name]], default=FOREVER)
            if end > min(task.deadline, FOREVER):
                return math.inf
            cost, last_end = cost + self._lateness(task, end), max(last_end, end)
        return cost + self.weights.makespan * (last_end - self.parsed.now)

    def _verdict(self, plan):
        done = [(work, work.task.message.progress.mode) for work in self.parsed.started.values()]
        assignments = [
            Assignment(
                task=work.task.id,
                mode=mode,
                agents=[agent.id for agent in work.crew],
                start_time={"seconds": work.start},
                end_time={"seconds": work.end},
            )
            for work, mode in done + plan
        ]
        return self.checker.check(Schedule(status=Schedule.FEASIBLE, assignments=assignments))
