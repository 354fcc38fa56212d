"""Writes orders and their updates.

An order is one journey and at most one action. The action has a node of its own, where the journey ends, and
that stays in the horizon until the robot has arrived and may begin. A node's content follows from its
location alone, so the stitching node is sent again unchanged even after a restart.
"""

import hashlib
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

from cotakt.v1 import ScheduleSummary
from cotakt_scheduler.bridge.layout import Layout, Place
from cotakt_scheduler.bridge.settings import CHARGE, DROP, PICK, RobotSettings, Settings
from cotakt_scheduler.bridge.states import State

Json = dict[str, Any]
START = "cotakt.start"  # The temporary node of a robot that does not stand on a location.
_ON_NODE = 0.1  # Metres. Further off, a robot may refuse a first node as out of its range.
_KINDS = {PICK: "pick", DROP: "drop", CHARGE: "charge"}
_ACTION = re.compile(
    r"(?P<order>[\w.]{1,60})\.(?P<kind>pick|drop|other|charge(?=\.[0-9]+$))\.(?P<subject>[0-9a-f]{1,12})"
)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def order_prefix(site: str) -> str:
    return f"cotakt.{digest(site)[:4]}."


def order_id(site: str, plan: ScheduleSummary, *context: object) -> str:
    """The same for the same plan and context, so that an order that is sent again counts once."""
    return f"{order_prefix(site)}{plan.plan_time.seconds}.{digest(plan.version, plan.checksum, context)[:8]}"


def order_time(order: str) -> int:
    """That of the plan for which `order_id` made it."""
    found = re.fullmatch(r"cotakt\.\w+\.([0-9]{1,12})\.\w+", order)
    return int(found[1]) if found else 0


class ActionId(NamedTuple):
    """It tells a restarted bridge what a robot's action is for."""

    kind: str  # "pick", "drop", "charge" or "other".
    subject: str  # The digest of the task's id, or for a charge the per cent at which it is to end.
    order: str

    @classmethod
    def of(cls, action_type: str, subject: str, order: str) -> Self:
        return cls(_KINDS.get(action_type, "other"), subject, order)

    @classmethod
    def read(cls, text: str, order: str) -> Self | None:
        """None unless it is of this order."""
        found = _ACTION.fullmatch(text)
        return cls(found["kind"], found["subject"], order) if found and found["order"] == order else None

    def __str__(self) -> str:
        return f"{self.order}.{self.kind}.{self.subject}"


class Goal(NamedTuple):
    location: str
    action_type: str = ""  # Empty for a journey with no action.
    parameters: Sequence[tuple[str, object]] = ()
    subject: str = ""  # As in `ActionId`.


class OrderWriter(NamedTuple):
    robot: RobotSettings
    settings: Settings
    layout: Layout

    def new(self, order: str, state: State, place: Place, path: Sequence[str], goal: Goal) -> Json:
        """`path` leads on from `place`. The action is never released by a new order."""
        if not state.position or place.distance <= _ON_NODE:
            return self._order(order, 0, self._node(place.location), 0, path, goal, self.settings.base_nodes)
        if not path or place.distance > self.settings.tolerance_metres:
            path = [place.location, *path]
        position = {"x": state.position.x, "y": state.position.y, "mapId": state.position.map_id}
        start = {"nodeId": START, "nodePosition": position, "actions": []}
        return self._order(order, 0, start, 0, path, goal, self.settings.base_nodes)

    def update(
        self, state: State, update: int, path: Sequence[str], goal: Goal, release: bool
    ) -> Json | None:
        """`path` leads on from the decision point. None if the robot has all that already."""
        stitch, sequence = state.decision_point
        more = max(0, self.settings.base_nodes - len(state.base))
        horizon = [*path, *[goal.location] * bool(goal.action_type)]
        if not release and not (more and path) and horizon == state.horizon:
            return None
        return self._order(state.order_id, update, self._node(stitch), sequence, path, goal, more, release)

    def _order(
        self,
        order: str,
        update: int,
        first: Json,
        sequence: int,
        path: Sequence[str],
        goal: Goal,
        released: int,
        release_action: bool = False,
    ) -> Json:
        nodes = [first | {"released": True}]
        nodes += [self._node(name) | {"released": index < released} for index, name in enumerate(path)]
        if goal.action_type:
            action = {
                "actionType": goal.action_type,
                "actionId": str(ActionId.of(goal.action_type, goal.subject, order)),
                "blockingType": "HARD",
                "actionParameters": [{"key": key, "value": value} for key, value in goal.parameters],
            }
            nodes.append(self._node(goal.location) | {"released": release_action, "actions": [action]})
        for index, node in enumerate(nodes):
            node["sequenceId"] = sequence + 2 * index
        edges = [self._edge(*pair) for pair in pairwise(nodes)]
        return {"orderId": order, "orderUpdateId": update, "nodes": nodes, "edges": edges}

    def _node(self, name: str) -> Json:
        location, station = self.layout.locations[name], self.settings.stations.get(name)
        position: Json = {"x": location.x, "y": location.y, "mapId": self.settings.map_of(location.floor)}
        if station and station.theta is not None:
            position["theta"] = station.theta
        return {"nodeId": name, "nodePosition": position, "actions": []}

    def _edge(self, start: Json, end: Json) -> Json:
        ends = {"startNodeId": start["nodeId"], "endNodeId": end["nodeId"]}
        return {
            "edgeId": ":".join(ends.values()),
            "sequenceId": start["sequenceId"] + 1,
            "released": end["released"],
            "actions": [],
        } | (ends if self.robot.major == 2 else {})


def instant_action(robot: RobotSettings, action_type: str, action_id: str, order: str = "") -> Json:
    """`order` is the one to cancel, which only version 3 can be told."""
    action: Json = {"actionType": action_type, "actionId": action_id, "blockingType": "NONE"}
    if robot.version == "2.0.0":  # Its schema and its text name this field differently.
        action["actionName"] = action_type
    if order and robot.major == 3:
        action["actionParameters"] = [{"key": "orderId", "value": order}]
    return {"actions": [action]}
