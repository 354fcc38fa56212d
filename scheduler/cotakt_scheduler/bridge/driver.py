"""Decides what one robot does next, from the site's plan and the robot's state."""

import logging
import math
from collections.abc import Callable
from typing import NamedTuple

from cotakt.v1 import Agent, PlannedTask
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.bridge.layout import Layout, Place
from cotakt_scheduler.bridge.link import Link, Rejection
from cotakt_scheduler.bridge.orders import ActionId, OrderWriter, order_id, order_prefix
from cotakt_scheduler.bridge.outcomes import Outcomes, Released
from cotakt_scheduler.bridge.plans import Plan
from cotakt_scheduler.bridge.reports import Reports
from cotakt_scheduler.bridge.settings import CHARGE, Settings
from cotakt_scheduler.bridge.states import State, one_line
from cotakt_scheduler.bridge.steps import EARLY, Step, Steps

log = logging.getLogger("cotakt.bridge")
_CHARGE_PATIENCE = 60  # Seconds beyond twice the expected time. A battery may never get quite full.


class Surroundings(NamedTuple):
    """What a driver asks of the rest of the bridge."""

    site: str
    plan: Plan
    settings: Settings
    may_start: Callable[[str], bool]  # By what the site has been told of a task's predecessors and so on.
    is_taken: Callable[[str, str], bool]  # Whether a charger is filled by robots other than this one.


class _View(NamedTuple):
    """A robot's state, and what follows from it alone."""

    state: State
    is_own: bool  # Whether its order is from this site.
    action: Released | None
    place: Place | None

    @property
    def is_acting(self) -> bool:
        return bool(self.action and not self.action.state.is_over)


class Driver:
    def __init__(self, name: str, link: Link, surroundings: Surroundings, *, is_quiet: bool = False) -> None:
        """`is_quiet` leaves the log of its events to whoever takes them."""
        self._name, self.link, self._around = name, link, surroundings
        self._plan, self._settings = surroundings.plan, surroundings.settings
        self.reports = Reports(name, is_quiet)
        self._outcomes = Outcomes(name, self._settings, self._plan, self.reports)
        self.charger = ""  # The one that it is on, or has been told to use.
        self._mismatch = ""  # A trouble that shows only by comparing the robot with the plan.
        self._setback, self._setback_until, self._setbacks = "", -math.inf, 0
        self._charge_limit = math.inf
        self._spoilt = ""  # The order that is not to be continued.
        self._is_planned_for = False  # Whether the plan has had it as available since its last outage.
        self._last_outcome: tuple[ActionId, str] | None = None

    def define(self, agent: Agent, layout: Layout) -> None:
        """Before the first step, and when the site's definition changes."""
        self._agent, self.layout = agent, layout
        self._steps = Steps(agent, self._plan, self._settings, layout, self.link)
        self._writer = OrderWriter(self._settings.robots[self._name], self._settings, layout)
        self._view: _View | None = None

    @property
    def last_failure(self) -> str:
        return one_line(self._outcomes.last_failure)

    def forget(self) -> None:
        """For a site that may have lost events."""
        self.reports.forget()
        self._last_outcome, self._is_planned_for = None, False

    def step(self, now: float) -> None:
        state, pause = self.link.current(now), self._settings.answer_seconds
        if self.link.unanswered >= self._settings.attempts:
            self.link.unanswered = 0
            self._set_back("it does not act on its orders", now, at_once=True)
        if not state:
            if loss := self.link.loss(now):
                self.reports.availability(loss, now, pause)
                self._is_planned_for = False
            return
        view, hindrance = self._view_of(state), state.hindrance()
        if not hindrance and not view.is_own and state.node_states:
            hindrance = f"it is working on the order {quote(state.order_id)}, which is not from this site"
        self._note_setbacks(view, now)
        self._report_work(view, now)
        if self._is_settled() and not hindrance:
            self._mismatch = self._compare(view, now)
        trouble = hindrance or self._mismatch or (self._setback if now < self._setback_until else "")
        self.reports.availability(trouble, now, pause)
        self._is_planned_for = not self.reports.trouble and (self._is_planned_for or self._is_settled())
        self._report_readings(view, now)
        if not hindrance and not state.safety_state.field_violation:
            self._drive(view, bool(trouble), now)

    def _view_of(self, state: State) -> _View:
        if not self._view or self._view.state is not state:
            is_own = state.order_id.startswith(order_prefix(self._around.site))
            self._view = _View(
                state, is_own, Released.of(state) if is_own else None, self.layout.place_of(state)
            )
        return self._view

    def _is_settled(self) -> bool:
        """Whether the plan accounts for all that the robot has done."""
        summary = self._plan.summary
        return not self.reports.unsent and summary.revision >= self.reports.revision and not summary.failure

    def _note_setbacks(self, view: _View, now: float) -> None:
        state = view.state
        if rejection := self.link.take_rejection():
            self._on_rejection(rejection, now)
        critical = [each for each in state.errors if each.error_level == "CRITICAL"]
        if critical and view.is_own and state.node_states and self._spoilt != state.order_id:
            self._spoilt = state.order_id
            self._set_back(f"it cannot go on: {critical[0]}", now)

    def _on_rejection(self, rejection: Rejection, now: float) -> None:
        order, last = rejection.order, rejection.order["nodes"][-1]
        self._spoilt = order["orderId"] if order["orderUpdateId"] else self._spoilt
        self._set_back(why := f"it rejects its order: {rejection.error}", now)
        if last["released"] and last["actions"] and (task := self._plan.in_hand(self._name)):
            self._outcomes.fail(task, last["actions"][0]["actionId"], why, now)

    def _set_back(self, why: str, now: float, at_once: bool = False) -> None:
        """One may be due to a race. After a second with no action done between, the robot is out a while."""
        self._setbacks += 1
        if self._setbacks > 1 or at_once:
            self._setback, self._setback_until = why, now + self._settings.retry_seconds
        else:
            log.warning("%s: %s", self._name, one_line(why))

    def _report_work(self, view: _View, now: float) -> None:
        state, action, place = view.state, view.action, view.place
        is_charge = bool(action and action.id.kind == "charge")
        chargers = (self.layout.chargers[name] for name in self._agent.battery.chargers)
        charger = next((each.id for each in chargers if place and each.location == place.location), "")
        self.charger = charger if state.battery.charging or (is_charge and view.is_acting) else ""
        if not action or view.is_acting:
            return
        outcome = action.id, action.state.action_status
        is_new, self._last_outcome = outcome != self._last_outcome, outcome
        is_done = action.state.action_status == "FINISHED"
        if is_done and is_new:
            self._setbacks = 0
        if not is_charge:
            self._outcomes.report(action, state, now)
            if is_new:
                self._outcomes.report_lost(action, now)
        elif is_done:
            left = self._steps.charging_seconds(state, int(action.id.subject))
            self._charge_limit = now + 2 * left + _CHARGE_PATIENCE if is_new else self._charge_limit
            self._outcomes.report_charge(action, state, charger, now + left, now)
        elif is_new and self._spoilt != state.order_id and state.is_automatic:
            self._set_back(f"it cannot charge: {action.failure(state)}", now)

    def _compare(self, view: _View, now: float) -> str:
        """The trouble, if the robot is not where or as the plan has it."""
        state, task = view.state, self._plan.in_hand(self._name)
        if view.is_acting or (task and state.node_states):
            return ""
        if not state.node_states and not view.place:
            at = state.position
            where = (
                f"{at.x:.1f}, {at.y:.1f} on the map {quote(at.map_id)}" if at else quote(state.last_node_id)
            )
            return f"it is at {where}, which is on none of the site's routes"
        if not task:
            return self._outcomes.load_trouble(state)
        is_recorded = view.action and view.action.is_for(task)
        if self._outcomes.is_alone(task) and self._settings.action_for(task.type) and not is_recorded:
            return self._outcomes.settle_forgotten(
                task, state, view.place.location if view.place else "", now
            )
        return ""

    def _report_readings(self, view: _View, now: float) -> None:
        state = view.state
        if state.operating_mode == "STARTUP":  # Its state need not be valid yet.
            return
        if not self.charger and not view.is_acting:  # A position would end a charge.
            # On the way, the nearest location may be on another route.
            if view.is_own and state.node_states and state.last_node_id in self.layout.locations:
                self.reports.position(state.last_node_id, now, is_urgent=not state.base)
            elif view.place and not state.node_states:
                self.reports.position(view.place.location, now, is_urgent=view.is_own)
        self.reports.battery(self._agent, state.battery.per_cent, now)

    def _drive(self, view: _View, has_trouble: bool, now: float) -> None:
        state, action, task = view.state, view.action, self._plan.in_hand(self._name)
        is_for_task = bool(action and task and action.is_for(task))
        waiting = next(iter(self._plan.agendas[self._name]), None)
        if waiting and self._is_settled() and (why := self._steps.objection(waiting)):
            self._outcomes.refuse(waiting, self._outcomes.key(waiting), why, now)
        if view.is_own and self._spoilt == state.order_id and (state.node_states or view.is_acting):
            self._cancel(state, now)
        elif action and view.is_acting:
            # A drop is left to finish, or its load would stay on board.
            if action.id.kind in ("pick", "other") and self._is_settled() and not is_for_task:
                self._cancel(state, now)
        elif state.node_states:
            if not action and (has_trouble or self._is_planned_for):
                self._continue(state, has_trouble, now)
        elif state.battery.charging and action and action.id.kind == "charge":
            left = self._steps.charging_seconds(state, int(action.id.subject))
            if not left or now >= self._charge_limit:
                self._stop_charging(now)
            else:
                self.link.expect_state_within(max(1, left), now)
        elif state.is_idle and view.place and self._is_planned_for and self._is_settled() and not is_for_task:
            self._set_out(state, view.place, now)

    def _set_out(self, state: State, place: Place, now: float) -> None:
        if not (step := self._steps.next(place.location, state, now)):
            self.link.tidy(state, now)
            return
        path, goal = self.layout.path(place.location, step.goal.location), step.goal
        if step.charge and self.link.factsheet and (why := self.link.factsheet.lack(CHARGE, ())):
            self._set_back(f"it cannot charge: {why}", now, at_once=True)
        elif path is None:
            why = f"no route leads from {quote(place.location)} to {quote(goal.location)}"
            self._set_back(why, now, at_once=True)
        elif not path and place.distance <= self._settings.tolerance_metres and not goal.action_type:
            if step.task:
                self._stay(step.task, now)
        elif state.battery.charging:
            self._stop_charging(now)
        else:
            order = order_id(self._around.site, self._plan.summary, self._name, state.order_id, goal)
            self.link.send_order(self._writer.new(order, state, place, path, goal), now)

    def _continue(self, state: State, has_trouble: bool, now: float) -> None:
        """Extends the base, replaces the horizon if the plan has changed, or releases the action."""
        stitch = state.decision_point[0]
        is_usable = stitch in self.layout.locations and not has_trouble
        step = self._steps.next(stitch, state, now) if is_usable else None
        if not step or (path := self.layout.path(stitch, step.goal.location)) is None:
            if not state.base and self._is_settled():  # So that it stops on a node.
                self._cancel(state, now)
            return
        has_arrived = not path and not state.base
        release = has_arrived and self._is_settled() and self._may_act(step, state.order_id, now)
        if order := self._writer.update(state, self.link.next_update(state), path, step.goal, release):
            self.link.send_order(order, now)

    def _may_act(self, step: Step, order: str, now: float) -> bool:
        """A task's start is reported first, so that the site gives it to nobody else."""
        if not step.goal.action_type or not step.task:
            return False
        if step.charge:
            if step.start > now + EARLY or self._around.is_taken(step.charge.resource, self._name):
                return False
            self.charger = step.charge.resource
            return True
        if self._is_to_start(step.task, now):
            self._outcomes.start(step.task, ActionId.of(step.goal.action_type, step.goal.subject, order), now)
        return step.task.state == PlannedTask.RUNNING

    def _is_to_start(self, task: PlannedTask, now: float) -> bool:
        is_due = task.state == PlannedTask.PLANNED and task.assignment.start_time.seconds <= now + EARLY
        is_allowed = is_due and self._outcomes.is_alone(task) and self._outcomes.may_try(task, now)
        return is_allowed and self._around.may_start(task.assignment.task)

    def _stay(self, task: PlannedTask, now: float) -> None:
        """For a task that needs the robot only to be there."""
        is_over = task.state == PlannedTask.RUNNING and 0 < task.assignment.end_time.seconds <= now
        if self._is_to_start(task, now):
            self._outcomes.start(task, self._outcomes.key(task), now)
        elif is_over and self._outcomes.is_alone(task):
            self._outcomes.finish(task, self._outcomes.key(task), now)

    def _cancel(self, state: State, now: float) -> None:
        self._spoilt = state.order_id
        self.link.send_instant("cancelOrder", now, lambda later: later.is_idle)

    def _stop_charging(self, now: float) -> None:
        self.link.send_instant("stopCharging", now, lambda later: not later.battery.charging)
