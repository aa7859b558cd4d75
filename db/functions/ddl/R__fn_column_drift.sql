-- The part of _drift that compares two results of _observe_columns. It returns the greatest change of each column that the table has
-- now. changes_fields is whether a row's JSON has other fields than before.
CREATE OR REPLACE FUNCTION rowpost._column_drift(before jsonb, today jsonb, rewritten boolean)
RETURNS TABLE (name text, reason text, scope text, changes_fields boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    members constant oid[] := ARRAY(SELECT _members((today ->> 'oid')::oid));
    text_types constant jsonb := to_jsonb('{text,varchar}'::regtype[]::oid[]);
BEGIN
    RETURN QUERY
    SELECT n.key, format(d.change, n.key), d.scope, d.changes_fields
    FROM jsonb_each(today -> 'columns') n LEFT JOIN jsonb_each(before -> 'columns') o ON o.value -> 'attnum' = n.value -> 'attnum',
        LATERAL (SELECT o.value -> 'type' <> n.value -> 'type', o.value -> 'inside' <> n.value -> 'inside') other (type, inside),
        LATERAL (SELECT * FROM (VALUES
            (1, o.key IS NULL AND (rewritten OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = ANY (members) AND attname = n.key AND atthasmissing)),
                'column %I was added with a default', 'rows', true),
            (2, o.key IS NULL AND before -> 'columns' ? n.key, 'column %I was dropped and added again', 'rows', false),
            (3, o.key IS NULL, 'column %I was added', 'schema', true),
            (4, rewritten AND o.value -> 'version' <> n.value -> 'version', 'column %I was rewritten', 'rows', false),
            (5, other.type AND NOT text_types @> jsonb_build_array(o.value -> 'type', n.value -> 'type')
                OR other.inside AND o.value -> 'fields' IS NULL OR NOT n.value -> 'fields' @> (o.value -> 'fields'), 'column %I was given another type', 'rows', true),
            (6, EXISTS (SELECT FROM _enum_values((n.value ->> 'type')::oid) e WHERE before -> 'labels' ->> e.oid::text <> today -> 'labels' ->> e.oid::text),
                'a value of an enum was renamed', 'rows', false),
            (7, o.key <> n.key, 'column %I was renamed', 'schema', true),
            (8, other.inside, 'column %I was given another type', 'schema', true),
            (9, other.type OR o.value -> 'version' <> n.value -> 'version', 'column %I was altered', 'schema', false),
            (10, EXISTS (SELECT FROM _enum_values((n.value ->> 'type')::oid) e WHERE NOT before -> 'labels' ? e.oid::text),
                'a value was added to an enum', 'schema', false)
        ) changes (place, applies, change, scope, changes_fields) WHERE applies ORDER BY place LIMIT 1) d;
END $$;

-- Whether the copy lacks the values of a column that was added or renamed: they weren't sent, or it has another column's under that name.
CREATE OR REPLACE FUNCTION rowpost._is_new_to_copy(stored rowpost._capture, today jsonb, name text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    number constant jsonb := today -> 'columns' -> name -> 'attnum';
BEGIN
    RETURN EXISTS (SELECT FROM jsonb_each(stored.observed -> 'columns') WHERE value -> 'attnum' = number AND key <> ALL (stored.known_columns))
        OR stored.observed -> 'columns' -> name -> 'attnum' IS DISTINCT FROM number AND EXISTS (
            SELECT FROM _shape, jsonb_array_elements(shape -> 'columns') col
            WHERE capture_id = stored.id AND col ->> 'name' = name AND col -> 'captured' = 'true' AND col -> 'attnum' <> number);
END $$;
