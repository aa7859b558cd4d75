-- Returns the events for a change that the generated trigger doesn't handle itself: the key changed, a column that the capture
-- names is missing, or a nested statement may already have queued a later state of the row. plan is the capture as it was when
-- the trigger function was generated. _generate_capture explains the other parameters.
CREATE OR REPLACE FUNCTION rowpost._unusual_events(
    plan jsonb, relation regclass, old_row rowpost._image, new_row rowpost._image, outdated tid, reborn boolean)
RETURNS TABLE (op "char", key rowpost._image, image rowpost._image, was rowpost._image, hash bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c _capture := jsonb_populate_record(NULL::_capture, plan - 'source');
    names constant text[] := @ coalesce(new_row, old_row);
    successor _image; -- the row that has the old key now
BEGIN
    c.source := (plan ->> 'source')::oid;
    IF c.source <> relation AND c.source NOT IN (SELECT pg_partition_ancestors(relation)) THEN
        c.source := coalesce((SELECT source FROM _capture WHERE id = c.id), relation); -- after a restore
    END IF;
    c := _follow_names(c, names, c.source <> (plan ->> 'source')::oid);
    old_row := old_row & _sent_columns(c, names);
    new_row := new_row & _sent_columns(c, names);

    IF old_row IS NOT NULL AND (new_row IS NULL OR (old_row - new_row) ?| c.key_names) THEN
        successor := CASE WHEN reborn THEN _own_row(c, relation, NULL, old_row, NULL) END;
        IF successor IS NULL OR (old_row - successor) ?| c.key_names THEN
            op := 'd';
            key := old_row & c.key_names;
            image := old_row;
            hash := _hash(c, key);
            RETURN NEXT;
            -- The successor's key is equal but has other text, and its event is already queued. A copy that compares keys as the
            -- source does would lose that row to this delete, so it is sent again.
            IF successor IS NOT NULL THEN
                op := 'c';
                key := successor & c.key_names;
                image := successor;
                RETURN NEXT;
            END IF;
        END IF;
        old_row := NULL;
    END IF;

    image := CASE WHEN outdated IS NULL THEN new_row ELSE _own_row(c, relation, outdated, new_row, new_row) END;
    was := old_row - image;
    IF image IS NOT NULL AND (was IS NULL OR NOT was = '') THEN
        op := CASE WHEN was IS NULL THEN 'c' ELSE 'u' END;
        key := image & c.key_names;
        hash := _hash(c, key);
        RETURN NEXT;
    END IF;
END $$;

-- The current row with this image's key, if this transaction wrote it and it passes the filter. Returns fallback if the table
-- can't be read. It looks by ctid first, because a look-up by key can make a SERIALIZABLE writer fail.
CREATE OR REPLACE FUNCTION rowpost._own_row(
    c rowpost._capture, relation regclass, version tid, image rowpost._image, fallback rowpost._image) RETURNS rowpost._image
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off AS $$
DECLARE
    is_current boolean;
    found_row _image;
BEGIN
    IF version IS NOT NULL THEN
        EXECUTE format('SELECT true FROM %s WHERE new.ctid = $1 AND new.tableoid = $2',
            _table_sql(CASE WHEN has_table_privilege(relation, 'SELECT') THEN relation ELSE c.source END))
            INTO is_current USING version, relation;
        IF is_current THEN
            RETURN image;
        END IF;
    END IF;
    c.filter := (SELECT filter FROM _capture WHERE id = c.id);
    EXECUTE format('SELECT %s FROM %s WHERE %s AND age(new.xmin) <= 0 AND %s', _image_sql(c), _table_sql(c.source),
        _compare_sql(c, '=', ARRAY(SELECT image -> name FROM unnest(c.key_names) name)), _filter_sql(c)) INTO found_row;
    -- An equal key with other text has events of its own.
    RETURN CASE WHEN (found_row & c.key_names) = (image & c.key_names) OR fallback IS NULL THEN found_row END;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR object_not_in_prerequisite_state OR data_exception THEN
    RETURN fallback;
END $$;
