-- Generates the one trigger function of all tables beneath a view. A row trigger's argument is its link's id. As for a table,
-- columns appear only as strings, so no ALTER TABLE can break it. It lists the columns to ignore, and not those to watch, so
-- that a renamed or a new column counts as used.
CREATE OR REPLACE FUNCTION rowpost._generate_view_capture(c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    branch constant text := $body$
    ELSIF TG_ARGV[0] = '{link}' THEN{note_new_partition}
        IF TG_OP = 'UPDATE' THEN
            image := # NEW;
            was := (# OLD) - image;
            IF was - {ignored} = '' THEN
                RETURN NULL;
            END IF;
            was := image || was;
        ELSE
            image := CASE TG_OP WHEN 'INSERT' THEN # NEW ELSE # OLD END;
        END IF;
        IF NOT image ?& {columns} THEN
            image := _with_former_names(image, {table}, {numbers});
            was := _with_former_names(was, {table}, {numbers});
        END IF;
        image := image & {columns};
        was := was & {columns};
        INSERT INTO _change_in_part
        VALUES (_next_event_id(), clock_timestamp(), {link}, image, CASE WHEN NOT was = image THEN was END, _lock_view_part('rowpost._view_pointer_{capture}'));$body$;
    branches constant text := (
        SELECT string_agg(_fill(branch, jsonb_build_object('capture', c.id, 'link', id, 'columns', format('%L::text[]', columns),
            'note_new_partition', _note_new_partition_sql(c, base_table, 8),
            'table', base_table::oid, 'numbers', quote_nullable(c.observed -> 'view' -> 'numbers' -> id::text),
            'ignored', format('%L::text[]', ARRAY(SELECT jsonb_array_elements_text(c.observed -> 'view' -> 'ignored' -> id::text))))), '' ORDER BY id)
        FROM _link WHERE capture_id = c.id);
BEGIN
    PERFORM _create_trigger_function(c, format($body$
DECLARE
    image _image;
    was _image;
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM _capture_truncate_for_view(%s, TG_RELID);%s
    END IF;
    RETURN NULL;
END$body$, c.id, branches), ARRAY(SELECT _descendants(base_table) FROM _link WHERE capture_id = c.id));
END $$;

-- Adds each renamed column to an image under its former name, so that no change is lost until the link has the new one.
CREATE OR REPLACE FUNCTION rowpost._with_former_names(image rowpost._image, relation oid, numbers jsonb) RETURNS rowpost._image
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT image || _image_of(coalesce(array_agg(key), '{}'),
        coalesce(array_agg(image -> (pg_identify_object_as_address('pg_class'::regclass, relation, value::integer)).object_names[3]), '{}'))
    FROM jsonb_each_text(numbers) WHERE NOT image ?& ARRAY[key]
$$;

-- Adds each renamed column to a link's waiting changes under its new name, before the link gets that name. Writers are locked out.
CREATE OR REPLACE FUNCTION rowpost._rename_changes(link integer, numbers jsonb) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    UPDATE _change SET
        image = image || _image_of(new_names, ARRAY(SELECT image -> name FROM unnest(old_names) name)),
        was = was || _image_of(new_names, ARRAY(SELECT was -> name FROM unnest(old_names) name))
    FROM (
        SELECT array_agg(key), array_agg(attname::text) FROM _link l, jsonb_each_text(numbers), pg_attribute
        WHERE l.id = link AND attrelid = base_table AND attnum = value::integer AND attname <> key
    ) renamed (old_names, new_names) WHERE link_id = link AND old_names IS NOT NULL
$$;

-- Runs before a TRUNCATE of a table or partition beneath a view, and queues its rows as changed. Each partition that has a
-- trigger queues its own rows. If this fails, the TRUNCATE goes on and the copy is marked as needing repair.
CREATE OR REPLACE FUNCTION rowpost._capture_truncate_for_view(capture integer, relation regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off AS $$
DECLARE
    c constant _capture := (SELECT s FROM _capture s WHERE id = capture);
    leaves constant oid[] := ARRAY(
        SELECT oid FROM _members(relation) m JOIN pg_class ON oid = m WHERE relkind = 'r' AND (m = relation OR NOT _sees_truncate(c, m)));
    l _link;
BEGIN
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM _suspect(capture, 'a TRUNCATE under REPEATABLE READ or SERIALIZABLE may have removed rows that it didn''t see');
    END IF;
    FOR l IN
        SELECT * FROM _link
        WHERE capture_id = capture AND leaves <> '{}' AND (base_table = relation OR base_table IN (SELECT pg_partition_ancestors(relation))
            OR (SELECT NOT relispartition FROM pg_class WHERE oid = relation) AND relation IN (SELECT _descendants(base_table)))
    LOOP
        EXECUTE format($sql$
            INSERT INTO _change_in_part SELECT _next_event_id(), clock_timestamp(), $1, image, NULL, $6
            FROM (SELECT DISTINCT %s & $2 FROM %s new WHERE new.tableoid = ANY ($3)) truncated (image)
            $sql$, CASE WHEN l.columns <@ _column_names(relation) THEN '(# new.*)' ELSE '_with_former_names(# new.*, $4, $5)' END,
            CASE WHEN has_table_privilege(relation, 'SELECT') THEN relation ELSE l.base_table END)
            USING l.id, l.columns, leaves, l.base_table, c.observed -> 'view' -> 'numbers' -> l.id::text, _lock_view_part(_view_pointer(capture));
    END LOOP;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR object_not_in_prerequisite_state OR data_exception OR feature_not_supported THEN
    PERFORM _suspect(capture, 'a TRUNCATE could not be captured: '
        || CASE WHEN SQLSTATE LIKE '22%' THEN 'a virtual column raised an error' ELSE SQLERRM END);
END $$;
