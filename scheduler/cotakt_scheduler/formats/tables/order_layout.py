"""The tables of orders, with the guide to each column and the names that other systems give it."""

from cotakt_scheduler.formats.tables.cells import (
    DURATION,
    END,
    FLAG,
    INSTANT,
    MONEY,
    NAMES,
    QUANTITY,
    REAL,
    SHARE,
    TEXT,
    TIME_UNIT,
    WHOLE,
    CellKind,
)
from cotakt_scheduler.formats.tables.lists import AMOUNTS
from cotakt_scheduler.formats.tables.order_cells import ASSIGNED, DURATIONS, PRIORITY, STATE, SUPPLY
from cotakt_scheduler.formats.tables.schema import Column, Table


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", ")) if text else ()


def _numbered(nouns: str) -> str:
    """Each noun alone, and as exports head a column of its ids."""
    endings = ("", " id", " no", " nr", " num", " number", " code")
    return ", ".join(noun + ending for noun in _names(nouns) for ending in endings)


def _column(
    field: str, kind: CellKind, guide: str, aliases: str = "", *, header: str = "", required: bool = False
) -> Column:
    """Few are guessed from a near header, since exports have many columns of their own."""
    guessed = required or kind in (DURATION, END) or field in ("work_centre", "item", "quantity", "count")
    header = header or field.replace("_", " ")
    others = tuple(name for name in _names(aliases) if name != header)
    return Column(header, field, kind, guide, required, others, guessed)


def _key(field: str, guide: str, aliases: str, header: str = "") -> Column:
    return _column(field, TEXT, guide, aliases, header=header, required=True)


def _extra(header: str, kind: CellKind, guide: str, aliases: str = "") -> Column:
    """A column that exports have, and that `order_rows` turns into the fields of the others."""
    return Column(header, header.replace(" ", "_"), kind, guide, False, _names(aliases), False, written=False)


_ITEM = _numbered("item, material, part, product, article") + ", sku, matnr"
_ORDER = (
    _numbered(
        "order, works order, work order, production order, prod order, manufacturing order, "
        "shop order, wo, mo, job, case"
    )
    + ", aufnr"
)
_STEP = _numbered("step, operation, op") + ", oper, operation sequence, opr seq, op seq, activity, vornr"
_CENTRE = (
    _numbered("work centre, work center, wc, resource group, machine group") + ", resource grp id, arbpl"
)
_NAME = _column(
    "name",
    TEXT,
    "A label for people to read.",
    "description, short text, short description, operation short text",
)
_OF_ORDER = _key("order", "The id of the order.", _ORDER)
_OF_ITEM = _key("item", "The id of the item.", _ITEM)
_DUE = (
    "due date, promised, promised date, promise date, required date, req due date, need date, delivery date"
)
_PRIORITY = _column(
    "priority",
    PRIORITY,
    "Higher matters more: a number, or low, normal, high or urgent. Default: 1.",
    "weight",
)
# What exports list beside the rules.
_RECORDS = (
    "created on, creation date, create date, document date, changed on, last modified, valid from, valid to, "
    "unit, uom, unit of measure"
)

ORDERS = Table(
    "Orders",
    "orders",
    (
        _key("id", "The order's or the case's own name.", _ORDER, "order"),
        _column("item", TEXT, "What it makes. Give this or a routing.", _ITEM + ", source no"),
        _column(
            "routing",
            TEXT,
            "Its routing or pathway. Default: the item's.",
            _numbered("routing, pathway, procedure"),
        ),
        _column(
            "quantity",
            QUANTITY,
            "The good units wanted. Default: 1.",
            "qty, order quantity, order qty, prod qty, "
            "target quantity, planned quantity, quantity to produce, gamng",
        ),
        _column(
            "release_time",
            INSTANT,
            "None of it starts before this.",
            "release date, earliest start, not before",
            header="release",
        ),
        _column(
            "due_time",
            END,
            "When it is promised. A date alone includes that day.",
            _DUE + ", basic finish date, bas fin date, gltrp",
            header="due",
        ),
        _column("deadline", END, "It must not end later."),
        _PRIORITY,
        _column("customer", TEXT, "Whom it is for.", "customer name, client, patient, patient name"),
        _column("held", FLAG, "yes if no further step is to be planned.", "on hold, job held"),
        _column("optional", FLAG, "yes if it may be left out whole."),
        _column("skip_cost", REAL, "The cost of leaving it out. Default: that of 30 days late."),
        _column("assigned", ASSIGNED, "Whom or which machine it must have, such as: surgeon: Rao."),
        _column("durations", DURATIONS, "Its own times for steps, such as: operate: 90 min."),
        _column(
            "start_time", INSTANT, "When it is to start, as for a dose.", "appointment", header="start at"
        ),
        _column("tolerance", DURATION, "How much sooner or later it may start."),
        _column("repeat_every", DURATION, "It is done again at this interval.", "every, interval"),
        _column("repeat_until", END, "No repeat starts after this."),
        _column("repeat_count", WHOLE, "How often it is done in all.", "repeats"),
        _extra(
            "status",
            STATE,
            "Closed and cancelled orders are left out, and those on hold are held.",
            "order status, system status, state",
        ),
        _extra("priority rank", WHOLE, "In place of a priority, where 1 is the most urgent.", "rank"),
    ),
    aliases=_names("Works orders, Work orders, Production orders, Manufacturing orders, Cases"),
    passed_over=_names(
        f"{_RECORDS}, order date, start date, starting date, ending date, basic start date, bas start date, "
        "scheduled start, scheduled finish, planned start, planned end, planned finish, gstrp"
    ),
)
ITEMS = Table(
    "Items",
    "items",
    (
        _key("id", "The item's own name.", _ITEM + ", no", "item"),
        _NAME,
        _column(
            "routing", TEXT, "The routing that makes it. Default: the one with its id.", _numbered("routing")
        ),
        _column(
            "family",
            TEXT,
            "A family needs no changeover, and may share a batch.",
            "product family, setup group",
        ),
        _column("supply", SUPPLY, "As a component: stock, to order (made for each order) or unlimited."),
        _column(
            "unit",
            TEXT,
            "What it is counted in.",
            "uom, unit of measure, base unit, base unit of measure, meins",
        ),
        _column("whole_units", FLAG, "yes if an allowance for scrap is rounded up."),
        _extra(
            "on hand",
            QUANTITY,
            "In place of a row in Stock.",
            "stock, inventory, quantity on hand, on hand qty",
        ),
    ),
    aliases=_names("Parts, Products, Articles, Item master, Material master"),
    passed_over=_names(f"{_RECORDS}, lead time, planned delivery time"),
)
ROUTINGS = Table(
    "Routings",
    "steps",
    (
        _key(
            "routing",
            "Its routing or pathway, or the item that it makes.",
            f"{_numbered('routing, pathway, procedure')}, {_ITEM}",
        ),
        _key(
            "id",
            "Such as 20. A further row with the same step is an alternative.",
            _STEP + ", sequence, seq",
            "step",
        ),
        _NAME,
        _column("work_centre", TEXT, "A work centre, or one machine.", _CENTRE + ", machine, room"),
        _column("setup_time", DURATION, "The time to set up for each order.", "setup"),
        _column("duration", DURATION, "The time of the work, whatever the quantity.", "fixed time"),
        _column(
            "run_time",
            DURATION,
            "Further time for each unit, or for each run quantity.",
            "run, cycle time, machine time, unit time, time per unit, time per piece",
        ),
        _column(
            "run_quantity",
            QUANTITY,
            "The units that the run time is for. Default: 1.",
            "base quantity, per, bmsch",
        ),
        _column(
            "crew",
            AMOUNTS,
            "The skills that it needs, such as: 2 x nurse, surgeon.",
            "skills, skill, labour, labor, staff",
        ),
        _column("setup_skill", TEXT, "Who sets up, without the crew. Empty: the crew does.", "setter"),
        _column("handover", FLAG, "yes if the crew may change between shifts."),
        _column(
            "transfer_quantity",
            QUANTITY,
            "Units move on in lots of this many.",
            "transfer lot, transfer batch, send ahead quantity",
        ),
        _column("wait_time", DURATION, "The least time from its end to the next steps.", "wait"),
        _column(
            "scrap_rate",
            SHARE,
            "The share of units lost, such as 3%.",
            "scrap, scrap factor, scrap percent, scrap pct",
        ),
        _column(
            "scrap_quantity", QUANTITY, "The units lost in each order.", "fixed scrap quantity, setup scrap"
        ),
        _column("units_per_place", QUANTITY, "In batches: the units that fit one place."),
        _column("keep", NAMES, "Its work centre, skills or resources that stay for their next step."),
        _column("blocking", FLAG, "yes if it stays on its machine until the next step starts."),
        _column("resources", AMOUNTS, "Also needed, such as: 2 x fixture.", "tools, tooling"),
        _column("cost", MONEY, "The money for each order, beside hourly costs."),
        _column("unit_cost", MONEY, "The money for each unit."),
        _column("type", TEXT, "For changeovers and batches. Default: the item's family.", "recipe"),
        _column("location", TEXT, "Default: that of its work centre."),
        _column(
            "after",
            NAMES,
            "The steps that it follows. Default: the one before.",
            "predecessors, previous operation no",
        ),
        _column("parallel", FLAG, "yes if it runs beside the step before."),
        _column("overlap", FLAG, "yes if it may start once the steps before have started."),
        _column("queue_time", DURATION, "The least time from the steps before to its start.", "queue"),
        _column("max_wait", DURATION, "The longest time from its end to the next steps."),
        _column("wait_pattern", TEXT, "A pattern in Shifts. The wait counts only its hours."),
        _column("continuity", NAMES, "Skills best filled by whoever filled them last."),
        _column("pausable", FLAG, "Whether it may stop during time off. Default: if it has a run time."),
        _column("interruptible", FLAG, "yes if its crew may do other work between parts."),
        _extra("move time", DURATION, "It is added to the wait time.", "move, transport time"),
        _extra("yield", SHARE, "In place of a scrap rate, such as 97%.", "yield percent, yield pct"),
        _extra("time unit", TIME_UNIT, "Of the row's bare numbers: s, min, h or d.", "time uom"),
        *(
            _extra(
                f"{name} time unit",
                TIME_UNIT,
                f"The same for the {name} time alone.",
                f"{name} unit, {name} uom, {name} time unit of meas code",
            )
            for name in ("setup", "run", "wait", "move", "queue")
        ),
    ),
    aliases=_names("Routing, Operations, Routing steps, Steps, Pathways"),
    passed_over=_names(_RECORDS),
)
BILLS = Table(
    "Bills of materials",
    "bill_lines",
    (
        _key(
            "item",
            "The item that is made.",
            f"{_ITEM}, {_numbered('parent, parent item, parent part, assembly')}",
        ),
        _key(
            "component",
            "An item that goes into it.",
            _numbered("component, component item, child, child item, mtl part") + ", idnrk",
        ),
        _column(
            "quantity",
            QUANTITY,
            "How much goes into each unit. Default: 1.",
            "qty, quantity per, qty per, component quantity, menge",
        ),
        _column("step", TEXT, "The step that takes it. Default: the first.", _STEP + ", related operation"),
        _extra("base quantity", QUANTITY, "The units that the quantity is for. Default: 1.", "per, bmeng"),
        _extra(
            "scrap",
            SHARE,
            "It is added to the quantity, such as 5%.",
            "component scrap, scrap percent, scrap factor",
        ),
    ),
    aliases=_names("Bill of materials, Bills of material, Bill of material, BOM, BOMs, Components"),
    passed_over=_names(_RECORDS),
)
WORK_CENTRES = Table(
    "Work centres",
    "work_centres",
    (
        _key(
            "id", "The name of a group of like machines, theatres or beds.", _CENTRE + ", no", "work centre"
        ),
        _NAME,
        _column("machines", NAMES, "The ids of its machines. Default: named after it.", "rooms, beds"),
        _column(
            "count",
            WHOLE,
            "How many machines it has, if they are not listed. Default: 1.",
            "number of machines, no of machines, machine count, number of individual capacities",
        ),
        _column(
            "shift_pattern",
            TEXT,
            "A pattern in Shifts. Empty: always open.",
            "shift, pattern, calendar, calendar id, shop calendar code",
        ),
        _column("hourly_cost", MONEY, "The money for each hour worked.", "hourly rate, cost per hour"),
        _column("changeover", DURATION, "Needed between two families of items."),
        _column("setter", TEXT, "The skill that a changeover needs."),
        _column("batch_capacity", WHOLE, "For an oven or the like: the places in one batch."),
        _column("location", TEXT, "Needed if there are locations."),
        _column("time_between_failures", DURATION, "Each machine's mean, at work.", "mtbf"),
        _column("time_to_repair", DURATION, "The mean time that a failure loses.", "mttr"),
    ),
    aliases=_names("Work centers, Rooms"),
    passed_over=_names(_RECORDS),
)
STOCK = Table(
    "Stock",
    "stock",
    (
        _OF_ITEM,
        _column(
            "quantity",
            QUANTITY,
            "What there is at the start. Rows add up.",
            "qty, on hand, on hand qty, quantity on hand, stock, unrestricted, labst",
            required=True,
        ),
    ),
    aliases=_names("Inventory, On hand"),
    passed_over=_names(_RECORDS),
)
RECEIPTS = Table(
    "Receipts",
    "receipts",
    (
        _OF_ITEM,
        _column(
            "quantity",
            QUANTITY,
            "How much is still to come.",
            "qty, open quantity, outstanding quantity, still to be delivered",
            required=True,
        ),
        _column(
            "time",
            INSTANT,
            "When it can be used. A date alone is 00:00.",
            f"date, due, arrival, expected receipt date, {_DUE}",
            required=True,
        ),
        _column(
            "reference",
            TEXT,
            "Such as the purchase order.",
            _numbered("purchase order, po, document") + ", purchasing document",
        ),
    ),
    aliases=_names("Purchase orders, Purchases"),
    passed_over=_names(f"{_RECORDS}, order date"),
)
STEP_REPORTS = Table(
    "Step reports",
    "step_reports",
    (
        _OF_ORDER,
        _key("step", "Such as 20, or shaft/10 for a component's.", _STEP),
        _column(
            "good_quantity",
            QUANTITY,
            "The good units so far in all.",
            "good, good qty, yield, confirmed yield, qty completed, output quantity",
        ),
        _column(
            "scrap_quantity", QUANTITY, "The units lost so far in all.", "scrap, scrap qty, confirmed scrap"
        ),
        _column("finished", FLAG, "yes if the step is over.", "complete, op complete, final confirmation"),
        _column(
            "start_time",
            INSTANT,
            "With this, a step that is not finished is running.",
            "actual start",
            header="start",
        ),
        _column(
            "end_time",
            INSTANT,
            "When it was finished. Default: just now.",
            "actual end, actual finish",
            header="end",
        ),
        _column("agents", NAMES, "Its machine and its crew. Needed while it runs."),
    ),
    aliases=_names("Confirmations, Bookings"),
    passed_over=_names(f"{_RECORDS}, posting date"),
)
REWORKS = Table(
    "Reworks",
    "reworks",
    (
        _OF_ORDER,
        _key("step", "The step that found the units faulty.", _STEP),
        _column("quantity", QUANTITY, "How many are to be put right.", "qty", required=True),
        _column("from_step", TEXT, "The step that they go back to. Default: the same."),
        _column("routing", TEXT, "A routing that they go through instead."),
        _column("id", TEXT, "Needed if the order has several.", header="rework"),
    ),
    aliases=("Rework",),
)
SPLITS = Table(
    "Splits",
    "splits",
    (
        _OF_ORDER,
        _column("quantity", QUANTITY, "How much of the order goes its own way.", "qty", required=True),
        _column("step", TEXT, "The first step that it does apart. Default: the next to begin.", _STEP),
        _column("due_time", END, "Default: the order's.", _DUE, header="due"),
        _PRIORITY,
        _column("id", TEXT, "Needed if the order has several.", header="split"),
    ),
)
TABLES = (ORDERS, ITEMS, ROUTINGS, BILLS, WORK_CENTRES, STOCK, RECEIPTS, STEP_REPORTS, REWORKS, SPLITS)
