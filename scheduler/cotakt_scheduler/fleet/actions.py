"""The action that a robot has in hand, from when it is given to the reports of its outcome."""

import json
import math
from collections import Counter

from cotakt.v1 import Activity, OpenTask
from cotakt_scheduler.fleet.commands import Action, Options, Outcome, Status
from cotakt_scheduler.fleet.ledger import Ledger, Store
from cotakt_scheduler.fleet.site_link import SiteLink, is_started

_KEPT = ("id", "mode", "crew", "charger", "level", "location", "start", "end")


class Actions:
    """An action is in the store before the body gets it, so its job is never handed over while in doubt."""

    def __init__(
        self, ledger: Ledger, link: SiteLink, store: Store, options: Options, notes: list[str]
    ) -> None:
        self._ledger, self._link, self._store, self._options, self._notes = (
            ledger,
            link,
            store,
            options,
            notes,
        )
        self.current: Action | None = None
        self.task = OpenTask()  # That of the current action, or the one that a charge is for.
        self.retry_at, self.charged_for, self.declined = -math.inf, 0, 0
        self.refused: set[int] = set(json.loads(store.get("refused", b"[]")))
        self._key = ""  # What the ids of its events begin with. It is empty until the action has begun.
        self._failures = Counter[int]()
        if "action" in store:
            *fields, self._key = json.loads(store["action"])
            self.task, kept = OpenTask.FromString(store["action task"]), dict(zip(_KEPT, fields, strict=True))
            task = None if kept["charger"] else self.task.task
            self._hold(Action(**kept)._replace(crew=tuple(kept["crew"]), task=task, is_resumed=True))

    @property
    def is_begun(self) -> bool:
        return bool(self.current and self._key)

    @property
    def trouble(self) -> str:
        """A robot goes on trying what it cannot refuse, such as the drop of the load that it carries."""
        failing = [mark for mark, count in self._failures.items() if count >= self._options.attempts]
        own = [mark for mark in failing if mark in self._ledger.owned[self._ledger.me]]
        own = [mark for mark in own if not self._ledger.tasks[mark].needs_site]  # It would not be planned.
        return f"it keeps failing at {self._ledger.tasks[own[0]].task.id}" if own else ""

    def give(self, action: Action, task: OpenTask, now: float, *, is_running: bool = False) -> None:
        """With `is_running`, the site has the start already."""
        action = action._replace(id=f"{task.mark:016x}.{round(now * 1000)}")
        self.task, self._key = task, f"fleet/{action.id}" * is_running
        self._store["action task"] = task.SerializeToString()
        self._hold(action)

    def withdraw(self) -> None:
        if self.current and not self._key:
            self.current = self.current._replace(is_withdrawn=True)

    def refuse(self, mark: int, why: str, now: float) -> None:
        name = self._ledger.tasks[mark].task.id
        self._notes.append(f"Refused {name}: {why}.")
        self._keep_refused({*self.refused, mark})
        self._link.post("", now, task_refused={"task": name, "agent": self._ledger.me, "reason": why})

    def track(self, status: Status, now: float) -> None:
        if not (action := self.current) or status.action != action.id:
            return
        offset, added = self._link.offset, self.task.added_time.ToMicroseconds() / 1e6 + 0.001
        if not self._key and status.outcome is not Outcome.DECLINED:
            # The members of a crew see one start, and so give their events the same ids.
            self._key = f"fleet/{self.task.mark:016x}.{round(1000 * (status.start or now))}"
            self._report_start(action, max(added, status.start + offset if status.start else now))
            self._hold(action._replace(is_withdrawn=False))
        if status.outcome is not Outcome.RUNNING:
            self._report_end(action, status, max(added, status.end + offset if status.end else now), now)
            self._hold(None)

    def follow_plan(self, status: Status | None, now: float) -> None:
        """For a settled brief. It has the last word on an action whose fate a person has reported."""
        ledger, action, me = self._ledger, self.current, self._ledger.me
        self._keep_refused({mark for mark in self.refused if self._is_still_refused(mark)})
        if action and action.task:
            task = ledger.tasks.get(self.task.mark)
            is_idle = not status or status.trouble or status.action != action.id
            if not task or (self._key and is_idle and not is_started(task)):
                self._hold(None)
            elif not _is_planned_for(task, me):
                self.withdraw()
        for task in () if self.current else filter(is_started, ledger.brief.tasks):
            work = task.planned.assignment
            if me in work.agents and not ledger.is_over(task.mark):
                found = Action("", task.task, work.mode, tuple(work.agents), location=task.task.location)
                self.give(found._replace(start=now, end=now, is_resumed=True), task, now, is_running=True)
                return

    def _is_still_refused(self, mark: int) -> bool:
        """An override undoes a refusal, unless the body cannot do the job at all."""
        if not (task := self._ledger.tasks.get(mark)):
            return False
        is_impossible = any(map(self._options.objection, self._ledger.job_of(mark).job.tasks))
        return is_impossible or not _is_planned_for(task, self._ledger.me)

    def _hold(self, action: Action | None) -> None:
        self.current = action
        self._ledger.take_in_hand(self.task.mark if action and action.task else 0)
        if action:
            self._store["action"] = json.dumps(
                [*(getattr(action, name) for name in _KEPT), self._key]
            ).encode()
        else:
            del self._store["action"], self._store["action task"]

    def _report_start(self, action: Action, time: float) -> None:
        if action.task:
            self._notes.append(f"Started {action.task.id}.")
            start = {"task": action.task.id, "agents": action.crew, "mode": action.mode}
            self._link.post(f"{self._key}/start", time, task_started=start)
        else:
            self._notes.append(f"Charging at {action.charger}.")
            end = {"expected_end_time": {"seconds": math.ceil(time + action.end - action.start)}}
            self._link.post(f"{self._key}/charge", time, activity_started=self._charge(action) | end)

    def _report_end(self, action: Action, status: Status, time: float, now: float) -> None:
        mark, name, why = self.task.mark, self.task.task.id, status.reason or "the robot gives no reason"
        if status.outcome is Outcome.FAILED:
            self._notes.append(f"Failed at {action.charger or name}: {why}.")
            self.retry_at = now + self._options.retry
        if not action.task:
            self.charged_for = mark
            if self._key:
                self._link.post(f"{self._key}/charged", time, activity_finished=self._charge(action))
        elif status.outcome is Outcome.DONE:
            self._notes.append(f"Finished {name}.")
            self._link.post(f"{self._key}/end", time, task_finished={"task": name})
            self._ledger.finish(mark, now)
            del self._failures[mark]
        else:
            if self._key:
                self._link.post(f"{self._key}/end", time, task_failed={"task": name})
            self.declined = mark if status.outcome is Outcome.DECLINED else 0
            self._failures[mark] += len(action.crew) == 1 and (
                status.outcome is Outcome.FAILED or bool(status.reason)
            )
            self._ledger.take_in_hand(0)
            is_free = mark in self._ledger.tasks and not self._ledger.job_of(mark).is_begun
            if self._failures[mark] >= self._options.attempts and is_free:
                del self._failures[mark]
                self.refuse(mark, why, now)
                self.retry_at = now

    def _keep_refused(self, marks: set[int]) -> None:
        if marks != self.refused:
            self.refused, self._store["refused"] = marks, json.dumps(sorted(marks)).encode()

    def _charge(self, action: Action) -> dict[str, object]:
        return {"kind": Activity.CHARGE, "agents": [self._ledger.me], "resource": action.charger}


def _is_planned_for(task: OpenTask, agent: str) -> bool:
    return agent in task.planned.assignment.agents
