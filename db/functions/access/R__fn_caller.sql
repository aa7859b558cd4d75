-- The role that the session acts as. In a definer function current_user is the schema's owner instead.
CREATE OR REPLACE FUNCTION rowpost._caller() RETURNS name
LANGUAGE sql STABLE
RETURN CASE current_setting('role') WHEN 'none' THEN session_user ELSE current_setting('role')::name END;

CREATE OR REPLACE FUNCTION rowpost._owner() RETURNS regrole
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN (SELECT nspowner FROM pg_namespace WHERE nspname = 'rowpost');
END $$;
