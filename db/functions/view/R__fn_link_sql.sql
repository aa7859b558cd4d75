-- The inner statement that runs a link for the rows of a query, and returns the view's key columns.
CREATE OR REPLACE FUNCTION rowpost._link_keys_sql(c rowpost._capture, l rowpost._link, changed text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
BEGIN
    RETURN (
        SELECT format(E'WITH changed AS %s SELECT %s FROM (\n%s\n) link%s', changed,
            string_agg(format('link.%I::%s%s AS %1$I', name, type, _collate_sql(attcollation)), ', ' ORDER BY place),
            -- A single key may have any name, but must be the only column.
            CASE WHEN count(*) = 1 THEN format(E'SELECT * FROM (\n%s\n) one UNION ALL SELECT NULL WHERE false', rtrim(l.query, E'; \n'))
                ELSE rtrim(l.query, E'; \n') END,
            CASE WHEN count(*) = 1 THEN format(' (%I)', min(name)) END)
        FROM _view_key_columns(c) JOIN pg_attribute ON attrelid = c.source AND attname = name);
END $$;

-- The outer statement that runs a link for the images in $1, and returns the texts of its keys, once each and in order. With no
-- images it reads no row, and so only checks the link.
CREATE OR REPLACE FUNCTION rowpost._link_sql(c rowpost._capture, l rowpost._link) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    changed constant text := (
        SELECT format('MATERIALIZED (SELECT %s FROM pg_catalog.unnest($1) image)', string_agg(format(
            CASE WHEN _has_money(b.type) THEN 'rowpost._read_money(%s, NULL::%s)' ELSE '(%s)::%s' END || '%s AS %I',
            format('image OPERATOR(rowpost.->) %L::text', attname), format_type(b.type, b.modifier), _collate_sql(attcollation), attname),
            ', ' ORDER BY attnum))
        FROM pg_attribute, _base_type(atttypid, atttypmod) b WHERE attrelid = l.base_table AND attname = ANY (l.columns));
BEGIN
    RETURN (
        SELECT format('SELECT key_text FROM (SELECT DISTINCT %s, %s FROM %s WHERE %s) keys (%s, key_text) ORDER BY %5$s',
            string_agg(format('new.%I', name), ', '), _key_text_sql(array_agg(format('format(''%%s'', new.%I)', name))),
            _key_rows_sql(c, _link_keys_sql(c, l, changed) || ' LIMIT CASE pg_catalog.cardinality($1) WHEN 0 THEN 0 END'),
            _view_range_sql(c, NULL, NULL), string_agg('c' || place, ', '))
        FROM unnest(c.key_names) WITH ORDINALITY k (name, place));
END $$;
