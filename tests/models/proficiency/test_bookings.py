import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cotakt_models.proficiency import Observation
from cotakt_models.proficiency.bookings import MUCH_LONGER, SHARED, Bookings, booked_as_one


@pytest.mark.parametrize(
    ("spans", "together"),
    [
        ({"A": (0, 80), "B": (0, 80)}, "AB"),
        ({"A": (0, 60), "B": (20, 80)}, "AB"),
        ({"A": (0, 42), "B": (40, 80)}, ""),  # The next job is booked a little early.
        ({"A": (0, 100), "B": (10, 30), "C": (50, 70)}, "A"),  # It was put by for two short ones.
        ({"A": (0, 1020), "B": (20, 40), "C": (40, 60)}, ""),  # A forgotten clock-out.
        ({"A": (0, 70), "B": (0, math.inf)}, "A"),
        ({"A": (900, 940), "B": (0, math.inf)}, ""),
    ],
)
def test_jobs_that_were_open_at_once_are_found(spans, together):
    assert Bookings().update({job: [("ana", span)] for job, span in spans.items()}) == set(together)


span = st.builds(
    lambda start, length: (start, start + length),
    st.integers(0, 300),
    st.sampled_from([1, 15, 17, 60, 900, math.inf]),
)
change = st.dictionaries(st.sampled_from("ABCDEF"), st.dictionaries(st.sampled_from("xy"), span), max_size=3)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(change, max_size=8))
def test_changes_in_any_order_give_what_comparing_all_pairs_does(changes):
    def overlap(own, other):
        length = (own[1] if other[1] == math.inf else other[1]) - other[0]
        return max(0, min(own[1], other[1]) - max(own[0], other[0])) * (
            length < MUCH_LONGER * (own[1] - own[0])
        )

    bookings, jobs, flagged = Bookings(), {}, set()
    for each in changes:
        jobs |= each
        flagged ^= bookings.update({job: list(own.items()) for job, own in each.items()})
    assert (
        flagged
        == bookings.together
        == {
            job
            for job, own in jobs.items()
            for agent, (start, end) in own.items()
            if all(last < math.inf for _, last in own.values())
            and sum(overlap((start, end), o[agent]) for j, o in jobs.items() if j != job and agent in o)
            > SHARED * (end - start)
        }
    )


def test_a_job_that_names_an_agent_twice_is_not_booked_with_itself():
    job = Observation(("ana", "ana"), "weld", 60, time=1000)
    assert booked_as_one([job]) == []
    assert booked_as_one([job, job._replace(crew=("ana",))]) == [0, 1]
