import dataclasses
import re
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch

from cotakt_models.errors import InputError
from cotakt_models.fleet import weights
from cotakt_models.fleet.features import PLACE_FEATURES, RECORD_FEATURES, RecordFeatures
from cotakt_models.fleet.memory import Memory, PatrolSettings
from cotakt_models.fleet.network import ENCODER_FEATURES, PolicyNetwork, dequantise
from cotakt_models.fleet.percepts import without_message
from cotakt_scheduler.training.fleet import run
from cotakt_scheduler.training.fleet.demonstrators import CentralDemonstrator
from cotakt_scheduler.training.fleet.dispatch_log import read_dispatch_log
from cotakt_scheduler.training.fleet.expert import PlannerExpert
from cotakt_scheduler.training.fleet.information import NoMessageBaseline, belief_loss
from cotakt_scheduler.training.fleet.settings import FleetSettings
from cotakt_sim.fleet.world import FleetWorld
from tests.support.fleet import line

LOG = Path("examples/dispatch_log.csv")
TINY = FleetSettings(
    rounds=3, agents=12, ticks=12, steps=4, batch=16, led_rounds=1, late_from=0.3, validations=1
)


@pytest.fixture(autouse=True)
def brief_validation(monkeypatch):
    monkeypatch.setattr(FleetWorld, "is_over", property(lambda world: world.tick >= 20))


def trained(path, settings=TINY, demonstrator=None):
    reports = list(run.train(settings, demonstrator or CentralDemonstrator(), path))
    return path.read_bytes(), reports


def test_a_resumed_run_gives_the_weights_of_a_whole_one(tmp_path):
    whole, _ = trained(tmp_path / "whole")
    list(islice(run.train(TINY, CentralDemonstrator(), tmp_path / "broken"), 2))
    with pytest.raises(InputError, match="another seed"):
        trained(tmp_path / "broken", dataclasses.replace(TINY, seed=1))
    resumed, reports = trained(tmp_path / "broken")
    assert [report.rounds_done for report in reports] == [3]
    assert resumed == whole
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_each_part_changes_the_weights_and_without_a_radio_nothing_is_sent(tmp_path):
    trained(tmp_path / "all")
    for part in ("information", "adversary", "radio"):
        _, reports = trained(tmp_path / part, dataclasses.replace(TINY, **{part: False}))
        assert not torch.equal(*(weights.load(tmp_path / name).appeal.weight for name in ("all", part)))
    assert reports[-1].figures["bytes a minute"] == 0


def test_going_on_from_weights_keeps_their_price_of_a_note(tmp_path):
    list(
        run.train(
            dataclasses.replace(TINY, rounds=1), CentralDemonstrator(), tmp_path / "ours", weights.SHIPPED
        )
    )
    assert weights.load(tmp_path / "ours").price == weights.load().price


def information_in(what_the_sender_has):
    """Train notes about a coin that the listener cannot see, and estimate the term on fresh cases."""
    torch.manual_seed(0)
    network, baseline, count = PolicyNetwork(), NoMessageBaseline(), 256
    optimiser = torch.optim.Adam([*network.parameters(), *baseline.parameters()], 0.01)
    received = RecordFeatures(
        np.arange(count), np.zeros(count), np.zeros((count, RECORD_FEATURES), np.float32)
    )
    for _ in range(80):
        seen, hidden, unrelated = torch.randint(2, (3, count, 1))
        label, own = 2 * seen + hidden, seen[..., None].float().expand(-1, -1, PLACE_FEATURES)
        record_inputs = what_the_sender_has(seen, hidden, unrelated).float().expand(-1, ENCODER_FEATURES)
        embeddings = network.embed(own, received, dequantise(network.encode_record(record_inputs - 0.5)))
        with_messages, without_messages = (
            belief_loss(network.belief(embeddings), label),
            baseline.belief_loss(own, label),
        )
        optimiser.zero_grad()
        (with_messages + without_messages).backward()
        optimiser.step()
    return (without_messages - with_messages).item()


def test_the_information_term_is_not_met_by_copying():
    assert information_in(lambda seen, hidden, unrelated: hidden) == pytest.approx(np.log(2), abs=0.05)
    assert information_in(lambda seen, hidden, unrelated: seen) == pytest.approx(0, abs=0.03)
    assert information_in(lambda seen, hidden, unrelated: unrelated) == pytest.approx(0, abs=0.03)


def test_a_job_whose_crew_does_not_set_out_is_given_to_a_stand_in_too():
    world = line([0, 15, 30, 60], [("carrier", place) for place in (1, 2, 3)], [(0, 0, ["carrier"], 5)])
    expert, team = PlannerExpert(world), Memory(world.setup, PatrolSettings())
    team.observe(world.perceive())
    assert [expert(team).tolist() for _ in range(3)] == [[0, -1, -1], [0, -1, -1], [0, 0, -1]]
    team.set_target(np.array([0, 0, -1]))
    assert expert(team).tolist() == [0, -1, -1]


def test_a_log_is_replayed_with_its_own_crews_and_can_be_learnt_from(tmp_path):
    log = read_dispatch_log(LOG)
    world, orders = log.training_shifts(12, 100, np.random.default_rng(0))
    team = Memory(world.setup, PatrolSettings())
    for _ in range(300):
        world.step(without_message(orders(team)))
    assert world.outcome().jobs.min() > 0 and not world.outcome().unfinished.any()
    assert {"cloning", "judging", "seconds"} <= trained(tmp_path / "weights", TINY, log)[1][-1].figures.keys()


def test_a_log_reads_the_same_as_a_spreadsheet_saves_it(tmp_path):
    header, *rows = LOG.read_text().replace(",", ";").replace("carrier;", "Carrier;").splitlines()
    (tmp_path / "log.csv").write_text("\r\n".join(["Dispatch, week 1", "", header.upper(), *rows, ";;;"]))
    assert read_dispatch_log(tmp_path / "log.csv").name == read_dispatch_log(LOG).name


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        (7, "drone", "row 2, column H .* not one of scout"),
        (2, "999", "differs from row 2"),
        (3, "7900", "row 2, column D .* over the limit of 5,000; give positions in metres"),
        (3, "-1e300", "over the limit"),
        (3, "nan", "row 2, column D"),
        (8, "", "is empty"),
    ],
)
def test_a_fault_in_a_log_names_its_cell(tmp_path, column, value, cause):
    header, first, *rows = LOG.read_text().splitlines()
    cells = first.split(",")
    cells[column] = value
    (tmp_path / "log.csv").write_text(
        "\n".join([header, ",".join(cells), *rows, first.replace("job-", "new-")])
    )
    with pytest.raises(InputError, match=cause):
        read_dispatch_log(tmp_path / "log.csv")


def test_a_log_with_dates_alone_is_refused(tmp_path):
    (tmp_path / "log.csv").write_text(re.sub(r" \d\d:\d\d:\d\d", "", LOG.read_text()))
    with pytest.raises(InputError, match="appear at one instant"):
        read_dispatch_log(tmp_path / "log.csv")
