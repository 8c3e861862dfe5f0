-- Up Migration

INSERT INTO schema_revisions VALUES ('015_recipients', '0.2.0');

ALTER TABLE alert_history
  -- These three are set only on a page. The two arrays are in step.
  ADD COLUMN recipient_ids text[],
  ADD COLUMN recipient_names text[],
  ADD COLUMN no_responder text,
  ADD COLUMN actor_name text,
  -- This paging system answered on the actor's behalf.
  ADD COLUMN via text;

CREATE OR REPLACE VIEW report_pages AS
SELECT h.alert_id, h.version, h.encounter_id, e.patient_id, h.ward_id, h.rule, h.at AS paged_at, h.severity, h.level, h.reason,
  h.recipient_ids, h.recipient_names, h.no_responder,
  (SELECT min(at) FROM deliveries d
   WHERE d.encounter_id = h.encounter_id AND d.alert_id = h.alert_id AND d.version = h.version
     AND outcome = 'delivered') AS delivered_at
FROM alert_history h LEFT JOIN encounters e ON e.id = h.encounter_id WHERE h.paged;
