"""Writes what has been learnt into a problem, as the paces of its tasks."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cotakt.v1 import Agent, Assignment, Mode, Problem, Task
from cotakt_models.proficiency.estimator import Estimator
from cotakt_models.proficiency.outlook import Outlook
from cotakt_models.validation.limits import MAX_FACTOR, MAX_LEARNING, MAX_SPREAD

Practice = Counter[tuple[str, str]]  # By agent and type.
CLOSE = 0.01  # Paces that differ by less than this share count as the same.
EXACT_PRACTICE = 32  # Past it the curve is so flat that neighbouring repetitions share one estimate.


class _Candidate:
    """One agent on tasks of one type that have the same crews."""

    def __init__(self, agent: str, outlook: Outlook, standard: float, per_unit: float, spreads: bool) -> None:
        self._spreads = spreads
        self.agent, self._outlook, self._standard = agent, outlook, standard
        # Learnt seconds are set against the typical task, so that a larger one still takes longer.
        self._scale = 1.0 if outlook.relative else 1 / per_unit
        self.entry = cache(self._entry)

    def factor(self, ahead: int) -> float:
        return Task.FromString(self.entry(ahead)).paces[0].factor

    def _entry(self, ahead: int) -> bytes:
        """A task with just this pace, serialised: merging these is many times quicker than adding paces."""
        if ahead > EXACT_PRACTICE and (coarse := ahead - ahead % (1 << ahead.bit_length() - 4)) != ahead:
            return self.entry(coarse)
        estimate = self._outlook.estimate(ahead)
        factor = min(max(float(f"{estimate.median * self._scale:.4g}"), 1 / MAX_FACTOR), MAX_FACTOR)
        task = Task()
        task.paces.add(
            agent=self.agent,
            factor=factor,
            spread=min(round(estimate.spread, 3), MAX_SPREAD),
            shared_spread=min(round(estimate.shared_spread, 3), MAX_SPREAD),
            learning=min(round(self._outlook.learning(ahead) * factor * self._standard, 1), MAX_LEARNING),
        )
        if not self._spreads:
            task.paces[0].spread = task.paces[0].shared_spread = 0
        return task.SerializeToString()


class _Slot(NamedTuple):
    """A task that has not started."""

    position: int
    type: str
    candidates: dict[str, _Candidate]


class Pacer:
    """Gives a pace to each agent that may do an unstarted task, where its type has a history.

    Paces that the problem states are kept. So is a duration factor, for an agent that is new to the type.
    Without `spreads`, a solve does not spend time on the plan's risk.
    """

    def __init__(self, problem: Problem, estimator: Estimator, *, spreads: bool = True) -> None:
        self._spreads = spreads
        self._problem, self._agents = problem, {agent.id: agent for agent in problem.agents}
        self._holders: defaultdict[str, list[str]] = defaultdict(list)
        for agent in problem.agents:
            for skill in {*agent.skills, *(certificate.skill for certificate in agent.certificates)}:
                self._holders[skill].append(agent.id)
        self._estimator, self._outlook = estimator, cache(self._find_outlook)
        alike = defaultdict(list)
        for index, task in enumerate(problem.tasks):
            if not task.HasField("progress"):
                alike[task.type, *map(_crew_key, task.modes)].append((index, task))
        self._slots: dict[str, _Slot] = {}
        for members in alike.values():
            candidates = self._candidates([task for _, task in members])
            for index, task in members:
                stated = {pace.agent for pace in task.paces}
                own = {a: c for a, c in candidates.items() if a not in stated} if stated else candidates
                self._slots[task.id] = _Slot(index, task.type, own)

    def effective(self, plan: Sequence[Assignment] = ()) -> Problem:
        """The problem with paces that count, for each task, the practice that the plan gives before it."""
        problem, nothing = Problem(), Practice()
        problem.CopyFrom(self._problem)

        def add_paces(slot: _Slot, practice: Practice) -> None:
            entries = [
                each.entry(practice.get((each.agent, slot.type), 0)) for each in slot.candidates.values()
            ]
            problem.tasks[slot.position].MergeFromString(b"".join(entries))

        for slot, _, practice in self._walk(plan):
            add_paces(slot, practice)
        for name in self._slots.keys() - {assignment.task for assignment in plan}:
            add_paces(self._slots[name], nothing)
        return problem

    def agrees(self, plan: Sequence[Assignment], assumed: Sequence[Assignment]) -> bool:
        """Whether the plan's crews have the practice that they were given in `effective(assumed)`."""
        crews = {assignment.task: assignment.agents for assignment in plan}
        given = {
            (assignment.task, agent): practice[agent, slot.type]
            for slot, assignment, practice in self._walk(assumed)
            for agent in crews.get(assignment.task, ())
        }
        return all(
            abs(
                each.factor(practice[agent, slot.type]) / each.factor(given.get((assignment.task, agent), 0))
                - 1
            )
            < CLOSE
            for slot, assignment, practice in self._walk(plan)
            for agent in assignment.agents
            if (each := slot.candidates.get(agent))
        )

    def _walk(self, plan: Iterable[Assignment]) -> Iterator[tuple[_Slot, Assignment, Practice]]:
        """The unstarted tasks by start, each with the practice so far."""
        practice = Practice()
        for assignment in sorted(plan, key=lambda each: each.start_time.seconds):
            if slot := self._slots.get(assignment.task):
                yield slot, assignment, practice
                for agent in assignment.agents if assignment.end_time != assignment.start_time else ():
                    practice[agent, slot.type] += 1

    def _candidates(self, tasks: list[Task]) -> dict[str, _Candidate]:
        """An agent that fits several modes is measured against the first."""
        candidates: dict[str, _Candidate] = {}
        for number, mode in enumerate(tasks[0].modes):
            names = [
                n for role in mode.crew for n in ([role.agent] if role.agent else self._holders[role.skill])
            ]
            known = {n: o for n in names if n not in candidates and (o := self._outlook(n, tasks[0].type))}
            sizes = [size for task in tasks if known and (size := _size(task, task.modes[number]))[0]]
            if sizes:
                standard, per_unit = map(statistics.median, zip(*sizes, strict=True))
                candidates |= {
                    n: _Candidate(n, outlook, standard, per_unit, self._spreads)
                    for n, outlook in known.items()
                }
        return candidates

    def _find_outlook(self, name: str, kind: str) -> Outlook | None:
        agent, now = self._agents[name], self._problem.start_time.seconds
        outlook = self._estimator.outlook(name, kind, now=now, robot=agent.kind == Agent.ROBOT)
        return outlook if outlook and (outlook.jobs or kind not in agent.duration_factors) else None


def _crew_key(mode: Mode) -> tuple[tuple[str, str], ...]:
    return tuple([(role.agent, role.skill) for role in mode.crew])


def _size(task: Task, mode: Mode) -> tuple[float, float]:
    """The standard time, and that per unit."""
    quantity = task.quantity if task.HasField("quantity") else 1
    standard = (mode.duration.ToNanoseconds() + quantity * mode.unit_duration.ToNanoseconds()) / 1e9
    return standard, standard / max(quantity, 1)
