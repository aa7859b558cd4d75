-- History switches to an empty segment after each quarter of keep_processed. A segment is truncated once all its events are older
-- than keep_processed.
CREATE OR REPLACE FUNCTION rowpost._expire_history(q rowpost._queue) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    expired regclass;
    next_slot smallint;
BEGIN
    next_slot := (SELECT min(slot) FROM _segments(q, 'history') WHERE bytes = 0 AND NOT is_current);
    IF next_slot IS NOT NULL AND EXISTS (
        SELECT FROM _segments(q, 'history') WHERE is_current AND bytes > 0 AND turned_at <= now() - q.keep_processed / 4) THEN
        UPDATE _queue SET history_slot = next_slot WHERE id = q.id;
        UPDATE _segment SET turned_at = clock_timestamp()
        WHERE queue_id = q.id AND kind = 'history' AND slot IN (next_slot, q.history_slot);
        RETURN true;
    END IF;
    FOR expired IN
        SELECT relation FROM _segments(q, 'history') WHERE NOT is_current AND bytes > 0 AND turned_at <= now() - q.keep_processed
    LOOP
        -- Even a waiting lock request would fail a parallel pg_dump, which takes its locks with NOWAIT.
        CONTINUE WHEN EXISTS (SELECT FROM _blockers(ARRAY[expired]));
        EXECUTE format('TRUNCATE %s', expired);
        RETURN true;
    END LOOP;
    RETURN false;
END $$;
