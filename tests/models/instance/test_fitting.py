"""Calendar fitting agrees with counting second by second, in Python and compiled."""

from collections import namedtuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

from cotakt_models.instance import ALWAYS, NEVER, fitting, tables
from cotakt_models.timing.windows import merged

Tables = namedtuple("Tables", "calendars windows agents")
LAST_EDGE, HORIZON = 40, 100

edges = st.lists(st.integers(1, LAST_EDGE), unique=True, max_size=12).map(sorted)
numbers = st.lists(st.integers(0, 3), max_size=3).map(lambda each: np.array(each, tables.INDEX))
times, lengths = st.integers(0, LAST_EDGE + 2), st.integers(0, 12)


def instance_of(edge_lists):
    """An odd number of edges leaves the last window open for good. Agent n has calendar n."""
    windows = [(-NEVER, NEVER)]
    ranges = [(0, 1)]
    for each in edge_lists:
        ranges.append(tables.append_rows(windows, merged(zip(each[::2], [*each[1::2], NEVER], strict=False))))
    agents = np.zeros(len(ranges), tables.AGENT)
    agents["calendar"] = np.arange(len(ranges))
    return Tables(np.array(ranges, tables.CALENDAR), np.array(windows, tables.WINDOW), agents)


def open_seconds(instance, calendars, start):
    lists = [instance.windows[slice(*instance.calendars.item(each))].tolist() for each in calendars]
    return [t for t in range(start, HORIZON) if all(any(a <= t < b for a, b in each) for each in lists)]


def counted_fit(instance, crew, permits, ready, work, pausable):
    at_work, permitted = open_seconds(instance, crew, ready), set(open_seconds(instance, permits, ready))
    for index, start in enumerate(at_work[: max(0, len(at_work) - work + 1)]):
        end = at_work[index + work - 1] + 1 if work else start
        if permitted >= {start, *range(start, end)} and (pausable or end == start + work):
            return start, end
    return NEVER, NEVER


def answers(instance, crew, permits, time, work, pausable):
    return (
        fitting.common_window(instance, crew, time),
        fitting.working_time(instance, crew, time, time + work),
        fitting.end_with_pauses(instance, crew, time, work),
        fitting.earliest_fit(instance, crew, permits, time, work, pausable),
        fitting.setup_end(instance, 1, time, 3, work),
    )


@pytest.mark.parametrize("answer", [answers, njit(answers)], ids=["python", "compiled"])
@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.tuples(edges, edges, edges).map(instance_of), numbers, numbers, times, lengths, st.booleans())
def test_fitting_agrees_with_counting_seconds(answer, instance, crew, permits, time, work, pausable):
    def counted_end(calendars):
        seconds = [time - 1, *open_seconds(instance, calendars, time)]
        return seconds[work] + 1 if work < len(seconds) else NEVER + 1

    (opens, closes), worked, end, fit, set_up = answer(instance, crew, permits, time, work, pausable)
    seconds = open_seconds(instance, crew, time)
    assert max(opens, time) == next(iter(seconds), NEVER)
    assert closes == next((t + 1 for t in seconds if t + 1 not in [*seconds, HORIZON]), NEVER)
    assert worked == sum(t < time + work for t in seconds)
    assert end == counted_end(crew)
    assert fit == counted_fit(instance, crew, permits, time, work, pausable)
    assert set_up == min(NEVER, max(time + 3 + work, counted_end([1])))


def test_working_time_before_the_start_counts_towards_a_changeover():
    instance = instance_of([[10, 20]])
    instance.agents["idled"] = 4
    assert fitting.setup_end(instance, 1, -6, 0, 7) == 13
    assert fitting.setup_end(instance, 1, -6, 0, 4) == -2
    assert fitting.setup_end(instance, ALWAYS, -6, 2, 7) == 3
