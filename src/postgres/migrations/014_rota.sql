-- Up Migration

INSERT INTO schema_revisions VALUES ('014_rota', '0.2.0');

-- Each change to any ward's rota takes the next revision. If two are planned from one revision, the key lets only one through.
CREATE TABLE rota_changes (
  revision integer PRIMARY KEY,
  -- This is random, so that a replica can tell a revision from one that a restore has removed.
  stamp bigint NOT NULL,
  at timestamptz NOT NULL,
  actor text NOT NULL,
  actor_name text,
  reason text NOT NULL
);
CREATE INDEX rota_changes_by_time ON rota_changes (at);

-- The other tables here are written only by statements that also write this one.
CREATE TRIGGER refuse_older_releases BEFORE INSERT OR UPDATE OR DELETE ON rota_changes EXECUTE FUNCTION refuse_older_releases();

-- A row is one version of a shift, and is never deleted.
CREATE TABLE shifts (
  id text COLLATE "C" NOT NULL,
  -- These are revisions in rota_changes, which says who made them and when.
  entered_in integer NOT NULL,
  removed_in integer,
  -- '*' is every ward.
  ward_id text COLLATE "C" NOT NULL,
  -- NULL is the whole ward.
  beds text[],
  -- 0 is the nurse, 1 the nurse in charge, 2 the doctor and 3 rapid response.
  level integer NOT NULL,
  person_id text COLLATE "C" NOT NULL,
  name text NOT NULL,
  contact text,
  from_at timestamptz NOT NULL,
  until_at timestamptz NOT NULL,
  is_shared boolean NOT NULL,
  -- entered, taken or handed-over.
  origin text NOT NULL,
  source text NOT NULL,
  -- A hand-over takes the place of the shift with this id, either for its own time or for all the rest of that shift.
  relieves text COLLATE "C",
  is_for_rest boolean,
  PRIMARY KEY (id, entered_in)
);
CREATE INDEX shifts_by_end ON shifts (until_at);
CREATE INDEX shifts_by_ward ON shifts (ward_id, until_at);

-- These are the levels at which a ward expects someone. They outlast its shifts, so that a rota that runs out is a gap.
CREATE TABLE staffed_levels (
  ward_id text COLLATE "C" NOT NULL,
  level integer NOT NULL,
  is_shared boolean NOT NULL,
  entered_in integer NOT NULL,
  removed_in integer,
  from_at timestamptz NOT NULL,
  PRIMARY KEY (entered_in, ward_id, level, is_shared)
);

-- This has each ward's last change. An encounter with an open alert that was decided before it is due for a tick.
CREATE TABLE rota_wards (
  ward_id text COLLATE "C" PRIMARY KEY,
  revision integer NOT NULL
);

ALTER TABLE encounters ADD rota_revision integer;
