"""Checks links, and that they order no task before itself."""

from collections import defaultdict
from collections.abc import Iterator

from cotakt.v1 import Link, Problem
from cotakt_models.validation.audit import NANOS, Audit, nanoseconds
from cotakt_models.validation.suggestions import quote

_MOST_NAMED = 30
_UNORDERED = Link.UNORDERED


def check_links(audit: Audit, problem: Problem) -> None:
    # For each task, the tasks that come after it and the links that say so.
    successors = defaultdict(list)
    for index, link in enumerate(problem.links):
        known, before, after = len(audit.faults), link.before, link.after
        _check_ends(audit, before, after)
        _check_rule(audit, link)
        if len(audit.faults) > known:
            audit.place(f"links[{index}]", known)
        unsure = audit.unread and audit.unread.inside(f"links[{index}].kind")
        if before and before != after and link.kind != _UNORDERED and not unsure:
            successors[before].append((after, index))
    _check_order(audit, successors)


def _check_order(audit: Audit, successors: dict[str, list[tuple[str, int]]]) -> None:
    for link, tasks in _cycles(successors):
        names = [quote(task) for task in tasks[:_MOST_NAMED]]
        if len(tasks) > _MOST_NAMED:
            names.append(f"({len(tasks) - _MOST_NAMED:,} more)")
        cycle = " -> ".join([*names, names[0]])
        audit.refuse(f"links[{link}]", f"closes the cycle {cycle}; remove or turn round one of its links")


def _check_ends(audit: Audit, before: str, after: str) -> None:
    audit.reference("before", before, audit.tasks)
    if audit.reference("after", after, audit.tasks) and before == after:
        audit.refuse("after", f"links {quote(after)} to itself, which is a cycle; name another task")


def _check_rule(audit: Audit, link: Link) -> None:
    if kind := link.kind:
        audit.choice("kind", kind, Link.Kind)
    if crews := link.crews:
        audit.choice("crews", crews, Link.Crews)
    if link.HasField("min_gap") or link.HasField("max_gap"):
        _check_gaps(audit, link)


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
