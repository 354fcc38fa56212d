"""Branches, loops, steps that go together, and what a policy may know of them."""

import math
import re
import statistics
from collections import Counter, defaultdict
from random import Random

import pytest

from cotakt.v1 import Scenario
from cotakt_models.errors import InputError
from cotakt_scheduler.simulation.reading import validated
from cotakt_scheduler.simulation.rule import RulePolicy
from cotakt_scheduler.simulation.safety import inspect
from cotakt_sim.scenarios.expansion import expected_tasks
from cotakt_sim.world.running import World
from tests.support.builder import START
from tests.support.scenarios import CLINIC, RULE, planned, ruled, written

ERRANDS = """
days: 3
rule: {priority: FIRST_COME, crew: NEAREST, way: QUICKEST}
site: {startTime: 2027-03-01 06:00, materials: [{id: box}], resources: [{id: cart, capacity: 2}]}
teams:
  - {id: nurse, each: {kind: HUMAN, skills: [nurse]}}
  - {id: robot, count: 2, each: {kind: ROBOT, skills: [carry]}}
jobs:
  - id: sample
    arrivals: [{start: 06:00, end: 12:00, count: 15}]
    holds: [HOLD]
    steps:
      - {id: take, modes: [{duration: 10 min, crew: [{skill: nurse}]}]}
      - {id: pick, share: 0.5, modes: [{duration: 5 min, crew: [{skill: carry}], produces: {MADE}}]}
      - {id: drop, DROP, modes: [{duration: 5 min, crew: [{skill: carry}], consumes: {MADE}}]}
"""
CART = "{id: cart, resource: cart, first: pick, last: drop}"


def errands(folder, drop, made="", hold=""):
    return written(ERRANDS.replace("DROP", drop).replace("MADE", made).replace("HOLD", hold), folder)


def routes_of(world):
    found = defaultdict(list)
    for attempt in world.attempts:
        found[attempt.order.work.job].append(attempt.order.work.step or "wait")
    return {job: " ".join(steps) for job, steps in found.items()}


def faults(make):
    with pytest.raises(InputError) as error:
        make()
    return dict(error.value.faults)


@pytest.mark.parametrize(
    "tie",
    [
        {"drop": "goesWith: pick"},
        {"drop": "share: 0.5, crews: SAME"},
        {"drop": "share: 0.5", "made": "box: 1"},
        {"drop": "share: 0.5", "hold": CART},
    ],
)
def test_a_pick_up_and_its_drop_are_drawn_together(tmp_path, tie):
    world = ruled(errands(tmp_path, **tie))
    assert set(routes_of(world).values()) == {"take", "take pick drop"}
    assert world.finished == len(world.works) and not inspect(world).violations


@pytest.mark.parametrize(
    ("tie", "field"),
    [
        ({"drop": "share: 0.7, crews: SAME"}, "jobs[0].steps[2].crews"),
        ({"drop": "crews: SAME"}, "jobs[0].steps[2].crews"),
        ({"drop": "share: 0.7", "made": "box: 1"}, "site.materials[0]"),
        ({"drop": "share: 0.7", "hold": CART}, "jobs[0].holds[0].last"),
    ],
)
def test_tied_steps_that_could_come_apart_are_refused(tmp_path, tie, field):
    assert "goesWith" in faults(lambda: errands(tmp_path, **tie))[field]


def test_a_drop_keeps_the_crew_of_its_pick_up_across_a_branch_that_someone_else_decides(tmp_path):
    check = "- {id: check, then: [{step: check, share: 0.3}], modes: [{crew: [{skill: nurse}]}]}"
    text = ERRANDS.replace("- {id: drop", f"{check}\n      - {{id: drop").replace("share: 0.5, ", "")
    text = text.replace("DROP", "after: [pick], crews: SAME").replace("MADE", "").replace("HOLD", "")
    world = ruled(written(text, tmp_path))
    crews = {each.order.work.id: each.order.crew for each in world.attempts}
    assert all(crews[f"{job}/pick"] == crews[f"{job}/drop"] for job in routes_of(world))


def test_steps_of_equal_share_that_nothing_ties_stay_apart(tmp_path):
    assert len(set(routes_of(ruled(errands(tmp_path, "share: 0.5"))).values())) == 4


def test_branches_exclude_each_other_and_loops_come_round_as_often_as_their_shares_say(tmp_path):
    scenario = written(CLINIC, tmp_path, days=60)
    world = ruled(scenario)
    routes = routes_of(world).values()
    assert all(re.fullmatch("admit assess (bloods wait assess )*(treat )?discharge", each) for each in routes)
    counts = Counter(work.step for work in world.works)
    assert counts["assess"] / len(routes) == pytest.approx(1 / 0.6, rel=0.08)
    assert counts["treat"] / len(routes) == pytest.approx(0.35 / 0.6, rel=0.1)
    assert expected_tasks(scenario) == pytest.approx(600 * (2 + 1.75 / 0.6))
    waits = [each for each in world.attempts if each.order.work.pattern.is_wait]
    assert all(each.start == each.order.work.ties[0].before.attempt.end for each in waits)
    assert statistics.fmean(each.worked for each in waits) == pytest.approx(1800, rel=0.05)
    assert {each.order.seconds for each in waits} == {1800}  # All that a policy is told.
    assert not inspect(world).violations


class Watcher(RulePolicy):
    """Notes all that it can reach from the floor of a job whose assessment is not over."""

    views = None

    def direct(self, floor, mail):
        for work in floor.open.values():
            if work.id.endswith("/assess"):
                seen = [each for each in floor.known if each.job == work.job]
                for each in seen:
                    near = [tie.after for tie in each.followers] + [p for h in each.begins for p in h.parts]
                    seen += [other for other in dict.fromkeys(near) if other not in seen]
                self.views.add(tuple((w.step, *(tie.before.step for tie in w.ties)) for w in seen))
        return super().direct(floor, mail)


@pytest.mark.parametrize("foreseen", [False, True])
def test_a_policy_sees_nothing_of_a_branch_before_its_step_ends(tmp_path, foreseen):
    scenario = written(CLINIC, tmp_path, jobs__patient__steps__assess__foreseen=foreseen)
    policy = Watcher(scenario.rule)
    policy.views = set()
    World(scenario, 0).run(policy)
    sure = (("admit",), ("assess", "admit"), ("discharge", "assess"))
    assert len(policy.views) > 2 if foreseen else policy.views == {sure}


def test_a_live_site_is_told_of_each_branch_when_it_is_decided_and_plans_it(tmp_path):
    scenario = written(CLINIC, tmp_path, days=1, jobs__patient__arrivals__0__count=6)
    world = planned(scenario)
    assert routes_of(world) == routes_of(ruled(scenario)) and not inspect(world).violations
    known, ends = set(), {each.order.work.id: each.end for each in world.attempts}
    for event in world.mail().collect(math.inf):
        if told := event.task_added if event.HasField("task_added") else None:
            assert {link.before for link in told.links} <= known
            known.add(told.task.id)
            if told.task.type == "treat":
                assert event.time.seconds == ends[told.links[0].before]


def random_kind(random):
    """Steps with random jumps, shares, waits and side-by-side work, inside a hold."""
    names = [f"s{number}" for number in range(random.randint(3, 7))]
    steps = []
    for number, name in enumerate(names):
        crew = [{"skill": "work"}] + [{"hold": "place"}] * (random.random() < 0.4)
        step = {"id": name, "modes": [{"duration": {"seconds": random.choice([0, 60, 300])}, "crew": crew}]}
        if 0 < number < len(names) - 1:
            step |= random.choice([{}, {"share": 0.5}, {"goes_with": names[number - 1]}])
            step |= random.choice([{}, {"after": random.sample(names[:number], 1)}, {"crews": "SAME"}])
        if number < len(names) - 1 and random.random() < 0.6:
            step["then"] = [{"step": each, "share": 0.3} for each in random.sample(names[1:], 2)]
            step["foreseen"] = random.random() < 0.2
        step |= random.choice([{}, {}, {"wait": {"mean": {"seconds": 90}}}, {"then_wait": {"seconds": 45}}])
        steps.append(step)
    steps[-1]["after"] = names[:-1]
    holds = [{"id": "place", "skill": "place", "first": names[0], "last": names[-1]}]
    return {
        "id": "job",
        "arrivals": [{"start": "12:00", "count": 5, "exact": True}],
        "steps": steps,
        "holds": holds,
    }


@pytest.mark.parametrize("seed", range(30))
def test_any_routes_are_worked_to_their_ends_within_the_rules(seed):
    teams = [
        {"id": "worker", "count": 2, "each": {"kind": "HUMAN", "skills": ["work"]}},
        {"id": "place", "count": 2, "each": {"kind": "EQUIPMENT", "skills": ["place"]}},
    ]
    site, kind = {"start_time": START}, random_kind(Random(seed))
    scenario = validated(Scenario(site=site, teams=teams, jobs=[kind], rule=RULE, plain=True))
    world = planned(scenario, seed=seed, moves=20) if seed == 10 else ruled(scenario, seed)
    assert world.finished == len(world.works) and not inspect(world).violations
    assert {route.split()[-1] for route in routes_of(world).values()} == {kind["steps"][-1]["id"]}


@pytest.mark.parametrize(
    ("old", "new", "field", "cause"),
    [
        ("step: treat,", "step: treet,", "steps[1].then[1].step", 'did you mean "treat"'),
        ("share: 0.35", "share: 0.7", "steps[1].then", "add up to 1.1"),
        (", share: 0.35", "", "steps[1].then", "only one can take the rest"),
        ("{step: assess, wait", "{step: bloods, wait", "steps[2].then", "never ends"),
        ("{step: treat, share: 0.35}, ", "", "steps[3]", "no job comes to"),
        ("{step: discharge}", "{}", "holds[0].last", "can end after"),
        ("[20 min, 40 min]", "[40 min, 20 min]", "steps[2].then[0].wait.quantiles", "out of order"),
        ("mean: 15 min, ", "", "steps[1].time.mean", "is missing"),
        ("    holds:", "    first: [{step: treat, share: 0.1}]\n    holds:", "holds[0]", "without the hold"),
    ],
)
def test_a_route_that_cannot_work_is_refused_with_its_field(tmp_path, old, new, field, cause):
    assert cause in faults(lambda: written(CLINIC.replace(old, new), tmp_path))[f"jobs[0].{field}"]
