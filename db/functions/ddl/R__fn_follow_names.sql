-- The name of the column with this number. It is read from the catalog cache, which is current even under an old snapshot.
CREATE OR REPLACE FUNCTION rowpost._column_name(relation regclass, number integer) RETURNS text
LANGUAGE sql STABLE
RETURN (pg_catalog.pg_identify_object_as_address('pg_catalog.pg_class'::regclass, relation, number)).object_names[3];

-- The current name of each of these columns. A name that the table still has is kept. Any other is looked up by column number. A
-- restore renumbers the columns without the dropped ones, so after a restore the column's position is used.
CREATE OR REPLACE FUNCTION rowpost._names_now(c rowpost._capture, names text[], present text[], restored boolean) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    seen constant jsonb := c.observed -> 'columns';
    candidate text;
BEGIN
    FOR place IN 1..cardinality(names) LOOP
        CONTINUE WHEN names[place] = ANY (present) OR NOT seen ? names[place];
        candidate := _column_name(c.source, (seen -> names[place] ->> CASE WHEN restored THEN 'place' ELSE 'attnum' END)::integer);
        IF candidate = ANY (present) AND NOT (restored AND seen ? candidate) THEN
            names[place] := candidate;
        END IF;
    END LOOP;
    RETURN names;
END $$;

-- The current names of the very columns that had these names, without those that were dropped. Unlike _names_now, it doesn't take
-- a column for another because it has the other's name.
CREATE OR REPLACE FUNCTION rowpost._same_columns(c rowpost._capture, names text[], present text[], restored boolean) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    seen constant jsonb := c.observed -> 'columns';
BEGIN
    -- A restore numbers the columns by position. That fails if it has fewer than were seen, or has put inherited ones first.
    IF restored AND (_column_name(c.source, (SELECT count(*) FROM jsonb_object_keys(seen))::integer) IS NULL
        OR EXISTS (SELECT FROM pg_inherits JOIN pg_class r ON r.oid = inhrelid WHERE inhrelid = c.source AND NOT relispartition)) THEN
        names := _names_now(c, names, present, restored);
    ELSE
        names := ARRAY(
            SELECT _column_name(c.source, (seen -> name ->> CASE WHEN restored THEN 'place' ELSE 'attnum' END)::integer) FROM unnest(names) name);
    END IF;
    RETURN ARRAY(SELECT name FROM unnest(names) name WHERE name = ANY (present));
END $$;

CREATE OR REPLACE FUNCTION rowpost._follow_names(c rowpost._capture, present text[], restored boolean) RETURNS rowpost._capture
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    excluded text[];
BEGIN
    c.key_names := _names_now(c, c.key_names, present, restored);
    c.key := _names_now(c, c.key, present, restored);
    IF c.columns IS NOT NULL THEN
        c.columns := _names_now(c, c.columns, present, restored);
        c.unlisted_columns := _same_columns(c, c.unlisted_columns, present, restored);
    ELSIF c.except_columns IS NOT NULL THEN
        -- If an excluded column has given its name to another, both are excluded.
        excluded := _names_now(c, c.except_columns, present, restored);
        c.except_columns := excluded || _without(_same_columns(c, c.except_columns, present, restored), excluded);
        c.known_columns := _same_columns(c, c.known_columns, present, restored);
    END IF;
    RETURN c;
END $$;
