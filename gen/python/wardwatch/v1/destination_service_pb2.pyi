from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
DESTINATION_STATE_FAILING: DestinationState
DESTINATION_STATE_UNATTENDED: DestinationState
DESTINATION_STATE_UNSPECIFIED: DestinationState
DESTINATION_STATE_WORKING: DestinationState

class Destination(_message.Message):
    __slots__ = ["cause", "failing_since", "fallback", "fallback_only", "files_differ", "kind", "last_delivered_at", "longest_wait", "name", "state", "waiting", "ward_ids"]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    FAILING_SINCE_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_FIELD_NUMBER: _ClassVar[int]
    FALLBACK_ONLY_FIELD_NUMBER: _ClassVar[int]
    FILES_DIFFER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LAST_DELIVERED_AT_FIELD_NUMBER: _ClassVar[int]
    LONGEST_WAIT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    cause: str
    failing_since: _timestamp_pb2.Timestamp
    fallback: str
    fallback_only: bool
    files_differ: bool
    kind: str
    last_delivered_at: _timestamp_pb2.Timestamp
    longest_wait: _duration_pb2.Duration
    name: str
    state: DestinationState
    waiting: int
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., ward_ids: _Optional[_Iterable[str]] = ..., fallback: _Optional[str] = ..., state: _Optional[_Union[DestinationState, str]] = ..., failing_since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., cause: _Optional[str] = ..., waiting: _Optional[int] = ..., longest_wait: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., last_delivered_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., files_differ: bool = ..., fallback_only: bool = ...) -> None: ...

class ListDestinationsRequest(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class ListDestinationsResponse(_message.Message):
    __slots__ = ["destinations"]
    DESTINATIONS_FIELD_NUMBER: _ClassVar[int]
    destinations: _containers.RepeatedCompositeFieldContainer[Destination]
    def __init__(self, destinations: _Optional[_Iterable[_Union[Destination, _Mapping]]] = ...) -> None: ...

class TestDestinationRequest(_message.Message):
    __slots__ = ["name"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class TestDestinationResponse(_message.Message):
    __slots__ = ["cause", "paged", "passed"]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    PAGED_FIELD_NUMBER: _ClassVar[int]
    PASSED_FIELD_NUMBER: _ClassVar[int]
    cause: str
    paged: bool
    passed: bool
    def __init__(self, passed: bool = ..., cause: _Optional[str] = ..., paged: bool = ...) -> None: ...

class DestinationState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
