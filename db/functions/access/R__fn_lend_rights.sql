-- Whether the schema's owner has the privileges that backfill, repair and TRUNCATE need.
CREATE OR REPLACE FUNCTION rowpost._can_read(source regclass) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    owner constant oid := _owner();
BEGIN
    RETURN (
        SELECT has_schema_privilege(owner, relnamespace, 'USAGE') AND has_table_privilege(owner, oid, 'SELECT')
        FROM pg_class WHERE oid = source);
END $$;

-- Grants those privileges, with the caller's rights. Returns the ones that the schema's owner didn't have before.
CREATE OR REPLACE FUNCTION rowpost._lend_table(source regclass) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    lent constant text[] := ARRAY(SELECT 'SELECT' WHERE NOT has_table_privilege(_owner()::oid, source, 'SELECT'));
    home constant regnamespace := (SELECT relnamespace FROM pg_class WHERE oid = source);
    lends_schema constant boolean := NOT has_schema_privilege(_owner()::oid, home, 'USAGE');
BEGIN
    IF lends_schema THEN
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO %s', home, _owner());
    END IF;
    IF lent <> '{}' THEN
        EXECUTE format('GRANT %s ON %s TO %s', array_to_string(lent, ', '),
            (SELECT string_agg(m::text, ', ') FROM _members(source) m), _owner());
    END IF;
    RETURN lent || CASE WHEN lends_schema THEN '{USAGE}'::text[] END;
END $$;

-- Lets the schema's owner read the caller's sequences, which the trigger needs to keep lastval() as it is. It looks at every
-- sequence in the database, so call it once for many tables.
CREATE OR REPLACE FUNCTION rowpost._lend_sequences(tables regclass[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    lent constant regclass[] := ARRAY(
        SELECT s FROM _unreadable_sequences(tables) s JOIN pg_class ON oid = s
        WHERE pg_has_role(relowner, 'USAGE') AND has_schema_privilege(relnamespace, 'USAGE'));
BEGIN
    IF lent <> '{}' THEN
        EXECUTE format('GRANT SELECT ON SEQUENCE %s TO %s', array_to_string(lent, ', '), _owner());
        PERFORM _record_lent_sequences(lent);
    END IF;
END $$;

-- Both, for a table beneath a view.
CREATE OR REPLACE FUNCTION rowpost._lend_rights(source regclass) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _lend_sequences(ARRAY[source]);
    RETURN _lend_table(source);
END $$;

CREATE OR REPLACE FUNCTION rowpost._record_lent_sequences(lent regclass[]) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
    INSERT INTO _lent_sequence SELECT unnest(lent) ON CONFLICT DO NOTHING
$$;

-- Takes a result of _lend_table. If that has USAGE, it records the table's schema for uninstall. Returns the rights on the table.
CREATE OR REPLACE FUNCTION rowpost._record_lent_schema(source regclass, lent text[]) RETURNS text[]
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    INSERT INTO _lent_schema SELECT nspname FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace
    WHERE r.oid = source AND 'USAGE' = ANY (lent) ON CONFLICT DO NOTHING;
    SELECT array_remove(lent, 'USAGE')
$$;

-- Revokes these rights on a table, or warns if the caller can't. Versions 1 and 2 also lent UPDATE.
CREATE OR REPLACE FUNCTION rowpost._take_back_rights(source regclass, rights text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    tables constant text := (
        SELECT string_agg(m::text, ', ') FROM _members(source) m JOIN pg_class r ON r.oid = m
        WHERE pg_has_role(r.relowner, 'USAGE') AND r.relowner <> _owner() AND has_schema_privilege(r.relnamespace, 'USAGE'));
    lent constant text := (SELECT string_agg(p, ', ') FROM unnest('{SELECT,UPDATE}'::text[]) p WHERE p = ANY (rights));
BEGIN
    IF lent IS NOT NULL AND tables IS NOT NULL THEN
        EXECUTE format('REVOKE %s ON %s FROM %s', lent, tables, _owner());
    ELSIF lent IS NOT NULL AND EXISTS (SELECT FROM pg_class WHERE oid = source AND relowner <> _owner()) THEN
        RAISE WARNING 'role % keeps % on %, which only the table''s owner can revoke', _owner(), lent, source;
    END IF;
END $$;
