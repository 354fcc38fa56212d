"""Why a task starts when it does, and why a job is late."""

from collections.abc import Iterator

from cotakt.v1 import Explanation, Hold, Rule
from cotakt_models.timing.windows import (
    FOREVER,
)
from cotakt_scheduler.explain.bounds import Bound, lower_bounds, obstacles, openings, set_up
from cotakt_scheduler.explain.situation import Situation, unknown
from cotakt_scheduler.explain.views import Placement
from cotakt_scheduler.support.wording import counted, listed, roughly


def why_start(situation: Situation, name: str) -> Explanation:
    """The critical chain that leads to the start of the task `name`. Raises InputError for an unknown id."""
    situation.task(name, "question.why_start")
    if not (work := situation.works.get(name)) or name in _without_end(situation, Rule.RULE_PROGRESS):
        return Explanation(sentence=situation.why_unplaced(name))
    chain = _chain(situation, work)
    opening = "" if work.started else f"{name} starts at {situation.time(work.start)}. "
    return Explanation(sentence=opening + _in_brief(chain), chain=chain)


def why_late(situation: Situation, job: str) -> Explanation:
    """The critical chain of the latest task of `job`. Raises InputError for an unknown id."""
    tasks = situation.task_messages.values()
    if not (names := [task.id for task in tasks if (task.job or task.id) == job]):
        raise unknown("job", job, {task.job or task.id for task in tasks}, "question.why_late")
    endless = _without_end(situation)
    if missing := [name for name in names if name in endless or name not in situation.works]:
        return Explanation(sentence=f"{job} cannot be finished. {situation.why_unplaced(missing[0])}")
    work = max((situation.works[name] for name in names), key=lambda each: (_lateness(each), each.end))
    chain, late, due = _chain(situation, work), _lateness(work), _due(work)
    ends = f"{work.task.id} ends at {situation.time(work.end)}"
    if due == FOREVER:
        return Explanation(sentence=f"{job} has no due time. {ends}. {_in_brief(chain)}", chain=chain)
    verdict = f"is {roughly(late)} late" if late > 0 else f"is on time, with {roughly(late)} to spare"
    sentence = f"{job} {verdict}: {ends}, and is due at {situation.time(due)}. {_in_brief(chain)}"
    return Explanation(sentence=sentence, chain=chain, lateness={"seconds": late} if late > 0 else None)


def _without_end(situation: Situation, *also: Rule) -> set[str]:
    """The started tasks whose end a site does not know, so that their times are placeholders."""
    named = (each.tasks for each in situation.violations if each.rule in (Rule.RULE_PLACEMENT, *also))
    return {tasks[0] for tasks in named if tasks} & situation.started.keys()


def _due(work: Placement) -> int:
    task = work.task.message
    return min(task.due_time.seconds if task.HasField("due_time") else FOREVER, work.task.deadline)


def _lateness(work: Placement) -> int:
    return -FOREVER if _due(work) == FOREVER else work.end - _due(work)


def _in_brief(chain: list[Hold]) -> str:
    if len(chain) < 3:
        return " ".join(hold.sentence for hold in chain)
    return f"{chain[0].sentence} It all goes back {counted(len(chain) - 1, 'step')}: {chain[-1].sentence}"


def _chain(situation: Situation, first: Placement) -> list[Hold]:
    """Follows tight bounds depth first, with backtracking, since waiting limits can close a cycle."""
    path: list[tuple[Placement, list[Bound]]] = []
    pending, seen, circle = [(first, _ways(situation, first))], {first.task.id}, path[:]
    while pending:
        work, ways = pending[-1]
        del path[len(pending) - 1 :]
        if not (way := next(ways, None)):
            pending.pop()
            continue
        path.append((work, way))
        if not (other := way[-1].other):
            break
        if other in seen:
            circle = circle or path[:]
        else:
            seen.add(other)
            pending.append((situation.works[other], _ways(situation, situation.works[other])))
    return [_hold(situation, work, bound) for work, way in path or circle for bound in way]


def _ways(situation: Situation, work: Placement) -> Iterator[list[Bound]]:
    """Each full reason for its start. The last bound of one names the task to go on with, if any."""
    if work.started or work.task.pinned_start == work.start:
        yield [
            Bound(work.end, Rule.RULE_PROGRESS) if work.started else Bound(work.start, Rule.RULE_PINNED_START)
        ]
        return
    bounds = lower_bounds(situation, work)
    # Travel may have been rounded the other way.
    tight = [bound for bound in bounds if bound.until >= work.start - (bound.rule == Rule.RULE_AGENT)]
    yield from ([bound] for bound in tight)
    blocks = list(obstacles(situation, work, work.start - 1))
    for block in sorted(blocks, key=lambda each: not each.other):
        yield [block] if block.other or tight else [block, *_why_not_before(situation, work, bounds[0])]
    if not tight and not blocks:
        yield _why_not_before(situation, work, bounds[0])


def _why_not_before(situation: Situation, work: Placement, ready: Bound) -> list[Bound]:
    """The bound that keeps it out of earlier openings. Empty if the plan has had none so far."""
    too_soon = None
    for start in openings(situation, work, ready.until):
        if not (blocks := list(obstacles(situation, work, start))):
            return [Bound(start, Rule.RULE_UNSPECIFIED)]
        if all(block.other for block in blocks):
            too_soon = blocks[0]
    return [too_soon or ready] if too_soon or ready.until > situation.now else []


def _hold(situation: Situation, work: Placement, bound: Bound) -> Hold:
    return Hold(
        sentence=_sentence(situation, work, bound),
        task=work.task.id,
        rule=bound.rule,
        until_time={"seconds": bound.until},
        other_task=bound.other,
        agent=bound.agent,
        resource=bound.resource,
    )


def _sentence(situation: Situation, work: Placement, bound: Bound) -> str:
    name, when, (_, rule, other, agent, resource) = work.task.id, situation.time(bound.until), bound
    match rule:
        case Rule.RULE_PROGRESS if work.end <= situation.now:
            return f"{name} ended at {when}."
        case Rule.RULE_PROGRESS:
            return f"{name} has been under way since {situation.time(work.start)}, and should end at {when}."
        case Rule.RULE_PINNED_START:
            return f"{name} is fixed to start at {when}{fixed_by(situation, name)}."
        case Rule.RULE_RELEASE if bound.until == situation.now:
            return f"{name} starts as soon as the plan does, at {when}."
        case Rule.RULE_RELEASE:
            return f"{name} is not released before {when}."
        case Rule.RULE_MIN_GAP:
            first = situation.works[other]
            event, anchor = ("ends", first.end) if bound.until >= first.end else ("starts", first.start)
            gap = f", and wait {roughly(bound.until - anchor)} more" if bound.until > anchor else ""
            return f"{name} must follow {other}, which {event} at {situation.time(anchor)}{gap}."
        case Rule.RULE_AGENT:
            return _awaiting_agent(situation, work, bound)
        case Rule.RULE_CAPACITY:
            return f"{name} needs {resource}, which is full until {other} ends at {when}."
        case Rule.RULE_AVAILABILITY:
            return f"{name} does not fit into the working time of {agent} before {when}."
        case Rule.RULE_DOWNTIME:
            return f"{name} needs {resource}, which is down until {when}."
        case Rule.RULE_CERTIFICATE:
            return f"{agent} is not certified for {name} before {when}."
        case Rule.RULE_STRAIN:
            return f"Before {when}, {name} would take {agent} past their strain limit."
        case Rule.RULE_MAX_GAP:
            return f"Any sooner, {name} would leave {other} waiting longer than it may."
    crew = f" with {listed(work.crew_ids)}" if work.crew else ""
    return f"No rule keeps {name} from starting at {when}{crew}. The later start is the planner's choice."


def _awaiting_agent(situation: Situation, work: Placement, bound: Bound) -> str:
    last = situation.works.get(bound.other)
    seconds = set_up(situation, situation.agents[bound.agent], last, work)
    parts = zip(seconds, ("to get there", "to change over"), strict=True)
    needs = " and ".join(f"{roughly(each)} {what}" for each, what in parts if each)
    if last and bound.until > last.end + sum(seconds):
        needs += " in working time"
    busy = f"is on {bound.other} until {situation.time(last.end)}" if last else ""
    reasons = " and then ".join(filter(None, [busy, needs and f"needs {needs}"]))
    return f"{work.task.id} waits for {bound.agent}, who {reasons or 'is free from then'}."


def fixed_by(situation: Situation, name: str) -> str:
    """The end of a sentence about a pin."""
    if not (override := situation.overrides.get(name)):
        return ""
    return f", by {override.author or 'an override'}" + (f" ({override.reason})" if override.reason else "")
