"""Predicts each job from the jobs before it."""

from collections.abc import Iterable, Iterator

from cotakt_models.proficiency.estimator import Estimator, in_order
from cotakt_models.proficiency.observations import Doubt, Observation
from cotakt_models.proficiency.outlook import Estimate

Result = tuple[int, Estimate | None, Doubt | None]


def backtest(jobs: list[Observation], estimator: Estimator) -> Iterator[Result]:
    """Feed `jobs` to `estimator` in time order. Yields each index, its prediction, and any doubt."""
    for index in in_order(jobs, lambda job: job.time):
        yield index, estimator.expect(jobs[index]), estimator.observe(jobs[index])


def repeated(jobs: list[Observation], results: Iterable[Result]) -> list[tuple[Observation, Estimate]]:
    """The jobs that a backtest is scored on: from each crew's second of a type on, odd times included."""
    seen, scored = set(), []
    for index, estimate, _ in results:
        if estimate and not (job := jobs[index]).flaw():
            if (job.crew, job.type) in seen:
                scored.append((job, estimate))
            seen.add((job.crew, job.type))
    return scored
