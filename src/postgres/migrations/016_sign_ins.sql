-- Up Migration

INSERT INTO schema_revisions VALUES ('016_sign_ins', '0.2.0');

-- Each row is one browser in which a person is signed in. It is deleted when the sign-in ends.
CREATE TABLE sign_ins (
  id uuid PRIMARY KEY,
  -- This is the SHA-256 of the cookie, which is itself never stored.
  hash text NOT NULL UNIQUE,
  person_id text NOT NULL,
  person_name text NOT NULL,
  -- These are what the provider last said. Each replica turns them into roles by its role map.
  groups text[] NOT NULL,
  wards text[] NOT NULL,
  -- The provider's refresh token is encrypted with a key that is derived from the cookie. NULL: it gave none.
  sealed_token text,
  used_at timestamptz NOT NULL,
  renew_at timestamptz NOT NULL,
  ends_at timestamptz NOT NULL
);

CREATE TRIGGER refuse_older_releases BEFORE INSERT OR UPDATE OR DELETE ON sign_ins EXECUTE FUNCTION refuse_older_releases();

-- These give a person's name as it was then, beside their id. NULL: the actor was not a named person.
ALTER TABLE access_log ADD actor_name text;
ALTER TABLE api_keys ADD created_by_name text;
ALTER TABLE policies ADD created_by_name text;
