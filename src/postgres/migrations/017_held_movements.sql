-- Up Migration

INSERT INTO schema_revisions VALUES ('017_held_movements', '0.2.0');

-- Each row is a movement that was acknowledged while its patient's record was locked. It is deleted once applied.
CREATE TABLE held_movements (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- These are the numbers of its patient and visits. Movements that share one are applied in order of id.
  numbers text[] NOT NULL,
  -- A replica began to apply it at this time. NULL: none is at work on it.
  claimed_at timestamptz,
  held json NOT NULL
);

CREATE TRIGGER refuse_older_releases BEFORE INSERT OR UPDATE OR DELETE ON held_movements EXECUTE FUNCTION refuse_older_releases();
