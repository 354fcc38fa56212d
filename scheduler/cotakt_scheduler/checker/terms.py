"""The cost of a plan, term by term."""

from cotakt.v1 import Objective, Terms
from cotakt_scheduler.checker.facts import STRAIN_SCALE, AgentFacts, Facts, PlacedTask, TaskFacts
from cotakt_scheduler.checker.seconds import FOREVER, nearest


def measure(
    facts: Facts, planned: list[PlacedTask], routes: dict[AgentFacts, list[PlacedTask]], travel: int
) -> Terms:
    everything = [*facts.started.values(), *planned]
    last_end = max([work.end for work in everything], default=-FOREVER)
    people = [route for agent, route in routes.items() if agent.is_human]
    workloads = [sum([nearest(work.time_needed) for work in route]) for route in people]
    strain = sum([work.strain for route in people for work in route if not work.started])
    reassignment, displacement = _change(facts, planned)
    return Terms(
        makespan=max(0, last_end - facts.now - facts.exact_start),
        tardiness=_tardiness(facts, everything),
        flow_time=_flow_time(facts, everything),
        travel=travel,
        imbalance=max(workloads, default=0) - min(workloads, default=0),
        strain=strain / STRAIN_SCALE,
        reassignment=reassignment,
        displacement=displacement,
        exploration=_learning_forgone(facts, planned),
    )


def weigh(terms: Terms, objective: Objective) -> float:
    weights = {field.name: weight for field, weight in objective.ListFields() if weight > 0}
    weights = weights or {"makespan": 1.0, "tardiness": 1.0}
    return float(sum(weight * getattr(terms, name) for name, weight in weights.items()))


def _tardiness(facts: Facts, everything: list[PlacedTask]) -> float:
    now = facts.now
    return sum(
        [work.task.weight * late for work in everything if (late := work.end - now - work.task.exact_due) > 0]
    )


def _flow_time(facts: Facts, everything: list[PlacedTask]) -> float:
    releases: dict[str | TaskFacts, float] = {}
    for task in facts.tasks.values():
        if task.exact_release < releases.get(job := task.job or task, FOREVER):
            releases[job] = task.exact_release
    ends = dict(releases)
    for work in everything:
        if (end := work.end - facts.now) > ends[job := work.task.job or work.task]:
            ends[job] = end
    return sum([ends[job] - release for job, release in releases.items()])


def _learning_forgone(facts: Facts, planned: list[PlacedTask]) -> float:
    """For each task, the most learning on offer, less the most in the crew."""
    by_type: dict[str, dict[str, float]] = {}
    for agent in facts.agents.values():
        for kind, learning in agent.learning.items():
            by_type.setdefault(kind, {})[agent.id] = learning
    total = 0.0
    for work in planned:
        offers = by_type.get(work.task.type)
        if work.task.paces:
            offers = (offers or {}) | {pace.agent: pace.learning for pace in work.task.message.paces[:]}
        if offers:
            total += max(offers.values()) - max(
                [offers.get(agent.id, 0.0) for agent in work.crew], default=0.0
            )
    return total


def _change(facts: Facts, planned: list[PlacedTask]) -> tuple[int, int]:
    """How many unstarted tasks have another crew than before, and how far their starts have moved."""
    reassigned = moved = 0
    for work in planned if facts.previous else ():
        if previous := facts.previous.get(work.task.id):
            crew, start = previous
            reassigned += crew != {agent.id for agent in work.crew}
            moved += abs(work.start - start)
    return reassigned, moved
