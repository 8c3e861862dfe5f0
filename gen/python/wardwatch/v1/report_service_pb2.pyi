from google.protobuf import timestamp_pb2 as _timestamp_pb2
from wardwatch.v1 import alert_pb2 as _alert_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

AWAITED_RESPONSE_ACKNOWLEDGEMENT: AwaitedResponse
AWAITED_RESPONSE_RECHECK: AwaitedResponse
AWAITED_RESPONSE_REVIEW: AwaitedResponse
AWAITED_RESPONSE_UNSPECIFIED: AwaitedResponse
DESCRIPTOR: _descriptor.FileDescriptor

class GetReportRequest(_message.Message):
    __slots__ = ["list_size", "since", "time_zone", "until", "ward_ids"]
    LIST_SIZE_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    WARD_IDS_FIELD_NUMBER: _ClassVar[int]
    list_size: int
    since: _timestamp_pb2.Timestamp
    time_zone: str
    until: _timestamp_pb2.Timestamp
    ward_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., ward_ids: _Optional[_Iterable[str]] = ..., time_zone: _Optional[str] = ..., list_size: _Optional[int] = ...) -> None: ...

class GetReportResponse(_message.Message):
    __slots__ = ["cautions", "days", "missing_inputs", "patients", "people", "reach", "reasons", "responses", "rules", "silent_rules", "since", "total", "unanswered_alerts", "until", "wards"]
    CAUTIONS_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    MISSING_INPUTS_FIELD_NUMBER: _ClassVar[int]
    PATIENTS_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    REACH_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    RESPONSES_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    SILENT_RULES_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    UNANSWERED_ALERTS_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    WARDS_FIELD_NUMBER: _ClassVar[int]
    cautions: _containers.RepeatedScalarFieldContainer[str]
    days: _containers.RepeatedCompositeFieldContainer[ReportFigures]
    missing_inputs: _containers.RepeatedCompositeFieldContainer[ReportMissingInput]
    patients: _containers.RepeatedCompositeFieldContainer[ReportPatient]
    people: _containers.RepeatedCompositeFieldContainer[ReportPerson]
    reach: _containers.RepeatedCompositeFieldContainer[ReportReach]
    reasons: _containers.RepeatedCompositeFieldContainer[ReportReason]
    responses: _containers.RepeatedCompositeFieldContainer[ReportResponseTimes]
    rules: _containers.RepeatedCompositeFieldContainer[ReportRule]
    silent_rules: _containers.RepeatedCompositeFieldContainer[ReportSilentRule]
    since: _timestamp_pb2.Timestamp
    total: ReportFigures
    unanswered_alerts: _containers.RepeatedCompositeFieldContainer[ReportUnansweredAlert]
    until: _timestamp_pb2.Timestamp
    wards: _containers.RepeatedCompositeFieldContainer[ReportFigures]
    def __init__(self, since: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., total: _Optional[_Union[ReportFigures, _Mapping]] = ..., wards: _Optional[_Iterable[_Union[ReportFigures, _Mapping]]] = ..., days: _Optional[_Iterable[_Union[ReportFigures, _Mapping]]] = ..., rules: _Optional[_Iterable[_Union[ReportRule, _Mapping]]] = ..., reasons: _Optional[_Iterable[_Union[ReportReason, _Mapping]]] = ..., missing_inputs: _Optional[_Iterable[_Union[ReportMissingInput, _Mapping]]] = ..., responses: _Optional[_Iterable[_Union[ReportResponseTimes, _Mapping]]] = ..., unanswered_alerts: _Optional[_Iterable[_Union[ReportUnansweredAlert, _Mapping]]] = ..., patients: _Optional[_Iterable[_Union[ReportPatient, _Mapping]]] = ..., silent_rules: _Optional[_Iterable[_Union[ReportSilentRule, _Mapping]]] = ..., cautions: _Optional[_Iterable[str]] = ..., reach: _Optional[_Iterable[_Union[ReportReach, _Mapping]]] = ..., people: _Optional[_Iterable[_Union[ReportPerson, _Mapping]]] = ...) -> None: ...

class ReportFigures(_message.Message):
    __slots__ = ["alerts", "complete_share", "critical_never_answered", "date", "never_answered", "on_time_and_complete_share", "on_time_share", "overdue_share", "pages", "pages_per_patient_day", "patient_days", "sets_complete", "sets_due", "sets_late", "sets_missed", "sets_on_time", "sets_on_time_and_complete", "still_unanswered", "ward_id"]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    COMPLETE_SHARE_FIELD_NUMBER: _ClassVar[int]
    CRITICAL_NEVER_ANSWERED_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    NEVER_ANSWERED_FIELD_NUMBER: _ClassVar[int]
    ON_TIME_AND_COMPLETE_SHARE_FIELD_NUMBER: _ClassVar[int]
    ON_TIME_SHARE_FIELD_NUMBER: _ClassVar[int]
    OVERDUE_SHARE_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    PAGES_PER_PATIENT_DAY_FIELD_NUMBER: _ClassVar[int]
    PATIENT_DAYS_FIELD_NUMBER: _ClassVar[int]
    SETS_COMPLETE_FIELD_NUMBER: _ClassVar[int]
    SETS_DUE_FIELD_NUMBER: _ClassVar[int]
    SETS_LATE_FIELD_NUMBER: _ClassVar[int]
    SETS_MISSED_FIELD_NUMBER: _ClassVar[int]
    SETS_ON_TIME_AND_COMPLETE_FIELD_NUMBER: _ClassVar[int]
    SETS_ON_TIME_FIELD_NUMBER: _ClassVar[int]
    STILL_UNANSWERED_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    alerts: int
    complete_share: float
    critical_never_answered: int
    date: str
    never_answered: int
    on_time_and_complete_share: float
    on_time_share: float
    overdue_share: float
    pages: int
    pages_per_patient_day: float
    patient_days: float
    sets_complete: int
    sets_due: int
    sets_late: int
    sets_missed: int
    sets_on_time: int
    sets_on_time_and_complete: int
    still_unanswered: int
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., date: _Optional[str] = ..., patient_days: _Optional[float] = ..., sets_due: _Optional[int] = ..., sets_on_time: _Optional[int] = ..., sets_late: _Optional[int] = ..., sets_missed: _Optional[int] = ..., sets_complete: _Optional[int] = ..., sets_on_time_and_complete: _Optional[int] = ..., on_time_share: _Optional[float] = ..., complete_share: _Optional[float] = ..., on_time_and_complete_share: _Optional[float] = ..., overdue_share: _Optional[float] = ..., alerts: _Optional[int] = ..., pages: _Optional[int] = ..., pages_per_patient_day: _Optional[float] = ..., never_answered: _Optional[int] = ..., critical_never_answered: _Optional[int] = ..., still_unanswered: _Optional[int] = ...) -> None: ...

class ReportMissingInput(_message.Message):
    __slots__ = ["input", "sets", "ward_id"]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    SETS_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    input: str
    sets: int
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., input: _Optional[str] = ..., sets: _Optional[int] = ...) -> None: ...

class ReportPatient(_message.Message):
    __slots__ = ["encounter_id", "pages", "patient_id", "top_rule", "ward_id"]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    TOP_RULE_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    encounter_id: str
    pages: int
    patient_id: str
    top_rule: str
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., encounter_id: _Optional[str] = ..., patient_id: _Optional[str] = ..., pages: _Optional[int] = ..., top_rule: _Optional[str] = ...) -> None: ...

class ReportPerson(_message.Message):
    __slots__ = ["accepted", "acknowledged", "declined", "name", "pages", "person_id", "ward_id"]
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGED_FIELD_NUMBER: _ClassVar[int]
    DECLINED_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    PERSON_ID_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    accepted: int
    acknowledged: int
    declined: int
    name: str
    pages: int
    person_id: str
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., person_id: _Optional[str] = ..., name: _Optional[str] = ..., pages: _Optional[int] = ..., accepted: _Optional[int] = ..., declined: _Optional[int] = ..., acknowledged: _Optional[int] = ...) -> None: ...

class ReportReach(_message.Message):
    __slots__ = ["accepted", "acknowledged", "declined", "delivered", "median_delivery_seconds", "named", "no_responder", "on_behalf", "p90_delivery_seconds", "pages", "refused", "ward_id"]
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGED_FIELD_NUMBER: _ClassVar[int]
    DECLINED_FIELD_NUMBER: _ClassVar[int]
    DELIVERED_FIELD_NUMBER: _ClassVar[int]
    MEDIAN_DELIVERY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    NAMED_FIELD_NUMBER: _ClassVar[int]
    NO_RESPONDER_FIELD_NUMBER: _ClassVar[int]
    ON_BEHALF_FIELD_NUMBER: _ClassVar[int]
    P90_DELIVERY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    REFUSED_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    accepted: int
    acknowledged: int
    declined: int
    delivered: int
    median_delivery_seconds: float
    named: int
    no_responder: int
    on_behalf: int
    p90_delivery_seconds: float
    pages: int
    refused: int
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., pages: _Optional[int] = ..., named: _Optional[int] = ..., no_responder: _Optional[int] = ..., delivered: _Optional[int] = ..., refused: _Optional[int] = ..., median_delivery_seconds: _Optional[float] = ..., p90_delivery_seconds: _Optional[float] = ..., accepted: _Optional[int] = ..., declined: _Optional[int] = ..., acknowledged: _Optional[int] = ..., on_behalf: _Optional[int] = ...) -> None: ...

class ReportReason(_message.Message):
    __slots__ = ["pages", "reason", "ward_id"]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    pages: int
    reason: _alert_pb2.PageReason
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., reason: _Optional[_Union[_alert_pb2.PageReason, str]] = ..., pages: _Optional[int] = ...) -> None: ...

class ReportResponseTimes(_message.Message):
    __slots__ = ["asked", "awaited", "median_seconds", "no_response", "other_response", "p90_seconds", "responded", "severity", "waiting", "ward_id"]
    ASKED_FIELD_NUMBER: _ClassVar[int]
    AWAITED_FIELD_NUMBER: _ClassVar[int]
    MEDIAN_SECONDS_FIELD_NUMBER: _ClassVar[int]
    NO_RESPONSE_FIELD_NUMBER: _ClassVar[int]
    OTHER_RESPONSE_FIELD_NUMBER: _ClassVar[int]
    P90_SECONDS_FIELD_NUMBER: _ClassVar[int]
    RESPONDED_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    asked: int
    awaited: AwaitedResponse
    median_seconds: float
    no_response: int
    other_response: int
    p90_seconds: float
    responded: int
    severity: _alert_pb2.Severity
    waiting: int
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., awaited: _Optional[_Union[AwaitedResponse, str]] = ..., severity: _Optional[_Union[_alert_pb2.Severity, str]] = ..., asked: _Optional[int] = ..., responded: _Optional[int] = ..., other_response: _Optional[int] = ..., no_response: _Optional[int] = ..., waiting: _Optional[int] = ..., median_seconds: _Optional[float] = ..., p90_seconds: _Optional[float] = ...) -> None: ...

class ReportRule(_message.Message):
    __slots__ = ["alerts", "level", "never_answered", "pages", "rule", "ward_id"]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    NEVER_ANSWERED_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    alerts: int
    level: _alert_pb2.Escalation
    never_answered: int
    pages: int
    rule: str
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., rule: _Optional[str] = ..., level: _Optional[_Union[_alert_pb2.Escalation, str]] = ..., alerts: _Optional[int] = ..., pages: _Optional[int] = ..., never_answered: _Optional[int] = ...) -> None: ...

class ReportSilentRule(_message.Message):
    __slots__ = ["alerts", "alerts_alone", "critical_alerts", "least_pages", "patients", "rule", "ward_id"]
    ALERTS_ALONE_FIELD_NUMBER: _ClassVar[int]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    CRITICAL_ALERTS_FIELD_NUMBER: _ClassVar[int]
    LEAST_PAGES_FIELD_NUMBER: _ClassVar[int]
    PATIENTS_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    alerts: int
    alerts_alone: int
    critical_alerts: int
    least_pages: int
    patients: int
    rule: str
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., rule: _Optional[str] = ..., alerts: _Optional[int] = ..., critical_alerts: _Optional[int] = ..., patients: _Optional[int] = ..., least_pages: _Optional[int] = ..., alerts_alone: _Optional[int] = ...) -> None: ...

class ReportUnansweredAlert(_message.Message):
    __slots__ = ["alert_id", "encounter_id", "paged_at", "patient_id", "rule", "severity", "ward_id"]
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    ENCOUNTER_ID_FIELD_NUMBER: _ClassVar[int]
    PAGED_AT_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    WARD_ID_FIELD_NUMBER: _ClassVar[int]
    alert_id: str
    encounter_id: str
    paged_at: _timestamp_pb2.Timestamp
    patient_id: str
    rule: str
    severity: _alert_pb2.Severity
    ward_id: str
    def __init__(self, ward_id: _Optional[str] = ..., encounter_id: _Optional[str] = ..., patient_id: _Optional[str] = ..., alert_id: _Optional[str] = ..., rule: _Optional[str] = ..., severity: _Optional[_Union[_alert_pb2.Severity, str]] = ..., paged_at: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class AwaitedResponse(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
