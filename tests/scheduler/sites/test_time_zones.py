import pytest

from cotakt.v1 import Site
from cotakt_models.errors import InputError
from cotakt_scheduler.sites import definitions
from tests.support.builder import human, problem
from tests.support.events import at

EARLY = {"id": "early", "shifts": [{"days": ["MONDAY"], "start": "06:00", "end": "14:00"}]}


def plant(**zone):
    return Site(
        id="plant", definition=problem([human("Ann", shift_pattern="early")], shift_patterns=[EARLY], **zone)
    )


def test_shifts_on_the_servers_clock_need_a_zone():
    with pytest.raises(InputError, match=r"site\.definition\.time_zone"):
        definitions.create_state(plant(), at(0))


def test_an_update_that_names_no_zone_keeps_the_sites():
    state = definitions.create_state(plant(time_zone="Asia/Tokyo"), at(0))
    assert definitions.update(state, plant(), at(0)).site.definition.time_zone == "Asia/Tokyo"
