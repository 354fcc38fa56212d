"""`cotakt explain`, for files, and `cotakt site explain`."""

import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer
from google.protobuf.timestamp_pb2 import Timestamp

from cotakt.v1 import Explanation, Question, ScheduleFilter, Trial
from cotakt_scheduler.cli import inputs, remote, terminal
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.formats.spelling.instants import parse_instant

if TYPE_CHECKING:
    from cotakt_scheduler.explaining.situation import Situation

TaskOption = Annotated[
    str, typer.Option(metavar="ID", help="Why does it start when it does?", show_default=False)
]
JobOption = Annotated[str, typer.Option(metavar="ID", help="Why is it late?", show_default=False)]
CrewOption = Annotated[bool, typer.Option("--crew", help="With --task: why this crew?")]
InsteadOption = Annotated[
    list[str] | None, typer.Option("--with", metavar="AGENT", help="With --task: why not this agent?")
]
AtOption = Annotated[
    str,
    typer.Option(
        metavar="TIME", help="With --task: why not then? As 09:30, or with a date.", show_default=False
    ),
]
SoonerOption = Annotated[bool, typer.Option("--sooner", help="With --task: why not sooner?")]
OverruleOption = Annotated[bool, typer.Option("--overrule", help="Try it in place of the task's pins.")]
AgentOption = Annotated[
    str, typer.Option(metavar="ID", help="With --since: only their tasks.", show_default=False)
]
NextOption = Annotated[
    int,
    typer.Option(
        "--next", metavar="N", min=0, max=10**6, help="With --since: only the next tasks.", show_default=False
    ),
]


def explain(
    problem: Annotated[Path, typer.Argument(metavar="PROBLEM", help="The problem.")],
    schedule: Annotated[Path, typer.Argument(metavar="SCHEDULE", help="A schedule for it.")],
    task: TaskOption = "",
    job: JobOption = "",
    crew: CrewOption = False,
    instead: InsteadOption = None,
    at: AtOption = "",
    sooner: SoonerOption = False,
    overrule: OverruleOption = False,
    since: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="PROBLEM SCHEDULE", help="Why did it change since these?"),
    ] = None,
    agent: AgentOption = "",
    upcoming: NextOption = 0,
    as_json: remote.JsonOption = False,
) -> None:
    """Say why a task starts when it does, why a job is late, why not otherwise, or why a plan changed."""
    from cotakt_scheduler.explaining import chains, changes

    situation, outlook = _read(problem, schedule), Question.Outlook(agent=agent, next_tasks=upcoming)
    start = _start(at, situation.problem.time_zone, situation.facts.now)
    idea = Question.Idea(task=task, agents=instead, start_time=start, sooner=sooner, overruling=overrule)
    question = _question(idea, job, crew, outlook, bool(since))
    if since:
        answer = changes.why_changed(_read(*since), situation, outlook, sees_paces=True)
    elif question.why_start or question.why_late:
        answer = chains.why_start(situation, task) if task else chains.why_late(situation, job)
    else:
        answer = _try(situation, question)
    _say(answer, as_json)


def explain_site(
    context: typer.Context,
    site: remote.SiteArgument,
    task: TaskOption = "",
    job: JobOption = "",
    crew: CrewOption = False,
    instead: InsteadOption = None,
    at: AtOption = "",
    sooner: SoonerOption = False,
    overrule: OverruleOption = False,
    since: Annotated[
        int | None,
        typer.Option(metavar="VERSION", min=1, max=2**62, help="Why did it change since this one?"),
    ] = None,
    agent: AgentOption = "",
    upcoming: NextOption = 0,
    as_json: remote.JsonOption = False,
) -> None:
    """Say why a task starts when it does, why a job is late, why not otherwise, or why the plan changed."""
    outlook = Question.Outlook(version=since, agent=agent, next_tasks=upcoming)
    with remote.connected(context) as client:
        start = None
        if at:
            now = client.get_schedule(site, filter=ScheduleFilter(end_time={})).summary.plan_time.seconds
            start = _start(at, client.get_site(site).definition.time_zone, now)
        idea = Question.Idea(task=task, agents=instead, start_time=start, sooner=sooner, overruling=overrule)
        _say(client.explain(site, _question(idea, job, crew, outlook, bool(since))), as_json)


def _read(problem: Path, schedule: Path) -> "Situation":
    from cotakt_scheduler.explaining.files import situation_of

    rules, plan = inputs.read_problem(problem), inputs.read_schedule(schedule)
    with terminal.faults_in(schedule):
        return situation_of(rules, plan)


def _start(at: str, zone_name: str, now: int) -> Timestamp | None:
    """A time of day is the next from `now`."""
    zone, start = ZoneInfo(zone_name or "UTC"), Timestamp()
    try:
        if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", at.strip()):
            today = datetime.fromtimestamp(now, zone).date()
            instants = [parse_instant(f"{today + timedelta(days)} {at.strip()}", zone) for days in (0, 1)]
            start.FromNanoseconds(min(each for each in instants if each >= now * 10**9))
        elif at:
            start.FromNanoseconds(parse_instant(at, zone))
    except ValueError as error:
        raise refusal(str(error), "--at") from None
    return start if at else None


def _question(idea: Question.Idea, job: str, crew: bool, outlook: Question.Outlook, since: bool) -> Question:
    is_idea = bool(idea.agents or idea.sooner or idea.HasField("start_time"))
    if bool(idea.task) + bool(job) + since != 1:
        raise typer.BadParameter("give one of --task, --job and --since.")
    if (crew or is_idea) and (not idea.task or (crew and is_idea)):
        raise typer.BadParameter("--task goes with either --crew, or --with, --at and --sooner.")
    if (outlook.agent or outlook.next_tasks) and not since:
        raise typer.BadParameter(
            "--agent and --next go with --since. To try an agent on a task, give --with."
        )
    if not idea.task:
        return Question(why_late=job) if job else Question(why_changed=outlook)
    return (
        Question(why_not=idea)
        if is_idea
        else Question(why_agent=idea.task)
        if crew
        else Question(why_start=idea.task)
    )


def _try(situation: "Situation", question: Question) -> Explanation:
    from cotakt_scheduler.explaining import files, trials

    terminal.show_warnings()
    bench = files.workbench(situation, question.why_not)
    if question.HasField("why_not"):
        return trials.why_not(bench, question.why_not)
    return trials.why_agent(bench, question.why_agent)


def _say(answer: Explanation, as_json: bool) -> None:
    if as_json:
        remote.say_json(answer)
        return
    terminal.say(answer.sentence, style="bold")
    if len(answer.chain) > 2:
        terminal.say(*(f"  {number}. {hold.sentence}" for number, hold in enumerate(answer.chain, 1)))
    for trial in answer.trials:
        if trial.sentence != answer.sentence:
            terminal.say(f"  {', '.join(trial.idea.agents)}: {trial.sentence}")
        elif trial.verdict != Trial.FORBIDDEN:
            terminal.say(f"  Cost: {trial.cost:,.0f} with it, {trial.baseline_cost:,.0f} without.")
    for number, news in enumerate(answer.news, 1):
        terminal.say(f"  {number}. {news.sentence}", *(f"     {change.sentence}" for change in news.changes))
    if answer.later_change_count:
        terminal.say(f"  Later tasks that changed: {answer.later_change_count:,}.")
