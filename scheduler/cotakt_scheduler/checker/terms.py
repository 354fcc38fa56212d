"""The cost of a plan, term by term."""

from cotakt.v1 import Objective, Terms
from cotakt_scheduler.checker.facts import STRAIN_SCALE, AgentFacts, Facts, TaskFacts, Work
from cotakt_scheduler.checker.seconds import FOREVER, nearest


def measure(facts: Facts, planned: list[Work], routes: dict[AgentFacts, list[Work]], travel: int) -> Terms:
    everything = [*facts.started.values(), *planned]
    people = [route for agent, route in routes.items() if agent.is_human]
    workloads = [sum([nearest(work.time_needed) for work in route]) for route in people]
    strain = sum([work.mode.strain for route in people for work in route if not work.started])
    reassignment, displacement = _change(facts, planned)
    return Terms(
        makespan=max([facts.now, *[work.end for work in everything]]) - facts.now,
        tardiness=sum([w.task.weight * (w.end - w.task.due) for w in everything if w.end > w.task.due]),
        flow_time=_flow_time(facts, everything),
        travel=travel,
        imbalance=max(workloads, default=0) - min(workloads, default=0),
        strain=strain / STRAIN_SCALE,
        reassignment=reassignment,
        displacement=displacement,
    )


def weigh(terms: Terms, objective: Objective) -> float:
    weights = {field.name: weight for field, weight in objective.ListFields() if weight > 0}
    weights = weights or {"makespan": 1.0, "tardiness": 1.0}
    return float(sum(weight * getattr(terms, name) for name, weight in weights.items()))


def _flow_time(facts: Facts, everything: list[Work]) -> int:
    releases: dict[str | TaskFacts, int] = {}
    for task in facts.tasks.values():
        if task.release < releases.get(job := task.job or task, FOREVER):
            releases[job] = task.release
    ends = dict(releases)
    for work in everything:
        if work.end > ends[job := work.task.job or work.task]:
            ends[job] = work.end
    return sum(ends.values()) - sum(releases.values())


def _change(facts: Facts, planned: list[Work]) -> tuple[int, int]:
    """How many unstarted tasks have another crew than before, and how far their starts have moved."""
    reassigned = moved = 0
    for work in planned if facts.previous else ():
        if previous := facts.previous.get(work.task.id):
            crew, start = previous
            reassigned += crew != {agent.id for agent in work.crew}
            moved += 0 if start is None else abs(work.start - start)
    return reassigned, moved
