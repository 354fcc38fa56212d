from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cotakt.v1 import Event
from cotakt_models.errors import InputError
from cotakt_scheduler import formats
from cotakt_scheduler.formats.documents.files import read_messages
from cotakt_scheduler.formats.literals.dates import DateOrder, parse_date
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.logs.reader import read_log


def column(*texts, day_first=None):
    order = DateOrder(lambda: texts, day_first)
    return [parse_date(text, order).isoformat() for text in texts]


def folder(path, start, releases, settings=""):
    (path / "settings.csv").write_text(f"setting,value\nstart,{start}\n{settings}")
    rows = [f"t{index},5 min,{release}\n" for index, release in enumerate(releases)]
    (path / "tasks.csv").write_text("id,duration,release\n" + "".join(rows))
    problem = formats.read_problem(path)
    stamps = [problem.start_time, *(task.release_time for task in problem.tasks)]
    return [stamp.ToJsonString()[:10] for stamp in stamps]


@pytest.mark.parametrize(
    ("texts", "first"),
    [
        (("05/06/2020", "17/07/2020"), "2020-06-05"),
        (("05/06/2020", "07/17/2020"), "2020-05-06"),
        (("1/3/22", "1/13/22"), "2022-01-03"),
        (("Tue 05.06.18", "17.07.18"), "2018-06-05"),
        (("05-06-20", "17-07-20"), "2020-06-05"),
        (("3-Jan-22",), "2022-01-03"),
        (("12/31/99",), "2099-12-31"),
    ],
)
def test_one_date_settles_the_others(texts, first):
    assert column(*texts)[0] == first


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (("05/06/2020", "17/07/2020", "07/18/2020"), '"17/07/2020" is day first and "07/18/2020" is month'),
        (("05/06/2020", "17.07.2020"), "swapped"),
        (("05/06/2020", "31/31/2020"), "swapped"),
        (("27/03/14", "27/03/15"), "begin or end with its year"),
        (("1/3/222",), "not a date"),
    ],
)
def test_dates_that_stay_unclear_are_refused(texts, cause):
    with pytest.raises(ValueError, match=cause):
        column(*texts)


def test_a_date_against_the_given_order_is_refused():
    with pytest.raises(ValueError, match="is not month first"):
        column("05/06/2020", "17/07/2020", day_first=False)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.dates(date(2024, 1, 1), date(2025, 12, 31)), min_size=1, max_size=6),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%d-%m-%y"]),
)
def test_a_column_is_read_rightly_or_refused(days, spelling):
    try:
        found = column(*(day.strftime(spelling) for day in days))
    except ValueError:
        assert spelling.endswith("y") or all(day.day <= 12 for day in days)
    else:
        assert found == [day.isoformat() for day in days]


def test_a_date_in_one_table_settles_another(tmp_path):
    found = folder(tmp_path, "01/06/2020 06:00", ["05/06/2020", "17/07/2020"])
    assert found == ["2020-06-01", "2020-06-05", "2020-07-17"]
    assert folder(tmp_path, "05/13/2020", ["06/05/2020"]) == ["2020-05-13", "2020-06-05"]


def test_a_column_counts_before_the_rest_of_the_file(tmp_path):
    assert folder(tmp_path, "05/13/2020", ["05/06/2020", "17/07/2020"])[1] == "2020-06-05"


def test_the_order_is_a_setting(tmp_path):
    with pytest.raises(InputError, match=r'row 2, column C.*swapped.*"date order" in Settings'):
        folder(tmp_path, "2020-01-01", ["05/06/2020"])
    found = folder(tmp_path, "1/2/20", ["05/06/2020"], "date order,Month first")
    assert found == ["2020-01-02", "2020-05-06"]


def test_a_yaml_problem_is_settled_as_a_whole(tmp_path):
    (path := tmp_path / "p.yaml").write_text(
        "name: 01/20/2020\nstartTime: 05/06/2020 06:00\n"
        "shiftPatterns: [{id: s, daysOff: [17/07/2020, 01/08/2020], "
        "shifts: [{days: [mon], start: 6:00, end: 14:00}]}]"
    )
    problem = formats.read_problem(path)
    assert problem.start_time.ToJsonString() == "2020-06-05T06:00:00Z"
    assert problem.shift_patterns[0].days_off == ["2020-07-17", "2020-08-01"]


def test_one_event_settles_the_others(tmp_path):
    (path := tmp_path / "e.yaml").write_text("- {id: a, time: 1/3/22 7:05}\n- {id: b, time: 1/13/22 7:05}")
    assert read_messages(path, Event, UTC)[0].time.ToJsonString() == "2022-01-03T07:05:00Z"


@pytest.mark.parametrize(
    ("more", "options"),
    [
        ("", LogOptions(day_first=False)),
        ("ben,fit,1/13/22 7:05,1/13/22 7:35,", LogOptions(where={"agent": ["ana"]})),
        ("ben,fit,1/4/22 7:05,1/4/22 7:35,1/13/2022", LogOptions()),
    ],
)
def test_a_log_is_settled_by_an_option_or_by_cells_that_are_not_read(tmp_path, more, options):
    (path := tmp_path / "log.csv").write_text(
        f"agent,type,start,end,billed\nana,fit,1/3/22 7:05,1/3/22 7:35,\n{more}"
    )
    job = read_log(path, options).jobs[0]
    assert (job.worked, job.time) == (1800, datetime(2022, 1, 3, 7, 35, tzinfo=UTC).timestamp())
