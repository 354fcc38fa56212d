"""Made-up sites for fleets. Each seed draws a building, kinds of robot, and flows of loads for them."""

import math
from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random
from statistics import fmean

from cotakt.v1 import Agent, Battery, JobKind, Problem, Scenario
from cotakt_models.timing import SiteTiming
from cotakt_sim.fleet.maps import BUILDINGS
from cotakt_sim.world.random_streams import stream

START = datetime(2027, 3, 1, tzinfo=UTC)
_LOADS = ("cart", "tote", "pallet", "sample")
_BUSY = 1.1  # Of the fleet's time at a load of 1, if each robot fetched one load at a time from anywhere.
_NOTICE = timedelta(minutes=10)


def generated_site(layout: str, robots: int, seconds: float, load: float, seed: int | str) -> Scenario:
    """Jobs arrive for `seconds`, rounded up to minutes. `layout` is one of `BUILDINGS`."""
    random = stream(seed, "fleet", layout, robots)
    site, rooms = BUILDINGS[layout](robots / 6, random)
    site.start_time.FromDatetime(START)
    site.objective.flow_time = site.objective.tardiness = 1
    docks = random.sample(rooms, max(1, robots // 5))
    chargers = [site.resources.add(id=f"charger-{room}", location=room, capacity=2).id for room in docks]
    kinds = _kinds(robots, chargers, random)
    scenario = Scenario(site=site)
    for number in range(robots):
        name, kind = kinds[number] if number < len(kinds) else random.choice(kinds)
        _add_robot(scenario.site, f"{name}-{number + 1}", kind, random.choice(rooms), seconds, random)
    scenario.robots.breakdown_interval.FromTimedelta(timedelta(hours=8))
    scenario.robots.repair.FromTimedelta(timedelta(minutes=8))
    # Robots gain nothing from a steady plan, and have no paces to learn.
    scenario.settings.frozen_window.seconds = scenario.settings.stability = 0
    scenario.settings.learning_disabled, scenario.settings.iteration_limit = True, 2000
    _add_flows(scenario, rooms, math.ceil(seconds / 60), load, random)
    return scenario


def _kinds(robots: int, chargers: list[str], random: Random) -> list[tuple[str, Agent]]:
    loads, kinds = random.sample(_LOADS, random.randint(2, 4)), []
    for letter in "abcde"[: random.randint(2, 4 if robots < 12 else 5)]:
        kind = Agent(kind=Agent.ROBOT, skills=sorted(random.sample(loads, random.randint(1, len(loads)))))
        kind.speed, kind.capacity = round(random.uniform(0.5, 1.3), 2), random.choice((1, 1, 2, 3))
        handling = round(random.uniform(0.7, 1.5), 2)
        kind.duration_factors.update({"pick": handling, "drop": handling})
        drain = round(random.uniform(20, 50))
        battery = Battery(capacity=100, reserve=10, travel_per_hour=drain, work_per_hour=drain // 2)
        kind.battery.CopyFrom(battery)
        kind.battery.charge_per_hour = round(random.uniform(200, 400))
        kind.battery.chargers.extend(chargers)
        kinds.append((f"robot-{letter}", kind))
    return kinds


def _add_robot(site: Problem, name: str, kind: Agent, room: str, seconds: float, random: Random) -> None:
    robot = site.agents.add()
    robot.CopyFrom(kind)
    robot.id, robot.location, robot.battery.level = name, room, round(random.uniform(25, 100))
    if random.random() < 0.1:  # It is taken out for cleaning.
        begins = site.start_time.seconds + round(random.uniform(0, seconds))
        robot.absences.add(start_time={"seconds": begins}, end_time={"seconds": begins + 480})


def _add_flows(scenario: Scenario, rooms: list[str], minutes: int, load: float, random: Random) -> None:
    """Each flow takes one kind of load between a store and some rooms, as often as robots can carry it."""
    site, timing = scenario.site, SiteTiming(scenario.site)
    trips = [random.sample(rooms, 2) for _ in range(40)]
    handling = random.randint(20, 50)
    cycles = {
        robot.id: 2 * fmean(timing.travel(robot, *trip) for trip in trips)
        + 2 * handling * robot.duration_factors["pick"]
        for robot in site.agents
    }
    rates = Counter[str]()
    for robot in site.agents:
        for skill in robot.skills:
            rates[skill] += 1 / cycles[robot.id] / len(robot.skills)  # type: ignore[assignment]
    flows = max(2, len(site.agents) // 4)
    for skill, rate in sorted(rates.items()):
        able = [robot.id for robot in site.agents if skill in robot.skills]
        usual = fmean(cycles[name] for name in able)
        for number in range(1, flows + 1):
            store, *served = random.sample(rooms, max(2, len(rooms) // 2))
            kind = scenario.jobs.add(id=f"{skill}-{number}", locations=served, rush=0.1)
            end = f"{minutes // 60 % 24:02}:{minutes % 60:02}"
            kind.arrivals.add(start="00:00", end=end, count=_BUSY * load * rate * minutes * 60 / flows)
            _add_steps(kind, skill, handling, round(usual * random.uniform(1.5, 3)))
            kind.steps[random.randrange(2)].location = store
            if len(able) > 2 and random.random() < 0.2:
                kind.holds[0].barred_agents.append(random.choice(able))
            if random.random() < 0.25:
                kind.notice.FromTimedelta(_NOTICE)


def _add_steps(kind: JobKind, skill: str, handling: int, due: int) -> None:
    kind.holds.add(id="load", skill=skill, first="pick", last="drop")
    for step in "pick", "drop":
        kind.steps.add(id=step, modes=[{"duration": {"seconds": handling}, "crew": [{"hold": "load"}]}])
    kind.steps[1].due.seconds = due
