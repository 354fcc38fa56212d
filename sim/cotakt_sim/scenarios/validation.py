"""Refuses a scenario that breaks the contract, with every fault and its field path."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import product

from cotakt.v1 import JobKind, Problem, Scenario, Team
from cotakt_models.errors import Fault
from cotakt_models.validation import find_faults
from cotakt_models.validation.audit import Audit
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_sim.scenarios.arrival_checks import (
    STARTS,
    check_arrivals,
    check_bookings,
    check_case,
    check_list,
    check_measuring,
)
from cotakt_sim.scenarios.days import days_of
from cotakt_sim.scenarios.expansion import (
    count_of,
    expected_steps,
    expected_tasks,
    members,
    pattern_task,
    scale_of,
    site_of,
    size_of,
)
from cotakt_sim.scenarios.field_checks import check_ids, check_numbers
from cotakt_sim.scenarios.route_checks import check_routes, check_same_crews, has_seat

MOST_TASKS, MOST_AGENTS = 1_000_000, 5000
_MOST_STEPS, _MOST_DRAWN = 200, 10 * MOST_TASKS
_ENTRY = re.compile(r"(agents|tasks|holds)\[(\d+)\](.*)", re.DOTALL)


def scenario_faults(scenario: Scenario, unread: Collection[str] = ()) -> list[Fault]:
    """`unread` holds the paths of values that a file reader had to leave out."""
    audit = Audit(Problem(locations=scenario.site.locations), unread)
    check_numbers(audit, scenario)
    for name in ("people", "robots", "equipment", "reporting", "rule", "informed_rule"):
        _check_part(audit, scenario, name)
    audit.each("teams", scenario.teams, _check_team)
    booked = {each.job for listed in scenario.lists for plan in listed.plans for each in plan.bookings}
    audit.each("jobs", scenario.jobs, lambda audit, kind: _check_kind(audit, kind, booked))
    kinds = {kind.id: kind for kind in scenario.jobs}
    audit.each("lists", scenario.lists, lambda audit, listed: check_list(audit, listed, kinds))
    check_ids(audit, "lists", scenario.lists)
    check_ids(audit, "teams", scenario.teams)
    check_ids(audit, "jobs", scenario.jobs)
    if not scenario.jobs and not scenario.site.tasks:
        audit.refuse("jobs", "is empty and the site has no tasks; give some work to simulate")
    if scenario.site.HasField("start_time") and scenario.site.start_time.seconds not in STARTS:
        audit.refuse("site.start_time", "must be in the years 1971 to 2190")
    _check_known_types(audit, scenario)
    if not unread and _check_agents(audit, scenario):
        audit.faults += _site_faults(scenario)
    if not (unread or audit.faults):
        site = site_of(scenario)
        check_bookings(audit, scenario, site)
        audit.each("jobs", scenario.jobs, lambda audit, kind: check_same_crews(audit, kind, site))
        _check_size(audit, scenario)
        audit.faults += () if audit.faults or scenario.HasField("stop_after") else _shortages(scenario)
    return [fault for fault in dict.fromkeys(audit.faults) if not audit.unread.affects(fault.field)]


def _check_part(audit: Audit, holder: Scenario | Team, name: str) -> None:
    known = len(audit.faults)
    check_numbers(audit, getattr(holder, name))
    audit.place(name, known)


def _check_team(audit: Audit, team: Team) -> None:
    check_numbers(audit, team)
    _check_part(audit, team, "people")
    _check_part(audit, team, "robots")
    if team.each.id:
        audit.refuse("each.id", "is set, but members are named after the team; remove it")
    unused = "robots" if team.each.kind == team.each.HUMAN else "people"
    if team.each.kind and getattr(team, unused).ListFields():
        audit.refuse(unused, f"is set, but the team's members are not {unused}; remove it")


def _check_kind(audit: Audit, kind: JobKind, booked: Collection[str]) -> None:
    check_numbers(audit, kind)
    if not (kind.arrivals or kind.cases or kind.id in booked):
        audit.refuse("arrivals", "is empty; give at least one entry, or cases, or book the kind on a list")
    if not kind.steps:
        audit.refuse("steps", "is empty; give at least one entry")
    audit.each("arrivals", kind.arrivals, check_arrivals)
    audit.each("locations", kind.locations, lambda audit, name: audit.reference("", name, audit.locations))
    if len(kind.steps) > _MOST_STEPS:
        audit.refuse("steps", f"{len(kind.steps):,} are over the limit of {_MOST_STEPS}; split the job")
    else:
        check_routes(audit, kind)
        audit.each("cases", kind.cases, lambda audit, case: check_case(audit, case, kind))


def _check_known_types(audit: Audit, scenario: Scenario) -> None:
    types = {step.type or step.id for kind in scenario.jobs for step in kind.steps}
    types.update(task.type for task in scenario.site.tasks)
    kinds = [kind.id for kind in scenario.jobs]
    audit.part(
        "measuring", scenario, lambda audit, given: check_measuring(audit, given, kinds, sorted(types))
    )
    holders = [("people", scenario.people)]
    holders += [(f"teams[{index}].people", team.people) for index, team in enumerate(scenario.teams)]
    for path, people in holders:
        for kind in sorted(people.experience_by_type.keys() - types):
            advice = Suggester(types).advice(kind, "correct or remove it")
            audit.refuse(f"{path}.experience_by_type", f"no task has the type {quote(kind)}; {advice}")


def _check_agents(audit: Audit, scenario: Scenario) -> bool:
    """Whether it is safe to expand."""
    if any(re.search(r"(count|scale|joins_after)$", fault.field) for fault in audit.faults):
        return False
    agents = len(scenario.site.agents) + sum(map(size_of, scenario.teams)) * scale_of(scenario)
    if agents > MOST_AGENTS:
        audit.refuse("teams", f"{agents:,} agents are over the limit of {MOST_AGENTS:,}; lower the scale")
    return agents <= MOST_AGENTS


def _check_size(audit: Audit, scenario: Scenario) -> None:
    drawn = sum(count_of(each) * len(kind.steps) for kind in scenario.jobs for each in kind.arrivals)
    drawn *= days_of(scenario) * scale_of(scenario)
    if (tasks := expected_tasks(scenario)) > MOST_TASKS:
        audit.refuse("jobs", f"about {tasks:,.0f} tasks are over the limit of {MOST_TASKS:,}; use fewer days")
    elif drawn > _MOST_DRAWN:
        audit.refuse(
            "jobs", f"counts times steps and days are over {_MOST_DRAWN:,}; remove what never arrives"
        )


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
    for before, after in _ordered_steps(kind) if added and len(set(steps)) == len(steps) else ():
        if before in steps and after in steps and before != after:
            site.links.add(before=f"{kind.id}/{before}", after=f"{kind.id}/{after}")
    return added


def _ordered_steps(kind: JobKind) -> list[tuple[str, str]]:
    """With branches, the list is not their order, and only that of each hold's own steps is known."""
    steps = [step.id for step in kind.steps]
    if not (kind.first or any(step.then for step in kind.steps)):
        return [
            (before, step.id)
            for index, step in enumerate(kind.steps)
            for before in set(step.after).intersection(steps[:index]) or steps[:index][-1:]
        ]
    pairs = [(hold.first, hold.last) for hold in kind.holds]
    for hold, step in product(kind.holds, kind.steps):
        pairs += [(hold.first, step.id), (step.id, hold.last)] * has_seat(step, hold)
    return list(dict.fromkeys(pairs))


def _shortages(scenario: Scenario) -> Iterator[Fault]:
    """The materials of which the required work needs more than there will be, on average."""
    site, optional = site_of(scenario), {job.id for job in scenario.site.jobs if job.HasField("skip_cost")}
    work = [
        (task.modes, 1.0, task.job not in optional and not task.HasField("progress")) for task in site.tasks
    ]
    for kind, expected in zip(scenario.jobs, expected_steps(scenario), strict=True):
        counts = zip(kind.steps, expected, strict=True)
        work += [(step.modes, count, not kind.HasField("skip_cost")) for step, count in counts]
    needed, made = defaultdict[str, float](float), defaultdict[str, float](float)
    for modes, count, is_required in work:
        for name in modes[0].consumes if is_required else ():
            needed[name] += count * min(mode.consumes.get(name, 0) for mode in modes)
        for name in {name for mode in modes for name in mode.produces}:
            made[name] += count * max(mode.produces.get(name, 0) for mode in modes)
    for index, material in enumerate(site.materials):
        supply = material.stock + sum(each.amount for each in material.deliveries)
        if needed[material.id] > (supply + made[material.id]) * (1 + 1e-6):
            fact = f"the work needs about {needed[material.id]:,.6g} of {quote(material.id)}"
            cause = f"{fact}, and the stock and deliveries come to {supply:,.6g}; add a delivery"
            if made[material.id]:
                fact += f" and makes about {made[material.id]:,.6g}"
                cause = f"{fact}; join the steps that make and use it with goesWith, or add a delivery"
            yield Fault(f"site.materials[{index}]", cause)
