"""Large changes that wait for a planner's approval."""

import pytest

from cotakt.v1 import Site, SiteSettings
from cotakt_models.errors import InputError
from cotakt_models.indexed import Placement
from cotakt_models.replans import Replan, Step
from cotakt_scheduler.sites import privacy, snapshots
from cotakt_scheduler.sites.local import LocalSite
from cotakt_scheduler.sites.planning.problem_builder import build_problem
from cotakt_scheduler.sites.planning.proposals import ProposalGoneError, screened
from cotakt_scheduler.sites.planning.publication import publication
from cotakt_scheduler.sites.planning.replanning import replan
from tests.support.builder import assign, human, problem, schedule, skill, task
from tests.support.events import added, at, event, finished, report, site, started, table

NOW = at(0)


def lopsided(threshold=2, **settings):
    """Ann has all six hours of fitting, so that three jobs are late. Cy paints."""
    tasks = [task(f"t{n}", 60, skill("fit"), job=f"J{n}", release_time=60, due_time=240) for n in range(6)]
    agents = [human("Ann", "fit"), human("Bo", "fit"), human("Cy", "paint")]
    plan = [assign(f"t{n}", 60 + 60 * n, 120 + 60 * n, "Ann") for n in range(6)]
    definition = problem(agents, [*tasks, task("p", 30, "Cy")])
    given = site(definition, approval_threshold=threshold, **{"stability": 0, **settings})
    return LocalSite(given, NOW, plan=schedule(*plan, assign("p", 0, 30, "Cy")))


@pytest.fixture
def local():
    local = lopsided()
    assert local.improve(NOW).version == 1
    return local


@pytest.mark.parametrize("threshold", [None, 6])
def test_no_plan_waits_by_default_or_within_the_threshold(threshold):
    local = lopsided(threshold)
    assert (local.improve(NOW).version, local.proposal(NOW)) == (2, None)


def test_a_negative_threshold_is_refused():
    with pytest.raises(InputError, match="approval_threshold"):
        lopsided(-1)


def test_a_proposal_says_what_it_changes_and_approving_it_publishes_just_that(local):
    proposal, before = local.proposal(NOW), table(local.state.plan.tasks.values())
    assert proposal.summary.risk_saving > 0
    assert proposal.gain == pytest.approx(1 - 240 / (420 + 360 + proposal.summary.risk_saving / 60))
    assert (proposal.impact.reassigned_task_count, proposal.impact.newly_on_time_job_count) == (3, 3)
    assert {
        (each.agent, each.gained_task_count, each.lost_task_count) for each in proposal.impact.agents
    } == {
        ("Ann", 0, 3),
        ("Bo", 3, 0),
    }
    assert table(proposal.displaced_tasks).items() <= before.items()
    assert local.approve(proposal.id, NOW) == local.approve(proposal.id, NOW) == 2
    assert table(local.plan(NOW).tasks.values()) == before | table(proposal.tasks)
    assert local.proposal(NOW) is None
    with pytest.raises(ProposalGoneError, match="has been approved"):
        local.reject(proposal.id, NOW)


def test_an_erasure_drops_a_proposal(local):
    name = local.proposal(NOW).id
    local.state = snapshots.load(erased := privacy.erased(local.state, "Bo"))
    assert name.encode() not in erased and local.proposal(NOW) is None
    with pytest.raises(ProposalGoneError):
        local.approve(name, NOW)


def test_a_proposal_outlasts_restarts_further_searches_and_news_of_other_work(local):
    name = local.proposal(NOW).id
    local.state = snapshots.load(snapshots.dump(local.state))
    report(local, started("p", 0, "Cy"), finished("p", 20), added(task("q", 10, "Cy"), 20))
    local.improve(NOW)
    assert local.proposal(NOW).id == name
    local.approve(name, NOW)
    rows = table(local.plan(NOW).tasks.values())
    assert rows["q"] == (20, 30, "Cy") and max(row[1] for row in rows.values()) == 240


@pytest.mark.parametrize(
    ("news", "cause"),
    [
        (event("went_down", 1, agent="Bo"), "Bo"),
        (added(task("rush", 60, "Bo"), 1), "rush"),
        (event("tick", 300), "was to start"),
    ],
)
def test_a_proposal_lapses_when_news_bears_on_it(local, news, cause):
    name = local.proposal(NOW).id
    report(local, news)
    assert local.proposal(NOW) is None
    with pytest.raises(ProposalGoneError, match=f"lapsed.*{cause}"):
        local.approve(name, NOW)


def test_without_the_threshold_the_next_search_is_published(local):
    local.update(Site(settings=SiteSettings(), reset_settings=["approval_threshold"]), NOW)
    assert local.proposal(NOW) is None
    assert local.improve(NOW).summary.terms.tardiness == 0


def test_a_rejected_change_is_not_proposed_again_until_it_gains_clearly_more(local):
    local.reject(name := local.proposal(NOW).id, NOW)
    local.reject(name, NOW)
    local.state = snapshots.load(snapshots.dump(local.state))
    assert (local.improve(NOW).version, local.proposal(NOW)) == (1, None)
    with pytest.raises(ProposalGoneError, match="rejected"):
        local.approve(name, NOW)
    definition = local.state.config.problem(int(NOW))
    definition.objective.tardiness = 10
    local.update(Site(definition=definition), NOW)
    local.improve(NOW)
    assert local.proposal(NOW).id != name


def test_small_changes_do_not_add_up_to_a_large_one_unseen():
    local = lopsided(threshold=1)

    def search(name, start):
        """A search that finds one more task for Bo."""
        site_problem, begins = build_problem(local.state, int(NOW)), int(at(start))
        guide = {name: Placement(begins, begins + 3600, 0, ("Bo",))}
        plan = replan(site_problem, local.replanner, Replan(Step.KEEP, 1, guide=guide))
        if may_publish := screened(local.state, site_problem, plan, NOW).may_publish:
            local.state.apply(publication(local.state, site_problem, plan))
        return may_publish

    assert [search("t5", 60), search("t4", 120)] == [True, False]


def test_a_large_repair_is_published_at_once_and_says_so(local):
    plan = report(local, event("went_down", 1, agent="Ann"))
    assert {row[2] for row in table(plan.tasks.values()).values()} == {"Bo", "Cy"}
    assert "changes 6 tasks of version 1" in plan.summary.warnings[0]


def test_a_repair_leaves_a_change_that_only_saves_cost_to_be_proposed():
    local = lopsided()
    before = table(local.state.plan.tasks.values())
    plan = report(local, added(task("t6", 60, skill("fit"))), event("task_cancelled", 0, task="t0"))
    del before["t0"]
    assert before.items() <= table(plan.tasks.values()).items() and not plan.summary.warnings
    assert local.improve(NOW) is plan and local.proposal(NOW).impact.newly_on_time_job_count


def test_a_repair_that_saves_jobs_from_being_late_does_not_wait():
    local = lopsided()
    plan = report(local, event("went_down", 1, agent="Ann", expected_end_time=300))
    assert table(plan.tasks.values())["t0"][2] == "Bo" and "did not wait" in plan.summary.warnings[0]
