-- Records DDL on a captured table: marks the copy for repair if rows changed without events, stores the new names and types, and
-- generates the trigger function again.
CREATE OR REPLACE FUNCTION rowpost._refresh_capture(capture_id integer) RETURNS rowpost._capture
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    stored _capture := (SELECT s FROM _capture s WHERE id = capture_id);
    c _capture := _followed(stored);
BEGIN
    IF c IS NOT DISTINCT FROM stored THEN
        RETURN c;
    END IF;
    PERFORM FROM _queue WHERE id = c.queue_id FOR NO KEY UPDATE;
    SELECT * INTO stored FROM _capture WHERE id = capture_id FOR NO KEY UPDATE;
    c := _followed(stored);
    IF c IS NOT DISTINCT FROM stored OR NOT stored.active THEN
        RETURN stored;
    END IF;

    PERFORM _suspect(c.id, reason, scope) FROM (SELECT DISTINCT * FROM _drift(stored, c)) changes;
    PERFORM _leave_out(c.queue_id, member::oid, 'detached') FROM jsonb_object_keys(stored.observed -> 'members') member
    WHERE NOT c.observed -> 'members' ? member AND c.observed -> 'epoch' = stored.observed -> 'epoch' AND NOT _is_view(c);
    IF ARRAY(SELECT c.observed -> 'columns' -> name -> fact FROM unnest(c.key_names) name, unnest('{type,coll}'::text[]) fact)
        <> ARRAY(SELECT stored.observed -> 'columns' -> name -> fact FROM unnest(stored.key_names) name, unnest('{type,coll}'::text[]) fact)
    THEN
        PERFORM _restart_backfills(c.id); -- The keys may sort differently now.
    ELSIF NOT _has_key(c) AND (c.observed -> 'epoch', jsonb_path_query_array(c.observed, '$.members.*.file'))
        <> (stored.observed -> 'epoch', jsonb_path_query_array(stored.observed, '$.members.*.file')) THEN
        PERFORM _restart_backfills(c.id); -- The rows may have other places now.
    END IF;
    UPDATE _capture
    SET (columns, except_columns, key, known_columns, unlisted_columns, key_names, key_lost, observed, catalog_hash, constraints,
            filter_sql, intact)
        = (c.columns, c.except_columns, c.key, c.known_columns, c.unlisted_columns, c.key_names, c.key_lost, c.observed, c.catalog_hash,
            c.constraints, _saved_filter_sql(c), _is_intact(c))
    WHERE id = c.id;
    PERFORM _record_shape(c);
    IF NOT _has_key(c) AND c.known_columns <> stored.known_columns THEN
        PERFORM _suspect(c.id, 'its columns changed while events waited, and it has no key') WHERE _has_undelivered(c);
    END IF;
    PERFORM _generate_capture(c);
    PERFORM _share_excluded_names(c);
    RETURN c;
END $$;

-- For workers and verify.
CREATE OR REPLACE FUNCTION rowpost._refresh(queue text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker,operator,admin}');
BEGIN
    IF NOT current_setting('transaction_read_only')::boolean THEN
        INSERT INTO _since_crash DEFAULT VALUES ON CONFLICT DO NOTHING;
    END IF;
    -- Followed tables come last, so that they know the names that the same migration has excluded.
    PERFORM _refresh_capture(id) FROM (
        SELECT id, catalog_hash FROM _capture WHERE queue_id = q.id AND active
        EXCEPT
        SELECT * FROM _catalog_hashes(ARRAY(SELECT id FROM _capture WHERE queue_id = q.id AND active))
    ) changed JOIN _capture USING (id) ORDER BY followed, id;
END $$;
