-- For a trigger: its capture with the names that the columns have now. plan is the capture as it was when the trigger function was generated.
CREATE OR REPLACE FUNCTION rowpost._capture_now(plan jsonb, relation regclass, names text[]) RETURNS rowpost._capture
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    c _capture := jsonb_populate_record(NULL::_capture, plan - 'source');
BEGIN
    c.source := (plan ->> 'source')::oid;
    IF c.source <> relation AND c.source NOT IN (SELECT pg_partition_ancestors(relation)) THEN
        -- A restore has changed the OIDs. The captured table is the one whose row trigger isn't inherited.
        c.source := coalesce((
            SELECT min(tgrelid) FROM pg_partition_ancestors(relation) ancestor JOIN pg_trigger ON tgrelid = ancestor
            WHERE tgfoid = to_regproc('_capture_' || c.id) AND tgtype & 1 = 1 AND tgparentid = 0), relation);
    END IF;
    RETURN _follow_names(c, names, c.source <> (plan ->> 'source')::oid);
END $$;

-- Returns the events for a change that the generated trigger doesn't handle itself: the key changed, a column that the capture
-- names is missing, or a nested statement may already have queued a later state of the row. _generate_capture explains the parameters.
CREATE OR REPLACE FUNCTION rowpost._unusual_events(
    plan jsonb, relation regclass, old_row rowpost._image, new_row rowpost._image, outdated tid, reborn boolean)
RETURNS TABLE (op "char", key rowpost._image, image rowpost._image, was rowpost._image, hash bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    names constant text[] := @ coalesce(new_row, old_row);
    c constant _capture := _capture_now(plan, relation, names);
    successor _image; -- the row that has the old key now
BEGIN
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
