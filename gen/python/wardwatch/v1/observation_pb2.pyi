from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

ABSENT_REASON_NO_EQUIPMENT: AbsentReason
ABSENT_REASON_REFUSED: AbsentReason
ABSENT_REASON_UNKNOWN: AbsentReason
ABSENT_REASON_UNOBTAINABLE: AbsentReason
ABSENT_REASON_UNSPECIFIED: AbsentReason
CORRECTION_AMENDED: Correction
CORRECTION_RETRACTED: Correction
CORRECTION_UNSPECIFIED: Correction
DESCRIPTOR: _descriptor.FileDescriptor
PATIENT_CLASS_EMERGENCY: PatientClass
PATIENT_CLASS_INPATIENT: PatientClass
PATIENT_CLASS_OUTPATIENT: PatientClass
PATIENT_CLASS_PREADMISSION: PatientClass
PATIENT_CLASS_UNIDENTIFIED: PatientClass
PATIENT_CLASS_UNSPECIFIED: PatientClass
REJECTION_REASON_CONFLICT: RejectionReason
REJECTION_REASON_FORBIDDEN: RejectionReason
REJECTION_REASON_INVALID: RejectionReason
REJECTION_REASON_IN_FUTURE: RejectionReason
REJECTION_REASON_LOCKED: RejectionReason
REJECTION_REASON_MISSING: RejectionReason
REJECTION_REASON_OUT_OF_RANGE: RejectionReason
REJECTION_REASON_UNKNOWN_CODE: RejectionReason
REJECTION_REASON_UNMATCHED: RejectionReason
REJECTION_REASON_UNSPECIFIED: RejectionReason
REJECTION_REASON_WRONG_UNIT: RejectionReason
RESULT_STATUS_CORRECTED: ResultStatus
RESULT_STATUS_FINAL: ResultStatus
RESULT_STATUS_PRELIMINARY: ResultStatus
RESULT_STATUS_UNSPECIFIED: ResultStatus

class Attribution(_message.Message):
    __slots__ = ["actor", "actor_name", "at", "reason", "seen_message", "via"]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    ACTOR_NAME_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SEEN_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    VIA_FIELD_NUMBER: _ClassVar[int]
    actor: str
    actor_name: str
    at: _timestamp_pb2.Timestamp
    reason: str
    seen_message: str
    via: str
    def __init__(self, actor: _Optional[str] = ..., at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ..., actor_name: _Optional[str] = ..., via: _Optional[str] = ..., seen_message: _Optional[str] = ...) -> None: ...

class Identifier(_message.Message):
    __slots__ = ["authority", "type", "value"]
    AUTHORITY_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    authority: str
    type: str
    value: str
    def __init__(self, value: _Optional[str] = ..., authority: _Optional[str] = ..., type: _Optional[str] = ...) -> None: ...

class Observation(_message.Message):
    __slots__ = ["absent_reason", "bed", "code", "correction", "encounter_id", "id", "observed_at", "patient_details", "patient_id", "provenance", "registration", "source", "text", "unit", "value", "ward_id"]
    ABSENT_REASON_FIELD_NUMBER: _ClassVar[int]
    BED_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    CORRECTION_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_AT_FIELD_NUMBER: _ClassVar[int]
    PATIENT_DETAILS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    PROVENANCE_FIELD_NUMBER: _ClassVar[int]
    REGISTRATION_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    absent_reason: AbsentReason
    bed: str
    code: str
    correction: Correction
    encounter_id: str
    id: str
    observed_at: _timestamp_pb2.Timestamp
    patient_details: PatientDetails
    patient_id: str
    provenance: Provenance
    registration: Registration
    source: str
    text: str
    unit: str
    value: float
    ward_id: str
    def __init__(self, encounter_id: _Optional[str] = ..., code: _Optional[str] = ..., value: _Optional[float] = ..., text: _Optional[str] = ..., absent_reason: _Optional[_Union[AbsentReason, str]] = ..., unit: _Optional[str] = ..., observed_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., id: _Optional[str] = ..., source: _Optional[str] = ..., patient_id: _Optional[str] = ..., ward_id: _Optional[str] = ..., bed: _Optional[str] = ..., correction: _Optional[_Union[Correction, str]] = ..., patient_details: _Optional[_Union[PatientDetails, _Mapping]] = ..., provenance: _Optional[_Union[Provenance, _Mapping]] = ..., registration: _Optional[_Union[Registration, _Mapping]] = ...) -> None: ...

class PatientDetails(_message.Message):
    __slots__ = ["birth_date", "gave_birth_on", "pregnant"]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    GAVE_BIRTH_ON_FIELD_NUMBER: _ClassVar[int]
    PREGNANT_FIELD_NUMBER: _ClassVar[int]
    birth_date: str
    gave_birth_on: str
    pregnant: bool
    def __init__(self, birth_date: _Optional[str] = ..., pregnant: bool = ..., gave_birth_on: _Optional[str] = ...) -> None: ...

class Provenance(_message.Message):
    __slots__ = ["doubtful", "has_observer", "issued_at", "reason", "signal", "status", "unconfirmed"]
    DOUBTFUL_FIELD_NUMBER: _ClassVar[int]
    HAS_OBSERVER_FIELD_NUMBER: _ClassVar[int]
    ISSUED_AT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SIGNAL_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    UNCONFIRMED_FIELD_NUMBER: _ClassVar[int]
    doubtful: bool
    has_observer: bool
    issued_at: _timestamp_pb2.Timestamp
    reason: str
    signal: str
    status: ResultStatus
    unconfirmed: bool
    def __init__(self, status: _Optional[_Union[ResultStatus, str]] = ..., issued_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., doubtful: bool = ..., signal: _Optional[str] = ..., reason: _Optional[str] = ..., unconfirmed: bool = ..., has_observer: bool = ...) -> None: ...

class Reading(_message.Message):
    __slots__ = ["code", "display", "doubtful", "from_monitor", "observation_id", "observed_at", "unit", "value"]
    CODE_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_FIELD_NUMBER: _ClassVar[int]
    DOUBTFUL_FIELD_NUMBER: _ClassVar[int]
    FROM_MONITOR_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_AT_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    code: str
    display: str
    doubtful: bool
    from_monitor: bool
    observation_id: str
    observed_at: _timestamp_pb2.Timestamp
    unit: str
    value: float
    def __init__(self, observation_id: _Optional[str] = ..., code: _Optional[str] = ..., value: _Optional[float] = ..., unit: _Optional[str] = ..., display: _Optional[str] = ..., observed_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., from_monitor: bool = ..., doubtful: bool = ...) -> None: ...

class Registration(_message.Message):
    __slots__ = ["patient_class", "patient_identifiers", "patient_name", "site", "visit_identifiers"]
    PATIENT_CLASS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_IDENTIFIERS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_NAME_FIELD_NUMBER: _ClassVar[int]
    SITE_FIELD_NUMBER: _ClassVar[int]
    VISIT_IDENTIFIERS_FIELD_NUMBER: _ClassVar[int]
    patient_class: PatientClass
    patient_identifiers: _containers.RepeatedCompositeFieldContainer[Identifier]
    patient_name: str
    site: str
    visit_identifiers: _containers.RepeatedCompositeFieldContainer[Identifier]
    def __init__(self, patient_identifiers: _Optional[_Iterable[_Union[Identifier, _Mapping]]] = ..., visit_identifiers: _Optional[_Iterable[_Union[Identifier, _Mapping]]] = ..., site: _Optional[str] = ..., patient_class: _Optional[_Union[PatientClass, str]] = ..., patient_name: _Optional[str] = ...) -> None: ...

class Rejection(_message.Message):
    __slots__ = ["field", "in_series", "index", "message", "reason"]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    IN_SERIES_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    field: str
    in_series: bool
    index: int
    message: str
    reason: RejectionReason
    def __init__(self, index: _Optional[int] = ..., field: _Optional[str] = ..., reason: _Optional[_Union[RejectionReason, str]] = ..., message: _Optional[str] = ..., in_series: bool = ...) -> None: ...

class SampleSeries(_message.Message):
    __slots__ = ["bed", "code", "encounter_id", "patient_id", "period", "source", "start", "unit", "unusable", "values", "ward_id"]
    BED_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    UNUSABLE_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    bed: str
    code: str
    encounter_id: str
    patient_id: str
    period: _duration_pb2.Duration
    source: str
    start: _timestamp_pb2.Timestamp
    unit: str
    unusable: _containers.RepeatedScalarFieldContainer[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    ward_id: str
    def __init__(self, encounter_id: _Optional[str] = ..., code: _Optional[str] = ..., unit: _Optional[str] = ..., source: _Optional[str] = ..., start: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., period: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., values: _Optional[_Iterable[float]] = ..., unusable: _Optional[_Iterable[int]] = ..., patient_id: _Optional[str] = ..., ward_id: _Optional[str] = ..., bed: _Optional[str] = ...) -> None: ...

class StoredObservation(_message.Message):
    __slots__ = ["entered", "from_monitor", "observation", "observation_id", "received_at", "replaces_observation_id", "retracted"]
    ENTERED_FIELD_NUMBER: _ClassVar[int]
    FROM_MONITOR_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_AT_FIELD_NUMBER: _ClassVar[int]
    REPLACES_OBSERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    RETRACTED_FIELD_NUMBER: _ClassVar[int]
    entered: Attribution
    from_monitor: bool
    observation: Observation
    observation_id: str
    received_at: _timestamp_pb2.Timestamp
    replaces_observation_id: str
    retracted: Attribution
    def __init__(self, observation_id: _Optional[str] = ..., observation: _Optional[_Union[Observation, _Mapping]] = ..., received_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., from_monitor: bool = ..., retracted: _Optional[_Union[Attribution, _Mapping]] = ..., replaces_observation_id: _Optional[str] = ..., entered: _Optional[_Union[Attribution, _Mapping]] = ...) -> None: ...

class ResultStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class AbsentReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Correction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class RejectionReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class PatientClass(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
