-- Up Migration

INSERT INTO schema_revisions VALUES ('013_destinations', '0.2.0');

ALTER TABLE deliveries
  ADD COLUMN outcome text NOT NULL DEFAULT 'delivered' CHECK (outcome IN ('delivered', 'refused')),
  -- This is NULL for a subscription of the API. It is the fallback's name if a fallback took the page.
  ADD COLUMN destination text,
  -- This says why the page was refused.
  ADD COLUMN cause text;
