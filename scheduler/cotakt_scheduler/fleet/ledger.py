"""What one robot knows of the open tasks, and of who owns each.

A task has one owner at a time. Only that owner may begin it, or write its next turn, and it does so on disk
before anyone hears of it. So the turns of a task form one chain, of which the highest that is known stands.
A robot whose knowledge is out of date may wrongly think that another owns a task, but never that it does
itself. Nothing here depends on clocks.
"""

import copy
from collections import defaultdict
from collections.abc import Iterable, MutableMapping

from cotakt.v1 import OpenTask, Ownership, RobotBrief
from cotakt_scheduler.fleet.tied_tasks import TiedTasks, ties_of

Store = MutableMapping[str, bytes]
HANDED, ACCEPTED, CLOSED, DONE = (
    Ownership.STAGE_UNSPECIFIED,
    Ownership.ACCEPTED,
    Ownership.CLOSED,
    Ownership.DONE,
)
KEPT_SECONDS = 7 * 86_400
_NOBODY = Ownership()
_FORGET_EVERY, _STORE_EVERY = 3600, 60


def _essence(brief: RobotBrief) -> object:
    """A brief in which only planned times have moved is not worth the wear of writing it each time."""
    tasks = [(t.mark, t.task, t.links, t.holds, t.planned.assignment.agents) for t in brief.tasks]
    return brief.create_time, brief.definition, brief.settings, brief.outages, brief.fleet, tasks


class Ledger:
    """Tasks go by their marks. Messages are never changed once they are here, so they may be shared."""

    tasks: dict[int, OpenTask]  # Those that are open, as far as it knows, or were at its last brief.

    def __init__(self, me: str, store: Store) -> None:
        self.me, self._store = me, store
        self.brief = RobotBrief.FromString(store.get("brief", b""))
        self.version = 0  # Rises with each change that may bear on the robot's own work.
        self._entries: dict[int, Ownership] = {}
        self._heard: dict[int, OpenTask] = {}  # The tasks that are not from its own brief.
        self._stored: tuple[object, float] = None, 0.0
        self._in_hand, self._forgotten_at = 0, 0.0
        for key, data in store.items():
            if key.startswith("owner/"):
                self._entries[int(key.removeprefix("owner/"))] = Ownership.FromString(data)
            elif key.startswith("task/"):
                self._heard[int(key.removeprefix("task/"))] = OpenTask.FromString(data)
        self.unaccepted = {mark for mark, entry in self._entries.items() if entry.stage == HANDED}
        self._index()

    def entry(self, mark: int) -> Ownership:
        return self._entries.get(mark, _NOBODY)

    def is_over(self, mark: int) -> bool:
        return self.entry(mark).stage >= CLOSED

    def revision_of(self, mark: int) -> int:
        """That of the brief which the task's definition is from, or 0 if the site may lack the task."""
        return self._heard[mark].revision if mark in self._heard else self.brief.revision

    def job_of(self, mark: int) -> TiedTasks:
        """The known task, and those that are tied to it."""
        if mark not in self._jobs:
            members = [mark]
            for each in members:
                for tie in self._ties_by_mark.get(each, ()):
                    members += [other for other in self._tied[tie] if other not in members]
            tasks = [self.tasks[each] for each in members if each in self.tasks]
            job = TiedTasks.of(tasks, self._is_behind, self._is_waiting)
            self._jobs |= dict.fromkeys(members, job)
        return self._jobs[mark]

    def take_in_hand(self, mark: int) -> None:
        """Its job goes on from its end. 0 is for none."""
        before, self._in_hand = self._in_hand, mark
        self._touch(before, mark)

    def adopt(self, brief: RobotBrief, unsent: set[int], now: float) -> None:
        """`unsent` are the marks of submitted tasks that the site did not have when it wrote the brief."""
        if self.brief.revision and brief.create_time != self.brief.create_time:  # Another site of the name.
            self._drop(list(self._entries))
            self.tasks = {}
        listed = {each.mark for each in brief.tasks}
        for mark in self.tasks.keys() - listed:
            task, revision = self.tasks[mark], self.revision_of(mark)
            was_sent = not revision and f"posted/{mark}" in self._store and mark not in unsent
            if was_sent or 0 < revision <= brief.revision:
                self.close(mark, now)
        for mark, task in list(self._heard.items()):
            if mark in listed or task.revision or mark not in unsent:
                del self._heard[mark], self._store[f"task/{mark}"]
                self._store.pop(f"posted/{mark}", None)
        self.brief = brief
        if (essence := _essence(brief)) != self._stored[0] or abs(now - self._stored[1]) >= _STORE_EVERY:
            self._stored, self._store["brief"] = (essence, now), brief.SerializeToString()
        for task in brief.tasks:
            known, given = self.entry(task.mark), task.reservation
            is_other = given.turn == known.turn and given.agent != known.owner and known.stage != DONE
            if given.turn > known.turn or is_other:  # Two have the same turn only after a restore.
                self._write(task.mark, given.turn, given.agent, ACCEPTED, now)
            elif known.stage == CLOSED or (known.stage == HANDED and known.owner == self.me):
                self._write(task.mark, known.turn, known.owner, ACCEPTED, now)
        self._index()
        if now >= self._forgotten_at + _FORGET_EVERY:
            old = [mark for mark, entry in self._entries.items() if entry.learnt < now - KEPT_SECONDS]
            self._drop(mark for mark in old if mark not in self.tasks)
            self._forgotten_at = now

    def learn(self, heard: Ownership, now: float) -> None:
        known = self.entry(heard.mark)
        if (heard.turn, heard.stage) > (known.turn, known.stage):
            stage = max(heard.stage, CLOSED) if known.stage == CLOSED else heard.stage
            self._write(heard.mark, heard.turn, heard.owner, stage, now)

    def learn_task(self, task: OpenTask, now: float) -> None:
        """A task that the robot's own, later brief lacks has been closed."""
        if (mark := task.mark) in self.tasks:
            if task.revision <= self.revision_of(mark):
                return
        elif 0 < task.revision <= self.brief.revision:
            self.close(mark, now)
            return
        elif self.is_over(mark) or (not task.revision and task.added_time.seconds < now - KEPT_SECONDS):
            return  # It may have been done so long ago that the record is gone.
        self._heard[mark], self._store[f"task/{mark}"] = task, task.SerializeToString()
        if mark in self.tasks:
            self._index()
        else:
            self._add(task)
            self._touch(mark, *(other for tie in self._ties_by_mark[mark] for other in self._tied[tie]))

    def note_posted(self, mark: int) -> bool:
        """Whether the event that adds a task is still to go into the outbox. It is so only once."""
        is_new = not self.revision_of(mark) and f"posted/{mark}" not in self._store
        if is_new:
            self._store[f"posted/{mark}"] = b""
        return is_new

    def accept(self, mark: int, now: float) -> None:
        self._write(mark, self._own(mark).turn, self.me, ACCEPTED, now)

    def pass_on(self, mark: int, owner: str, now: float) -> None:
        """An empty `owner` is the site."""
        turn = self._own(mark).turn + 1
        self._write(mark, turn, owner, HANDED if owner else ACCEPTED, now, is_given=True)

    def finish(self, mark: int, now: float) -> None:
        self._write(mark, self.entry(mark).turn, self.me, DONE, now)

    def reopen(self, mark: int, now: float) -> None:
        self._write(mark, self._own(mark).turn + 1, self.me, ACCEPTED, now)

    def close(self, mark: int, now: float) -> None:
        if (known := self.entry(mark)).stage < CLOSED:
            self._write(mark, known.turn, known.owner, CLOSED, now)

    def shown(self, mark: int) -> OpenTask:
        """A task as peers are told it."""
        task = copy.deepcopy(self.tasks[mark])
        task.revision = self.revision_of(mark)
        task.ClearField("reservation")
        return task

    def _own(self, mark: int) -> Ownership:
        entry = self.entry(mark)
        assert entry.owner == self.me
        return entry

    def _is_behind(self, mark: int) -> bool:
        return mark == self._in_hand or self.is_over(mark)

    def _is_waiting(self, name: str) -> bool:
        return name in self.marks and not self._is_behind(self.marks[name])

    def _write(
        self, mark: int, turn: int, owner: str, stage: Ownership.Stage, now: float, is_given: bool = False
    ) -> None:
        old = self.entry(mark)
        entry = Ownership(mark=mark, turn=turn, owner=owner, stage=stage, learnt=now, is_given=is_given)
        self._entries[mark], self._store[f"owner/{mark}"] = entry, entry.SerializeToString()
        (self.unaccepted.add if stage == HANDED else self.unaccepted.discard)(mark)
        self.owned[old.owner].discard(mark)
        if mark in self.tasks and stage < CLOSED:
            self.owned[owner].add(mark)
        if (old.stage >= CLOSED) != (stage >= CLOSED):
            self._touch(mark)
        self.version += self.me in (old.owner, owner)

    def _touch(self, *marks: int) -> None:
        """Forgets the jobs that these tasks bear on."""
        for mark in (*marks, *(each for own in marks for each in self._followers.get(own, ()))):
            for member in self._jobs[mark].members if mark in self._jobs else ():
                self._jobs.pop(member, None)
            is_planned = mark in self.tasks and self.me in self.tasks[mark].planned.assignment.agents
            self.version += is_planned or self.entry(mark).owner == self.me

    def _drop(self, marks: Iterable[int]) -> None:
        for mark in marks:
            del self._entries[mark], self._store[f"owner/{mark}"]
            self.unaccepted.discard(mark)

    def _index(self) -> None:
        self.tasks = {}
        self.marks: dict[str, int] = {}  # By id.
        self.owned = defaultdict[str, set[int]](set)  # By owner, the known tasks that are not over.
        self._tied = defaultdict[object, list[int]](list)
        self._ties_by_mark = defaultdict[int, list[object]](list)
        self._followers = defaultdict[int, list[int]](list)
        self._jobs: dict[int, TiedTasks] = {}
        self.version += 1
        for task in ({each.mark: each for each in self.brief.tasks} | self._heard).values():
            self._add(task)

    def _add(self, task: OpenTask) -> None:
        self.tasks[mark := task.mark], self.marks[task.task.id] = task, task.mark
        if not self.is_over(mark):
            self.owned[self.entry(mark).owner].add(mark)
        for before in task.predecessors.values():
            self._followers[before].append(mark)
        for tie, member in ties_of(task):
            self._tied[tie].append(member)
            self._ties_by_mark[member].append(tie)
