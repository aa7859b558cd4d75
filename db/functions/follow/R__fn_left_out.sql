-- What following must not send. _left_out has the tables that stay out of a queue, and why:
--
--   excepted    it is in except_tables
--   uncaptured  someone has uncaptured it
--   replaced    another table has taken its place
--   detached    it was a partition of a table that is captured or left out
--
-- For the first two it also has each name that the table was seen with, so that they stay out when renamed or created again.
-- A further row with the reason admitted lets one of those be sent while it is a partition: see R__fn_held_partitions.sql.

CREATE OR REPLACE FUNCTION rowpost._leave_out(queue integer, target regclass, why text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    INSERT INTO _left_out (queue_id, reason, relation, schema_name, table_name)
    SELECT queue, why, entry.* FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace, LATERAL (
        SELECT target, NULL, NULL
        UNION ALL
        SELECT NULL, nspname::text, relname::text WHERE why IN ('excepted', 'uncaptured') AND NOT EXISTS (
            SELECT FROM _capture c WHERE c.queue_id = queue AND active
                AND c.table_name = relname::text COLLATE "default" AND c.schema_name = nspname::text COLLATE "default")
    ) entry (relation, schema_name, table_name)
    WHERE r.oid = target AND relkind IN ('r', 'p') ON CONFLICT DO NOTHING;
END $$;

-- The tables that are left out now. A name in except_tables doesn't count once someone has captured that table by itself.
CREATE OR REPLACE FUNCTION rowpost._left_out_tables(q rowpost._queue) RETURNS TABLE (source regclass, why text)
LANGUAGE plpgsql STABLE ROWS 5 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT r.oid::regclass, listed.reason FROM (
        SELECT coalesce(relation, _named(schema_name, table_name)), reason FROM _left_out WHERE queue_id = q.id AND reason <> 'admitted'
        UNION
        SELECT _named(nspname, name), 'excepted' FROM _captured_schema s, unnest(s.except_tables) name, pg_namespace
        WHERE s.queue_id = q.id AND _covers(s, nspname)
            AND NOT EXISTS (
                SELECT FROM _capture c WHERE c.queue_id = q.id AND c.table_name = name AND c.schema_name = nspname::text COLLATE "default"
                    AND (c.active OR _leaves_out(c) AND NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source)))
    ) listed (relation, reason) JOIN pg_class r ON r.oid = relation
    WHERE relkind IN ('r', 'p') AND NOT (listed.reason = 'detached' AND relispartition) AND NOT _is_captured(q, r.oid);
END $$;

-- Saves the present names and partitions of the tables that are left out, and forgets the tables that were dropped.
CREATE OR REPLACE FUNCTION rowpost._update_left_out(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    DELETE FROM _left_out WHERE queue_id = q.id AND relation IS NOT NULL
        AND NOT EXISTS (SELECT FROM pg_class WHERE oid = relation AND (relispartition OR reason <> 'admitted'));
    PERFORM _leave_out(q.id, source, why) FROM _left_out_tables(q) WHERE why IN ('excepted', 'uncaptured');
    PERFORM _leave_out(q.id, member, 'detached') FROM (
        SELECT m FROM _left_out_tables(q), _members(source) m WHERE m <> source EXCEPT SELECT relation FROM _left_out WHERE queue_id = q.id
    ) partitions (member);
END $$;

-- Whether someone has given a capture options that leave out columns or rows.
CREATE OR REPLACE FUNCTION rowpost._leaves_out(c rowpost._capture) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN NOT (c).followed AND pg_catalog.num_nonnulls((c).columns, (c).except_columns, (c).filter) > 0;

-- The columns that tell a table from others: all but its key and its timestamps, if it has more. types is as in _observe_columns.
CREATE OR REPLACE FUNCTION rowpost._distinctive_columns(types jsonb, key text[]) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN (
        SELECT coalesce(array_agg(name) FILTER (WHERE name <> ALL (coalesce(key, '{}'))
            AND (facts ->> 'type')::oid NOT IN ('timestamp'::regtype, 'timestamptz'::regtype)), array_agg(name))
        FROM jsonb_each(types) columns (name, facts));
END $$;

-- The name of a table that the queue doesn't send whole, and that this one looks like a copy of, as orders_new does of orders. It has
-- more than half of the other's columns, and at least half of the distinctive ones. Besides it has the other's name within its own, or a
-- distinctive column that is left out there, or all of at least three distinctive columns, or just the other's columns if those are at
-- least three. Schemas that one * covers have the same tables, and those aren't copies.
CREATE OR REPLACE FUNCTION rowpost._original_of(q rowpost._queue, target regclass) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    present constant text[] := _column_names(target);
    own record;
    original text;
BEGIN
    SELECT nspname::text COLLATE "default" AS schema_name, concat('_', relname, '_', rtrim(relname, '0123456789'), '_') COLLATE "default" AS words
    INTO own FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE r.oid = target;
    SELECT min(o.schema_name || '.' || o.table_name) INTO original FROM (
        SELECT source, schema_name, table_name, observed -> 'columns', key_names, known_columns FROM _capture c WHERE queue_id = q.id AND _leaves_out(c)
        UNION ALL
        SELECT source, nspname::text COLLATE "default", relname::text COLLATE "default",
            (SELECT jsonb_object_agg(attname, jsonb_build_object('type', atttypid)) FROM pg_attribute WHERE attrelid = r.oid AND attnum > 0 AND NOT attisdropped),
            (SELECT k.names FROM _unique_keys(source) k WHERE is_primary), _column_names(source)
        FROM _left_out_tables(q) JOIN pg_class r ON r.oid = source JOIN pg_namespace n ON n.oid = relnamespace WHERE why IN ('excepted', 'uncaptured')
    ) o (source, schema_name, table_name, types, key, not_hidden), LATERAL (SELECT ARRAY(SELECT jsonb_object_keys(types))) seen (names),
        _distinctive_columns(types, o.key) distinctive
    WHERE o.source IS DISTINCT FROM target AND 2 * cardinality(_without(names, present)) < cardinality(names)
        AND 2 * cardinality(_without(distinctive, present)) <= cardinality(distinctive)
        AND (strpos(own.words, '_' || o.table_name || '_') > 0 OR _without(distinctive, not_hidden) && present
            OR distinctive <@ present AND cardinality(distinctive) >= 3 OR names <@ present AND names @> present AND cardinality(names) >= 3
            OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = target AND inhparent = o.source))
        AND (o.schema_name = own.schema_name OR NOT EXISTS (
            SELECT FROM _captured_schema s WHERE s.queue_id = q.id AND _covers(s, o.schema_name) AND _covers(s, own.schema_name)));
    RETURN CASE WHEN original IS NULL OR EXISTS (SELECT FROM _namesakes(q, target) WHERE active) THEN NULL ELSE original END;
END $$;
