import subprocess
import sys
from itertools import product

from hypothesis import given

from cotakt_models.timing import SiteTiming
from cotakt_scheduler.checker.timing import Timing
from tests.support.strategies import examples, small_problems


@examples(60)
@given(small_problems())
def test_the_timing_agrees_with_the_checker(problem):
    timing, expected = SiteTiming(problem), Timing(problem)
    locations = ["", *(location.id for location in problem.locations)]
    types = {task.type for task in problem.tasks}
    for agent in problem.agents:
        assert timing.working_windows(agent) == expected.working_windows(agent.id)
        assert timing.shift_starts(agent) == expected.shift_starts(agent.id)
        for pair in product(locations, repeat=2):
            assert timing.travel(agent, *pair) == expected.travel(agent.id, *pair)
        for pair in product(types, repeat=2):
            assert timing.changeover(agent, *pair) == expected.changeover(agent.id, *pair)


def test_the_timing_loads_no_numerical_library():
    code = "import sys, cotakt_models.timing; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
