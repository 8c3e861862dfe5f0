from google.protobuf import timestamp_pb2 as _timestamp_pb2
from wardwatch.v1 import observation_pb2 as _observation_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
PART_STATUS_CURRENT: PartStatus
PART_STATUS_EXPIRED: PartStatus
PART_STATUS_MISSING: PartStatus
PART_STATUS_STALE: PartStatus
PART_STATUS_UNSPECIFIED: PartStatus
RISK_HIGH: Risk
RISK_LOW: Risk
RISK_LOW_MEDIUM: Risk
RISK_MEDIUM: Risk
RISK_UNSPECIFIED: Risk

class Score(_message.Message):
    __slots__ = ["complete", "not_applicable", "parts", "risk", "total", "total_with_expired"]
    COMPLETE_FIELD_NUMBER: _ClassVar[int]
    NOT_APPLICABLE_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    RISK_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    TOTAL_WITH_EXPIRED_FIELD_NUMBER: _ClassVar[int]
    complete: bool
    not_applicable: str
    parts: _containers.RepeatedCompositeFieldContainer[ScorePart]
    risk: Risk
    total: int
    total_with_expired: int
    def __init__(self, total: _Optional[int] = ..., total_with_expired: _Optional[int] = ..., complete: bool = ..., parts: _Optional[_Iterable[_Union[ScorePart, _Mapping]]] = ..., risk: _Optional[_Union[Risk, str]] = ..., not_applicable: _Optional[str] = ...) -> None: ...

class ScorePart(_message.Message):
    __slots__ = ["lower_bound", "name", "note", "points", "readings", "status"]
    LOWER_BOUND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    READINGS_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    lower_bound: bool
    name: str
    note: str
    points: int
    readings: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Reading]
    status: PartStatus
    def __init__(self, name: _Optional[str] = ..., status: _Optional[_Union[PartStatus, str]] = ..., points: _Optional[int] = ..., readings: _Optional[_Iterable[_Union[_observation_pb2.Reading, _Mapping]]] = ..., note: _Optional[str] = ..., lower_bound: bool = ...) -> None: ...

class Scores(_message.Message):
    __slots__ = ["at", "encounter_id", "gcs", "news2", "policy_revision", "qsofa", "sofa"]
    AT_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    GCS_FIELD_NUMBER: _ClassVar[int]
    NEWS2_FIELD_NUMBER: _ClassVar[int]
    POLICY_REVISION_FIELD_NUMBER: _ClassVar[int]
    QSOFA_FIELD_NUMBER: _ClassVar[int]
    SOFA_FIELD_NUMBER: _ClassVar[int]
    at: _timestamp_pb2.Timestamp
    encounter_id: str
    gcs: Score
    news2: Score
    policy_revision: int
    qsofa: Score
    sofa: Score
    def __init__(self, encounter_id: _Optional[str] = ..., news2: _Optional[_Union[Score, _Mapping]] = ..., qsofa: _Optional[_Union[Score, _Mapping]] = ..., gcs: _Optional[_Union[Score, _Mapping]] = ..., sofa: _Optional[_Union[Score, _Mapping]] = ..., at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., policy_revision: _Optional[int] = ...) -> None: ...

class PartStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Risk(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
