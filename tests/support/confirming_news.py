"""Confirms why a plan changed, with the plan checker and a record of what really happened."""

import copy
import itertools
import math
from functools import cache

from cotakt.v1 import News, Rule, Schedule
from cotakt_models.subproblems import restricted
from cotakt_scheduler.checker import check

CLASHES = {Rule.RULE_AGENT, Rule.RULE_MIN_GAP, Rule.RULE_MAX_GAP, Rule.RULE_LINKED_CREWS}
CROWDS = {Rule.RULE_CAPACITY, Rule.RULE_STRAIN}
RULES = {
    News.AWAY: {Rule.RULE_AVAILABILITY, Rule.RULE_DOWNTIME},
    News.BACK: {Rule.RULE_AVAILABILITY, Rule.RULE_DOWNTIME},
    News.PACE: {Rule.RULE_DURATION},
    News.PINNED: {Rule.RULE_PINNED_AGENTS, Rule.RULE_PINNED_START},
    News.CREW: {Rule.RULE_CREW, Rule.RULE_CERTIFICATE},
}


class Change:
    """From one `Judge` to another. `done` has the finished work, and `outages` (who, start, end) of each."""

    def __init__(self, old, new, done=None, outages=()):
        self._old, self._new, self._outages = old, new, outages
        now = old.problem.start_time.seconds
        self._done = {
            name: work
            for name, work in (done or {}).items()
            if name in old.plan and (work.end_time.seconds > now or not old.tasks[name].HasField("progress"))
        }
        self._was, self._now, self._tasks = old.plan, new.plan | self._done, new.tasks | old.tasks
        self._bare = restricted(old.problem, ())
        self._leads_to = cache(self._find_clash)

    def confirm(self, outlook, answer):
        changes = [change for news in answer.news for change in news.changes]
        told = [change.task for change in changes]
        assert len(told) == len({*told}) and {*told} >= self._to_tell(outlook), "a change is left out"
        counts = [len(news.changes) for news in answer.news]
        assert counts == sorted(counts) and all(counts), "not the gentlest first"
        for change in changes:
            assert self._moved(change.task) >= 60, change
            assert outlook.agent in ("", *change.before.agents, *change.after.agents), change
        for news, change in ((each, change) for each in answer.news for change in each.changes):
            if news.kind == News.REPLANNED:
                assert not self._is_spoilt(change.task), change
            else:
                assert change.path[-1] == change.task and self._is_true(news, change.path[0]), (news, change)
                assert all(itertools.starmap(self._leads_to, itertools.pairwise(change.path))), change

    def confirm_unforced(self, answer, whole):
        """No task that a fact has moved is in the way of what is put down to the planner."""
        forced = {c.task for news in whole.news for c in news.changes if c.path and self._is_large(news, c)}
        for change in (c for news in answer.news if news.kind == News.REPLANNED for c in news.changes):
            found = self._new.broken_by(self._was[change.task]) if change.task in self._was else []
            assert not any(each.rule in CLASHES and forced & {*each.tasks} for each in found), change

    def _is_large(self, news, change):
        first = change.path[0]
        if news.kind == News.PACE:
            return self._is_spoilt(first)
        if news.kind == News.NOT_STARTED:
            return self._new.problem.start_time.seconds - self._was[first].start_time.seconds >= 60
        return news.kind != News.PROGRESS or self._moved(first) >= 60

    def _is_spoilt(self, name):
        """Whether the news alone has made its old place wrong."""
        if name not in self._was or name not in self._new.tasks:
            return name not in self._old.tasks or name not in self._new.tasks
        own = {rule for rules in RULES.values() for rule in rules}
        known = {each.rule for each in self._old.broken_by(self._was[name])}
        found = [each for each in self._new.broken_by(self._was[name]) if each.rule in own - known]
        return any(each.rule != Rule.RULE_DURATION or each.excess.seconds >= 60 for each in found)

    def _moved(self, name):
        was, now = self._was.get(name), self._now.get(name)
        if not was or not now or {*was.agents} != {*now.agents}:
            return math.inf if was or now else 0
        return max(
            abs(getattr(was, end).seconds - getattr(now, end).seconds) for end in ("start_time", "end_time")
        )

    def _to_tell(self, outlook):
        names = set()
        for judge in (self._old, self._new):
            own = [
                work
                for name, work in judge.plan.items()
                if outlook.agent in ("", *work.agents) and not self._has_started(name)
            ]
            own.sort(key=lambda work: work.start_time.seconds)
            # An agent's tasks that others have started take up places among its next ones.
            lost = sum(
                self._has_started(name)
                and outlook.agent in {*work.agents} - {*self._now.get(name, work).agents}
                for name, work in judge.plan.items()
            )
            names |= {
                work.task for work in own[: max(0, outlook.next_tasks - lost) if outlook.next_tasks else None]
            }
        return {name for name in names if self._moved(name) >= 60}

    def _has_started(self, name):
        return name in self._done or self._new.tasks.get(name, self._tasks[name]).HasField("progress")

    def _is_true(self, news, name):
        """Whether the fact is so, and bears on that task by itself."""
        was, now = self._was.get(name), self._now.get(name)
        match news.kind:
            case News.ADDED:
                return name not in self._old.tasks and name in self._new.tasks
            case News.CANCELLED:
                return name not in self._new.tasks and name not in self._done
            case News.PROGRESS:
                return (self._has_started(name) or self._old.tasks[name].HasField("progress")) and was != now
            case News.NOT_STARTED:
                return (
                    was.start_time.seconds < self._new.problem.start_time.seconds
                    and not self._has_started(name)
                )
            case News.REDEFINED:
                return self._old.tasks[name] != self._new.tasks[name]
            case News.AWAY if self._was_out(news.agent or news.resource, was):
                return True
        before = self._old.broken_by(now) if now and news.kind not in (News.AWAY, News.PACE) else []
        after = self._new.broken_by(was) if was and news.kind != News.BACK else []
        who = "" if news.kind == News.PACE else news.agent or news.resource
        return any(
            each.rule in RULES[news.kind] and who in ("", *each.agents, *each.resources)
            for each in before + after
        )

    def _was_out(self, who, work):
        needs = [*work.agents, *self._tasks[work.task].modes[work.mode].resources]
        spans = [(start, end) for name, start, end in self._outages if name == who and who in needs]
        return any(start < work.end_time.seconds and work.start_time.seconds < end for start, end in spans)

    def _find_clash(self, cause, name):
        """Whether one task's place in either plan keeps the other from its place in the other plan."""
        for here, there in ((self._now, self._was), (self._was, self._now)):
            if place := there.get(name):
                pair = self._broken({cause, name}, [place, *filter(None, [here.get(cause)])])
                if any(each.rule in CLASHES and {cause, name} <= {*each.tasks} for each in pair):
                    return True
                if self._keeps_its_turn(cause, name, here, there):
                    return True
        for here, there in ((self._now, self._was), (self._was, self._now)):
            plan = here | {name: there[name]} if name in there else {}
            if any(
                e.rule in CROWDS and {cause, name} <= {*e.tasks} for e in self._broken(plan, plan.values())
            ):
                return True
        return False

    def _keeps_its_turn(self, cause, name, here, there):
        works = [plan.get(each) for plan in (here, there) for each in (cause, name)]
        if not all(works) or not set.intersection(*({*work.agents} for work in works)):
            return False
        ahead, behind, was_ahead, was_behind = (work.start_time.seconds for work in works)
        return ahead < behind and was_ahead < was_behind < works[0].end_time.seconds

    def _broken(self, names, works):
        """With no past, so that started and finished work is judged like any other."""
        problem = copy.deepcopy(self._bare)
        for name in names:
            problem.tasks.append(self._tasks[name])
            problem.tasks[-1].ClearField("progress")
        links = [*self._old.problem.links, *self._new.problem.links]
        problem.links.extend(link for link in links if link.before in names and link.after in names)
        return check(problem, Schedule(status=Schedule.FEASIBLE, assignments=works)).violations
