-- Attaches the generated function to the table, with the caller's rights. Triggers fire in order of name, and the "!" puts these
-- first. condition is the filter, with alias before each column.
CREATE OR REPLACE FUNCTION rowpost._create_triggers(capture_id integer, source regclass, condition text, alias text, always boolean)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    was_in constant text := format('(%s)', replace(condition, alias, 'old'));
    is_in constant text := format('(%s)', replace(condition, alias, 'new'));
    t record;
BEGIN
    FOR t IN
        SELECT '!rowpost_' || capture_id || suffix AS name, timing, scope, argument FROM (
            SELECT '', 'AFTER INSERT OR UPDATE OR DELETE', 'ROW', '' WHERE condition IS NULL
            UNION ALL
            SELECT suffix, timing, format('ROW WHEN (%s)', test), argument FROM (VALUES
                ('_insert', 'AFTER INSERT', is_in, ''),
                ('_delete', 'AFTER DELETE', was_in, ''),
                ('_update', 'AFTER UPDATE', was_in || ' AND ' || is_in, ''),
                ('_enter', 'AFTER UPDATE', was_in || ' IS NOT TRUE AND ' || is_in, '''INSERT'''),
                ('_leave', 'AFTER UPDATE', was_in || ' AND ' || is_in || ' IS NOT TRUE', '''DELETE''')
            ) filtered (suffix, timing, test, argument) WHERE condition IS NOT NULL
            UNION ALL
            SELECT '_truncate', 'BEFORE TRUNCATE', 'STATEMENT', ''
        ) wanted (suffix, timing, scope, argument)
    LOOP
        EXECUTE format('CREATE TRIGGER %I %s ON %s FOR EACH %s EXECUTE FUNCTION _capture_%s(%s)',
            t.name, t.timing, source, t.scope, capture_id, t.argument);
        IF always THEN
            EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', source, t.name);
        END IF;
    END LOOP;
    PERFORM _create_truncate_trigger(capture_id, m, always) FROM _members(source) m WHERE m <> source;
END $$;

-- PostgreSQL copies row triggers to partitions, but not TRUNCATE triggers. The WHEN repeats the first test of _capture_truncate,
-- because compiling the function for each partition takes longer than truncating it. Beneath a view it is always true.
CREATE OR REPLACE FUNCTION rowpost._create_truncate_trigger(capture_id integer, member regclass, always boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    name constant text := format('!rowpost_%s_truncate', capture_id);
BEGIN
    EXECUTE format($sql$
        CREATE OR REPLACE TRIGGER %I BEFORE TRUNCATE ON %s FOR EACH STATEMENT
        WHEN (strpos(concat(current_setting(%L, true)), format('(%%s %%s)', %2$L::regclass::oid, pg_relation_filenode(%2$L))) = 0)
        EXECUTE FUNCTION _capture_%4$s()
        $sql$, name, member, 'rowpost.truncated_' || capture_id, capture_id);
    IF always THEN
        EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', member, name);
    END IF;
END $$;
