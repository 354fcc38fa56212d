import numpy as np
import pytest

from cotakt_scheduler.simulation.fleet.episodes import play
from cotakt_scheduler.simulation.fleet.policies import POLICIES, fallback
from cotakt_sim.fleet.scenarios import Radio, Scenario
from cotakt_sim.fleet.world import FleetWorld
from tests.support.fleet import line


def test_the_planner_does_not_send_the_nearest_where_that_strands_another_job():
    jobs = [(0, 2, ["carrier"], 30), (0, 3, ["carrier"], 30)]
    world = line([0, 21, 12, 51], [("carrier", 0), ("carrier", 1)], jobs)
    play(world, fallback("central"))
    assert world.state.ends.tolist() == [[4 + 30, 10 + 30]]


def test_the_planner_does_the_short_job_first():
    world = line([0, 3, -3], [("carrier", 0)], [(0, 1, ["carrier"], 30), (0, 2, ["carrier"], 2)])
    play(world, fallback("central"))
    assert world.state.ends.tolist() == [[35, 3]]


def test_in_the_auction_the_lower_bid_wins_and_the_loser_turns_away():
    agents = [("carrier", 0), ("carrier", 1), ("scout", 2)]
    world = line([-50, 21, 0], agents, [(0, 2, ["carrier"], 5)], radio=Radio(range=99, loss=0))
    auction = fallback("auction")(world)
    for _ in range(4):
        world.step(auction.act(world.perceive()))
    assert auction.memory.target.tolist() == [-1, 2, -1]


@pytest.mark.parametrize("name", ["central", "auction", "nearest", "fleet"])
def test_a_shift_plays_the_same_alone_and_among_others(name):
    scenario = Scenario("hospital", seconds=100)
    alone, among = (play(FleetWorld.generate(scenario, seeds), fallback(name)) for seeds in ([7], [3, 7]))
    assert (alone.completion_seconds[0], alone.bytes[0]) == (among.completion_seconds[1], among.bytes[1])


def test_knowing_more_finishes_jobs_sooner():
    def mean(name):
        outcome = play(FleetWorld.generate(Scenario(seconds=400), range(8)), fallback(name))
        return outcome.completion_seconds.mean()

    central, auction, fleet, nearest = map(mean, ["central", "auction", "fleet", "nearest"])
    assert central < min(auction, fleet) and max(auction, fleet) < min(1.3 * central, nearest)


def test_a_fallback_works_only_in_the_outage_and_beats_standing_still():
    scenario = Scenario(seconds=400, outages=((100, 300),))
    outcomes = {
        name: play(FleetWorld.generate(scenario, range(4)), fallback(name)) for name in ("halt", "fleet")
    }
    assert outcomes["fleet"].completion_seconds.mean() < 0.7 * outcomes["halt"].completion_seconds.mean()
    assert not any(outcome.unfinished.any() for outcome in outcomes.values())
    connected = [
        play(FleetWorld.generate(Scenario(seconds=100, outages=()), [1]), fallback(name)) for name in POLICIES
    ]
    assert all(np.array_equal(each, connected[0]) and each.bytes == 0 for each in connected)
