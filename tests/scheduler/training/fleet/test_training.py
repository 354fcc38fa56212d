import dataclasses
import itertools
from pathlib import Path

import numpy as np
import pytest
import torch

from cotakt.v1 import Scenario
from cotakt_models.errors import InputError
from cotakt_models.fleet import weights
from cotakt_scheduler.training.fleet import run
from cotakt_scheduler.training.fleet.decisions import exploring, following
from cotakt_scheduler.training.fleet.dispatch_log import read_dispatch_log
from cotakt_scheduler.training.fleet.learner import Batch, Learner, first_layers
from cotakt_scheduler.training.fleet.settings import FleetSettings
from cotakt_scheduler.training.fleet.sources import OwnSite, planned
from tests.support.fleet import corridor, delivery, robot, with_jobs

SMALL = FleetSettings(
    rounds=3, demonstrations=2, moves=200, imitation_steps=5, shifts=1, plays=2, validation_shifts=1
)
HEADER = "job,place,x,y,appeared,duration,agent,kind"


def site():
    jobs = [delivery(f"j{n}", n * 7 % 5, n * 3 % 5 + 1, release=25 * n) for n in range(15)]
    return OwnSite(
        Scenario(site=with_jobs(corridor(robot("a"), robot("b", 3), robot("c", 5, speed=2)), jobs))
    )


def log(tmp_path, rows, header=HEADER):
    (path := tmp_path / "log.csv").write_text("\n".join([header, *rows]))
    return path


def test_training_and_robots_find_the_same_costs_and_gradients_reach_the_messages():
    layers, rng = weights.shipped(), np.random.default_rng(0)
    decisions = exploring(1, rng).run(site().shift("any"), layers, radio=True).decisions
    learner, batch = Learner(layers, SMALL), Batch.of(decisions)
    costs = learner.costs(batch)
    for row, decision in zip(costs.detach().numpy(), decisions, strict=True):
        assert row[: len(decision.bidders)] == pytest.approx(decision.choice.costs, abs=0.01)
    torch.nn.functional.cross_entropy(-costs, batch.chosen).backward()
    assert learner.parameters["bidder.values"].grad.abs().sum() > 0


def test_the_engine_demonstrates_saving_the_only_robot_that_can_do_a_later_job():
    agents = robot("both", 0, skills=["tow", "lift"]), robot("tug", 2)
    jobs = [delivery("now", 0, 20), delivery("later", 0, 1, release=20, skill="lift")]
    jobs += [delivery(f"j{number}", 1, 2, release=5000 + 100 * number) for number in range(10)]
    takers = planned(OwnSite(Scenario(site=with_jobs(corridor(*agents), jobs))).shift("any"), 500).takers
    assert (takers["now"], takers["later"]) == ("tug", "both")


def test_a_dispatchers_habit_is_learnt_from_a_log(tmp_path):
    """The dispatcher sends the slow robot whenever it is free, which no insertion cost would."""
    rows = [f"j{n},p{n % 2},{n % 2 * 30},0,2027-01-04 06:{n:02}:00,10s,slow,tug,1" for n in range(50)]
    rows.append("last,p0,0,0,2027-01-04 07:00:00,10s,fast,tug,2")
    source = read_dispatch_log(log(tmp_path, rows, f"{HEADER},speed"))
    shift, takers = source.demonstration("any", 0)
    decisions = following(takers).run(shift, first_layers(0), radio=True).decisions
    assert np.mean([each.chosen == each.choice.costs.argmin() for each in decisions]) < 0.6
    assert Learner(first_layers(0), FleetSettings()).imitate(decisions)["agreement"] > 0.9


def test_a_choice_that_turned_out_well_becomes_likelier():
    decisions = (
        exploring(1, np.random.default_rng(0)).run(site().shift("any"), first_layers(0), True).decisions
    )
    learner, batch = Learner(first_layers(0), SMALL), Batch.of(decisions)
    before = torch.nn.functional.cross_entropy(-learner.costs(batch), batch.chosen)
    learner.improve(decisions, [8.0] * len(decisions), rate=0.01)
    assert torch.nn.functional.cross_entropy(-learner.costs(batch), batch.chosen) < before


@pytest.mark.parametrize("radio", [True, False])
def test_a_resumed_run_ends_as_a_whole_one_does(tmp_path, radio):
    settings, whole, parted = dataclasses.replace(SMALL, radio=radio), tmp_path / "whole", tmp_path / "parted"
    list(run.train(settings, site(), whole))
    list(itertools.islice(run.train(settings, site(), parted), 2))
    with pytest.raises(InputError, match="is from a run with another seed"):
        next(run.train(dataclasses.replace(settings, seed=1), site(), parted))
    assert [each.rounds_done for each in run.train(settings, site(), parted)] == [3]
    assert whole.read_bytes() == parted.read_bytes() and not run.checkpoint_of(parted).exists()
    assert weights.load(whole)["bidder.weights"].any()


def test_the_example_log_is_read_and_its_last_fifth_is_kept_for_validation():
    source = read_dispatch_log(Path("examples/dispatch_log.csv"))
    trained, kept = (source.shift(seed).arrivals for seed in ("training", "validation"))
    assert (len(trained), len(kept)) == (32, 9) and trained[-1].time <= kept[0].time


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("j0,p0,0,0,2027-01-04 06:00:00,10s,r0,tug", "is sent to this job twice"),
        ("new,p0,5,0,2027-01-04 06:30:00,10s,r0,tug", "differs from row 2, which has the same place"),
        ("new,far,9000,0,2027-01-04 06:30:00,10s,r0,tug", "give positions in metres"),
        ("new,p0,0,0,2027-01-04 06:30:00,0s,r0,tug", "must be at least a second"),
        ("new,p0,0,0,2027-01-04 06:30:00,10s,r0,tug", "training needs 2 robots and 10 such jobs"),
    ],
)
def test_a_fault_in_a_log_is_named(tmp_path, row, fault):
    with pytest.raises(InputError, match=fault):
        read_dispatch_log(log(tmp_path, ["j0,p0,0,0,2027-01-04 06:00:00,10s,r0,tug", row]))
