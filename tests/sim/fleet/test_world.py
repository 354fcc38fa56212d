import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from cotakt_models.fleet.percepts import DURATION, HELD, WAITING, FleetAction
from cotakt_sim.fleet.environment import FleetEnvironment
from cotakt_sim.fleet.scenarios import LAYOUTS, Radio, Scenario, generate_shift
from tests.support.fleet import drive, line


def test_a_job_takes_the_trip_and_the_work():
    world = line([0, 30], [("carrier", 0)], [(0, 1, ["carrier"], 5)])
    drive(world, [1], 15)  # 30 m at 1.5 m/s, then 10 s.
    assert world.is_finished
    assert world.outcome().completion_seconds == [30]


def test_a_job_waits_for_all_of_its_crew_and_takes_no_other_kind():
    world = line([0, 20], [("carrier", 1), ("person", 1), ("arm", 0)], [(0, 1, ["carrier", "arm"], 1)])
    drive(world, [1, 1, -1], 30)
    assert world.outcome().unfinished == [1]
    drive(world, [1, 1, 1], 11)
    assert world.state.busy_until.tolist() == [[41, 0, 41]]


def test_a_job_is_taken_once_and_a_place_serves_one_at_a_time():
    world = line([0], [("carrier", 0)] * 3, [(0, 0, ["carrier"], 5)] * 2)
    drive(world, [0, 0, 0], 1)
    assert (world.state.busy_until > 0).sum() == 1
    assert world.perceive().sightings[2, 0, [HELD, WAITING.start + 1]].tolist() == [8, 1]
    drive(world, [0, 0, 0], 20)
    assert world.state.ends.tolist() == [[5, 10]]


def test_each_kind_sees_as_far_as_its_sensors_reach():
    jobs = [(0, place, ["person"], 5) for place in (1, 2, 3)] + [(9, 0, ["person"], 5)]
    percept = line([0, 9, 30, 40], [("scout", 0), ("carrier", 0), ("arm", 0)], jobs).perceive()
    assert percept.seen.sum(axis=1).tolist() == [3, 2, 1]
    assert (percept.sightings[..., DURATION] > 0).tolist() == [[0, 1, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]


def talk(world, length=2):
    world.step(FleetAction(np.full(3, -1), np.full((3, 30), 7, np.uint8), np.array([length, 0, 0])))
    return world.perceive().inbox


def three_in_a_row(**radio):
    return line([0, 50, 70], [("arm", 0), ("arm", 1), ("arm", 2)], [], radio=Radio(**radio), seconds=9999)


def test_the_radio_has_a_range_a_delay_and_a_budget():
    world = three_in_a_row(loss=0, delay=5, byte_budget=4)
    first, second, third = talk(world), talk(world, 0), talk(world, 0)
    assert (len(first.listener), len(second.listener), third.listener.tolist()) == (0, 0, [1])
    assert third.data.tolist() == [[7, 7, 0, 0]]
    assert world.outcome().bytes == [4]
    with pytest.raises(ValueError, match="budget of 4"):
        talk(world, 5)


def test_the_radio_loses_its_share():
    world = three_in_a_row(loss=0.3)
    assert 650 < sum(len(talk(world).listener) for _ in range(1000)) < 750


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("agents", [4, 6, 30])
def test_every_drawn_job_has_a_crew_in_the_team(layout, agents):
    shift = generate_shift(Scenario(layout, agents), 3)
    assert len(shift.needs) > 2 * agents
    assert (shift.needs <= np.bincount(shift.kinds)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_environment_passes_the_pettingzoo_tests(layout):
    parallel_api_test(FleetEnvironment(Scenario(layout, seconds=60)), num_cycles=640)
    parallel_seed_test(lambda: FleetEnvironment(Scenario(layout, seconds=60)), num_cycles=20)


def test_the_rewards_add_up_to_the_completion_times():
    environment, total = FleetEnvironment(Scenario(seconds=120)), 0
    environment.reset(seed=5)
    for tick in range(150):
        action = {"target": tick // 20, "message": np.ones(24, np.uint8), "length": 3}
        observations, rewards, *_ = environment.step(dict.fromkeys(environment.agents, action))
        total += rewards["scout_1"]
    assert all(environment.observation_space(name).contains(each) for name, each in observations.items())
    assert observations["scout_1"]["lengths"].max() == 3
    outcome = environment.world.outcome()
    assert -total == pytest.approx(outcome.completion_seconds[0] * outcome.jobs[0]) and total < 0
