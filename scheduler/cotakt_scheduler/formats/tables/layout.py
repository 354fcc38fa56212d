"""The tables of a problem, with the guide to each column."""

from cotakt.v1 import Activity, Agent, Hold, Link
from cotakt_scheduler.formats.tables.cells import (
    DATE,
    DATE_ORDER,
    DURATION,
    END,
    FLAG,
    INSTANT,
    MONEY,
    NAMES,
    ORDINAL,
    QUANTITY,
    REAL,
    TEXT,
    TIME_OF_DAY,
    WHOLE,
    CellKind,
    choice,
)
from cotakt_scheduler.formats.tables.lists import AMOUNTS, BREAKS, CREW, DAYS, FLOWS
from cotakt_scheduler.formats.tables.schema import Column, Table

OWNER = "owner"
_WHOLE_DAY = "A date alone includes that day."
_AGENT_KIND = choice(Agent.Kind.DESCRIPTOR)


def _id(noun: str) -> Column:
    return Column("id", "id", TEXT, f"The {noun}'s own name.", True, (noun, f"{noun} id"))


def _owner(noun: str) -> Column:
    return Column(noun, OWNER, TEXT, f"The id of the {noun}.", True, (f"{noun} id",))


def _windows(name: str, owner: str, guide: str, *aliases: str, field: str = "") -> Table:
    start = Column("start", "start_time", INSTANT, guide, True, ("from",))
    end = Column("end", "end_time", END, f"When that ends. {_WHOLE_DAY}", True, ("to", "until"))
    return Table(name, field or name.lower(), (_owner(owner[:-1]), start, end), owner, aliases)


def _work(started: str) -> tuple[Column, ...]:
    return (
        Column("mode", "mode", ORDINAL, "The number of its mode. Default: 1."),
        Column("agents", "agents", NAMES, "The ids of its crew."),
        Column("start", "start_time", INSTANT, started),
        Column("end", "end_time", END, "When it ended or is to end."),
    )


def _exact(header: str, field: str, kind: CellKind, guide: str, *aliases: str) -> Column:
    """A column that is not guessed from a near header, since many a sheet has one of its own like it."""
    return Column(header, field, kind, guide, aliases=aliases, guessed=False)


def _weight(term: str, guide: str) -> Column:
    header = f"{term.replace('_', ' ')} weight"
    return Column(header, f"objective.{term}", REAL, f"The cost of {guide}.", aliases=(term,))


DATE_ORDER_SETTING = Column(
    "date order", "date_order", DATE_ORDER, "day first or month first. Empty: as the other dates show."
)
# Its columns run down the sheet, one setting a row.
SETTINGS = Table(
    "Settings",
    "",
    (
        Column("name", "name", TEXT, "A label for the plan."),
        Column("start", "start_time", INSTANT, "Nothing is planned before it."),
        Column("time zone", "time_zone", TEXT, "Of all local times, such as Europe/Berlin."),
        DATE_ORDER_SETTING,
        _weight("makespan", "a second until all is done"),
        _weight("tardiness", "a second late"),
        _weight("earliness", "a second early"),
        _weight("flow_time", "a second from a job's release to its end"),
        _weight("travel", "a second of travel"),
        _weight("imbalance", "a second between the busiest and the least busy person"),
        _weight("strain", "a point of strain"),
        _weight("reassignment", "giving a task to another crew than before"),
        _weight("displacement", "moving a task a second from its previous start"),
        _weight("exploration", "a unit of learning forgone"),
        _weight("money", "a unit of money"),
        Column("repeat horizon", "repeat_horizon", DURATION, "How far ahead orders' repeats are planned."),
        Column("routes only", "routes_only", FLAG, "yes if all travel is along Routes and Lifts."),
        Column(
            "deadline confidence", "deadline_confidence", REAL, "How sure deadlines should be: 0.5 to 0.99."
        ),
        _exact("plain plan", "plain_plan", FLAG, "yes to plan as if no time varied and no machine failed."),
    ),
    aliases=("Problem",),
)
_SHIFT_PATTERN = Column(
    "shift pattern", "shift_pattern", TEXT, "A pattern in Shifts.", aliases=("shift", "pattern")
)
_HOURLY_COST = _exact("hourly cost", "hourly_cost", MONEY, "The money for each hour worked.", "hourly rate")
AGENTS = Table(
    "Agents",
    "agents",
    (
        _id("agent"),
        Column("kind", "kind", _AGENT_KIND, "human, robot or equipment (a machine, a room or a bed).", True),
        Column("skills", "skills", NAMES, "Skills held at all times, such as: wiring, assembly."),
        _SHIFT_PATTERN,
        Column("location", "location", TEXT, "Where it is at the start."),
        Column("speed", "speed", REAL, "Metres per second. Empty: travel takes no time."),
        Column("changeover", "changeover", DURATION, "Needed between tasks of different types."),
        Column("strain limit", "strain_limit", REAL, "The most strain for a person in one shift."),
        Column("hold capacity", "capacity", WHOLE, "The most that its holds take at once. Default: 1."),
        _HOURLY_COST,
        _exact("overtime pattern", "overtime.shift_pattern", TEXT, "A pattern in Shifts: hours on offer."),
        _exact("overtime premium", "overtime.hourly_premium", MONEY, "Added for each hour of overtime."),
        _exact("setter", "setter", TEXT, "The skill of whoever must do its changeovers with it."),
        _exact("min rest", "min_rest", DURATION, "The least time off between two shifts worked.", "rest"),
        _exact("last break", "last_break_time", INSTANT, "Floating breaks up to then have been taken."),
        _exact(
            "time between failures", "time_between_failures", DURATION, "A machine's mean, at work.", "mtbf"
        ),
        _exact("time to repair", "time_to_repair", DURATION, "The mean time that a failure loses.", "mttr"),
    ),
)
MODE_COLUMNS = (
    Column("duration", "duration", DURATION, "The standard time, or the set-up time if there are units."),
    Column(
        "crew",
        "crew",
        CREW,
        "Skills, agents or holds: 2 x fit (except Ann), cobot-1, hold: lathe. Or: none. "
        "After a seat, (handover) lets it change hands, and (as lead) names it.",
    ),
    Column("resources", "resources", AMOUNTS, "Held from start to end, such as: rig, 2 x fixture."),
    Column("unit duration", "unit_duration", DURATION, "The standard time for each unit of the quantity."),
    Column("strain", "strain", REAL, "The load on each person, in your own points."),
    _exact("consumes", "consumes", FLOWS, "Materials taken at its start: 2.5 x steel, bolt."),
    _exact("produces", "produces", FLOWS, "Materials given at its end: 10 x shaft."),
    _exact("cost", "cost", MONEY, "The money for doing it this way, beside hourly costs."),
    _exact("energy", "energy", REAL, "What it takes from each battery in its crew."),
)
TASKS = Table(
    "Tasks",
    "tasks",
    (
        _id("task"),
        Column("mode", "mode", ORDINAL, "For several ways to do a task, give each a row: 1, 2, 3."),
        Column("job", "job", TEXT, "Its order or patient.", aliases=("job id", "patient")),
        Column("type", "type", TEXT, "The kind of work, for changeovers and factors."),
        Column("location", "location", TEXT, "Needed if there are locations."),
        *MODE_COLUMNS[:3],
        Column("after", "after", NAMES, "Tasks that must end first.", aliases=("predecessors",)),
        Column("release", "release_time", INSTANT, "The earliest start.", aliases=("release date",)),
        Column("due", "due_time", END, f"Ending later has a cost. {_WHOLE_DAY}", aliases=("due date",)),
        Column("deadline", "deadline", END, f"It must not end later. {_WHOLE_DAY}"),
        Column("weight", "weight", REAL, "Higher matters more. Default: 1."),
        Column(
            "early weight", "early_weight", REAL, "Scales the cost of ending before it is due. Default: 1."
        ),
        Column("pausable", "pausable", FLAG, "yes if it may stop while its crew is off."),
        Column("interruptible", "interruptible", FLAG, "yes if its crew may do other work between parts."),
        _exact("most parts", "most_parts", WHOLE, "The most parts that it may be done in. Default: 200."),
        Column(
            "quantity", "quantity", QUANTITY, "Units to make, such as 12.5. Default: 1.", aliases=("qty",)
        ),
        *MODE_COLUMNS[3:],
        Column("pinned agents", "pinned_agents", NAMES, "Agents that must be in its crew."),
        Column("pinned start", "pinned_start_time", INSTANT, "Exactly when it must start."),
    ),
)
LINKS = Table(
    "Links",
    "links",
    (
        Column("before", "before", TEXT, "The first task.", True, ("predecessor",)),
        Column("after", "after", TEXT, "The second task.", True, ("successor",)),
        Column("min gap", "min_gap", DURATION, "The shortest wait between them."),
        Column("max gap", "max_gap", DURATION, "The longest wait; 0 for no wait. Empty: no limit."),
        Column(
            "kind",
            "kind",
            choice(Link.Kind.DESCRIPTOR),
            "finish to start, start to start, finish to finish or unordered.",
        ),
        Column("crews", "crews", choice(Link.Crews.DESCRIPTOR), "same (one agent in both) or different."),
        _exact("gap pattern", "gap_pattern", TEXT, "A pattern in Shifts. The gaps count only its hours."),
        _exact("transfer quantity", "transfer_quantity", QUANTITY, "Units move on in lots of this many."),
        _exact("seat", "seat", TEXT, "The name of a seat that should have the same agent in both."),
        _exact("change cost", "change_cost", REAL, "The cost if that seat changes hands. Default: 600."),
    ),
)
SHIFTS = Table(
    "Shifts",
    "shifts",
    (
        Column("pattern", OWNER, TEXT, "Rows with the same name make one week.", True, ("shift pattern",)),
        Column("days", "days", DAYS, "The days it begins, such as: Mon-Fri, Sun.", True),
        Column("start", "start", TIME_OF_DAY, "Local time, such as 22:00.", True, ("from",)),
        Column("end", "end", TIME_OF_DAY, "On the next day if not after the start.", True, ("to", "until")),
        Column("breaks", "breaks", BREAKS, "Such as: 09:00-09:15, 30 min between 11:30 and 14:00."),
    ),
    "shift_patterns",
    ("Shift patterns",),
)
DAYS_OFF = Table(
    "Days off",
    "days_off",
    (_owner("pattern"), Column("date", "date", DATE, "A day on which no shift begins.", True)),
    "shift_patterns",
    ("Holidays",),
)
CERTIFICATES = Table(
    "Certificates",
    "certificates",
    (
        _owner("agent"),
        Column("skill", "skill", TEXT, "A skill held for a period only.", True),
        Column("valid from", "start_time", INSTANT, "Empty: already valid.", aliases=("start", "from")),
        Column(
            "valid until", "end_time", END, f"Empty: never expires. {_WHOLE_DAY}", aliases=("end", "until")
        ),
    ),
    "agents",
)
FACTORS = Table(
    "Factors",
    "duration_factors",
    (
        _owner("agent"),
        Column("type", "type", TEXT, "A type of task.", True),
        Column("factor", "factor", REAL, "Times the standard duration: 1.2 is 20% longer.", True),
    ),
    "agents",
    ("Duration factors",),
)
_SPREAD_COLUMNS = (
    Column("spread", "spread", REAL, "How much the time varies: 0.1 is about 10%."),
    Column("shared spread", "shared_spread", REAL, "The part common to the agent's tasks of this type."),
    Column("learning", "learning", REAL, "What is gained if this agent does the task."),
)
SPREADS = Table(
    "Spreads",
    "duration_spreads",
    (_owner("agent"), Column("type", "type", TEXT, "A type of task."), *_SPREAD_COLUMNS),
    "agents",
    ("Duration spreads",),
)
RESOURCES = Table(
    "Resources",
    "resources",
    (
        _id("resource"),
        Column("capacity", "capacity", WHOLE, "The most held at once. Default: 1."),
        _SHIFT_PATTERN,
        _HOURLY_COST,
        _exact("batch", "batch", FLAG, "yes if its tasks start and end together, as in an oven."),
        _exact("location", "location", TEXT, "Where a charger is."),
    ),
)
BATTERIES = Table(
    "Batteries",
    "battery",
    (
        _owner("agent"),
        Column("capacity", "capacity", REAL, "The level when full, in any unit, such as 100.", True),
        Column("level", "level", REAL, "The level at the start. Empty: full."),
        Column("reserve", "reserve", REAL, "What must always be left."),
        Column("travel per hour", "travel_per_hour", REAL, "What an hour of travel uses."),
        Column("work per hour", "work_per_hour", REAL, "What an hour of work uses."),
        Column("charge per hour", "charge_per_hour", REAL, "What an hour on a charger adds."),
        Column("chargers", "chargers", NAMES, "The resources at which it can charge."),
    ),
    "agents",
    single=True,
)
HOLDS = Table(
    "Holds",
    "holds",
    (
        _id("hold"),
        Column(
            "agent", "agent", TEXT, "The agent that is kept across tasks. Give this, a skill or a resource."
        ),
        Column("skill", "skill", TEXT, "The planner picks one agent that has it."),
        Column("resource", "resource", TEXT, "The resource that is kept."),
        Column("first", "first", TEXT, "The task at whose start it begins.", True, ("first task",)),
        Column("last", "last", TEXT, "The task with which it ends.", True, ("last task",)),
        Column(
            "until", "until", choice(Hold.Until.DESCRIPTOR), "The end or start of that task. Default: end."
        ),
        Column("amount", "amount", WHOLE, "How much of the capacity it takes. Default: 1."),
        Column("barred agents", "barred_agents", NAMES, "Agents that it may not keep.", aliases=("except",)),
    ),
)
MATERIALS = Table(
    "Materials",
    "materials",
    (
        _id("material"),
        Column("stock", "stock", REAL, "The amount at the start. Default: 0.", aliases=("on hand",)),
    ),
)
DELIVERIES = Table(
    "Deliveries",
    "deliveries",
    (
        _owner("material"),
        Column("time", "time", INSTANT, "When it arrives. A date alone is 00:00.", True, ("date", "arrival")),
        Column("amount", "amount", REAL, "How much arrives.", True, ("quantity", "qty")),
    ),
    "materials",
)
JOBS = Table(
    "Jobs",
    "jobs",
    (
        Column("id", "id", TEXT, "A job that tasks name.", True, ("job", "job id", "patient")),
        Column("skip cost", "skip_cost", REAL, "The cost of leaving it out whole. Empty: it must be done."),
    ),
)
LOCATIONS = Table(
    "Locations",
    "locations",
    (
        _id("location"),
        Column("x", "x", REAL, "Metres."),
        Column("y", "y", REAL, "Metres."),
        _exact("floor", "floor", TEXT, "Between floors, travel is by Routes and Lifts."),
    ),
)
LIFTS = Table(
    "Lifts",
    "lifts",
    (
        Column("stops", "stops", NAMES, "Its locations, in the order in which it passes them.", True),
        Column("resource", "resource", TEXT, "Its capacity is how many it carries. Empty: nobody waits."),
        Column("duration", "duration", DURATION, "The time of any ride, with getting in and out."),
        Column("stop duration", "stop_duration", DURATION, "Further time from each stop to the next."),
        Column("kind", "kind", _AGENT_KIND, "Who may take it: human, robot or equipment. Empty: all."),
    ),
    aliases=("Elevators",),
)
ROUTES = Table(
    "Routes",
    "routes",
    (
        Column("origin", "origin", TEXT, "A location.", True, ("from",)),
        Column("destination", "destination", TEXT, "Another location.", True, ("to",)),
        Column("distance", "distance", REAL, "Metres. Empty: the straight line."),
        Column("delay", "delay", DURATION, "Added to the travel, such as for a lift."),
        Column("one way", "one_way", FLAG, "yes if the way back is not covered."),
        Column("kind", "kind", _AGENT_KIND, "human, robot or equipment. Empty: all."),
    ),
)
CHANGEOVERS = Table(
    "Changeovers",
    "changeovers",
    (
        Column("from type", "from_type", TEXT, "The type of the earlier task.", True, ("from",)),
        Column("to type", "to_type", TEXT, "The type of the later task.", True, ("to",)),
        Column("duration", "duration", DURATION, "It replaces the agent's own changeover."),
        Column("agents", "agents", NAMES, "Whom it applies to. Empty: all."),
    ),
)
PACES = Table(
    "Paces",
    "paces",
    (
        _owner("task"),
        Column("agent", "agent", TEXT, "The id of the agent.", True),
        Column("factor", "factor", REAL, "Times the standard duration, on this task alone.", True),
        *_SPREAD_COLUMNS,
    ),
    "tasks",
)
PROGRESS = Table(
    "Progress",
    "progress",
    (_owner("task"), *_work("When running or finished work started.")),
    "tasks",
    single=True,
)
PREVIOUS = Table(
    "Previous assignments",
    "previous_assignments",
    (
        Column("task", "task", TEXT, "The id of the task.", True),
        *_work("When an earlier plan had it start."),
        _exact("overtime", "overtime", FLAG, "yes if it could use its crew's overtime."),
    ),
)
PREVIOUS_ACTIVITIES = Table(
    "Previous activities",
    "activities",
    (
        _owner("task"),
        Column("kind", "kind", choice(Activity.Kind.DESCRIPTOR), "part, setup, charge or ride.", True),
        Column("agents", "agents", NAMES, "The ids of those in it."),
        Column("resource", "resource", TEXT, "The charger or the lift."),
        Column("start", "start_time", INSTANT, "When an earlier plan had it start."),
        Column("end", "end_time", END, "When it was to end."),
    ),
    "previous_assignments",
    key="task",
)
PREVIOUS_HOLDS = Table(
    "Previous holds",
    "previous_holds",
    (
        Column("hold", "id", TEXT, "The id of the hold.", True),
        Column("agent", "agent", TEXT, "Whom it kept in an earlier plan.", True),
    ),
)
# Each owner comes before the tables that refer to it.
LISTS = (
    AGENTS,
    TASKS,
    LINKS,
    HOLDS,
    JOBS,
    SHIFTS,
    DAYS_OFF,
    _windows("Availability", "agents", "When it is at work, besides its shifts."),
    _windows("Absences", "agents", "When leave or maintenance begins.", "Leave"),
    _windows("Overtime", "agents", "When further hours are on offer.", field="overtime.availability"),
    CERTIFICATES,
    FACTORS,
    SPREADS,
    BATTERIES,
    RESOURCES,
    _windows("Opening times", "resources", "When it is open, besides its shifts.", field="availability"),
    _windows("Downtime", "resources", "When it goes out of use."),
    MATERIALS,
    DELIVERIES,
    LOCATIONS,
    ROUTES,
    LIFTS,
    CHANGEOVERS,
    PACES,
    PROGRESS,
    PREVIOUS,
    PREVIOUS_ACTIVITIES,
    PREVIOUS_HOLDS,
)
