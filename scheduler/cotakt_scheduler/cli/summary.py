"""A plan, summed up for the terminal."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from zoneinfo import ZoneInfo

from cotakt.v1 import Objective, Problem, Schedule, SolveOptions, Terms
from cotakt_models.objective import with_default
from cotakt_scheduler.cli.terminal import say
from cotakt_scheduler.reports import Report
from cotakt_scheduler.reports.orders import Standing
from cotakt_scheduler.support import overview
from cotakt_scheduler.support.wording import length, local_time

_LATE_TASKS_SHOWN = 5
_VIOLATIONS_SHOWN = 15
_CENTRES_SHOWN = 3
_MOST_TASKS_REPORTED = 2000  # For more, working out the load would be a noticeable part of a quick solve.


def print_summary(
    name: str, problem: Problem, schedule: Schedule, seconds: float, place_of: Callable[[str], str]
) -> None:
    report = Report(problem, schedule)
    problem = report.problem
    style = "bold green" if overview.is_valid(schedule) else "bold red"
    say(
        f"{name}: {overview.STATUS_WORDS[schedule.status]} ({Schedule.Status.Name(schedule.status)})",
        style=style,
    )
    print_entry("Tasks", _tasks(problem, schedule))
    print_skipped(problem, schedule)
    print_cost(schedule.cost, schedule.terms, problem.objective)
    if schedule.status == Schedule.FEASIBLE and schedule.lower_bound > 0:
        gap = 1 - schedule.lower_bound / schedule.cost
        print_entry(
            "Bound", f"{overview.number(schedule.lower_bound)}: a better plan saves at most {gap:.1%}"
        )
    print_entry("Solver", f"{SolveOptions.Solver.Name(schedule.solver).lower()}, {seconds:.1f} s")
    print_entry("Warning", *schedule.warnings, style="yellow")
    _print_orders_and_load(report)
    late = [f"{task} by {length(seconds)}" for task, seconds in overview.lateness(problem, schedule).items()]
    print_entry("Late", *_first(late, _LATE_TASKS_SHOWN), style="yellow")
    early = [
        f"{task} by {length(seconds)}" for task, seconds in overview.earliness(problem, schedule).items()
    ]
    print_entry("Early", *_first(early, _LATE_TASKS_SHOWN))
    _print_risk(problem, schedule)
    broken = [violation.description for violation in schedule.violations]
    print_entry("Broken", *_first(broken, _VIOLATIONS_SHOWN), style="red")
    if schedule.HasField("conflict"):
        places = dict.fromkeys(place_of(demand.field) for demand in schedule.conflict.demands if demand.field)
        print_entry("Conflict", schedule.conflict.description)
        print_entry("See", *_first(list(places), _VIOLATIONS_SHOWN))


def print_skipped(problem: Problem, schedule: Schedule) -> None:
    if costs := overview.skipped_jobs(problem, schedule):
        jobs = [f"{job}, for {overview.number(cost)}" for job, cost in costs.items()]
        print_entry(
            "Skipped", overview.skipping_in_words(costs), *_first(jobs, _LATE_TASKS_SHOWN), style="yellow"
        )


def print_cost(cost: float, terms: Terms, objective: Objective) -> None:
    print_entry("Cost", overview.number(cost), *_weighted_terms(terms, objective))


def print_entry(label: str, *lines: str, style: str | None = None) -> None:
    """Lines beside a label; nothing if there are none."""
    say(*(f"  {'' if index else label:<10}{line}" for index, line in enumerate(lines)), style=style)


def _print_orders_and_load(report: Report) -> None:
    """For a plan in which something is promised."""
    if len(report.stated.tasks) > _MOST_TASKS_REPORTED or not any(line.promised for line in report.orders):
        return
    counts = Counter(line.standing for line in report.orders)
    print_entry("Orders", ", ".join(f"{counts[each]:,} {each}" for each in Standing if counts[each]))
    shares = [(each.centre.name, each.total.share) for each in report.load.centres[:_CENTRES_SHOWN]]
    print_entry("Busiest", *(f"{name} {share:.0%}" for name, share in shares if share))


def _print_risk(problem: Problem, schedule: Schedule) -> None:
    if not schedule.HasField("risk"):
        if problem.deadline_confidence:
            print_entry("Risk", "no pace has a spread, so no slack is kept; give --history", style="yellow")
        return
    risk = schedule.risk
    lines = [f"makespan {overview.likely_makespan(risk)}, over {risk.samples:,} replays"]
    if risk.HasField("expected_cost"):
        lines.append(f"expected cost {overview.number(risk.expected_cost)}")
    for field, name in (("deadline", "deadline"), ("due_time", "due time")):
        if chances := overview.chances(risk, field):
            task = min(chances, key=lambda task: chances[task])
            lines.append(f"least sure {name}: {task}, met in {chances[task]:.1%}")
    if risk.overtime_chance:
        lines.append(f"some task needs overtime in {risk.overtime_chance:.1%}")
    if risk.missed_limit_tasks:
        chance, first = risk.missed_limit_chance, risk.missed_limit_tasks[0]
        lines.append(f"a waiting limit or pinned start is missed in {chance:.1%}, most often by {first}")
    print_entry("Risk", *lines)
    chances, asked = overview.chances(risk, "deadline"), f"{100 * problem.deadline_confidence:g}%"
    unsure = [f"{task}: {chances[task]:.1%} sure, where {asked} was asked for" for task in risk.unsure_tasks]
    print_entry("Unsure", *_first(unsure, _LATE_TASKS_SHOWN), style="yellow")


def _weighted_terms(terms: Terms, objective: Objective) -> Iterator[str]:
    weights = {field.name: weight for field, weight in with_default(objective).ListFields() if weight > 0}
    shares = {name: overview.number(weight * getattr(terms, name)) for name, weight in weights.items()}
    unweighted = {
        name: overview.number(cost) for name in ("skipping", "continuity") if (cost := getattr(terms, name))
    }
    width = max(map(len, [*shares.values(), *unweighted.values()]))
    if not terms.money:  # It has a weight by default, but most problems state no prices.
        shares.pop("money", None)
    for name, share in shares.items():
        amount = overview.term_in_words(terms, name)
        yield f"{name.replace('_', ' '):<13}{share:>{width}}  {amount}, weight {weights[name]:g}"
    yield from (f"{name:<13}{cost:>{width}}" for name, cost in unweighted.items())


def _tasks(problem: Problem, schedule: Schedule) -> str:
    placed, wanted = schedule.assignments, overview.wanted_count(problem, schedule)
    count = f"{wanted:,}" if len(placed) == wanted else f"{len(placed):,} of {wanted:,} placed"
    if skipped := len(problem.tasks) - wanted:
        count += f" (and {skipped:,} skipped)"
    if not placed:
        return count
    zone = ZoneInfo(problem.time_zone or "UTC")
    first = local_time(min(each.start_time.seconds for each in placed), zone)
    return f"{count}, from {first} to {local_time(max(each.end_time.seconds for each in placed), zone)}"


def _first(lines: Sequence[str], most: int) -> Sequence[str]:
    return lines if len(lines) <= most + 1 else [*lines[:most], f"and {len(lines) - most:,} more"]
