"""Values and questions, for the terminal."""

from collections.abc import Iterator
from string import ascii_uppercase

from cotakt.v1 import Approval, Comparison, GetValuesResponse, Objective, Problem, Schedule, Values
from cotakt_models.objective import with_default
from cotakt_scheduler.cli.terminal import say

_COLUMNS = 30
_ROWS = {
    "makespan": "All done after",
    "tardiness": "Late, by priority",
    "flow_time": "Jobs under way",
    "travel": "Travel",
    "imbalance": "Gap between loads",
    "strain": "Strain",
}


def weights(objective: Objective) -> str:
    return ", ".join(f"{field.name} {weight:g}" for field, weight in with_default(objective).ListFields())


def say_site(found: GetValuesResponse) -> None:
    say("In force", style="bold")
    say(f"  {weights(found.objective)}")
    for latest in found.approvals[-1:]:
        by = f" by {latest.approver}" if latest.approver else ""
        if latest.objective == found.objective:
            whose = f", from the values of {latest.planner}" if latest.planner else ""
            say(f"  Approved{by} on {latest.time.ToDatetime():%Y-%m-%d %H:%M} UTC{whose}.")
        _say_extras(latest, with_dependences=latest.objective == found.objective)
    if found.on_duty:
        say(f"  On duty: {found.on_duty}")
    for each in [*found.planners, *[found.shared] * (len(found.planners) > 1 and found.HasField("shared"))]:
        say_values(each)
    if not found.planners:
        say("", "Nothing has been learnt yet. Start with `cotakt values ask`.")


def say_values(values: Values) -> None:
    counts = f"answers: {values.answer_count}, schedules: {values.example_count}"
    say(
        "",
        f"{values.planner or 'Shared by all'} ({counts}, overrides: {values.override_count})",
        style="bold",
    )
    say(*(f"  {each.description}" for each in values.worths))
    say(*(f"  {each.description}" for each in values.dependences))
    if seen := (trust := values.trust).followed_count + trust.overridden_count:
        chances = f"{trust.small_change:.0%} for a small change and {trust.large_change:.0%} for a large one"
        say(f"  Followed {trust.followed_count} of {seen} suggestions. The chance for the next is {chances}.")


def say_approval(approval: Approval, found: GetValuesResponse) -> None:
    say("", f"Now:  {weights(found.objective)}", f"Then: {weights(approval.objective)}")
    _say_extras(approval, with_dependences=True)
    if found.approvals and found.approvals[-1].HasField("tree") and not approval.HasField("tree"):
        say("  Planned by a search again, in place of the dispatch tree.")


def _say_extras(approval: Approval, with_dependences: bool) -> None:
    say(*(f"  {each.description}" for each in approval.dependences if with_dependences))
    if approval.HasField("tree"):
        say("  Planned by a dispatch tree, in place of a search.")


def say_comparison(pair: Comparison, title: str) -> None:
    plans = pair.first, pair.second
    say("", title, f"{'':18}{'Plan a':{_COLUMNS + 2}}Plan b", style="bold")
    span = max(plan.terms.makespan for plan in plans)
    for agent in pair.problem.agents:
        lanes = ["".join(_lane(pair.problem, plan, agent.id, span)) for plan in plans]
        say(f"{agent.id.partition('-')[2]:18}{'  '.join(lanes)}")
    say("Each letter is a job.", style="dim")
    for term, label in _ROWS.items():
        one, other = (getattr(plan.terms, term) for plan in plans)
        if one or other:
            say(f"{label:18}{_amount(term, one, other):{_COLUMNS + 2}}{_amount(term, other, one)}")


def _lane(problem: Problem, plan: Schedule, agent: str, span: float) -> Iterator[str]:
    jobs = dict(zip(dict.fromkeys(task.job for task in problem.tasks), ascii_uppercase, strict=False))
    letters = {task.id: jobs[task.job] for task in problem.tasks}
    own = [work for work in plan.assignments if agent in work.agents]
    for column in range(_COLUMNS):
        time = problem.start_time.seconds + (column + 0.5) * span / _COLUMNS
        yield next(
            (letters[it.task] for it in own if it.start_time.seconds <= time < it.end_time.seconds), "."
        )


def _amount(term: str, own: float, other: float) -> str:
    unit, size = ("points", 1) if term == "strain" else ("min", 60)
    less = f" ({(other - own) / size:.1f} less)" if (other - own) / size >= 0.05 else ""
    return f"{own / size:.1f} {unit}{less}"
