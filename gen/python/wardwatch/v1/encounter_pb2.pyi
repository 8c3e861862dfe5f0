from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from wardwatch.v1 import alert_pb2 as _alert_pb2
from wardwatch.v1 import observation_pb2 as _observation_pb2
from wardwatch.v1 import scores_pb2 as _scores_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
ENCOUNTER_MOVE_KIND_ADMITTED: EncounterMoveKind
ENCOUNTER_MOVE_KIND_DISCHARGED: EncounterMoveKind
ENCOUNTER_MOVE_KIND_DISCHARGE_UNDONE: EncounterMoveKind
ENCOUNTER_MOVE_KIND_MERGED: EncounterMoveKind
ENCOUNTER_MOVE_KIND_MERGE_UNDONE: EncounterMoveKind
ENCOUNTER_MOVE_KIND_TRANSFERRED: EncounterMoveKind
ENCOUNTER_MOVE_KIND_UNSPECIFIED: EncounterMoveKind

class BoardEntry(_message.Message):
    __slots__ = ["alerts", "encounter", "encounter_id", "needs_limits", "news2_peak", "news2_previous", "next_set_due_at", "nobody_receiving", "primary_peak", "primary_previous", "record_version", "scores", "set_interval", "signals", "vitals"]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    NEEDS_LIMITS_FIELD_NUMBER: _ClassVar[int]
    NEWS2_PEAK_FIELD_NUMBER: _ClassVar[int]
    NEWS2_PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    NEXT_SET_DUE_AT_FIELD_NUMBER: _ClassVar[int]
    NOBODY_RECEIVING_FIELD_NUMBER: _ClassVar[int]
    PRIMARY_PEAK_FIELD_NUMBER: _ClassVar[int]
    PRIMARY_PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    RECORD_VERSION_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    SET_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    SIGNALS_FIELD_NUMBER: _ClassVar[int]
    VITALS_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[_alert_pb2.Alert]
    encounter: Encounter
    encounter_id: str
    needs_limits: _containers.RepeatedScalarFieldContainer[str]
    news2_peak: int
    news2_previous: int
    next_set_due_at: _timestamp_pb2.Timestamp
    nobody_receiving: bool
    primary_peak: int
    primary_previous: int
    record_version: int
    scores: _scores_pb2.Scores
    set_interval: _duration_pb2.Duration
    signals: _containers.RepeatedCompositeFieldContainer[SignalStatus]
    vitals: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Reading]
    def __init__(self, encounter_id: _Optional[str] = ..., encounter: _Optional[_Union[Encounter, _Mapping]] = ..., scores: _Optional[_Union[_scores_pb2.Scores, _Mapping]] = ..., news2_peak: _Optional[int] = ..., news2_previous: _Optional[int] = ..., vitals: _Optional[_Iterable[_Union[_observation_pb2.Reading, _Mapping]]] = ..., alerts: _Optional[_Iterable[_Union[_alert_pb2.Alert, _Mapping]]] = ..., next_set_due_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., needs_limits: _Optional[_Iterable[str]] = ..., nobody_receiving: bool = ..., signals: _Optional[_Iterable[_Union[SignalStatus, _Mapping]]] = ..., primary_peak: _Optional[int] = ..., primary_previous: _Optional[int] = ..., set_interval: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., record_version: _Optional[int] = ...) -> None: ...

class ComfortCare(_message.Message):
    __slots__ = ["muted_rules", "review_at", "set"]
    MUTED_RULES_FIELD_NUMBER: _ClassVar[int]
    REVIEW_AT_FIELD_NUMBER: _ClassVar[int]
    SET_FIELD_NUMBER: _ClassVar[int]
    muted_rules: _containers.RepeatedScalarFieldContainer[str]
    review_at: _timestamp_pb2.Timestamp
    set: _observation_pb2.Attribution
    def __init__(self, muted_rules: _Optional[_Iterable[str]] = ..., review_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., set: _Optional[_Union[_observation_pb2.Attribution, _Mapping]] = ...) -> None: ...

class Encounter(_message.Message):
    __slots__ = ["admitted_at", "bed", "birth_date", "comfort_care", "died", "discharged_at", "encounter_id", "gave_birth_on", "on_leave", "other_ward_id", "patient_class", "patient_id", "patient_identifiers", "patient_name", "patient_policy", "paused_until", "pregnancy_ended_on", "pregnant", "review", "site", "visit_identifiers", "ward_id"]
    ADMITTED_AT_FIELD_NUMBER: _ClassVar[int]
    BED_FIELD_NUMBER: _ClassVar[int]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    COMFORT_CARE_FIELD_NUMBER: _ClassVar[int]
    DIED_FIELD_NUMBER: _ClassVar[int]
    DISCHARGED_AT_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    GAVE_BIRTH_ON_FIELD_NUMBER: _ClassVar[int]
    ON_LEAVE_FIELD_NUMBER: _ClassVar[int]
    OTHER_WARD_ID_FIELD_NUMBER: _ClassVar[int]
    PATIENT_CLASS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_IDENTIFIERS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    PATIENT_NAME_FIELD_NUMBER: _ClassVar[int]
    PATIENT_POLICY_FIELD_NUMBER: _ClassVar[int]
    PAUSED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    PREGNANCY_ENDED_ON_FIELD_NUMBER: _ClassVar[int]
    PREGNANT_FIELD_NUMBER: _ClassVar[int]
    REVIEW_FIELD_NUMBER: _ClassVar[int]
    SITE_FIELD_NUMBER: _ClassVar[int]
    VISIT_IDENTIFIERS_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    admitted_at: _timestamp_pb2.Timestamp
    bed: str
    birth_date: str
    comfort_care: ComfortCare
    died: bool
    discharged_at: _timestamp_pb2.Timestamp
    encounter_id: str
    gave_birth_on: str
    on_leave: bool
    other_ward_id: str
    patient_class: _observation_pb2.PatientClass
    patient_id: str
    patient_identifiers: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Identifier]
    patient_name: str
    patient_policy: PatientPolicy
    paused_until: _timestamp_pb2.Timestamp
    pregnancy_ended_on: str
    pregnant: bool
    review: Review
    site: str
    visit_identifiers: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Identifier]
    ward_id: str
    def __init__(self, encounter_id: _Optional[str] = ..., patient_id: _Optional[str] = ..., ward_id: _Optional[str] = ..., bed: _Optional[str] = ..., birth_date: _Optional[str] = ..., pregnant: bool = ..., gave_birth_on: _Optional[str] = ..., pregnancy_ended_on: _Optional[str] = ..., admitted_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., discharged_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., died: bool = ..., paused_until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., comfort_care: _Optional[_Union[ComfortCare, _Mapping]] = ..., patient_policy: _Optional[_Union[PatientPolicy, _Mapping]] = ..., review: _Optional[_Union[Review, _Mapping]] = ..., patient_name: _Optional[str] = ..., patient_identifiers: _Optional[_Iterable[_Union[_observation_pb2.Identifier, _Mapping]]] = ..., visit_identifiers: _Optional[_Iterable[_Union[_observation_pb2.Identifier, _Mapping]]] = ..., patient_class: _Optional[_Union[_observation_pb2.PatientClass, str]] = ..., site: _Optional[str] = ..., other_ward_id: _Optional[str] = ..., on_leave: bool = ...) -> None: ...

class EncounterMove(_message.Message):
    __slots__ = ["at", "encounter", "kind", "previous_ward_id"]
    AT_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_WARD_ID_FIELD_NUMBER: _ClassVar[int]
    at: _timestamp_pb2.Timestamp
    encounter: Encounter
    kind: EncounterMoveKind
    previous_ward_id: str
    def __init__(self, kind: _Optional[_Union[EncounterMoveKind, str]] = ..., encounter: _Optional[_Union[Encounter, _Mapping]] = ..., previous_ward_id: _Optional[str] = ..., at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Heartbeat(_message.Message):
    __slots__ = ["at", "degraded"]
    AT_FIELD_NUMBER: _ClassVar[int]
    DEGRADED_FIELD_NUMBER: _ClassVar[int]
    at: _timestamp_pb2.Timestamp
    degraded: bool
    def __init__(self, at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., degraded: bool = ...) -> None: ...

class PatientPolicy(_message.Message):
    __slots__ = ["ends_at", "set", "settings"]
    ENDS_AT_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    SET_FIELD_NUMBER: _ClassVar[int]
    ends_at: _timestamp_pb2.Timestamp
    set: _observation_pb2.Attribution
    settings: str
    def __init__(self, settings: _Optional[str] = ..., ends_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., set: _Optional[_Union[_observation_pb2.Attribution, _Mapping]] = ...) -> None: ...

class Review(_message.Message):
    __slots__ = ["set", "until"]
    SET_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    set: _observation_pb2.Attribution
    until: _timestamp_pb2.Timestamp
    def __init__(self, until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., set: _Optional[_Union[_observation_pb2.Attribution, _Mapping]] = ...) -> None: ...

class SignalStatus(_message.Message):
    __slots__ = ["code", "last_usable_at", "ready", "source"]
    CODE_FIELD_NUMBER: _ClassVar[int]
    LAST_USABLE_AT_FIELD_NUMBER: _ClassVar[int]
    READY_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    code: str
    last_usable_at: _timestamp_pb2.Timestamp
    ready: bool
    source: str
    def __init__(self, code: _Optional[str] = ..., source: _Optional[str] = ..., last_usable_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., ready: bool = ...) -> None: ...

class EncounterMoveKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
