"""How well pace is learnt, and what hedging saves: `python -m tests.benchmarks.proficiency --data DIR`.

The estimator has one set of defaults. Each baseline is tuned for each file, on the first half of its people.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from rich.table import Table

from cotakt_models.proficiency import Estimator, Observation, backtest, repeated
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.logs.reader import read_log
from tests.benchmarks.hedged_plans import hedging_figures
from tests.benchmarks.pace_baselines import BASELINES
from tests.benchmarks.plan_risk import risk_milliseconds
from tests.benchmarks.report import console, report

LOGS = {
    "laparoscopy": LogOptions(),
    "typing": LogOptions(),
    "production_log": LogOptions(unit="min", where={"Report_Type": ["D"]}),
}
TARGETS = {
    "laparoscopy_error": (None, 15.5),
    "typing_error": (None, 10.9),
    "coverage": (0.86, 0.94),
    "updates_per_s": (10_000, None),
    "risk_1000_ms": (None, 100),
    "hedged_cost_worst": (None, 1),
}


def accuracy(name, path):
    """The figures of one log, over all its people and over the second half of them. Errors are percents."""
    jobs = read_log(path, LOGS[name]).jobs
    results = list(backtest(jobs, Estimator(window=0)))
    crews = list(dict.fromkeys(job.crew for job in jobs))
    first_half = set(crews[: len(crews) // 2])
    scored = repeated(jobs, results)
    actual = np.array([job.worked for job, _ in scored])
    median, low, high = np.array([estimate[:3] for _, estimate in scored]).T
    later = np.array([job.crew not in first_half for job, _ in scored])
    errors = 100 * abs(median / actual - 1)
    figures = {
        **_both("error", errors, later),
        **_both("median_error", errors, later, np.median),
        **_both("coverage", (low <= actual) & (actual <= high), later),
        **_both("below_median", actual < median, later),
        "rows": len(scored),
    }
    series = {}
    for row, job in enumerate(jobs[index] for index, *_ in results):
        if not job.flaw():
            series.setdefault((job.crew, job.type), []).append((row, job.type, job.worked / job.quantity))
    tuning = [own for (crew, _), own in series.items() if crew in first_half]
    later = np.array([crew not in first_half for (crew, _), own in series.items() for _ in own[1:]])
    for baseline, choices in BASELINES.items():
        best = min(choices, key=lambda predict: _errors(predict, tuning).mean())
        errors = _errors(best, list(series.values()))
        figures |= _both(f"{baseline}_error", errors, later)
        figures |= _both(f"{baseline}_median_error", errors, later, np.median)
    return {f"{name}_{key}": value for key, value in figures.items()}


def updates_per_second():
    """Generated jobs of 50 people on 20 types, with ids and times, taken one at a time."""
    rng = np.random.default_rng(0)
    jobs = [
        Observation((f"p{rng.integers(50)}",), f"t{rng.integers(20)}", seconds, 1, 600, 60.0 * n, str(n))
        for n, seconds in enumerate(rng.lognormal(np.log(600), 0.15, 50_001).tolist())
    ]
    estimator = Estimator()
    estimator.observe(jobs.pop(0))
    began = time.perf_counter()
    for job in jobs:
        estimator.observe(job)
    return len(jobs) / (time.perf_counter() - began)


def _errors(predict, series):
    actual = np.array([seconds for own in series for _, _, seconds in own[1:]])
    return 100 * abs(np.concatenate(predict(series)) / actual - 1)


def _both(name, values, later, average=np.mean):
    return {name: float(average(values)), f"{name}_second_half": float(average(values[later]))}


def _print(figures):
    table = Table("All people (second half)", *LOGS)
    names = [key.removeprefix("typing_") for key in figures if key.startswith("typing_")]
    for name in names:
        if f"{name}_second_half" in names:
            keys = [f"{log}_{name}" for log in LOGS]
            spec = ",.2f" if name.endswith("error") else ".3f"
            cells = (f"{figures[k]:{spec}} ({figures[f'{k}_second_half']:{spec}})" for k in keys)
            table.add_row(name, *cells)
    console.print(table)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"), help="holds benchmarks/durations")
    data = parser.parse_args().data
    folders = [data / "benchmarks" / "durations", data / "durations", data]
    if not (folder := next((each for each in folders if (each / "typing.csv").is_file()), None)):
        parser.error(f"{data} has no benchmarks/durations/typing.csv")
    figures = {"updates_per_s": updates_per_second(), "risk_1000_ms": risk_milliseconds()}
    figures |= hedging_figures(seeds=2)
    for name in LOGS:
        figures |= accuracy(name, folder / f"{name}.csv")
    coverages = figures["laparoscopy_coverage"], figures["typing_coverage"]
    figures["coverage"] = max(coverages, key=lambda share: abs(share - 0.9))
    _print(figures)
    report("proficiency", figures, TARGETS)


if __name__ == "__main__":
    main()
