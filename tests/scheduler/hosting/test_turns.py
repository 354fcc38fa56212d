import asyncio

import pytest

from cotakt_scheduler.hosting.turns import Turns


class Site:
    pass


def test_a_site_keeps_its_place_when_news_makes_it_queue_again():
    async def scenario():
        turns, sites, served = Turns(1), {name: Site() for name in "abc"}, []

        async def search(name):
            async with turns.taken(sites[name]):
                served.append(name)

        await search("a")
        await search("b")
        async with turns.taken(sites["c"]):
            interrupted = asyncio.create_task(search("a"))
            await asyncio.sleep(0)
            interrupted.cancel()
            others = [asyncio.create_task(search(name)) for name in "cba"]
            await asyncio.sleep(0)
            assert served == ["a", "b"]
        others[2].cancel()  # Its turn has come, but it has not woken yet.
        await asyncio.wait_for(asyncio.gather(*others[:2]), 60)
        await search("a")
        return served

    assert asyncio.run(scenario()) == ["a", "b", "b", "c", "a"]


def test_only_repairs_during_a_turn_put_off_the_next():
    async def scenario():
        turns, site = Turns(1), Site()

        async def search(repairs=0):
            async with turns.taken(site):
                turns.note_repair(repairs)

        turns.note_repair(3600)
        await asyncio.wait_for(search(), 60)
        await asyncio.wait_for(search(repairs=3600), 60)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(search(), 0.05)

    asyncio.run(scenario())
