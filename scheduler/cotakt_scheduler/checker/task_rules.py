"""The rules that one task keeps or breaks by itself."""

from cotakt.v1 import Rule
from cotakt_scheduler.checker.facts import AgentFacts, PlacedTask
from cotakt_scheduler.checker.findings import Findings
from cotakt_scheduler.checker.seconds import ROUNDING, covers, nearest, within
from cotakt_scheduler.support.wording import length, listed


def check_task(work: PlacedTask, found: Findings) -> None:
    start, end, task, _, crew, time_needed, _ = work
    _check_seats(work, found)
    if start < task.release or end > task.deadline or task.pinned_start is not None:
        _check_times(work, found)
    if task.pinned_agents:
        _check_pinned_agents(work, found)
    worked = end - start
    for agent in crew:
        if start < end and not covers(agent.windows, start, end):
            worked = _check_interruptions(work, found)
            break
    if abs(worked - time_needed) > ROUNDING:
        needed = nearest(time_needed)
        fault = f"is worked for {length(worked)}" if worked >= 0 else "ends before it starts"
        description = f"{task.id} {fault}, but takes {length(needed)}."
        found.add(Rule.RULE_DURATION, description, [task.id], excess=abs(worked - needed))


def _check_seats(work: PlacedTask, found: Findings) -> None:
    """Each seat is filled by another agent, who is named for it or has the skill."""
    crew, name, seats = work.crew, work.task.id, work.mode.seat_count
    if len(crew) != seats or (seats > 1 and len(set(crew)) != seats):
        given = [agent.id for agent in crew]
        needed = f"{seats} different agents" if seats > 1 else ("one agent" if seats else "no crew")
        found.add(Rule.RULE_CREW, f"{name} needs {needed}, but has {listed(given)}.", [name], agents=given)
        return
    seat = 0
    for named, skill, count in work.mode.roles:
        for agent in crew[seat : seat + count]:
            if named != agent.id and (named or skill not in agent.skills):
                _check_unusual_seat(work, agent, named, skill, found)
        seat += count


def _check_unusual_seat(work: PlacedTask, agent: AgentFacts, named: str, skill: str, found: Findings) -> None:
    """Without the name or a lasting skill, only a certificate for the whole task will do."""
    name = work.task.id
    if named:
        rule, fault = Rule.RULE_CREW, f"needs {named}, but has {agent.id} in that seat"
    elif skill not in agent.certificates:
        rule, fault = Rule.RULE_CREW, f"needs the skill {skill}, which {agent.id} does not have"
    elif not covers(agent.certificates[skill], work.start, max(work.end, work.start + 1)):
        span = f"from {found.time(work.start)} to {found.time(work.end)}"
        rule, fault = (
            Rule.RULE_CERTIFICATE,
            f"runs {span}, but {agent.id} is not certified for {skill} throughout",
        )
    else:
        return
    found.add(rule, f"{name} {fault}.", [name], agents=[agent.id])


def _check_times(work: PlacedTask, found: Findings) -> None:
    """It keeps its release, its deadline and its pinned start."""
    task, name = work.task, work.task.id
    if (early := task.release - work.start) > 0:
        description = f"{name} starts {length(early)} before its earliest start, {found.time(task.release)}."
        found.add(Rule.RULE_RELEASE, description, [name], excess=early)
    if (late := work.end - task.deadline) > 0:
        description = f"{name} ends {length(late)} after its deadline, {found.time(task.deadline)}."
        found.add(Rule.RULE_DEADLINE, description, [name], excess=late)
    if task.pinned_start is not None and (off := work.start - task.pinned_start):
        moved = f"{length(abs(off))} {'after' if off > 0 else 'before'}"
        description = f"{name} starts {moved} its pinned start, {found.time(task.pinned_start)}."
        found.add(Rule.RULE_PINNED_START, description, [name], excess=abs(off))


def _check_pinned_agents(work: PlacedTask, found: Findings) -> None:
    crew, name = {agent.id for agent in work.crew}, work.task.id
    if absent := [pinned for pinned in work.task.pinned_agents if pinned not in crew]:
        description = f"{name} is pinned to {listed(absent)}, but planned without them."
        found.add(Rule.RULE_PINNED_AGENTS, description, [name], agents=absent)


def _check_interruptions(work: PlacedTask, found: Findings) -> int:
    """Judges a task during which some of the crew is off, and returns the time it is worked for."""
    start, end, name = work.start, work.end, work.task.id
    if work.task.message.pausable:
        fault = "starts or ends"
        off = [
            agent.id
            for agent in work.crew
            if not (covers(agent.windows, start, start + 1) and covers(agent.windows, end - 1, end))
        ]
        together = [(start, end)]
        for agent in work.crew:
            together = [part for window in together for part in within(agent.windows, *window)]
        worked = sum(last - first for first, last in together)
    else:
        fault, worked = "cannot pause, but runs", end - start
        off = [agent.id for agent in work.crew if not covers(agent.windows, start, end)]
    if off:
        who = f"{listed(off)} {'is' if len(off) == 1 else 'are'}"
        description = f"{name} {fault} while {who} off: from {found.time(start)} to {found.time(end)}."
        found.add(Rule.RULE_AVAILABILITY, description, [name], agents=off)
    return worked
