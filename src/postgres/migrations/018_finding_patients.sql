-- Up Migration

INSERT INTO schema_revisions VALUES ('018_finding_patients', '0.2.0');

-- This is copied from the record, for the search. Release 0.1.0 kept no names, so there is nothing to fill in.
ALTER TABLE encounters ADD patient_name text;

CREATE INDEX past_encounters_by_discharge ON encounters (discharged_at) WHERE NOT on_board;

-- The list of wards takes one entry for each ward from these. An action names a ward that a patient has since left.
CREATE INDEX past_encounters_by_ward ON encounters (ward_id) WHERE NOT on_board;
CREATE INDEX actions_by_ward ON actions (ward_id) WHERE ward_id IS NOT NULL;
