"""What the bridge reads of robots' messages, in one form for all versions. Other fields are ignored."""

from collections.abc import Container
from typing import Annotated, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.bridge.settings import faults_of

LARGEST_MESSAGE, LONGEST_LIST, LONGEST_ID, LONGEST_REASON = 2**20, 2000, 1000, 300
Id = Annotated[str, Field(max_length=LONGEST_ID)]
Counter = Annotated[int, Field(ge=0, lt=2**32)]
Metres = Annotated[float, Field(ge=-1e8, le=1e8)]
Entry = TypeVar("Entry")
Bounded = Annotated[list[Entry], Field(max_length=LONGEST_LIST, fail_fast=True)]
# Some robots write null for a field that they should leave out.
Text = Annotated[str, BeforeValidator(lambda given: "" if given is None else given)]
Listed = Annotated[Bounded[Entry], BeforeValidator(lambda given: [] if given is None else given)]


class _Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True, frozen=True, allow_inf_nan=False)


class NodeState(_Message):
    node_id: Id
    sequence_id: Counter
    released: bool


class ActionState(_Message):
    action_id: Id
    action_status: Literal["WAITING", "INITIALIZING", "RUNNING", "PAUSED", "RETRIABLE", "FINISHED", "FAILED"]
    result: Text = Field("", validation_alias=AliasChoices("resultDescription", "actionResult"))

    @property
    def is_over(self) -> bool:
        return self.action_status in ("FINISHED", "FAILED")


class Position(_Message):
    x: Metres
    y: Metres
    map_id: Id
    localized: bool = Field(validation_alias=AliasChoices("positionInitialized", "localized"))


class Battery(_Message):
    per_cent: float = Field(ge=0, le=100, validation_alias=AliasChoices("batteryCharge", "stateOfCharge"))
    charging: bool


class Safety(_Message):
    stop: Id = Field(validation_alias=AliasChoices("eStop", "activeEmergencyStop"))
    field_violation: bool


class Reference(_Message):
    reference_key: str
    reference_value: str


class Error(_Message):
    error_type: str
    error_level: Literal["WARNING", "URGENT", "CRITICAL", "FATAL"]
    error_description: Text = ""
    error_references: Listed[Reference] = []

    def reference(self, key: str) -> str | None:
        return next((e.reference_value for e in self.error_references if e.reference_key == key), None)

    def __str__(self) -> str:
        return self.error_type + f" ({self.error_description})" * bool(self.error_description)


class Load(_Message):
    pass


class Header(_Message):
    manufacturer: Id
    serial_number: Id


class Connection(Header):
    connection_state: Literal["ONLINE", "OFFLINE", "HIBERNATING", "CONNECTIONBROKEN", "CONNECTION_BROKEN"]


class State(Header):
    order_id: Id
    order_update_id: Counter
    last_node_id: Id
    last_node_sequence_id: Counter
    node_states: Bounded[NodeState]
    action_states: Bounded[ActionState]
    instant_action_states: Listed[ActionState] = []
    errors: Bounded[Error]
    operating_mode: Id
    safety_state: Safety
    paused: bool | None = None
    loads: Bounded[Load] | None = None  # None where the robot cannot tell.
    battery: Battery = Field(validation_alias=AliasChoices("batteryState", "powerSupply"))
    position: Position | None = Field(
        None, validation_alias=AliasChoices("agvPosition", "mobileRobotPosition")
    )

    @property
    def is_automatic(self) -> bool:
        return self.operating_mode in ("AUTOMATIC", "SEMIAUTOMATIC")

    @property
    def is_idle(self) -> bool:
        return not self.node_states and all(each.is_over for each in self.action_states)

    @property
    def horizon(self) -> list[str]:
        return [each.node_id for each in self.node_states if not each.released]

    @property
    def base(self) -> list[NodeState]:
        """What is left of it."""
        return [each for each in self.node_states if each.released]

    @property
    def decision_point(self) -> tuple[str, int]:
        """The id and the sequence id of the base's last node, to which an update is stitched."""
        if base := self.base:
            return base[-1].node_id, base[-1].sequence_id
        return self.last_node_id, self.last_node_sequence_id

    def hindrance(self) -> str:
        """Why the robot takes no orders, if it says so itself."""
        if not self.is_automatic:
            return f"its operating mode is {self.operating_mode}"
        if self.safety_state.stop != "NONE":
            return f"its emergency stop is active ({self.safety_state.stop})"
        if fatal := [each for each in self.errors if each.error_level == "FATAL"]:
            return f"it reports the fatal error {fatal[0]}"
        if self.position and not self.position.localized:
            return "it does not know its position"
        if any(each.action_status == "RETRIABLE" for each in self.action_states):
            return "an action has failed, and waits for an operator"
        return "it is paused" if self.paused else ""


class Parameter(_Message):
    key: Id
    is_optional: bool | None = None


class SupportedAction(_Message):
    action_type: Id
    action_scopes: Listed[Id] = []
    action_parameters: Listed[Parameter] = []


class Features(_Message):
    actions: Listed[SupportedAction] = Field(
        [], validation_alias=AliasChoices("agvActions", "mobileRobotActions")
    )


class Factsheet(Header):
    protocol_features: Features | None = None

    def lack(self, action_type: str, keys: Container[str]) -> str:
        """Why a node cannot have the action with these parameters. One that lists no actions bars none."""
        listed = self.protocol_features.actions if self.protocol_features else []
        own = [each for each in listed if each.action_type == action_type]
        if not (usable := [each for each in own if "NODE" in (each.action_scopes or ["NODE"])]):
            return f"its factsheet has no action {quote(action_type)}{' for nodes' * bool(own)}" * bool(
                listed
            )
        wanted = [[p.key for p in each.action_parameters if p.is_optional is False] for each in usable]
        if missing := min(([key for key in each if key not in keys] for each in wanted), key=len):
            return f"its factsheet asks for the parameter {quote(missing[0])} of {quote(action_type)}"
        return ""


Message = TypeVar("Message", State, Connection, Factsheet)


def read_message(kind: type[Message], payload: bytes) -> Message:
    """Raises ValueError, which names the field and the cause."""
    if len(payload) > LARGEST_MESSAGE:
        raise ValueError(f"it has over {LARGEST_MESSAGE:,} bytes")
    try:
        return kind.model_validate_json(payload)
    except ValidationError as error:
        raise ValueError(str(faults_of(error)[0])) from None


def one_line(text: str) -> str:
    """A sentence that has a robot's own words in it, fit for a log or an event."""
    plain = "".join(each if each.isprintable() else " " for each in text[:LONGEST_REASON])
    return plain + "..." * (len(text) > LONGEST_REASON)
