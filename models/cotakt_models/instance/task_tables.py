"""The rows that describe tasks and their modes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from cotakt.v1 import Mode, Problem, Role, Task
from cotakt_models.defaults import most_parts_of, quantity_of, seats_of
from cotakt_models.instance.clock import Clock, Span
from cotakt_models.instance.job_tables import hold_members
from cotakt_models.instance.site_tables import Row, SiteTables, Visit
from cotakt_models.instance.tables import MODE, NEVER, NONE, append_rows
from cotakt_models.instance.timing import nearest_second
from cotakt_models.materials import has_given, units_given, units_taken
from cotakt_models.timing.durations import run_time, standard_time, strain_units
from cotakt_models.timing.holds import held_seats

NO_ROWS = (0, 0)
UNPLANNED = (NEVER, *NO_ROWS, NONE, 0)
FLAT_PRICES = (1.0, 0.0, 0.0)
NO_ACTIVITIES = (0, 0, 0)
_OVERTIME = (MODE.names or ()).index("overtime")


class TaskTables:
    def __init__(self, problem: Problem, site: SiteTables, clock: Clock) -> None:
        self._problem, self._site, self._clock = problem, site, clock
        self._previous = {each.task: (turn, each) for turn, each in enumerate(problem.previous_assignments)}
        self.job_number: dict[str | int, int] = {}
        self._mode_rows: dict[tuple[bytes, float], Row] = {}
        self._role_rows: dict[bytes, list[Row]] = {}
        self._crews: dict[tuple[Row, ...], Span] = {}
        self._named: dict[tuple[str, ...], Span] = {}
        self._seat_count = 0
        self.number: dict[str, int] = {}
        self.started: set[int] = set()
        self.history: defaultdict[int, list[Visit]] = defaultdict(list)
        self.modes: list[Row] = []
        self.hold_seats = hold_members(problem, site)
        self.seats: list[Row] = []
        self.flows: list[Row] = []
        self.claims: list[Row] = []
        self.named_agents: list[int] = []
        self.job_releases: list[float] = []
        self.rows = [self.task_row(number, task) for number, task in enumerate(problem.tasks[:])]

    def task_row(self, number: int, task: Task) -> Row:
        site, has = self._site, task.HasField
        self.number[task.id] = number
        quantity = quantity_of(task)
        kind, location = site.type_number[task.type], site.location_number.get(task.location, NONE)
        if started := has("progress"):
            self.started.add(number)
            start, mode = self._started_work(task, quantity, location, kind)
            limits, modes = (start, NEVER, NEVER), [mode]
        else:
            limits, modes = self._limits(task), [self._mode_row(mode, quantity) for mode in task.modes[:]]
            if self._has_overtime(task):
                modes += [(*mode[:_OVERTIME], True, *mode[_OVERTIME + 1 :]) for mode in modes]
        previous_start, *previous_choice = UNPLANNED if started else self._previous_assignment(task)
        learning, *paces = self._paces(task) if task.paces else (site.usual_learning(task.type), 0, 0)
        crew_from = self._seat_count
        self._seat_count += max([mode[3] - mode[2] for mode in modes])
        return (
            *limits,
            previous_start,
            self._clock.exact(task.release_time) if has("release_time") else NEVER,
            self._clock.exact(task.due_time) if has("due_time") else NEVER,
            task.weight if has("weight") else 1.0,
            task.early_weight if has("early_weight") else 1.0,
            learning,
            *FLAT_PRICES,
            quantity,
            kind,
            location,
            self._job(number, task),
            *append_rows(self.modes, modes),
            crew_from,
            self._seat_count,
            *paces,
            *(self.named(task.pinned_agents) if task.pinned_agents and not started else NO_ROWS),
            *previous_choice,
            *NO_ACTIVITIES,
            most_parts_of(task),
            bool(task.job),
            task.pausable,
            task.interruptible and not started,
            started,
        )

    def _has_overtime(self, task: Task) -> bool:
        return self._site.offers_overtime and any(mode.crew for mode in task.modes)

    def _limits(self, task: Task) -> tuple[int, int, int]:
        """The earliest start, the latest end and the latest start."""
        release = max(0, self._clock.up(task.release_time)) if task.HasField("release_time") else 0
        deadline = self._clock.down(task.deadline) if task.HasField("deadline") else NEVER
        if task.HasField("pinned_start_time"):
            pin = self._clock.down(task.pinned_start_time)
            return max(release, pin), deadline, pin
        return release, deadline, NEVER

    def _job(self, number: int, task: Task) -> int:
        job = self.job_number.setdefault(task.job or number, len(self.job_releases))
        release = -self._clock.lead
        if task.HasField("release_time"):
            release = max(release, self._clock.exact(task.release_time))
        if job == len(self.job_releases):
            self.job_releases.append(release)
        elif release < self.job_releases[job]:
            self.job_releases[job] = release
        return job

    def _mode_row(self, mode: Mode, quantity: float) -> Row:
        # Modes repeat, and serialising one is several times quicker than reading it. Slices are quicker too.
        key = mode.SerializeToString(), quantity
        row = self._mode_rows.get(key)
        if row is None:
            seats: list[Row] = []
            for role in mode.crew[:]:
                seats += self._seats(role)
            row = (
                standard_time(mode, quantity),
                strain_units(mode.strain),
                *self._crew(seats),
                *self._claims(mode),
                *(self._flows(mode.consumes, mode.produces) if self._site.material_number else NO_ROWS),
                False,
                any(seat[-1] for seat in seats),
                run_time(mode, quantity),
                mode.cost,
                mode.energy,
            )
            self._mode_rows[key] = row
        return row

    def _seats(self, role: Role) -> list[Row]:
        if (rows := self._role_rows.get(key := role.SerializeToString())) is None:
            pool = self._pool(role)
            rows = self._role_rows[key] = [(*pool, name, role.handover) for name in self._names(role)]
        return rows

    def _names(self, role: Role) -> list[int]:
        """Of each of its seats."""
        return [self._site.seat_names[role.name] if seat == 0 else 0 for seat in range(seats_of(role))]

    def _pool(self, role: Role) -> Row:
        return self.hold_seats[hold] if (hold := role.hold) else (*self._site.pool(role), NONE)

    def _flows(self, consumes: Mapping[str, float], produces: Mapping[str, float]) -> Span:
        number = self._site.material_number
        rows = [(-units_taken(consumes[name]), number[name]) for name in sorted(consumes)]
        rows += [(units_given(produces[name]), number[name]) for name in sorted(produces)]
        return append_rows(self.flows, (row for row in rows if row[0]))

    def _crew(self, seats: list[Row]) -> Span:
        key = tuple(seats)
        if key not in self._crews:
            self._crews[key] = append_rows(self.seats, seats)
        return self._crews[key]

    def _claims(self, mode: Mode) -> Span:
        if not (held := mode.resources):
            return NO_ROWS
        return append_rows(
            self.claims, sorted((self._site.resource_number[r], held[r]) for r in held if held[r])
        )

    def _paces(self, task: Task) -> tuple[float, int, int]:
        """The most learning on offer, and the range of the task's own paces."""
        site, paces = self._site, task.paces[:]
        rows = [(site.agent_number[p.agent], p.factor, p.spread, p.shared_spread, p.learning) for p in paces]
        others = site.most_learning(task.type, without={pace.agent for pace in paces})
        return max([others, *(row[4] for row in rows)]), *site.add_paces(rows)

    def named(self, ids: Iterable[str]) -> Span:
        """The range of `named_agents` that lists these."""
        names = tuple(ids)
        if names not in self._named:
            numbers = dict.fromkeys(self._site.agent_number.get(name, NONE) for name in names)
            self._named[names] = append_rows(self.named_agents, numbers)
        return self._named[names]

    def _previous_assignment(self, task: Task) -> tuple[int, int, int, int, int]:
        if task.id not in self._previous:
            return UNPLANNED
        turn, previous = self._previous[task.id]
        mode = number if 0 <= (number := previous.mode) < len(task.modes) else NONE
        if previous.overtime and mode != NONE and self._has_overtime(task):
            mode += len(task.modes)
        return self._clock.down(previous.start_time), *self.named(previous.agents[:]), mode, turn

    def _started_work(self, task: Task, quantity: float, location: int, kind: int) -> tuple[int, Row]:
        """The start and the one mode of a started task. Also adds it to its crew's history."""
        progress, mode = task.progress, task.modes[task.progress.mode]
        names = progress.agents[:]
        crew = [self._site.agent_number[name] for name in names]
        start = self._clock.down(progress.start_time)
        if progress.HasField("end_time"):
            end = self._clock.up(progress.end_time)
        else:
            paces = {pace.agent: pace.factor for pace in task.paces}
            agents = (self._problem.agents[number] for number in crew)
            factors = (paces.get(agent.id) or agent.duration_factors.get(task.type, 1.0) for agent in agents)
            end = max(0, start + nearest_second(standard_time(mode, quantity) * max(factors, default=1.0)))
        if end > start or location != NONE:
            strain = strain_units(mode.strain) if end > start else 0
            for agent in crew:
                self.history[agent].append(Visit(start, end, location, kind, strain))
        holds = {agent: self.hold_seats[hold][2] for hold, agent in held_seats(task, progress.mode, names)}
        called = dict(zip(names, (each for role in mode.crew for each in self._names(role)), strict=False))
        seats = self._crew(
            [(*self._site.named(n), holds.get(n, NONE), called.get(n, 0), False) for n in names]
        )
        run = min(run_time(each, quantity) for each in task.modes)
        claims = self._claims(mode) if end > max(start, 0) else NO_ROWS
        flows = NO_ROWS if has_given(progress, self._problem.start_time) else self._flows({}, mode.produces)
        return start, (end - start, 0, *seats, *claims, *flows, False, False, run, 0.0, 0.0)
