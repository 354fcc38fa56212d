import numpy as np
import pytest
from pettingzoo.test import parallel_api_test

from cotakt import v1
from cotakt_models.fleet.auction import Auction
from cotakt_sim.fleet.environment import FleetEnvironment
from cotakt_sim.fleet.market import Market, Shift
from cotakt_sim.fleet.radio import Radio, Transmitter
from cotakt_sim.fleet.scenarios import Scenario
from cotakt_sim.fleet.sites import generated_site
from cotakt_sim.scenarios.validation import scenario_faults
from tests.support.fleet import corridor, delivery, robot, with_jobs


def two_ends():
    """The nearest robot cannot tow. One that can is 100 m away, and needs 130 s, of which 30 are late."""
    site = corridor(robot("arm", 0, skills=["lift"]), robot("tug", 10))
    return v1.Scenario(site=with_jobs(site, [delivery("a", 0, 1, release=50, due=150)]))


@pytest.mark.parametrize("layout", ["factory", "hospital"])
@pytest.mark.parametrize("robots", [4, 30, 72])
def test_made_up_sites_are_valid_and_differ_by_seed(layout, robots):
    one, other = (generated_site(layout, robots, 600, 1, seed) for seed in (1, 2))
    assert scenario_faults(one) == scenario_faults(other) == []
    assert one == generated_site(layout, robots, 600, 1, 1)
    assert (
        one.site.locations != other.site.locations and one.site.agents[0].speed != other.site.agents[0].speed
    )


def test_the_market_charges_the_sites_objective_and_keeps_to_the_radios_range():
    def cost(metres):
        return Market(Shift(two_ends(), 0, Radio(range=metres, loss=0)), lambda _: Auction()).play().cost

    assert cost(100) == 130 + 30
    assert cost(99) > 3600


def test_a_transmitter_keeps_to_its_budget():
    transmitter = Transmitter(Radio(byte_budget=24))
    times = [transmitter.send(100, 60) for _ in range(9)]
    assert times == [100, 100, 100, 100, 100, 105, 110, None, None]
    for now in range(101, 1100):
        transmitter.send(now, 60)
    assert transmitter.bytes == pytest.approx(12 * 1000, abs=12 * 35)
    assert Transmitter(Radio(byte_budget=0)).send(0, 1) is None


def test_the_environment_keeps_to_pettingzoos_interface():
    parallel_api_test(FleetEnvironment(Scenario("hospital", seconds=300)), num_cycles=50)


def test_the_environments_rewards_add_up_to_the_cost_and_follow_the_bids():
    site = with_jobs(corridor(robot("near", 0), robot("far", 5)), [delivery("a", 0, 1)])
    env = FleetEnvironment(v1.Scenario(site=site, fleet={"radio": {"loss": 0}}))
    for markup, cost in (0, 30), (5, 80):
        observations, _ = env.reset(seed=0)
        assert all(env.observation_space(name).contains(each) for name, each in observations.items())
        _, rewards, ended, *_ = env.step({"robot_0": np.array([markup]), "robot_1": np.zeros(1)})
        assert rewards == {"robot_0": -cost, "robot_1": -cost} and all(ended.values()) and not env.agents
