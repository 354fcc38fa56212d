"""Whether the agents could ever fill a crew. Calendars are left to the solvers."""

import copy
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Self

from cotakt.v1 import Agent, Hold, Problem, Role, Task
from cotakt_models.defaults import seats_of
from cotakt_models.errors import Fault
from cotakt_models.validation.started_seats import started_seats
from cotakt_models.validation.suggestions import Suggester, quote


def skills_of(agent: Agent) -> set[str]:
    """Those that it has at any time."""
    return {*agent.skills, *[certificate.skill for certificate in agent.certificates]}


class SkillIndex:
    """Who has which skill, at any time, and whom each hold could keep."""

    def __init__(self, problem: Problem) -> None:
        self._skilled: dict[str, set[str]] = defaultdict(set)
        ids: set[str] = set()
        for index, agent in enumerate(problem.agents):
            # A repeated id is refused elsewhere; here it must not look like a shortage as well.
            name = f"{agent.id}#{index}" if agent.id in ids else agent.id
            ids.add(name)
            for skill in sorted(skills_of(agent)):
                self._skilled[skill].add(name)
        self._skills = Suggester(self._skilled)
        self._held: Mapping[str, Collection[str]] = self.holders_of(problem.holds, problem.tasks)

    def holders_of(self, holds: Iterable[Hold], tasks: Iterable[Task]) -> dict[str, Collection[str]]:
        """By id, the `holders` of holds. `tasks` has the started ones with a seat in any of them."""
        held = {hold.id: self._allowed(hold) for hold in holds}
        for task in tasks if held else ():
            held.update({hold: (agent,) for _, hold, agent in started_seats(task) if hold in held})
        return held

    def with_holders(self, held: Mapping[str, Collection[str]]) -> Self:
        """For the same agents and other holds."""
        other = copy.copy(self)
        other._held, other._skills = held, Suggester(self._skilled)
        return other

    def holders(self, hold: str) -> Collection[str]:
        """The agents whom the hold with this id could keep. Started work with a seat in it settles that."""
        return self._held.get(hold, ())

    def unstaffed(self, hold: Hold) -> Fault | None:
        """Why no agent could be kept by a hold on an agent or a skill, if none could."""
        return None if hold.resource or self.holders(hold.id) else self._lack(hold, 1)

    def shortage(self, crew: Sequence[Role]) -> Fault | None:
        """Why distinct agents cannot fill the seats, if they cannot."""
        seats: list[Collection[str]] = []
        for index, role in enumerate(crew):
            candidates, count = self.candidates(role), seats_of(role)
            if len(candidates) < count:
                # What a hold lacks is reported at the hold.
                if role.hold:
                    return None
                field, cause = self._lack(role, count)
                return Fault(f"crew[{index}].{field}", cause)
            seats += [candidates] * count
        # A seat with as many candidates as there are seats can always be filled last.
        scarce = [candidates for candidates in seats if len(candidates) < len(seats)]
        if len(scarce) < 2 or all_matched(scarce):
            return None
        cause = f"no {len(seats)} different agents can fill its seats, and one agent fills one seat"
        return Fault("crew", f"{cause}; add an agent or drop a seat")

    def has_seats_for(self, crew: Sequence[Role], agents: Sequence[str]) -> bool:
        """Whether each of the agents can have a seat.

        If the crew can be filled at all, it can then be filled with them in it (Mendelsohn and Dulmage).
        """
        seats = self._seats(crew)
        return len(agents) <= len(seats) and all_matched(
            [[seat for seat, candidates in enumerate(seats) if agent in candidates] for agent in agents]
        )

    def candidates(self, role: Role) -> Collection[str]:
        return self.holders(role.hold) if role.HasField("hold") else self._allowed(role)

    def _able(self, demand: Role | Hold) -> Collection[str]:
        return (demand.agent,) if demand.HasField("agent") else self._skilled.get(demand.skill, ())

    def _allowed(self, demand: Role | Hold) -> Collection[str]:
        able, barred = self._able(demand), demand.barred_agents
        return set(able).difference(barred) if barred else able

    def _seats(self, crew: Sequence[Role]) -> list[Collection[str]]:
        return [self.candidates(role) for role in crew for _ in range(seats_of(role))]

    def _lack(self, demand: Role | Hold, count: int) -> Fault:
        """Why a role or a hold has fewer than `count` candidates."""
        able, skill = self._able(demand), quote(demand.skill)
        if not able:
            advice = self._skills.advice(demand.skill, "give it to an agent or correct the name")
            return Fault("skill", f"no agent has the skill {skill}; {advice}")
        needed = f"{count} agents with the skill {skill} are needed"
        if len(able) < count:
            return Fault(
                "count", f"{needed}, of {len(able)}; lower the count or give the skill to more agents"
            )
        if demand.agent:
            cause = f"{quote(demand.agent)} is asked for by name and is barred; name another agent"
        elif left := len(self._allowed(demand)):
            cause = f"{needed}, and all but {left} are barred; give the skill to more agents"
        else:
            cause = f"every agent with the skill {skill} is barred; give the skill to another"
        return Fault("barred_agents", f"{cause} or lift a bar")


def all_matched(options: Sequence[Collection[Hashable]]) -> bool:
    """Whether each list of options can be given a different one: bipartite matching by augmenting paths."""
    taken_by: dict[Hashable, int] = {}

    def augment(claimant: int, tried: set[Hashable]) -> bool:
        for option in options[claimant]:
            if option not in tried:
                tried.add(option)
                if option not in taken_by or augment(taken_by[option], tried):
                    taken_by[option] = claimant
                    return True
        return False

    return all(augment(claimant, set()) for claimant in range(len(options)))
