-- Nobody chose to copy a table that following has added, so a table of that name in the target may be someone else's.
-- So may the one that has a renamed table's new name.

-- For the postgres sink: the tables that it may not write to yet.
CREATE OR REPLACE FUNCTION rowpost._new_copies(queue text) RETURNS TABLE (first_schema text, first_name text, is_renamed boolean)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
BEGIN
    RETURN QUERY SELECT schema_name, table_name, n.is_renamed FROM _new_copy n JOIN _capture c ON c.id = capture_id WHERE queue_id = q.id;
END $$;

CREATE OR REPLACE FUNCTION rowpost._awaits_acceptance(capture integer) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM _new_copy WHERE capture_id = capture AND is_held);
END $$;

-- Records what the sink found at its first look. Returns whether the table's events must wait.
CREATE OR REPLACE FUNCTION rowpost._note_new_copy(queue text, first_schema text, first_name text, has_rows boolean) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
    captures constant integer[] := ARRAY(SELECT id FROM _capture WHERE queue_id = q.id AND table_name = first_name AND schema_name = first_schema);
BEGIN
    UPDATE _new_copy SET is_held = true WHERE capture_id = ANY (captures) AND has_rows AND NOT is_held;
    DELETE FROM _new_copy WHERE capture_id = ANY (captures) AND NOT is_held;
    RETURN EXISTS (SELECT FROM _new_copy WHERE capture_id = ANY (captures));
END $$;

CREATE OR REPLACE FUNCTION rowpost.accept_copy(queue text, source regclass) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{operator,admin}');
BEGIN
    DELETE FROM _new_copy USING _capture c WHERE c.id = capture_id AND c.queue_id = q.id AND c.source = accept_copy.source;
    RETURN FOUND;
END $$;

COMMENT ON FUNCTION rowpost.accept_copy IS
    'Lets the sink write to a table of the target that had rows before its source was captured by a worker, or renamed. Returns whether it was waiting.';
