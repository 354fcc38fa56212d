"""An estimator as JSON values, and back."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from cotakt_models.errors import Fault, InputError
from cotakt_models.proficiency.filtering import MOST_SKEW
from cotakt_models.proficiency.knowledge import Tracks
from cotakt_models.proficiency.observations import Observation
from cotakt_models.proficiency.track import Track

# Raise the version with any change to the fields of a track, or to the curve that gives them meaning.
FORMAT, VERSION = "cotakt.proficiency", 1
_MATRICES = ("means", "covariance", "evidence")
_AMOUNTS = ("noise", "noise_weight", "jobs", "practice", "rust", "rising", "falling")
_LARGEST, _ROUNDING = 1e15, 1e-9


class State(NamedTuple):
    families: dict[str, str]
    window: int
    tracks: Tracks  # As they were before the recent jobs.
    recent: list[Observation]


def write(state: State) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "families": state.families,
        "window": state.window,
        "tracks": [{"agent": agent, **row} for agent, own in state.tracks.items() for row in _rows(own)],
        "recent": [job._asdict() for job in state.recent],
    }


def write_agent(tracks: Mapping[str, Track], recent: Iterable[Observation]) -> dict[str, Any]:
    return {"tracks": _rows(tracks), "recent": [job._asdict() for job in recent]}


def read(stored: Any) -> State:
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise InputError([Fault("", 'this is not a fitted state; make one with "cotakt proficiency fit"')])
    if (version := stored.get("version")) != VERSION:
        cause = f"is {version!r}, and this release reads {VERSION}; fit the log again, or upgrade Cotakt"
        raise InputError([Fault("version", cause)])
    where = "families"
    try:
        families = {_text(kind): _text(family) for kind, family in stored[where].items()}
        window = int(_amount(stored[where := "window"]))
        tracks: Tracks = {}
        for index, row in enumerate(stored[where := "tracks"]):
            where, fields = f"tracks[{index}]", dict(row)
            agent, kind = _text(fields.pop("agent")), _text(fields.pop("type"))
            tracks.setdefault(agent, {})[kind] = _track(fields)
        recent = list(map(_job, stored[where := "recent"]))
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        raise InputError([Fault(where, "is missing or damaged; fit the log again")]) from None
    return State(families, window, tracks, recent)


def _rows(tracks: Mapping[str, Track]) -> list[dict[str, Any]]:
    return [
        {"type": kind, **track._asdict(), **{name: getattr(track, name).tolist() for name in _MATRICES}}
        for kind, track in tracks.items()
    ]


def _track(fields: dict[str, Any]) -> Track:
    arrays = {name: np.array(fields[name], float).reshape(4, 4) for name in _MATRICES}
    fields.update(arrays, strays=tuple(map(float, fields["strays"])))
    track = Track(**fields)
    for name in _AMOUNTS:
        _amount(getattr(track, name))
    _require(all((abs(array) < _LARGEST).all() for array in arrays.values()))
    _require(abs(track.skew) <= MOST_SKEW and math.isfinite(track.last or 0.0))
    _require(isinstance(track.robot, bool) and isinstance(track.relative, bool))
    for square in track.covariance, track.evidence:
        _require(np.linalg.eigvalsh(square + square.T).min() > -_ROUNDING * (1 + abs(square).max()))
    return track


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
