"""Small scenarios, and running them."""

from cotakt.v1 import DispatchRule, Scenario
from cotakt_scheduler.simulation.reading import read_scenario, validated, with_value
from cotakt_scheduler.simulation.rule import RulePolicy
from cotakt_scheduler.simulation.shop_floor import run_with_site
from cotakt_scheduler.simulation.trials import Trial
from cotakt_sim.world.running import World
from tests.support.builder import START, make

RULE = DispatchRule(priority="LEAST_SLACK", crew="NEAREST", way="QUICKEST", margin=1)
# Everyone takes just the stated time, and nothing goes wrong.
EXACT = {
    "people": dict.fromkeys(["talent_spread", "noise", "day_spread", "mishaps", "fatigue", "absence"], 0)
    | {"first_time": 1, "stay_on": 0},
    "robots": {"noise": 0, "breakdown_interval": 0},
    "reporting": {"late": 0, "repeated": 0, "missing": 0},
}


def exact(site, **fields):
    """As `builder.make`. Traits that are given are laid over the exact ones."""
    traits = {name: values | fields.pop(name, {}) for name, values in EXACT.items()}
    scenario = make(Scenario, rule=RULE, **traits, **fields)
    scenario.site.CopyFrom(site)
    return validated(scenario)


def shipped(name, **changes):
    scenario = read_scenario(name)
    for field, value in changes.items():
        scenario = with_value(scenario, field.replace("__", "."), str(value))
    scenario.rule.CopyFrom(RULE)
    return scenario


def ruled(scenario, seed=0):
    world = World(scenario, seed)
    world.run(RulePolicy(scenario.rule))
    return world


def planned(scenario, policy="replan", seed=0, moves=200):
    """The finished world, under a policy that follows a live site."""
    scenario.settings.iteration_limit = moves
    world = World(scenario, seed)
    run_with_site(world, Trial(scenario, policy, seed), [], lambda share: None)
    return world


def story(world):
    """Each attempt's task, crew, and start and end in minutes from START."""
    return [
        (
            attempt.order.work.id,
            "+".join(worker.name for worker in attempt.order.crew),
            *((time - START.timestamp()) / 60 for time in (attempt.start, attempt.end)),
        )
        for attempt in world.attempts
    ]


def written(text, folder, **changes):
    """A scenario from YAML, as a user's file."""
    (path := folder / "scenario.yaml").write_text(text)
    scenario = read_scenario(path)
    for field, value in changes.items():
        scenario = with_value(scenario, field.replace("__", "."), str(value))
    return validated(scenario)


# A patient keeps a bay through an assessment that sends them one of three ways, and may come round again.
CLINIC = """
plain: true
days: 2
rule: {priority: LONGEST_WAITING, crew: LONGEST_FREE, way: QUICKEST}
site: {startTime: 2027-03-01 08:00, timeZone: Europe/London, objective: {tardiness: 1, flowTime: 1}}
teams:
  - {id: nurse, count: 2, each: {kind: HUMAN, skills: [nurse]}}
  - {id: doctor, count: 2, each: {kind: HUMAN, skills: [doctor]}}
  - {id: bay, count: 4, each: {kind: EQUIPMENT, skills: [bay]}, turnover: {mean: 10 min}}
jobs:
  - id: patient
    arrivals: [{start: 08:00, end: 16:00, count: 10}]
    holds: [{id: bay, skill: bay, first: admit, last: discharge}]
    steps:
      - {id: admit, modes: [{duration: 5 min, crew: [{skill: nurse}]}]}
      - id: assess
        time: {shape: GAMMA, mean: 15 min, deviation: 5 min}
        modes: [{duration: 12 min, crew: [{skill: doctor}]}]
        then: [{step: bloods, share: 0.4}, {step: treat, share: 0.35}, {step: discharge}]
      - id: bloods
        modes: [{duration: 5 min, crew: [{skill: nurse}]}]
        then: [{step: assess, wait: {quantiles: [20 min, 40 min]}}]
      - {id: treat, modes: [{duration: 20 min, crew: [{skill: nurse}, {hold: bay}]}]}
      - {id: discharge, due: 2 h, modes: [{duration: 5 min, crew: [{skill: nurse}]}]}
"""
