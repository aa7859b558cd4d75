-- Generates the trigger function that turns a row change into a pending event. Each {name} in the template is replaced by
-- the code of that name, which is listed below the template. docs/ARCHITECTURE.md shows the result.
-- For the usual change, follow INSERT and then the last ELSIF: it takes the key, hashes it and inserts the event.
--
-- The capture's options are constants in the function, so even a writer with an old snapshot uses the current ones. Columns
-- appear only as strings, so no ALTER TABLE can break it.
--
-- An image is a row as hstore. "# row" makes one, "image & names" keeps some columns, "old - new" keeps the old values
-- that differ, and "?&" and "?|" test for all or any of some columns.
--
-- The rest is for rare cases, which go to _unusual_events: the key has changed, a column was renamed, or a nested statement
-- has run. An AFTER trigger fires when its statement ends. By then a nested statement (in a user's trigger or function) may
-- have changed the same key again and queued its event first. Two transaction-local settings show when that is possible:
--   rowpost.rewritten_N  is on once the transaction has changed a row version that it wrote itself.
--   rowpost.born_N       is the number of the last command that inserted a key, or changed one, and has queued that event.
-- NEW.xmax = '0' means that nothing has changed or locked the new row since. age(OLD.xmin) > 0 means that an older
-- transaction wrote the old row.
CREATE OR REPLACE FUNCTION rowpost._generate_capture(c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    template constant text := $body$
DECLARE
    op "char";
    key _image;
    image _image;  -- the new row, or the deleted one
    was _image;    -- an update's old values, where they differ
    context text;
    hash bigint;
    event_id bigint;
    slot bigint;
    usual boolean; -- the change makes at most one event, from OLD and NEW alone
    outdated tid;  -- NEW's ctid, if a nested statement may have changed the row again
    reborn boolean; -- a nested statement may have given OLD's key to a row again
    ignored text;
BEGIN
    IF {operation} = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD){keep_captured_columns}) - image;
        usual := {names_are_current} AND NOT was ?| {key_columns} AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := {names_are_current} AND NOT was ?| {key_columns}
                AND NOT {row_may_have_changed};
            ignored := {record_rewrite};
        END IF;
    ELSIF {operation} = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := {names_are_current}
            AND NOT {row_may_have_changed};
    ELSIF {operation} = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := {names_are_current} AND NOT {key_may_be_reused};
        ignored := {record_rewrite};
    ELSE
        PERFORM _capture_truncate({capture_id}, TG_RELID);
        RETURN NULL;
    END IF;{note_new_partition}

    IF NOT usual THEN
        IF op <> 'd' THEN
            outdated := CASE WHEN {row_may_have_changed} THEN NEW.ctid END;
        END IF;
        IF op <> 'c' THEN
            reborn := {key_may_be_reused};
        END IF;
        FOR op, key, image, was, hash IN
            SELECT * FROM _unusual_events({capture_as_json}, TG_RELID,
                CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END, outdated, reborn)
        LOOP
            {insert_event_in_loop}
            IF op = 'c' AND TG_OP <> 'DELETE' THEN
                {record_new_key_in_loop}
            END IF;
        END LOOP;
    ELSIF was IS NULL OR NOT was = '' THEN -- An update that changes no captured column makes no event.{drop_other_columns}
        key := image & {key_columns};
        hash := {hash_of_key};
        {insert_event}
        IF op = 'c' THEN
            {record_new_key}
        END IF;
    END IF;
    RETURN NULL;
END$body$;
    q constant _queue := (SELECT s FROM _queue s WHERE id = c.queue_id);
    rewritten constant text := quote_literal('rowpost.rewritten_' || c.id);
    born constant text := quote_literal('rowpost.born_' || c.id);
    last_born constant text := format('nullif(current_setting(%s, true), '''')::bigint', born);
    -- NEW.cmin is no longer a command's number once the transaction has changed the row again. If OLD doesn't tell the
    -- number either, the highest is used, so that every later delete checks for a row with its key.
    record_new_key constant text := format($code$ignored := set_config(%s, greatest(%s,
    CASE WHEN NEW.xmax = '0' THEN NEW.cmin WHEN age(OLD.xmin) > 0 THEN OLD.cmax ELSE '4294967295' END::text::bigint)::text, true);
IF current_setting('transaction_isolation') = 'serializable' THEN
    ignored := _remember_key(hash, TG_RELID, NEW.ctid);
END IF;$code$, born, last_born);
    body constant text := _fill(CASE WHEN _has_key(c) THEN template ELSE _template_without_key() END, jsonb_build_object(
        'capture_id', c.id,
        'capture_as_json', quote_literal(
            to_jsonb(c) - '{catalog_hash,constraints,filter_sql}'::text[]
                || jsonb_build_object('source', c.source::oid, 'filter', NULL, 'observed', c.observed - 'members' - 'labels')),
        -- With a filter, the trigger's argument makes an update that enters it an INSERT, and one that leaves it a DELETE.
        'operation', CASE WHEN c.filter IS NULL THEN 'TG_OP' ELSE 'coalesce(TG_ARGV[0], TG_OP)' END,
        'note_new_partition', _note_new_partition_sql(c, c.source, 4),
        'key_columns', format('%L::text[]', c.key_names),
        -- False if a column that this function names was renamed or dropped after it was generated.
        'names_are_current', format('image ?& %L::text[]', c.key_names) || _same_names_sql(c),
        'keep_captured_columns', _pick_sql(c),
        'drop_other_columns', coalesce(E'\n        image := image' || nullif(_pick_sql(c), '') || ';', ''),
        'hash_of_key', _hash_sql(c, 'image'),
        'insert_event', _insert_sql(q, c.id, 8),
        'insert_event_in_loop', _insert_sql(q, c.id, 12),
        'record_rewrite', format('CASE WHEN age(OLD.xmin) <= 0 THEN set_config(%s, ''on'', true) END', rewritten),
        'row_may_have_changed', format('(NEW.xmax <> ''0'' AND current_setting(%s, true) IS NOT DISTINCT FROM ''on'')', rewritten),
        'record_new_key', replace(record_new_key, E'\n', E'\n' || repeat(' ', 12)),
        'record_new_key_in_loop', replace(record_new_key, E'\n', E'\n' || repeat(' ', 16)),
        -- cmax is the command that removed OLD, but only if another transaction wrote OLD.
        'key_may_be_reused', format('coalesce(%s
                > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false)', last_born)));
BEGIN
    IF _is_view(c) THEN
        PERFORM _generate_view_capture(c);
    ELSE
        PERFORM _create_trigger_function(c, body, ARRAY[c.source]);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION rowpost._create_trigger_function(c rowpost._capture, body text, tables regclass[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format($ddl$
        CREATE OR REPLACE FUNCTION rowpost._capture_%1$s() RETURNS trigger
        LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp
        SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
        SET bytea_output = 'hex' SET lc_monetary = 'C' AS %2$L;
        -- A role that may attach this function to a table can forge events. The table's owner needs it to add partitions.
        REVOKE ALL ON FUNCTION _capture_%1$s FROM PUBLIC;
        GRANT EXECUTE ON FUNCTION _capture_%1$s TO %3$s
        $ddl$, c.id, body, (SELECT concat_ws(', ', _owner(), string_agg(DISTINCT relowner::regrole::text, ', ')) FROM pg_class WHERE oid = ANY (tables)));
END $$;

-- Replaces each {name} in a template with the part of that name. Braces inside a part are left alone.
CREATE OR REPLACE FUNCTION rowpost._fill(template text, parts jsonb) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT string_agg(CASE WHEN n % 2 = 1 THEN piece ELSE coalesce(parts ->> piece, '{' || piece || '}') END, '' ORDER BY n)
    FROM regexp_split_to_table(template, '[{}]') WITH ORDINALITY pieces (piece, n)
$$;
