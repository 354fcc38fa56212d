"""Turns a request in wire form into a call of `solve`."""

import math
import threading
from collections.abc import Callable, Iterator

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

import cotakt_scheduler
from cotakt.v1 import Schedule, SolveOptions, SolveRequest
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation import validate
from cotakt_scheduler.support.limits import DEFAULT_TIME_LIMIT, LONGEST_TIME_LIMIT, time_limit_fault
from cotakt_scheduler.workers import WorkerJob

_SHORTEST_TIME_LIMIT = 0.001


def time_limit(options: SolveOptions) -> float:
    """The seconds that the options allow: infinite where only the iteration limit ends the solve."""
    if options.HasField("time_limit"):
        return options.time_limit.seconds + options.time_limit.nanos / 1e9
    return math.inf if options.iteration_limit else DEFAULT_TIME_LIMIT


def solve_job(
    job: WorkerJob, threads: int, stop: threading.Event, on_plan: Callable[[Schedule], None] | None
) -> Schedule:
    """Solve the job. Raises InputError, with paths that begin at the request."""
    from cotakt_scheduler.workers.history import estimator_of  # The server itself needs no NumPy.

    request = SolveRequest.FromString(job.request)
    options = request.options
    faults = list(_request_faults(request))
    seconds = min(max(job.due - job.arrived, _SHORTEST_TIME_LIMIT), LONGEST_TIME_LIMIT)
    history = None
    try:
        history = estimator_of(request.history, request.problem) if request.HasField("history") else None
    except InputError as error:
        faults += error.faults
    try:
        if not faults:
            return cotakt_scheduler.solve(
                request.problem,
                time_limit=seconds if math.isfinite(job.due) else None,
                solver=SolveOptions.Solver.Name(options.solver or SolveOptions.AUTO).lower(),
                seed=options.seed,
                iteration_limit=options.iteration_limit or None,
                threads=threads,
                on_plan=on_plan,
                stop=stop,
                started=job.arrived,
                history=history,
            )
        validate(request.problem)  # So that the caller hears of every fault at once.
    except InputError as error:
        faults += [Fault(_join("problem", field), cause) for field, cause in error.faults]
    raise InputError(faults)


def _request_faults(request: SolveRequest) -> Iterator[Fault]:
    options = request.options
    if not request.HasField("problem"):
        yield Fault("problem", "is required")
    if options.HasField("time_limit") and (cause := time_limit_fault(time_limit(options))):
        yield Fault("options.time_limit", cause)
    if options.solver not in SolveOptions.Solver.values():
        yield Fault("options.solver", f"is {options.solver}, a solver that this server does not have")
    if options.iteration_limit < 0:
        yield Fault("options.iteration_limit", f"is {options.iteration_limit}; it must not be negative")
    yield from unknown_fields(request, "")


def unknown_fields(message: Message, path: str) -> Iterator[Fault]:
    """Fields of a newer contract. Ignoring one could mean ignoring a rule that the plan must keep."""
    known = type(message)()
    known.CopyFrom(message)
    known.DiscardUnknownFields()
    if known.ByteSize() == message.ByteSize():
        return
    unknown = UnknownFieldSet(message)
    for number in sorted({unknown[index].field_number for index in range(len(unknown))}):
        yield Fault(path, f"has field number {number}, which this server does not know; upgrade the server")
    for field, value in message.ListFields():
        if isinstance(value, Message):
            yield from unknown_fields(value, _join(path, field.name))
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for index, item in enumerate(value):
                yield from unknown_fields(item, f"{_join(path, field.name)}[{index}]")


def _join(parent: str, child: str) -> str:
    return ".".join(filter(None, (parent, child)))
