-- What the postgres sink asks before it alters a copy. A target made by pg_dump has the source's constraints and types beside its
-- owner's own. Only what the source once had tells them apart, so _seen_definition keeps that.

-- The parts of a table's definition that a shape lacks. The subject is a type's name, or empty for the table itself; the columns of
-- one key share a subject. An id stays the same through a rename, and changes when the part is replaced or the database is restored.
CREATE OR REPLACE FUNCTION rowpost._definitions(c rowpost._capture) RETURNS TABLE (kind text, subject text, id uuid, name text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET quote_all_identifiers = off
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    members constant oid[] := ARRAY(SELECT _members(c.source)::oid);
BEGIN
    RETURN QUERY
    WITH RECURSIVE columns AS (
        SELECT attnum, attname, atttypid, attnotnull, attgenerated FROM pg_attribute WHERE attrelid = c.source AND attnum > 0 AND NOT attisdropped
    ), used (type) AS (
        SELECT atttypid FROM columns WHERE atttypid >= 16384
        UNION
        SELECT inside.type FROM used, LATERAL (SELECT * FROM pg_type WHERE oid = used.type OFFSET 0) t, LATERAL (
            SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
            UNION ALL VALUES (t.typelem), (t.typbasetype)) inside (type)
        WHERE inside.type >= 16384
    ), constraints (oid) AS (
        SELECT oid FROM pg_constraint WHERE conrelid = ANY (members)
        UNION
        SELECT tgconstraint FROM pg_trigger WHERE tgrelid = ANY (members) -- The foreign keys that refer to it
    ), views (oid) AS (
        SELECT unnest(members)
        UNION
        SELECT (SELECT ev_class FROM pg_rewrite WHERE oid = objid AND rulename = '_RETURN') FROM views, LATERAL (
            SELECT objid FROM pg_depend WHERE (refclassid, refobjid, classid) = ('pg_class'::regclass, views.oid, 'pg_rewrite'::regclass) OFFSET 0) d
    ), parts (kind, subject, id, name) AS (
        -- A column may take another's name, so a constraint on other names counts as another constraint.
        SELECT 'constraint', '', concat(k.oid, ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey) ORDER BY 1)), conname::text
        FROM constraints, LATERAL (SELECT * FROM pg_constraint WHERE oid = constraints.oid OFFSET 0) k
        WHERE contype IN ('c', 'f', 'p', 'u', 'x') AND coninhcount = 0 AND conparentid = 0
        UNION ALL
        SELECT 'constraint', '', concat(r.oid, ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey) ORDER BY 1)), relname
        FROM pg_index, LATERAL (SELECT * FROM pg_class WHERE oid = indexrelid OFFSET 0) r WHERE indrelid = ANY (members) AND NOT relispartition
        UNION ALL
        SELECT 'key', md5(c.key_names::text), '', unnest(c.key_names)
        UNION ALL
        SELECT 'not_null', '', attname, attname FROM columns WHERE attnotnull
        UNION ALL
        SELECT 'generated', '', (SELECT oid::text FROM pg_attrdef WHERE adrelid = c.source AND adnum = attnum), attname FROM columns WHERE attgenerated = 's'
        UNION ALL
        SELECT 'partitioned', '', '', '' FROM pg_class WHERE oid = c.source AND relkind = 'p'
        UNION ALL
        SELECT 'partition', '', m::text, '' FROM unnest(members) m WHERE m <> c.source
        UNION ALL
        SELECT 'view', '', oid::regclass::text, oid::regclass::text FROM views WHERE oid <> ALL (members)
        UNION ALL
        SELECT p.kind, format_type(t.oid, NULL), p.id, p.name FROM used, LATERAL (SELECT * FROM pg_type WHERE oid = used.type OFFSET 0) t, LATERAL (
            SELECT 'label', oid::text, enumlabel FROM pg_enum WHERE enumtypid = t.oid
            UNION ALL
            SELECT 'attribute', concat(attrelid, '.', attnum), attname FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped
            UNION ALL
            SELECT 'constraint', oid::text, conname FROM pg_constraint WHERE contypid = t.oid AND contype = 'c'
            UNION ALL
            SELECT 'not_null', t.oid::text, '' WHERE t.typnotnull) p (kind, id, name)
    )
    SELECT p.kind, p.subject COLLATE "default", md5(concat_ws(' ', c.source::oid, '_capture'::regclass::oid, p.id))::uuid, p.name COLLATE "default"
    FROM parts p;
END $$;

CREATE OR REPLACE FUNCTION rowpost._record_definitions() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    INSERT INTO _seen_definition (capture_id, kind, subject, id, name) SELECT NEW.id, * FROM _definitions(NEW) ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

-- Whatever observes a table stores its hash.
CREATE OR REPLACE TRIGGER record_definitions AFTER UPDATE OF catalog_hash ON rowpost._capture
FOR EACH ROW EXECUTE FUNCTION rowpost._record_definitions();

-- The capture that began under this name, while it is active and its table exists.
CREATE OR REPLACE FUNCTION rowpost._captured_as(queue text, first_schema text, first_name text) RETURNS SETOF rowpost._capture
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q _queue := _queue_for(queue, '{worker,operator,admin}');
BEGIN
    RETURN QUERY
    SELECT * FROM _capture
    WHERE table_name = first_name AND schema_name = first_schema AND queue_id = q.id AND active AND EXISTS (SELECT FROM pg_class WHERE oid = source)
    ORDER BY id DESC LIMIT 1;
END $$;

-- Each part that the table was seen to have, with its name today, or NULL if it is gone.
CREATE OR REPLACE FUNCTION rowpost._source_history(queue text, first_schema text, first_name text)
RETURNS TABLE (kind text, subject text, name text, name_today text)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    c _capture := (SELECT s FROM _captured_as(queue, first_schema, first_name) s);
BEGIN
    RETURN QUERY
    SELECT DISTINCT s.kind, s.subject, s.name, d.name FROM _seen_definition s LEFT JOIN _definitions(c) d ON (d.kind, d.id) = (s.kind, s.id)
    WHERE s.capture_id = c.id;
END $$;

-- The columns that the newest shape sends, in order.
--   is_current      the catalog still has it under this name and number
--   took_name       it has just got a name that another sent column had before
--   fields_changed  its type has had other fields
CREATE OR REPLACE FUNCTION rowpost._source_columns(queue text, first_schema text, first_name text)
RETURNS TABLE (schema_name text, table_name text, name text, sql_type text, is_key boolean, is_current boolean, took_name boolean,
    fields_changed boolean)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    c _capture := (SELECT s FROM _captured_as(queue, first_schema, first_name) s);
BEGIN
    RETURN QUERY
    WITH columns AS MATERIALIZED (
        SELECT age, place, shape -> 'key' @> (col -> 'id') AS is_key, (shape ->> 'oid')::oid AS relation, col -> 'id' AS id, col ->> 'name' AS name,
            col ->> 'sql' AS sql_type, (col ->> 'attnum')::smallint AS number, col -> 'type' AS type
        FROM (SELECT shape, row_number() OVER (ORDER BY id DESC) AS age FROM _shape WHERE capture_id = c.id) shapes,
            jsonb_array_elements(shape -> 'columns') WITH ORDINALITY e (col, place)
        WHERE col -> 'captured' = 'true' AND col -> 'virtual' = 'false'
    )
    SELECT nspname::text, relname::text, t.name, t.sql_type, t.is_key,
        t.relation = r.oid AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = r.oid AND attnum = t.number AND attname = t.name),
        (t.id, t.name) NOT IN (SELECT o.id, o.name FROM columns o WHERE o.age = 2)
            AND t.name IN (SELECT o.name FROM columns o GROUP BY 1 HAVING count(DISTINCT o.id) > 1),
        t.id IN (SELECT o.id FROM columns o WHERE o.type @? '$.**.fields' GROUP BY 1 HAVING count(DISTINCT o.type) > 1)
    FROM columns t, pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE t.age = 1 AND r.oid = c.source ORDER BY t.place;
END $$;

-- If a sent column was added with a default that PostgreSQL stored once for all rows, that value's text. It is row data.
CREATE OR REPLACE FUNCTION rowpost._source_default(queue text, first_schema text, first_name text, column_name text) RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN (
        SELECT mode() WITHIN GROUP (ORDER BY array_to_string(attmissingval, '') COLLATE "C")
        FROM _captured_as(queue, first_schema, first_name) c, _members(c.source) m, pg_attribute
        WHERE attrelid = m AND attname = column_name AND atthasmissing
            AND EXISTS (SELECT FROM _source_columns(queue, first_schema, first_name) WHERE name = column_name AND is_current));
END $$;

-- The names of the table's constraints, and of the foreign keys that refer to it, that a right copy may break:
--   - one over a column that isn't sent
--   - a foreign key to a table that is captured with a filter, or that no queue captures or is going to
--   - a foreign key from a table whose copy keeps rows that the source no longer has
CREATE OR REPLACE FUNCTION rowpost._unfit_constraints(queue text, first_schema text, first_name text) RETURNS SETOF text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    c constant _capture := (SELECT s FROM _captured_as(queue, first_schema, first_name) s);
    q constant _queue := (SELECT s FROM _queue s WHERE id = c.queue_id);
    members constant oid[] := ARRAY(SELECT _members(c.source)::oid);
    sent constant text[] := ARRAY(SELECT name FROM _source_columns(queue, first_schema, first_name));
BEGIN
    RETURN QUERY
    WITH unsent AS (
        SELECT attrelid, attnum FROM pg_attribute
        WHERE attrelid = ANY (members) AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attname <> ALL (sent)
    )
    SELECT conname::text FROM unsent JOIN pg_constraint ON conrelid = attrelid AND attnum = ANY (conkey) OR confrelid = attrelid AND attnum = ANY (confkey)
    UNION
    SELECT relname::text FROM unsent JOIN pg_depend ON (refclassid, refobjid, refobjsubid, classid) = ('pg_class'::regclass, attrelid, attnum, 'pg_class'::regclass)
    JOIN pg_class r ON r.oid = objid
    UNION
    SELECT conname::text FROM pg_constraint, LATERAL (SELECT confrelid::regclass || ARRAY(SELECT pg_partition_ancestors(confrelid))) p (parents)
    WHERE conrelid = ANY (members) AND contype = 'f' AND conparentid = 0 AND CASE
        WHEN EXISTS (SELECT FROM _capture WHERE source = ANY (parents) AND active AND filter IS NULL) THEN false
        ELSE NOT EXISTS (SELECT FROM _later_tables(q, NULL) WHERE source = ANY (parents) AND follow) END
    UNION
    SELECT conname::text FROM pg_constraint JOIN _capture child ON child.source = coalesce(pg_partition_root(conrelid), conrelid::regclass)
    WHERE q.repair = 'keep_extra' AND confrelid = ANY (members) AND conparentid = 0 AND child.queue_id = q.id AND child.active AND (
        EXISTS (SELECT FROM _copy_state WHERE capture_id = child.id AND rows_extra > 0)
        OR EXISTS (SELECT id FROM _seen_definition WHERE capture_id = child.id AND kind = 'partition' EXCEPT SELECT id FROM _definitions(child)));
END $$;
