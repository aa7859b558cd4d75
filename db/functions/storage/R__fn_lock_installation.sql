-- Serializes changes to the set of queues and grants. It is an update, so that a caller whose snapshot has missed such
-- a change gets a serialization error and doesn't generate objects from stale rows.
CREATE OR REPLACE FUNCTION rowpost._lock_installation() RETURNS void
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    UPDATE _installation SET version = version WHERE only_row
$$;
