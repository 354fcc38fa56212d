"""A robot on a simulated clock, which asserts that what it is sent follows the standard.

It does what the independent virtual robots cannot be made to: fail, lose messages, and start afresh.
"""

import copy
import json
import math
from datetime import UTC, datetime

OVER = ("FINISHED", "FAILED")


class Vehicle:
    def __init__(self, robot, location, speed):
        self.robot, self.speed, self.charge, self.charging = robot, speed, 100.0, False
        self.position = {"x": location.x, "y": location.y, "mapId": location.floor}
        self.loads, self.tells_loads, self.mode, self.errors = [], True, "AUTOMATIC", []
        self.done = []  # The type and location of each action that it has finished.
        self.fails, self.rejects = (lambda action: False), (lambda order: False)
        self.received = []
        self.restart()

    def restart(self):
        self.order, self.update, self.last, self.is_cancelled = "", 0, {"nodeId": "", "sequenceId": 0}, False
        self.nodes, self.actions, self.instants, self._busy, self._told = [], {}, [], 0, None

    def receive(self, topic, message):
        self.received.append((topic, copy.deepcopy(message)))
        self._told = None
        if topic == "order":
            self._on_order(message)
        for action in message["actions"] if topic == "instantActions" else ():
            self.instants.append({"actionId": action["actionId"], "actionStatus": "FINISHED"})
            if action["actionType"] == "cancelOrder":
                self.clear()
            self.charging &= action["actionType"] != "stopCharging"
            self.instants = (
                self.instants[-1:] if action["actionType"] == "clearInstantActions" else self.instants
            )

    def clear(self):
        self.nodes, self.is_cancelled = [], True
        self.actions = {key: status if status in OVER else "FAILED" for key, status in self.actions.items()}

    def _on_order(self, order):
        first, *others = nodes = order["nodes"]
        released = [node["released"] for node in nodes]
        assert released[0] and released == sorted(released, reverse=True)
        assert [edge["released"] for edge in order["edges"]] == released[1:]
        parts = sorted(each["sequenceId"] for each in (*nodes, *order["edges"]))
        assert parts == list(range(first["sequenceId"], first["sequenceId"] + len(parts)))
        assert all(("startNodeId" in edge) == (self.robot.major == 2) for edge in order["edges"])
        if order["orderId"] == self.order and order["orderUpdateId"] <= self.update:
            return
        if self.rejects(order):
            keys = [
                {"referenceKey": k, "referenceValue": str(order[k])} for k in ("orderId", "orderUpdateId")
            ]
            error = {"errorType": "orderError", "errorLevel": "WARNING", "errorDescription": "no such fork"}
            self.errors = [*self.errors, error | {"errorReferences": keys}]
            return
        if order["orderId"] == self.order:
            base = [node for node in self.nodes if node["released"]]
            assert not self.is_cancelled and first == (base or [self.last])[-1], "the stitching node differs"
            for action in (each for node in self.nodes[len(base) :] for each in node["actions"]):
                del self.actions[action["actionId"]]
            self.nodes = [*base, *others]
        else:
            at = first["nodePosition"]
            assert not self.nodes and all(status in OVER for status in self.actions.values()), "it is busy"
            assert not (order["orderUpdateId"] or first["sequenceId"] or self.charging)
            assert at["mapId"] == self.position["mapId"] and self._distance(first) <= 0.1
            self.nodes, self.last, self.actions, self.is_cancelled = others, first, {}, False
        self.order, self.update, self.errors = order["orderId"], order["orderUpdateId"], []
        self.actions |= {action["actionId"]: "WAITING" for node in others for action in node["actions"]}

    def _distance(self, node):
        return math.dist(*((each["x"], each["y"]) for each in (self.position, node["nodePosition"])))

    def advance(self, seconds):
        self.charge = min(100.0, self.charge + seconds * self.charging)
        if action := next(
            (a for a in self.last.get("actions", ()) if self.actions[a["actionId"]] not in OVER), None
        ):
            self.actions[action["actionId"]], self._busy = "RUNNING", self._busy + seconds
            if self._busy >= 4:
                self.actions[action["actionId"]] = self._carry_out(action)
        elif self.nodes and self.nodes[0]["released"] and not self.charging:
            distance, goal = self._distance(self.nodes[0]), self.nodes[0]["nodePosition"]
            share = min(1, self.speed * seconds / distance) if distance else 1
            self.position |= {
                key: self.position[key] + share * (goal[key] - self.position[key]) for key in "xy"
            }
            self.charge = max(0.0, self.charge - share * distance / 20)
            if share == 1:
                self.last, self._busy = self.nodes.pop(0), 0
                self.position["mapId"] = goal["mapId"]

    def _carry_out(self, action):
        kind = action["actionType"]
        if self.fails(action) or (kind == "drop" and not self.loads):
            return "FAILED"
        self.loads = {"pick": [*self.loads, {}], "drop": self.loads[1:]}.get(kind, self.loads)
        self.charging = kind == "startCharging"
        self.done.append((kind, self.last["nodeId"]))
        return "FINISHED"

    def news(self, now):
        """Its state, after a change or half a minute."""
        is_third = self.robot.major == 3
        actions = [{"actionId": key, "actionStatus": status} for key, status in self.actions.items()]
        state = {
            "orderId": self.order,
            "orderUpdateId": self.update,
            "lastNodeId": self.last["nodeId"],
            "lastNodeSequenceId": self.last["sequenceId"],
            "nodeStates": [{key: n[key] for key in ("nodeId", "sequenceId", "released")} for n in self.nodes],
            "edgeStates": [],
            "actionStates": actions + self.instants[-1:] * (not is_third),
            "driving": False,
            "operatingMode": self.mode,
            "errors": self.errors,
            "safetyState": {"activeEmergencyStop" if is_third else "eStop": "NONE", "fieldViolation": False},
        }
        state |= {"loads": self.loads} if self.tells_loads else {}
        state |= {"instantActionStates": self.instants} if is_third else {}
        if self._told == (told := (json.dumps(state), self.charging, now // 30)):
            return None
        self._told, position = told, self.position | {"theta": 0}
        if is_third:
            state["mobileRobotPosition"] = position | {"localized": True}
            state["powerSupply"] = {"stateOfCharge": self.charge, "charging": self.charging}
        else:
            state["agvPosition"] = position | {"positionInitialized": True}
            state["batteryState"] = {"batteryCharge": self.charge, "charging": self.charging}
        return self.header(now) | state

    def header(self, now):
        return {
            "headerId": 0,
            "timestamp": datetime.fromtimestamp(now, UTC).isoformat(),
            "version": self.robot.version,
            "manufacturer": self.robot.manufacturer,
            "serialNumber": self.robot.serial_number,
        }
