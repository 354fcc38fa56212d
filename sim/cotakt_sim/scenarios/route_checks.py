"""Refuses a kind of job on some way through which work could never be done."""

from collections.abc import Callable, Sequence

from cotakt.v1 import Branch, Case, Hold, JobKind, Link, Problem, Step
from cotakt_models.dispatch import skill_holders
from cotakt_models.validation.audit import Audit
from cotakt_models.validation.suggestions import Suggester, quote
from cotakt_sim.scenarios.field_checks import check_ids, check_name, check_numbers
from cotakt_sim.scenarios.routes import SLIGHT, Routes

MOST_VISITS = 1000  # Of one job.


def check_routes(audit: Audit, kind: JobKind) -> None:
    known, steps = len(audit.faults), [step.id for step in kind.steps]
    audit.each("steps", kind.steps, check_numbers)
    check_ids(audit, "steps", kind.steps)
    check_ids(audit, "holds", kind.holds)
    _check_branches(audit, "first", kind.first, steps)
    for index, step in enumerate(kind.steps):
        first = len(audit.faults)
        _check_step(audit, step, steps[:index])
        _check_branches(audit, "then", step.then, steps)
        audit.place(f"steps[{index}]", first)
    for index, hold in enumerate(kind.holds):
        for end, name in ("first", hold.first), ("last", hold.last):
            check_name(audit, f"holds[{index}].{end}", name, steps, "a step")
    if len(audit.faults) > known or audit.unread:
        return
    routes = Routes(kind)
    if routes.has_branches:
        _check_chain(audit, routes)
    audit.each("holds", kind.holds, lambda audit, hold: _check_hold(audit, hold, routes))


def check_case_steps(audit: Audit, case: Case, kind: JobKind) -> None:
    if len(case.steps) > MOST_VISITS:
        audit.refuse("steps", f"{len(case.steps):,} are over the limit of {MOST_VISITS:,}; split the case")
    steps = {step.id: step for step in kind.steps}
    audit.each("steps", case.steps, check_numbers)
    audit.each("steps", case.steps, lambda audit, each: check_name(audit, "step", each.step, steps, "a step"))
    for hold in kind.holds:
        is_held = False
        for index, name in enumerate(visit.step for visit in case.steps):
            is_held |= name == hold.first
            if not is_held and name in steps and has_seat(steps[name], hold):
                cause = f"{quote(name)} has a seat in the hold {quote(hold.id)}, which the case lacks here"
                audit.refuse(f"steps[{index}]", f"{cause}; put it between {_ends(hold)}")
            is_held &= name != hold.last
        if is_held:
            audit.refuse("steps", f"the hold {quote(hold.id)} never ends; add the step {quote(hold.last)}")


def check_same_crews(audit: Audit, kind: JobKind, site: Problem) -> None:
    """The kind is otherwise valid, and the site has its teams."""
    tied = [index for index, step in enumerate(kind.steps) if step.crews == Link.SAME]
    routes, able = Routes(kind), _agents_of(kind, site)
    for index, step in ((index, kind.steps[index]) for index in tied):
        for other in (kind.steps[each] for each in sorted(routes.possible_before(index))):
            if able(step).isdisjoint(able(other)):
                fact = f"in some jobs it follows {quote(other.id)}, and nobody can do both"
                advice = "say with goesWith which step it goes together with, or remove this"
                audit.refuse(f"steps[{index}].crews", f"is SAME, but {fact}; {advice}")


def _agents_of(kind: JobKind, site: Problem) -> Callable[[Step], set[str]]:
    holders, holds = skill_holders(site), {hold.id: hold for hold in kind.holds}

    def able(step: Step) -> set[str]:
        seats = [holds.get(role.hold, role) for mode in step.modes for role in mode.crew]
        return {name for seat in seats for name in holders.get(seat.skill, [seat.agent])}

    return able


def _check_step(audit: Audit, step: Step, earlier: list[str]) -> None:
    for field, names in ("after", step.after), ("goes_with", [step.goes_with] * bool(step.goes_with)):
        for name in sorted(set(names).difference(earlier)):
            advice = Suggester(earlier).advice(name, "list that step first")
            audit.refuse(field, f"{quote(name)} is not an earlier step; {advice}")
    if step.goes_with and step.HasField("share"):
        audit.refuse("share", f"is set, but the step goes with {quote(step.goes_with)}; remove it")
    if step.HasField("time") and step.spread:
        audit.refuse("spread", "is set beside a time, which has its own; remove it")
    if step.HasField("time") and step.modes:
        mode = step.modes[0]
        if not (mode.duration.ToNanoseconds() or mode.unit_duration.ToNanoseconds() or audit.unread):
            audit.refuse("modes[0].duration", "is 0, but the step has a time; give what the planner is told")


def _check_branches(audit: Audit, field: str, branches: Sequence[Branch], steps: list[str]) -> None:
    audit.each(field, branches, check_numbers)
    for index, branch in enumerate(branches):
        if branch.step:
            check_name(audit, f"{field}[{index}].step", branch.step, steps, "a step")
        elif branch.HasField("wait"):
            audit.refuse(f"{field}[{index}].wait", "is set, but no step follows; remove it")
    if sum(not each.HasField("share") for each in branches) > 1:
        audit.refuse(field, "has several branches with no share; only one can take the rest")
    elif (total := sum(each.share for each in branches)) > 1 + 1000 * SLIGHT:  # Shares are rounded.
        audit.refuse(field, f"has shares that add up to {total:.6g}; they may come to 1 at most")


def _check_chain(audit: Audit, routes: Routes) -> None:
    steps, reached = routes.kind.steps, routes.from_the_start()
    replayed = {visit.step for case in routes.kind.cases for visit in case.steps}
    if endless := sorted(each for each in reached if routes.end not in routes.reached([each])):
        cause = f"a job that comes to {quote(steps[endless[0]].id)} never ends; give the loop a way out"
        audit.refuse(f"steps[{endless[-1]}].then", cause)
    elif (visits := sum(routes.visits)) > MOST_VISITS / 5:
        audit.refuse("steps", f"loop so often that a job has about {visits:,.0f} tasks; lower a share")
    named = {branch.step for each in (routes.kind.first, *(s.then for s in steps)) for branch in each}
    for index, step in enumerate(steps):
        if index not in reached and step.id not in named and step.id not in replayed:
            audit.refuse(
                f"steps[{index}]", f"no job comes to {quote(step.id)}; name it in a branch, or remove it"
            )
        if step.id.rpartition("#")[0] in routes.index:
            audit.refuse(f"steps[{index}].id", "could be that of another step's second time; rename it")


def _check_hold(audit: Audit, hold: Hold, routes: Routes) -> None:
    first, last, name = routes.index[hold.first], routes.index[hold.last], quote(hold.id)

    def may_lack(step: int, other: int) -> bool:
        """Whether a job that has the other step may lack this one."""
        return routes.shares[step] < 1 and routes.leaders[step] != routes.leaders[other]

    for end, step, other in ("first", first, last), ("last", last, first):
        if may_lack(step, other):
            fact = f"only some jobs have {quote(routes.kind.steps[step].id)}"
            audit.refuse(end, f"{fact}; name a step that all have, or join {_ends(hold)} with goesWith")
    if routes.has_branches and first != last and last not in routes.sure_after(first):
        audit.refuse("last", f"a job can end after {quote(hold.first)} without it; lead every branch there")
    outside = set[int]()
    if routes.has_branches:
        outside = routes.from_the_start({first}) | routes.reached(routes.next_steps(last), {first})
    for index, seated in enumerate(routes.kind.steps):
        if has_seat(seated, hold) and index != last and (index in outside or may_lack(first, index)):
            cause = f"{quote(seated.id)} has a seat in {name}, and some jobs come to it without the hold"
            audit.refuse("", f"{cause}; keep it between {_ends(hold)}")
    if last in outside and has_seat(routes.kind.steps[last], hold):
        audit.refuse("last", f"has a seat in {name}, and some jobs come to it without {quote(hold.first)}")


def has_seat(step: Step, hold: Hold) -> bool:
    return any(role.hold == hold.id for mode in step.modes for role in mode.crew)


def _ends(hold: Hold) -> str:
    return f"{quote(hold.first)} and {quote(hold.last)}"
