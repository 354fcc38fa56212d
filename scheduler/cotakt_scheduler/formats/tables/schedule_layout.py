"""The tables of a schedule."""

from cotakt.v1 import Activity, Rule, Schedule, SolveOptions, Terms
from cotakt_scheduler.formats.tables.cells import (
    DURATION,
    FLAG,
    INSTANT,
    NAMES,
    ORDINAL,
    REAL,
    TEXT,
    WHOLE,
    CellKind,
    choice,
    text_of,
)
from cotakt_scheduler.formats.tables.layout import DATE_ORDER_SETTING
from cotakt_scheduler.formats.tables.schema import Column, Table

_STATUS = Column("status", "status", choice(Schedule.Status.DESCRIPTOR))
_ZONE = Column("time zone", "time_zone", TEXT)
_RULE = Column("rule", "rule", choice(Rule.DESCRIPTOR), required=True)
_DESCRIPTION = Column("description", "description", TEXT)
_NOT_IN_SECONDS = ("strain", "reassignment", "exploration", "skipping", "money", "continuity")
# A floating break is on its person's list, but is no part of the plan.
BREAK = "break"
_KIND = choice(Activity.Kind.DESCRIPTOR)
_ACTIVITY = CellKind(
    lambda cell, context: BREAK if text_of(cell).strip().lower() == BREAK else _KIND.read(cell, context),
    lambda kind, context: kind if kind == BREAK else _KIND.write(kind, context).replace("setup", "set-up"),
)

SUMMARY = Table(
    "Summary",
    "",
    (
        Column("name", "name", None),
        _STATUS,
        _ZONE,
        DATE_ORDER_SETTING,
        Column("solver", "solver", choice(SolveOptions.Solver.DESCRIPTOR)),
        Column("cost", "cost", REAL),
        Column("lower bound", "lower_bound", REAL),
        *(
            Column(name.replace("_", " ") + unit, f"terms.{name}", REAL)
            for name in Terms.DESCRIPTOR.fields_by_name
            for unit in ["" if name in _NOT_IN_SECONDS else " (s)"]
        ),
        Column("warnings", "warnings", NAMES),
        Column("conflict", "conflict.description", TEXT),
        Column("conflict tasks", "conflict.tasks", NAMES),
        Column("shortfall", "conflict.shortfall", DURATION),
        Column("replays", "risk.samples", WHOLE),
        Column("expected cost", "risk.expected_cost", REAL),
        Column("median makespan (s)", "risk.makespan_median", REAL),
        Column("90th percentile makespan (s)", "risk.makespan_p90", REAL),
        Column("overtime chance", "risk.overtime_chance", REAL),
        Column("missed limit chance", "risk.missed_limit_chance", REAL),
        Column("missed limit tasks", "risk.missed_limit_tasks", NAMES),
        Column("unsure tasks", "risk.unsure_tasks", NAMES),
    ),
)
# One row for each seat of each task and activity, so the lists that people read and edit are the plan itself.
WORK_LISTS = Table(
    "Work lists",
    "assignments",
    (
        Column("agent", "agent", TEXT),
        Column("start", "start_time", INSTANT),
        Column("end", "end_time", INSTANT),
        Column("task", "task", TEXT, required=True),
        Column("activity", "kind", _ACTIVITY),
        *(
            Column(name, name, None)
            for name in ("job", "step", "type", "quantity", "changeover", "location", "with")
        ),
        Column("resource", "resource", TEXT, guessed=False),
        Column("overtime", "overtime", FLAG),
        *(Column(name, name, None) for name in ("late", "early", "problems")),
        Column("mode", "mode", ORDINAL),
        Column("seat", "seat", ORDINAL),
        Column("task number", "position", ORDINAL),
        Column("activity number", "number", ORDINAL),
    ),
)
# A lone CSV file has no other tables. Each row says what is needed to read it, and holds and skipped jobs
# have rows with no task.
LONE_WORK_LISTS = Table(
    WORK_LISTS.name,
    WORK_LISTS.field,
    (
        *WORK_LISTS.columns,
        _STATUS,
        _ZONE,
        Column("hold", "hold", TEXT),
        Column("skipped job", "skipped", TEXT),
    ),
)
# No table has the name of one of a problem, so that a plan written into its folder replaces nothing.
HOLDS = Table(
    "Planned holds",
    "holds",
    (
        Column("agent", "agent", TEXT),
        *(Column(name, name, None) for name in ("resource", "from", "to")),
        Column("hold", "hold", TEXT, required=True),
        *(Column(name, name, None) for name in ("job", "first", "last", "amount")),
        Column("hold number", "position", ORDINAL),
    ),
)
SKIPPED_JOBS = Table(
    "Skipped jobs",
    "skipped_jobs",
    (
        Column("job", "job", TEXT, required=True),
        Column("skip cost", "cost", None),
        Column("tasks", "tasks", None),
    ),
)


def _for_people(name: str, headers: str) -> Table:
    """A table that follows from the plan, and is not read back."""
    return Table(name, "", tuple(Column(header, header, None) for header in headers.split(", ")))


ORDER_LIST = _for_people(
    "Order list",
    "order, item, customer, quantity, status, promised, planned start, planned end, "
    "late by, late (h), to spare, chance",
)
MACHINE_LISTS = _for_people(
    "Machine lists",
    "machine, start, end, activity, task, job, step, type, "
    "quantity, changeover, from type, batch, overtime, with",
)
LOAD = _for_people(
    "Load",
    "work centre, day, week from, load (%), "
    "capacity (h), work (h), set-up (h), other (h), free (h), overtime (h)",
)
LEVELS = _for_people("Material levels", "material, time, change, level, cause, task, lowest")
VIOLATIONS = Table(
    "Violations",
    "violations",
    (
        _RULE,
        _DESCRIPTION,
        *(Column(name, name, NAMES) for name in ("tasks", "agents", "resources")),
        Column("excess", "excess", DURATION),
        *(Column(name, name, NAMES) for name in ("holds", "materials")),
    ),
)
CONFLICT = Table("Conflict", "demands", (_RULE, _DESCRIPTION, Column("field", "field", TEXT)))
CHANCES = Table(
    "Chances",
    "chances",
    (
        Column("task", "task", TEXT, required=True),
        Column("meets due time", "due_time", REAL),
        Column("meets deadline", "deadline", REAL),
    ),
)
TABLES = (
    SUMMARY,
    ORDER_LIST,
    WORK_LISTS,
    MACHINE_LISTS,
    LOAD,
    HOLDS,
    SKIPPED_JOBS,
    LEVELS,
    VIOLATIONS,
    CONFLICT,
    CHANCES,
)
# In a lone CSV file, the task of a row that is about none.
NO_TASK = ""
