import pytest

from cotakt.v1 import Ownership, Scenario, Study
from cotakt_models.fleet.auction import Auction
from cotakt_scheduler.fleet.commands import Command
from cotakt_scheduler.fleet.controller import Controller
from cotakt_scheduler.simulation.fleet.simulator import FleetSimulator, run_with
from cotakt_scheduler.simulation.studies import run_study
from cotakt_scheduler.simulation.trials import Trial
from tests.support.fleet import at, corridor, delivery, robot, with_jobs

STEADY = {"robots": {"noise": 0, "breakdown_interval": {}}, "settings": {"iteration_limit": 50}}


def outage(after, length):
    return {"after": {"seconds": after}, "length": {"seconds": length}}


def planned(*agents, jobs, outages):
    return Scenario(site=with_jobs(corridor(*agents), jobs), fleet={"outages": outages}, **STEADY)


def arriving(**radio):
    """At 08:01, a job appears beside a robot that cannot do it. One that can is 50 m away."""
    steps = [
        {"id": name, "location": place, "modes": [{"duration": {"seconds": 10}, "crew": [{"hold": "cart"}]}]}
        for name, place in (("pick", "p0"), ("drop", "p2"))
    ]
    kind = {"id": "meal", "steps": steps, "arrivals": [{"start": "08:01", "count": 1, "exact": True}]}
    kind["holds"] = [{"id": "cart", "skill": "tow", "first": "pick", "last": "drop"}]
    site = corridor(robot("arm", 0, skills=["lift"]), robot("tug", 5))
    fleet = {"outages": [outage(0, 600)], "radio": {"loss": 0} | radio}
    return Scenario(site=site, jobs=[kind], fleet=fleet, **STEADY)


def run(scenario, policy, seed=0):
    result = FleetSimulator().run(Trial(scenario, policy, seed), lambda share: None)
    assert not result.violations and not result.undone
    return result.measures


def test_robots_go_on_with_the_last_plan_and_halting_ones_finish_only_the_load_in_hand():
    jobs = [delivery("a", 1, 5), delivery("b", 5, 9)]
    scenario = planned(robot(), jobs=jobs, outages=[outage(30, 600)])
    central, plan, halt = (run(scenario, policy) for policy in ("central", "plan", "halt"))
    assert central["completion"] == plan["completion"] == (70 + 130) / 2
    assert halt["completion"] == (70 + 690) / 2
    assert (plan["delivered"], halt["delivered"]) == (2, 1)


@pytest.mark.parametrize("after", [0, 5, 15, 40, 65, 75])
def test_an_outage_can_begin_and_end_at_any_point_of_a_delivery(after):
    jobs = [delivery("a", 1, 5), delivery("b", 5, 9)]
    scenario = planned(robot(), jobs=jobs, outages=[outage(after, 30), outage(after + 45, 600)])
    assert run(scenario, "auction")["delivered"] >= 1


@pytest.mark.parametrize("policy", ["fleet", "auction", "nearest", "silent"])
def test_a_new_job_is_handed_to_a_robot_that_can_do_it(policy):
    measures = run(arriving(), policy)
    assert measures["delivered"] == 1 and 90 < measures["completion"] < 125


@pytest.mark.parametrize("radio", [{"range": 40}, {"loss": 1}, {"byte_budget": 0}])
def test_without_a_radio_it_waits_for_the_service(radio):
    assert run(arriving(**radio), "auction")["completion"] == 540 + 90


def test_the_jobs_of_a_robot_that_goes_off_shift_wait_or_pass_to_another():
    jobs = [delivery(f"j{number}", 1, 2, release=100 * number) for number in range(4)]
    late = robot("late", 3, availability=[{"start_time": at(150), "end_time": at(9000)}])
    early = robot("early", 0, availability=[{"start_time": at(0), "end_time": at(150)}])
    assert run(planned(early, late, jobs=jobs, outages=[outage(5, 900)]), "fleet")["delivered"] == 4


def test_a_robot_charges_in_an_outage():
    battery = {"capacity": 100, "level": 30, "reserve": 5, "travel_per_hour": 360, "charge_per_hour": 3600}
    jobs = [delivery(f"j{number}", 0, 10) for number in range(3)]
    scenario = planned(robot(battery=battery | {"chargers": ["dock"]}), jobs=jobs, outages=[outage(5, 1800)])
    assert run(scenario, "auction")["delivered"] == 3


@pytest.mark.parametrize("fields", [{"speed": 0}, {"location": ""}, {"speed": 0, "battery": {"capacity": 9}}])
def test_a_robot_whose_travel_takes_no_time_does_steps_that_take_none(fields):
    jobs = [delivery(f"j{number}", 1, 1 + number % 2, release=20) for number in range(3)]
    for task in (task for job in jobs for task in job.tasks):
        task.modes[0].duration.Clear()
    measures = run(planned(robot(**fields), jobs=jobs, outages=[outage(5, 600)]), "fleet")
    assert measures["delivered"] == 3 and measures["completion"] < 30


def test_work_that_a_robot_shares_with_a_person_waits_for_the_service_and_its_own_goes_on():
    scenario = planned(
        robot(), robot("ann", kind="HUMAN", skills=["nursing"]), jobs=[], outages=[outage(10, 600)]
    )
    crew = [{"skill": "tow"}, {"skill": "nursing"}]
    for name, release in ("begun", 0), ("later", 50):
        modes = [{"duration": {"seconds": 30}, "crew": crew}]
        scenario.site.tasks.add(id=name, location="p0", release_time=at(release), modes=modes)
    with_jobs(scenario.site, [delivery("a", 0, 1, release=100)])
    measures = run(scenario, "auction")
    assert (measures["delivered"], measures["completion"]) == (1, 30)
    assert measures["cost"] == pytest.approx((30 + 30 + (620 + 30 - 50)) / 3600, rel=0.1)


def test_an_outage_with_no_length_lasts_until_the_robots_can_do_no_more():
    scenario = arriving(range=1)
    scenario.fleet.ClearField("outages")
    assert run(scenario, "auction")["completion"] == 1200 + 90


class Forgetful(Controller):
    """It has no further orders once it carries a load."""

    def step(self, *arguments):
        output = super().step(*arguments)
        return output._replace(command=Command()) if output.command.loads else output


class Greedy(Controller):
    """It takes every job that it hears of to be its own."""

    def step(self, clock, *arguments):
        for mark in self.ledger.tasks.keys() - self.ledger.owned[self.ledger.me]:
            if not self.ledger.is_over(mark):
                self.ledger.learn(
                    Ownership(mark=mark, turn=99, owner=self.ledger.me, stage="ACCEPTED"), clock
                )
        return super().step(clock, *arguments)._replace(messages=[])


@pytest.mark.parametrize(
    ("faulty", "counts", "said"),
    [(Forgetful, (1, 0), "near stands idle with a"), (Greedy, (0, 1), "far repeats a-pick after near")],
)
def test_the_audit_finds_what_a_faulty_controller_does(faulty, counts, said):
    scenario = planned(robot("near"), robot("far", 20), jobs=[delivery("a", 3, 5)], outages=[outage(0, 600)])
    result = run_with(
        Trial(scenario, "", 0), lambda name, now, options: faulty(name, Auction(), {}, now, options)
    )
    assert (result.measures["stranded_loads"], result.measures["done_twice"]) == counts
    assert result.violations == [said]


def test_a_made_up_site_with_breakdowns_and_a_poor_radio_strands_and_repeats_nothing():
    fleet = {
        "layout": "HOSPITAL",
        "length": {"seconds": 600},
        "radio": {"loss": 0.4},
        "outages": [outage(60, 900)],
    }
    measures = run(Scenario(fleet=fleet), "fleet", seed=700_001)
    assert measures["delivered"] > 5 and 0 < measures["bytes"] <= 12 * 60 * 1.1


def test_a_study_names_the_best_fallback():
    findings = run_study(Study(scenario=arriving(), policies=["plan", "auction", "central"], runs=2))
    assert findings.fallback == "auction"
    assert findings.answer[-1] == 'The fallback that measures best is "auction".'
    idle = run_study(Study(scenario=arriving(range=1), policies=["plan", "auction"], runs=1))
    assert not idle.fallback and "says nothing of the fallbacks" in idle.answer[-1]
