"""Carries the tracks of a version 1 state over. Its filter had one model, with the team's prior built in."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from cotakt_models.proficiency.curve import Array, remaining
from cotakt_models.proficiency.filter_bank import CURVED, design
from cotakt_models.proficiency.track import Track

MOST_JOBS = 200  # Stood in for, of each track's. More would say little more.

# Version 1's prior for a team's plateau, quick gain and slow gain.
_GAINS, _GAIN_SPREADS, _STANDARD_PRACTICE = (0.3, 0.4), (0.5, 0.6), 20.0
_STANDARD_SPREAD, _ANY_TIME, _ANY_SPREAD = 0.3, 4.0, 5.0
_KEPT = ("robot", "relative", "noise", "skew", "practice", "noise_weight", "jobs", "rust", "last", "strays")

Rows = Mapping[tuple[str, str], dict[str, Any]]  # By agent and type.


def from_version_1(rows: Rows) -> dict[tuple[str, str], Track]:
    """Tracks with the evidence of as many jobs, each lying on the curve that version 1 had found."""
    evidence: defaultdict[tuple[str, bool, bool], Array] = defaultdict(lambda: np.zeros((4, 4)))
    for (_, task_type), row in rows.items():
        evidence[task_type, row["robot"], row["relative"]] += row["evidence"]
    teams = {key: _team_curve(*key[1:], total) for key, total in evidence.items()}
    return {
        (agent, task_type): _track(row, row["means"] @ teams[task_type, row["robot"], row["relative"]])
        for (agent, task_type), row in rows.items()
    }


def _team_curve(robot: bool, relative: bool, evidence: Array) -> Array:
    at_standard = 0.0 if robot else -float(np.dot(_GAINS, remaining(_STANDARD_PRACTICE)))
    plateau, spread = (at_standard, _STANDARD_SPREAD) if relative else (_ANY_TIME, _ANY_SPREAD)
    precision = np.diag(np.array([spread, *_GAIN_SPREADS]) ** -2)
    mean = np.linalg.solve(precision + evidence[:3, :3], precision @ [plateau, *_GAINS] - evidence[:3, 3])
    return np.append(mean, 1.0)


def _track(row: dict[str, Any], curve: Array) -> Track:
    track = Track(site_noise=row["noise"], aptitude=0.0, **{name: row[name] for name in _KEPT})
    if not (count := min(track.jobs, MOST_JOBS)):
        return track
    practice = max(0.0, track.practice - count) + np.arange(count, dtype=float)
    weights, variances = map(np.array, zip(*map(design, practice.tolist()), strict=True))
    log_times = weights[:, 0 if track.robot else CURVED.argmax(), :3] @ curve[:3]
    misfits = log_times[:, None, None] * np.eye(4)[3] - weights
    evidence = np.einsum("jmi,jmk,jm->mik", misfits, misfits, 1 / variances)
    evidence[:, 3, 3] += count * track.noise**2  # The jobs scattered about that curve.
    return track._replace(evidence=evidence, weight=float(count))
