"""Adds hard rules that a known plan only just meets, so that the problem is tight but feasible."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from random import Random

from google.protobuf.timestamp_pb2 import Timestamp

from cotakt.v1 import Agent, Link, Problem, Task, TimeWindow
from cotakt_sim.generators import rota
from cotakt_sim.generators.witness import Slot

LONGEST_LIMITED_WAIT = 2400
STARTED_SHARE = 0.08


class RulePlanter:
    def __init__(self, problem: Problem, plan: list[Slot], random: Random) -> None:
        self._problem, self._random = problem, random
        self._work = list(zip(problem.tasks, plan, strict=True))
        self._slots = {task.id: slot for task, slot in self._work}
        self._routes: dict[str, list[tuple[Task, Slot]]] = defaultdict(list)
        for task, slot in sorted(self._work, key=lambda work: work[1].start):
            for agent in slot.agents:
                self._routes[agent].append((task, slot))

    def waiting_limits(self, links: Iterable[Link]) -> None:
        for link in links:
            wait = self._slots[link.after].start - self._slots[link.before].end
            if wait <= LONGEST_LIMITED_WAIT:
                link.max_gap.seconds = (wait // 300 + self._random.randint(1, 2)) * 300

    def started_work(self) -> None:
        """Moves the problem's start on, to when the first tasks are done or under way."""
        starts = sorted(slot.start for _, slot in self._work)
        now = self._problem.start_time.seconds = starts[int(len(starts) * STARTED_SHARE)] + 1
        for task, slot in self._work:
            if slot.start < now:
                task.progress.mode = slot.mode
                task.progress.agents.extend(slot.agents)
                task.progress.start_time.seconds, task.progress.end_time.seconds = slot.start, slot.end
        for agent in self._problem.agents:
            # Someone who has yet to start may have set out already.
            if (route := self._routes[agent.id]) and route[0][1].start >= now:
                agent.location = route[0][0].location

    def deadlines(self, share: float) -> None:
        for task, slot in self._some_unstarted(share):
            task.deadline.seconds = slot.end + self._random.randint(300, 1500)

    def pins(self, share: float) -> None:
        for task, slot in self._some_unstarted(share):
            task.pinned_agents.extend(slot.agents[:1])
        for task, slot in self._some_unstarted(share / 2):
            task.pinned_start_time.seconds = slot.start

    def paces(self, share: float) -> None:
        """Makes someone who is not in the task's crew unusually quick or slow at it."""
        self._problem.plain_plan = True  # Its plans are compared by their planned costs.
        people: dict[str, list[str]] = defaultdict(list)
        for agent in self._problem.agents:
            for skill in agent.skills if agent.kind == Agent.HUMAN else ():
                people[skill].append(agent.id)
        for task, slot in self._some_unstarted(share):
            skills = [role.skill for mode in task.modes for role in mode.crew]
            if others := [name for skill in skills for name in people[skill] if name not in slot.agents]:
                factor = round(self._random.uniform(0.7, 1.6), 2)
                task.paces.add(agent=self._random.choice(others), factor=factor, spread=0.15)

    def linked_crews(self, share: float) -> None:
        for link in self._problem.links:
            before, after = self._slots[link.before].agents, self._slots[link.after].agents
            if before and after and self._random.random() < share:
                link.crews = Link.DIFFERENT if set(before).isdisjoint(after) else Link.SAME

    def strain_limits(self) -> None:
        """Each limit is just above the person's hardest shift."""
        for agent in self._problem.agents:
            by_day: Counter[int] = Counter()
            for task, slot in self._routes[agent.id]:
                by_day[rota.day_of(slot.start)] += round(10 * task.modes[slot.mode].strain)
            if agent.kind == Agent.HUMAN and any(by_day.values()):
                agent.strain_limit = round(max(by_day.values()) * self._random.uniform(1.05, 1.25)) / 10

    def certificates(self, kind: str) -> None:
        """Turns skills of this kind into certificates that begin or expire close to their use."""
        random = self._random
        for agent in self._problem.agents:
            for skill in [skill for skill in agent.skills if skill.endswith(kind)]:
                uses = [
                    slot
                    for task, slot in self._routes[agent.id]
                    if any(role.skill == skill for role in task.modes[slot.mode].crew)
                ]
                if uses and random.random() < 0.7:
                    agent.skills.remove(skill)
                    certificate = agent.certificates.add(skill=skill)
                    if random.random() < 0.5:
                        certificate.start_time.seconds = uses[0].start - random.randint(0, 600)
                    else:
                        certificate.end_time.seconds = uses[-1].end + random.randint(0, 1800)

    def absences(self, share: float) -> None:
        for agent in self._problem.agents:
            if self._random.random() < share:
                agent.absences.extend(self._idle_window([slot for _, slot in self._routes[agent.id]]))

    def downtime(self, share: float) -> None:
        holders: dict[str, list[Slot]] = defaultdict(list)
        for task, slot in self._work:
            for name in task.modes[slot.mode].resources:
                holders[name].append(slot)
        for resource in self._problem.resources:
            if self._random.random() < share:
                resource.downtime.extend(self._idle_window(holders[resource.id]))

    def _some_unstarted(self, share: float) -> list[tuple[Task, Slot]]:
        unstarted = [(task, slot) for task, slot in self._work if not task.HasField("progress")]
        return self._random.sample(unstarted, min(len(unstarted), max(1, round(share * len(unstarted)))))

    def _idle_window(self, slots: list[Slot]) -> list[TimeWindow]:
        """Up to half an hour of the longest coming pause between the slots, if there is one."""
        busy_until, pauses = self._problem.start_time.seconds, []
        for slot, following in pairwise(sorted(slots, key=lambda slot: slot.start)):
            busy_until = max(busy_until, slot.end, following.changed_over)
            if busy_until < following.start and rota.day_of(busy_until) == rota.day_of(following.start):
                pauses.append((following.start - busy_until, busy_until))
        return [
            TimeWindow(
                start_time=Timestamp(seconds=start), end_time=Timestamp(seconds=start + min(length, 1800))
            )
            for length, start in sorted(pauses)[-1:]
        ]
