-- Up Migration

-- Identifiers use the "C" collation, which compares bytes and does not change with the C library.

CREATE TABLE encounters (
  id text COLLATE "C" PRIMARY KEY,
  -- Names the commit that last changed the encounter. A commit takes effect only if the stamp that
  -- it expected is still here, and a cached state is used only if it carries this one.
  stamp bigint NOT NULL,
  expected_stamp bigint,
  -- No later than the encounter's next timer. It is a column because a table of timers would
  -- deadlock with ingest.
  due_at timestamptz,
  policy_revision integer NOT NULL,
  patient_id text COLLATE "C",
  ward_id text COLLATE "C" NOT NULL,
  -- Admitted, or discharged with an alert still open.
  on_board boolean NOT NULL,
  -- An EncounterRecord. The four columns above are copied from it, to be indexed.
  record json NOT NULL
) WITH (fillfactor = 50); -- Room on each page lets most updates skip the indexes.
CREATE INDEX encounters_by_due_at ON encounters (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX encounters_by_policy ON encounters (policy_revision) WHERE on_board;
CREATE INDEX encounters_by_patient ON encounters (patient_id) WHERE patient_id IS NOT NULL;
CREATE INDEX encounters_by_ward ON encounters (ward_id) WHERE on_board;

CREATE TABLE bed_stays (
  encounter_id text COLLATE "C" NOT NULL,
  ordinal integer NOT NULL,
  ward_id text COLLATE "C" NOT NULL,
  bed text COLLATE "C" NOT NULL,
  from_at timestamptz NOT NULL,
  -- Exclusive; infinity while the patient is there.
  until_at timestamptz NOT NULL,
  PRIMARY KEY (encounter_id, ordinal)
);
CREATE INDEX bed_stays_by_bed ON bed_stays (ward_id, bed, until_at);

-- Rows are never deleted. Repeats are found by the decision, under the encounter's stamp, so one
-- index is enough for observations with no sender's id.
CREATE TABLE observations (
  observed_at timestamptz NOT NULL,
  received_at timestamptz NOT NULL,
  -- In the unit beside it, as it was sent. NULL for an absence.
  value double precision,
  -- Its number among the encounter's observations, and the number of the command that stored it.
  ordinal integer NOT NULL,
  step integer NOT NULL,
  time_assumed boolean NOT NULL,
  encounter_id text COLLATE "C" NOT NULL,
  code text NOT NULL,
  unit text NOT NULL,
  source text COLLATE "C" NOT NULL,
  -- sent, bed, median or amendment.
  origin text NOT NULL,
  text text,
  absent_reason text,
  sender_id text COLLATE "C",
  replaces text,
  -- Who retracted it, when and why.
  retracted json,
  PRIMARY KEY (encounter_id, observed_at, ordinal)
);
CREATE UNIQUE INDEX observations_by_sender_id ON observations (source, sender_id)
  WHERE sender_id IS NOT NULL AND replaces IS NULL;

-- A row is at most a minute of one signal.
CREATE TABLE samples (
  starts_at timestamptz NOT NULL,
  ends_at timestamptz NOT NULL,
  received_at timestamptz NOT NULL,
  period_ms double precision NOT NULL,
  step integer NOT NULL,
  via_bed boolean NOT NULL,
  -- The patient had left the bed, and the samples were handed on.
  withdrawn boolean NOT NULL DEFAULT false,
  encounter_id text COLLATE "C" NOT NULL,
  code text NOT NULL,
  unit text NOT NULL,
  source text COLLATE "C" NOT NULL,
  -- See packed-samples.ts.
  packed bytea NOT NULL
) PARTITION BY RANGE (ends_at);
CREATE INDEX samples_by_encounter ON samples (encounter_id, ends_at);

-- Attaching a table, unlike creating it as a partition, does not block writes to the others.
CREATE FUNCTION make_samples_partition(day date) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  name text := 'samples_' || to_char(day, 'YYYYMMDD');
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('wardwatch samples partitions'));
  IF EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = name) THEN
    RETURN;
  END IF;
  EXECUTE format('CREATE TABLE %I (LIKE samples INCLUDING DEFAULTS)', name);
  EXECUTE format('ALTER TABLE samples ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
    name, day::timestamp AT TIME ZONE 'UTC', (day + 1)::timestamp AT TIME ZONE 'UTC');
END $$;

-- Dropping locks the whole table for an instant. It gives up rather than make ingest queue behind a reader.
CREATE FUNCTION drop_samples_before(day date) RETURNS void LANGUAGE plpgsql SET lock_timeout = '200ms' AS $$
DECLARE
  name text;
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('wardwatch samples partitions'));
  FOR name IN
    SELECT relname FROM pg_inherits JOIN pg_class ON oid = inhrelid
    WHERE inhparent = 'samples'::regclass AND relname < 'samples_' || to_char(day, 'YYYYMMDD')
  LOOP
    EXECUTE format('DROP TABLE %I', name);
  END LOOP;
END $$;

CREATE TABLE alerts (
  id text COLLATE "C" PRIMARY KEY,
  encounter_id text COLLATE "C" NOT NULL,
  ordinal integer NOT NULL,
  ward_id text COLLATE "C" NOT NULL,
  rule text NOT NULL,
  open boolean NOT NULL,
  raised_at timestamptz NOT NULL,
  -- An Alert. The other columns are copied from it.
  alert json NOT NULL
) WITH (fillfactor = 70, toast_tuple_target = 8160);
CREATE INDEX alerts_by_encounter ON alerts (encounter_id, ordinal);
CREATE INDEX alerts_by_time ON alerts (raised_at, id);
CREATE INDEX open_alerts_by_time ON alerts (raised_at, id) WHERE open;

-- The audit trail of commands.
CREATE TABLE actions (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  encounter_id text COLLATE "C" NOT NULL,
  step integer NOT NULL,
  at timestamptz NOT NULL,
  policy_revision integer NOT NULL,
  command json NOT NULL
);
CREATE INDEX actions_by_encounter ON actions (encounter_id, step);

-- Numbered without gaps, in commit order.
CREATE TABLE events (
  seq bigint PRIMARY KEY,
  stamp bigint NOT NULL,
  at timestamptz NOT NULL,
  -- alert, scores, move or board.
  type text NOT NULL,
  encounter_id text COLLATE "C",
  event json NOT NULL
) WITH (toast_tuple_target = 8160); -- Most events are about 2 kB, and compressing each would slow every commit.
CREATE INDEX events_by_encounter ON events (encounter_id, seq) WHERE encounter_id IS NOT NULL;

-- A commit with events locks this one row last and holds it to the end, which is what puts the
-- numbers in commit order. A sequence would leave gaps, and hand out numbers out of order.
CREATE TABLE log_head (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  seq bigint NOT NULL,
  stamp bigint NOT NULL,
  previous_stamp bigint NOT NULL DEFAULT 0,
  -- Cursors before this one have expired.
  oldest_seq bigint NOT NULL DEFAULT 0
);

-- The first entry is empty. Its stamp keeps another database's first cursor from being taken for this one's.
INSERT INTO log_head (seq, stamp) VALUES (0, 1 + floor(random() * 2 ^ 47));
INSERT INTO events SELECT 0, stamp, now(), 'board', NULL, '{"type":"board","at":0,"encounterIds":[]}' FROM log_head;

-- Rows are never changed.
CREATE TABLE policies (
  revision integer PRIMARY KEY,
  digest text NOT NULL,
  yaml text NOT NULL,
  created_at timestamptz NOT NULL,
  created_by text NOT NULL,
  reason text NOT NULL
);

-- Items that wait for an admission, or are on their way to the encounter named.
CREATE TABLE held_items (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  held_at timestamptz NOT NULL,
  first_at timestamptz NOT NULL,
  last_at timestamptz NOT NULL,
  encounter_id text COLLATE "C",
  patient_id text COLLATE "C",
  ward_id text COLLATE "C",
  bed text COLLATE "C",
  item json NOT NULL
);
CREATE INDEX held_items_by_bed ON held_items (ward_id, bed) WHERE bed IS NOT NULL;
CREATE INDEX held_items_by_patient ON held_items (patient_id) WHERE patient_id IS NOT NULL;
CREATE INDEX held_items_on_their_way ON held_items (id) WHERE encounter_id IS NOT NULL;

CREATE TABLE rejected_items (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  received_at timestamptz NOT NULL,
  source text COLLATE "C" NOT NULL,
  rejection json NOT NULL,
  item text NOT NULL
);
CREATE INDEX rejected_items_by_source ON rejected_items (source, id);
