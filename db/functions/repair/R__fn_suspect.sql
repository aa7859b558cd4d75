-- Records why a capture's copy may differ from its source. The scope says how it may differ, and includes those before it:
--   schema      columns have come, gone, or got another name or size, and no value has changed
--   rows        rows may be missing or different
--   extra_rows  the copy may have rows that the source no longer has. Only this scope lets a repair delete.
CREATE OR REPLACE FUNCTION rowpost._suspect(capture_id integer, reason text, scope text DEFAULT 'extra_rows') RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    INSERT INTO _suspicion (capture_id, reason, scope) VALUES (capture_id, reason, scope);
END $$;
