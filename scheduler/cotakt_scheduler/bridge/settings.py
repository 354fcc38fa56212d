"""The robots file: which agents are VDA 5050 robots, and what they do for each type of task."""

import contextlib
import json
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, ValidationError
from pydantic.alias_generators import to_camel

from cotakt.v1 import Agent, Site
from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.formats.documents.files import parse
from cotakt_scheduler.formats.documents.tree import DuplicateKeys
from cotakt_scheduler.formats.files import refusal

PICK, DROP, CHARGE = "pick", "drop", "startCharging"


def _typed(value: JsonValue) -> JsonValue:
    """YAML is read as text, but a robot wants a height as a number. `007` stays text."""
    if isinstance(value, list):
        return [_typed(each) for each in value]
    if isinstance(value, dict):
        return {key: _typed(each) for key, each in value.items()}
    if isinstance(value, str):
        with contextlib.suppress(ValueError, OverflowError):
            if isinstance(read := json.loads(value), int | float) and math.isfinite(read):
                return read
    return value


def _parameters(given: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if empty := [key for key, value in given.items() if value is None]:
        raise ValueError(f"{quote(empty[0])} has no value")
    return {key: value if key in _TEXT_PARAMETERS else _typed(value) for key, value in given.items()}


_TEXT_PARAMETERS = {"lhd", "stationType", "stationName", "loadType", "loadId", "side"}
Parameters = Annotated[dict[str, JsonValue], AfterValidator(_parameters)]
TopicLevel = Annotated[str, Field(max_length=200, pattern=r"^[^/+#$\x00-\x1f]+$")]
Seconds = Annotated[float, Field(ge=0.1, le=3600)]


class _Section(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class RobotSettings(_Section):
    manufacturer: TopicLevel
    serial_number: TopicLevel
    version: Literal["2.0.0", "2.1.0", "3.0.0"]
    topic: Annotated[str, Field(max_length=1000, pattern=r"^[^+#\x00-\x1f]*$")] = ""
    home: str = ""

    @property
    def major(self) -> int:
        return int(self.version[0])

    @property
    def prefix(self) -> str:
        """Of its topics."""
        interface = "uagv/v2" if self.major == 2 else "vda5050/v3"
        return self.topic.rstrip("/") or f"{interface}/{self.manufacturer}/{self.serial_number}"


class ActionSettings(_Section):
    action_type: Annotated[str, Field(min_length=1)]
    parameters: Parameters = {}


class Station(_Section):
    theta: Annotated[float, Field(ge=-math.pi, le=math.pi)] | None = None
    parameters: Parameters = {}


class Settings(_Section):
    robots: Annotated[dict[str, RobotSettings], Field(min_length=1, max_length=500)]
    actions: dict[str, ActionSettings] = {}
    stays: list[str] = []
    stations: dict[str, Station] = {}
    maps: dict[str, str] = {}
    default_map: str = "default"
    base_nodes: Annotated[int, Field(ge=1, le=500)] = 3
    tolerance_metres: Annotated[float, Field(gt=0, le=100)] = 1.0
    charge_margin: Annotated[float, Field(ge=0, le=100)] = 5
    silence_seconds: Seconds = 60
    answer_seconds: Seconds = 3
    retry_seconds: Seconds = 30
    attempts: Annotated[int, Field(ge=1, le=100)] = 3

    def action_for(self, task_type: str) -> ActionSettings | None:
        if task_type in (PICK, DROP) and task_type not in (*self.actions, *self.stays):
            return ActionSettings.model_validate({"actionType": task_type})
        return self.actions.get(task_type)

    def action_type(self, task_type: str) -> str:
        return action.action_type if (action := self.action_for(task_type)) else ""

    def parameters_at(self, action: ActionSettings, location: str) -> dict[str, JsonValue]:
        return action.parameters | self.stations.get(location, Station()).parameters

    def map_of(self, floor: str) -> str:
        return self.maps.get(floor, floor or self.default_map)


def faults_of(error: ValidationError) -> list[Fault]:
    """None of them repeats the value, which may be of any size."""
    causes = {
        "extra_forbidden": "is not a known field",
        "missing": "is required",
        "model_type": "must be an object",
        "string_pattern_mismatch": "is empty, or has a character that cannot be in an MQTT topic",
    }
    return [
        Fault(".".join(map(str, each["loc"])), causes.get(each["type"], each["msg"]))
        for each in error.errors(include_input=False, include_url=False)
    ]


def read_settings(path: Path) -> Settings:
    tree = parse(path)
    _refuse_repeats(tree)
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        raise InputError(faults_of(error)) from None


def _refuse_repeats(node: object, where: str = "") -> None:
    if isinstance(node, DuplicateKeys):
        raise refusal("has a key twice; remove one", where)
    for key, child in node.items() if isinstance(node, dict) else ():
        _refuse_repeats(child, f"{where}.{key}".lstrip("."))


def mismatches(settings: Settings, site: Site) -> Iterator[Fault]:
    """What keeps the file from being used with this site."""
    agents = {each.id: each for each in site.definition.agents}
    floors = {each.id: each.floor for each in site.definition.locations}
    if site.settings.event_clock:
        yield Fault("", f"the site {quote(site.id)} has `eventClock`, but robots work in real time")
    if not floors:
        yield Fault("", f"the site {quote(site.id)} has no locations to drive between")
    prefixes = Counter(robot.prefix for robot in settings.robots.values())
    for name, robot in settings.robots.items():
        if name not in agents or agents[name].kind == Agent.HUMAN:
            yield Fault(f"robots.{name}", "the site has no robot with this id")
        if prefixes[robot.prefix] > 1:
            yield Fault(f"robots.{name}", f"another robot has the same topic, {quote(robot.prefix)}")
        if robot.home and robot.home not in floors:
            yield Fault(f"robots.{name}.home", f"the site has no location {quote(robot.home)}")
    for name in sorted(settings.stations.keys() - floors.keys()):
        yield Fault(f"stations.{name}", "the site has no location with this id")
    for name in sorted(settings.maps.keys() - floors.values()):
        yield Fault(f"maps.{name}", "the site has no floor with this name")
    for name in sorted(settings.actions.keys() & settings.stays):
        yield Fault("stays", f"{quote(name)} has an action too; remove one")
