"""Checks links, and that they order no task before itself."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from cotakt.v1 import Link, Problem, Task
from cotakt_models.validation.audit import NANOS, Audit, nanoseconds
from cotakt_models.validation.limits import MAX_QUANTITY, MAX_SKIP_COST
from cotakt_models.validation.precedence import in_link_order
from cotakt_models.validation.suggestions import Suggester, quote

_MOST_NAMED = 30
_UNORDERED = Link.UNORDERED


def check_links(audit: Audit, problem: Problem) -> None:
    links = problem.links[:]
    audit.each("links", links, check_link)
    unread = audit.unread
    if any(link.seat for link in links) and not unread.inside("tasks"):
        tasks = {task.id: task for task in problem.tasks}
        audit.each("links", links, lambda audit, link: check_seat(audit, link, tasks.get))
    sure = (each for each in enumerate(links) if not (unread and unread.inside(f"links[{each[0]}].kind")))
    for index, cause in cycle_faults(sure)[0]:
        audit.refuse(f"links[{index}]", cause)


def check_link(audit: Audit, link: Link) -> None:
    _check_ends(audit, link.before, link.after)
    check_link_rule(audit, link)


def check_seat(audit: Audit, link: Link, task_named: Callable[[str], Task | None]) -> None:
    """Started work is not judged: a site may have left out the modes that it did not use."""
    for task in filter(None, map(task_named, (link.before, link.after))) if link.seat else ():
        names = {role.name for mode in task.modes for role in mode.crew} - {""}
        if link.seat not in names and not task.HasField("progress"):
            advice = Suggester(names).advice(link.seat, "give one of its seats that name")
            audit.refuse("seat", f"{quote(task.id)} has no seat named {quote(link.seat)}; {advice}")
            return


def cycle_faults(links: Iterable[tuple[int, Link]]) -> tuple[list[tuple[int, str]], set[str]]:
    """The numbers of the links that close cycles, with causes, and the tasks in cycles or between them.

    Links that are in no cycle, and lead from none to another, make no difference to which are named.
    """
    arcs = [(link.before, link.after, index) for index, link in links if link.kind != _UNORDERED]
    arcs = [arc for arc in arcs if arc[0] and arc[0] != arc[1]]
    if not (tangled := _after_cycles([arc[:2] for arc in arcs])):
        return [], tangled
    tangled &= _after_cycles([(after, before) for before, after, _ in arcs])
    # For each task, the tasks that come after it and the links that say so.
    successors = defaultdict(list)
    for before, after, index in arcs:
        if before in tangled and after in tangled:
            successors[before].append((after, index))
    return [(index, _cause(tasks)) for index, tasks in _cycles(successors)], tangled


def _after_cycles(arcs: list[tuple[str, str]]) -> set[str]:
    """The tasks that a topological sort does not get to."""
    return {after for _, after in arcs}.difference(in_link_order(arcs))


def _cause(cycle: list[str]) -> str:
    names = [quote(task) for task in cycle[:_MOST_NAMED]]
    if len(cycle) > _MOST_NAMED:
        names.append(f"({len(cycle) - _MOST_NAMED:,} more)")
    return f"closes the cycle {' -> '.join([*names, names[0]])}; remove or turn round one of its links"


def _check_ends(audit: Audit, before: str, after: str) -> None:
    audit.reference("before", before, audit.tasks)
    if audit.reference("after", after, audit.tasks) and before == after:
        audit.refuse("after", f"links {quote(after)} to itself, which is a cycle; name another task")


def check_link_rule(audit: Audit, link: Link) -> None:
    if kind := link.kind:
        audit.choice("kind", kind, Link.Kind)
    if crews := link.crews:
        audit.choice("crews", crews, Link.Crews)
    if link.HasField("min_gap") or link.HasField("max_gap"):
        _check_gaps(audit, link)
    if (pattern := link.gap_pattern) and kind == _UNORDERED:
        audit.refuse("gap_pattern", "an UNORDERED link has no gap; remove this or choose another kind")
    elif pattern:
        audit.reference("gap_pattern", pattern, audit.shift_patterns)
    if lot := link.transfer_quantity:
        audit.number("transfer_quantity", lot, 0, MAX_QUANTITY)
        if kind not in (Link.KIND_UNSPECIFIED, Link.FINISH_TO_START) or pattern or link.HasField("max_gap"):
            cause = "needs a FINISH_TO_START link with no longest gap and no gap pattern; remove one of them"
            audit.refuse("transfer_quantity", cause)
    if link.HasField("change_cost"):
        audit.number("change_cost", link.change_cost, 0, MAX_SKIP_COST)
        if not link.seat:
            audit.refuse("seat", "is missing; name the seat whose change of hands has that cost")


def _check_gaps(audit: Audit, link: Link) -> None:
    known = len(audit.faults)
    shortest, longest = audit.duration("min_gap", link.min_gap), audit.duration("max_gap", link.max_gap)
    if len(audit.faults) > known:
        return
    audit.serial_time += shortest
    bounded = link.HasField("max_gap")
    if link.kind == _UNORDERED and (shortest or bounded):
        field = "max_gap" if bounded else "min_gap"
        audit.refuse(field, "an UNORDERED link has no gap; remove the gap or choose another kind")
    elif bounded and link.max_gap.seconds * NANOS < nanoseconds(link.min_gap):
        relation = "is below" if longest < shortest else "leaves no whole second above"
        audit.refuse("max_gap", f"{longest:.12g}s {relation} the shortest gap, {shortest:.12g}s; raise it")


def _cycles(successors: dict[str, list[tuple[str, int]]]) -> Iterator[tuple[int, list[str]]]:
    """Cycles that share no task, each with the link that closes it. Depth first, without recursion."""
    finished: set[str] = set()
    for root in successors:
        if root in finished:
            continue
        trail, depth_of, pending = [root], {root: 0}, [iter(successors[root])]
        reported = 0  # The trail below this depth ends in a cycle that has been named.
        while trail:
            for task, link in pending[-1]:
                if task in depth_of:
                    if depth_of[task] >= reported:
                        yield link, trail[depth_of[task] :]
                        reported = len(trail)
                elif task in successors and task not in finished:
                    depth_of[task] = len(trail)
                    trail.append(task)
                    pending.append(iter(successors[task]))
                    break
            else:
                del depth_of[trail[-1]]
                finished.add(trail.pop())
                pending.pop()
                reported = min(reported, len(trail))
