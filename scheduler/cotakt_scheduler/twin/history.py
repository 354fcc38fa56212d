"""What a live site remembers of its finished work, as a log of cases."""

import re

import numpy as np
import pandas as pd

from cotakt.v1 import Agent
from cotakt_models.defaults import weight_of
from cotakt_models.validation.audit import NANOS
from cotakt_scheduler.formats.case_logs.log import CaseLog, Performer, frame, on_clock
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.sites.events.index import TASK
from cotakt_scheduler.sites.events.task_state import TaskStage, TaskState
from cotakt_scheduler.sites.state import SiteState

_FIELDS = ["case", "kind", "activity", "arrival", "start", "end", "due", "weight", "crew"]


def history_of(state: SiteState) -> CaseLog:
    """A job's kind is its id without the number at its end, as in "pump-17". Raises InputError."""
    latest = (state.task(name) for what, name in state.event_index.by_subject if what == TASK)
    tasks = [task for task in (*state.earlier.by_key.values(), *latest) if task]
    records = [record for task in tasks for record in _records(task, state)]
    name, zone = f"site {state.config.site.id}", state.config.definition.time_zone
    if not records:
        raise refusal("remembers no finished work", name)
    rows = pd.DataFrame(records, columns=_FIELDS)
    for column in "arrival", "start", "end", "due":
        rows[column] = on_clock(rows[column], zone)
    return CaseLog(name, frame(**rows), zone or "UTC")


def _records(task: TaskState, state: SiteState) -> list[tuple[object, ...]]:
    """One for each failed attempt and each crew's stint. Work with no reported start has only its end."""
    given, agents = task.task, state.config.agents
    spans = [(part.start, part.end, part.crew, part.mode) for part in task.abandoned]
    if task.stage is TaskStage.FINISHED:
        stints = task.attempt.stints_until(task.end) if task.attempt else ()
        whole = [(stint.start, end, stint.crew, stint.mode) for stint, end in stints]
        spans += whole or [(np.nan, task.end, (), task.last_mode)]
    case = given.job or task.key
    kind = re.sub(r"[\W_]*\d+$", "", given.job) if given.job else given.type
    arrival = max(task.added.time / NANOS, given.release_time.seconds)
    due = given.due_time.seconds if given.HasField("due_time") else np.nan
    records: list[tuple[object, ...]] = []
    for start, end, names, mode in spans:
        crew = [Performer(each, agents[each].kind if each in agents else Agent.HUMAN) for each in names]
        if mode < len(given.modes):
            crew += [Performer(each, Agent.EQUIPMENT) for each in sorted(given.modes[mode].resources)]
        activity = given.type or given.id.rpartition("/")[2]
        records.append((case, kind, activity, arrival, start, end, due, weight_of(given), tuple(crew)))
    return records
