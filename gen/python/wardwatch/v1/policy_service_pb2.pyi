from google.protobuf import timestamp_pb2 as _timestamp_pb2
from wardwatch.v1 import encounter_pb2 as _encounter_pb2
from wardwatch.v1 import observation_pb2 as _observation_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetPolicyRequest(_message.Message):
    __slots__ = ["revision"]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    revision: int
    def __init__(self, revision: _Optional[int] = ...) -> None: ...

class GetPolicyResponse(_message.Message):
    __slots__ = ["policy"]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    policy: Policy
    def __init__(self, policy: _Optional[_Union[Policy, _Mapping]] = ...) -> None: ...

class GetWardLimitsRequest(_message.Message):
    __slots__ = ["encounter_id"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    def __init__(self, encounter_id: _Optional[str] = ...) -> None: ...

class GetWardLimitsResponse(_message.Message):
    __slots__ = ["limits"]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    limits: _containers.RepeatedCompositeFieldContainer[Limits]
    def __init__(self, limits: _Optional[_Iterable[_Union[Limits, _Mapping]]] = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ["critical_high", "critical_low", "name", "warning_high", "warning_low"]
    CRITICAL_HIGH_FIELD_NUMBER: _ClassVar[int]
    CRITICAL_LOW_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    WARNING_HIGH_FIELD_NUMBER: _ClassVar[int]
    WARNING_LOW_FIELD_NUMBER: _ClassVar[int]
    critical_high: float
    critical_low: float
    name: str
    warning_high: float
    warning_low: float
    def __init__(self, name: _Optional[str] = ..., critical_low: _Optional[float] = ..., warning_low: _Optional[float] = ..., warning_high: _Optional[float] = ..., critical_high: _Optional[float] = ...) -> None: ...

class ListPolicyRevisionsRequest(_message.Message):
    __slots__ = ["page_size", "page_token"]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListPolicyRevisionsResponse(_message.Message):
    __slots__ = ["next_page_token", "policies"]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    POLICIES_FIELD_NUMBER: _ClassVar[int]
    next_page_token: str
    policies: _containers.RepeatedCompositeFieldContainer[Policy]
    def __init__(self, policies: _Optional[_Iterable[_Union[Policy, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class Policy(_message.Message):
    __slots__ = ["created", "revision", "yaml"]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    YAML_FIELD_NUMBER: _ClassVar[int]
    created: _observation_pb2.Attribution
    revision: int
    yaml: str
    def __init__(self, revision: _Optional[int] = ..., yaml: _Optional[str] = ..., created: _Optional[_Union[_observation_pb2.Attribution, _Mapping]] = ...) -> None: ...

class SetPatientPolicyRequest(_message.Message):
    __slots__ = ["encounter_id", "ends_at", "reason", "request_id", "seen", "settings"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    ENDS_AT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    ends_at: _timestamp_pb2.Timestamp
    reason: str
    request_id: str
    seen: _encounter_pb2.Encounter
    settings: str
    def __init__(self, encounter_id: _Optional[str] = ..., settings: _Optional[str] = ..., ends_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ..., seen: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class SetPatientPolicyResponse(_message.Message):
    __slots__ = ["encounter"]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    encounter: _encounter_pb2.Encounter
    def __init__(self, encounter: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ...) -> None: ...

class UpdatePolicyRequest(_message.Message):
    __slots__ = ["base_revision", "reason", "yaml"]
    BASE_REVISION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    YAML_FIELD_NUMBER: _ClassVar[int]
    base_revision: int
    reason: str
    yaml: str
    def __init__(self, yaml: _Optional[str] = ..., base_revision: _Optional[int] = ..., reason: _Optional[str] = ...) -> None: ...

class UpdatePolicyResponse(_message.Message):
    __slots__ = ["policy"]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    policy: Policy
    def __init__(self, policy: _Optional[_Union[Policy, _Mapping]] = ...) -> None: ...
