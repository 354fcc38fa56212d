"""A problem that is kept compiled through any news means what a new compilation does."""

from functools import cache
from itertools import product

import pytest

from cotakt_models.instance import NEVER, NONE, compile_problem
from cotakt_models.replans import Replan, Step
from cotakt_scheduler.solving.resident import ResidentSolver
from cotakt_scheduler.solving.resident.compiled_problem import CompiledProblem
from tests.support.live_problems import FLOORS, SHOPS, LiveProblem

HORIZON = 90 * 86_400  # The two expand shift patterns from different days.
RANGES = {"pinned": "named_agents", "previous": "named_agents", "setters": "members"}
CALENDARS = "calendar", "with_overtime", "rest_permit", "hours"


def meaning(instance):
    """Its tables with each range replaced by its rows, less the numbers that may differ."""
    types, names = {NONE: NONE}, {0: 0}
    for kind in instance.tasks["type"].tolist():
        types.setdefault(kind, len(types))

    @cache
    def spelt(table, first=0, end=None):
        rows = getattr(instance, table)[first:end]
        if not rows.dtype.names:
            return rows.round(6).tolist()
        return [row_of(table, dict(zip(rows.dtype.names, row, strict=True))) for row in rows.tolist()]

    def row_of(table, row):
        for field in [name[:-5] for name in row if name.endswith("_from") and name != "crew_from"]:
            span = row.pop(f"{field}_from"), row.pop(f"{field}_to")
            if field == "changeovers":
                row[field] = sorted(each["duration"] for each in spelt(field, *span))
            elif field in ("factors", "paces"):
                pairs = zip(spelt("factors", *span), spelt("paces", *span), strict=True)
                keys = types if table == "agents" else dict(enumerate(range(len(instance.agents))))
                row[field] = {keys[f["key"]]: (f["factor"], pace) for f, pace in pairs if f["key"] in keys}
            elif field == "activities":
                row[field], row["parts_to"] = span[1] - span[0], row["parts_to"] - span[0]
            elif field in ("windows", "shifts", "breaks", "rests"):
                row[field] = [each for each in spelt(field, *span) if each["start"] < HORIZON]
                past = [each for each in row[field] if each.get("end", each["start"]) <= 0]
                row[field] = row[field][len(past) * (field in ("windows", "rests")) :]
            else:
                row[field] = spelt(RANGES.get(field, field), *span)
        for field in row.keys() & CALENDARS:
            row[field] = spelt("calendars", row[field], row[field] + 1)
        if "name" in row:
            row["name"] = names.setdefault(row["name"], len(names))
        if table == "windows":
            row = {"start": max(row["start"], 0), "end": row["end"] if row["end"] < HORIZON else NEVER}
        if table == "holds" and len(row["members"]) < 2:  # A whole problem lists no holder of a named hold.
            del row["previous_agent"]
        row |= {field: round(row[field], 6) for field in row.keys() & {"due", "arrival"}}
        if table in ("shifts", "rests"):
            row["start"] = max(row["start"], 0)
        row |= {field: types[row[field]] for field in row.keys() & {"type", "last_type"}}
        return {field: value for field, value in row.items() if field not in ("source", "previous_turn")}

    roots = (
        "tasks agents resources locations links crew_links job_releases skip_costs skip_links holds materials"
        " seat_links"
    )
    return {"weights": instance.weights, "origin": instance.origin, **{t: spelt(t) for t in roots.split()}}


@pytest.mark.parametrize(("seed", "shops"), [*product(range(20), [SHOPS]), *product(range(6), [FLOORS])])
def test_changes_in_place_give_what_compiling_anew_does(seed, shops):
    live = LiveProblem(seed, shops)
    compiled, solver, in_place = CompiledProblem(live.problem), ResidentSolver(1), 0
    for turn in range(16):
        if turn % 4 == 0:
            live.adopt(solver(live.problem, Replan(Step.REPAIR, 0, 1)))
        live.hear()
        if compiled.apply(live.problem):
            in_place += 1
        else:
            compiled = CompiledProblem(live.problem)
        assert meaning(compiled.gathered().instance) == meaning(compile_problem(live.problem.whole))
    assert in_place >= 10
