"""Refuses a scenario that breaks the contract, with every fault and its field path."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from cotakt.v1 import Arrivals, DispatchRule, Hold, JobKind, Link, Problem, Scenario, Shift, Step, Team
from cotakt_models.errors import Fault
from cotakt_models.validation import find_faults
from cotakt_models.validation.audit import Audit
from cotakt_models.validation.limits import MAX_SKIP_COST, MAX_WEIGHT
from cotakt_models.validation.shifts import check_minute
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_sim.scenarios.expansion import (
    DAY,
    expected_jobs,
    expected_tasks,
    members,
    pattern_task,
    scale_of,
    share_of,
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
    **dict.fromkeys(("weight", "early_weight"), (0, MAX_WEIGHT)),
    **dict.fromkeys(("skip_cost", "missed_limit_cost"), (0, MAX_SKIP_COST)),
    **dict.fromkeys(("margin", "patience"), (0, 10)),
    **dict.fromkeys(("deadline_margin", "tolerance"), (0, 100)),
}
_LEAST_BREAKDOWN_INTERVAL, _MOST_STEPS, _MOST_DRAWN = 600, 200, 10 * MOST_TASKS
_STARTS = range(31_536_000, 7_000_000_000)  # The years that a live site takes, with room to run.
_ENTRY = re.compile(r"(agents|tasks|holds)\[(\d+)\](.*)", re.DOTALL)


def scenario_faults(scenario: Scenario, unread: Collection[str] = ()) -> list[Fault]:
    """`unread` holds the paths of values that a file reader had to leave out."""
    audit = Audit(Problem(locations=scenario.site.locations), unread)
    _check_numbers(audit, scenario)
    for name in ("people", "robots", "equipment", "reporting", "rule", "informed_rule"):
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
        audit.faults += () if audit.faults else _shortages(scenario)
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


def _check_ids(audit: Audit, name: str, entries: Sequence[Team | JobKind | Step | Hold]) -> None:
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
    unused = "robots" if team.each.kind == team.each.HUMAN else "people"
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
    _check_ids(audit, "holds", kind.holds)
    steps = {step.id: step for step in kind.steps}
    for index, hold in enumerate(kind.holds):
        for end, name in ("first", hold.first), ("last", hold.last):
            if name not in steps:
                advice = Suggester(earlier).advice(name, "name one of the job's steps")
                audit.refuse(f"holds[{index}].{end}", f"{quote(name)} is not a step; {advice}")
            elif share_of(steps[name]) < 1:
                audit.refuse(
                    f"holds[{index}].{end}", f"only some jobs have {quote(name)}; name a step that all have"
                )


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
        for name in ("agents", "tasks", "holds")
    }
    origins["agents"] += [f"teams[{numbers[team.id]}].each" for _, team in members(scenario)]
    for number, kind in enumerate(scenario.jobs):
        for index, step in enumerate(kind.steps):
            site.tasks.append(pattern_task(kind, step))
            site.tasks[-1].id = f"{kind.id}/{step.id}"
            site.tasks[-1].ClearField("early_weight")
            for role in [role for mode in site.tasks[-1].modes for role in mode.crew if role.hold]:
                role.hold = f"{kind.id}/{role.hold}"
            origins["tasks"].append(f"jobs[{number}].steps[{index}]")
        origins["holds"] += [f"jobs[{number}].holds[{index}]" for index in _add_holds(site, kind)]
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


def _add_holds(site: Problem, kind: JobKind) -> list[int]:
    """Adds the kind's holds whose steps exist, and the links that order them. Returns their indices."""
    steps, added = [step.id for step in kind.steps], []
    for index, hold in enumerate(kind.holds):
        if hold.first in steps and hold.last in steps:
            site.holds.append(hold)
            for field in "id", "first", "last":
                setattr(site.holds[-1], field, f"{kind.id}/{getattr(hold, field)}")
            added.append(index)
    for index, step in enumerate(kind.steps if added and len(set(steps)) == len(steps) else ()):
        for before in set(step.after).intersection(steps[:index]) or steps[:index][-1:]:
            site.links.add(before=f"{kind.id}/{before}", after=f"{kind.id}/{step.id}")
    return added


def _shortages(scenario: Scenario) -> Iterator[Fault]:
    """The materials that nothing makes, and of which the required work needs more than there will be."""
    site, optional = site_of(scenario), {job.id for job in scenario.site.jobs if job.HasField("skip_cost")}
    work = [
        (task.modes, 0.0 if task.job in optional or task.HasField("progress") else 1.0) for task in site.tasks
    ]
    for kind in scenario.jobs:
        count = 0 if kind.HasField("skip_cost") else expected_jobs(scenario, kind)
        work += [(step.modes, count * share_of(step)) for step in kind.steps]
    made = {name for modes, _ in work for mode in modes for name in mode.produces}
    needed = defaultdict[str, float](float)
    for modes, count in work:
        for name in modes[0].consumes:
            needed[name] += count * min(mode.consumes.get(name, 0) for mode in modes)
    for index, material in enumerate(site.materials):
        supply = material.stock + sum(each.amount for each in material.deliveries)
        if material.id not in made and needed[material.id] > supply * (1 + 1e-6):
            fact = f"the work needs about {needed[material.id]:,.6g} of {quote(material.id)}"
            cause = f"{fact}, and the stock and deliveries come to {supply:,.6g}; add a delivery"
            yield Fault(f"site.materials[{index}]", cause)
