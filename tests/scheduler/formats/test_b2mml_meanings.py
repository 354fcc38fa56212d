"""Verbs, action codes, states, effective dates and amounts do what B2MML says, or are refused by line."""

import pytest

from cotakt.v1 import PlannedTask, Problem
from cotakt_models.errors import InputError
from cotakt_scheduler import checker, formats, solve
from cotakt_scheduler.formats.b2mml.events import read_events
from cotakt_scheduler.formats.b2mml.options import B2mmlOptions, Per
from cotakt_scheduler.formats.logs.reader import read_log
from tests.scheduler.formats.test_b2mml import (  # noqa: F401
    ANNA,
    EARLY,
    FIT,
    LATE,
    SITE,
    SIX,
    START,
    TWO,
    WORKER,
    after,
    definition,
    files,
    performance,
    read,
    schedule,
    segment,
    tag,
)

# ruff: noqa: F811
ROUTING = definition(a="", b=after("a"), c=after("b"))
PAST, SOON, LATER = "2026-01-01T00:00:00Z", "2027-03-01T06:30:00Z", "2027-03-01T07:00:00Z"
DONE = performance(WORKER, ActualStartTime=EARLY, ActualEndTime=LATE)
RUNNING = performance(WORKER, ActualStartTime="2027-03-01T05:55:00Z", SegmentState="Running")
FITTING = schedule(segment("a", tag("PersonnelRequirement", FIT)))


def message(verb, content, code=None, path="", sent=LATER):
    criteria = tag("ActionCriteria", f'<ActionExpression actionCode="{code}">{path}</ActionExpression>')
    noun = content[1 : content.index(">")]
    area = tag("DataArea", tag(verb, criteria if code else ""), content)
    return tag(verb + noun, tag("ApplicationArea", CreationDateTime=sent), area)


def refusal(action, *texts, **options):
    with pytest.raises(InputError) as refused:
        action(*texts, **options)
    assert all(".xml, line " in fault.field for fault in refused.value.faults)
    return str(refused.value)


def ids(problem):
    return [task.id[2:] for task in problem.tasks]


@pytest.fixture
def events(files):
    def kinds(*texts, site=None):
        """`site` has the state of each task that a live site has: None for a finished one."""
        tasks = [{"id": f"j/{name}", "job": "j"} for name in site or ()]
        stages = {f"j/{name}": stage for name, stage in (site or {}).items() if stage}
        held = None if site is None else lambda jobs: Problem(tasks=tasks)
        found = read_events(files(*texts), B2mmlOptions(site=SITE), held, lambda: stages)
        return [each.id.rsplit(":", 1)[0][2:] for each in found if ":changed:" not in each.id]

    return kinds


@pytest.fixture
def worked(files, tmp_path):
    def minutes(*texts):
        files(*texts)
        return [job.worked / 60 for job in read_log(tmp_path).jobs]

    return minutes


@pytest.mark.parametrize(
    ("verb", "code"),
    [("Process", None), ("Show", None), ("Change", None), ("Sync", "Add"), ("Sync", "Change")],
)
def test_a_statement_is_read(read, events, verb, code):
    assert ids(read(message(verb, TWO, code), ROUTING)) == ["a", "b"]
    assert events(message(verb, DONE, code)) == ["a:started", "a:finished"]


@pytest.mark.parametrize(
    ("verb", "code", "path", "cause"),
    [
        ("Get", None, "", "asks for data"),
        ("Acknowledge", "Accepted", "", "answers another"),
        ("Respond", "Rejected", "", "answers another"),
        ("Confirm", None, "", "answers another"),
        ("Show", "Rejected", "", "does not say what to do"),
        ("Sync", "Purge", "", "does not say what to do"),
        ("Sync", "Delete", "//SegmentRequirement[ID='a']", "for a part"),
        ("Sync", "Delete", "//PersonnelRequirement", "for a part"),
        ("Cancel", "Add", "", "several actions"),
    ],
)
def test_what_is_no_plain_statement_is_refused(read, events, files, verb, code, path, cause):
    assert cause in refusal(read, message(verb, TWO, code, path), ROUTING)
    assert cause in refusal(events, message(verb, DONE, code, path))
    assert cause in refusal(read_log, *files(message(verb, DONE, code, path)))


@pytest.mark.parametrize(
    "deleting", [("Cancel", None, ""), ("Sync", "Delete", ""), ("Process", "delete", "//b:OperationsRequest")]
)
def test_deleted_orders_are_cancelled(read, events, deleting):
    verb, code, path = deleting
    cancel = message(verb, schedule(segment("b")), code, path)
    assert events(cancel) == ["b:cancelled"]
    assert ids(read(TWO, cancel, ROUTING)) == ids(read(cancel, TWO, ROUTING)) == ["a"]
    assert ids(read(TWO.replace(f"Date>{START}", "Date>2027-03-01T08:00:00Z"), cancel, ROUTING)) == ["a", "b"]


def test_a_cancellation_takes_the_time_of_its_envelope(files):
    (event,) = read_events(files(message("Cancel", schedule(segment("a")))), B2mmlOptions())
    assert event.time.ToJsonString() == LATER


@pytest.mark.parametrize("cancel", [message("Cancel", schedule()), schedule(RequestState="Cancelled")])
def test_a_request_is_cancelled_by_its_id(read, events, cancel):
    assert not read(TWO, cancel, ROUTING).tasks
    waiting = dict.fromkeys("ab", PlannedTask.PLANNED)
    assert events(cancel, site=waiting) == ["a:cancelled", "b:cancelled"]
    assert "only a site knows" in refusal(events, cancel)


def test_a_deletion_that_names_nothing_is_refused(read, events):
    assert "lists nothing" in refusal(events, message("Cancel", tag("OperationsSchedule", ID="monday")))
    assert "no wildcard" in refusal(read, TWO, ROUTING, message("Cancel", schedule(ID="*")))
    assert "actionCode of its own" in refusal(
        read, TWO.replace("Request>", 'Request actionCode="Delete">', 1)
    )


def test_a_replacement_stands_for_the_whole_schedule(read, events):
    old, new = (
        each.replace("<StartTime>", "<ID>s</ID><StartTime>") for each in (TWO, schedule(segment("c")))
    )
    assert ids(read(old, message("Sync", new, "Replaced"), ROUTING)) == ["c"]
    assert "cannot tell what" in refusal(events, message("Sync", new, "Replaced"))


def test_actuals_that_are_taken_back_or_changed_teach_nothing(events, worked):
    other = DONE.replace("<ID>a<", "<ID>b<").replace("anna", "ben").replace(":20:", ":05:")
    by_id = tag("OperationsPerformance", tag("OperationsResponse", ID="j"))
    assert worked(DONE, other, message("Cancel", DONE)) == [5]
    assert worked(DONE, other, message("Change", DONE.replace(":20:", ":30:"))) == [5, 30]
    assert worked(DONE, other.replace("<ID>j<", "<ID>k<"), message("Sync", by_id, "Delete")) == [5]
    assert worked(DONE, other, message("Acknowledge", DONE.replace(":20:", ":30:"))) == [20, 5]
    assert "`retracted`" in refusal(events, message("Cancel", DONE))


def within(state, element="ResponseState", **fields):
    text = performance(WORKER, ActualStartTime=EARLY, **fields)
    holder = "<OperationsResponse>" if element == "ResponseState" else "<OperationsPerformance>"
    return text.replace(holder, holder + tag(element, state))


@pytest.mark.parametrize("element", ["ResponseState", "PerformanceState"])
@pytest.mark.parametrize(
    ("state", "fields", "last"),
    [
        ("Aborted", {"ActualEndTime": LATE}, "failed"),
        ("Aborted", {"SegmentState": "Running"}, "failed"),
        ("Aborted", {"ActualEndTime": LATE, "SegmentState": "Completed"}, "finished"),
        ("Held", {}, "paused"),
        ("Suspended", {"SegmentState": "Running"}, "paused"),
        ("Running", {"ActualEndTime": LATE}, "finished"),
        ("Closed", {"ActualEndTime": LATE}, "finished"),
    ],
)
def test_the_state_of_a_response_counts_for_its_segments(events, element, state, fields, last):
    assert events(within(state, element, **fields)) == ["a:started", f"a:{last}"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (within("Scrapped"), "not known"),
        (within("Completed"), "no ActualEndTime"),
        (within("Completed", SegmentState="Running"), "correct one of the states"),
        (within("Waiting"), "correct one of the states"),
        (tag("OperationsResponse", ID="j", ResponseState="Aborted"), "no SegmentResponse"),
    ],
)
def test_states_that_do_not_say_what_happened_are_refused(events, text, cause):
    assert cause in refusal(events, text)


def test_an_aborted_response_is_no_job_in_a_log(worked):
    assert worked(within("Aborted", ActualEndTime="2027-03-01T05:01:00Z"), DONE) == [20]


def test_another_state_is_read_by_its_value(read):
    state = '<SegmentState OtherValue="Cancelled">Other</SegmentState>'
    assert ids(read(schedule(segment("a"), segment("b", state)), ROUTING)) == ["a"]


def person(name="anna", *content, **fields):
    return tag("Person", FIT, *content, ID=name, **fields)


def planned(problem):
    plan = solve(problem, solver="rule")
    assert not checker.check(problem, plan).violations
    return {each.task[2:]: (*each.agents, (each.start_time.seconds - SIX) // 60) for each in plan.assignments}


@pytest.mark.parametrize(
    "anna",
    [
        [person(EffectiveEndDate=PAST)],
        [person(), message("Cancel", tag("Person", ID="anna"))],
        [person(), message("Sync", person(), "Delete")],
        [person(), message("Change", tag("Person", ID="anna", EffectiveEndDate=PAST))],
    ],
)
def test_someone_who_has_left_is_given_no_work(read, anna):
    assert [agent.id for agent in read(FITTING, *anna, person("ben")).agents] == ["ben"]
    assert "no longer in effect" in refusal(read, schedule(segment("a")), *anna)
    (away,) = read(FITTING, *anna, site=SITE).agents[0].absences
    assert away.start_time.seconds < SIX < SIX + 10**9 < away.end_time.seconds


def test_people_and_classes_work_only_while_in_effect(read):
    assert planned(read(FITTING, person(EffectiveStartDate=SOON))) == {"a": ("anna", 30)}
    leaving = person(EffectiveEndDate="2027-03-01T06:05:00Z")
    assert planned(read(FITTING, leaving, person("ben", EffectiveStartDate=LATER))) == {"a": ("ben", 60)}
    coming = tag("PersonnelClass", ID="fit", EffectiveStartDate=LATER)
    assert planned(read(FITTING, person(), coming)) == {"a": ("anna", 60)}
    assert "class" in refusal(read, FITTING, person(), coming.replace("Start", "End").replace(LATER, PAST))


def test_equipment_is_in_effect_only_with_what_it_is_part_of(read):
    line = tag("Equipment", tag("EquipmentChild", ID="bay"), ID="line", EffectiveEndDate=LATER)
    (bay,) = read(schedule(segment("a")), line, site=SITE).resources
    assert bay.downtime[0].start_time.ToJsonString() == LATER


def test_the_definition_in_effect_is_used(read):
    def version(minutes, **dates):
        return tag(
            "OperationsDefinition", tag("OperationsSegment", ID="a", Duration=minutes), ID="d", **dates
        )

    old, new = version("PT5M", EffectiveEndDate=SOON), version("PT7M", EffectiveStartDate=SOON)
    for start, seconds in (START, 300), (LATER, 420):
        (task,) = read(schedule(segment("a", Duration=""), StartTime=start), old, new).tasks
        assert task.modes[0].duration.seconds == seconds
    assert "not in effect" in refusal(read, schedule(segment("a")), new)
    assert "is deleted" in refusal(read, schedule(segment("a")), old, message("Cancel", old))
    assert "not in effect" in refusal(read, TWO, definition(a="", b=tag("EffectiveEndDate", PAST)))


def material(element, amount, use="Produced"):
    number, _, unit = amount.partition(" ")
    quantity = tag("Quantity", QuantityString=number, UnitOfMeasure=unit)
    return tag(f"Material{element}", quantity, MaterialDefinitionID="m", MaterialUse=use) if amount else ""


def timed(basis, use="Produced"):
    return tag("Duration", "PT10M") + material("Specification", basis, use)


def ordered(name, amount, use="Produced", duration=""):
    return segment(name, ANNA, material("Requirement", amount, use), Duration=duration)


def lengths(problem):
    return [
        round((mode.duration.ToNanoseconds() + mode.unit_duration.ToNanoseconds() * task.quantity) / 6e10, 6)
        for task in problem.tasks
        for mode in task.modes
    ]


@pytest.mark.parametrize("use", ["Produced", "Consumed"])
@pytest.mark.parametrize(
    ("amount", "basis", "minutes"),
    [("100", "1", 1000), ("50 EA", "100 pcs", 5), ("12.5 t", "500 KGM", 250), ("3", "3", 10), ("0", "3", 0)],
)
def test_a_definitions_duration_is_for_its_amount(read, use, amount, basis, minutes):
    assert lengths(read(schedule(ordered("a", amount, use)), definition(a=timed(basis, use)))) == [minutes]


def test_an_amount_counts_for_the_segments_that_have_a_basis(read, caplog):
    orders = schedule(
        ordered("a", ""), ordered("b", ""), ordered("c", "6"), ordered("d", "6", duration="PT1M")
    )
    routing = definition(a=timed(""), b=timed("2"), c=timed("2"), d=timed("2"))
    assert lengths(read(orders, routing)) == [10, 30, 30, 1]
    assert '"a" lists no material, so it takes its time once' in caplog.text
    assert lengths(read(orders, routing, duration_per={"": Per.ORDER})) == [10, 10, 10, 1]


def test_an_amount_that_gives_no_time_is_refused(read):
    orders = schedule(ordered("a", "6 kg"))
    assert "cannot be converted" in refusal(read, orders, definition(a=timed("2 l")))
    assert "Quantity is 0" in refusal(read, orders, definition(a=timed("0 kg")))
    assert "over 10 years" in refusal(read, orders, definition(a=timed("1 mg")))
    assert "--duration-per" in refusal(read, orders, definition(a=timed("")))
    assert lengths(read(orders, definition(a=timed("")), duration_per={"": Per.UNIT})) == [60]


def test_a_log_keeps_fractions_and_one_unit(files, tmp_path):
    made = [DONE.replace(WORKER, WORKER + material("Actual", amount)) for amount in ("12.5 kg", "0.5 t")]
    files(made[0], made[0], made[1].replace("<ID>a<", "<ID>b<"))
    assert [job.quantity for job in read_log(tmp_path).jobs] == [12.5, 500]


def under_way(state, **fields):
    return schedule(segment("a", SegmentState=state), segment("b"), **fields)


def test_running_work_is_in_hand(read, files):
    for state in "Running", "Held":
        problem = formats.read_problem(files(under_way(state), ROUTING, RUNNING)[0])
        assert planned(problem) == {"a": ("anna", -5), "b": ("anna", 5)}
    assert planned(read(under_way("Running"), ROUTING, DONE)) == {"a": ("anna", -60), "b": ("anna", 0)}


@pytest.mark.parametrize("orders", [under_way("Running"), under_way("", RequestState="Running")])
def test_running_work_with_no_start_is_refused(read, events, orders):
    assert "its start and its crew are not known" in refusal(read, orders, ROUTING)
    assert "are not known" in refusal(events, orders, ROUTING, site={"a": PlannedTask.PLANNED})
    assert "a:started" in events(orders, ROUTING, RUNNING, site={})
    assert "a:resumed" in events(orders, ROUTING, site={"a": PlannedTask.PAUSED})


def test_work_on_hold_is_not_started(read, events, caplog):
    orders = schedule(segment("a"), segment("b", SegmentState="Held"), segment("c"))
    assert ids(read(orders, ROUTING)) == ["a"]
    assert '"j/c" waits for work that is on hold' in caplog.text
    assert "only started work" in refusal(events, orders, ROUTING, site={})
    assert "a:paused" in events(under_way("", RequestState="Held"), ROUTING, site={"a": PlannedTask.RUNNING})


def test_a_site_must_know_the_end_of_completed_work(events):
    orders = under_way("Completed")
    assert events(orders, ROUTING, site={"a": None}) == ["b:added"]
    assert "has no end for it" in refusal(events, orders, ROUTING, site={"a": PlannedTask.PLANNED})


def test_a_start_is_in_the_mode_that_its_crew_fits(files):
    crews = [[{"agent": "ben"}], [{"skill": "fit", "count": 3}], [{"skill": "fit"}]]
    task = {"id": "j/a", "job": "j", "modes": [{"crew": crew, "resources": {"bay": 1}} for crew in crews]}
    start, _ = read_events(files(DONE), B2mmlOptions(site=SITE), lambda jobs: Problem(tasks=[task]))
    assert start.task_started.mode == 2


def test_orders_that_are_sent_again_do_not_repeat_finished_work(events):
    assert events(TWO, ROUTING, site={"a": None, "b": PlannedTask.PLANNED}) == ["b:added"]
    later = schedule(segment("b"), RequestState="Running")
    assert events(later, ROUTING, site={"a": None, "b": PlannedTask.PLANNED}) == ["b:added"]
