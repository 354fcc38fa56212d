"""Neither the checker nor the random problems can forget a new field of the problem."""

import re
from pathlib import Path
from random import Random

from cotakt.v1 import Problem
from cotakt_scheduler import checker
from tests.support.strategies import floor_problem

# They bear on no plan's validity or cost.
NO_RULE = {
    "Problem.name",
    "Problem.deadline_confidence",
    "Problem.plain_plan",
    "Problem.previous_holds",
    "Agent.time_between_failures",
    "Agent.time_to_repair",
    "Pace.spread",
    "Pace.shared_spread",
    "DurationSpread.spread",
    "DurationSpread.shared_spread",
}
# Random problems last for seconds. These have tests of their own.
NOT_DRAWN = {
    "Problem.time_zone",
    "ShiftPattern.days_off",
    "Assignment.mode",
    "Assignment.overtime",
    "Assignment.activities",
}


def fields_below(descriptor):
    """Of the messages that problem.proto defines. Tables of orders are expanded into those."""
    for field in descriptor.fields:
        kind = field.message_type
        is_own = kind and kind.file is descriptor.file and not kind.GetOptions().map_entry
        if is_own or not (kind and kind.file.name.startswith("cotakt")) or kind.GetOptions().map_entry:
            yield f"{descriptor.name}.{field.name}"
        if is_own and kind.name != "Activity":
            yield from fields_below(kind)


def fields_set(message):
    for field, value in message.ListFields():
        yield f"{message.DESCRIPTOR.name}.{field.name}"
        if field.message_type and not field.message_type.GetOptions().map_entry:
            for inner in value if field.is_repeated else [value]:
                yield from fields_set(inner)


RULES = set(fields_below(Problem.DESCRIPTOR)) - NO_RULE - {"Problem.repeat_horizon"}


def test_the_checker_reads_every_field():
    source = "".join(path.read_text() for path in Path(checker.__file__).parent.glob("*.py"))
    read = set(re.findall(r"[.\"](\w+)", source))
    weights = {name for name in RULES if name.startswith(("Objective.", "HoldAssignment."))}
    assert {name for name in RULES - weights if name.split(".")[1] not in read} == set()


def test_random_problems_use_every_field():
    used = {name for seed in range(120) for name in fields_set(floor_problem(Random(seed), 4))}
    assert RULES - NOT_DRAWN - used == set()
