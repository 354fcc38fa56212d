from hypothesis import given
from hypothesis import strategies as st

from cotakt.v1 import Assignment, Rule, Schedule
from cotakt_scheduler.checker import check
from tests.support.builder import START
from tests.support.strategies import examples, small_problems

NOW = int(START.timestamp())
times = st.none() | st.fixed_dictionaries(
    {
        "seconds": st.integers(NOW - 9, NOW + 9)
        | st.sampled_from([-(2**63), -62_135_596_800, 0, 253_402_300_799, 2**63 - 1]),
        "nanos": st.sampled_from([0, 0, 0, 0, 0, -1, 10**9]),
    }
)
assignments = st.builds(
    Assignment,
    task=st.sampled_from(["t0", "t1", "t2", "s0", ""]),
    mode=st.sampled_from([0, 0, 0, 1, -1]),
    agents=st.lists(st.sampled_from(["a0", "a0", "a1", "nobody"]), max_size=2),
    start_time=times,
    end_time=times,
)


@examples(150)
@given(small_problems(), st.lists(assignments, max_size=5))
def test_any_schedule_gets_a_verdict(shop, given_assignments):
    verdict = check(shop, Schedule(status=Schedule.FEASIBLE, assignments=given_assignments))
    missing = {task.id for task in shop.tasks} - {assignment.task for assignment in given_assignments}
    assert {v.tasks[0] for v in verdict.violations if v.rule == Rule.RULE_PLACEMENT} == missing
    assert 0 <= verdict.cost < float("inf")
    # An excess that is out of range could not be written as JSON.
    assert all(violation.excess.ToJsonString()[0] != "-" for violation in verdict.violations)
