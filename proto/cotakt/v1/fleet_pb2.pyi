import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Fleet(_message.Message):
    __slots__ = ("layout", "agents", "length", "load", "sensors", "radio", "outages", "weights")
    class Layout(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        LAYOUT_UNSPECIFIED: _ClassVar[Fleet.Layout]
        FACTORY: _ClassVar[Fleet.Layout]
        HOSPITAL: _ClassVar[Fleet.Layout]
    LAYOUT_UNSPECIFIED: Fleet.Layout
    FACTORY: Fleet.Layout
    HOSPITAL: Fleet.Layout
    class Sensors(_message.Message):
        __slots__ = ("scout", "carrier", "arm", "person")
        SCOUT_FIELD_NUMBER: _ClassVar[int]
        CARRIER_FIELD_NUMBER: _ClassVar[int]
        ARM_FIELD_NUMBER: _ClassVar[int]
        PERSON_FIELD_NUMBER: _ClassVar[int]
        scout: float
        carrier: float
        arm: float
        person: float
        def __init__(self, scout: _Optional[float] = ..., carrier: _Optional[float] = ..., arm: _Optional[float] = ..., person: _Optional[float] = ...) -> None: ...
    class Radio(_message.Message):
        __slots__ = ("range", "loss", "delay", "byte_budget")
        RANGE_FIELD_NUMBER: _ClassVar[int]
        LOSS_FIELD_NUMBER: _ClassVar[int]
        DELAY_FIELD_NUMBER: _ClassVar[int]
        BYTE_BUDGET_FIELD_NUMBER: _ClassVar[int]
        range: float
        loss: float
        delay: _duration_pb2.Duration
        byte_budget: int
        def __init__(self, range: _Optional[float] = ..., loss: _Optional[float] = ..., delay: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., byte_budget: _Optional[int] = ...) -> None: ...
    class Outage(_message.Message):
        __slots__ = ("after", "length")
        AFTER_FIELD_NUMBER: _ClassVar[int]
        LENGTH_FIELD_NUMBER: _ClassVar[int]
        after: _duration_pb2.Duration
        length: _duration_pb2.Duration
        def __init__(self, after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., length: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    AGENTS_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    LOAD_FIELD_NUMBER: _ClassVar[int]
    SENSORS_FIELD_NUMBER: _ClassVar[int]
    RADIO_FIELD_NUMBER: _ClassVar[int]
    OUTAGES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    layout: Fleet.Layout
    agents: int
    length: _duration_pb2.Duration
    load: float
    sensors: Fleet.Sensors
    radio: Fleet.Radio
    outages: _containers.RepeatedCompositeFieldContainer[Fleet.Outage]
    weights: bytes
    def __init__(self, layout: _Optional[_Union[Fleet.Layout, str]] = ..., agents: _Optional[int] = ..., length: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., load: _Optional[float] = ..., sensors: _Optional[_Union[Fleet.Sensors, _Mapping]] = ..., radio: _Optional[_Union[Fleet.Radio, _Mapping]] = ..., outages: _Optional[_Iterable[_Union[Fleet.Outage, _Mapping]]] = ..., weights: _Optional[bytes] = ...) -> None: ...
