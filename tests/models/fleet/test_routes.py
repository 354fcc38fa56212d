from itertools import combinations_with_replacement
from random import Random

import pytest

from cotakt_models.fleet.routes import Start, Stop
from tests.support.fleet import START, at, corridor, delivery, robot, view


def route(agent, *jobs, **site):
    """Each stop's task and start, and the visits."""
    own = view(corridor(agent, **site), "tug", *jobs)
    visits = own.router.timed(own.start, own.stops)
    return [
        (stop.task.id, visit.start - START) for stop, visit in zip(own.stops, visits, strict=True)
    ], visits


def insertion(agent, job, *earlier):
    own = view(corridor(agent), "tug", *earlier)
    return own.router.insertion(own.start, own.stops, job)


def test_a_second_load_rides_along_only_if_there_is_room():
    jobs = delivery("a", 1, 9), delivery("b", 2, 8)
    assert route(robot(capacity=2), *jobs)[0] == [
        ("a-pick", 10),
        ("b-pick", 30),
        ("b-drop", 100),
        ("a-drop", 120),
    ]
    assert route(robot(), *jobs)[0] == [("a-pick", 10), ("a-drop", 100), ("b-pick", 180), ("b-drop", 250)]
    found = insertion(robot(capacity=2), jobs[1], jobs[0])
    assert (found.cost, found.delay) == (130, 20)


def test_a_load_on_board_is_dropped_before_another_is_taken():
    own, carried = view(corridor(robot()), "tug"), delivery("a", 0, 9)
    carried = carried._replace(tasks=carried.tasks[1:])
    found = own.router.insertion(own.start, [Stop(carried, carried.tasks[0])], delivery("b", 0, 1))
    assert [stop.task.id for stop in found.stops] == ["a-drop", "b-pick", "b-drop"]


def test_an_urgent_job_goes_before_a_nearer_one():
    near, far = delivery("near", 0, 1), delivery("far", 2, 3, due=50)
    assert route(robot(), near, far)[0][0][0] == "near-pick"
    far.tasks[1].weight = 5
    assert route(robot(), near, far)[0][0][0] == "far-pick"


def test_work_waits_for_its_release_its_gap_and_the_robots_hours():
    away = {"absences": [{"start_time": at(105), "end_time": at(200)}]}
    job = delivery("a", 1, 2, release=60, gap={"min_gap": {"seconds": 30}})
    assert route(robot(), job)[0] == [("a-pick", 60), ("a-drop", 100)]
    assert route(robot(**away), job)[0] == [("a-pick", 60), ("a-drop", 200)]


def test_a_robot_charges_first_if_it_could_not_get_back_to_a_charger():
    battery = {
        "capacity": 100,
        "reserve": 10,
        "travel_per_hour": 360,
        "charge_per_hour": 3600,
        "chargers": ["dock"],
    }
    job = delivery("a", 10, 20)
    assert [visit.charge for visit in route(robot(battery=battery | {"level": 50}), job)[1]] == [None, None]
    starts, visits = route(robot(battery=battery | {"level": 29}), job)
    assert visits[0].charge == ("dock", 50) and starts[0] == ("a-pick", 121)


@pytest.mark.parametrize(
    ("agent", "job"),
    [
        (robot(availability=[{"start_time": at(0), "end_time": at(50)}]), delivery("a", 1, 9)),
        (robot(battery={"capacity": 5, "travel_per_hour": 360}), delivery("a", 1, 9)),
        (robot(skills=[], certificates=[{"skill": "tow", "end_time": at(50)}]), delivery("a", 1, 9)),
        (robot(), delivery("a", 1, 9, gap={"max_gap": {"seconds": 60}})),
    ],
)
def test_a_job_that_cannot_be_finished_is_not_taken(agent, job):
    assert insertion(agent, job) is None
    assert insertion(agent, delivery("short", 1, 2))


@pytest.mark.parametrize(
    ("hold", "objection"),
    [
        ({"skill": "lift"}, 'lacks the skill "lift"'),
        ({"barred_agents": ["tug"]}, "is barred"),
        ({"amount": 2}, "it takes 2 places, and the robot has 1"),
    ],
)
def test_an_objection_says_why(hold, objection):
    own, job = view(corridor(robot()), "tug"), delivery("a", 1, 2, **hold)
    assert objection in own.router.objection(job)
    assert own.router.insertion(own.start, [], job) is None


def test_floors_are_joined_only_by_lifts_that_robots_may_take():
    site, job = (
        corridor(robot(), lifts=[{"stops": ["p1", "p11"], "duration": {"seconds": 25}}]),
        delivery("a", 0, 12),
    )
    for place in site.locations[11:]:
        place.floor = "upper"
    assert view(site, "tug").router.travel("p0", "p12") == 45
    site.lifts[0].kind = "HUMAN"
    assert 'no way to "p12"' in view(site, "tug").router.objection(job)


@pytest.mark.parametrize("seed", range(30))
def test_an_insertion_is_the_cheapest_of_all(seed):
    random = Random(seed)
    jobs = [
        delivery(f"j{number}", *random.sample(range(21), 2), random.randrange(30), random.randrange(600))
        for number in range(5)
    ]
    own, new = view(corridor(robot(capacity=random.randint(1, 3))), "tug", *jobs[1:]), jobs[0]

    def cost(stops):
        visits = own.router.timed(Start(START, "p0"), stops)
        ends = [
            visit.end - START + visit.late
            for stop, visit in zip(stops, visits, strict=True)
            if "drop" in stop.task.id
        ]
        return 1e9 if any(visit.fault for visit in visits) else sum(ends)

    stops, (pick, drop) = own.stops, (Stop(new, task) for task in new.tasks)
    places = combinations_with_replacement(range(len(stops) + 1), 2)
    least = min(cost([*stops[:i], pick, *stops[i:j], drop, *stops[j:]]) for i, j in places)
    found = own.router.insertion(own.start, stops, new)
    assert cost(found.stops) == least
    assert found.cost == least - cost(stops) - (new.tasks[0].release_time.seconds - START)
