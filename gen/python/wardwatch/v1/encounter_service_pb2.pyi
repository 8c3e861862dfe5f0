from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from wardwatch.v1 import alert_pb2 as _alert_pb2
from wardwatch.v1 import encounter_pb2 as _encounter_pb2
from wardwatch.v1 import observation_pb2 as _observation_pb2
from wardwatch.v1 import scores_pb2 as _scores_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

BOARD_ORDER_NEWS2: BoardOrder
BOARD_ORDER_NEXT_DUE: BoardOrder
BOARD_ORDER_RISK: BoardOrder
BOARD_ORDER_SOFA: BoardOrder
BOARD_ORDER_UNACKNOWLEDGED: BoardOrder
BOARD_ORDER_UNSPECIFIED: BoardOrder
DESCRIPTOR: _descriptor.FileDescriptor
MOVEMENT_KIND_ADMIT: MovementKind
MOVEMENT_KIND_CANCEL_ADMIT: MovementKind
MOVEMENT_KIND_CANCEL_DISCHARGE: MovementKind
MOVEMENT_KIND_CANCEL_TRANSFER: MovementKind
MOVEMENT_KIND_CHANGE_CLASS: MovementKind
MOVEMENT_KIND_CHANGE_VISIT: MovementKind
MOVEMENT_KIND_DISCHARGE: MovementKind
MOVEMENT_KIND_LEAVE: MovementKind
MOVEMENT_KIND_MERGE: MovementKind
MOVEMENT_KIND_MOVE_VISIT: MovementKind
MOVEMENT_KIND_RETURN: MovementKind
MOVEMENT_KIND_SWAP: MovementKind
MOVEMENT_KIND_TRANSFER: MovementKind
MOVEMENT_KIND_UNMERGE: MovementKind
MOVEMENT_KIND_UNSPECIFIED: MovementKind
MOVEMENT_KIND_UPDATE: MovementKind
MOVEMENT_KIND_UPDATE_PATIENT: MovementKind

class Action(_message.Message):
    __slots__ = ["by", "detail", "kind"]
    BY_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    by: _observation_pb2.Attribution
    detail: str
    kind: str
    def __init__(self, kind: _Optional[str] = ..., by: _Optional[_Union[_observation_pb2.Attribution, _Mapping]] = ..., detail: _Optional[str] = ...) -> None: ...

class AdmitEncounterRequest(_message.Message):
    __slots__ = ["at", "bed", "birth_date", "encounter_id", "gave_birth_on", "patient_id", "patient_identifiers", "patient_name", "pregnant", "reason", "request_id", "seen", "ward_id"]
    AT_FIELD_NUMBER: _ClassVar[int]
    BED_FIELD_NUMBER: _ClassVar[int]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    GAVE_BIRTH_ON_FIELD_NUMBER: _ClassVar[int]
    PATIENT_IDENTIFIERS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    PATIENT_NAME_FIELD_NUMBER: _ClassVar[int]
    PREGNANT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    at: _timestamp_pb2.Timestamp
    bed: str
    birth_date: str
    encounter_id: str
    gave_birth_on: str
    patient_id: str
    patient_identifiers: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Identifier]
    patient_name: str
    pregnant: bool
    reason: str
    request_id: str
    seen: _encounter_pb2.Encounter
    ward_id: str
    def __init__(self, encounter_id: _Optional[str] = ..., ward_id: _Optional[str] = ..., bed: _Optional[str] = ..., patient_id: _Optional[str] = ..., birth_date: _Optional[str] = ..., pregnant: bool = ..., gave_birth_on: _Optional[str] = ..., at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ..., patient_name: _Optional[str] = ..., patient_identifiers: _Optional[_Iterable[_Union[_observation_pb2.Identifier, _Mapping]]] = ..., seen: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class AdmitEncounterResponse(_message.Message):
    __slots__ = ["encounter"]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    encounter: _encounter_pb2.Encounter
    def __init__(self, encounter: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ...) -> None: ...

class AmendObservationRequest(_message.Message):
    __slots__ = ["absent_reason", "observation_id", "observed_at", "reason", "text", "unit", "value"]
    ABSENT_REASON_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_AT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    absent_reason: _observation_pb2.AbsentReason
    observation_id: str
    observed_at: _timestamp_pb2.Timestamp
    reason: str
    text: str
    unit: str
    value: float
    def __init__(self, observation_id: _Optional[str] = ..., value: _Optional[float] = ..., text: _Optional[str] = ..., absent_reason: _Optional[_Union[_observation_pb2.AbsentReason, str]] = ..., unit: _Optional[str] = ..., observed_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ...) -> None: ...

class AmendObservationResponse(_message.Message):
    __slots__ = ["observation_id", "scores"]
    OBSERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    observation_id: str
    scores: _scores_pb2.Scores
    def __init__(self, observation_id: _Optional[str] = ..., scores: _Optional[_Union[_scores_pb2.Scores, _Mapping]] = ...) -> None: ...

class BoardChange(_message.Message):
    __slots__ = ["entries", "more", "removed_encounter_ids", "reset", "silent_feeds", "unassigned"]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    REMOVED_ENCOUNTER_IDS_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    SILENT_FEEDS_FIELD_NUMBER: _ClassVar[int]
    UNASSIGNED_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[_encounter_pb2.BoardEntry]
    more: bool
    removed_encounter_ids: _containers.RepeatedScalarFieldContainer[str]
    reset: bool
    silent_feeds: _containers.RepeatedScalarFieldContainer[str]
    unassigned: int
    def __init__(self, reset: bool = ..., entries: _Optional[_Iterable[_Union[_encounter_pb2.BoardEntry, _Mapping]]] = ..., removed_encounter_ids: _Optional[_Iterable[str]] = ..., more: bool = ..., unassigned: _Optional[int] = ..., silent_feeds: _Optional[_Iterable[str]] = ...) -> None: ...

class Delivery(_message.Message):
    __slots__ = ["alert", "cause", "destination", "refused", "subscription"]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    SUBSCRIPTION_FIELD_NUMBER: _ClassVar[int]
    alert: _alert_pb2.AlertRef
    cause: str
    destination: str
    refused: bool
    subscription: str
    def __init__(self, subscription: _Optional[str] = ..., alert: _Optional[_Union[_alert_pb2.AlertRef, _Mapping]] = ..., destination: _Optional[str] = ..., refused: bool = ..., cause: _Optional[str] = ...) -> None: ...

class DischargeEncounterRequest(_message.Message):
    __slots__ = ["at", "died", "encounter_id", "reason", "request_id", "seen"]
    AT_FIELD_NUMBER: _ClassVar[int]
    DIED_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    at: _timestamp_pb2.Timestamp
    died: bool
    encounter_id: str
    reason: str
    request_id: str
    seen: _encounter_pb2.Encounter
    def __init__(self, encounter_id: _Optional[str] = ..., at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ..., died: bool = ..., seen: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class DischargeEncounterResponse(_message.Message):
    __slots__ = ["encounter"]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    encounter: _encounter_pb2.Encounter
    def __init__(self, encounter: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ...) -> None: ...

class EndMonitoringRequest(_message.Message):
    __slots__ = ["codes", "encounter_id", "reason"]
    CODES_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    codes: _containers.RepeatedScalarFieldContainer[str]
    encounter_id: str
    reason: str
    def __init__(self, encounter_id: _Optional[str] = ..., codes: _Optional[_Iterable[str]] = ..., reason: _Optional[str] = ...) -> None: ...

class EndMonitoringResponse(_message.Message):
    __slots__ = ["encounter"]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    encounter: _encounter_pb2.Encounter
    def __init__(self, encounter: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ...) -> None: ...

class GetEncounterRequest(_message.Message):
    __slots__ = ["encounter_id"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    def __init__(self, encounter_id: _Optional[str] = ...) -> None: ...

class GetEncounterResponse(_message.Message):
    __slots__ = ["entry"]
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    entry: _encounter_pb2.BoardEntry
    def __init__(self, entry: _Optional[_Union[_encounter_pb2.BoardEntry, _Mapping]] = ...) -> None: ...

class GetTimelineRequest(_message.Message):
    __slots__ = ["encounter_id", "page_size", "page_token", "since", "until"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    page_size: int
    page_token: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    def __init__(self, encounter_id: _Optional[str] = ..., since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class GetTimelineResponse(_message.Message):
    __slots__ = ["entries", "next_page_token"]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[TimelineEntry]
    next_page_token: str
    def __init__(self, entries: _Optional[_Iterable[_Union[TimelineEntry, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListBoardRequest(_message.Message):
    __slots__ = ["max", "min", "order", "page_size", "page_token", "score", "ward_ids"]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    max: float
    min: float
    order: BoardOrder
    page_size: int
    page_token: str
    score: str
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ward_ids: _Optional[_Iterable[str]] = ..., order: _Optional[_Union[BoardOrder, str]] = ..., min: _Optional[float] = ..., max: _Optional[float] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., score: _Optional[str] = ...) -> None: ...

class ListBoardResponse(_message.Message):
    __slots__ = ["count", "entries", "next_page_token", "unassigned"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    UNASSIGNED_FIELD_NUMBER: _ClassVar[int]
    count: int
    entries: _containers.RepeatedCompositeFieldContainer[_encounter_pb2.BoardEntry]
    next_page_token: str
    unassigned: int
    def __init__(self, entries: _Optional[_Iterable[_Union[_encounter_pb2.BoardEntry, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., count: _Optional[int] = ..., unassigned: _Optional[int] = ...) -> None: ...

class ListEncountersRequest(_message.Message):
    __slots__ = ["page_size", "page_token", "patient_id"]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    patient_id: str
    def __init__(self, patient_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListEncountersResponse(_message.Message):
    __slots__ = ["encounters", "next_page_token"]
    ENCOUNTERS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    encounters: _containers.RepeatedCompositeFieldContainer[_encounter_pb2.Encounter]
    next_page_token: str
    def __init__(self, encounters: _Optional[_Iterable[_Union[_encounter_pb2.Encounter, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListObservationsRequest(_message.Message):
    __slots__ = ["codes", "encounter_id", "omit_medians", "omit_retracted", "page_size", "page_token", "since", "until"]
    CODES_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    OMIT_MEDIANS_FIELD_NUMBER: _ClassVar[int]
    OMIT_RETRACTED_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    codes: _containers.RepeatedScalarFieldContainer[str]
    encounter_id: str
    omit_medians: bool
    omit_retracted: bool
    page_size: int
    page_token: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    def __init__(self, encounter_id: _Optional[str] = ..., codes: _Optional[_Iterable[str]] = ..., since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., omit_retracted: bool = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., omit_medians: bool = ...) -> None: ...

class ListObservationsResponse(_message.Message):
    __slots__ = ["next_page_token", "observations"]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    next_page_token: str
    observations: _containers.RepeatedCompositeFieldContainer[_observation_pb2.StoredObservation]
    def __init__(self, observations: _Optional[_Iterable[_Union[_observation_pb2.StoredObservation, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListWardsRequest(_message.Message):
    __slots__ = ["include_others", "page_size", "page_token"]
    INCLUDE_OTHERS_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    include_others: bool
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., include_others: bool = ...) -> None: ...

class ListWardsResponse(_message.Message):
    __slots__ = ["next_page_token", "wards"]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    WARDS_FIELD_NUMBER: _ClassVar[int]
    next_page_token: str
    wards: _containers.RepeatedCompositeFieldContainer[Ward]
    def __init__(self, wards: _Optional[_Iterable[_Union[Ward, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class MoveObservationRequest(_message.Message):
    __slots__ = ["observation_id", "reason", "to_encounter_id"]
    OBSERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TO_ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    observation_id: str
    reason: str
    to_encounter_id: str
    def __init__(self, observation_id: _Optional[str] = ..., to_encounter_id: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class MoveObservationResponse(_message.Message):
    __slots__ = ["from_scores", "to_scores"]
    FROM_SCORES_FIELD_NUMBER: _ClassVar[int]
    TO_SCORES_FIELD_NUMBER: _ClassVar[int]
    from_scores: _scores_pb2.Scores
    to_scores: _scores_pb2.Scores
    def __init__(self, from_scores: _Optional[_Union[_scores_pb2.Scores, _Mapping]] = ..., to_scores: _Optional[_Union[_scores_pb2.Scores, _Mapping]] = ...) -> None: ...

class PauseMonitoringRequest(_message.Message):
    __slots__ = ["duration", "encounter_id", "reason", "request_id", "seen"]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    duration: _duration_pb2.Duration
    encounter_id: str
    reason: str
    request_id: str
    seen: _encounter_pb2.Encounter
    def __init__(self, encounter_id: _Optional[str] = ..., duration: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., reason: _Optional[str] = ..., seen: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class PauseMonitoringResponse(_message.Message):
    __slots__ = ["encounter"]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    encounter: _encounter_pb2.Encounter
    def __init__(self, encounter: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ...) -> None: ...

class ReportMovementRequest(_message.Message):
    __slots__ = ["alive", "at", "bed", "birth_date", "died", "died_at", "encounter_id", "expected_back_at", "gave_birth_on", "kind", "patient_id", "pregnant", "prior", "prior_patient_id", "reason", "recorded_at", "registration", "visit_is_over", "ward_id"]
    ALIVE_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    BED_FIELD_NUMBER: _ClassVar[int]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    DIED_AT_FIELD_NUMBER: _ClassVar[int]
    DIED_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_BACK_AT_FIELD_NUMBER: _ClassVar[int]
    GAVE_BIRTH_ON_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    PREGNANT_FIELD_NUMBER: _ClassVar[int]
    PRIOR_FIELD_NUMBER: _ClassVar[int]
    PRIOR_PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RECORDED_AT_FIELD_NUMBER: _ClassVar[int]
    REGISTRATION_FIELD_NUMBER: _ClassVar[int]
    VISIT_IS_OVER_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    alive: bool
    at: _timestamp_pb2.Timestamp
    bed: str
    birth_date: str
    died: bool
    died_at: _timestamp_pb2.Timestamp
    encounter_id: str
    expected_back_at: _timestamp_pb2.Timestamp
    gave_birth_on: str
    kind: MovementKind
    patient_id: str
    pregnant: bool
    prior: _observation_pb2.Registration
    prior_patient_id: str
    reason: str
    recorded_at: _timestamp_pb2.Timestamp
    registration: _observation_pb2.Registration
    visit_is_over: bool
    ward_id: str
    def __init__(self, kind: _Optional[_Union[MovementKind, str]] = ..., encounter_id: _Optional[str] = ..., patient_id: _Optional[str] = ..., ward_id: _Optional[str] = ..., bed: _Optional[str] = ..., birth_date: _Optional[str] = ..., pregnant: bool = ..., gave_birth_on: _Optional[str] = ..., at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., recorded_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., visit_is_over: bool = ..., died: bool = ..., registration: _Optional[_Union[_observation_pb2.Registration, _Mapping]] = ..., prior_patient_id: _Optional[str] = ..., prior: _Optional[_Union[_observation_pb2.Registration, _Mapping]] = ..., died_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., alive: bool = ..., expected_back_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ...) -> None: ...

class ReportMovementResponse(_message.Message):
    __slots__ = ["unknown_visit"]
    UNKNOWN_VISIT_FIELD_NUMBER: _ClassVar[int]
    unknown_visit: bool
    def __init__(self, unknown_visit: bool = ...) -> None: ...

class ResumeMonitoringRequest(_message.Message):
    __slots__ = ["encounter_id", "reason", "request_id", "seen"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    reason: str
    request_id: str
    seen: _encounter_pb2.Encounter
    def __init__(self, encounter_id: _Optional[str] = ..., reason: _Optional[str] = ..., seen: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class ResumeMonitoringResponse(_message.Message):
    __slots__ = ["encounter"]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    encounter: _encounter_pb2.Encounter
    def __init__(self, encounter: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ...) -> None: ...

class RetractObservationRequest(_message.Message):
    __slots__ = ["companion_ids", "observation_id", "reason"]
    COMPANION_IDS_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    companion_ids: _containers.RepeatedScalarFieldContainer[str]
    observation_id: str
    reason: str
    def __init__(self, observation_id: _Optional[str] = ..., reason: _Optional[str] = ..., companion_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class RetractObservationResponse(_message.Message):
    __slots__ = ["scores"]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    scores: _scores_pb2.Scores
    def __init__(self, scores: _Optional[_Union[_scores_pb2.Scores, _Mapping]] = ...) -> None: ...

class SearchEncountersRequest(_message.Message):
    __slots__ = ["preferred_ward_id", "query"]
    PREFERRED_WARD_ID_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    preferred_ward_id: str
    query: str
    def __init__(self, query: _Optional[str] = ..., preferred_ward_id: _Optional[str] = ...) -> None: ...

class SearchEncountersResponse(_message.Message):
    __slots__ = ["encounters", "more"]
    ENCOUNTERS_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    encounters: _containers.RepeatedCompositeFieldContainer[_encounter_pb2.Encounter]
    more: bool
    def __init__(self, encounters: _Optional[_Iterable[_Union[_encounter_pb2.Encounter, _Mapping]]] = ..., more: bool = ...) -> None: ...

class SetComfortCareRequest(_message.Message):
    __slots__ = ["encounter_id", "muted_rules", "reason", "request_id", "review_at", "seen"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    MUTED_RULES_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    REVIEW_AT_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    muted_rules: _containers.RepeatedScalarFieldContainer[str]
    reason: str
    request_id: str
    review_at: _timestamp_pb2.Timestamp
    seen: _encounter_pb2.Encounter
    def __init__(self, encounter_id: _Optional[str] = ..., muted_rules: _Optional[_Iterable[str]] = ..., review_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ..., seen: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class SetComfortCareResponse(_message.Message):
    __slots__ = ["encounter"]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    encounter: _encounter_pb2.Encounter
    def __init__(self, encounter: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ...) -> None: ...

class TimelineEntry(_message.Message):
    __slots__ = ["action", "alert_event", "at", "delivery", "move", "observation", "scores"]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    ALERT_EVENT_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    DELIVERY_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    action: Action
    alert_event: _alert_pb2.AlertEvent
    at: _timestamp_pb2.Timestamp
    delivery: Delivery
    move: _encounter_pb2.EncounterMove
    observation: _observation_pb2.StoredObservation
    scores: _scores_pb2.Scores
    def __init__(self, at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., observation: _Optional[_Union[_observation_pb2.StoredObservation, _Mapping]] = ..., scores: _Optional[_Union[_scores_pb2.Scores, _Mapping]] = ..., alert_event: _Optional[_Union[_alert_pb2.AlertEvent, _Mapping]] = ..., move: _Optional[_Union[_encounter_pb2.EncounterMove, _Mapping]] = ..., action: _Optional[_Union[Action, _Mapping]] = ..., delivery: _Optional[_Union[Delivery, _Mapping]] = ...) -> None: ...

class TransferEncounterRequest(_message.Message):
    __slots__ = ["at", "bed", "encounter_id", "reason", "request_id", "seen", "ward_id"]
    AT_FIELD_NUMBER: _ClassVar[int]
    BED_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    at: _timestamp_pb2.Timestamp
    bed: str
    encounter_id: str
    reason: str
    request_id: str
    seen: _encounter_pb2.Encounter
    ward_id: str
    def __init__(self, encounter_id: _Optional[str] = ..., ward_id: _Optional[str] = ..., bed: _Optional[str] = ..., at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., reason: _Optional[str] = ..., seen: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class TransferEncounterResponse(_message.Message):
    __slots__ = ["encounter"]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    encounter: _encounter_pb2.Encounter
    def __init__(self, encounter: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ...) -> None: ...

class UndoDischargeRequest(_message.Message):
    __slots__ = ["encounter_id", "reason", "request_id", "seen"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    reason: str
    request_id: str
    seen: _encounter_pb2.Encounter
    def __init__(self, encounter_id: _Optional[str] = ..., reason: _Optional[str] = ..., seen: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class UndoDischargeResponse(_message.Message):
    __slots__ = ["encounter"]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    encounter: _encounter_pb2.Encounter
    def __init__(self, encounter: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ...) -> None: ...

class UpdateEncounterRequest(_message.Message):
    __slots__ = ["birth_date", "encounter_id", "gave_birth_on", "patient_id", "patient_identifiers", "patient_name", "pregnant", "reason", "request_id", "seen"]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    GAVE_BIRTH_ON_FIELD_NUMBER: _ClassVar[int]
    PATIENT_IDENTIFIERS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    PATIENT_NAME_FIELD_NUMBER: _ClassVar[int]
    PREGNANT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    birth_date: str
    encounter_id: str
    gave_birth_on: str
    patient_id: str
    patient_identifiers: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Identifier]
    patient_name: str
    pregnant: bool
    reason: str
    request_id: str
    seen: _encounter_pb2.Encounter
    def __init__(self, encounter_id: _Optional[str] = ..., patient_id: _Optional[str] = ..., birth_date: _Optional[str] = ..., pregnant: bool = ..., gave_birth_on: _Optional[str] = ..., patient_name: _Optional[str] = ..., patient_identifiers: _Optional[_Iterable[_Union[_observation_pb2.Identifier, _Mapping]]] = ..., reason: _Optional[str] = ..., seen: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class UpdateEncounterResponse(_message.Message):
    __slots__ = ["encounter"]
    ENCOUNTER_FIELD_NUMBER: _ClassVar[int]
    encounter: _encounter_pb2.Encounter
    def __init__(self, encounter: _Optional[_Union[_encounter_pb2.Encounter, _Mapping]] = ...) -> None: ...

class Ward(_message.Message):
    __slots__ = ["has_patients", "ward_id"]
    HAS_PATIENTS_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    has_patients: bool
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., has_patients: bool = ...) -> None: ...

class WatchBoardRequest(_message.Message):
    __slots__ = ["omit_named_scores", "ward_ids"]
    OMIT_NAMED_SCORES_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    omit_named_scores: bool
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ward_ids: _Optional[_Iterable[str]] = ..., omit_named_scores: bool = ...) -> None: ...

class WatchBoardResponse(_message.Message):
    __slots__ = ["change", "heartbeat"]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    change: BoardChange
    heartbeat: _encounter_pb2.Heartbeat
    def __init__(self, change: _Optional[_Union[BoardChange, _Mapping]] = ..., heartbeat: _Optional[_Union[_encounter_pb2.Heartbeat, _Mapping]] = ...) -> None: ...

class MovementKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class BoardOrder(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
