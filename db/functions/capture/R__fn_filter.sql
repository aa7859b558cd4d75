-- Parses a filter with the caller's rights and search_path, and returns it with the given alias before each column.
CREATE OR REPLACE FUNCTION rowpost._filter_condition(source regclass, filter text, alias text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    query constant text := pg_catalog.format(E'SELECT FROM %s %s, (SELECT) %2$s_ WHERE (%s\n)', source, alias, filter);
    probe refcursor;
    condition text;
BEGIN
    IF pg_catalog.length(filter) > 10000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'it has more than 10000 characters';
    END IF;
    -- Opening a cursor checks that the text is a single query, and runs nothing.
    OPEN probe FOR EXECUTE query;
    CLOSE probe;
    EXECUTE pg_catalog.format('CREATE TEMPORARY VIEW %s AS %s', alias, query);
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, rowpost, pg_temp', true),
        pg_catalog.set_config('quote_all_identifiers', 'off', true), pg_catalog.set_config('DateStyle', 'ISO', true),
        pg_catalog.set_config('extra_float_digits', '3', true);
    condition := substring(pg_get_viewdef(alias::regclass), alias || E'_\\s+WHERE (.*);$');
    -- An index's predicate must be immutable too, so creating an index makes PostgreSQL check the filter.
    EXECUTE format('DROP VIEW %s; CREATE TEMPORARY TABLE %1$s (LIKE %s); CREATE INDEX ON %1$s ((1)) WHERE %3$s', alias, source, condition);
    RAISE SQLSTATE 'RP000'; -- Undoes the objects and the settings.
EXCEPTION
    WHEN SQLSTATE 'RP000' THEN
        RETURN condition;
    WHEN invalid_object_definition THEN
        RAISE invalid_parameter_value USING
            MESSAGE = pg_catalog.format('the filter of %s is not immutable: it uses the time, or a setting or value of the session', source),
            HINT = 'A cast between text and a date, a time or an enum counts too. Compare a column with a constant of its own type.';
    WHEN syntax_error_or_access_rule_violation OR data_exception OR feature_not_supported THEN
        RAISE invalid_parameter_value USING
            MESSAGE = pg_catalog.format('the filter can''t be used on table %s: %s', source, SQLERRM),
            HINT = 'Write one condition on the row''s columns, as after WHERE, such as status = ''active''.';
END $$;

-- The parts of a parsed condition that could give a different result later, or run a user's code.
CREATE OR REPLACE FUNCTION rowpost._filter_flaw(tree text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    WITH used (field, id) AS (
        SELECT m[1], id::oid FROM regexp_matches(tree, E':(funcid|opnos?|consttype|resulttype) (?:\\(o )?([0-9]+(?: [0-9]+)*)', 'g') m,
            string_to_table(m[2], ' ') id
    ), trusted (class, id) AS (
        SELECT classid, objid FROM pg_depend WHERE deptype = 'e' AND objid >= 16384
    )
    SELECT 'a value of the session, such as the time or the user' WHERE tree ~ E'\\{SQLVALUEFUNCTION '
    UNION ALL
    SELECT 'a system column' WHERE tree ~ ':varattno (-|0)'
    UNION ALL
    SELECT 'a cast to a domain' WHERE tree ~ E'\\{COERCETODOMAIN '
    UNION ALL
    SELECT format('the function %s, which is %s', p.oid::regprocedure,
        CASE p.provolatile WHEN 'i' THEN 'neither built in nor an extension''s' ELSE 'not immutable' END)
    FROM used u LEFT JOIN pg_operator o ON u.field LIKE 'opno%' AND o.oid = u.id
    JOIN pg_proc p ON p.oid = CASE u.field WHEN 'funcid' THEN u.id ELSE o.oprcode::oid END
    WHERE p.provolatile <> 'i' OR p.oid >= 16384 AND ('pg_proc'::regclass::oid, p.oid) NOT IN (TABLE trusted)
    UNION ALL
    SELECT format('a value of type %s', t.oid::regtype)
    FROM used u JOIN pg_type a ON a.oid = u.id JOIN pg_type t ON t.oid = coalesce(nullif(a.typelem, 0), a.oid)
    WHERE u.field LIKE '%type' AND t.oid >= 16384 AND t.typtype <> 'e' AND ('pg_type'::regclass::oid, t.oid) NOT IN (TABLE trusted)
$$;

-- The filter as SQL, with "new" before each column. It is read from the trigger's WHEN clause, which PostgreSQL updates on a
-- rename. It is checked each time, because it runs as the schema's owner and the table's owner could have replaced the trigger.
CREATE OR REPLACE FUNCTION rowpost._filter_sql(c rowpost._capture) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET quote_all_identifiers = off AS $$
DECLARE
    name constant text := format('!rowpost_%s_insert', c.id);
    head constant text := format('CREATE TRIGGER %I AFTER INSERT ON %s FOR EACH ROW WHEN ', name, c.source);
    tail constant text := format(' EXECUTE FUNCTION _capture_%s()', c.id);
    definition text;
    flaw text;
BEGIN
    IF c.filter IS NULL THEN
        RETURN 'true';
    END IF;
    SELECT pg_get_triggerdef(oid), _filter_flaw(tgqual) INTO definition, flaw FROM pg_trigger WHERE tgrelid = c.source AND tgname = name;
    IF (starts_with(definition, head) AND right(definition, length(tail)) = tail) IS NOT TRUE THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('the trigger with the filter of %s is gone', c.source),
            HINT = 'Call rowpost.capture again.';
    ELSIF flaw IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the filter of %s uses %s', c.source, flaw),
            HINT = 'A filter may use the row''s columns, constants, and immutable functions that are built in or an extension''s.';
    END IF;
    RETURN left(substr(definition, length(head) + 1), -length(tail));
END $$;

-- The same, with constants that any session reads alike. If the trigger is gone or the table is locked, it is the one last saved.
CREATE OR REPLACE FUNCTION rowpost._saved_filter_sql(c rowpost._capture) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '100ms'
SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
SET bytea_output = 'hex' SET lc_monetary = 'C' SET standard_conforming_strings = on AS $$
BEGIN
    RETURN CASE WHEN c.filter IS NOT NULL THEN _filter_sql(c) END;
EXCEPTION WHEN object_not_in_prerequisite_state OR invalid_parameter_value OR lock_not_available THEN
    RETURN c.filter_sql;
END $$;

-- Such a filter with another prefix before its columns.
CREATE OR REPLACE FUNCTION rowpost._with_prefix(filter_sql text, prefix text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT string_agg(CASE token[1] WHEN 'new.' THEN prefix ELSE token[1] END, '' ORDER BY place)
    FROM regexp_matches(filter_sql, E'''[^'']*''|"[^"]*"|\\w+\\.?|.', 'g') WITH ORDINALITY tokens (token, place)
$$;

-- The columns that it names.
CREATE OR REPLACE FUNCTION rowpost._filter_columns(filter_sql text) RETURNS text[]
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT ARRAY(
        SELECT (parse_ident(m[1]))[1] FROM regexp_matches(filter_sql, E'''[^'']*''|\\mnew\\.(\\w+|(?:"[^"]*")+)|"[^"]*"', 'g') m WHERE m[1] IS NOT NULL)
$$;
