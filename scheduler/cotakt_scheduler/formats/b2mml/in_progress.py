"""Orders that say that some of their work is running or on hold."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from cotakt.v1 import Link, Mode, Problem, Task
from cotakt_models.defaults import seats_of
from cotakt_models.errors import Fault
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.b2mml.actuals import Actual
from cotakt_scheduler.formats.b2mml.nodes import Node
from cotakt_scheduler.formats.b2mml.segments import DONE, ON_HOLD, REQUESTS, STATES, Segment
from cotakt_scheduler.formats.b2mml.validity import rank

_NO_ACTUALS = "add the OperationsPerformance that reports it, or set it to Released to plan it afresh"


class Actuals:
    """The last report of each task, for orders that are read as a problem."""

    def __init__(self, actuals: Sequence[Actual]) -> None:
        in_order = sorted(actuals, key=lambda each: (each.start or 0, each.end or 0, rank(each.node)))
        self._by_task = {each.task: each for each in in_order}
        times = (time for each in actuals for time in (each.start, each.end, each.node.published()))
        self.latest = max(filter(None, times), default=None)

    def progress_of(self, segment: Segment) -> Actual | None:
        actual = self._by_task.get(segment.task_id)
        if not actual or actual.start is None or actual.state == "aborted":
            return None
        return actual if (actual.end is not None if segment.state in DONE else segment.is_open) else None

    def choose(self, tasks: Sequence[Segment], links: Callable[[], Iterable[Link]]) -> None:
        """Says which are planned. Work held before it starts is not, nor what waits for it."""
        for task in tasks:
            if task.is_open and (actual := self._by_task.get(task.task_id)) and actual.is_done:
                task.state = DONE[0]
            task.is_planned = task.is_open or bool(self.progress_of(task))
        check_running(tasks, self._by_task, _NO_ACTUALS)
        waiting = [task for task in tasks if not self.progress_of(task)]
        held = {task.task_id for task in waiting if task.state in ON_HOLD}
        stopped = with_followers(held, links()) if held else held
        for task in (task for task in waiting if task.task_id in stopped):
            task.is_planned = False
            why = "is on hold" if task.task_id in held else "waits for work that is on hold"
            cause = f"{quote(task.task_id)} {why}, so it is left out"
            task.node.notes.warnings.append(Fault(task.node.place, cause))


def check_running(
    tasks: Sequence[Segment], started: Collection[str], advice: str, *, begun: bool = False
) -> None:
    """An order does not say since when work runs or who has it, so something else must.

    `begun` says that the request has started with some other task.
    """
    claims: dict[object, tuple[Node, bool]] = {}
    for task in tasks:
        told = task.task_id in started or not task.is_open
        for node in task.node.lineage():
            told = told or (begun and node.name in REQUESTS)
            if node.state(*STATES) == "running":
                claims[node.element] = node, told or claims.get(node.element, (node, False))[1]
            told = told or bool(node.state(*STATES))
            if node.name in REQUESTS:
                break
    for node in (node for node, told in claims.values() if not told):
        node.refuse(f"{quote(node.id)} is Running, but its start and its crew are not known; {advice}")


def with_followers(names: Iterable[str], links: Iterable[Link]) -> set[str]:
    followers = defaultdict(list)
    for link in links:
        if link.kind != Link.UNORDERED:
            followers[link.before].append(link.after)
    pending = list(names)
    found = set(pending)
    for name in pending:
        pending += (new := set(followers[name]) - found)
        found |= new
    return found


def mode_of(actual: Actual, modes: Sequence[Mode]) -> int:
    """The mode that it names, or else the first of those that its people and equipment fit best."""
    if (named := actual.mode) is not None:
        return named
    used = {*actual.people, *actual.machines}

    def misfit(index: int) -> tuple[int, int]:
        crew, resources = modes[index].crew, modes[index].resources
        absent = sum(role.agent not in used for role in crew if role.agent)
        seats = sum(seats_of(role) for role in crew)
        return absent, abs(len(used - set(resources)) - seats)

    return min(range(len(modes)), key=misfit, default=0)


def set_progress(task: Task, actual: Actual, problem: Problem) -> None:
    """Equipment that is no agent, such as a station, is held through the mode."""
    agents = {agent.id for agent in problem.agents}
    crew = actual.people + [name for name in actual.machines if name in agents]
    task.progress.mode = mode = mode_of(actual, task.modes)
    if not crew and not actual.is_done and mode < len(task.modes):
        if len(task.modes) > 1 or any(role.skill for role in task.modes[mode].crew):
            advice = "add its PersonnelActual or EquipmentActual"
            actual.node.refuse(f"{quote(task.id)} is under way, but names nobody; {advice}")
        crew = [role.agent for role in task.modes[mode].crew]
    task.progress.agents.extend(crew)
    task.progress.start_time.FromNanoseconds(actual.start or 0)
    if actual.is_done and actual.end is not None:
        task.progress.end_time.FromNanoseconds(actual.end)
