"""Says why tasks are left out of a best-effort plan."""

from collections.abc import Iterable, Iterator
from zoneinfo import ZoneInfo

from cotakt.v1 import Problem, Rule, Violation
from cotakt_models.instance import NONE, Instance
from cotakt_scheduler.checker.wording import length, listed, local_time
from cotakt_scheduler.engine.found import Loss, Obstacle

REASONS = {
    Obstacle.PREDECESSOR: "it follows {other}, which is not placed",
    Obstacle.LINKED_CREWS: "no crew was found for it that keeps its link to the crew of {other}",
    Obstacle.WORKING_TIME: "{agents}, the best choice found, is not at work for {work} after {ready}",
    Obstacle.CERTIFICATE: "{agents}, the best choice found, is not certified for {work} after {ready}",
    Obstacle.STRAIN: "no shift after {ready} has room for it within the strain limit of {agents}",
    Obstacle.NO_COMMON_TIME: "its crew ({agents}) and resources are never all there for {work} after {ready}",
}


def explain_losses(losses: Iterable[Loss], problem: Problem, instance: Instance) -> Iterator[Violation]:
    zone = ZoneInfo(problem.time_zone or "UTC")
    for loss in sorted(losses, key=lambda loss: loss.task):
        task, agents = problem.tasks[loss.task].id, [problem.agents[agent].id for agent in loss.agents]
        reason = REASONS[loss.obstacle].format(
            other="" if loss.other == NONE else problem.tasks[loss.other].id,
            agents=listed(agents),
            work=length(loss.work),
            ready=local_time(instance.origin + loss.ready, zone),
        )
        earlier = " Other work has the time before that." if loss.crowded_out else ""
        description = f"{task} is not placed: {reason}.{earlier}"
        yield Violation(rule=Rule.RULE_PLACEMENT, description=description, tasks=[task], agents=agents)
