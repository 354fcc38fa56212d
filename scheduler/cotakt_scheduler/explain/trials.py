"""Why this agent, and why not another or sooner: answered by trying it."""

from collections import defaultdict
from collections.abc import Iterator

from cotakt.v1 import Explanation, Question, Trial, Violation
from cotakt_models.timing.windows import Window, total_length, within
from cotakt_scheduler.explain.attempts import plan_with
from cotakt_scheduler.explain.chains import not_planned
from cotakt_scheduler.explain.comparison import add_risk, compare, is_too_risky
from cotakt_scheduler.explain.crew_matching import qualified
from cotakt_scheduler.explain.earliest_starts import EarliestStarts
from cotakt_scheduler.explain.forbidding_rules import forbidding_rules
from cotakt_scheduler.explain.hold_bounds import has_plain_seat
from cotakt_scheduler.explain.plan_view import PlanView
from cotakt_scheduler.explain.trial_planner import TrialPlanner, Tried
from cotakt_scheduler.explain.views import AgentView, Placement
from cotakt_scheduler.explain.what_if import check_idea, place_following
from cotakt_scheduler.support.wording import counted, listed, roughly

MOST_TRIED, MOST_FORBIDDEN, MOST_TOLD = 3, 5, 6
_OUTCOMES = {
    Trial.BETTER: "would be better",
    Trial.EQUAL: "would be just as good",
    Trial.WORSE: "comes closest, but would cost more",
}


def why_not(planner: TrialPlanner, idea: Question.Idea) -> Explanation:
    """Why the plan does not follow an `idea`, which `planner` plans. Raises InputError for a faulty idea."""
    check_idea(planner.view, idea)
    rules = forbidding_rules(EarliestStarts(planner.relaxed), idea)
    trial = _forbidden(idea, rules) if rules else _tried(planner, idea)
    return Explanation(sentence=trial.sentence, trials=[trial])


def why_agent(planner: TrialPlanner, name: str) -> Explanation:
    """Why the task `name` has its crew, by trying the least busy of the other qualified agents."""
    view = planner.view
    task, placed = view.task(name, "question.why_agent"), view.placements.get(name)
    if not placed:
        return not_planned(view, name)
    if placed.started or (placed.is_remainder and placed.start <= view.now):
        return Explanation(sentence=f"{name} was started by {listed(placed.crew_ids)}, and stays as it is.")
    others = [agent for agent in qualified(view, task) if agent not in placed.crew]
    held = _held_times(view)
    others.sort(key=lambda agent: _busy_during(view, agent, placed, held[agent.id]))
    forbidden, tried, earliest = list[Trial](), list[Trial](), EarliestStarts(view)
    for idea in (Question.Idea(task=name, agents=[other.id]) for other in others):
        if rules := forbidding_rules(earliest, idea):
            forbidden.append(_forbidden(idea, rules))
        elif len(tried) < MOST_TRIED:
            tried.append(_tried(planner, idea))
    trials = (
        sorted(tried, key=lambda trial: (trial.verdict, is_too_risky(trial), trial.cost))
        + forbidden[:MOST_FORBIDDEN]
    )
    untried = len(others) - len(tried) - len(forbidden)
    crew = f"{name} goes to {listed(placed.crew_ids)}." if placed.crew else f"{name} is planned with no crew."
    if later := sorted({name for part in placed.parts for name in part.crew_ids} - {*placed.crew_ids}):
        crew += f" It is handed over to {listed(later)}."
    sentence = " ".join([crew, *_held_crew(view, placed), _others(trials, untried)])
    return Explanation(sentence=sentence, trials=trials, untried_count=untried)


def _held_crew(view: PlanView, placed: Placement) -> Iterator[str]:
    for agent, seat in placed.seated:
        if hold := view.problem.holds.get(seat.hold):
            span = f"from {hold.first} to {hold.last}" if hold.first != hold.last else f"for {hold.first}"
            choice = "and can keep no other" if seat.agent else "so another would take over all of that"
            yield f"{agent.id} comes with the hold {hold.id}, which keeps it {span}, {choice}."


def _others(trials: list[Trial], untried: int) -> str:
    if not trials:
        return "Nobody else is qualified for it."
    if trials[0].verdict == Trial.FORBIDDEN and not untried:
        return "A rule forbids everyone else."
    left = f" Not tried: {counted(untried, 'other')}." if untried else ""
    if is_too_risky(best := trials[0]):
        return f"Of the others that were tried, {best.idea.agents[0]} comes closest. {best.sentence}{left}"
    if outcome := _OUTCOMES.get(trials[0].verdict):
        return f"Of the others that were tried, {trials[0].idea.agents[0]} {outcome}.{left}"
    return f"No plan was found with the others that were tried.{left}"


def _forbidden(idea: Question.Idea, rules: list[Violation], together: bool = False) -> Trial:
    causes = " ".join(each.description for each in rules[:MOST_TOLD])
    more = f" There are {len(rules) - MOST_TOLD} more." if len(rules) > MOST_TOLD else ""
    opening = "That is not possible, since these cannot all hold:" if together else "That is not possible."
    return Trial(sentence=f"{opening} {causes}{more}", idea=idea, verdict=Trial.FORBIDDEN, violations=rules)


def _tried(planner: TrialPlanner, idea: Question.Idea) -> Trial:
    if not isinstance(tried := plan_with(planner, idea), Tried):
        return _forbidden(idea, tried, together=len(tried) > 1)
    view, baseline, changes = planner.view, planner.baseline.changes(), tried.changes()
    trial = compare(baseline, changes, view.problem.objective)
    add_risk(trial, planner.baseline.answer, tried.answer)
    trial.MergeFrom(
        Trial(
            idea=idea,
            assignments=changes.assignments,
            baseline_assignments=baseline.assignments,
            holds=changes.holds,
            baseline_holds=baseline.holds,
            skipped_jobs=changes.skipped_jobs,
            baseline_skipped_jobs=baseline.skipped_jobs,
        )
    )
    if trial.verdict == Trial.NOT_FOUND:
        return trial
    if not place_following(view, idea, tried):
        wanted = "starts sooner" if idea.sooner else "fits"
        trial.verdict, trial.sentence = Trial.NOT_FOUND, f"No plan was found in which {idea.task} {wanted}."
    elif view.is_skipped(idea.task):
        _tell_of_job(view, trial, tried)
    else:
        _offer(view, trial, tried)
        planner.offered[tuple(idea.agents)] = tried
    return trial


def _offer(view: PlanView, trial: Trial, tried: Tried) -> None:
    """An override takes the place of the task's pins, so it has all those that the task was tried with."""
    name = trial.idea.task
    task, place, was = tried.problem.tasks[name].task, tried.place_of(name), view.placements.get(name)
    assert place
    gain = f", {roughly(was.start - place.start)} sooner" if was and place.start < was.start else ""
    crew = f" with {listed(place.agents)}" if place.agents else ""
    crew += ", on overtime" if place.overtime and not (was and was.overtime) else ""
    own = {role.hold for mode in task.modes for role in mode.crew}
    moved = "".join(
        f" The whole hold {each.id} would go to {each.agent}." for each in trial.holds if each.id in own
    )
    trial.sentence = f"{name} could start at {view.time(place.start)}{crew}{gain}.{moved} {trial.sentence}"
    trial.offer.task, trial.offer.agents[:] = name, task.pinned_agents
    if task.HasField("pinned_start_time"):
        trial.offer.start_time.seconds = place.start


def _tell_of_job(view: PlanView, trial: Trial, tried: Tried) -> None:
    job = view.task_messages[trial.idea.task].job
    end = max(place.end for place in map(tried.place_of, view.jobs[job]) if place)
    is_done_anyway = job not in trial.baseline_skipped_jobs
    also = f" A further search does {job} without being asked to." if is_done_anyway else ""
    trial.sentence = f"{job} could be done by {view.time(end)}. {trial.sentence}{also}"


def _held_times(view: PlanView) -> defaultdict[str, list[Window]]:
    """By agent, roughly when each of its holds lasts."""
    times, works = defaultdict(list), view.assignments
    for name, agent in view.holders.items():
        if (hold := view.problem.holds.get(name)) and (last := works.get(hold.last)):
            start = first.start_time.seconds if (first := works.get(hold.first)) else view.now
            times[agent].append((start, last.end_time.seconds))
    return times


def _busy_during(view: PlanView, agent: AgentView, placed: Placement, held: list[Window]) -> int:
    """The seconds of the task's time in which the agent is off, held or has other work."""
    plain = [(each.start, each.end) for each in view.routes[agent] if has_plain_seat(each, agent.id)]
    plain += [(each.start, each.end) for each in view.duties.get(agent.id, ())]
    taken = sum(max(0, min(end, placed.end) - max(start, placed.start)) for start, end in plain + held)
    return taken - total_length(within(agent.windows, placed.start, placed.end))
