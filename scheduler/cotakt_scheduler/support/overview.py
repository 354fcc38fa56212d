"""What the terminal summary and the Gantt chart both say about a plan."""

from cotakt.v1 import Problem, Risk, Schedule, Terms
from cotakt_scheduler.support.wording import length

STATUS_WORDS = {
    Schedule.STATUS_UNSPECIFIED: "No status",
    Schedule.OPTIMAL: "Valid plan, proved optimal",
    Schedule.FEASIBLE: "Valid plan",
    Schedule.INFEASIBLE: "No valid plan exists; this is a best effort",
    Schedule.UNKNOWN: "No valid plan found in time; this is a best effort",
}


def is_valid(schedule: Schedule) -> bool:
    return schedule.status in (Schedule.OPTIMAL, Schedule.FEASIBLE)


def number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def term_in_words(terms: Terms, name: str) -> str:
    value = getattr(terms, name)
    unit = {"strain": "points", "reassignment": "tasks", "exploration": "of learning forgone"}.get(name)
    return f"{number(value)} {unit}" if unit else length(round(value))


def likely_makespan(risk: Risk) -> str:
    return f"{length(round(risk.makespan_median))} (median), {length(round(risk.makespan_p90))} (90%)"


def chances(risk: Risk, field: str) -> dict[str, float]:
    """Each task's chance of meeting its "due_time" or its "deadline"."""
    return {each.task: getattr(each, field) for each in risk.chances if each.HasField(field)}


def lateness(problem: Problem, schedule: Schedule) -> dict[str, int]:
    """The seconds by which each late task ends after its due time, the latest first."""
    due = {task.id: task.due_time.seconds for task in problem.tasks if task.HasField("due_time")}
    late = [
        (each.task, seconds)
        for each in schedule.assignments
        if each.task in due and (seconds := each.end_time.seconds - due[each.task]) > 0
    ]
    return dict(sorted(late, key=lambda pair: -pair[1]))
