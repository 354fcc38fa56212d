"""Runs a search for staffing in the simulator."""

from collections.abc import Mapping, Sequence

from cotakt.v1 import Staffing, StaffingFindings
from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.simulation import arm_names, service_levels
from cotakt_scheduler.simulation.reading import validated
from cotakt_scheduler.simulation.replications import Arm, Replications
from cotakt_scheduler.simulation.staffing.grid import Counts, Grid
from cotakt_scheduler.simulation.staffing.relaxations import add_relaxations
from cotakt_scheduler.simulation.staffing.selection import MISSES, Level, Selection, Tails
from cotakt_scheduler.simulation.staffing.teams import prices_of, sizes_of, tolerance_of, with_counts
from cotakt_scheduler.simulation.stopping import Looks
from cotakt_scheduler.simulation.wages import wages
from cotakt_scheduler.support.wording import listed
from cotakt_sim.scenarios.expansion import size_of

_MOST_CHANGES_NAMED = 2


class StaffingSearch:
    """Every option has the policy as it was tuned for the present teams, so that only the sizes differ."""

    def __init__(self, present: Arm, replications: Replications, looks: Looks) -> None:
        """Raises InputError."""
        self._replications, self._looks, self._study = replications, looks, replications.study
        self._sizes = sizes_of(self._study.staffing, present.scenario)
        teams = {team.id: team for team in present.scenario.teams}
        self._teams = [teams[name] for name in self._sizes]
        self._present = tuple(map(size_of, self._teams))
        present.value, present.label = self._value(self._present), self._label(self._present)
        self._arms: dict[Counts, Arm] = {self._present: present}
        self._faults: dict[Counts, str] = {}
        if fault := self._fault(tuple(sizes[-1] for sizes in self._sizes.values())):
            raise InputError([Fault("staffing.teams", f"at their largest, {fault}")])
        self._arms, self._faults = {self._present: present}, {}  # The policy is yet to be tuned.

    def run(self) -> tuple[StaffingFindings, list[Arm]]:
        """The findings, and the arms to compare. Raises InputError."""
        present = self._arms[self._present]
        self._replications.extend([present], self._looks.runs[0])
        self._check_levels(present)
        period = present.results[0].period or (0, 0)
        prices, by_money = prices_of(present.scenario, list(self._sizes), *period)
        grid = Grid(list(self._sizes.values()), prices)
        tolerance = tolerance_of(self._study.staffing, present.scenario)
        selection = Selection(grid, self, self._looks, self._present, tolerance)
        selection.run()
        found = StaffingFindings(option_count=len(grid), open_count=selection.open_count, tolerance=tolerance)
        for name, sizes in self._sizes.items():
            found.teams.append(Staffing.TeamSizes(team=name, least=sizes[0], most=sizes[-1]))
        for counts in sorted(selection.tried, key=lambda each: (grid.cost(each), each)):
            if counts == selection.chosen:
                found.chosen = len(found.options)
            judged, arm = selection.judged[counts], self._arms[counts]
            found.options.add(
                counts=dict(zip(self._sizes, counts, strict=True)),
                label=arm.label,
                value=arm.value,
                wages=wages(arm.scenario, *period) if by_money else None,
                runs=judged.runs,
                verdict=judged.verdict,
                borderline=judged.is_borderline,
                levels={name: level.value for name, level in judged.levels.items()},
                fault=self._fault(counts),
            )
        shown = selection.shown
        if (own := selection.judged.get(shown)) and own.verdict == MISSES and (levels := own.levels):
            found.missed_level = min(levels, key=lambda name: levels[name].value.mean - levels[name].target)
            self._explain(found, self._arms[shown])
        arms = [self._arms[each] for each in dict.fromkeys([self._present, shown]) if self.runs(each)]
        self._replications.show(arms)
        for arm in arms:
            arm.label = "the present teams" if arm is present else self._changes(shown)
        return found, arms

    def extend(self, options: Sequence[Counts], runs: int) -> bool:
        arms = [self._arm(each) for each in options]
        able = [arm for arm, each in zip(arms, options, strict=True) if each not in self._faults]
        self._replications.extend(able, runs)
        return all(arm.runs >= runs for arm in able)

    def runs(self, counts: Counts) -> int:
        return self._arm(counts).runs

    def levels(self, counts: Counts, tails: Tails) -> Mapping[str, Level] | None:
        if self._fault(counts):
            return None
        arm = self._arm(counts)
        names = dict.fromkeys(name for result in arm.results for name in result.measures)
        targets = service_levels.targets(arm.scenario, names, self._study.each_shift)
        levels = {}
        for name, target in targets.items():
            lower = service_levels.pooled(arm.results, name, tails.low)
            upper = service_levels.pooled(arm.results, name, tails.high / len(targets))
            if lower and upper:
                levels[name] = Level.between(lower, upper, target)
        return levels

    def _explain(self, found: StaffingFindings, largest: Arm) -> None:
        """On a copy of its runs, so that those which the verdict rests on stay as they are."""
        base = Arm(largest.policy, largest.scenario, is_shown=False, results=[*largest.results])
        spent, runs = self._replications.spent, self._looks.after(self._looks.runs[0])
        add_relaxations(found, base, self._replications, runs, (1 - self._looks.confidence) / 2)
        self._replications.spent = spent

    def _check_levels(self, present: Arm) -> None:
        names = {name for result in present.results for name in result.measures}
        for milestone in service_levels.aimed_at(present.scenario):
            if service_levels.name_of(milestone) not in names:
                cause = f"no job counts towards the level that {service_levels.goal(milestone)}"
                advice = "" if milestone.HasField("within") else "; give steps a `due`, or give a time"
                raise InputError([Fault("staffing", cause + advice)])
        if self._study.each_shift and not any(name.startswith("shift/") for name in names):
            raise InputError([Fault("each_shift", "the scenario has no shifts; give `measuring.shifts`")])

    def _arm(self, counts: Counts) -> Arm:
        if counts not in self._arms:
            present = self._arms[self._present]
            scenario = with_counts(present.scenario, dict(zip(self._sizes, counts, strict=True)))
            names = self._value(counts), self._label(counts), present.note
            self._arms[counts] = Arm(present.policy, scenario, *names, is_shown=False)
            try:
                validated(scenario)
            except InputError as error:
                self._faults[counts] = str(error.faults[0])
        return self._arms[counts]

    def _fault(self, counts: Counts) -> str:
        results = self._arm(counts).results
        if results and all(each.undone for each in results):
            return f"every run leaves a task undone, because {next(iter(results[0].causes))}"
        return self._faults.get(counts, "")

    def _changes(self, counts: Counts) -> str:
        """From the present teams, if that is short enough to head a column."""
        sizes = zip(self._teams, self._present, counts, strict=True)
        changes = [arm_names.resized(team, now, then) for team, now, then in sizes if now != then]
        return listed(changes) if len(changes) <= _MOST_CHANGES_NAMED else arm_names.NEW_TEAMS

    def _value(self, counts: Counts) -> str:
        return ",".join(f"{name}={count}" for name, count in zip(self._sizes, counts, strict=True))

    def _label(self, counts: Counts) -> str:
        names = [arm_names.members(team, count) for team, count in zip(self._teams, counts, strict=True)]
        return listed([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)
