"""The bridge and a real site on a simulated clock, with robots that fail in every way."""

from collections import Counter

import pytest

from cotakt.v1 import Activity, PlannedTask
from tests.scheduler.bridge.wards import Ward, hospital

DELIVERED = ["started a-pick", "finished a-pick", "started a-drop", "finished a-drop"]
CARRIED = [("pick", "pharmacy"), ("drop", "ward-a")]


@pytest.fixture
def ward():
    ward = Ward("tug-2")
    ward.deliver("a")
    return ward


@pytest.fixture
def tug(ward):
    return ward.vehicles["tug-2"]


def is_acting(vehicle):
    return lambda: "RUNNING" in vehicle.actions.values()


def sent(vehicle, topic):
    return [message for kind, message in vehicle.received if kind == topic]


def instant_types(vehicle):
    return [each["actionType"] for message in sent(vehicle, "instantActions") for each in message["actions"]]


def add(ward, name, kind, location, crew=({"skill": "towing"},), links=(), **fields):
    task = {
        "id": name,
        "type": kind,
        "location": location,
        "modes": [{"duration": {"seconds": 20}, "crew": crew}],
    }
    ward.report(task_added={"task": task | fields, "links": links})


@pytest.mark.parametrize("name", ["tug-1", "tug-2", "tug-3"])
def test_a_load_goes_along_the_routes_and_up_the_lift_and_the_robot_goes_home(name):
    ward = Ward(name, stations={"ward-a": {"theta": 1.5, "parameters": {"height": "0.4", "loadId": "$job"}}})
    tug = ward.vehicles[name]
    ward.deliver("a")
    ward.finish()
    ward.until(lambda: tug.last["nodeId"].startswith("park"))
    assert ward.work() == DELIVERED and tug.done == CARRIED and not ward.outages()
    nodes = next(each for each in sent(tug, "order") if each["nodes"][-1]["nodeId"] == "ward-a")["nodes"]
    way = ["pharmacy", "west", "hall", "lift-0", "lift-1", "landing", "ward-a", "ward-a"]
    assert [(n["nodeId"], n["released"]) for n in nodes] == [(each, i < 4) for i, each in enumerate(way)]
    assert nodes[-1]["nodePosition"] == {"x": 20, "y": 14, "mapId": "first", "theta": 1.5}
    parameters = {each["key"]: each["value"] for each in nodes[-1]["actions"][0]["actionParameters"]}
    assert parameters.items() >= {"stationName": "ward-a", "height": 0.4, "loadId": "a"}.items()
    assert {"hall", "landing"} <= {each.location for each in ward.of_kind("position_read")}


@pytest.mark.parametrize("seed", range(2))
def test_lost_messages_restarts_and_outages_lose_nothing_and_repeat_nothing(seed):
    ward = Ward("tug-1", "tug-3", seed=seed)
    ward.loss, ward.vehicles["tug-3"].charge, ward.vehicles["tug-1"].tells_loads = 0.15, 19, False
    errands = {"a": ("pharmacy", "ward-a"), "b": ("kitchen", "lab"), "c": ("ward-b", "dock")}
    for job, places in errands.items():
        ward.deliver(job, *places)
    while ward.local.state.open:
        ward.is_away = ward.random.random() < 0.15
        ward.cut_off = {name for name in ward.vehicles if ward.random.random() < 0.15}
        ward.run(ward.random.randrange(1, 12))
        if not ward.is_away and ward.random.random() < 0.5:
            ward.run(ward.random.randrange(8), with_bridge=False)
            ward.restart()
        assert ward.now < ward.local.state.config.start + 3000
    done = [each for tug in ward.vehicles.values() for each in tug.done if each[0] != "startCharging"]
    assert sorted(done) == sorted(
        each for own in errands.values() for each in zip(("pick", "drop"), own, strict=True)
    )
    reports = Counter(ward.work())  # An attempt fails if its release is lost again and again.
    for task in (f"{job}-{kind}" for job in errands for kind in ("pick", "drop")):
        assert reports[f"finished {task}"] == reports[f"started {task}"] - reports[f"failed {task}"] == 1


def test_a_replan_replaces_the_horizon_of_the_same_order():
    ward = Ward("tug-2", baseNodes=1)
    tug = ward.vehicles["tug-2"]
    ward.deliver("far", "ward-b", "lab")
    ward.until(lambda: tug.last["nodeId"] == "west")
    order = tug.order
    for task in ("far-pick", "far-drop"):
        ward.report(task_cancelled={"task": task})
    ward.deliver("a", "kitchen", "lab")
    ward.until(lambda: tug.done)
    assert (
        tug.done == [("pick", "kitchen")] and tug.order == order and "cancelOrder" not in instant_types(tug)
    )


def test_an_order_with_no_task_left_is_cancelled_on_a_node():
    ward = Ward("tug-3", robots={"tug-3": {"manufacturer": "M", "serialNumber": "3", "version": "3.0.0"}})
    tug = ward.vehicles["tug-3"]
    ward.deliver("a", "ward-b", "lab")
    ward.until(lambda: tug.order)
    for task in ("a-pick", "a-drop"):
        ward.report(task_cancelled={"task": task})
    ward.until(lambda: tug.is_cancelled)
    assert tug.position["x"] == 32 and not tug.done
    assert sent(tug, "instantActions")[-1]["actions"][0]["actionParameters"][0]["value"] == tug.order


def test_a_pick_that_is_cancelled_is_broken_off(ward, tug):
    ward.until(is_acting(tug))
    for task in ("a-pick", "a-drop"):
        ward.report(task_cancelled={"task": task})
    ward.run(20)
    assert "cancelOrder" in instant_types(tug) and not tug.done and not ward.outages()


def test_nothing_is_picked_before_its_predecessor_is_reported_as_done():
    problem = hospital(["tug-2"])
    problem.agents.add(id="ann", kind="HUMAN")
    ward = Ward("tug-2", problem=problem)
    add(ward, "pack", "pack", "pharmacy", [{"agent": "ann"}])
    ward.report(task_started={"task": "pack", "agents": ["ann"]})
    ward.deliver("a")
    pick = ward.of_kind("task_added")[1]
    ward.report(task_changed={"task": pick.task, "holds": pick.holds, "links": [{"before": "pack"}]})
    ward.run(110)
    assert ward.vehicles["tug-2"].last["nodeId"] == "pharmacy" and not ward.work()
    assert len(sent(ward.vehicles["tug-2"], "order")) == 1
    ward.report(task_finished={"task": "pack"})
    ward.finish()
    assert ward.work() == DELIVERED


def test_shared_work_is_started_and_finished_by_the_person():
    problem = hospital(["tug-2"])
    problem.agents.add(id="ann", kind="HUMAN")
    ward = Ward("tug-2", problem=problem, actions={"scan": {"actionType": "detectObject"}})
    tug = ward.vehicles["tug-2"]
    add(ward, "count", "scan", "lab", [{"agent": "ann"}, {"agent": "tug-2"}])
    ward.run(40)
    assert tug.last["nodeId"] == "lab" and not tug.done
    ward.report(task_started={"task": "count", "agents": ["ann", "tug-2"]})
    ward.run(40)
    assert tug.done == [("detectObject", "lab")] and not ward.work() and tug.last["nodeId"] == "lab"


def test_a_stay_lasts_its_time_and_not_before_its_release():
    ward = Ward("tug-2", stays=["watch"])
    add(ward, "door", "watch", "lab", release_time={"seconds": (release := int(ward.now) + 200)})
    ward.run(150)
    assert not ward.vehicles["tug-2"].order
    ward.finish()
    start, end = (
        e.time.seconds for e in ward.events if e.WhichOneof("kind") in ("task_started", "task_finished")
    )
    assert release <= start <= release + 5 and 20 <= end - start <= 23


@pytest.mark.parametrize(("kind", "why"), [("pickup", 'type "pickup"'), ("pick", "must begin a hold")])
def test_work_that_cannot_be_put_as_an_order_is_refused_with_the_reason(kind, why):
    ward = Ward("tug-2")
    add(ward, "odd", kind, "lab")
    ward.run(10)
    assert [why in each.reason for each in ward.of_kind("task_refused")] == [True]
    assert not ward.vehicles["tug-2"].order


def test_a_failing_pick_is_tried_again_and_then_left_to_another_robot():
    ward = Ward("tug-1", "tug-2", attempts=2, retrySeconds=5)
    ward.deliver("a")
    ward.until(ward.work)
    failing = ward.vehicles[ward.of_kind("task_started")[0].agents[0]]
    failing.fails = lambda action: True
    ward.finish()
    assert ward.work() == [*["started a-pick", "failed a-pick"] * 2, "refused a-pick", *DELIVERED]
    assert [tug.done for tug in ward.vehicles.values() if tug is not failing] == [CARRIED]


def test_a_failed_drop_keeps_the_load_with_its_robot(ward, tug):
    ward.until(lambda: tug.loads)
    tug.fails = lambda action: "failed a-drop" not in ward.work()
    ward.finish()
    assert ward.work() == [*DELIVERED[:3], "failed a-drop", *DELIVERED[2:]] and tug.done == CARRIED


def test_a_robot_that_is_cut_off_keeps_its_load_and_loses_its_other_work():
    ward = Ward("tug-1", "tug-2")
    ward.deliver("a")
    ward.until(ward.work)
    name = ward.of_kind("task_started")[0].agents[0]
    ward.until(is_acting(tug := ward.vehicles[name]))
    ward.disconnect(name)
    ward.deliver("b", "kitchen", "lab")
    ward.until(lambda: "finished b-drop" in ward.work())
    assert ward.outages() == ["it has gone offline"] and tug.done == CARRIED[:1]
    ward.cut_off.clear()
    ward.finish()
    assert tug.done == CARRIED and [each for each in ward.work() if " a-" in each] == DELIVERED


def test_a_silent_robot_is_out_and_an_old_last_will_is_not_believed(ward, tug):
    ward.say("tug-2", "connection", tug.header(ward.now) | {"connectionState": "CONNECTIONBROKEN"}, True)
    ward.run(10)
    ward.cut_off.add("tug-2")
    assert not ward.outages()
    ward.run(62)
    assert ward.outages() == ["it has sent no state for 60 s"]


@pytest.mark.parametrize(
    ("field", "value", "why"),
    [
        ("mode", "MANUAL", "its operating mode is MANUAL"),
        ("errors", [{"errorType": "motor\nhot", "errorLevel": "FATAL"}], "fatal error motor hot"),
        ("position", {"x": 50, "y": 50, "mapId": "ground"}, "on none of the site's routes"),
        ("position", {"x": 2, "y": -4, "mapId": "cellar"}, 'the map "cellar"'),
        ("nodes", [{"nodeId": "n", "sequenceId": 2, "released": False}], "not from this site"),
        ("loads", [{}], "a load that no task is to drop"),
        ("charge", 250, "batteryState.batteryCharge"),
    ],
)
def test_a_robot_that_cannot_go_on_says_why_and_comes_back(field, value, why):
    ward = Ward("tug-2")
    tug = ward.vehicles["tug-2"]
    ward.deliver("a")
    before, tug.advance = getattr(tug, field), lambda seconds: None
    setattr(tug, field, value)
    ward.run(65)
    assert [why in each for each in ward.outages()] == [True] and not sent(tug, "order")
    assert ward.plan.by_id["a-pick"].state == PlannedTask.UNPLACED
    setattr(tug, field, before)
    del tug.advance
    ward.until(ward.work)


def test_a_robot_that_was_moved_by_hand_sets_out_from_where_it_stands(ward, tug):
    tug.position |= {"x": 15.0, "y": 0.3}
    ward.until(lambda: tug.order)
    assert [each["nodeId"] for each in sent(tug, "order")[0]["nodes"]][:3] == ["cotakt.start", "hall", "west"]
    assert ward.plan.by_id["a-pick"].assignment.start_time.seconds - ward.now > 10


def test_a_load_whose_drop_is_cancelled_is_not_forgotten(ward, tug):
    ward.until(lambda: tug.loads and tug.nodes)
    cancelling = ward.report(task_cancelled={"task": "a-drop"})
    ward.deliver("b")
    ward.run(60)
    ward.restart()
    ward.run(5)
    assert ward.is_out("tug-2") and "a load that no task is to drop" in ward.outages()[-1] and not tug.nodes
    ward.report(retracted={"event": cancelling})
    ward.finish()
    assert tug.done == CARRIED * 2


def test_a_load_that_is_gone_is_not_reported_as_delivered(ward, tug):
    ward.until(lambda: tug.loads and tug.nodes)
    tug.loads = []
    ward.run(90)
    assert [("is not on board" in each) for each in ward.outages()] == [True] and ward.work() == DELIVERED[:2]


@pytest.mark.parametrize("is_done", [True, False])
def test_a_robot_that_forgets_its_order_is_judged_by_its_load(ward, tug, is_done):
    ward.until(is_acting(tug))
    ward.run(9 * is_done, with_bridge=False)
    tug.restart()
    ward.restart()
    ward.finish()
    assert (
        tug.done == CARRIED and ward.work() == ["started a-pick", "failed a-pick"] * (not is_done) + DELIVERED
    )


def test_one_that_cannot_tell_its_load_waits_for_a_person(ward, tug):
    tug.tells_loads = False
    ward.until(is_acting(tug))
    ward.run(9, with_bridge=False)
    tug.restart()
    ward.restart()
    ward.run(30)
    assert 'no record of "a-pick"' in ward.outages()[0] and not tug.order
    ward.report(task_finished={"task": "a-pick"})
    ward.finish()
    assert tug.done == CARRIED


def test_rejected_orders_take_a_robot_out_for_a_while(ward, tug):
    tug.rejects = lambda order: True
    ward.run(20)
    assert (
        ward.outages() == ["it rejects its order: orderError (no such fork)"] and len(sent(tug, "order")) == 2
    )
    tug.rejects = lambda order: False
    ward.finish()
    assert ward.work() == DELIVERED


def test_a_rejected_action_fails_its_task_and_its_order_is_cancelled(ward, tug):
    tug.rejects = lambda order: order["nodes"][-1]["released"] and "failed a-pick" not in ward.work()
    ward.finish()
    assert ward.work() == ["started a-pick", "failed a-pick", *DELIVERED] and "cancelOrder" in instant_types(
        tug
    )


def test_a_critical_error_has_the_order_cancelled_and_sent_anew(ward, tug):
    ward.until(lambda: tug.last["nodeId"] == "hall")
    ward.run(2)
    tug.errors = [{"errorType": "NODE_UNREACHABLE", "errorLevel": "CRITICAL"}]
    ward.finish()
    assert "cancelOrder" in instant_types(tug) and ward.work() == DELIVERED and tug.done == CARRIED


def test_a_robot_that_ignores_orders_is_out(ward, tug):
    tug._on_order = lambda order: None
    ward.run(25)
    assert ward.outages() == ["it does not act on its orders"]


def test_a_charge_is_reported_and_is_enough_despite_a_restart():
    ward = Ward("tug-2")
    tug = ward.vehicles["tug-2"]
    tug.charge = 16
    ward.deliver("a", "ward-b", "lab")
    ward.until(lambda: ward.of_kind("activity_started"))
    ward.restart()
    ward.finish()
    assert tug.done[0] == ("startCharging", "dock") and tug.charge >= 15
    begun, over = ward.of_kind("activity_started"), ward.of_kind("activity_finished")
    assert len(begun) == len(over) == tug.done.count(("startCharging", "dock")) == 1
    assert (begun[0].kind, begun[0].resource) == (Activity.CHARGE, "charger")
    assert ward.of_kind("battery_read")[-1].level == pytest.approx(tug.charge, abs=0.1)


def test_a_robot_that_is_late_for_its_first_charge_still_goes_there(ward, tug):
    tug.charge, tug.speed = 17, 0.5
    tug.position |= {"x": 2.0, "y": 10.0}
    ward.until(lambda: tug.charging or tug.last["nodeId"] == "hall")
    assert tug.charging
    assert not ward.local.state.assumptions.activities


def test_what_a_restore_has_lost_is_reported_again_and_not_done_again(ward, tug):
    count = len(ward.events)
    ward.until(lambda: tug.done)
    ward.restore(count)
    ward.finish()
    assert ward.work() == DELIVERED and tug.done == CARRIED


def test_a_task_that_is_added_again_is_done_again():
    robots = {"tug-2": {"manufacturer": "M", "serialNumber": "2", "version": "2.1.0"}}
    ward = Ward("tug-2", robots=robots, actions={"scan": {"actionType": "detectObject"}})
    for _ in range(2):
        add(ward, "round", "scan", "lab")
        ward.restart()
        ward.finish()
    assert ward.vehicles["tug-2"].done == [("detectObject", "lab")] * 2


def test_an_outage_that_a_person_has_reported_outlasts_the_bridge_and_the_robots_own(ward, tug):
    ward.report(went_down={"agent": "tug-2", "reason": "it is being cleaned"})
    ward.restart()
    for tug.mode in "AUTOMATIC", "MANUAL", "AUTOMATIC":
        ward.run(10)
        assert ward.is_out("tug-2") and not ward.work()
    ward.report(came_back={"agent": "tug-2"})
    ward.finish()


PICKING = {"actionType": "pick", "actionScopes": ["NODE"]}
DROPPING = PICKING | {"actionType": "drop"}


@pytest.mark.parametrize(
    ("name", "actions", "reason"),
    [
        ("tug-2", [PICKING], 'its factsheet has no action "drop"'),
        (
            "tug-3",
            [DROPPING, PICKING | {"actionScopes": ["EDGE"]}],
            'its factsheet has no action "pick" for nodes',
        ),
        (
            "tug-3",
            [PICKING, DROPPING | {"actionParameters": [{"key": "height", "isOptional": False}]}],
            'its factsheet asks for the parameter "height" of "drop"',
        ),
        ("tug-2", [PICKING, DROPPING | {"actionParameters": [{"key": "height", "isOptional": True}]}], None),
        ("tug-2", [], None),
    ],
)
def test_a_robot_refuses_a_pick_if_its_factsheet_lacks_an_action_of_the_job(name, actions, reason):
    ward = Ward(name)
    ward.run(3)
    tug, field = ward.vehicles[name], "mobileRobotActions" if name == "tug-3" else "agvActions"
    assert instant_types(tug).count("factsheetRequest") == 1
    ward.say(name, "factsheet", tug.header(ward.now) | {"protocolFeatures": {field: actions}})
    ward.deliver("a")
    ward.until(ward.work)
    assert [each.reason for each in ward.of_kind("task_refused")] == [reason] * bool(reason)
