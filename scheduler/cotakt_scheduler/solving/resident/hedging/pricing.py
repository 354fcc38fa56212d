"""Estimates what each hazard adds to the cost of the next tasks, by when they end and who does them.

The constants suit a plan that is made again after each event, so they are milder than a replay would suggest.
"""

import numpy as np
from scipy.special import log_ndtr, ndtr

from cotakt_models.indexed import IndexedProblem
from cotakt_models.instance import NEVER, NONE, Instance, Plan, Table
from cotakt_models.replans import Hazard, Outlook
from cotakt_scheduler.solving import risk
from cotakt_scheduler.solving.resident.hedging.candidates import Candidates, candidates, shifts
from cotakt_scheduler.solving.resident.hedging.hedges import MARGIN, Hedges, Prices
from cotakt_scheduler.solving.search.precedence_graph import PrecedenceGraph

MOST_HEDGED = 200  # Waiting tasks. Later ones will be planned again long before they start.
# A task's end is in doubt by this many times the typical spread of the time until then, up to the most.
DOUBT, MOST_DOUBT = 2.0, 0.5
BACKLOG_RATE = 0.06  # What a typical task costs while it is not done, against a typical job that is late.
DUE_RATE, DEADLINE_RATE = 0.4, 3.0  # Of a second within a margin, against one past the due time.
CLOSING_RATE, LEAST_CLOSING_MARGIN = 0.3, 600  # The chance of a night's wait for what ends at closing time.
SAME_DAY = 6 * 3600  # Seconds. A shift that starts within this time counts as today's.
OVERRUN = 1.5  # Spreads by which running work may overrun.
MEAN_OVERRUN_SHARE = 0.7  # Waiting work will overrun too, and is not lengthened.
# Unfinished work that waits for its crew's next shift: the weight of that, how much fatter than log-normal
# the tail is, and the seconds for which people stay on.
LEFT_OVER_RATE, TAIL, STAYING_ON = 0.5, 1.5, 600
BUSY = 0.6  # The chance that a colleague is not free for urgent work.
# While work keeps arriving: the seconds for which the queue stands for what is to come, the share of its
# delay cost that an agent's time is worth, and the chance that a delay makes a task late.
QUEUE_HORIZON, QUEUE_SHARE, QUEUE_LATE = 2 * 3600, 0.15, 0.3


def hedges_for(
    problem: IndexedProblem, instance: Instance, graph: PrecedenceGraph, plan: Plan, outlook: Outlook
) -> Hedges | None:
    """For the first tasks of a `plan`. None if nothing varies, or no delay has a cost."""
    waiting = np.flatnonzero(~instance.tasks["started"])
    starts = np.where(plan.mode == NONE, graph.nodes["earliest_start"][: len(plan.mode)], plan.start)
    tasks = np.sort(waiting[np.argsort(starts[waiting], kind="stable")[:MOST_HEDGED]])
    pricing = _Pricing(problem, instance, graph, tasks, starts, outlook)
    return pricing.hedges() if pricing.doubt and pricing.job_rate else None


class _Pricing:
    """Arrays have a row for each of the instance's tasks, or for each of the `_crews`."""

    def __init__(
        self,
        problem: IndexedProblem,
        instance: Instance,
        graph: PrecedenceGraph,
        tasks: Table,
        starts: Table,
        outlook: Outlook,
    ) -> None:
        self._problem, self._instance, self._outlook = problem, instance, outlook
        self._nodes = nodes = graph.nodes[: len(instance.tasks)]
        self._starts, self._shifts = starts, shifts(instance)
        self._crews = crews = self._with_failures(candidates(instance, tasks))
        self._soonest = nodes["earliest_start"] + nodes["least_work"]
        running = np.flatnonzero(instance.tasks["started"] & (self._soonest > 0))
        self._running = self._with_failures(candidates(instance, running))
        # Work whose earliness has a cost is meant to wait, and so is all that leads up to it.
        jobs, rows = instance.tasks["job"], instance.tasks
        is_early = (rows["due"] < NEVER) & (rows["early_weight"] * instance.weights.earliness > 0)
        self._tasks = tasks[(np.bincount(jobs, is_early) == 0)[jobs[tasks]] & (self._soonest[tasks] < NEVER)]
        late_rates = np.zeros(len(instance.job_releases))
        np.maximum.at(late_rates, jobs, nodes["lateness"])
        self._late_rates, self._flow = late_rates[jobs], instance.weights.flow_time
        self.job_rate = self._flow + float(self._late_rates[tasks].mean()) if len(tasks) else 0.0
        varied = crews.spread[crews.spread > 0]
        self.doubt = min(MOST_DOUBT, DOUBT * float(np.median(varied))) if len(varied) else 0.0

    def hedges(self) -> Hedges:
        crews, backlog, nodes = self._crews, self._backlog_rates(), self._nodes
        slack, lead = nodes["due_start"] - nodes["earliest_start"], nodes["due_start"] + nodes["least_work"]
        late_chance = ndtr(-slack / (self.doubt * lead.clip(1)))
        delay_rates = (self._flow + backlog + self._late_rates * late_chance)[crews.task]
        by_hazard = {
            Hazard.BUSY_CREW: delay_rates * self._wait_for_overruns(),
            Hazard.UNSURE_PACE: self._own_overruns(delay_rates),
            Hazard.SHIFT_END: self._left_over(),
            Hazard.URGENT_WORK: self._urgent_waits() + self._opportunity_costs(),
        }
        # A crew costs what its cheapest member does, so a helper must not hide a person's price.
        for prices in by_hazard.values():
            dearest = np.zeros(len(nodes))
            np.maximum.at(dearest, crews.task, prices * ~crews.is_helper)
            prices[crews.is_helper] = dearest[crews.task[crews.is_helper]]
        margins = {
            Hazard.BACKLOG: self._margins(np.zeros(len(nodes)), backlog),
            Hazard.LATENESS: np.concatenate(self._before_limits(), dtype=MARGIN),
            Hazard.SHIFT_END: self._before_closing(),
        }
        return Hedges(margins, Prices(crews.task, crews.agent, crews.pace, by_hazard), self._overruns())

    def _with_failures(self, crews: Candidates) -> Candidates:
        """Adds to the spreads the variance of the time that failures take, as a compound Poisson sum."""
        learnt, agents = self._outlook.failures, self._problem.agents
        rows = [learnt.get(name) or risk.failures_of(agent) for name, agent in agents.items()]
        between, repair = np.array(rows, float).reshape(-1, 2)[crews.agent].T
        variance = 2 * repair**2 / between.clip(1) / crews.work.clip(1)
        return crews._replace(spread=np.sqrt(crews.spread**2 + np.log1p(variance)).clip(None, 1))

    def _margins(self, dues: Table, rates: Table) -> Table:
        """No margin costs anything for a task that ends as soon as it could, so none gets a job skipped."""
        tasks = self._tasks[(rates[self._tasks] > 0) & (dues[self._tasks] < NEVER)]
        margins = np.zeros(len(tasks), MARGIN)
        margins["task"], margins["rate"] = tasks, rates[tasks]
        margins["due"] = np.maximum(dues, self._soonest)[tasks].round()
        return margins

    def _backlog_rates(self) -> Table:
        """Work that is put off will be in the way of whatever comes next, in proportion to its length."""
        work = self._nodes["least_work"] * (self._soonest < NEVER)
        typical = max(1.0, work[self._tasks].mean()) if len(self._tasks) else 1.0
        rates: Table = BACKLOG_RATE * self.job_rate * self.doubt / MOST_DOUBT * work / typical
        return rates

    def _before_limits(self) -> list[Table]:
        """Expected lateness. A share of its slope begins ahead of the due time, and the rest at it."""
        nodes, deadline_rate = self._nodes, DEADLINE_RATE * np.maximum(self._late_rates, self.job_rate)
        early, sure = (
            self._margins(np.where(limit < NEVER, limit * (1 - self.doubt), NEVER), rate * (limit > 0))
            for limit, rate in (
                (nodes["due"], DUE_RATE * nodes["lateness"] * (self._soonest < nodes["due"])),
                (nodes["deadline"], deadline_rate),
            )
        )
        return [early, _ended(early, nodes["due"]), sure]

    def _before_closing(self) -> Table:
        """What ends just before the last of its possible crews goes home may have to wait for the morning.

        It need not if one of them offers overtime.
        """
        nodes, crews, hours = self._nodes, self._crews, self._shifts
        task, agent = crews.task[~crews.is_helper], crews.agent[~crews.is_helper]
        is_today = hours.start[agent] < SAME_DAY
        closes, opens = np.zeros(len(nodes)), np.full(len(nodes), NEVER)
        np.maximum.at(closes, task[is_today], hours.end[agent[is_today]])
        np.minimum.at(opens, task, np.where(is_today, hours.next_start[agent], hours.start[agent]))
        night = self._flow * nodes["terminal"] * (opens - closes)
        night += nodes["lateness"] * (opens - np.maximum(nodes["due"], closes)).clip(0)
        margin = LEAST_CLOSING_MARGIN + self.doubt * closes
        is_at_stake = (self._starts < closes) & (closes < opens) & (opens < NEVER)
        agents = self._instance.agents[agent]
        is_at_stake[task[is_today & (agents["with_overtime"] != agents["calendar"])]] = False
        margins = self._margins(closes - margin, CLOSING_RATE * night / margin * is_at_stake)
        return np.concatenate([margins, _ended(margins, closes)], dtype=MARGIN)

    def _overruns(self) -> Table:
        """The mean of a log-normal time that has lasted this long already, less its median."""
        running, seconds = self._running, np.zeros(len(self._nodes), np.int64)
        spread, elapsed = (TAIL * running.spread).clip(1e-3), -self._instance.tasks["release"][running.task]
        score = np.log(elapsed.clip(1) / running.work.clip(1)) / spread
        excess = np.expm1(spread**2 / 2 + log_ndtr(spread - score) - log_ndtr(-score)) * (running.spread > 0)
        excess *= MEAN_OVERRUN_SHARE * running.work.clip(None, SAME_DAY)
        np.maximum.at(seconds, running.task, excess.astype(np.int64))
        return seconds

    def _wait_for_overruns(self) -> Table:
        """The seconds that a task may have to wait beyond the plan, for an agent who has work in hand."""
        crews, running, ready = self._crews, self._running, self._instance.agents["ready"]
        overrun = np.zeros(len(ready))
        np.maximum.at(overrun, running.agent, OVERRUN * running.spread * running.work.clip(None, SAME_DAY))
        waits = (ready + overrun)[crews.agent] - self._nodes["earliest_start"][crews.task]
        seconds: Table = np.clip(waits, 0, overrun[crews.agent])
        return seconds

    def _own_overruns(self, delay_rates: Table) -> Table:
        """A log-normal time is longer than its median on average, and a wide one is more often too long."""
        crews = self._crews
        nodes, deviation = self._nodes[crews.task], np.maximum(1, crews.spread * crews.work)
        slack = nodes["due_start"] + nodes["least_work"] - nodes["earliest_start"] - crews.work
        score = np.abs(slack) / deviation
        loss = np.exp(-(score**2) / 2) / np.sqrt(2 * np.pi) - score * ndtr(
            -score
        )  # The normal loss function.
        excess = crews.work * np.expm1(crews.spread**2 / 2)
        costs: Table = delay_rates * excess + self._late_rates[crews.task] * deviation * loss
        return costs

    def _left_over(self) -> Table:
        """Work that can pause, and is not done when its crew leaves, waits until they are back."""
        crews, hours, instance = self._crews, self._shifts, self._instance
        tasks, ends = instance.tasks[crews.task], hours.end[crews.agent]
        soonest = np.maximum(self._nodes["earliest_start"][crews.task], instance.agents["ready"][crews.agent])
        room = ends - np.maximum(soonest, self._starts[crews.task] / 2)
        ratio = crews.work.clip(1) / (room + STAYING_ON).clip(1)
        chance = ndtr(np.log(ratio) / (TAIL * crews.spread).clip(1e-3))
        # The plan itself counts the wait of work that cannot fit, and the rest of some can change hands.
        chance *= (crews.work < room) & tasks["pausable"] & (tasks["activities_from"] == tasks["parts_to"])
        rates = self._flow + self._late_rates[crews.task]
        costs: Table = LEFT_OVER_RATE * chance * (hours.next_start[crews.agent] - ends) * rates
        return costs

    def _opportunity_costs(self) -> Table:
        """An agent's time is worth a share of the delay cost of the queue that it serves, by its speed."""
        crews = self._crews
        if not self._outlook.has_arrivals:
            return np.zeros(len(crews.task))
        is_next, speed = self._starts[crews.task] < QUEUE_HORIZON, 1 / crews.work.clip(1)
        serves = (self._shifts.start < QUEUE_HORIZON / 4)[crews.agent] & ~crews.is_helper
        share = speed / (np.bincount(crews.task, speed * serves)[crews.task] + speed * ~serves)
        rates = (self._flow + QUEUE_LATE * self._late_rates[crews.task]) * is_next
        costs: Table = (
            QUEUE_SHARE * np.bincount(crews.agent, rates * share)[crews.agent] * crews.work * is_next
        )
        return costs

    def _urgent_waits(self) -> Table:
        """The lateness of urgent work that arrives during a task, and finds all other able agents busy."""
        crews, costs = self._crews, np.zeros(len(self._crews.task))
        start = self._nodes["earliest_start"][crews.task].clip(0)
        skills = [{*it.skills, *(c.skill for c in it.certificates)} for it in self._problem.agents.values()]
        for stream in self._outlook.streams:
            is_able = np.array([stream.skill in own for own in skills])
            come, gone = (
                np.searchsorted(np.sort(each[is_able]), start, "right") for each in self._shifts[:2]
            )
            chance = is_able[crews.agent] * BUSY ** (come - gone - 1).clip(0)
            rate = stream.rate * stream.weight * self._instance.weights.tardiness
            costs += chance * rate * (crews.work - stream.slack).clip(0) ** 2 / 2
        return costs


def _ended(margins: Table, times: Table) -> Table:
    """Takes these margins back from their tasks' `times` on, when the plan itself counts the loss."""
    reliefs = margins.copy()
    reliefs["due"], reliefs["rate"] = np.maximum(times[margins["task"]], margins["due"]), -margins["rate"]
    return reliefs
