-- Up Migration

INSERT INTO schema_revisions VALUES ('019_entered_by', '0.2.0');

-- These are NULL for a monitor's median, and in every row from before. Adding them rewrites no table.
ALTER TABLE observations
  -- The person's stable id, or the credential's name, as the service authenticated it.
  ADD entered_by text,
  ADD entered_by_name text;

CREATE OR REPLACE VIEW report_observations AS
SELECT o.encounter_id || '/' || o.ordinal AS observation_id, o.encounter_id, e.patient_id,
  coalesce(
    (SELECT CASE WHEN p.until_at >= o.observed_at THEN p.ward_id END FROM set_periods p
     WHERE p.encounter_id = o.encounter_id AND p.from_at <= o.observed_at ORDER BY p.from_at DESC, p.ordinal DESC LIMIT 1),
    e.ward_id) AS ward_id,
  o.observed_at, o.received_at, o.code, o.value, o.unit, o.text, o.absent_reason, o.source, o.origin, o.replaces,
  o.retracted IS NOT NULL AS retracted, o.entered_by, o.entered_by_name
FROM observations o LEFT JOIN encounters e ON e.id = o.encounter_id;
