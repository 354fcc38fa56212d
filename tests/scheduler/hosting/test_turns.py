import asyncio

import pytest

from cotakt_scheduler.hosting.turns import Repairs, Turns


class Site:
    pass


def test_a_site_keeps_its_place_when_news_makes_it_queue_again():
    async def scenario():
        turns, sites, served = Turns(Repairs(1)), {name: Site() for name in "abc"}, []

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
        turns, site = Turns(repairs := Repairs(1)), Site()

        async def search(seconds=0):
            async with turns.taken(site):
                repairs.used += seconds

        repairs.used += 3600
        await asyncio.wait_for(search(), 60)
        await asyncio.wait_for(search(seconds=3600), 60)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(search(), 0.05)

    asyncio.run(scenario())


def test_repairs_are_shorter_while_others_wait():
    async def repair(repairs):
        async with repairs.place() as share:
            await asyncio.sleep(0)
            return share

    async def scenario(repairs):
        return await asyncio.gather(*(repair(repairs) for _ in range(5)))

    assert asyncio.run(scenario(Repairs(1))) == [1, 1 / 4, 1 / 3, 1 / 2, 1]
