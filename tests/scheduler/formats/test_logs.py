from datetime import UTC, datetime, timedelta

import openpyxl
import pytest

from cotakt_models.errors import InputError
from cotakt_models.proficiency import Doubt
from cotakt_scheduler.formats.logs.history import fit
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.logs.reader import read_log


@pytest.fixture
def read(tmp_path):
    def run(text, **options):
        (tmp_path / "log.csv").write_text(text, encoding="utf-8")
        return read_log(tmp_path / "log.csv", LogOptions(**options))

    return run


def instant(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "text",
    [
        "agent,type,seconds\nana,fit,90\nben,fit,1500.5\n",
        "Work report\n\nOperator;Shift;Activity;Seconds\nana;A;fit;90\n;;;\nben;B;fit;1.500,5\n",
        "TYPE\tAGENT\tDuration\r\nfit\tana\t0:01:30\r\nTYPE\tAGENT\tDuration\r\nfit\tben\t25 min 0.5 s\r\n",
        "agent,type,time worked\uff08s\uff09\nana,fit,9.0E+01\nben,fit,1500.5\n",
        "worker|operation|Duration (min)\n ana | fit |1.5\nben|fit|25.008333333333\n",
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(read, text):
    assert [job[:3] for job in read(text).jobs] == [(("ana",), "fit", 90), (("ben",), "fit", 1500.5)]


def test_columns_can_be_named_joined_and_filtered(read):
    text = "Wer;Resource;Schritt;Teil;Zeit;Gut;Art\nana;M1;fit;gear;30;10;D\nana;M1;fit;gear;5;0;S\n"
    columns = {"agent": ["wer"], "type": ["Schritt", "Teil"], "duration": ["Zeit"], "quantity": ["Gut"]}
    (job,) = read(text, columns=columns, unit="min", where={"Art": ["d"]}).jobs
    assert job[:4] == (("ana",), "fit / gear", 1800, 10)


def test_a_workbook_is_read_from_the_sheet_that_holds_the_log(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported on Monday"])
    sheet = book.create_sheet("Data")
    sheet.append(["agent", "type", "duration", "end"])
    sheet.append([4711, "fit", timedelta(minutes=20), datetime(2027, 1, 4, 8)])
    book.save(tmp_path / "log.xlsx")
    (job,) = read_log(tmp_path / "log.xlsx").jobs
    assert (job.crew, job.worked, job.time) == (("4711",), 1200, instant(2027, 1, 4, 8))


def test_the_order_of_day_and_month_comes_from_the_column_or_an_option(read):
    text = "agent,type,seconds,end\nana,fit,5,01/02/2027 08:00\n"
    assert read(text + "ana,fit,5,01/13/2027 08:00\n").jobs[0].time == instant(2027, 1, 2, 8)
    assert read(text, day_first=True).jobs[0].time == instant(2027, 2, 1, 8)
    with pytest.raises(InputError, match=r"row 2, column D.*--day-first"):
        read(text)


def test_a_night_shift_with_its_date_in_another_column(read):
    (job,) = read("date,agent,type,start,end\n2027-01-04,ana,fit,23:30,00:15\n").jobs
    assert (job.worked, job.time) == (45 * 60, instant(2027, 1, 5, 0, 15))


def test_a_night_shift_keeps_its_length_when_the_clocks_change(read):
    text = "date,agent,type,start,end\n2027-03-27,ana,fit,23:00,04:00\n2027-03-28,ana,fit,23:30,00:15\n"
    assert [job.worked / 60 for job in read(text, time_zone="Europe/London").jobs] == [240, 45]


def test_a_wards_own_headers_and_slips_of_case(read, caplog):
    rows = ["ana;wash;07:00;07:20", "Ana;Wash;08:00;08:20", "Ana + Ben;Wash;09:00;09:20"]
    log = read("\n".join(["Date;Staff ID;Task;Start;Finish", *(f"13/02/2027;{row}" for row in rows)]))
    assert [job[:3] for job in log.jobs] == [(("Ana",), "Wash", 1200)] * 2 + [(("Ana", "Ben"), "Wash", 1200)]
    assert 'read the type "wash" as "Wash"' in caplog.text


def test_standards_kinds_crews_and_families(read):
    log = read(
        "agent,type,minutes,qty,standard (min),unit standard (s),kind,family\n"
        "arm,fit,9,4,5,30,robot,metal\nana + arm,fit,9,,,,,\n"
    )
    assert [(job.crew, job.standard, job.robots) for job in log.jobs] == [
        (("arm",), 420, ("arm",)),
        (("ana", "arm"), None, ("arm",)),
    ]
    assert log.families == {"fit": "metal"}


def bookings(*rows):
    def at(minute):
        return datetime(2027, 1, 4, 8) + timedelta(minutes=minute)

    lines = [f"{task},{agent},fit,{at(start)},{at(end)},{status}" for task, agent, start, end, status in rows]
    return "\n".join(["task id,agent,type,start,end,status", *lines])


def test_a_tasks_bookings_become_the_time_really_worked(read):
    spans = (0, 30, ""), (20, 40, ""), (40, 60, "blocked"), (60, 70, "")
    log = read(bookings(*(("A", "ana", *span) for span in spans)))
    assert [(job.worked, job.doubt) for job in log.jobs] == [(50 * 60, None)]
    assert log.rows == [[2, 3, 4, 5]]


def test_crews_handovers_and_jobs_booked_together(read):
    rows = [("A", "ana", 0, 30), ("A", "ben", 2, 30), ("B", "ana", 30, 60), ("B", "ben", 60, 90)]
    rows += [("C", "cleo", 0, 60), ("D", "cleo", 1, 60), ("E", "cleo", 59, 80)]
    jobs = read(bookings(*((*row, "") for row in rows))).jobs
    assert (jobs[0].crew, jobs[0].worked) == (("ana", "ben"), 1800)
    assert [job.doubt for job in jobs] == [None, Doubt.HANDED_OVER, Doubt.TOGETHER, Doubt.TOGETHER, None]


def test_rows_with_one_timestamp_in_either_order_and_one_resent(read):
    header, one, other = (
        "agent,type,minutes,end",
        "ana,fit,10,2027-01-04 08:25",
        "ana,fit,15,2027-01-04 08:25",
    )
    logs = [read("\n".join([header, *rows])) for rows in ([one, other], [other, one, other])]
    first, second = (fit(log)[0].outlook("ana", "fit") for log in logs)
    assert first.jobs == 2 and first.estimate() == second.estimate()
    assert logs[1].jobs[2].doubt is Doubt.REPEAT


def test_equal_rows_with_no_time_of_day_are_separate_jobs_in_the_files_order(read):
    jobs = read("date,agent,type,minutes\n" + "2027-01-04,ana,fit,10\n" * 3).jobs
    assert not any(job.flaw() for job in jobs)
    assert jobs[0].time < jobs[1].time < jobs[2].time


def test_incomplete_rows_are_set_aside(read):
    jobs = read("agent,type,seconds\n,fit,5\nana,fit,\nana,fit,0\nTotal,,5\n").jobs
    assert [job.flaw() for job in jobs] == [Doubt.NO_CREW, Doubt.NO_TIME, Doubt.NO_TIME, Doubt.NO_TYPE]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is empty"),
        ("agent,type,seconds\n", {}, "no rows"),
        ("who,type,seconds\nana,fit,5\n", {}, r'--column agent=HEADER.*\n.*columns are "who", "type"'),
        ("agent,type,duration\nana,fit,5\n", {}, "row 2, column C.*--unit"),
        ("agent,type,duration\nana,fit,5\nana,fit,6\n", {}, r"C \(duration\).*--unit\n.*1 more cells"),
        ("agent,type,seconds\nana,fit,soon\n", {}, "row 2, column C.*soon"),
        ("agent,type,seconds\nana,fit,1,5\n", {}, "past the last header"),
        ("agent,type,Zeit\nana,fit,5\n", {"columns": {"duration": ["Ziet"]}}, 'did you mean "Zeit"'),
        ("agent,type,seconds\nana,fit,5\n", {"columns": {"pace": ["seconds"]}}, "not a field"),
        ("agent,type,seconds\nana,fit,5\n", {"where": {"type": ["weld"]}}, "no row matches"),
        ("agent,type,seconds\n" + "ana,fit,x\n" * 500, {}, "480 more cells"),
    ],
)
def test_a_bad_log_gets_its_cause(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)
