-- Up Migration

-- Rows are never deleted: that a key has ever existed is what makes credentials necessary.
CREATE TABLE api_keys (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  name text NOT NULL,
  hash text NOT NULL UNIQUE,
  roles text[] NOT NULL,
  -- NULL: every ward.
  wards text[] CHECK (cardinality(wards) > 0),
  created_by text NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  expires_at timestamptz,
  revoked_at timestamptz
);
CREATE UNIQUE INDEX api_keys_live_name ON api_keys (name) WHERE revoked_at IS NULL;

CREATE TABLE access_log (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  kind text NOT NULL,
  actor text NOT NULL,
  credential text NOT NULL,
  subject text NOT NULL,
  method text NOT NULL,
  first_at timestamptz NOT NULL DEFAULT now(),
  last_at timestamptz NOT NULL DEFAULT now(),
  count integer NOT NULL DEFAULT 1
);
CREATE INDEX access_log_by_time ON access_log (first_at, id);
CREATE INDEX access_log_by_subject ON access_log (subject, first_at);
CREATE INDEX access_log_by_actor ON access_log (actor, first_at);
