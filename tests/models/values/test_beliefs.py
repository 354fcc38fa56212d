"""Beliefs, from made-up plans and a planner who mostly picks the cheaper."""

import numpy as np
import pytest

from cotakt.v1 import Circumstance, Lesson, PlannerRecord
from cotakt_models.values import descriptions, questions
from cotakt_models.values.evidence import preference
from cotakt_models.values.planner_group import PlannerGroup
from cotakt_models.values.sampling import Gaussian, posterior
from cotakt_models.values.trust import Proposal, Trust

TRUE = np.array([1, 4, 0.1, 1, 0.2, 100])
USUAL_PLAN = np.array([3000, 700, 20_000, 2500, 9000, 30])
LATE = Circumstance.CIRCUMSTANCE_SHIFT_END


def answers(weights, count, seed=0, circumstances=()):
    generator, lessons = np.random.default_rng(seed), []
    for _ in range(count):
        plans = USUAL_PLAN * generator.lognormal(0, 0.3, (2, 6))
        better, worse = plans[np.argsort(plans @ (weights * generator.lognormal(0, 0.15, 6)))]
        choice = [preference(better, worse)]
        lessons.append(Lesson(source=Lesson.ANSWER, preferences=choice, circumstances=circumstances))
    return lessons


def error(belief, weights):
    return np.std(np.log(belief.weights() / weights))


def test_sampling_finds_a_known_posterior():
    draws = posterior(
        Gaussian(np.zeros(2), np.eye(2)), lambda points: -((points[:, 0] - 2) ** 2) / (2 * 0.01)
    )
    assert draws.mean(axis=0) == pytest.approx([2 / 1.01, 0], abs=0.1)
    assert draws.std(axis=0) == pytest.approx([0.0995, 1], rel=0.15)


def test_answers_narrow_the_belief_around_the_truth():
    few, many = (PlannerGroup({"a": answers(TRUE, count)}).belief("a") for count in (3, 150))
    assert error(many, TRUE) < 0.2 < error(few, TRUE)
    vague, sure = ({each.term: each for each in descriptions.worths(belief)} for belief in (few, many))
    assert sure["travel"].low < 4 < sure["travel"].high
    assert sure["strain"].low < 60 * 4 / 100 < sure["strain"].high
    assert sure["travel"].high / sure["travel"].low < 3 < vague["travel"].high / vague["travel"].low
    assert sure["travel"].description.startswith("A minute late is worth ")


def test_wrong_answers_do_little_harm():
    lessons = answers(TRUE, 150)
    for lesson in lessons[::15]:
        lesson.preferences[0].gain[:] = [-gain for gain in lesson.preferences[0].gain]
    assert error(PlannerGroup({"a": lessons}).belief("a"), TRUE) < 0.3


def test_a_newcomer_starts_from_what_colleagues_share_and_an_outlier_keeps_its_style():
    odd = TRUE * [1, 1, 1, 15, 1, 1]
    lessons = {name: answers(TRUE, 40, seed) for seed, name in enumerate("abc")}
    assert (
        error(PlannerGroup(lessons).belief("new"), TRUE) < 0.4 < error(PlannerGroup({}).belief("new"), TRUE)
    )
    mixed = PlannerGroup({**lessons, "odd": answers(odd, 80)})
    assert error(mixed.belief("odd"), odd) < error(mixed.belief("odd"), TRUE) / 2
    doubts = [team.belief("new").draws[:, 3].std() for team in (PlannerGroup(lessons), mixed)]
    assert doubts[0] < doubts[1]


def test_colleagues_who_only_say_that_a_weight_is_high_do_not_add_up_to_an_extreme():
    choice = preference(USUAL_PLAN * [1, 1, 1, 0.5, 1, 1], USUAL_PLAN * [1, 1, 0.5, 1, 1, 1])
    lessons = [Lesson(source=Lesson.ANSWER, preferences=[choice])] * 6

    def travel(team, name):
        logs = np.log(team.belief(name).weights())
        return logs[3] - logs[2]

    one, many = PlannerGroup({"a": lessons}), PlannerGroup(dict.fromkeys("abcdefgh", lessons))
    assert travel(PlannerGroup({}), "") < travel(one, "new") < travel(many, "new") < travel(one, "a") + 1


def test_a_dependence_is_kept_only_where_the_lessons_support_it():
    hurried = TRUE * [1, 8, 1, 1, 1, 1]
    belief = PlannerGroup({"a": answers(TRUE, 50) + answers(hurried, 50, 1, [LATE])}).belief("a")
    [found] = descriptions.dependences(belief)
    assert (found.circumstance, found.term) == (LATE, "tardiness")
    assert 1 < found.low < 8 < 1.5 * found.high
    assert found.description.startswith("Near the end of a shift, lateness counts")
    for seed in range(1, 6):
        assert (
            not PlannerGroup({"a": answers(TRUE, 30) + answers(TRUE, 30, seed, [LATE])})
            .belief("a")
            .dependences
        )


def test_a_trade_off_tells_more_than_a_foregone_answer():
    traded, worse = USUAL_PLAN * [1, 3, 1, 0.7, 1, 1], USUAL_PLAN * 2
    bits = questions.information(
        PlannerGroup({}).belief("").log_weights(), np.array([USUAL_PLAN] * 2), np.array([traded, worse])
    )
    assert 0.3 < bits[0] <= 1
    assert bits[1] < 0.05


def test_a_problem_with_the_same_trade_offs_is_the_most_alike():
    site, weights = (
        USUAL_PLAN * np.random.default_rng(0).lognormal(0, 0.3, (20, 6)),
        questions.sample_weights(30),
    )
    one_sided = np.column_stack([site[:, :2], np.tile(USUAL_PLAN[2:], (20, 1))])
    assert questions.regret_correlation(weights, site, site / 10) == pytest.approx(1)
    assert questions.regret_correlation(weights, site, one_sided) < 0.6
    assert questions.regret_correlation(weights, site, site[:1]) == 0


def outcomes(size, followed, count):
    return [PlannerRecord.Outcome(size=size, override="" if followed else "event")] * count


def test_trust_chooses_a_large_change_a_small_one_or_none():
    offers = [Proposal(size=20, gain=0.12), Proposal(size=2, gain=0.07)]
    assert Trust(outcomes(20, True, 10)).choose(offers) == 0
    assert Trust(outcomes(20, False, 8) + outcomes(2, True, 8)).choose(offers) == 1
    assert Trust(outcomes(20, False, 8) + outcomes(2, False, 8)).choose(offers) is None


def test_trust_can_be_won_back():
    bad, good = outcomes(5, False, 40), outcomes(5, True, 40)
    assert Trust(good + bad).chance(5) < 0.4 < 0.6 < Trust(bad + good).chance(5)
