"""Refuses a scenario that breaks the contract, with every fault and its field path."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from cotakt.v1 import Arrivals, DispatchRule, JobKind, Link, Problem, Scenario, Shift, Step, Team
from cotakt_models.errors import Fault
from cotakt_models.validation import find_faults
from cotakt_models.validation.audit import Audit
from cotakt_models.validation.limits import MAX_WEIGHT
from cotakt_models.validation.shifts import check_minute
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_sim.scenarios.expansion import (
    DAY,
    expected_tasks,
    members,
    pattern_task,
    scale_of,
    site_of,
    size_of,
)

MOST_TASKS, MOST_AGENTS, MOST_DAYS = 1_000_000, 5000, 300
_SHARE, _SPREAD, _ANY_TIME = (0, 1), (0, 2), (0, math.inf)
# Fields of one name have one range in every message. Times are in seconds.
_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("mishaps", "fatigue", "late", "repeated", "missing", "rush", "share"), _SHARE),
    **dict.fromkeys(("talent_spread", "noise", "day_spread", "spread"), _SPREAD),
    **dict.fromkeys(("absence", "rework"), (0, 0.9)),
    **dict.fromkeys(("count", "experience"), (0, 1_000_000)),
    "days": (1, MOST_DAYS),
    "scale": (1, 1000),
    "first_time": (1, 20),
    "halving_repetitions": (0.1, 10_000),
    "forgetting": (DAY, math.inf),
    "weight": (0, MAX_WEIGHT),
    "margin": (0, 10),
}
_LEAST_BREAKDOWN_INTERVAL, _MOST_STEPS, _MOST_DRAWN = 600, 200, 10 * MOST_TASKS
_STARTS = range(31_536_000, 7_000_000_000)  # The years that a live site takes, with room to run.
_ENTRY = re.compile(r"(agents|tasks)\[(\d+)\](.*)", re.DOTALL)


def scenario_faults(scenario: Scenario, unread: Collection[str] = ()) -> list[Fault]:
    """`unread` holds the paths of values that a file reader had to leave out."""
    audit = Audit(Problem(locations=scenario.site.locations), unread)
    _check_numbers(audit, scenario)
    for name in ("people", "robots", "reporting", "rule"):
        _check_part(audit, scenario, name)
    audit.each("teams", scenario.teams, _check_team)
    audit.each("jobs", scenario.jobs, _check_kind)
    _check_ids(audit, "teams", scenario.teams)
    _check_ids(audit, "jobs", scenario.jobs)
    if not scenario.jobs and not scenario.site.tasks:
        audit.refuse("jobs", "is empty and the site has no tasks; give some work to simulate")
    if scenario.site.HasField("start_time") and scenario.site.start_time.seconds not in _STARTS:
        audit.refuse("site.start_time", "must be in the years 1971 to 2190")
    _check_known_types(audit, scenario)
    if not unread and _check_size(audit, scenario):
        audit.faults += _site_faults(scenario)
    return [fault for fault in dict.fromkeys(audit.faults) if not audit.unread.affects(fault.field)]


def _check_numbers(audit: Audit, message: Any) -> None:
    for field, value in message.ListFields():
        name = field.name
        if field.message_type and field.message_type.name == "Duration":
            least = _RANGES.get(name, _ANY_TIME)[0]
            least = _LEAST_BREAKDOWN_INTERVAL if name == "breakdown_interval" and value.seconds else least
            if audit.duration(name, value) < least:
                audit.refuse(name, f"{value.seconds}s is too short; use {least:,}s or more")
        elif name == "experience_by_type":
            for kind, count in sorted(value.items()):
                audit.number(f"{name}[{quote(kind)}]", count, *_RANGES["experience"])
        elif name in _RANGES and not field.is_repeated:
            audit.number(name, value, *_RANGES[name])
        elif field.enum_type and not field.is_repeated:
            audit.choice(
                name, value, getattr(Link if name == "crews" else DispatchRule, field.enum_type.name)
            )


def _check_part(audit: Audit, holder: Scenario | Team, name: str) -> None:
    known = len(audit.faults)
    _check_numbers(audit, getattr(holder, name))
    audit.place(name, known)


def _check_ids(audit: Audit, name: str, entries: Sequence[Team | JobKind | Step]) -> None:
    seen = set()
    for index, entry in enumerate(entries):
        if not entry.id:
            audit.refuse(f"{name}[{index}].id", "is missing; give each entry an id")
        elif entry.id in seen:
            audit.refuse(f"{name}[{index}].id", f"{quote(entry.id)} is used twice; rename one")
        elif len(entry.id) > 60 or "/" in entry.id:
            audit.refuse(f"{name}[{index}].id", 'must have at most 60 characters, and no "/"')
        seen.add(entry.id)


def _check_team(audit: Audit, team: Team) -> None:
    _check_numbers(audit, team)
    _check_part(audit, team, "people")
    _check_part(audit, team, "robots")
    if team.each.id:
        audit.refuse("each.id", "is set, but members are named after the team; remove it")
    unused = "people" if team.each.kind == team.each.ROBOT else "robots"
    if team.each.kind and getattr(team, unused).ListFields():
        audit.refuse(unused, f"is set, but the team's members are not {unused}; remove it")


def _check_kind(audit: Audit, kind: JobKind) -> None:
    _check_numbers(audit, kind)
    for name in ("arrivals", "steps"):
        if not getattr(kind, name):
            audit.refuse(name, "is empty; give at least one entry")
    if len(kind.steps) > _MOST_STEPS:
        audit.refuse("steps", f"{len(kind.steps):,} are over the limit of {_MOST_STEPS}; split the job")
    audit.each("arrivals", kind.arrivals, _check_arrivals)
    audit.each("steps", kind.steps, _check_numbers)
    audit.each("locations", kind.locations, lambda audit, name: audit.reference("", name, audit.locations))
    _check_ids(audit, "steps", kind.steps)
    earlier: list[str] = []
    for index, step in enumerate(kind.steps):
        for name in sorted(set(step.after).difference(earlier)):
            advice = Suggester(earlier).advice(name, "list that step first")
            audit.refuse(f"steps[{index}].after", f"{quote(name)} is not an earlier step; {advice}")
        earlier.append(step.id)


def _check_arrivals(audit: Audit, arrivals: Arrivals) -> None:
    _check_numbers(audit, arrivals)
    check_minute(audit, "start", arrivals.start, "23:59")
    if arrivals.end:
        check_minute(audit, "end", arrivals.end, "24:00")
    audit.each("days", arrivals.days, lambda audit, day: audit.choice("", day, Shift.Day, required=True))


def _check_known_types(audit: Audit, scenario: Scenario) -> None:
    types = {step.type or step.id for kind in scenario.jobs for step in kind.steps}
    types.update(task.type for task in scenario.site.tasks)
    holders = [("people", scenario.people)]
    holders += [(f"teams[{index}].people", team.people) for index, team in enumerate(scenario.teams)]
    for path, people in holders:
        for kind in sorted(people.experience_by_type.keys() - types):
            advice = Suggester(types).advice(kind, "correct or remove it")
            audit.refuse(f"{path}.experience_by_type", f"no task has the type {quote(kind)}; {advice}")


def _check_size(audit: Audit, scenario: Scenario) -> bool:
    """Whether it is safe to expand."""
    if any(re.search(r"(count|scale|days|share|joins_after)$", fault.field) for fault in audit.faults):
        return False
    agents = len(scenario.site.agents) + sum(map(size_of, scenario.teams)) * scale_of(scenario)
    if agents > MOST_AGENTS:
        audit.refuse("teams", f"{agents:,} agents are over the limit of {MOST_AGENTS:,}; lower the scale")
    drawn = sum(each.count * len(kind.steps) for kind in scenario.jobs for each in kind.arrivals)
    drawn *= (scenario.days or 1) * scale_of(scenario)
    if (tasks := expected_tasks(scenario)) > MOST_TASKS:
        audit.refuse("jobs", f"about {tasks:,.0f} tasks are over the limit of {MOST_TASKS:,}; use fewer days")
    elif drawn > _MOST_DRAWN:
        audit.refuse(
            "jobs", f"counts times steps and days are over {_MOST_DRAWN:,}; remove what never arrives"
        )
    return agents <= MOST_AGENTS


def _site_faults(scenario: Scenario) -> Iterator[Fault]:
    """Checks the site as a problem that has its teams, and one task for each step."""
    site, numbers = site_of(scenario), {team.id: index for index, team in enumerate(scenario.teams)}
    origins = {
        name: [f"site.{name}[{index}]" for index in range(len(getattr(scenario.site, name)))]
        for name in ("agents", "tasks")
    }
    origins["agents"] += [f"teams[{numbers[team.id]}].each" for _, team in members(scenario)]
    for number, kind in enumerate(scenario.jobs):
        for index, step in enumerate(kind.steps):
            site.tasks.append(pattern_task(kind, step))
            site.tasks[-1].id = f"{kind.id}/{step.id}"
            origins["tasks"].append(f"jobs[{number}].steps[{index}]")
    ids_are_judged = len(numbers) < len(scenario.teams)
    for field, cause in find_faults(site):
        path = (
            origins[match[1]][int(match[2])] + match[3] if (match := _ENTRY.match(field)) else f"site.{field}"
        )
        if not (path.endswith(".id") and (path.startswith("jobs") or ids_are_judged)):
            yield Fault(path, cause)
    prefixes = {kind.id for kind in scenario.jobs}
    for index, task in enumerate(scenario.site.tasks):
        if (match := re.fullmatch(r"(.*)-\d+/[^/]*", task.id)) and match[1] in prefixes:
            yield Fault(f"site.tasks[{index}].id", "could be that of a task which arrives; rename it")
