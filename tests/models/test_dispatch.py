"""The pieces that the list schedulers share, against counting second by second."""

from hypothesis import given
from hypothesis import strategies as st

from cotakt.v1 import Mode, Problem
from cotakt_models.dispatch import ResourceBookings, Tail
from cotakt_models.timing.windows import FOREVER, earliest_fit, merged
from tests.support.strategies import examples

TIMES = st.integers(0, 30)
CALENDARS = st.lists(st.lists(st.tuples(TIMES, TIMES), max_size=6).map(merged), min_size=1, max_size=3)


@examples(200)
@given(CALENDARS, TIMES, st.integers(1, 8), st.booleans())
def test_work_fits_into_the_first_seconds_that_all_calendars_share(calendars, ready, work, pausable):
    shared = [at for at in range(ready, 30) if all(any(a <= at < b for a, b in own) for own in calendars)]
    spans = [(first, last + 1) for first, last in zip(shared, shared[work - 1 :], strict=False)]
    fitting = [(start, end) for start, end in spans if pausable or end - start == work]
    assert earliest_fit(calendars, ready, work, pausable) == min(fitting, default=(FOREVER, FOREVER))


@examples(100)
@given(st.lists(st.tuples(TIMES, st.integers(1, 3)), max_size=8), st.integers(1, 3), TIMES)
def test_a_resource_has_room_once_enough_bookings_have_ended(booked, wanted, ready):
    bookings = ResourceBookings(Problem(resources=[{"id": "oven", "capacity": 3}]))
    for end, amount in booked:
        bookings.book(Mode(resources={"oven": amount}), end)
    free = [at for at in range(ready, 31) if wanted + sum(held for end, held in booked if end > at) <= 3]
    assert bookings.room_from(Mode(resources={"oven": wanted}), ready) == free[0]


def test_a_tail_takes_the_most_urgent_of_its_followers():
    tail = Tail(length=10, due=500, weight=1)
    tail.add_follower(Tail(length=20, due=100, weight=1), gap=5, gap_is_work=True)
    tail.add_follower(Tail(length=22, due=400, weight=3), gap=50, gap_is_work=False)
    assert (tail.due, tail.latest_start, tail.work_left, tail.weight) == (100, 65, 35, 3)
