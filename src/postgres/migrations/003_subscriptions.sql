-- Up Migration

-- Who is connected to each replica. A replica writes its row again and again, so losing the table
-- costs nothing, and it is kept out of the write-ahead log.
CREATE UNLOGGED TABLE replicas (
  id uuid PRIMARY KEY,
  -- By the database's clock, so that replicas' clocks need not agree.
  alive_until timestamptz NOT NULL,
  -- A Scope for each kind of subscriber that is receiving alerts.
  scopes json NOT NULL,
  -- The streams that have a subscription's name, whether receiving or standing by.
  workers uuid[] NOT NULL
);

CREATE TABLE subscriptions (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text COLLATE "C" NOT NULL UNIQUE,
  owner text NOT NULL,
  -- NULL is no restriction.
  ward_ids text[],
  encounter_ids text[],
  critical_only boolean NOT NULL,
  -- The lease. It holds for as long as a replica that is alive lists this worker.
  worker uuid,
  -- Where in the event log its last snapshot was taken.
  snapshot_seq bigint,
  -- The confirmed cursor.
  seq bigint,
  stamp bigint,
  confirmed_at timestamptz
);

-- Notifications that a named subscription confirmed. Like the audit trail, they are always kept.
CREATE TABLE deliveries (
  id bigint GENERATED ALWAYS AS IDENTITY,
  at timestamptz NOT NULL,
  encounter_id text COLLATE "C" NOT NULL,
  subscription text NOT NULL,
  alert_id text NOT NULL,
  version integer NOT NULL,
  rule text NOT NULL,
  PRIMARY KEY (encounter_id, id)
);
