-- Up Migration

INSERT INTO schema_revisions VALUES ('013_destinations', '0.2.0');

ALTER TABLE deliveries
  ADD COLUMN outcome text NOT NULL DEFAULT 'delivered' CHECK (outcome IN ('delivered', 'refused')),
  -- This is NULL for a subscription of the API. It is the fallback's name if a fallback took the page.
  ADD COLUMN destination text,
  -- This says why the page was refused.
  ADD COLUMN cause text;

-- A DestinationReport for each destination in the replica's file.
ALTER TABLE replicas ADD COLUMN destinations json NOT NULL DEFAULT '[]';

-- What each receiver has had of each alert. It is saved with the cursor of a destination's subscription, so that
-- a replica which takes over repeats little, and can close at the receiver all that was opened there.
CREATE TABLE destination_alerts (
  subscription_id bigint NOT NULL REFERENCES subscriptions ON DELETE CASCADE,
  -- This is the subscription's own destination, or one of its fallbacks.
  destination text COLLATE "C" NOT NULL,
  alert_id text COLLATE "C" NOT NULL,
  -- A hash of the destination's settings, which changes with its address.
  settings text NOT NULL,
  told boolean NOT NULL,
  refused boolean NOT NULL,
  paged_versions integer[] NOT NULL,
  settled_page integer NOT NULL,
  settled_version integer NOT NULL,
  -- The row goes once no takeover can read this entry of the log again.
  closed_seq bigint,
  PRIMARY KEY (subscription_id, destination, alert_id)
);

CREATE TRIGGER refuse_older_releases BEFORE INSERT OR UPDATE OR DELETE ON destination_alerts EXECUTE FUNCTION refuse_older_releases();
