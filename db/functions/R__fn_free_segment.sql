-- Truncates one old segment that has no event left, or drops a stand-in that is no longer needed.
CREATE OR REPLACE FUNCTION rowpost._free_segment(q rowpost._queue) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET lock_timeout = '1500ms' AS $$
DECLARE
    old record;
    has_events constant text := 'SELECT true FROM ONLY %s ORDER BY lane DESC, id DESC LIMIT 1';
    in_use boolean;
    patience_ms bigint;
BEGIN
    FOR old IN
        SELECT * FROM _segments(q, 'pending')
        WHERE NOT is_current AND (bytes > 0 OR slot > 3 AND turned_at < now() - interval '5 minutes') ORDER BY bytes DESC
    LOOP
        -- Dead rows slow claims down, so the more there are, the longer the janitor must wait for one.
        patience_ms := least(2000 + old.bytes / 50000, 20000);
        PERFORM set_config('lock_timeout', (patience_ms * 3 / 4)::text, true);
        CONTINUE WHEN EXISTS (SELECT FROM _blockers(ARRAY[old.relation], patience_ms));
        EXECUTE format(has_events, old.relation) INTO in_use;
        CONTINUE WHEN in_use;
        IF old.bytes = 0 THEN
            PERFORM FROM _queue WHERE id = q.id FOR NO KEY UPDATE NOWAIT;
        END IF;
        -- This waits for the claims that are open, and new ones wait behind it.
        EXECUTE format('LOCK TABLE %s', old.relation);
        EXECUTE format(has_events, old.relation) INTO in_use;
        IF in_use THEN
            RETURN false;
        ELSIF old.bytes > 0 THEN
            EXECUTE format('TRUNCATE %s', old.relation);
        ELSE
            -- No writer is on its way here: the pointer left minutes ago.
            DELETE FROM _segment WHERE queue_id = q.id AND kind = 'pending' AND slot = old.slot;
            PERFORM _generate_writers(q);
            EXECUTE format('DROP TABLE %s', old.relation);
        END IF;
        RETURN true;
    END LOOP;
    RETURN false;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;
