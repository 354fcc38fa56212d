"""Checks the people, robots and equipment."""

from collections import Counter

from cotakt.v1 import Agent, Battery, Certificate, DurationSpread, Overtime, Pace, Problem
from cotakt_models.validation.audit import Audit
from cotakt_models.validation.limits import MAX_AMOUNT, MAX_FACTOR, MAX_LEARNING, MAX_SPREAD, MAX_STRAIN
from cotakt_models.validation.staffing import skills_of
from cotakt_models.validation.suggestions import Suggester, quote

_LEAST_BETWEEN_FAILURES = 60


def check_agents(audit: Audit, problem: Problem) -> None:
    audit.unique("agents", problem.agents)
    audit.each("agents", problem.agents, check_agent)
    if any(agent.setter for agent in problem.agents) and not audit.unread.inside("agents"):
        _check_setters(audit, problem)


def check_agent(audit: Audit, agent: Agent) -> None:
    audit.choice("kind", agent.kind, Agent.Kind, required=True)
    audit.hours(agent)
    audit.each("absences", agent.absences, Audit.window)
    audit.number("speed", agent.speed)
    audit.number("capacity", agent.capacity)
    audit.duration("changeover", agent.changeover)
    if agent.location:
        audit.reference("location", agent.location, audit.locations)
    audit.number("hourly_cost", agent.hourly_cost, 0, MAX_AMOUNT)
    audit.part("overtime", agent, _check_overtime)
    if agent.kind == Agent.HUMAN and agent.HasField("battery"):
        audit.refuse("battery", "is set for a person; only robots and equipment have one")
    else:
        audit.part("battery", agent, _check_battery)
    if audit.duration("min_rest", agent.min_rest) and agent.kind in (Agent.ROBOT, Agent.EQUIPMENT):
        audit.refuse("min_rest", "is set for a robot or equipment; only people have one")
    if agent.HasField("last_break_time"):
        audit.instant("last_break_time", agent.last_break_time, any_past=True, any_future=False)
    _check_failures(audit, agent)
    check_paces(audit, agent)
    _check_skills(audit, agent)
    _check_strain_limit(audit, agent)


def _check_failures(audit: Audit, agent: Agent) -> None:
    stated = [field for field in ("time_between_failures", "time_to_repair") if agent.HasField(field)]
    if not stated:
        return
    known = len(audit.faults)
    between = audit.duration("time_between_failures", agent.time_between_failures)
    repair = audit.duration("time_to_repair", agent.time_to_repair)
    if len(audit.faults) > known:
        return
    if agent.kind == Agent.HUMAN:
        audit.refuse(stated[0], "is set for a person; only robots and equipment fail")
    elif "time_between_failures" not in stated:
        audit.refuse("time_between_failures", "is missing; say how long it works between two failures")
    elif between < _LEAST_BETWEEN_FAILURES:
        advice = "check its unit, or leave it out if it never fails"
        audit.refuse("time_between_failures", f"{between:g}s is under a minute; {advice}")
    elif not repair:
        audit.refuse("time_to_repair", "is missing or 0; say how long a failure lasts on average")


def _check_overtime(audit: Audit, overtime: Overtime) -> None:
    if not (overtime.availability or overtime.shift_pattern):
        audit.refuse("", "offers no hours; give their times or a shift pattern")
    audit.hours(overtime)
    audit.number("hourly_premium", overtime.hourly_premium, 0, MAX_AMOUNT)


def _check_battery(audit: Audit, battery: Battery) -> None:
    known, full = len(audit.faults), battery.capacity
    for field in "capacity", "level", "reserve", "travel_per_hour", "work_per_hour", "charge_per_hour":
        audit.number(field, getattr(battery, field), 0, MAX_AMOUNT)
    if len(audit.faults) == known:
        if not full:
            audit.refuse("capacity", "is missing; give the level when it is full, such as 100")
        elif battery.level > full:
            audit.refuse("level", f"{battery.level:g} is above the capacity of {full:g}; use one unit")
        elif battery.reserve >= full:
            audit.refuse("reserve", f"{battery.reserve:g} leaves none of the capacity of {full:g}; lower it")
        if battery.chargers and not battery.charge_per_hour:
            audit.refuse("charge_per_hour", "is missing; say what an hour on a charger adds")
    audit.distinct("chargers", battery.chargers, audit.resources)


def _check_setters(audit: Audit, problem: Problem) -> None:
    skilled = Counter(skill for agent in problem.agents for skill in skills_of(agent))
    suggester = Suggester(skilled)

    def check(audit: Audit, agent: Agent) -> None:
        if (skill := agent.setter) and not skilled.get(skill):
            advice = suggester.advice(skill, "give it to an agent or correct the name")
            audit.refuse("setter", f"no agent has the skill {quote(skill)}; {advice}")
        elif skill and skilled[skill] == 1 and skill in skills_of(agent):
            cause = f"only {quote(agent.id)} itself has the skill {quote(skill)}"
            audit.refuse("setter", f"{cause}; give it to whoever sets it up")

    audit.each("agents", problem.agents, check)


def check_paces(audit: Audit, agent: Agent) -> None:
    for task_type, factor in sorted(agent.duration_factors.items()):
        if not 0 < factor <= MAX_FACTOR:
            audit.factor(f"duration_factors[{quote(task_type)}]", factor)
    if spreads := agent.duration_spreads[:]:
        audit.each("duration_spreads", spreads, check_spread)
        first: dict[str, int] = {}
        for index, spread in enumerate(spreads):
            if first.setdefault(spread.type, index) != index:
                audit.refuse(
                    f"duration_spreads[{index}].type", f"{quote(spread.type)} is listed twice; keep one"
                )


def check_spread(audit: Audit, pace: Pace | DurationSpread) -> None:
    if spread := pace.spread:
        audit.number("spread", spread, 0, MAX_SPREAD)
    if shared := pace.shared_spread:
        audit.number("shared_spread", shared, 0, max(0, spread))
    if learning := pace.learning:
        audit.number("learning", learning, 0, MAX_LEARNING)


def _check_skills(audit: Audit, agent: Agent) -> None:
    skills = set(agent.skills)

    def check_name(audit: Audit, skill: str) -> None:
        if not skill:
            audit.refuse("", "is empty; name the skill or remove it")

    def check_certificate(audit: Audit, certificate: Certificate) -> None:
        if not certificate.skill:
            audit.refuse("skill", "is missing; name the skill")
        elif certificate.skill in skills:
            cause = "is also among the skills held at all times; remove it there if it can expire"
            audit.refuse("skill", f"{quote(certificate.skill)} {cause}")
        audit.period(certificate, required=False)

    audit.each("skills", agent.skills, check_name)
    audit.each("certificates", agent.certificates, check_certificate)


def _check_strain_limit(audit: Audit, agent: Agent) -> None:
    if agent.kind in (Agent.ROBOT, Agent.EQUIPMENT) and agent.HasField("strain_limit"):
        kind = "a robot" if agent.kind == Agent.ROBOT else "equipment"
        audit.refuse("strain_limit", f"{agent.strain_limit:g} is set for {kind}; only people have one")
    else:
        audit.number("strain_limit", agent.strain_limit, 0, MAX_STRAIN)
