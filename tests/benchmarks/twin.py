"""Models that are built from logs, against the scenarios that wrote the logs and against held-out months.

docs/benchmarks.md gives the method. The two public logs are credited there.
"""

import argparse
import copy
import itertools
import json
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from google.protobuf.json_format import ParseDict
from rich.table import Table

from cotakt.v1 import DispatchRule, Study
from cotakt_scheduler.formats.case_logs.reader import read_case_log
from cotakt_scheduler.simulation.log_measures import log_measures
from cotakt_scheduler.simulation.periods import period_of
from cotakt_scheduler.simulation.reading import read_scenario
from cotakt_scheduler.simulation.rule import RulePolicy
from cotakt_scheduler.simulation.run_log import work_log
from cotakt_scheduler.simulation.work_log import write_work_log
from cotakt_scheduler.support.garbage_collection import collection_paused
from cotakt_scheduler.twin import verdicts
from cotakt_scheduler.twin.figures import Key
from cotakt_scheduler.twin.models import build_model
from cotakt_scheduler.twin.options import ValidationOptions
from cotakt_sim.world.running import World
from tests.benchmarks.report import console, run_parts

TARGETS = {
    "recovery_error": (None, 0.1),
    "what_if_error": (None, 0.25),
    "theatre_error": (None, 0.1),
    "study_s": (None, 120),
}
DAY, WEEK, WEEKS = 86_400, 604_800, 20
# For each scenario, the teams of one role and shift that lose a person, and the runs of each side: of 20
# weeks, and of its own days.
SCENARIOS = {
    "machining-plant": (["early-operator"], 2, 10),
    "theatre-week": (["anaesthetist"], 2, 10),
    "theatre-day": (["assistant"], 2, 10),
    "emergency-department": (["new-nurse"], 2, 12),
    "ward": (["long-nurse", "new-nurse"], 2, 12),
    "assembly-cell": (["early-fitter"], 4, 24),
    "seasonal-plant": (["first-hire"], 3, 12),
    "machining-cell": (["day-operator"], 2, 12),
}
RECOVERED = ("throughput", "flow_time", "people_utilisation")
MARCH = {"theatre_log.csv": date(2022, 3, 1), "production_log.csv": date(2012, 3, 1)}
_UNTUNED = {"priority": "TARDINESS_COST", "crew": "NEAREST", "way": "QUICKEST", "margin": 0}


def shipped(name):
    """With the rule that the benchmark of policies tuned for it, if it has one."""
    scenario, rules = (
        read_scenario(name),
        json.loads(Path(__file__).with_name("simulation_rules.json").read_text()),
    )
    scenario.rule.CopyFrom(ParseDict(rules.get(name, {}).get("rule", _UNTUNED), DispatchRule()))
    return scenario


def lasting(given, days, warm_up=0):
    """Its deliveries come again each week."""
    scenario = copy.deepcopy(given)
    scenario.days = days
    scenario.measuring.warm_up.FromSeconds(warm_up * DAY)
    for material in scenario.site.materials:
        first = list(material.deliveries)
        for week, each in ((week, each) for week in range(1, -(-days // 7)) for each in first):
            material.deliveries.add(time={"seconds": each.time.seconds + week * WEEK}, amount=each.amount)
    return scenario


def played(scenario, seed, people, change=None):
    with collection_paused():
        world = World(scenario, seed, people_seed=people)
        if change:
            change(world)
        world.run(RulePolicy(scenario.rule))
    return world


def measured(scenario, seed, people):
    world = played(scenario, seed, people)
    found = log_measures(work_log(world), period_of(world))
    return [found[name] for name in RECOVERED]


def minutes_in_the_system(world):
    """As the measure `flow_time`, without the cost of all the others."""
    period = period_of(world)
    return (
        np.mean([case.end - case.arrival for case in work_log(world).cases if period.has(case.arrival)]) / 60
    )


def with_one_fewer(given, teams, seeds, people):
    """Each run's time in the system, without each member of the teams in turn."""
    bodies = World(lasting(given, 1), 0, people_seed=people).bodies
    members, found = [each for each in bodies if each.team in teams], []
    for seed, absent in zip(seeds, itertools.cycle(members)):
        scenario = copy.deepcopy(given)
        team = next(each for each in scenario.teams if each.id == absent.team)
        others = [bodies[each] for each in members if each.team == team.id and each is not absent]
        team.count = len(others)

        def change(world, team=team, others=others):
            """A smaller team would always lack its last member."""
            own = [each for each in world.bodies if each.team == team.id]
            world.bodies.update(zip(own, copy.deepcopy(others), strict=True))

        found.append(minutes_in_the_system(played(scenario, seed, people, change)))
    return np.array(found)


def like(model, scenario, team):
    """The model's team in the role of that team's people, with the hours that are most like theirs."""

    def hours(of, own):
        pattern = next(each for each in of.site.shift_patterns if each.id == own.each.shift_pattern)
        shifts = [
            (shift.days, *(int(t[:2]) * 4 + int(t[3:]) // 15 for t in (shift.start, shift.end)))
            for shift in pattern.shifts
        ]
        return {(day, slot) for days, a, b in shifts for day in days for slot in range(a, b + 96 * (b <= a))}

    real = hours(scenario, next(each for each in scenario.teams if each.id == team))
    teams = [each for each in model.scenario.teams if f"{team}-1" in model.members[each.id]]
    return min(teams, key=lambda each: (len(real ^ hours(model.scenario, each)), each.people.absence)).id


def ratio(ours, theirs):
    """How far the means differ, with the standard error of that from the runs."""
    errors = [
        np.std(each, axis=0, ddof=1) / np.sqrt(len(each)) / np.mean(each, axis=0) for each in (ours, theirs)
    ]
    quotient = np.mean(ours, axis=0) / np.mean(theirs, axis=0)
    return quotient - 1, np.abs(quotient) * np.hypot(*errors)


def recovered(name, seed, weeks=WEEKS, effort=1.0):
    began, scenario, people = time.process_time(), shipped(name), f"people {seed}"
    teams, *counts = SCENARIOS[name]
    long_seeds, short_seeds = (
        [f"{seed} {n}" for n in range(max(2, round(count * effort)))] for count in counts
    )
    with tempfile.TemporaryDirectory() as folder:
        world, path = played(lasting(scenario, 7 * weeks), f"log {seed}", people), Path(folder, f"{name}.csv")
        write_work_log(work_log(world), path, ZoneInfo(scenario.site.time_zone))
        model = build_model(read_case_log(path), hold_out=False)
    # The model is of the site as it is once its hires have joined and its orders have risen.
    waits = [each.after for kind in scenario.jobs for each in kind.arrivals] + [
        t.joins_after for t in scenario.teams
    ]
    settled = max(each.seconds for each in waits) // DAY
    sides = (model.scenario, [like(model, scenario, teams[0])]), (scenario, teams)
    long = [
        [measured(lasting(each, 7 * weeks, settled), seed, people) for seed in long_seeds]
        for each, _ in sides
    ]
    effects = []
    for each, own in sides:
        short = lasting(each, scenario.days, settled)
        usual = [minutes_in_the_system(played(short, seed, people)) for seed in short_seeds]
        fewer = with_one_fewer(short, own, short_seeds, people)
        effects.append(fewer - usual)
    return {
        "recovery": ratio(*long),
        "what_if": ratio(*effects),
        "effects": [each.mean() for each in effects],
        "seconds": time.process_time() - began,
        "model": model,
    }


def row_of(name, found):
    errors = [f"{error:+.1%} ± {margin:.1%}" for error, margin in zip(*found["recovery"], strict=True)]
    effects, error = (
        "{:+.0f} for {:+.0f}".format(*found["effects"]),
        "{:+.0%} ± {:.0%}".format(*found["what_if"]),
    )
    return name, *errors, effects, error, f"{found['seconds']:.0f}"


def recovery(options):
    names = options.scenario or list(SCENARIOS)
    with ProcessPoolExecutor(options.processes) as pool:
        found = {}
        for name, each in zip(names, pool.map(partial(recovered, seed=options.seed), names), strict=True):
            found[name] = each
            console.print(*row_of(name, each), sep=" | ")
    table = Table(
        "Scenario", "Throughput", "Time in system", "Utilisation", "One fewer (min)", "Its error", "CPU s"
    )
    for name, each in found.items():
        table.add_row(*row_of(name, each))
    console.print(table)
    return {
        "recovery_error": max(np.abs(each["recovery"][0]).max() for each in found.values()),
        "what_if_error": max(abs(each["what_if"][0]) for each in found.values()),
        "what_if_median_error": np.median([abs(each["what_if"][0]) for each in found.values()]),
    }


def against_march(options, file, measures):
    """The file is read as it is, with no option, and arrivals are drawn."""
    log = read_case_log(options.data / "benchmarks" / "durations" / file)
    validation = build_model(log, ValidationOptions(MARCH[file], runs=20, seed=options.seed)).validation
    table = Table(str(validation.period), "Log", "Model", "Difference", "Verdict")
    for key, each in validation.comparisons.items():
        if not key.of:
            shown = (verdicts.shown(key, value) for value in (each.log, each.model))
            table.add_row(key.label, *shown, f"{each.error:+.1%}", each.verdict.value)
    console.print(table)
    return max(abs(validation.comparisons[Key(name)].error) for name in measures)


def theatre(options):
    return {"theatre_error": against_march(options, "theatre_log.csv", ("equipment", "day_p50", "day_p90"))}


def production(options):
    return {
        "production_error": against_march(
            options, "production_log.csv", ("throughput", "stay", "people", "equipment")
        )
    }


def study(options):
    if options.skip_study:
        return {}
    from cotakt_scheduler.simulation.studies import run_study
    from cotakt_scheduler.solving import warmup
    from cotakt_scheduler.workers.local_runner import LocalRunner

    warmup.warm_up_timetables()  # Kernels are compiled once for an installation, and not for each study.
    warmup.warm_up_orders(risk=True)
    ward = read_scenario("ward")
    ward.days, began = 30, time.monotonic()
    with LocalRunner(2) as runner:
        run_study(Study(scenario=ward, policies=["adaptive"], runs=10, report=True), runner=runner)
    return {"study_s": time.monotonic() - began}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"), help="holds benchmarks/durations")
    parser.add_argument("--skip-study", action="store_true", help="leave out study_s")
    parser.add_argument("--scenario", action="append", choices=SCENARIOS, help="recover just this one")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processes", type=int, default=2)
    parts = {"recovery": recovery, "theatre": theatre, "production": production, "study": study}
    run_parts("twin", parts, TARGETS, parser)
