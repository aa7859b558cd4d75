-- A capture with no key has no key_names, and its events have an empty key. The whole row stands for the key, and equal rows count: a
-- 'c' adds one and a 'd' removes one. An update is a 'd' and a 'c'. R__fn_whole_table.sql has how such a copy is loaded and repaired.

CREATE OR REPLACE FUNCTION rowpost._has_key(c rowpost._capture) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN pg_catalog.cardinality((c).key_names) OPERATOR(pg_catalog.>) 0;

-- Refuses a table with no key, if the queue's last worker had a sink that needs one, or if it has none of the columns to send.
CREATE OR REPLACE FUNCTION rowpost._check_without_key(q rowpost._queue, source regclass, key text[], sent text[]) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF _choose_key(source, key) <> '{}' THEN
        RETURN;
    ELSIF q.sink_needs_key THEN
        RAISE invalid_table_definition USING MESSAGE = format('table %s has no key, and the sink of queue %L needs one', source, q.name),
            HINT = 'Add a primary key that is not deferrable.';
    ELSIF NOT sent && _column_names(source) THEN
        RAISE invalid_table_definition USING MESSAGE = format('table %s has no key, and no column to capture', source), HINT = 'Capture at least one.';
    END IF;
END $$;

-- Whether capture_schema leaves a partitioned table with no key to its partitions, because one has a key or has been decided on.
CREATE OR REPLACE FUNCTION rowpost._is_left_to_partitions(q rowpost._queue, relation regclass) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN _choose_key(relation, NULL) = '{}' AND EXISTS (
        SELECT FROM _members(relation) m
        WHERE m <> relation AND (_choose_key(m, NULL) <> '{}' OR _is_captured(q, m) OR m IN (SELECT source FROM _left_out_tables(q))));
END $$;

-- The template of the trigger, for _generate_capture. A nested statement may queue a row's 'd' before its 'c', which leaves the count right.
-- An update that changes no value has its events too, because it moves the row, and a backfill goes by the rows' places.
CREATE OR REPLACE FUNCTION rowpost._template_without_key() RETURNS text
LANGUAGE sql IMMUTABLE
RETURN $body$
DECLARE
    op "char";
    key constant _image := '';
    image _image;
    was _image;
    context text;
    hash bigint;
    event_id bigint;
    slot bigint;
    removed _image;
    added _image;
    names text[];
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM _capture_truncate({capture_id}, TG_RELID);
        RETURN NULL;
    END IF;{note_new_partition}
    IF {operation} <> 'INSERT' THEN
        removed := # OLD;
    END IF;
    IF {operation} <> 'DELETE' THEN
        added := # NEW;
    END IF;

    image := coalesce(added, removed);
    IF {names_are_current} THEN
        removed := removed{keep_captured_columns};
        added := added{keep_captured_columns};
    ELSE
        names := _sent_columns(_capture_now({capture_as_json}, TG_RELID, @ image), @ image);
        removed := removed & names;
        added := added & names;
    END IF;

    FOREACH op IN ARRAY '{d,c}'::"char"[] LOOP
        image := CASE op WHEN 'd' THEN removed ELSE added END;
        IF image IS NOT NULL THEN
            hash := {hash_of_key};
            {insert_event_in_loop}
        END IF;
    END LOOP;
    RETURN NULL;
END$body$;

-- A 'd' whose row a copy has refused has nothing to delete there. This moves each such pair of parked events to history. The caller
-- has locked their lanes.
CREATE OR REPLACE FUNCTION rowpost._cancel_refused_rows(queue_id integer, hashes bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    ids bigint[];
BEGIN
    EXECUTE format($sql$
        SELECT ARRAY(
            SELECT unnest(array_agg(id)) FROM (
                SELECT id, key_hash, row_number() OVER (PARTITION BY key_hash, op = 'd' ORDER BY id) AS n FROM _parked_%s
                WHERE key_hash = ANY ($1) AND key = '' AND NOT replayed AND (op = 'd' OR status = 'failed')
            ) numbered GROUP BY key_hash, n HAVING count(*) = 2)
        $sql$, queue_id) INTO ids USING hashes;
    PERFORM _end_parked(queue_id, '''s''', 'id = ANY ($1)', ids) WHERE ids <> '{}';
END $$;

-- For a sink that remembers which events it has applied: those of these that are still to be delivered.
CREATE OR REPLACE FUNCTION rowpost._undelivered_among(queue text, ids bigint[]) RETURNS bigint[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_hashjoin = on SET enable_nestloop = off SET jit = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker,operator,admin}');
BEGIN
    EXECUTE format($sql$
        SELECT ARRAY(
            SELECT id FROM (
                SELECT id FROM _pending_%1$s WHERE lane = ANY ($2) AND id BETWEEN $3 AND $4
                UNION ALL
                SELECT id FROM _parked_%1$s WHERE id BETWEEN $3 AND $4 AND NOT replayed
            ) undelivered WHERE id IN (SELECT unnest($1)))
        $sql$, q.id) INTO ids
    USING ids, ARRAY(SELECT generate_series(0, q.lanes - 1)::smallint), (SELECT min(id) FROM unnest(ids) id), (SELECT max(id) FROM unnest(ids) id);
    RETURN ids;
END $$;
