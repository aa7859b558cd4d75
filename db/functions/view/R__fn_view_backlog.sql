-- What operators do with the changes, stale keys and failures of a queue's views, which count as its events.

-- pending is the number of changed rows and stale keys, and oldest is when the first of them was captured.
-- PARALLEL RESTRICTED lets the calling statement count a large backlog with several processes.
CREATE OR REPLACE FUNCTION rowpost._view_counts(queue_id integer, OUT pending bigint, OUT failed bigint, OUT oldest timestamptz)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    SELECT coalesce(sum(n), 0), (SELECT count(*) FROM _view_failure WHERE capture_id IN (SELECT _views_of(queue_id))), min(since)
    INTO pending, failed, oldest FROM _views_of(queue_id) capture, LATERAL (
        SELECT count(*), min(captured_at) FROM _changes_of(capture)
        UNION ALL
        SELECT sum(size), min(captured_at) FROM _stale_of(capture)
    ) waiting (n, since);
END $$;

-- Removes these failures, or all if ids is NULL. With "again", their keys and changed rows are tried again. Returns how many.
CREATE OR REPLACE FUNCTION rowpost._end_view_failures(queue_id integer, ids bigint[], again boolean) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    ended _view_failure[];
BEGIN
    WITH gone AS (
        DELETE FROM _view_failure WHERE capture_id IN (SELECT _views_of(queue_id)) AND (ids IS NULL OR id = ANY (ids)) RETURNING *
    )
    SELECT ARRAY(SELECT gone::_view_failure FROM gone) INTO ended;
    IF again THEN
        INSERT INTO _change_in_part SELECT id, clock_timestamp(), link_id, image, NULL, _lock_view_part(_view_pointer(capture_id))
        FROM unnest(ended) WHERE link_id IS NOT NULL;
        PERFORM _add_stale(c, keys, CASE WHEN backfill_id IS NULL THEN 'u' ELSE 'r' END::"char", false, backfill_id, clock_timestamp())
        FROM (SELECT capture_id, backfill_id, array_agg(key_text) AS keys FROM unnest(ended) WHERE link_id IS NULL GROUP BY 1, 2) failed
        JOIN _capture c ON c.id = failed.capture_id;
    END IF;
    RETURN cardinality(ended);
END $$;

-- Waits for the steps that are running, and deletes these captures' changes, stale keys and failures.
CREATE OR REPLACE FUNCTION rowpost._purge_views(captures integer[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(_view_lock(capture_id, 'steps')) FROM _view WHERE capture_id = ANY (captures) ORDER BY capture_id;
    DELETE FROM _change WHERE link_id IN (SELECT id FROM _link WHERE capture_id = ANY (captures));
    DELETE FROM _stale WHERE capture_id = ANY (captures);
    DELETE FROM _view_failure WHERE capture_id = ANY (captures);
END $$;
