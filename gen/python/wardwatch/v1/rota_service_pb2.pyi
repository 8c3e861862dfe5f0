from google.protobuf import timestamp_pb2 as _timestamp_pb2
from wardwatch.v1 import alert_pb2 as _alert_pb2
from wardwatch.v1 import observation_pb2 as _observation_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
SHIFT_ORIGIN_ENTERED: ShiftOrigin
SHIFT_ORIGIN_HANDED_OVER: ShiftOrigin
SHIFT_ORIGIN_TAKEN: ShiftOrigin
SHIFT_ORIGIN_UNSPECIFIED: ShiftOrigin

class EndRotaRequest(_message.Message):
    __slots__ = ["levels", "reason", "ward_id"]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    levels: _containers.RepeatedScalarFieldContainer[_alert_pb2.Escalation]
    reason: str
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., levels: _Optional[_Iterable[_Union[_alert_pb2.Escalation, str]]] = ..., reason: _Optional[str] = ...) -> None: ...

class EndRotaResponse(_message.Message):
    __slots__ = ["removed_count"]
    REMOVED_COUNT_FIELD_NUMBER: _ClassVar[int]
    removed_count: int
    def __init__(self, removed_count: _Optional[int] = ...) -> None: ...

class HandOverShiftRequest(_message.Message):
    __slots__ = ["ends_at", "reason", "shift_id", "starts_at", "to_contact", "to_name", "to_person_id", "ward_id"]
    ENDS_AT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SHIFT_ID_FIELD_NUMBER: _ClassVar[int]
    STARTS_AT_FIELD_NUMBER: _ClassVar[int]
    TO_CONTACT_FIELD_NUMBER: _ClassVar[int]
    TO_NAME_FIELD_NUMBER: _ClassVar[int]
    TO_PERSON_ID_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    ends_at: _timestamp_pb2.Timestamp
    reason: str
    shift_id: str
    starts_at: _timestamp_pb2.Timestamp
    to_contact: str
    to_name: str
    to_person_id: str
    ward_id: str
    def __init__(self, shift_id: _Optional[str] = ..., ward_id: _Optional[str] = ..., to_person_id: _Optional[str] = ..., to_name: _Optional[str] = ..., to_contact: _Optional[str] = ..., starts_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., ends_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ...) -> None: ...

class HandOverShiftResponse(_message.Message):
    __slots__ = ["shifts"]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    shifts: _containers.RepeatedCompositeFieldContainer[Shift]
    def __init__(self, shifts: _Optional[_Iterable[_Union[Shift, _Mapping]]] = ...) -> None: ...

class ListRotaGapsRequest(_message.Message):
    __slots__ = ["since", "until", "ward_ids"]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ward_ids: _Optional[_Iterable[str]] = ..., since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListRotaGapsResponse(_message.Message):
    __slots__ = ["gaps", "truncated"]
    GAPS_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    gaps: _containers.RepeatedCompositeFieldContainer[RotaGap]
    truncated: bool
    def __init__(self, gaps: _Optional[_Iterable[_Union[RotaGap, _Mapping]]] = ..., truncated: bool = ...) -> None: ...

class ListShiftsRequest(_message.Message):
    __slots__ = ["known_at", "page_size", "page_token", "person_id", "since", "until", "ward_ids"]
    KNOWN_AT_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PERSON_ID_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    known_at: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    person_id: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ward_ids: _Optional[_Iterable[str]] = ..., since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., person_id: _Optional[str] = ..., known_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListShiftsResponse(_message.Message):
    __slots__ = ["next_page_token", "shifts"]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    next_page_token: str
    shifts: _containers.RepeatedCompositeFieldContainer[Shift]
    def __init__(self, shifts: _Optional[_Iterable[_Union[Shift, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class RemoveShiftRequest(_message.Message):
    __slots__ = ["reason", "shift_id"]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SHIFT_ID_FIELD_NUMBER: _ClassVar[int]
    reason: str
    shift_id: str
    def __init__(self, shift_id: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class RemoveShiftResponse(_message.Message):
    __slots__ = ["gaps", "shift"]
    GAPS_FIELD_NUMBER: _ClassVar[int]
    SHIFT_FIELD_NUMBER: _ClassVar[int]
    gaps: _containers.RepeatedCompositeFieldContainer[RotaGap]
    shift: Shift
    def __init__(self, shift: _Optional[_Union[Shift, _Mapping]] = ..., gaps: _Optional[_Iterable[_Union[RotaGap, _Mapping]]] = ...) -> None: ...

class ReplacedPeriod(_message.Message):
    __slots__ = ["since", "until", "ward_id"]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class RotaGap(_message.Message):
    __slots__ = ["beds", "ends_at", "level", "starts_at", "ward_id"]
    BEDS_FIELD_NUMBER: _ClassVar[int]
    ENDS_AT_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    STARTS_AT_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    beds: _containers.RepeatedScalarFieldContainer[str]
    ends_at: _timestamp_pb2.Timestamp
    level: _alert_pb2.Escalation
    starts_at: _timestamp_pb2.Timestamp
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., level: _Optional[_Union[_alert_pb2.Escalation, str]] = ..., beds: _Optional[_Iterable[str]] = ..., starts_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., ends_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class SetShiftsRequest(_message.Message):
    __slots__ = ["dry_run", "keep_person_ids", "reason", "replace", "shifts", "source"]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    KEEP_PERSON_IDS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    dry_run: bool
    keep_person_ids: _containers.RepeatedScalarFieldContainer[str]
    reason: str
    replace: _containers.RepeatedCompositeFieldContainer[ReplacedPeriod]
    shifts: _containers.RepeatedCompositeFieldContainer[ShiftInput]
    source: str
    def __init__(self, shifts: _Optional[_Iterable[_Union[ShiftInput, _Mapping]]] = ..., replace: _Optional[_Iterable[_Union[ReplacedPeriod, _Mapping]]] = ..., source: _Optional[str] = ..., keep_person_ids: _Optional[_Iterable[str]] = ..., dry_run: bool = ..., reason: _Optional[str] = ...) -> None: ...

class SetShiftsResponse(_message.Message):
    __slots__ = ["added_count", "corrected_count", "dropped", "entered", "gaps", "rejections", "removed_count", "warnings"]
    ADDED_COUNT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_COUNT_FIELD_NUMBER: _ClassVar[int]
    DROPPED_FIELD_NUMBER: _ClassVar[int]
    ENTERED_FIELD_NUMBER: _ClassVar[int]
    GAPS_FIELD_NUMBER: _ClassVar[int]
    REJECTIONS_FIELD_NUMBER: _ClassVar[int]
    REMOVED_COUNT_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    added_count: int
    corrected_count: int
    dropped: _containers.RepeatedCompositeFieldContainer[Shift]
    entered: _containers.RepeatedCompositeFieldContainer[Shift]
    gaps: _containers.RepeatedCompositeFieldContainer[RotaGap]
    rejections: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Rejection]
    removed_count: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, entered: _Optional[_Iterable[_Union[Shift, _Mapping]]] = ..., dropped: _Optional[_Iterable[_Union[Shift, _Mapping]]] = ..., added_count: _Optional[int] = ..., corrected_count: _Optional[int] = ..., removed_count: _Optional[int] = ..., rejections: _Optional[_Iterable[_Union[_observation_pb2.Rejection, _Mapping]]] = ..., gaps: _Optional[_Iterable[_Union[RotaGap, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class Shift(_message.Message):
    __slots__ = ["beds", "contact", "ends_at", "entered", "id", "level", "name", "origin", "person_id", "relieves_shift_id", "shared", "source", "starts_at", "ward_id"]
    BEDS_FIELD_NUMBER: _ClassVar[int]
    CONTACT_FIELD_NUMBER: _ClassVar[int]
    ENDS_AT_FIELD_NUMBER: _ClassVar[int]
    ENTERED_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    PERSON_ID_FIELD_NUMBER: _ClassVar[int]
    RELIEVES_SHIFT_ID_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    STARTS_AT_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    beds: _containers.RepeatedScalarFieldContainer[str]
    contact: str
    ends_at: _timestamp_pb2.Timestamp
    entered: _observation_pb2.Attribution
    id: str
    level: _alert_pb2.Escalation
    name: str
    origin: ShiftOrigin
    person_id: str
    relieves_shift_id: str
    shared: bool
    source: str
    starts_at: _timestamp_pb2.Timestamp
    ward_id: str
    def __init__(self, id: _Optional[str] = ..., person_id: _Optional[str] = ..., name: _Optional[str] = ..., contact: _Optional[str] = ..., level: _Optional[_Union[_alert_pb2.Escalation, str]] = ..., ward_id: _Optional[str] = ..., beds: _Optional[_Iterable[str]] = ..., starts_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., ends_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., shared: bool = ..., origin: _Optional[_Union[ShiftOrigin, str]] = ..., source: _Optional[str] = ..., relieves_shift_id: _Optional[str] = ..., entered: _Optional[_Union[_observation_pb2.Attribution, _Mapping]] = ...) -> None: ...

class ShiftInput(_message.Message):
    __slots__ = ["beds", "contact", "ends_at", "id", "level", "name", "person_id", "shared", "starts_at", "ward_ids"]
    BEDS_FIELD_NUMBER: _ClassVar[int]
    CONTACT_FIELD_NUMBER: _ClassVar[int]
    ENDS_AT_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PERSON_ID_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    STARTS_AT_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    beds: _containers.RepeatedScalarFieldContainer[str]
    contact: str
    ends_at: _timestamp_pb2.Timestamp
    id: str
    level: _alert_pb2.Escalation
    name: str
    person_id: str
    shared: bool
    starts_at: _timestamp_pb2.Timestamp
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., person_id: _Optional[str] = ..., name: _Optional[str] = ..., contact: _Optional[str] = ..., level: _Optional[_Union[_alert_pb2.Escalation, str]] = ..., ward_ids: _Optional[_Iterable[str]] = ..., beds: _Optional[_Iterable[str]] = ..., starts_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., ends_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., shared: bool = ...) -> None: ...

class TakeShiftRequest(_message.Message):
    __slots__ = ["beds", "contact", "ends_at", "level", "name", "starts_at", "ward_ids"]
    BEDS_FIELD_NUMBER: _ClassVar[int]
    CONTACT_FIELD_NUMBER: _ClassVar[int]
    ENDS_AT_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    STARTS_AT_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    beds: _containers.RepeatedScalarFieldContainer[str]
    contact: str
    ends_at: _timestamp_pb2.Timestamp
    level: _alert_pb2.Escalation
    name: str
    starts_at: _timestamp_pb2.Timestamp
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ward_ids: _Optional[_Iterable[str]] = ..., level: _Optional[_Union[_alert_pb2.Escalation, str]] = ..., beds: _Optional[_Iterable[str]] = ..., starts_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., ends_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., contact: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class TakeShiftResponse(_message.Message):
    __slots__ = ["shifts"]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    shifts: _containers.RepeatedCompositeFieldContainer[Shift]
    def __init__(self, shifts: _Optional[_Iterable[_Union[Shift, _Mapping]]] = ...) -> None: ...

class ShiftOrigin(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
