from google.protobuf import timestamp_pb2 as _timestamp_pb2
from wardwatch.v1 import observation_pb2 as _observation_pb2
from wardwatch.v1 import scores_pb2 as _scores_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

ALERT_EVENT_KIND_ACCEPTED: AlertEventKind
ALERT_EVENT_KIND_ACKNOWLEDGED: AlertEventKind
ALERT_EVENT_KIND_CLOSED: AlertEventKind
ALERT_EVENT_KIND_DECLINED: AlertEventKind
ALERT_EVENT_KIND_ESCALATED: AlertEventKind
ALERT_EVENT_KIND_RAISED: AlertEventKind
ALERT_EVENT_KIND_REASSIGNED: AlertEventKind
ALERT_EVENT_KIND_RECOVERED: AlertEventKind
ALERT_EVENT_KIND_REMINDED: AlertEventKind
ALERT_EVENT_KIND_REOPENED: AlertEventKind
ALERT_EVENT_KIND_TRANSFERRED: AlertEventKind
ALERT_EVENT_KIND_UNSPECIFIED: AlertEventKind
ALERT_EVENT_KIND_UPDATED: AlertEventKind
ALERT_EVENT_KIND_WITHDRAWN: AlertEventKind
ALERT_EVENT_KIND_WORSENED: AlertEventKind
DESCRIPTOR: _descriptor.FileDescriptor
ESCALATION_DOCTOR: Escalation
ESCALATION_NURSE: Escalation
ESCALATION_NURSE_IN_CHARGE: Escalation
ESCALATION_RAPID_RESPONSE: Escalation
ESCALATION_UNSPECIFIED: Escalation
HOLD_REASON_ACKNOWLEDGED: HoldReason
HOLD_REASON_GRACE: HoldReason
HOLD_REASON_NEXT_STAY: HoldReason
HOLD_REASON_NO_POINTS: HoldReason
HOLD_REASON_NO_WORSE: HoldReason
HOLD_REASON_REVIEWED: HoldReason
HOLD_REASON_SILENT: HoldReason
HOLD_REASON_UNSPECIFIED: HoldReason
HOLD_REASON_WARD_TOLD: HoldReason
HOLD_REASON_WITH_ANOTHER_PAGE: HoldReason
NO_RESPONDER_ALL_DECLINED: NoResponder
NO_RESPONDER_NOBODY_ON_DUTY: NoResponder
NO_RESPONDER_UNSPECIFIED: NoResponder
PAGE_REASON_DECLINED: PageReason
PAGE_REASON_FEED_RETURNED: PageReason
PAGE_REASON_MOVED: PageReason
PAGE_REASON_NEW: PageReason
PAGE_REASON_NOT_RECHECKED: PageReason
PAGE_REASON_REVIEW_LAPSED: PageReason
PAGE_REASON_SHIFT_CHANGE: PageReason
PAGE_REASON_STILL_PRESENT: PageReason
PAGE_REASON_UNANSWERED: PageReason
PAGE_REASON_UNSPECIFIED: PageReason
PAGE_REASON_WORSE: PageReason
SEVERITY_CRITICAL: Severity
SEVERITY_UNSPECIFIED: Severity
SEVERITY_WARNING: Severity

class Alert(_message.Message):
    __slots__ = ["accepted", "acknowledged", "bed", "closed", "declined", "encounter_id", "escalation", "escalation_held_until", "evidence", "held_back", "id", "late", "message", "no_responder", "open", "other_ward_id", "patient_id", "provisional", "raised_at", "recheck_due_at", "recipients", "recipients_incomplete", "recovered", "reviewed_until", "rule", "severity", "silent", "suppressed_until", "updated_at", "version", "waiting_since", "ward_id"]
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGED_FIELD_NUMBER: _ClassVar[int]
    BED_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    DECLINED_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    ESCALATION_FIELD_NUMBER: _ClassVar[int]
    ESCALATION_HELD_UNTIL_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    HELD_BACK_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    LATE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    NO_RESPONDER_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    OTHER_WARD_ID_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    PROVISIONAL_FIELD_NUMBER: _ClassVar[int]
    RAISED_AT_FIELD_NUMBER: _ClassVar[int]
    RECHECK_DUE_AT_FIELD_NUMBER: _ClassVar[int]
    RECIPIENTS_FIELD_NUMBER: _ClassVar[int]
    RECIPIENTS_INCOMPLETE_FIELD_NUMBER: _ClassVar[int]
    RECOVERED_FIELD_NUMBER: _ClassVar[int]
    REVIEWED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    SILENT_FIELD_NUMBER: _ClassVar[int]
    SUPPRESSED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    UPDATED_AT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    WAITING_SINCE_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    accepted: _observation_pb2.Attribution
    acknowledged: _observation_pb2.Attribution
    bed: str
    closed: _observation_pb2.Attribution
    declined: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Attribution]
    encounter_id: str
    escalation: Escalation
    escalation_held_until: _timestamp_pb2.Timestamp
    evidence: Evidence
    held_back: HoldReason
    id: str
    late: bool
    message: str
    no_responder: NoResponder
    open: bool
    other_ward_id: str
    patient_id: str
    provisional: bool
    raised_at: _timestamp_pb2.Timestamp
    recheck_due_at: _timestamp_pb2.Timestamp
    recipients: _containers.RepeatedCompositeFieldContainer[Recipient]
    recipients_incomplete: bool
    recovered: bool
    reviewed_until: _timestamp_pb2.Timestamp
    rule: str
    severity: Severity
    silent: bool
    suppressed_until: _timestamp_pb2.Timestamp
    updated_at: _timestamp_pb2.Timestamp
    version: int
    waiting_since: _timestamp_pb2.Timestamp
    ward_id: str
    def __init__(self, id: _Optional[str] = ..., version: _Optional[int] = ..., encounter_id: _Optional[str] = ..., ward_id: _Optional[str] = ..., rule: _Optional[str] = ..., severity: _Optional[_Union[Severity, str]] = ..., provisional: bool = ..., message: _Optional[str] = ..., evidence: _Optional[_Union[Evidence, _Mapping]] = ..., open: bool = ..., recovered: bool = ..., late: bool = ..., bed: _Optional[str] = ..., patient_id: _Optional[str] = ..., raised_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., updated_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., waiting_since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., acknowledged: _Optional[_Union[_observation_pb2.Attribution, _Mapping]] = ..., suppressed_until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., escalation: _Optional[_Union[Escalation, str]] = ..., closed: _Optional[_Union[_observation_pb2.Attribution, _Mapping]] = ..., silent: bool = ..., held_back: _Optional[_Union[HoldReason, str]] = ..., recheck_due_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., reviewed_until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., accepted: _Optional[_Union[_observation_pb2.Attribution, _Mapping]] = ..., no_responder: _Optional[_Union[NoResponder, str]] = ..., recipients: _Optional[_Iterable[_Union[Recipient, _Mapping]]] = ..., declined: _Optional[_Iterable[_Union[_observation_pb2.Attribution, _Mapping]]] = ..., escalation_held_until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., other_ward_id: _Optional[str] = ..., recipients_incomplete: bool = ...) -> None: ...

class AlertEvent(_message.Message):
    __slots__ = ["alert", "at", "companions", "held_back", "kind", "notify", "previous_ward_id", "reason", "recipients"]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    COMPANIONS_FIELD_NUMBER: _ClassVar[int]
    HELD_BACK_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NOTIFY_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_WARD_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RECIPIENTS_FIELD_NUMBER: _ClassVar[int]
    alert: Alert
    at: _timestamp_pb2.Timestamp
    companions: _containers.RepeatedCompositeFieldContainer[AlertRef]
    held_back: HoldReason
    kind: AlertEventKind
    notify: bool
    previous_ward_id: str
    reason: PageReason
    recipients: _containers.RepeatedCompositeFieldContainer[Recipient]
    def __init__(self, kind: _Optional[_Union[AlertEventKind, str]] = ..., notify: bool = ..., alert: _Optional[_Union[Alert, _Mapping]] = ..., companions: _Optional[_Iterable[_Union[AlertRef, _Mapping]]] = ..., at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., previous_ward_id: _Optional[str] = ..., reason: _Optional[_Union[PageReason, str]] = ..., held_back: _Optional[_Union[HoldReason, str]] = ..., recipients: _Optional[_Iterable[_Union[Recipient, _Mapping]]] = ...) -> None: ...

class AlertRef(_message.Message):
    __slots__ = ["alert_id", "rule", "version"]
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    rule: str
    version: int
    def __init__(self, alert_id: _Optional[str] = ..., version: _Optional[int] = ..., rule: _Optional[str] = ...) -> None: ...

class Evidence(_message.Message):
    __slots__ = ["limit", "policy_revision", "readings", "score"]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    POLICY_REVISION_FIELD_NUMBER: _ClassVar[int]
    READINGS_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    limit: float
    policy_revision: int
    readings: _containers.RepeatedCompositeFieldContainer[_observation_pb2.Reading]
    score: _scores_pb2.Score
    def __init__(self, readings: _Optional[_Iterable[_Union[_observation_pb2.Reading, _Mapping]]] = ..., score: _Optional[_Union[_scores_pb2.Score, _Mapping]] = ..., limit: _Optional[float] = ..., policy_revision: _Optional[int] = ...) -> None: ...

class Recipient(_message.Message):
    __slots__ = ["contact", "level", "name", "person_id"]
    CONTACT_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PERSON_ID_FIELD_NUMBER: _ClassVar[int]
    contact: str
    level: Escalation
    name: str
    person_id: str
    def __init__(self, person_id: _Optional[str] = ..., name: _Optional[str] = ..., level: _Optional[_Union[Escalation, str]] = ..., contact: _Optional[str] = ...) -> None: ...

class Severity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class Escalation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class NoResponder(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class PageReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class HoldReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []

class AlertEventKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
