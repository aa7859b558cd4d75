-- For workers: the results of the steps that _repair_step has handed out. R__fn_extra_rows.sql has that of find_extra.

-- Locks the job and counts the step. It returns no job if another worker has saved this step, or the job has ended.
CREATE OR REPLACE FUNCTION rowpost._take_step(repair bigint, given_step bigint, OUT r rowpost._repair)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _capture_to_load(capture_id) FROM _repair WHERE id = repair;
    UPDATE _repair SET step = step + 1, next_step_at = clock_timestamp(), failures = 0, last_error = NULL
    WHERE id = repair AND step = given_step AND state IN ('running', 'waiting') RETURNING * INTO r;
END $$;

-- What a row's JSON depends on besides its values: the names and types of the columns that are sent.
CREATE OR REPLACE FUNCTION rowpost._row_format(shape_id integer) RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT jsonb_object_agg(col ->> 'name', jsonb_build_array(col -> 'id', replace(col ->> 'type', '"varchar"', '"text"')))
    FROM _shape, jsonb_array_elements(shape -> 'columns') col WHERE id = shape_id AND col -> 'captured' = 'true'
$$;

-- rows_follow is the sink's word that its rows have followed the columns that were added, dropped or renamed.
CREATE OR REPLACE FUNCTION rowpost._save_alter(repair bigint, step bigint, rows_follow boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' AS $$
DECLARE
    r constant _repair := _take_step(repair, step);
    c constant _capture := (SELECT s FROM _capture s WHERE id = r.capture_id);
    q constant _queue := (SELECT s FROM _queue s WHERE id = c.queue_id);
    before constant integer := (SELECT shape_id FROM _copy_state WHERE capture_id = c.id);
    today constant integer := (SELECT max(id) FROM _shape WHERE capture_id = c.id);
BEGIN
    IF r.id IS NULL THEN
        RETURN;
    ELSIF EXISTS (SELECT FROM _suspicion WHERE capture_id = c.id AND scope = 'schema' AND id <> ALL (r.suspicions)) THEN
        -- The sink may have seen the table before that change.
        PERFORM _start_repair(q, c);
        RETURN;
    END IF;
    UPDATE _copy_state SET shape_id = today WHERE capture_id = c.id;
    IF r.scope <> 'schema' THEN
        PERFORM _begin_phase(r, 'await_earlier');
        RETURN;
    ELSIF rows_follow OR _row_format(before) = _row_format(today) THEN
        DELETE FROM _suspicion WHERE id = ANY (r.suspicions);
    ELSE
        UPDATE _suspicion SET scope = 'rows' WHERE id = ANY (r.suspicions);
    END IF;
    PERFORM _stop_repair(r), _start_repair(q, c);
END $$;

-- Moves the phase "compare" on to "last", which is NULL at the table's end. A check goes at full speed while it finds rows to repair.
CREATE OR REPLACE FUNCTION rowpost._advance_compare(r rowpost._repair, last text[], read bigint, next_rows integer, different bigint, repaired bigint,
    skipped jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    INSERT INTO _repair_key (repair_id, op, digest, key) SELECT r.id, 'r', _key_digest(key), key
    FROM jsonb_array_elements(skipped) key ON CONFLICT DO NOTHING;
    UPDATE _repair SET position = last, rows_read = rows_read + read, range_rows = next_rows, rows_different = rows_different + different,
        most_differed = different > read / 2, rows_repaired = rows_repaired + repaired,
        paced = CASE kind WHEN 'check' THEN repaired = 0 ELSE paced END
    WHERE id = r.id;
    IF last IS NULL THEN
        PERFORM _begin_phase(r, 'resend');
    END IF;
END $$;

-- A step of "compare" that found the rows with these keys to be missing or different.
CREATE OR REPLACE FUNCTION rowpost._save_differences(repair bigint, step bigint, last text[], read bigint, next_rows integer, keys jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' AS $$
DECLARE
    r constant _repair := _take_step(repair, step);
    sent bigint := 0;
    skipped jsonb;
BEGIN
    IF r.id IS NULL THEN
        RETURN;
    ELSIF keys <> '[]' AND (SELECT q.repair <> 'off' FROM _capture c JOIN _queue q ON q.id = c.queue_id WHERE c.id = r.capture_id) THEN
        SELECT * INTO sent, skipped FROM _repair_send(r.capture_id, keys);
    END IF;
    PERFORM _advance_compare(r, last, read, next_rows, jsonb_array_length(keys), sent, skipped);
END $$;

-- A step of "compare" that wrote a range straight to the copy, as R__fn_load.sql describes. The lanes are still locked. It left out
-- the keys that have undelivered events, and such an event may be from before the cause. So those rows are queued.
CREATE OR REPLACE FUNCTION rowpost._save_overwrite(repair bigint, step bigint, after text[], last text[], read bigint, next_rows integer, changed bigint)
RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET lock_timeout = '200ms' SET jit = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET array_nulls = on SET standard_conforming_strings = on AS $$
DECLARE
    r constant _repair := _take_step(repair, step);
    c constant _capture := (SELECT s FROM _capture s WHERE id = r.capture_id);
    sent bigint := 0;
    skipped jsonb;
BEGIN
    IF r.id IS NULL THEN
        RETURN false;
    ELSIF _has_undelivered(c) THEN
        PERFORM _lock_unchanged(c);
        SELECT * INTO sent, skipped FROM _queue_rows(c, format('FROM %s WHERE %s AND %s AND %s', _table_sql(c.source), _range_sql(c, after, last),
            _filter_sql(c), _load_excludes_sql(c, '{}')), NULL, NULL);
    END IF;
    PERFORM _advance_compare(r, last, read, next_rows, changed + sent, changed + sent, skipped);
    RETURN true;
END $$;

-- Gives a step back. With an error, the next try comes after a delay that doubles, and has a smaller range.
CREATE OR REPLACE FUNCTION rowpost._fail_repair_step(repair bigint, step bigint, error text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    before constant _repair := (SELECT s FROM _repair s WHERE id = repair);
    r constant _repair := _take_step(repair, step);
BEGIN
    IF error IS NULL THEN
        UPDATE _repair SET failures = before.failures, last_error = before.last_error WHERE id = r.id;
    ELSE
        UPDATE _repair SET failures = before.failures + 1, last_error = left(error, 1000), range_rows = greatest(1, range_rows / 4),
            next_step_at = clock_timestamp() + least(2 ^ least(before.failures, 10), 60) * interval '1 s'
        WHERE id = r.id;
    END IF;
END $$;

-- Counts the time that a paced step has had the source working. The next one comes 80 times as long after, less some of the time
-- in which there was none. With the polls between steps, that keeps checks under 2% of a core.
CREATE OR REPLACE FUNCTION rowpost._spend_check_time(queue text, spent interval) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _queue_for(queue, '{worker}');
    UPDATE _check_pace SET next_step_at = least(greatest(next_step_at, clock_timestamp() - interval '10 s') + 80 * spent, clock_timestamp() + '1 h');
END $$;
