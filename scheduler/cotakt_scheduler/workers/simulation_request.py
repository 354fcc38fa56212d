"""Turns a request in wire form into a study."""

import math
import threading
import time
from collections.abc import Callable

from cotakt.v1 import Findings, RunScenarioRequest, RunScenarioResponse, Scenario, Study
from cotakt_models.errors import Fault, InputError
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.simulation import studies
from cotakt_scheduler.simulation.arms import MOST_VALUES, arms_of, simulator_of
from cotakt_scheduler.simulation.reading import validated
from cotakt_scheduler.simulation.replications import Limits
from cotakt_scheduler.simulation.stopping import LEAST_TASKS_OF_A_RUN
from cotakt_scheduler.workers import WorkerJob, messages
from cotakt_scheduler.workers.request import unknown_fields

MOST_TASKS, MOST_HELD_TASKS = 2_000_000, 200_000
_SHARE_FOR_RUNS = 0.8  # Of the time left: a study that adds runs ends with what it has before the limit.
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

    variants = _variants(request)
    try:
        _check_size(study := request.study, variants)
        seconds = math.inf if study.HasField("runs") else _SHARE_FOR_RUNS * (job.due - time.monotonic())
        limits = Limits(MOST_TASKS, seconds)
        return _reply(1.0, studies.run_study(study, on_progress, variants=variants, limits=limits))
    except InputError as error:
        raise InputError(
            Fault(f"study.{field}".rstrip("."), cause) for field, cause in error.faults
        ) from None
    except _StoppedError:
        return messages.Stopped()


def _variants(request: RunScenarioRequest) -> dict[str, Scenario]:
    if len(request.variants) > MOST_VALUES:
        raise refusal(f"has {len(request.variants):,} entries; give at most {MOST_VALUES}", "variants")
    variants: dict[str, Scenario] = {}
    for index, each in enumerate(request.variants):
        if not each.name or each.name in variants:
            raise refusal("is missing or taken; give each a name of its own", f"variants[{index}].name")
        if each.scenario.HasField("fleet") != request.study.scenario.HasField("fleet"):
            raise refusal(
                "must be given in all of the scenarios or in none", f"variants[{index}].scenario.fleet"
            )
        try:
            variants[each.name] = validated(each.scenario)
        except InputError as error:
            path = f"variants[{index}].scenario"
            raise InputError(Fault(f"{path}.{field}", cause) for field, cause in error.faults) from None
    return variants


def _check_size(study: Study, variants: dict[str, Scenario]) -> None:
    """The runs that must be made count. Any further ones are made only as far as the limit allows."""
    arms = arms_of(study, variants)
    sizes = [max(LEAST_TASKS_OF_A_RUN, simulator_of(arm.scenario).size(arm.scenario)) for arm in arms]
    tasks = sum(sizes) * (2 if study.HasField("staffing") else 1)  # The present teams, and the largest.
    if (total := tasks * studies.looks_of(study, arms).runs[0]) > MOST_TASKS:
        raise refusal(f"has about {total:,.0f} tasks in all, over the limit of {MOST_TASKS:,}; split it")
    if (held := tasks if study.events or study.work_log else max(sizes)) > MOST_HELD_TASKS:
        raise refusal(
            f"holds about {held:,.0f} tasks at once, over the limit of {MOST_HELD_TASKS:,}; split it"
        )


def _reply(share: float, findings: Findings | None = None) -> messages.PlanFound:
    response = RunScenarioResponse(progress=share, findings=findings)
    return messages.PlanFound(response.SerializeToString(), final=findings is not None)
