"""Why this agent, and why not another or sooner: answered by trying it."""

from cotakt.v1 import Assignment, Explanation, Question, Rule, Schedule, Trial, Violation
from cotakt_models.errors import InputError
from cotakt_models.timing.windows import total_length, within
from cotakt_scheduler.explain.comparing import compare, is_sound
from cotakt_scheduler.explain.earliest import Earliest
from cotakt_scheduler.explain.forbidding import forbidding
from cotakt_scheduler.explain.ideas import check_idea, hurrying, place_with, with_idea
from cotakt_scheduler.explain.seats import qualified
from cotakt_scheduler.explain.settling import settle
from cotakt_scheduler.explain.situation import Situation
from cotakt_scheduler.explain.views import AgentView, Placement
from cotakt_scheduler.explain.workbench import Workbench
from cotakt_scheduler.support.wording import counted, listed, roughly

MOST_RIVALS, MOST_FORBIDDEN, MOST_TOLD = 3, 5, 6
_OUTCOMES = {
    Trial.BETTER: "would be better",
    Trial.EQUAL: "would be just as good",
    Trial.WORSE: "comes closest, but would cost more",
}


def why_not(bench: Workbench, idea: Question.Idea) -> Explanation:
    """Why the plan does not follow an `idea`, which `bench` plans. Raises InputError for a faulty idea."""
    check_idea(bench.situation, idea)
    rules = forbidding(Earliest(bench.freed), idea)
    trial = _forbidden(idea, rules) if rules else _tried(bench, idea)
    return Explanation(sentence=trial.sentence, trials=[trial])


def why_agent(bench: Workbench, name: str) -> Explanation:
    """Why the task `name` has its crew, by trying the least busy of the other qualified agents."""
    situation = bench.situation
    task, work = situation.task(name, "question.why_agent"), situation.works.get(name)
    if not work:
        return Explanation(sentence=situation.why_unplaced(name))
    if work.started:
        return Explanation(sentence=f"{name} was started by {listed(work.crew_ids)}, and stays as it is.")
    rivals = [agent for agent in qualified(situation, task) if agent not in work.crew]
    rivals.sort(key=lambda agent: _busy_during(situation, agent, work))
    barred, tried, earliest = list[Trial](), list[Trial](), Earliest(situation)
    for idea in (Question.Idea(task=name, agents=[rival.id]) for rival in rivals):
        if rules := forbidding(earliest, idea):
            barred.append(_forbidden(idea, rules))
        elif len(tried) < MOST_RIVALS:
            tried.append(_tried(bench, idea))
    trials = sorted(tried, key=lambda trial: (trial.verdict, trial.cost)) + barred[:MOST_FORBIDDEN]
    untried = len(rivals) - len(tried) - len(barred)
    crew = f"{name} goes to {listed(work.crew_ids)}." if work.crew else f"{name} is planned with no crew."
    return Explanation(sentence=f"{crew} {_others(trials, untried)}", trials=trials, untried_count=untried)


def _others(trials: list[Trial], untried: int) -> str:
    if not trials:
        return "Nobody else is qualified for it."
    if trials[0].verdict == Trial.FORBIDDEN and not untried:
        return "A rule forbids everyone else."
    left = f" Not tried: {counted(untried, 'other')}." if untried else ""
    if outcome := _OUTCOMES.get(trials[0].verdict):
        return f"Of the others that were tried, {trials[0].idea.agents[0]} {outcome}.{left}"
    return f"No plan was found with the others that were tried.{left}"


def _forbidden(idea: Question.Idea, rules: list[Violation], together: bool = False) -> Trial:
    causes = " ".join(each.description for each in rules[:MOST_TOLD])
    more = f" There are {len(rules) - MOST_TOLD} more." if len(rules) > MOST_TOLD else ""
    opening = "That is not possible, since these cannot all hold:" if together else "That is not possible."
    return Trial(sentence=f"{opening} {causes}{more}", idea=idea, verdict=Trial.FORBIDDEN, violations=rules)


def _tried(bench: Workbench, idea: Question.Idea) -> Trial:
    search = hurrying(bench.solvers.search, idea.task) if idea.sooner else bench.solvers.search
    try:
        tried = bench.plan(with_idea(bench.freed.problem, idea), search)
    except InputError as error:  # Such as a crew whose other seats cannot be filled.
        cause = f"{idea.task} could not be planned: {error.faults[0].cause}."
        return _forbidden(idea, [Violation(rule=Rule.RULE_CREW, description=cause, tasks=[idea.task])])
    if not is_sound(bench.baseline, tried) or not place_with(bench.situation, idea, tried):
        if isinstance(settled := settle(bench, idea), Schedule):
            tried = settled
        elif settled:
            return _forbidden(idea, settled, together=True)
    trial = compare(bench.baseline, tried, bench.situation.problem.objective)
    trial.idea.CopyFrom(idea)
    trial.assignments.extend(_differing(bench.situation, tried))
    trial.baseline_assignments.extend(_differing(bench.situation, bench.baseline))
    if trial.verdict == Trial.NOT_FOUND:
        return trial
    if place := place_with(bench.situation, idea, tried):
        _offer(bench, trial, place)
    else:
        wanted = "starts sooner" if idea.sooner else "fits"
        trial.verdict, trial.sentence = Trial.NOT_FOUND, f"No plan was found in which {idea.task} {wanted}."
    return trial


def _offer(bench: Workbench, trial: Trial, place: Assignment) -> None:
    """An override takes the place of the task's pins, so it has to repeat those that stay."""
    idea, start, task = trial.idea, place.start_time.seconds, bench.freed.tasks[place.task]
    was = bench.situation.works.get(idea.task)
    gain = f", {roughly(was.start - start)} sooner" if was and start < was.start else ""
    crew = f" with {listed(place.agents)}" if place.agents else ""
    trial.sentence = f"{idea.task} could start at {bench.situation.time(start)}{crew}{gain}. {trial.sentence}"
    trial.offer.task = idea.task
    trial.offer.agents[:] = (
        place.agents if idea.sooner else dict.fromkeys([*task.pinned_agents, *idea.agents])
    )
    if idea.sooner or idea.HasField("start_time") or task.pinned_start is not None:
        trial.offer.start_time.seconds = start


def _differing(situation: Situation, schedule: Schedule) -> list[Assignment]:
    return [each for each in schedule.assignments if each != situation.assignments.get(each.task)]


def _busy_during(situation: Situation, agent: AgentView, work: Placement) -> int:
    """The seconds of the task's time in which the agent is off or has other work."""
    route = situation.routes[agent]
    taken = sum(max(0, min(each.end, work.end) - max(each.start, work.start)) for each in route)
    return taken - total_length(within(agent.windows, work.start, work.end))
