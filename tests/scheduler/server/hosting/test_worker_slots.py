import asyncio

from cotakt_scheduler.server.hosting.effort_schedule import EffortSchedule
from cotakt_scheduler.server.hosting.worker_slots import PriorityLock, RepairSlots


def searched(times, *repairs):
    effort = EffortSchedule()
    for _ in range(times):
        effort.advance()
    for gain, was_routine in repairs:
        effort.note_repair(gain, was_routine)
    return effort


def test_the_site_that_has_lost_most_is_searched_first():
    ladders = {
        "quiet": searched(2),
        "working": searched(4, (-0.005, True)),
        "overridden": searched(3, (0, False)),
        "slipping": searched(1, *[(-0.009, True)] * 3),
        "cancelled": searched(0, (-0.9, False)),
        "upset": searched(1, (-0.2, False)),
    }

    async def scenario():
        turns, served = PriorityLock(), []

        async def search(name):
            async with turns.taken(ladders[name].rank):
                served.append(name)

        async with turns.taken(EffortSchedule().rank):
            waiting = {name: asyncio.create_task(search(name)) for name in ladders}
            await asyncio.sleep(0)
            assert served == []
        waiting.pop("cancelled").cancel()  # Its turn has come, but it has not woken yet.
        await asyncio.wait_for(asyncio.gather(*waiting.values()), 60)
        return served

    assert asyncio.run(scenario()) == ["upset", "slipping", "overridden", "working", "quiet"]


def test_the_longest_search_is_repeated_only_while_it_gains():
    effort = searched(4)
    assert effort.is_finished
    effort.note_gain()
    assert not effort.is_finished
    assert effort.advance() == 6
    assert effort.is_finished


def test_repairs_are_shorter_while_others_wait():
    async def repair(repairs):
        async with repairs.place() as share:
            await asyncio.sleep(0)
            return share

    async def scenario(repairs):
        return await asyncio.gather(*(repair(repairs) for _ in range(5)))

    assert asyncio.run(scenario(RepairSlots(1))) == [1, 1 / 4, 1 / 3, 1 / 2, 1]
