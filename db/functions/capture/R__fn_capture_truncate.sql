-- Runs before a TRUNCATE. It queues a delete for each row of the table, and of the partitions that have no TRUNCATE trigger of
-- their own. If that fails, the TRUNCATE goes on and the copy is marked as needing repair.
CREATE OR REPLACE FUNCTION rowpost._capture_truncate(capture_id integer, relation regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off AS $$
DECLARE
    c _capture := (SELECT _followed(stored) FROM _capture stored WHERE id = capture_id);
    leaves oid[];
BEGIN
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM _suspect(capture_id, 'a TRUNCATE under REPEATABLE READ or SERIALIZABLE may have removed rows that it didn''t see');
    END IF;
    IF c.id IS NULL OR relation NOT IN (SELECT _members(c.source)) THEN
        RETURN; -- A detached partition keeps this trigger.
    END IF;
    leaves := ARRAY(
        SELECT r.oid FROM _members(relation) m JOIN pg_class r ON r.oid = m
        WHERE r.relkind = 'r' AND (m = relation OR relation = c.source AND NOT _sees_truncate(c, m)));
    IF leaves <> '{}' THEN
        EXECUTE _enqueue_sql(c, 'd', format('SELECT %s FROM %s WHERE new.tableoid = ANY ($1) AND %s', _image_sql(c),
            _table_sql(CASE WHEN has_table_privilege(relation, 'SELECT') THEN relation ELSE c.source END), _filter_sql(c)))
            USING leaves;
    END IF;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR object_not_in_prerequisite_state OR data_exception OR feature_not_supported THEN
    PERFORM _suspect(capture_id, 'a TRUNCATE could not be captured: '
        || CASE WHEN SQLSTATE LIKE '22%' THEN 'the filter raised an error' ELSE SQLERRM END);
END $$;

CREATE OR REPLACE FUNCTION rowpost._sees_truncate(c rowpost._capture, member regclass) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = member AND tgname = '!rowpost_' || c.id || '_truncate' AND tgenabled IN ('O', 'A'))
$$;
