"""Times with no offset are in the problem's or the site's zone, and never in UTC beside real instants."""

import json
from pathlib import Path

import pytest

from cotakt_scheduler import formats
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.logs.reader import read_log
from tests.scheduler.servers import running_server

TASK = "tasks: [{id: a, type: fit, modes: [{duration: 1 h, crew: [{agent: ana}]}]}]\n"
LOCAL = f"startTime: 2026-03-01 06:00\nagents: [{{id: ana, kind: human}}]\n{TASK}"
OFFSET, BERLIN = LOCAL.replace("06:00", "06:00+01:00"), f"timeZone: Europe/Berlin\n{LOCAL}"
SHIFTS = "shiftPatterns: [{id: s, shifts: [{days: [mon], start: 6:00, end: 14:00}]}]\n"
PLAN = "status: feasible\n"
PLAN += "assignments: [{task: a, agents: [ana], startTime: 2026-03-01 06:00, endTime: 2026-03-01 07:00}]"
ORDERS = """<OperationsSchedule><StartTime>2026-03-01T06:00:00{}</StartTime><OperationsRequest><ID>j</ID>
<EndTime>2026-03-01T09:00:00</EndTime><SegmentRequirement><ID>a</ID><Duration>PT1H</Duration>
</SegmentRequirement></OperationsRequest></OperationsSchedule>"""
ACTUALS = """<OperationsResponse><SegmentResponse><ID>a</ID>
<ActualStartTime>2026-03-01T06:00:00</ActualStartTime>
</SegmentResponse></OperationsResponse>"""
STARTED = "{id: e, time: 2026-03-01 06:00, taskStarted: {task: a, agents: [ana]}}"
SOLVE = ("--solver", "rule")


def saved(name, text):
    Path(name).write_text(text)
    return name


def refused(outcome, advice):
    return outcome.status == 2 and all(
        words in " ".join(outcome.err.split()) for words in ("no time zone is named", advice)
    )


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("p.yaml", OFFSET.replace("type: fit", "dueTime: 2026-03-01 09:00"), "timeZone"),
        ("p.yaml", LOCAL.replace("type: fit", "dueTime: 2026-03-01 09:00Z"), "timeZone"),
        ("p.yaml", OFFSET + SHIFTS, "timeZone"),
        ("p.xml", ORDERS.format("+01:00"), "--time-zone"),
    ],
)
def test_local_times_beside_offsets_need_a_zone(cotakt, name, text, advice):
    assert refused(cotakt("convert", saved(name, text), "out.json"), advice)


def test_tables_with_both_kinds_of_time_need_a_zone(cotakt):
    saved("settings.csv", "start,2026-03-01T06:00+01:00")
    saved("tasks.csv", "id,duration,due\na,0,2026-03-02")
    assert refused(cotakt("convert", ".", "out.json"), '"time zone" in Settings')


def test_local_times_alone_come_back_as_written(cotakt):
    assert cotakt("solve", saved("p.xml", ORDERS.format("")), *SOLVE, "--format", "xml").status == 0
    assert "<EarliestStartTime>2026-03-01T06:00:00<" in Path("p.schedule.xml").read_text()
    for plan in ("p.schedule.xml", "p.schedule.json"):
        assert cotakt("check", "p.xml", plan).status == 0
    assert cotakt("convert", saved("p.yaml", LOCAL + SHIFTS), "p.json").status == 0
    assert formats.read_problem("p.json") == formats.read_problem("p.yaml")


def test_a_plan_by_a_tree_keeps_local_times_as_written(cotakt):
    files = saved("p.yaml", LOCAL), saved("tree.yaml", "take: shortest")
    assert cotakt("values", "dispatch", *files, "--out", "plan.xml").status == 0
    assert "<EarliestStartTime>2026-03-01T06:00:00<" in Path("plan.xml").read_text()


def test_a_schedule_is_in_its_problems_zone(cotakt):
    saved("plan.yaml", PLAN)
    in_time = BERLIN.replace("type: fit", "deadline: 2026-03-01 07:00")
    assert cotakt("check", saved("p.yaml", in_time), "plan.yaml").status == 0
    assert refused(cotakt("check", saved("p.yaml", OFFSET), "plan.yaml"), "in the problem")


def test_a_site_file_and_orders_are_on_one_clock(cotakt):
    orders = saved("o.xml", ORDERS.format("+01:00").replace("09:00:00", "09:00:00+01:00"))
    site = LOCAL.replace(
        "human", "human, absences: [{startTime: 2026-03-01 12:00, endTime: 2026-03-01 13:00}]"
    )
    command = ("b2mml", "import", orders, "--site", saved("s.yaml", site), "--out", "p.json")
    assert refused(cotakt(*command), "--time-zone")
    assert cotakt(*command, "--time-zone", "Europe/Berlin").status == 0
    assert formats.read_problem("p.json").agents[0].absences[0].start_time.ToDatetime().hour == 11


def test_events_for_a_site_need_a_zone(cotakt):
    assert refused(cotakt("b2mml", "events", saved("a.xml", ACTUALS), "--out", "e.json"), "--time-zone")


def test_a_history_is_in_the_problems_zone(cotakt):
    saved("log.csv", "agent,type,start,end\nana,fit,2025-03-30 02:30,2025-03-30 04:00")
    assert cotakt("solve", saved("p.yaml", LOCAL), *SOLVE, "--history", "log.csv").status == 0
    outcome = cotakt("solve", saved("p.yaml", BERLIN), *SOLVE, "--history", "log.csv")
    assert "does not exist in Europe/Berlin" in " ".join(outcome.err.split())


def test_the_hour_that_comes_twice_costs_a_log_only_its_own_row(tmp_path):
    rows = "ana,fit,2025-10-26 01:50,2025-10-26 02:10\nben,fit,2025-10-26 01:00,2025-10-26 04:00"
    (path := tmp_path / "log.csv").write_text(f"agent,type,start,end\n{rows}")
    unclear, clear = read_log(path, LogOptions(time_zone="Europe/Berlin")).jobs
    assert unclear.flaw()
    assert (clear.flaw(), clear.worked) == (None, 4 * 3600)


def test_a_live_site_takes_no_local_time_without_a_zone(cotakt, tmp_path):
    with running_server(tmp_path, "--workers", 1) as server:
        address = server.until_serving().address

        def site(*arguments):
            return cotakt("site", "--server", address, *arguments)

        saved("e.yaml", STARTED), saved("a.xml", ACTUALS), saved("clock.yaml", "eventClock: true")
        assert refused(site("create", "s", saved("local.yaml", LOCAL)), "--time-zone")
        assert site("create", "s", "local.yaml", "--time-zone", "Europe/Berlin").status == 0
        assert site("update", "s", "--definition", "local.yaml").status == 0
        definition = json.loads(site("get", "s").out)["definition"]
        assert definition["timeZone"] == "Europe/Berlin"

        assert site("create", "real", saved("p.yaml", OFFSET), "--settings", "clock.yaml").status == 0
        for events in ("e.yaml", "a.xml"):
            assert refused(site("report", "real", events), "--time-zone")
            assert site("report", "real", events, "--time-zone", "Europe/Berlin").status == 0

        assert site("create", "replay", "local.yaml", "--settings", "clock.yaml").status == 0
        assert site("report", "replay", "e.yaml").status == 0
