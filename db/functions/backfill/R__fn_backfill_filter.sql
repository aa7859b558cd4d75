-- A backfill's filter runs as the schema's owner, so no text of the caller's is trusted. The caller has PostgreSQL parse the
-- filter into a CHECK constraint on a temporary table, and the owner checks and prints the parsed form.

-- The names and types that give a condition its meaning.
CREATE OR REPLACE FUNCTION rowpost._typed_columns(relation regclass) RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT array_agg(format('%I %s', attname, atttypid::regtype) ORDER BY attnum)
    FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped
$$;

CREATE OR REPLACE FUNCTION rowpost._add_backfill_filter(backfill_id bigint, source regclass, filter text, checked_table regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres'
SET extra_float_digits = 3 SET lc_monetary = 'C' SET standard_conforming_strings = on SET quote_all_identifiers = off AS $$
DECLARE
    condition text;
    flaw text;
BEGIN
    IF EXISTS (SELECT FROM pg_class WHERE oid = source AND relkind = 'v') THEN
        RAISE feature_not_supported USING MESSAGE = format('%s is a view, and only a table''s backfill takes a filter', source),
            HINT = 'Name a table, or backfill the whole view.';
    END IF;
    -- A filter can tell the caller what any column holds, even one that the capture leaves out.
    IF NOT has_table_privilege(_caller(), source, 'SELECT') OR EXISTS (
            SELECT FROM pg_class r, pg_roles who WHERE r.oid = source AND who.rolname = _caller() AND r.relrowsecurity
                AND NOT (who.rolsuper OR who.rolbypassrls OR pg_has_role(who.oid, r.relowner, 'USAGE'))) THEN
        RAISE insufficient_privilege USING MESSAGE = format('a backfill with a filter needs SELECT on all rows of %s', source);
    END IF;
    SELECT pg_get_expr(conbin, conrelid), _filter_flaw(conbin::text) INTO condition, flaw
    FROM pg_constraint WHERE conrelid = checked_table AND contype = 'c' AND _typed_columns(checked_table) = _typed_columns(source);
    IF condition IS NULL OR flaw IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the filter of %s uses %s', source, coalesce(flaw, 'other columns')),
            HINT = 'A filter may use the row''s columns, constants, and immutable functions that are built in or an extension''s.';
    END IF;
    UPDATE _backfill SET filter = _add_backfill_filter.filter, filter_condition = condition, filter_columns = _typed_columns(source)
    WHERE id = backfill_id;
END $$;

-- The condition that a backfill's rows meet: the capture's filter and its own. Call it with the table locked.
CREATE OR REPLACE FUNCTION rowpost._backfill_filter_sql(b rowpost._backfill, c rowpost._capture) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF NOT b.filter_columns <@ _typed_columns(c.source) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'a column was renamed, dropped or retyped after the filter was checked';
    END IF;
    RETURN concat(_filter_sql(c), ' AND (' || b.filter_condition || ')');
END $$;
