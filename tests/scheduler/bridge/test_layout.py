import random
from itertools import pairwise, permutations

import pytest

from cotakt.v1 import Agent, Problem
from cotakt_scheduler.bridge.layout import Layout


@pytest.mark.parametrize("seed", range(20))
def test_a_path_is_as_long_as_the_way_that_the_plan_is_timed_on(seed):
    draw, problem = random.Random(seed), Problem(routes_only=seed % 2)
    names = [f"p{index}" for index in range(9)]
    for name in names:
        problem.locations.add(id=name, x=draw.randrange(4), y=draw.randrange(4), floor=draw.choice("ab"))
    pairs = [pair for pair in permutations(names, 2) if pair[0] < pair[1]]
    for origin, destination in draw.sample(pairs, 9):
        kind = draw.choice([0, 0, Agent.HUMAN])
        problem.routes.add(origin=origin, destination=destination, one_way=draw.random() < 0.3, kind=kind)
    problem.lifts.add(stops=draw.sample(names, 3), duration={"seconds": 5})
    layout = Layout(problem, Agent.ROBOT, None)
    for origin, destination in permutations(names, 2):
        way, path = layout.between(origin, destination), layout.path(origin, destination)
        assert (way is None) == (path is None)
        if way and len(path) > 1:
            legs = (
                min(leg.distance + leg.delay for end, leg in layout._legs(one) if end == other)
                for one, other in pairwise([origin, *path])
            )
            assert sum(legs) == pytest.approx(way.distance + way.delay) and path[-1] == destination
