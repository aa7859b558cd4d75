-- The options that a later table gets. They come from its namesakes, or else from the names that the queue leaves out elsewhere.

-- The captures that someone has made of a table with this one's name, in the other schemas that one * covers with its own. Those of
-- dropped tables count only if there are no others.
CREATE OR REPLACE FUNCTION rowpost._namesakes(q rowpost._queue, target regclass) RETURNS SETOF rowpost._capture
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT c.* FROM pg_class r JOIN pg_namespace n ON n.oid = r.relnamespace, _capture c
    WHERE r.oid = target AND c.id = ANY (ARRAY(
            SELECT id FROM _capture WHERE table_name = r.relname::text COLLATE "default"
            UNION SELECT id FROM pg_class o JOIN _capture ON source = o.oid::regclass WHERE o.relname = r.relname))
        AND c.queue_id = q.id AND c.schema_name <> nspname::text COLLATE "default" AND NOT c.followed AND NOT _is_view(c)
        AND (c.active OR NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source))
        AND EXISTS (SELECT FROM _captured_schema s WHERE s.queue_id = q.id AND _covers(s, nspname) AND _covers(s, c.schema_name))
    ORDER BY c.active DESC FETCH FIRST ROW WITH TIES;
END $$;

-- Whether a capture has other options than capture_schema would give it.
CREATE OR REPLACE FUNCTION rowpost._has_options(c rowpost._capture) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN _leaves_out(c) OR c.active AND c.key IS NOT NULL AND _sorted(c.key) IS DISTINCT FROM _sorted(_key_argument(c.source));
END $$;

-- The namesake whose options a table gets, or NULL. It raises an error if the namesakes disagree, or the table lacks one of its columns.
CREATE OR REPLACE FUNCTION rowpost._namesake_with_options(q rowpost._queue, target regclass) RETURNS rowpost._capture
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    c constant _capture := (SELECT n FROM _namesakes(q, target) n WHERE _has_options(n) ORDER BY id LIMIT 1);
    flaw text;
BEGIN
    IF c.id IS NULL THEN
        RETURN NULL;
    END IF;
    flaw := coalesce(
        (SELECT format('%s and %s are captured with different options', _source_name(c), _source_name(n)) FROM _namesakes(q, target) n
            WHERE (_sorted(n.columns), _sorted(n.except_columns), n.send_new_columns, n.filter_sql, _sorted(n.key_names))
                IS DISTINCT FROM (_sorted(c.columns), _sorted(c.except_columns), c.send_new_columns, c.filter_sql, _sorted(c.key_names)) LIMIT 1),
        (SELECT format('it lacks the column %I, which the options of %s name', name, _source_name(c))
            FROM unnest(_without(c.columns || c.except_columns || c.key_names || _filter_columns(c.filter_sql), _column_names(target))) name
            WHERE c.observed -> 'columns' ? name LIMIT 1));
    IF flaw IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = flaw, HINT = 'Capture and backfill it with the options that it needs.';
    END IF;
    RETURN c;
END $$;

-- The names that someone has left out of a table of this queue, with except_columns or columns.
CREATE OR REPLACE FUNCTION rowpost._excluded_names(q rowpost._queue) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN _sorted(ARRAY(
        SELECT unnest(coalesce(except_columns, _without(ARRAY(SELECT jsonb_object_keys(observed -> 'columns')), known_columns)))
        FROM _capture WHERE queue_id = q.id AND NOT followed AND coalesce(except_columns, columns) IS NOT NULL));
END $$;

-- After a change of c, gives the excluded names to the tables that workers have captured before. What those send already stays.
CREATE OR REPLACE FUNCTION rowpost._share_excluded_names(c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    names text[];
    capture integer;
BEGIN
    IF c.followed OR coalesce(c.except_columns, c.columns) IS NULL OR NOT EXISTS (SELECT FROM _capture WHERE queue_id = c.queue_id AND followed) THEN
        RETURN;
    END IF;
    names := (SELECT _excluded_names(q) FROM _queue q WHERE id = c.queue_id);
    FOR capture IN
        UPDATE _capture SET except_columns = _sorted(except_columns || _without(names, known_columns)),
            send_new_columns = send_new_columns OR except_columns IS NULL, catalog_hash = NULL
        WHERE queue_id = c.queue_id AND active AND followed AND NOT names <@ (known_columns || except_columns) RETURNING id
    LOOP
        PERFORM _refresh_capture(capture);
    END LOOP;
END $$;
