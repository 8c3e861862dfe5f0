from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
REFUSAL_REASON_ALREADY_ACCEPTED: RefusalReason
REFUSAL_REASON_ALREADY_CORRECTED: RefusalReason
REFUSAL_REASON_ANOTHER_PATIENT: RefusalReason
REFUSAL_REASON_CONCERN_ANSWERED: RefusalReason
REFUSAL_REASON_DISCHARGED: RefusalReason
REFUSAL_REASON_IN_FUTURE: RefusalReason
REFUSAL_REASON_MOVED: RefusalReason
REFUSAL_REASON_NOT_SUPPRESSED: RefusalReason
REFUSAL_REASON_OUTSIDE_PERIOD: RefusalReason
REFUSAL_REASON_OUT_OF_RANGE: RefusalReason
REFUSAL_REASON_REQUIRED: RefusalReason
REFUSAL_REASON_SHIFT_OVER: RefusalReason
REFUSAL_REASON_TOO_LONG: RefusalReason
REFUSAL_REASON_UNIDENTIFIED_PATIENT: RefusalReason
REFUSAL_REASON_UNSPECIFIED: RefusalReason
REFUSAL_REASON_WARD_NOT_COVERED: RefusalReason
REFUSAL_REASON_WORSENED: RefusalReason

class RefusalDetail(_message.Message):
    __slots__ = ["field", "max_characters", "max_duration", "name", "reason"]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    MAX_CHARACTERS_FIELD_NUMBER: _ClassVar[int]
    MAX_DURATION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    field: str
    max_characters: int
    max_duration: _duration_pb2.Duration
    name: str
    reason: RefusalReason
    def __init__(self, reason: _Optional[_Union[RefusalReason, str]] = ..., field: _Optional[str] = ..., name: _Optional[str] = ..., max_characters: _Optional[int] = ..., max_duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class RefusalReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
