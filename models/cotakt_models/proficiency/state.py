"""An estimator as JSON values, and back."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from cotakt_models.errors import Fault, InputError
from cotakt_models.proficiency.curve import Array
from cotakt_models.proficiency.filter_bank import MODELS
from cotakt_models.proficiency.filtering import MOST_SKEW
from cotakt_models.proficiency.migration import from_version_1
from cotakt_models.proficiency.observations import Observation
from cotakt_models.proficiency.pooling import HYPOTHESES, TeamPrior
from cotakt_models.proficiency.site_model import Teams, Tracks
from cotakt_models.proficiency.team import Team
from cotakt_models.proficiency.track import Track

# Raise the version with any change to the fields of a track, or to the curve that gives them meaning.
FORMAT, VERSION = "cotakt.proficiency", 2
_SHAPES = {
    1: dict.fromkeys(("means", "covariance", "evidence"), (4, 4)),
    2: {name: each.shape for name, each in Track._field_defaults.items() if isinstance(each, np.ndarray)},
}
_AMOUNTS = ("noise", "noise_weight", "jobs", "practice", "rust", "rising", "falling")
_LARGEST, _ROUNDING = 1e15, 1e-9


class State(NamedTuple):
    families: dict[str, str]
    window: int
    tracks: Tracks  # As they were before the recent jobs.
    teams: Teams | None  # Their fits then, unless they have to be fitted afresh.
    recent: list[Observation]


def write(state: State) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "families": state.families,
        "window": state.window,
        "tracks": [{"agent": agent, **row} for agent, own in state.tracks.items() for row in _rows(own)],
        "teams": [
            {
                "type": task_type,
                "robot": robot,
                **_plain(team.prior),
                "vote": team.vote.tolist(),
                "jobs": team.fitted_jobs,
            }
            for (task_type, robot), team in (state.teams or {}).items()
        ],
        "recent": [job._asdict() for job in state.recent],
    }


def write_agent(tracks: Mapping[str, Track], recent: Iterable[Observation]) -> dict[str, Any]:
    return {"tracks": _rows(tracks), "recent": [job._asdict() for job in recent]}


def read(stored: Any) -> State:
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise InputError([Fault("", 'this is not a fitted state; make one with "cotakt proficiency fit"')])
    if (version := stored.get("version")) not in tuple(_SHAPES):
        cause = (
            f"is {version!r}, and this release reads up to {VERSION}; fit the log again, or upgrade Cotakt"
        )
        raise InputError([Fault("version", cause)])
    where = "families"
    try:
        families = {_text(task_type): _text(family) for task_type, family in stored[where].items()}
        window = int(_amount(stored[where := "window"]))
        rows = {}
        for index, row in enumerate(stored[where := "tracks"]):
            where, fields = f"tracks[{index}]", dict(row)
            pair = _text(fields.pop("agent")), _text(fields.pop("type"))
            rows[pair] = _track_fields(fields, version)
        where = "tracks"
        read = from_version_1(rows) if version == 1 else {pair: _track(row) for pair, row in rows.items()}
        tracks: Tracks = {}
        for (agent, task_type), track in read.items():
            tracks.setdefault(agent, {})[task_type] = track
        teams = None if version == 1 else _teams(stored[where := "teams"], tracks)
        recent = list(map(_job, stored[where := "recent"]))
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        raise InputError([Fault(where, "is missing or damaged; fit the log again")]) from None
    return State(families, window, tracks, teams, recent)


def _rows(tracks: Mapping[str, Track]) -> list[dict[str, Any]]:
    return [{"type": task_type, **_plain(track)} for task_type, track in tracks.items()]


def _plain(record: Track | TeamPrior) -> dict[str, Any]:
    return {
        name: each.tolist() if isinstance(each, np.ndarray) else each
        for name, each in record._asdict().items()
    }


def _track_fields(fields: dict[str, Any], version: int) -> dict[str, Any]:
    """Checks what both versions have."""
    fields.update({name: _array(fields[name], shape) for name, shape in _SHAPES[version].items()})
    fields["strays"] = tuple(map(float, fields["strays"]))
    for name in _AMOUNTS:
        _amount(fields[name])
    _require(abs(fields["skew"]) <= MOST_SKEW and math.isfinite(fields["last"] or 0.0))
    _require(isinstance(fields["robot"], bool) and isinstance(fields["relative"], bool))
    _require_semidefinite(fields["covariance"])
    _require_semidefinite(fields["evidence"])
    return fields


def _track(fields: dict[str, Any]) -> Track:
    track = Track(**fields)
    _require(
        _amount(track.site_noise)
        and _amount(track.weight) + abs(track.aptitude) + abs(track.deviation) < _LARGEST
    )
    return track


def _teams(rows: list[dict[str, Any]], tracks: Tracks) -> Teams:
    by_key, teams = {(row["type"], row["robot"]): row for row in rows}, {}
    for key, relative in {
        (k, t.robot): t.relative for own in tracks.values() for k, t in own.items()
    }.items():
        row = by_key[key]
        mean, covariance = _array(row["mean"], (3,)), _array(row["covariance"], (3, 3))
        spread, noise, weight = (_amount(row[name]) for name in ("spread", "noise", "weight"))
        _require(row["model"] in range(MODELS) and spread and abs(row["skew"]) <= MOST_SKEW)
        _require_semidefinite(covariance)
        prior = TeamPrior(int(row["model"]), mean, covariance, spread, noise, row["skew"], weight)
        teams[key] = Team(key[1], relative, prior, _array(row["vote"], HYPOTHESES), int(_amount(row["jobs"])))
    return teams


def _array(values: Any, shape: tuple[int, ...]) -> Array:
    array = np.array(values, float).reshape(shape)
    _require((abs(array) < _LARGEST).all())
    return array


def _require_semidefinite(squares: Array) -> None:
    least = np.linalg.eigvalsh(squares + squares.swapaxes(-1, -2)).min()
    _require(least > -_ROUNDING * (1 + abs(squares).max()))


def _job(fields: dict[str, Any]) -> Observation:
    crew, robots = (tuple(map(_text, fields[name])) for name in ("crew", "robots"))
    job = Observation(**fields)._replace(crew=crew, robots=robots)
    _require(job.flaw() is None and isinstance(job.type, str) and isinstance(job.id, str))
    return job


def _text(value: Any) -> str:
    _require(isinstance(value, str))
    return str(value)


def _amount(value: float) -> float:
    _require(0 <= value < _LARGEST)
    return value


def _require(sound: object) -> None:
    if not sound:
        raise ValueError
