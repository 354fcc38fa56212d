"""Every shape of log gives the same rows."""

import gzip
from datetime import datetime
from random import Random

import numpy as np
import pytest
import xlsxwriter

from cotakt.v1 import Agent
from cotakt_models.errors import InputError
from cotakt_scheduler.formats.case_logs.log import moment
from cotakt_scheduler.formats.case_logs.reader import read_case_log
from cotakt_scheduler.formats.logs.options import LogOptions
from tests.support import clinic_log, garage_log

WORK = [
    ("a", "cut", "Ann", "13 22:00", "13 22:30"),
    ("a", "weld", "Bo", "13 23:40", "14 00:20"),
    ("b", "cut", "Ann", "13 22:40", "13 23:25"),
]
SHAPES = {
    "a row for each activity": """case,activity,worker,start,end
        a,cut,Ann,2027-01-13 22:00,2027-01-13 22:30
        a,weld,Bo,2027-01-13T23:40:00.000,2027-01-14 00:20
        b,CUT ,ann,2027-01-13 22:40,2027-01-13 23:25""",
    "pairs": """Case ID;Task;Operator;Lifecycle;Timestamp
        a;cut;Ann;start;13.01.2027 22:00
        b;cut;Ann;schedule;13.01.2027 22:10
        a;cut;;complete;13.01.2027 22:30
        b;cut;Ann;start;13.01.2027 22:40
        b;cut;Ann;complete;13.01.2027 23:25
        a;weld;Bo;complete;14.01.2027 00:20
        a;weld;Bo;start;13.01.2027 23:40""",
    "an end and a duration": """Work order,Operation,Employee,Duration (min),Completed
        a,cut,Ann,30,1/13/27 10:30 PM
        a,weld,Bo,40,1/14/27 12:20 AM
        b,cut,Ann,45,1/13/27 11:25 PM""",
    "a duration with no unit": """job,step,staff,start,duration
        a,cut,Ann,2027-01-13 22:00,30
        a,weld,Bo,2027-01-13 23:40,40
        b,cut,Ann,2027-01-13 22:40,45""",
    "a date and times of day": """Export of 20 January

        Visit no,Date,Activity,Nurse,Start time,End time
        a,13 Jan 2027,cut,Ann,22:00,22:30
        a,13 Jan 2027,weld,Bo,23:40,00:20
        b,13 Jan 2027,cut,Ann,22:40,23:25""",
    "a row for each case": """Order,Date,Cut start,Cut end,Cut operator,Weld start,Weld end,Weld operator
        a,2027-01-13,22:00,22:30,Ann,23:40,00:20,Bo
        b,2027-01-13,22:40,23:25,Ann,,,""",
    "a spreadsheet's day numbers": """case,activity,worker,start,Duration \uff08min\uff09
        a,cut,Ann,46400.9166666667,30
        a,weld,Bo,46400.9861111111,40
        b,cut,Ann,46400.9444444444,45""",
    "offsets": """case,activity,resource,start,end
        a,cut,Ann,2027-01-13T22:00+01:00,2027-01-13T22:30+01:00
        a,weld,Bo,2027-01-13T23:40+01:00,2027-01-14T00:20+01:00
        b,cut,Ann,2027-01-13T22:40+01:00,2027-01-13T23:25+01:00""",
}


@pytest.fixture
def read(tmp_path):
    def read(text, name="log.csv", **options):
        (tmp_path / name).write_text("\n".join(line.lstrip() for line in text.splitlines()))
        return read_case_log(tmp_path / name, LogOptions(**options))

    return read


def work(log):
    def shown(time):
        return "" if np.isnan(time) else f"{moment(time):%d %H:%M}"

    return sorted(
        (row.case, row.activity, "+".join(each.name for each in row.crew), shown(row.start), shown(row.end))
        for row in log.rows.itertuples()
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_same_work(read, shape):
    assert work(read(SHAPES[shape])) == WORK


def test_xes_is_read_packed_or_not_and_without_its_declarations(tmp_path):
    def event(activity, name, phase, time):
        values = {"concept:name": activity, "org:resource": name, "lifecycle:transition": phase}
        texts = "".join(f'<string key="{key}" value="{value}"/>' for key, value in values.items())
        stamp = f'<date key="time:timestamp" value="2027-01-{time.replace(" ", "T")}:00.000+01:00"/>'
        return f"<event>{texts}{stamp}</event>"

    def trace(case):
        own = [
            event(*row[1:3], "start", row[3]) + event(*row[1:3], "complete", row[4])
            for row in WORK
            if row[0] == case
        ]
        return f'<trace><string key="concept:name" value="{case}"/>{"".join(own)}</trace>'

    defaults = '<global scope="event"><string key="concept:name" value="none"/></global>'
    text = f'<log xmlns="http://www.xes-standard.org/">{defaults}{trace("a")}{trace("b")}</log>'
    (tmp_path / "log.xes.gz").write_bytes(gzip.compress(text.encode()))
    assert work(read_case_log(tmp_path / "log.xes.gz")) == WORK
    (tmp_path / "log.xes").write_text(f'<!DOCTYPE log [<!ENTITY a "b">]>{text}')
    with pytest.raises(InputError, match="DOCTYPE"):
        read_case_log(tmp_path / "log.xes")


def test_a_workbook_has_dates_as_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "log.xlsx", {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["Case", "Activity", "Resource", "Start", "End"])
        for number, row in enumerate(WORK, 2):
            sheet.write_row(number, 1, [*row[:3], *(datetime.fromisoformat(f"2027-01-{t}") for t in row[3:])])
    assert work(read_case_log(tmp_path / "log.xlsx")) == WORK


def test_milestones_make_stretches_and_a_room_has_those_in_which_it_holds_one_case(read):
    log = read("""Patient,Theatre,Scheduled,Booked time (min),Out,Sent for,In
        a,1,2027-01-13 08:00,60,2027-01-13 09:00,2027-01-13 07:30,2027-01-13 08:05
        b,1,2027-01-13 09:00,60,2027-01-13 10:30,2027-01-13 07:50,2027-01-13 09:30""")
    assert work(log) == [
        ("a", "In to Out", "theatre 1", "13 08:05", "13 09:00"),
        ("a", "Sent for to In", "", "13 07:30", "13 08:05"),
        ("b", "In to Out", "theatre 1", "13 09:30", "13 10:30"),
        ("b", "Sent for to In", "", "13 07:50", "13 09:30"),
    ]
    assert log.is_booked


def test_a_crew_may_be_in_a_cell_in_columns_or_in_rows(read):
    log = read("""case,activity,resource,machine,start,end
        a,lift,"Smith, J + Cobot 2",7,2027-01-13 08:00,2027-01-13 08:10
        a,lift,Bo,7,2027-01-13 08:00,2027-01-13 08:10""")
    kinds = {"Smith, J": Agent.HUMAN, "Bo": Agent.HUMAN, "Cobot 2": Agent.ROBOT, "machine 7": Agent.EQUIPMENT}
    assert [{each.name: each.kind for each in crew} for crew in log.rows["crew"]] == [kinds]


def test_times_with_offsets_go_onto_the_sites_clock_and_keep_their_length(read):
    log = read(
        "case,activity,start,end\na,cut,2027-03-28T00:30Z,2027-03-28T01:30Z", time_zone="Europe/Berlin"
    )
    assert work(log) == [("a", "cut", "", "28 01:30", "28 02:30")]


def test_rows_that_make_no_sense_are_set_aside_by_number(read):
    good = "\n".join(f"{n},cut,2027-01-13 08:{n:02},2027-01-13 09:00,done" for n in range(60))
    log = read(f"""case,activity,start,end,status
        ,cut,2027-01-13 08:00,2027-01-13 09:00,
        a,cut,2027-01-13 08:00,NULL,
        b,cut,2027-01-13 10:00,2027-01-13 09:00,
        c,cut,1900-01-01 00:00,2027-01-13 09:00,
        d,cut,2027-01-13 08:00,2027-01-13 09:00,Cancelled
        e,cut,2027-01-13 08:00,see note,
        {good}
        0,cut,2027-01-13 08:00,2027-01-13 09:00,done""")
    assert len(log.rows) == 60
    for words, rows in {
        "no case": "row 2",
        "no end": "row 3, row 7",
        "before the start": "row 4",
        "far from the rest": "row 5",
        "called off": "row 6",
        "cannot be read": "row 7",
        "repeating": "row 68",
    }.items():
        assert any(words in each and f"({rows})" in each for each in log.remarks), words


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("case,activity,end\na,cut,01/02/2027 08:00", {}, "row 2, column C.*--day-first or --month-first"),
        ("case,activity,end\na,cut,08:00", {}, "a time but no date"),
        ("case,activity,end\na,cut,2027-01-13", {}, "no times of day"),
        (
            'case,activity,end,minutes\na,b,2027-01-13 8:00,2.5\na,c,2027-01-13 9:00,"1,250"',
            {},
            "or a decimal",
        ),
        ("case,activity,note\na,cut,x", {}, "no column holds a time"),
        ("case,what,end\na,cut,2027-01-13 08:00", {}, 'no column holds the activity(.|\n)*"what"'),
        ("case,activity,end,duration\na,cut,2027-01-13 08:00,5", {}, "has no unit.*--unit"),
        ("case,activity,end\na,cut,2027-01-13 08:00", {"columns": {"case": ["Csae"]}}, 'no column "Csae"'),
        ("case,activity,end\na,cut,2027-01-13 08:00", {"columns": {"who": ["case"]}}, "is not a field"),
        ("case,activity,end\na,cut,2027-01-13 08:00", {"where": {"case": ["b"]}}, "no row matches"),
    ],
)
def test_what_is_ambiguous_or_missing_is_refused_with_its_cause(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_columns_can_be_named(read):
    text = SHAPES["a row for each activity"].replace("case,activity,worker,start,end", "Fall,Was,Wer,Von,Bis")
    names = {"case": "Fall", "activity": "Was", "person": "Wer", "start": "Von", "end": "Bis"}
    assert work(read(text, columns={field: [header] for field, header in names.items()})) == WORK


def test_columns_with_unusual_headers_are_known_by_their_values(tmp_path):
    random, cards = Random(0), garage_log.cards(21)
    makes = {row[0]: random.choice("ABCDEFGH") for row in cards}
    rows = [
        [f"day {row[3]:%j}", random.randrange(300), makes[row[0]], *row, f"ext {row[2]}", at]
        for at, row in enumerate(cards)
    ]
    header = ["Sheet", "Price", "Make", "Job card", "Task", "Spanner", "Started", "Finished", "Phone", "Line"]

    def read(header, **columns):
        return read_case_log(
            clinic_log.write(tmp_path / "log.csv", rows, header), LogOptions(columns=columns)
        )

    log = read(header)
    assert (log.read_from["case"], log.read_from["resource"]) == (["Job card"], ["Spanner"])
    assert {len(crew) for crew in log.rows["crew"]} == {1} and log.rows["case"].nunique() == len(makes)
    assert ["Job card" in log.remarks[0], "Spanner" in log.remarks[1]] == [True, True]
    log = read(header, case=[""], resource=[""])
    assert log.read_from.keys() == {"activity", "start", "end"} and "Spanner" in log.remarks[-1]
    with pytest.raises(InputError, match=r"Job card.* looks like the case"):
        read([*header[:4], "What", *header[5:]])
    for row in rows:
        row[3] = row[5] = row[8] = ""
    assert read(header).read_from.keys() == {"activity", "start", "end"}
