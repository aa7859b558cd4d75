-- The role that the session acts as. In a definer function current_user is the schema's owner instead.
CREATE OR REPLACE FUNCTION rowpost._caller() RETURNS name
LANGUAGE sql STABLE
RETURN CASE current_setting('role') WHEN 'none' THEN session_user ELSE current_setting('role')::name END;

CREATE OR REPLACE FUNCTION rowpost._owner() RETURNS regrole
LANGUAGE sql STABLE
RETURN (SELECT nspowner::regrole FROM pg_catalog.pg_namespace WHERE nspname = 'rowpost');
