-- Closes a job. Its causes stay unless the caller deletes them, so another job then takes its place. A job that did nothing leaves
-- no row, and each capture keeps its last ten.
CREATE OR REPLACE FUNCTION rowpost._stop_repair(r rowpost._repair, end_state text DEFAULT 'cancelled') RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    UPDATE _repair SET state = end_state, finished_at = clock_timestamp(), last_error = NULL WHERE id = r.id AND state IN ('running', 'waiting');
    DELETE FROM _repair WHERE FOUND AND id = r.id AND rows_repaired + rows_withheld = 0 AND (kind <> 'repair' OR phase IN ('alter', 'await_earlier'));
    DELETE FROM _repair_key WHERE repair_id = r.id;
    DELETE FROM _repair WHERE id IN (SELECT id FROM _repair WHERE capture_id = r.capture_id ORDER BY id DESC OFFSET 10);
END $$;

-- Records the result of a comparison of all rows. problems reports both counts, but no extra rows of a queue that keeps them.
CREATE OR REPLACE FUNCTION rowpost._record_comparison(c rowpost._capture, extra bigint, different bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    any_stuck boolean; -- A check leaves out the keys of such events, since problems has them already.
BEGIN
    EXECUTE format($sql$SELECT EXISTS (SELECT FROM _parked_%s WHERE capture_id = $1 AND status IN ('failed', 'retrying'))$sql$, c.queue_id)
        INTO any_stuck USING c.id;
    any_stuck := any_stuck OR EXISTS (SELECT FROM _view_failure WHERE capture_id = c.id);
    UPDATE _copy_state SET checked_at = clock_timestamp(), needs_recheck = false, rows_extra = extra, rows_different = different,
        verified_at = CASE WHEN different = 0 AND NOT any_stuck AND (extra = 0 OR (SELECT repair FROM _queue WHERE id = c.queue_id) = 'keep_extra')
            THEN clock_timestamp() ELSE verified_at END
    WHERE capture_id = c.id;
    IF extra = 0 THEN
        UPDATE _copy_state SET rows_before = NULL, unlisted_extra = false WHERE capture_id = c.id;
        DELETE FROM _unexplained_key WHERE capture_id = c.id;
    END IF;
END $$;

-- Ends a job that has been through all its phases.
CREATE OR REPLACE FUNCTION rowpost._end_repair(c rowpost._capture, r rowpost._repair) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    read_both_sides constant boolean := r.rows_in_copy IS NOT NULL;
    -- Only a check confirms that a row is extra.
    nothing_to_confirm constant boolean := r.rows_repaired = 0 AND (r.kind <> 'repair' OR r.rows_extra = 0);
    -- Rows that two rechecks in a row had to repair are reported, and not repaired over and over.
    gives_up constant boolean := r.kind = 'recheck'
        AND (SELECT kind = 'recheck' FROM _repair WHERE capture_id = c.id AND id < r.id ORDER BY id DESC LIMIT 1);
BEGIN
    IF r.state = 'waiting' THEN
        -- The source may get its rows back, as a staging table does when it is filled. So the job counts again, slowly.
        PERFORM _begin_phase(r, 'find_extra');
        UPDATE _repair SET paced = true, next_step_at = clock_timestamp() + '10 s', rows_different = 0 WHERE id = r.id;
        RETURN;
    END IF;

    IF read_both_sides AND nothing_to_confirm OR gives_up THEN
        PERFORM _record_comparison(c, r.rows_extra, r.rows_different);
    ELSE
        UPDATE _copy_state SET checked_at = clock_timestamp(), needs_recheck = r.kind <> 'refresh',
            rows_different = CASE r.kind WHEN 'repair' THEN 0 ELSE rows_different END,
            rows_extra = CASE WHEN read_both_sides THEN least(rows_extra, r.rows_extra) ELSE rows_extra END
        WHERE capture_id = c.id;
    END IF;
    DELETE FROM _suspicion WHERE id = ANY (r.suspicions) AND (r.kind = 'repair' OR r.rows_extra + r.rows_different = 0);
    PERFORM _stop_repair(r, 'done');
END $$;
