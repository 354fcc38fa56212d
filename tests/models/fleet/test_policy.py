import copy
import pickle

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cotakt_models.errors import InputError
from cotakt_models.fleet import weights
from cotakt_models.fleet.memory import Memory, PatrolSettings
from cotakt_models.fleet.messages import Mailbox, Records, pack, unpack
from cotakt_models.fleet.percepts import NOWHERE, FleetSetup, Inbox, Percept
from cotakt_models.fleet.policy import LearnedPolicy
from cotakt_sim.fleet.scenarios import Radio, Scenario, generate_shift
from cotakt_sim.fleet.world import FleetWorld
from tests.support.fleet import line


def setup(places):
    roster = np.array([[0, 1]] * 2)
    return FleetSetup(np.zeros((2, places, 2)), roster, 0 * roster, np.arange(2), np.ones(2), 24)


def mailed(records, told):
    data, length = pack(records, told)
    return Inbox(np.array([1]), np.array([0]), data[:1], length[:1])


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.sampled_from([1, 128, 129, 2**15]), st.integers(0, 6), st.integers(0, 99))
def test_notes_come_back_from_their_bytes(places, count, seed):
    rng, told = np.random.default_rng(seed), setup(places)
    audience, levels = rng.random((count, 4)) < 0.5, rng.integers(8, size=(count, 4))
    records = Records(
        np.zeros(count, int),
        rng.integers(places, size=count),
        rng.random(count) < 0.5,
        audience,
        levels,
    )
    inbox = mailed(records, told)
    assert inbox.length == count * (3 if places <= 128 else 4)
    assert all(map(np.array_equal, unpack(inbox, told), records))


def test_an_agent_keeps_only_the_latest_note_addressed_to_it_about_a_real_place():
    told = setup(3)
    mailbox, to_scouts, to_carriers = Mailbox(told), [True, False, False, False], [False, True, False, False]
    audience, levels = (
        np.array([to_scouts, to_carriers, to_carriers, to_carriers]),
        np.arange(4).repeat(4).reshape(4, 4),
    )
    mailbox.receive(
        mailed(
            Records(np.zeros(4, int), np.array([0, 1, 1, 100]), np.arange(4) == 1, audience, levels), told
        ),
        10,
    )
    assert np.argwhere(mailbox.sender >= 0).tolist() == [[1, 1, 0], [1, 1, 1]]
    assert mailbox.levels[1, 1, :2].tolist() == [[1] * 4, [2] * 4]  # What it witnessed is kept apart.


def conduct(world, ticks, agent=0):
    """All that one agent did, said and kept in its recurrent state."""
    policy, record = LearnedPolicy(weights.load(), world.setup), []
    for _ in range(ticks):
        world.step(act := policy.act(world.perceive()))
        record.append(
            (act.target[agent], act.data[agent].tobytes(), policy.state[agent].numpy().round(4).tolist())
        )
    return record


def two_wings(far_jobs, radio_range):
    agents = [("carrier", 0), ("scout", 1), ("carrier", 3), ("scout", 4)]
    jobs = [(0, 1, ["carrier"], 9), (4, 2, ["carrier"], 9), *far_jobs]
    return line([0, 20, 35, 300, 320, 335], agents, jobs, radio=Radio(range=radio_range, loss=0))


def assert_same(one, other):
    assert [step[:2] for step in one] == [step[:2] for step in other]
    assert np.allclose([step[2] for step in one], [step[2] for step in other], atol=1e-3)


def test_what_an_agent_can_neither_see_nor_hear_does_not_change_what_it_does():
    far_jobs = [(4, 4, ["carrier"], 5), (6, 5, ["carrier", "carrier"], 9)]
    assert_same(conduct(two_wings([], 60), 40), conduct(two_wings(far_jobs, 60), 40))
    with pytest.raises(AssertionError):  # Within earshot, the same change does reach it.
        assert_same(conduct(two_wings([], 600), 40), conduct(two_wings(far_jobs, 600), 40))


def test_an_agent_alone_with_its_own_percepts_acts_as_it_does_in_the_team():
    world, network, me = FleetWorld([Scenario()], [generate_shift(Scenario(load=2), 1)]), weights.load(), 4
    own = slice(me, me + 1)
    team = LearnedPolicy(network, world.setup)
    alone = LearnedPolicy(network, FleetSetup(*(copy.copy(each[own]) for each in world.setup[:-1]), 24))
    heard = 0
    for _ in range(100):
        percept = world.perceive()
        inbox = Inbox(*(each[percept.inbox.listener == me] for each in percept.inbox))
        mine = alone.act(
            Percept(
                percept.time,
                *(each[own] for each in percept[1:-1]),
                inbox._replace(listener=0 * inbox.listener),
            )
        )
        world.step(act := team.act(percept))
        assert all(np.array_equal(one, whole[own]) for one, whole in zip(mine, act, strict=True))
        heard += len(inbox.listener)
    assert heard > 5


def test_a_scout_calls_a_carrier_to_a_job_that_only_the_scout_can_see():
    def finished_at(path):
        places = [0, 25, 50, -15, -30]
        world = line(places, [("carrier", 0), ("scout", 1)], [(0, 2, ["carrier"], 10)], radio=Radio(loss=0))
        policy = LearnedPolicy(weights.load(path), world.setup)
        while not world.is_over:
            world.step(policy.act(world.perceive()))
        return world.time

    assert (
        finished_at(weights.SHIPPED) <= 62 < finished_at(weights.SHIPPED_SILENT)
    )  # The trip alone takes 34 s.


@pytest.mark.parametrize(("speaker", "resting_ticks"), [(1, 4), (2, 0)], ids=["scout", "arm"])
def test_an_idle_agent_keeps_to_its_post_for_a_while_but_only_if_it_hears_a_scout(speaker, resting_ticks):
    world = line([0, 50], [("carrier", 0), ("scout", 0), ("arm", 0)], [])
    memory, inbox = (
        Memory(world.setup, PatrolSettings(max_idle=10)),
        Inbox(np.array([0]), np.array([speaker]), 0, 0),
    )
    headings = []
    for tick in range(6):
        memory.observe(world.perceive()._replace(time=2.0 * tick, inbox=inbox))
        headings.append(memory.set_target(np.full(3, NOWHERE))[0])
    assert headings == [0] * resting_ticks + [1] * (6 - resting_ticks)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_loading_runs_no_code_and_refuses_other_files(tmp_path):
    broken = {name: each * torch.nan for name, each in weights.load().state_dict().items()}
    files = pickle.dumps(Trap(tmp_path / "ran")), b"", safetensors.torch.save({"x": torch.ones(1)})
    for data in (*files, safetensors.torch.save(broken)):
        (tmp_path / "weights").write_bytes(data)
        with pytest.raises(InputError, match="weights"):
            weights.load(tmp_path / "weights")
    assert not (tmp_path / "ran").exists()
