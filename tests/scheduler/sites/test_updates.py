"""An update changes only what it speaks of."""

import pytest

from cotakt.v1 import Approval, Objective, Site
from cotakt_models.errors import InputError
from cotakt_scheduler.sites import approvals, definitions
from cotakt_scheduler.sites.local import LocalSite
from tests.support.builder import human, problem
from tests.support.events import at, site


def updated(local, **fields):
    local.state.apply(definitions.update(local.state, Site(**fields), at(0)))
    return local.state.config


@pytest.fixture
def local():
    return LocalSite(site(problem([human("Ann"), human("Bob")]), learning_disabled_agents=["Ann"]), at(0))


def test_changing_one_setting_leaves_an_opt_out_in_place(local):
    floor = updated(local, settings={"stability": 0.5})
    assert (floor.unlearnt, floor.setting("stability"), floor.settings.event_clock) == ({"Ann"}, 0.5, True)


def test_a_setting_is_replaced_whole_and_can_be_set_to_nothing(local):
    first = {"frozen_window": {"seconds": 5}, "learning_disabled": True, "learning_disabled_agents": ["Bob"]}
    assert updated(local, settings=first).unlearnt == {"Bob"}
    floor = updated(local, settings={"frozen_window": {}, "learning_disabled": False})
    assert floor.setting("frozen_window") == 0 and not floor.settings.learning_disabled
    floor = updated(local, reset_settings=["frozen_window", "learning_disabled_agents"])
    assert floor.setting("frozen_window") == 600 and not floor.unlearnt


def test_an_unknown_setting_cannot_be_reset(local):
    with pytest.raises(InputError, match=r"reset_settings\[0\].*frozen_window"):
        updated(local, reset_settings=["frozen_windo"])


@pytest.mark.parametrize("own", [None, {"makespan": 2}])
def test_a_definition_that_is_sent_again_keeps_the_approved_weights(own):
    local, weights = LocalSite(site(problem([human("Ann")], objective=own)), at(0)), Objective(travel=3)
    local.state.apply(approvals.approve(local.state, Approval(id="1", objective=weights), "", at(0)))
    roster = problem([human("Ann"), human("Bob")], objective=own)
    assert updated(local, definition=roster).definition.objective == weights
    roster.objective.strain = 1
    assert updated(local, definition=roster).definition.objective == roster.objective
