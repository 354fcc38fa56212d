"""Who could sit in which seat of a task's crew."""

from collections.abc import Sequence

from cotakt_scheduler.checker.facts import AgentFacts, ModeFacts, TaskFacts
from cotakt_scheduler.explain.situation import Situation

Seat = tuple[str, str]  # The agent or the skill that it asks for.


def qualified(situation: Situation, task: TaskFacts) -> list[AgentFacts]:
    seats = {seat for mode in modes_of(task) for seat in seats_of(mode)}
    return [agent for agent in situation.facts.agents.values() if any(fits(agent, seat) for seat in seats)]


def modes_of(task: TaskFacts) -> list[ModeFacts]:
    return [mode for index in range(len(task.message.modes)) if (mode := task.mode(index))]


def seats_of(mode: ModeFacts) -> list[Seat]:
    return [(agent, skill) for agent, skill, count in mode.roles for _ in range(count)]


def fits(agent: AgentFacts, seat: Seat) -> bool:
    named, skill = seat
    return named == agent.id if named else skill in agent.skills or skill in agent.certificates


def can_seat(crew: Sequence[AgentFacts], seats: list[Seat]) -> bool:
    """Whether each can have a seat of their own, by augmenting paths."""
    taken: dict[int, AgentFacts] = {}

    def seat(agent: AgentFacts, tried: set[int]) -> bool:
        for index, each in enumerate(seats):
            if index not in tried and fits(agent, each):
                tried.add(index)
                if index not in taken or seat(taken[index], tried):
                    taken[index] = agent
                    return True
        return False

    return all(seat(agent, set()) for agent in crew)
