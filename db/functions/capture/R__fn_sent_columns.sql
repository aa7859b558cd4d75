-- Which of a table's columns are captured. A column that an option leaves out stays out under any name. A new column that
-- takes a key column's name is sent.

-- _pick_sql generates SQL with the same result. c has the columns' current names.
CREATE OR REPLACE FUNCTION rowpost._sent_columns(c rowpost._capture, present text[]) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT name FROM unnest(present) name WHERE CASE
            WHEN c.columns IS NOT NULL THEN name = ANY (c.key_names) OR name = ANY (c.columns) AND name <> ALL (coalesce(c.unlisted_columns, '{}'))
            WHEN c.except_columns IS NOT NULL
                THEN name <> ALL (c.except_columns) AND (c.send_new_columns OR name = ANY (c.known_columns || c.key_names))
            ELSE true END);
END $$;

-- SQL to append to a whole row's image, so that only the captured columns remain.
CREATE OR REPLACE FUNCTION rowpost._pick_sql(c rowpost._capture) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN CASE
        WHEN c.columns IS NOT NULL THEN format(' & %L::text[]', _without(c.columns, c.unlisted_columns) || c.key_names)
        WHEN c.except_columns IS NULL THEN ''
        WHEN c.send_new_columns THEN format(' - %L::text[]', c.except_columns)
        ELSE format(' & %L::text[]', c.known_columns) END;
END $$;

-- The columns that the options alone would send, but that nobody has said are no secret. With except_columns they were added later.
-- With columns, they were left out and have since taken a listed name.
CREATE OR REPLACE FUNCTION rowpost._withheld_columns(c rowpost._capture) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT name FROM unnest(_without(_column_names(c.source), c.known_columns)) name
        WHERE name = ANY (c.columns) OR name <> ALL (c.except_columns));
END $$;

-- For a capture that leaves columns out: SQL to append to a condition, which is false once any column has another name. The row's
-- image can't show that, because one column may have taken another's name.
CREATE OR REPLACE FUNCTION rowpost._same_names_sql(c rowpost._capture) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN CASE WHEN c.columns IS NULL AND c.except_columns IS NULL THEN '' ELSE format(' AND _has_names(%L::regclass, %L)',
        c.source::oid, _column_numbers(c)) END;
END $$;

-- The number of each column by its name, when the table was last observed.
CREATE OR REPLACE FUNCTION rowpost._column_numbers(c rowpost._capture) RETURNS jsonb
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT jsonb_object_agg(key, value -> 'attnum') FROM jsonb_each(c.observed -> 'columns')
$$;

-- Whether the columns with these numbers have these names. It is declared IMMUTABLE so that it runs once for each plan, and not for
-- each row. That is safe with a constant of type regclass, because DDL on that table makes PostgreSQL plan the expression again.
CREATE OR REPLACE FUNCTION rowpost._has_names(relation regclass, numbers jsonb) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM jsonb_each_text(numbers) WHERE key IS DISTINCT FROM _column_name(relation, value::integer));
END $$;

-- These names in their order, but for the unwanted ones.
CREATE OR REPLACE FUNCTION rowpost._without(names text[], unwanted text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT ARRAY(SELECT name FROM unnest(names) name WHERE name <> ALL (coalesce(unwanted, '{}')))
$$;
