-- The current name of each of these columns. A name that the table still has is kept. Any other is looked up by column number in
-- the catalog cache, which is current even under an old snapshot. A restore renumbers the columns without the dropped ones, so
-- after a restore the column's position is used.
CREATE OR REPLACE FUNCTION rowpost._names_now(c rowpost._capture, names text[], present text[], restored boolean) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    seen constant jsonb := c.observed -> 'columns';
    candidate text;
BEGIN
    FOR place IN 1..cardinality(names) LOOP
        CONTINUE WHEN names[place] = ANY (present) OR NOT seen ? names[place];
        candidate := (pg_identify_object_as_address('pg_class'::regclass, c.source,
            (seen -> names[place] ->> CASE WHEN restored THEN 'place' ELSE 'attnum' END)::integer)).object_names[3];
        IF candidate = ANY (present) AND NOT (restored AND seen ? candidate) THEN
            names[place] := candidate;
        END IF;
    END LOOP;
    RETURN names;
END $$;

CREATE OR REPLACE FUNCTION rowpost._follow_names(c rowpost._capture, present text[], restored boolean) RETURNS rowpost._capture
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    c.narrowed := c.narrowed OR coalesce(NOT present @> c.except_columns, false);
    c.key_names := _names_now(c, c.key_names, present, restored);
    c.key := _names_now(c, c.key, present, restored);
    c.columns := _names_now(c, c.columns, present, restored);
    c.except_columns := _names_now(c, c.except_columns, present, restored);
    IF c.narrowed THEN
        c.known_columns := _names_now(c, c.known_columns, present, restored);
    END IF;
    RETURN c;
END $$;

-- Which of a table's columns are captured. _pick_sql generates SQL with the same result.
CREATE OR REPLACE FUNCTION rowpost._sent_columns(c rowpost._capture, present text[]) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT name FROM unnest(present) name WHERE CASE
            WHEN c.columns IS NOT NULL THEN name = ANY (c.columns || c.key_names)
            WHEN c.narrowed THEN name = ANY (c.known_columns)
            ELSE name <> ALL (coalesce(c.except_columns, '{}')) END);
END $$;
