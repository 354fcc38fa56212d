"""Reading scenarios and changing their fields."""

from pathlib import Path

import pytest

from cotakt_models.errors import InputError
from cotakt_scheduler.simulation.reading import read_scenario, with_value
from cotakt_scheduler.simulation.safety import inspect
from cotakt_sim.scenarios import SHIPPED, shipped_file
from cotakt_sim.scenarios.expansion import expected_tasks, site_of
from tests.support.scenarios import RULE, ruled

CELL = shipped_file("assembly-cell").read_text()


def faults(tmp_path, *replacements):
    text = CELL
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new, 1)
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError) as refusal:
        read_scenario(tmp_path / "mine.yaml")
    return [str(fault) for fault in refusal.value.faults]


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_scenario_scales_to_thousands_of_tasks(name):
    plain = read_scenario(name)
    large = with_value(plain, "scale", "10")
    assert expected_tasks(large) > 5000 and len(site_of(large).agents) == 10 * len(site_of(plain).agents)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("days: 12", "days: 0", "days: 0 is out of range"),
        ("days: 12", "dayz: 12", 'dayz: unknown field "dayz"; did you mean "days"?'),
        ("scale: 1 ", "scale: 1000 ", "teams: 8,000 agents are over the limit"),
        ("count: 8,", "count: 900000,", "jobs: about 38,5"),
        ("count: 8,", "count: 900000, after: 99 d,", "jobs: counts times steps and days are over"),
        ("startTime: 2027", "startTime: 1960", "site.start_time: must be in the years"),
        ("count: 3\n", "count: -3\n", "teams[0].count: -3 is out of range"),
        (
            "shiftPattern: early",
            "shiftPattern: erly",
            'teams[0].each.shift_pattern: unknown shift pattern "erly"',
        ),
        ("id: day-fitter", "id: early-fitter", 'teams[1].id: "early-fitter" is used twice'),
        ("{experience: 5}", "{noise: 9}", "teams[2].people.noise: 9 is out of range"),
        (
            "{battery: 3 h,",
            "{breakdownInterval: 1 min,",
            "teams[4].robots.breakdown_interval: 60s is too short",
        ),
        ("robots: {battery: 3 h, charge: 40 min}", "people: {noise: 0}", "teams[4].people: is set, but"),
        (
            "{build-gearbox: 10",
            "{build-gerbox: 10",
            'people.experience_by_type: no task has the type "build-gerbox"',
        ),
        ("{start: 06:00, count: 3", "{start: 26:00, count: 3", "jobs[0].arrivals[0].start: "),
        ("rework: 0.03", "rework: 1", "jobs[0].steps[1].rework: 1 is out of range"),
        (
            "rework: 0.03",
            "after: [kits]",
            'jobs[0].steps[1].after: "kits" is not an earlier step; did you mean',
        ),
        (
            "18 min, crew: [{skill: fitting",
            "18 min, crew: [{skill: fiting",
            "jobs[0].steps[2].modes[0].crew[0]",
        ),
        ("  startTime: 2027-03-01 06:00\n", "", "site.start_time: is missing"),
        ("people:  #", "settings: {stability: 99}\npeople:  #", "settings.stability: 99 is out of range"),
        (
            "people:  #",
            "settings: {learningDisabledAgents: [x]}\npeople:  #",
            "settings.learning_disabled_agents[0]",
        ),
    ],
)
def test_a_fault_is_named_once_with_its_field(tmp_path, old, new, fault):
    (found,) = faults(tmp_path, (old, new))
    assert found.startswith(fault)


def test_every_fault_is_named_at_once(tmp_path):
    found = faults(tmp_path, ("rush: 0.1", "rush: 10"), ("location: test-bay", "location: bay"))
    assert {each.partition(":")[0] for each in found} == {
        "jobs[0].rush",
        "jobs[0].steps[3].location",
        "jobs[1].steps[3].location",
    }


def test_fields_are_set_by_id_index_and_key_in_either_spelling():
    cell = read_scenario("assembly-cell")
    for field, value in [
        ("teams.cobot.count", "2"),
        ("jobs.pump.arrivals.1.count", "9.5"),
        ("teams.cart.robots.battery", "0 min"),
        ("people.experienceByType.kit", "3"),
        ("site.objective.flow_time", "0"),
    ]:
        cell = with_value(cell, field, value)
    assert (cell.teams[3].count, cell.jobs[0].arrivals[1].count, cell.teams[4].robots.battery.seconds) == (
        2,
        9.5,
        0,
    )
    assert (cell.people.experience_by_type["kit"], cell.site.objective.flow_time) == (3, 0)


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ("teams.cobt.count", 'did you mean "cobot"?'),
        ("teams.cobot.cont", 'did you mean "count"?'),
        ("teams.cobot", "must end in the name of a field"),
        ("people", "holds several values"),
        ("days.more", "must end in the name of a field"),
        ("site.startTime.seconds", "must end in the name of a field"),
        ("days", '"x" is not a number'),
    ],
)
def test_a_path_that_leads_to_no_value_is_refused(field, cause):
    with pytest.raises(InputError, match=cause.replace("?", ".")):
        with_value(read_scenario("assembly-cell"), field, "x")


def test_the_manuals_scenario_runs(tmp_path):
    manual = (Path(__file__).parents[3] / "docs/scenarios.md").read_text()
    (tmp_path / "small.yaml").write_text(manual.partition("```yaml")[2].partition("```")[0])
    scenario = read_scenario(tmp_path / "small.yaml")
    scenario.rule.CopyFrom(RULE)
    world = ruled(scenario)
    assert world.finished == len(world.works) > 50 and not inspect(world).violations
