"""Who and what did each row's work."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cotakt.v1 import Agent
from cotakt_scheduler.formats.case_logs.fields import PERFORMERS, Chosen, label_of
from cotakt_scheduler.formats.case_logs.log import Performer
from cotakt_scheduler.formats.case_logs.sheet import Sheet

# A comma is none, as in "Smith, J". Nor is an ampersand, as in "Turning & Milling".
_BETWEEN_NAMES = re.compile(r"\s*[+;|]\s*")
_ROBOT = re.compile(r"(?<![a-z])(robot|cobot|agv|amr)s?(?![a-z])", re.I)
_EQUIPMENT = re.compile(
    r"(?<![a-z])(machine|cnc|lathe|oven|rig|station|room|theatre|theater|suite|bed|cubicle|scanner|analy[sz]er"
    r"|sterili[sz]er|ct|mri)(?![a-z])",
    re.I,
)
_NOBODY = {"system", "auto", "automatic", "batch", "unassigned"}
Crews = NDArray[np.object_]


def crews_by_column(sheet: Sheet, chosen: Chosen, robots: Collection[str]) -> dict[int, Crews]:
    """Each row's performers, by the position of the column that names them."""
    columns = [(field, position) for field in PERFORMERS for position in chosen.get(field, ())]
    roles = sheet.texts(chosen["role"][0]) if "role" in chosen else None
    found: dict[int, Crews] = {}
    seen: list[tuple[str, NDArray[np.intp]]] = []
    for field, position in columns:
        texts = sheet.texts(position)
        codes, cells = pd.factorize(texts)
        label = label_of(sheet.header[position])
        if not any(cells) or any(label == other and np.array_equal(codes, its) for other, its in seen):
            continue  # Such as a name beside its id.
        seen.append((label, codes))
        named = np.array([bool(_EQUIPMENT.search(cell)) for cell in cells])
        if field == "resource" and len(columns) > 1 and named[codes].mean() > 0.5:
            field = "equipment"
        own_roles = _usual_roles(texts, roles) if roles is not None and field != "equipment" else {}
        crews = np.empty(len(cells), object)
        for at, cell in enumerate(cells):
            names = [name for name in _BETWEEN_NAMES.split(cell) if name and name.lower() not in _NOBODY]
            crews[at] = tuple(
                _performer(name, field, own_roles.get(name) or label, robots) for name in dict.fromkeys(names)
            )
        found[position] = crews[codes]
        roles = None if own_roles else roles
    return found


def joined(columns: Collection[Crews], length: int) -> Crews:
    """One crew for each row. Rows with the same crew share a tuple."""
    crews, shared = np.empty(length, object), dict[tuple[Performer, ...], tuple[Performer, ...]]()
    crews.fill(())
    for column in columns:
        crews += column
    crews[:] = [shared.setdefault(crew, crew) for crew in crews] if len(columns) > 1 else crews
    return crews


def _performer(name: str, field: str, label: str, robots: Collection[str]) -> Performer:
    if name in robots or label == "robot" or (field != "person" and _ROBOT.search(name)):
        return Performer(name, Agent.ROBOT)
    if field == "equipment" or (field == "resource" and _EQUIPMENT.search(name)):
        # Theatre 1 is not bed 1.
        return Performer(f"{label} {name}".strip() if name.isdigit() else name, Agent.EQUIPMENT, label)
    return Performer(name, Agent.HUMAN, label)


def _usual_roles(names: NDArray[np.object_], roles: NDArray[np.object_]) -> dict[str, str]:
    pairs = pd.DataFrame({"name": names, "role": roles})[(roles != "") & (roles != names)]
    return dict(pairs.value_counts().index[::-1])
