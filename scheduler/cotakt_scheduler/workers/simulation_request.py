"""Turns a request in wire form into a study."""

import threading
import time
from collections.abc import Callable

from cotakt.v1 import Findings, RunScenarioRequest, RunScenarioResponse, Study
from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.simulation import studies
from cotakt_scheduler.workers import WorkerJob, messages
from cotakt_scheduler.workers.request import unknown_fields

MOST_TASKS, LEAST_TASKS_OF_A_RUN, MOST_HELD_TASKS = 2_000_000, 100, 200_000
_PROGRESS_SECONDS = 0.2


class _StoppedError(Exception):
    pass


def simulate_job(
    job: WorkerJob, stop: threading.Event, send: Callable[[messages.Reply], None]
) -> messages.Reply:
    """Raises InputError, with paths that begin at the request."""
    request, told = RunScenarioRequest.FromString(job.request), 0.0
    if faults := list(unknown_fields(request, "")):
        raise InputError(faults)

    def on_progress(share: float) -> None:
        nonlocal told
        if stop.is_set():
            raise _StoppedError
        if (now := time.monotonic()) > job.due:
            limit = f"{(job.due - job.arrived) / 60:.0f} minutes"
            raise refusal(f"was {share:.0%} done at the limit of {limit}; ask for fewer runs or days")
        if now > told + _PROGRESS_SECONDS:
            told = now
            send(_reply(share))

    try:
        _check_size(request.study)
        return _reply(1.0, studies.run_study(request.study, on_progress))
    except InputError as error:
        raise InputError(
            Fault(f"study.{field}".rstrip("."), cause) for field, cause in error.faults
        ) from None
    except _StoppedError:
        return messages.Stopped()


def _check_size(study: Study) -> None:
    size = studies.simulator_of(study.scenario).size
    sizes = [max(LEAST_TASKS_OF_A_RUN, size(arm.scenario)) for arm in studies.arms_of(study)]
    tasks = sum(sizes)
    if (total := tasks * len(studies.seeds_of(study))) > MOST_TASKS:
        raise refusal(f"has about {total:,.0f} tasks in all, over the limit of {MOST_TASKS:,}; split it")
    if (held := tasks if study.events else max(sizes)) > MOST_HELD_TASKS:
        raise refusal(
            f"holds about {held:,.0f} tasks at once, over the limit of {MOST_HELD_TASKS:,}; split it"
        )


def _reply(share: float, findings: Findings | None = None) -> messages.PlanFound:
    response = RunScenarioResponse(progress=share, findings=findings)
    return messages.PlanFound(response.SerializeToString(), final=findings is not None)
