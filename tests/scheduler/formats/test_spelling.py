from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cotakt_scheduler.formats.literals.durations import parse_duration
from cotakt_scheduler.formats.literals.instants import parse_instant, parse_time_of_day
from cotakt_scheduler.formats.literals.numbers import parse_number

BERLIN = ZoneInfo("Europe/Berlin")
NANOS = 10**9


@pytest.mark.parametrize(
    "text",
    ["90 min", "1.5 h", "1,5h", "1 h 30 min", "1h30", "1:30", "01:30:00", "PT1H30M", "5400s", "90 Mins."],
)
def test_durations(text):
    assert parse_duration(text, ".") == 5400 * NANOS


@pytest.mark.parametrize(
    "text", ["15", "1:75", "1 month", "P1M", "10-15 min", "5 min 5 min", "1,500 h", "1 h 5 x"]
)
def test_an_unclear_duration_is_refused(text):
    with pytest.raises(ValueError, match="write"):
        parse_duration(text, ".")


@pytest.mark.parametrize(
    "text",
    [
        *("2027-01-13 18:00", "2027-01-13T17:00:00Z", "2027-01-13 12:00-05:00", "2027/1/13 6 pm"),
        *("13.01.2027 18:00", "1/13/2027 6:00 PM", "Wed, 13 Jan 2027 18:00", "January 13th, 2027 at 18:00"),
    ],
)
def test_instants(text):
    assert parse_instant(text, BERLIN) == datetime(2027, 1, 13, 18, tzinfo=BERLIN).timestamp() * NANOS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2027 06:00", "2027-01-02 or 2027-02-01"),
        ("1.2.2027", "swapped"),
        ("27-01-13 06:00", "four digits"),
        ("2027-02-30", "not a date"),
        ("2027-01-13 25:00", "no clock"),
        ("2027-01-13 06:00 CET", "not a date"),
        ("2027-03-28 02:30", "skip"),
        ("2027-10-31 02:30", r'"2027-10-31 02:30:00\+02:00" or "2027-10-31 02:30:00\+01:00"'),
    ],
)
def test_an_unclear_instant_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_instant(text, BERLIN)


@pytest.mark.parametrize(("text", "clock"), [("6:00", "06:00"), ("12 am", "00:00"), ("24:00:00", "24:00")])
def test_times_of_day(text, clock):
    assert parse_time_of_day(text) == clock


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [("1,5", ".", "1.5"), ("1.234,5", None, "1234.5"), ("1 234", None, "1234"), ("1,234", ",", "1.234")],
)
def test_numbers(text, mark, number):
    assert parse_number(text, mark) == Decimal(number)


@pytest.mark.parametrize(("text", "mark"), [("1,234", "."), ("1.234", ","), ("1.234", None)])
def test_a_number_that_may_be_in_thousands_is_refused(text, mark):
    with pytest.raises(ValueError, match="could be 1234"):
        parse_number(text, mark)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from([*"019-:., +ehtz", "min", "9999-12-31", "0001", "24:00", "jan", "\u0663"])))
def test_any_text_gives_a_value_or_a_cause_with_a_next_step(parts):
    for parse, setting in [(parse_duration, "."), (parse_instant, BERLIN), (parse_number, None)]:
        try:
            parse("".join(parts), setting)
        except ValueError as error:
            assert "; " in str(error)
