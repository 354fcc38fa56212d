"""Makes a batch's calls as Ray tasks: a study's runs, a training step's rollouts, or solves."""

import logging
import pickle
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self, TypeVar

import ray
from ray.exceptions import RayError, RayTaskError

from cotakt_scheduler.workers import WorkerLostError

Item = TypeVar("Item")
Result = TypeVar("Result")
Listener = Callable[[float], None]
_log = logging.getLogger("cotakt")
_MOST_REPEATS = 3


def _make(call: bytes) -> bytes:
    # Pickled by us, since Ray would hand over arrays as read-only, and kernels would compile anew for those.
    return pickle.dumps(pickle.loads(call)())


class RayRunner:
    """A `Runner`. A call whose node is lost is made again. Its `with` block ends the connection."""

    def __init__(self, cpus: int) -> None:
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        if cpus > (most := max(node["Resources"].get("CPU", 0) for node in nodes if node["Alive"])):
            _log.warning("Waiting for a node with %d CPUs. The cluster's largest has %g.", cpus, most)
        self._task: Any = ray.remote(num_cpus=cpus, max_retries=_MOST_REPEATS)(_make)
        self._in_hand: set[Any] = set()

    def __call__(self, calls: Sequence[Callable[[Listener], Any]], on_progress: Listener) -> list[Any]:
        return self._gather([partial(call, _unheard) for call in calls], on_progress)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return self._gather([partial(work, item) for item in items], _unheard)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for task in list(self._in_hand):
            ray.cancel(task, force=True)
        ray.shutdown()

    def _gather(self, calls: Sequence[Callable[[], Any]], on_progress: Listener) -> list[Any]:
        pending = tasks = [self._task.remote(pickle.dumps(call)) for call in calls]
        self._in_hand.update(tasks)
        answers = {}
        while pending:
            (done,), pending = ray.wait(pending)
            answers[done] = _answer(done)
            self._in_hand.discard(done)
            on_progress(len(answers) / len(tasks))
        return [answers[task] for task in tasks]


def _answer(task: Any) -> Any:
    try:
        return pickle.loads(ray.get(task))
    except RayTaskError as error:
        raise error.cause from error
    except RayError as error:
        raise WorkerLostError(f"The Ray cluster lost the work: {error}") from None


def _unheard(share: float) -> None:
    """Progress is counted in whole calls."""
