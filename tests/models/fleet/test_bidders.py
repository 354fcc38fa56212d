import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from cotakt_models.errors import InputError
from cotakt_models.fleet import weights
from cotakt_models.fleet.auction import Auction, price_bytes, price_of
from cotakt_models.fleet.bidders import bidder_for
from cotakt_models.fleet.bidding import Peer
from cotakt_models.fleet.policy import SilentBidder
from tests.support.fleet import corridor, delivery, robot, view

FIRST_FORMAT = Path(__file__).parents[2] / "scheduler/releases/c2e64c0/fleet.safetensors"
SITE = corridor(robot("far", 20), robot("near", 1), robot("busy", 1), robot("arm", 1, skills=["lift"]))
BACKLOG = [delivery(f"old-{number}", 1, 20, due=0) for number in range(3)]


@pytest.mark.parametrize("name", ["auction", "fleet"])
def test_a_job_goes_to_the_near_idle_robot_that_can_do_it(name):
    job, views = delivery("new", 0, 3), {each.id: view(SITE, each.id) for each in SITE.agents}
    views["busy"] = view(SITE, "busy", *BACKLOG)
    bids = {each: bidder_for(name).bid(views[each], job) for each in ("near", "busy", "arm")}
    assert bids.pop("arm") is None and all(len(bid) <= 3 for bid in bids.values())
    assert bidder_for(name).award(views["far"], job, bids, must_go=False) == "near"
    del bids["near"]
    assert bidder_for(name).award(views["near"], job, bids, must_go=False) == "near"
    assert bidder_for(name).award(views["near"], job, bids, must_go=True) == "busy"
    assert bidder_for(name).award(views["near"], job, {"far": b"", "busy": b"\1"}, must_go=True) == "near"


def test_a_silent_owner_goes_by_what_it_knows_of_its_peers():
    bidder, job, owner = SilentBidder(weights.shipped(silent=True)), delivery("new", 0, 3), view(SITE, "arm")
    assert bidder.bid(view(SITE, "near"), job) is None
    owner = owner._replace(
        peers={"far": Peer((), False), "near": Peer((), True), "busy": Peer(BACKLOG, True)}
    )
    assert bidder.award(owner, job, {}, must_go=True) == "near"


def test_the_job_that_would_wait_longest_is_offered_and_then_the_next():
    auction, own = Auction(), view(SITE, "busy", *BACKLOG)
    last, middle, _ = [stop.job.id for stop in own.stops[-1::-2]]
    assert [auction.offers(own) for _ in range(3)] == [[last], [middle], ()]


@pytest.mark.parametrize("price", [-3000, -1, 0, 12.5, 400, 86_400])
def test_a_price_survives_the_radio(price):
    assert price_of(price_bytes(price)) == pytest.approx(price, rel=1e-3, abs=0.05)


def test_weights_of_the_first_format_give_the_shipped_ones_and_a_warning(caplog):
    assert weights.load(FIRST_FORMAT) is weights.shipped()
    assert "is for the first fleet policy" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "does not hold the weights"),
        (weights.SHIPPED.read_bytes()[:-9], "does not hold the weights"),
        (safetensors.numpy.save({"other": np.zeros(3)}), "does not hold the weights"),
        (weights.dump({name: each * np.nan for name, each in weights.shipped().items()}, {}), "not numbers"),
    ],
    ids=["empty", "cut", "other", "nan"],
)
def test_a_file_without_usable_weights_is_refused(tmp_path, content, cause):
    (path := tmp_path / "own.safetensors").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        bidder_for("fleet", path)


def test_the_learned_policy_needs_neither_torch_nor_numba():
    script = "import sys; from cotakt_models.fleet.bidders import bidder_for; bidder_for('fleet')\n"
    subprocess.run(
        [sys.executable, "-c", script + "assert not {'torch', 'numba'} & {*sys.modules}"], check=True
    )
