"""Perturbed copies of a plan: some tasks get another crew, or another place in the order."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from random import Random

from cotakt.v1 import Assignment, Mode, Problem


def holders(problem: Problem) -> dict[str, list[str]]:
    """By skill, the agents who have it at some time."""
    found = defaultdict(list)
    for agent in problem.agents:
        for skill in {*agent.skills, *(certificate.skill for certificate in agent.certificates)}:
            found[skill].append(agent.id)
    return found


def seats(mode: Mode, holders: dict[str, list[str]]) -> list[list[str]]:
    """For each seat, who may fill it."""
    return [
        [role.agent] if role.agent else holders.get(role.skill, [])
        for role in mode.crew
        for _ in range(role.count if role.HasField("count") else 1)
    ]


class Perturber:
    def __init__(self, problem: Problem, random: Random) -> None:
        self._tasks = {task.id: task for task in problem.tasks if not task.HasField("progress")}
        self._holders, self._random = holders(problem), random

    def perturbed_copy(self, plan: Sequence[Assignment], changes: int) -> list[Assignment]:
        """The plan with `changes` tasks changed, as a guide for `follow`. Its times give only an order."""
        guide = [work for work in plan if work.task in self._tasks]
        for index in self._random.sample(range(len(guide)), min(changes, len(guide))):
            guide[index] = work = copy.deepcopy(guide[index])
            if not self._reassign(work):
                length = work.end_time.seconds - work.start_time.seconds
                work.start_time.seconds += round(length * self._random.choice((-2, -1.2, 1.2, 2)))
                work.end_time.seconds = work.start_time.seconds + length
        return guide

    def _reassign(self, work: Assignment) -> bool:
        modes = self._tasks[work.task].modes
        for _ in range(4):
            mode, crew = self._random.randrange(len(modes)), list[str]()
            for able in (wanted := seats(modes[mode], self._holders)):
                if free := [agent for agent in able if agent not in crew]:
                    crew.append(self._random.choice(free))
            if len(crew) == len(wanted) and set(crew) != set(work.agents):
                work.mode, work.agents[:] = mode, crew
                return True
        return False
