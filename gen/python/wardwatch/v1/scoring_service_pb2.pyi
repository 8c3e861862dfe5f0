from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from wardwatch.v1 import alert_pb2 as _alert_pb2
from wardwatch.v1 import encounter_pb2 as _encounter_pb2
from wardwatch.v1 import observation_pb2 as _observation_pb2
from wardwatch.v1 import scores_pb2 as _scores_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AcceptAlertRequest(_message.Message):
    __slots__ = ["alert_id", "companions", "on_behalf_of", "request_id", "version"]
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    ON_BEHALF_OF_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    companions: _containers.RepeatedCompositeFieldContainer[_alert_pb2.AlertRef]
    on_behalf_of: str
    request_id: str
    version: int
    def __init__(self, alert_id: _Optional[str] = ..., version: _Optional[int] = ..., companions: _Optional[_Iterable[_Union[_alert_pb2.AlertRef, _Mapping]]] = ..., on_behalf_of: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class AcceptAlertResponse(_message.Message):
    __slots__ = ["alert", "companions"]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    alert: _alert_pb2.Alert
    companions: _containers.RepeatedCompositeFieldContainer[_alert_pb2.Alert]
    def __init__(self, alert: _Optional[_Union[_alert_pb2.Alert, _Mapping]] = ..., companions: _Optional[_Iterable[_Union[_alert_pb2.Alert, _Mapping]]] = ...) -> None: ...

class AcknowledgeAlertRequest(_message.Message):
    __slots__ = ["alert_id", "companions", "note", "on_behalf_of", "request_id", "suppress_for", "version"]
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    ON_BEHALF_OF_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SUPPRESS_FOR_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    companions: _containers.RepeatedCompositeFieldContainer[_alert_pb2.AlertRef]
    note: str
    on_behalf_of: str
    request_id: str
    suppress_for: _duration_pb2.Duration
    version: int
    def __init__(self, alert_id: _Optional[str] = ..., version: _Optional[int] = ..., note: _Optional[str] = ..., suppress_for: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., companions: _Optional[_Iterable[_Union[_alert_pb2.AlertRef, _Mapping]]] = ..., on_behalf_of: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class AcknowledgeAlertResponse(_message.Message):
    __slots__ = ["alert", "companions"]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    alert: _alert_pb2.Alert
    companions: _containers.RepeatedCompositeFieldContainer[_alert_pb2.Alert]
    def __init__(self, alert: _Optional[_Union[_alert_pb2.Alert, _Mapping]] = ..., companions: _Optional[_Iterable[_Union[_alert_pb2.Alert, _Mapping]]] = ...) -> None: ...

class AlertSnapshot(_message.Message):
    __slots__ = ["alerts", "more", "pages"]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[_alert_pb2.Alert]
    more: bool
    pages: _containers.RepeatedCompositeFieldContainer[SnapshotPage]
    def __init__(self, alerts: _Optional[_Iterable[_Union[_alert_pb2.Alert, _Mapping]]] = ..., more: bool = ..., pages: _Optional[_Iterable[_Union[SnapshotPage, _Mapping]]] = ...) -> None: ...

class CalculateRequest(_message.Message):
    __slots__ = ["birth_date", "gave_birth_on", "observations", "pregnant"]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    GAVE_BIRTH_ON_FIELD_NUMBER: _ClassVar[int]
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    PREGNANT_FIELD_NUMBER: _ClassVar[int]
    birth_date: str
    gave_birth_on: str
    observations: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Observation]
    pregnant: bool
    def __init__(self, observations: _Optional[_Iterable[_Union[_observation_pb2.Observation, _Mapping]]] = ..., birth_date: _Optional[str] = ..., pregnant: bool = ..., gave_birth_on: _Optional[str] = ...) -> None: ...

class CalculateResponse(_message.Message):
    __slots__ = ["scores"]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    scores: _scores_pb2.Scores
    def __init__(self, scores: _Optional[_Union[_scores_pb2.Scores, _Mapping]] = ...) -> None: ...

class CloseAlertRequest(_message.Message):
    __slots__ = ["alert_id", "reason", "request_id", "version"]
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    reason: str
    request_id: str
    version: int
    def __init__(self, alert_id: _Optional[str] = ..., reason: _Optional[str] = ..., version: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class CloseAlertResponse(_message.Message):
    __slots__ = ["alert"]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    alert: _alert_pb2.Alert
    def __init__(self, alert: _Optional[_Union[_alert_pb2.Alert, _Mapping]] = ...) -> None: ...

class CodeInfo(_message.Message):
    __slots__ = ["aliases", "code", "continuous", "label", "loinc", "max", "min", "state", "texts", "unit_required", "units"]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    CONTINUOUS_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    LOINC_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    UNITS_FIELD_NUMBER: _ClassVar[int]
    UNIT_REQUIRED_FIELD_NUMBER: _ClassVar[int]
    aliases: _containers.RepeatedScalarFieldContainer[str]
    code: str
    continuous: bool
    label: str
    loinc: _containers.RepeatedScalarFieldContainer[str]
    max: float
    min: float
    state: bool
    texts: _containers.RepeatedScalarFieldContainer[str]
    unit_required: bool
    units: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, code: _Optional[str] = ..., label: _Optional[str] = ..., units: _Optional[_Iterable[str]] = ..., unit_required: bool = ..., min: _Optional[float] = ..., max: _Optional[float] = ..., texts: _Optional[_Iterable[str]] = ..., loinc: _Optional[_Iterable[str]] = ..., aliases: _Optional[_Iterable[str]] = ..., state: bool = ..., continuous: bool = ...) -> None: ...

class ConfirmEventsRequest(_message.Message):
    __slots__ = ["cursor", "name"]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    cursor: str
    name: str
    def __init__(self, name: _Optional[str] = ..., cursor: _Optional[str] = ...) -> None: ...

class ConfirmEventsResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class DeclineAlertRequest(_message.Message):
    __slots__ = ["alert_id", "companions", "on_behalf_of", "reason", "request_id", "version"]
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    ON_BEHALF_OF_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    companions: _containers.RepeatedCompositeFieldContainer[_alert_pb2.AlertRef]
    on_behalf_of: str
    reason: str
    request_id: str
    version: int
    def __init__(self, alert_id: _Optional[str] = ..., version: _Optional[int] = ..., companions: _Optional[_Iterable[_Union[_alert_pb2.AlertRef, _Mapping]]] = ..., on_behalf_of: _Optional[str] = ..., reason: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class DeclineAlertResponse(_message.Message):
    __slots__ = ["alert", "companions"]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    alert: _alert_pb2.Alert
    companions: _containers.RepeatedCompositeFieldContainer[_alert_pb2.Alert]
    def __init__(self, alert: _Optional[_Union[_alert_pb2.Alert, _Mapping]] = ..., companions: _Optional[_Iterable[_Union[_alert_pb2.Alert, _Mapping]]] = ...) -> None: ...

class DeleteSubscriptionRequest(_message.Message):
    __slots__ = ["name"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class DeleteSubscriptionResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class EndReviewRequest(_message.Message):
    __slots__ = ["encounter_id", "reason", "request_id"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    reason: str
    request_id: str
    def __init__(self, encounter_id: _Optional[str] = ..., reason: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class EndReviewResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class GetAlertRequest(_message.Message):
    __slots__ = ["alert_id"]
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    def __init__(self, alert_id: _Optional[str] = ...) -> None: ...

class GetAlertResponse(_message.Message):
    __slots__ = ["alert"]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    alert: _alert_pb2.Alert
    def __init__(self, alert: _Optional[_Union[_alert_pb2.Alert, _Mapping]] = ...) -> None: ...

class GetScoresRequest(_message.Message):
    __slots__ = ["encounter_id", "known_at"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    KNOWN_AT_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    known_at: _timestamp_pb2.Timestamp
    def __init__(self, encounter_id: _Optional[str] = ..., known_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class GetScoresResponse(_message.Message):
    __slots__ = ["scores"]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    scores: _scores_pb2.Scores
    def __init__(self, scores: _Optional[_Union[_scores_pb2.Scores, _Mapping]] = ...) -> None: ...

class IngestRequest(_message.Message):
    __slots__ = ["observations", "omit_scores", "series"]
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    OMIT_SCORES_FIELD_NUMBER: _ClassVar[int]
    SERIES_FIELD_NUMBER: _ClassVar[int]
    observations: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Observation]
    omit_scores: bool
    series: _containers.RepeatedCompositeFieldContainer[_observation_pb2.SampleSeries]
    def __init__(self, observations: _Optional[_Iterable[_Union[_observation_pb2.Observation, _Mapping]]] = ..., series: _Optional[_Iterable[_Union[_observation_pb2.SampleSeries, _Mapping]]] = ..., omit_scores: bool = ...) -> None: ...

class IngestResponse(_message.Message):
    __slots__ = ["accepted", "alerts", "duplicates", "rejections", "scores"]
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    DUPLICATES_FIELD_NUMBER: _ClassVar[int]
    REJECTIONS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    accepted: int
    alerts: _containers.RepeatedCompositeFieldContainer[_alert_pb2.Alert]
    duplicates: int
    rejections: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Rejection]
    scores: _containers.RepeatedCompositeFieldContainer[_scores_pb2.Scores]
    def __init__(self, accepted: _Optional[int] = ..., duplicates: _Optional[int] = ..., rejections: _Optional[_Iterable[_Union[_observation_pb2.Rejection, _Mapping]]] = ..., scores: _Optional[_Iterable[_Union[_scores_pb2.Scores, _Mapping]]] = ..., alerts: _Optional[_Iterable[_Union[_alert_pb2.Alert, _Mapping]]] = ...) -> None: ...

class IngestStreamRequest(_message.Message):
    __slots__ = ["observations", "sequence", "series"]
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    SERIES_FIELD_NUMBER: _ClassVar[int]
    observations: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Observation]
    sequence: int
    series: _containers.RepeatedCompositeFieldContainer[_observation_pb2.SampleSeries]
    def __init__(self, sequence: _Optional[int] = ..., observations: _Optional[_Iterable[_Union[_observation_pb2.Observation, _Mapping]]] = ..., series: _Optional[_Iterable[_Union[_observation_pb2.SampleSeries, _Mapping]]] = ...) -> None: ...

class IngestStreamResponse(_message.Message):
    __slots__ = ["accepted", "duplicates", "rejections", "sequence"]
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    DUPLICATES_FIELD_NUMBER: _ClassVar[int]
    REJECTIONS_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    accepted: int
    duplicates: int
    rejections: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Rejection]
    sequence: int
    def __init__(self, sequence: _Optional[int] = ..., accepted: _Optional[int] = ..., duplicates: _Optional[int] = ..., rejections: _Optional[_Iterable[_Union[_observation_pb2.Rejection, _Mapping]]] = ...) -> None: ...

class LiftSuppressionRequest(_message.Message):
    __slots__ = ["alert_id", "reason", "request_id"]
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    reason: str
    request_id: str
    def __init__(self, alert_id: _Optional[str] = ..., reason: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class LiftSuppressionResponse(_message.Message):
    __slots__ = ["alert"]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    alert: _alert_pb2.Alert
    def __init__(self, alert: _Optional[_Union[_alert_pb2.Alert, _Mapping]] = ...) -> None: ...

class ListAlertsRequest(_message.Message):
    __slots__ = ["encounter_id", "include_closed", "include_silent", "page_size", "page_token", "rules", "since", "until", "ward_ids"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_CLOSED_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_SILENT_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    include_closed: bool
    include_silent: bool
    page_size: int
    page_token: str
    rules: _containers.RepeatedScalarFieldContainer[str]
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, encounter_id: _Optional[str] = ..., ward_ids: _Optional[_Iterable[str]] = ..., include_closed: bool = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., include_silent: bool = ..., since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., rules: _Optional[_Iterable[str]] = ...) -> None: ...

class ListAlertsResponse(_message.Message):
    __slots__ = ["alerts", "next_page_token"]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[_alert_pb2.Alert]
    next_page_token: str
    def __init__(self, alerts: _Optional[_Iterable[_Union[_alert_pb2.Alert, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListCodesRequest(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class ListCodesResponse(_message.Message):
    __slots__ = ["codes"]
    CODES_FIELD_NUMBER: _ClassVar[int]
    codes: _containers.RepeatedCompositeFieldContainer[CodeInfo]
    def __init__(self, codes: _Optional[_Iterable[_Union[CodeInfo, _Mapping]]] = ...) -> None: ...

class ListRejectionsRequest(_message.Message):
    __slots__ = ["page_size", "page_token", "source"]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    source: str
    def __init__(self, source: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListRejectionsResponse(_message.Message):
    __slots__ = ["items", "next_page_token"]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[RejectedItem]
    next_page_token: str
    def __init__(self, items: _Optional[_Iterable[_Union[RejectedItem, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListSamplesRequest(_message.Message):
    __slots__ = ["bucket", "code", "encounter_id", "since", "until"]
    BUCKET_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    bucket: _duration_pb2.Duration
    code: str
    encounter_id: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    def __init__(self, encounter_id: _Optional[str] = ..., code: _Optional[str] = ..., since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., bucket: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class ListSamplesResponse(_message.Message):
    __slots__ = ["buckets", "series"]
    BUCKETS_FIELD_NUMBER: _ClassVar[int]
    SERIES_FIELD_NUMBER: _ClassVar[int]
    buckets: _containers.RepeatedCompositeFieldContainer[SampleBucket]
    series: _containers.RepeatedCompositeFieldContainer[_observation_pb2.SampleSeries]
    def __init__(self, series: _Optional[_Iterable[_Union[_observation_pb2.SampleSeries, _Mapping]]] = ..., buckets: _Optional[_Iterable[_Union[SampleBucket, _Mapping]]] = ...) -> None: ...

class ListScoreDefinitionsRequest(_message.Message):
    __slots__ = ["policy_revision"]
    POLICY_REVISION_FIELD_NUMBER: _ClassVar[int]
    policy_revision: int
    def __init__(self, policy_revision: _Optional[int] = ...) -> None: ...

class ListScoreDefinitionsResponse(_message.Message):
    __slots__ = ["definitions", "policy_revision"]
    DEFINITIONS_FIELD_NUMBER: _ClassVar[int]
    POLICY_REVISION_FIELD_NUMBER: _ClassVar[int]
    definitions: _containers.RepeatedCompositeFieldContainer[_scores_pb2.ScoreDefinition]
    policy_revision: int
    def __init__(self, definitions: _Optional[_Iterable[_Union[_scores_pb2.ScoreDefinition, _Mapping]]] = ..., policy_revision: _Optional[int] = ...) -> None: ...

class ListScoresRequest(_message.Message):
    __slots__ = ["charted_only", "encounter_id", "omit_parts", "page_size", "page_token", "since", "until"]
    CHARTED_ONLY_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    OMIT_PARTS_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    charted_only: bool
    encounter_id: str
    omit_parts: bool
    page_size: int
    page_token: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    def __init__(self, encounter_id: _Optional[str] = ..., since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., omit_parts: bool = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., charted_only: bool = ...) -> None: ...

class ListScoresResponse(_message.Message):
    __slots__ = ["next_page_token", "scores"]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    next_page_token: str
    scores: _containers.RepeatedCompositeFieldContainer[_scores_pb2.Scores]
    def __init__(self, scores: _Optional[_Iterable[_Union[_scores_pb2.Scores, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListSubscriptionsRequest(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class ListSubscriptionsResponse(_message.Message):
    __slots__ = ["subscriptions"]
    SUBSCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    subscriptions: _containers.RepeatedCompositeFieldContainer[Subscription]
    def __init__(self, subscriptions: _Optional[_Iterable[_Union[Subscription, _Mapping]]] = ...) -> None: ...

class RaiseConcernRequest(_message.Message):
    __slots__ = ["encounter_id", "level", "reason", "request_id", "severity"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    level: _alert_pb2.Escalation
    reason: str
    request_id: str
    severity: _alert_pb2.Severity
    def __init__(self, encounter_id: _Optional[str] = ..., reason: _Optional[str] = ..., level: _Optional[_Union[_alert_pb2.Escalation, str]] = ..., severity: _Optional[_Union[_alert_pb2.Severity, str]] = ..., request_id: _Optional[str] = ...) -> None: ...

class RaiseConcernResponse(_message.Message):
    __slots__ = ["alert"]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    alert: _alert_pb2.Alert
    def __init__(self, alert: _Optional[_Union[_alert_pb2.Alert, _Mapping]] = ...) -> None: ...

class RejectedItem(_message.Message):
    __slots__ = ["item", "received_at", "rejection", "source"]
    ITEM_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_AT_FIELD_NUMBER: _ClassVar[int]
    REJECTION_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    item: str
    received_at: _timestamp_pb2.Timestamp
    rejection: _observation_pb2.Rejection
    source: str
    def __init__(self, rejection: _Optional[_Union[_observation_pb2.Rejection, _Mapping]] = ..., source: _Optional[str] = ..., received_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., item: _Optional[str] = ...) -> None: ...

class ReviewPatientRequest(_message.Message):
    __slots__ = ["encounter_id", "note", "request_id", "seen", "until"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEEN_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    note: str
    request_id: str
    seen: SeenState
    until: _timestamp_pb2.Timestamp
    def __init__(self, encounter_id: _Optional[str] = ..., note: _Optional[str] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., seen: _Optional[_Union[SeenState, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class ReviewPatientResponse(_message.Message):
    __slots__ = ["alerts", "review"]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    REVIEW_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[_alert_pb2.Alert]
    review: _encounter_pb2.Review
    def __init__(self, review: _Optional[_Union[_encounter_pb2.Review, _Mapping]] = ..., alerts: _Optional[_Iterable[_Union[_alert_pb2.Alert, _Mapping]]] = ...) -> None: ...

class SampleBucket(_message.Message):
    __slots__ = ["count", "max", "median", "min", "start"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MEDIAN_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    count: int
    max: float
    median: float
    min: float
    start: _timestamp_pb2.Timestamp
    def __init__(self, start: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., min: _Optional[float] = ..., median: _Optional[float] = ..., max: _Optional[float] = ..., count: _Optional[int] = ...) -> None: ...

class SeenState(_message.Message):
    __slots__ = ["alerts", "ward_id"]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[_alert_pb2.AlertRef]
    ward_id: str
    def __init__(self, alerts: _Optional[_Iterable[_Union[_alert_pb2.AlertRef, _Mapping]]] = ..., ward_id: _Optional[str] = ...) -> None: ...

class SnapshotPage(_message.Message):
    __slots__ = ["alert", "companions", "reason", "recipients"]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RECIPIENTS_FIELD_NUMBER: _ClassVar[int]
    alert: _alert_pb2.Alert
    companions: _containers.RepeatedCompositeFieldContainer[_alert_pb2.AlertRef]
    reason: _alert_pb2.PageReason
    recipients: _containers.RepeatedCompositeFieldContainer[_alert_pb2.Recipient]
    def __init__(self, alert: _Optional[_Union[_alert_pb2.Alert, _Mapping]] = ..., companions: _Optional[_Iterable[_Union[_alert_pb2.AlertRef, _Mapping]]] = ..., reason: _Optional[_Union[_alert_pb2.PageReason, str]] = ..., recipients: _Optional[_Iterable[_Union[_alert_pb2.Recipient, _Mapping]]] = ...) -> None: ...

class SubscribeAlertsRequest(_message.Message):
    __slots__ = ["cursor", "encounter_ids", "include_moves", "include_scores", "min_severity", "name", "observer", "ward_ids"]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_IDS_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_MOVES_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_SCORES_FIELD_NUMBER: _ClassVar[int]
    MIN_SEVERITY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OBSERVER_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    cursor: str
    encounter_ids: _containers.RepeatedScalarFieldContainer[str]
    include_moves: bool
    include_scores: bool
    min_severity: _alert_pb2.Severity
    name: str
    observer: bool
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ward_ids: _Optional[_Iterable[str]] = ..., encounter_ids: _Optional[_Iterable[str]] = ..., min_severity: _Optional[_Union[_alert_pb2.Severity, str]] = ..., include_scores: bool = ..., cursor: _Optional[str] = ..., name: _Optional[str] = ..., include_moves: bool = ..., observer: bool = ...) -> None: ...

class SubscribeAlertsResponse(_message.Message):
    __slots__ = ["cursor", "event", "heartbeat", "move", "scores", "snapshot"]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    cursor: str
    event: _alert_pb2.AlertEvent
    heartbeat: _encounter_pb2.Heartbeat
    move: _encounter_pb2.EncounterMove
    scores: _scores_pb2.Scores
    snapshot: AlertSnapshot
    def __init__(self, cursor: _Optional[str] = ..., snapshot: _Optional[_Union[AlertSnapshot, _Mapping]] = ..., event: _Optional[_Union[_alert_pb2.AlertEvent, _Mapping]] = ..., scores: _Optional[_Union[_scores_pb2.Scores, _Mapping]] = ..., heartbeat: _Optional[_Union[_encounter_pb2.Heartbeat, _Mapping]] = ..., move: _Optional[_Union[_encounter_pb2.EncounterMove, _Mapping]] = ...) -> None: ...

class Subscription(_message.Message):
    __slots__ = ["behind", "confirmed_at", "connected", "name", "ward_ids"]
    BEHIND_FIELD_NUMBER: _ClassVar[int]
    CONFIRMED_AT_FIELD_NUMBER: _ClassVar[int]
    CONNECTED_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    behind: int
    confirmed_at: _timestamp_pb2.Timestamp
    connected: bool
    name: str
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., ward_ids: _Optional[_Iterable[str]] = ..., connected: bool = ..., confirmed_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., behind: _Optional[int] = ...) -> None: ...
