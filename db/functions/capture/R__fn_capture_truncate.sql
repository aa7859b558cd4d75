-- Runs before a TRUNCATE, and queues a delete for each row. If that fails, the TRUNCATE goes on and the copy is marked as
-- needing repair.
--
-- PostgreSQL fires the trigger for a table and then for each of its partitions. The first call does the work for all, and
-- lists their files in a setting of the transaction, so that the other calls return at once. TRUNCATE gives a table a new
-- file, so a later TRUNCATE doesn't match the list. The exception is a file that this transaction created, which may be
-- emptied in place. Such a partition is never listed, and is left to its own trigger if it has one.
CREATE OR REPLACE FUNCTION rowpost._capture_truncate(capture_id integer, relation regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off SET jit = off AS $$
DECLARE
    setting constant text := 'rowpost.truncated_' || capture_id::text;
    done constant text := coalesce(current_setting(setting, true), '');
    c _capture;
    leaves oid[];
    files text;
BEGIN
    IF strpos(done, _file_tag(relation)) > 0 THEN
        RETURN;
    ELSIF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM _suspect(capture_id, 'a TRUNCATE under REPEATABLE READ or SERIALIZABLE may have removed rows that it didn''t see');
    END IF;
    SELECT * INTO c FROM _capture WHERE id = capture_id;
    IF NOT FOUND OR relation <> c.source AND c.source NOT IN (SELECT pg_partition_ancestors(relation)) THEN
        RETURN; -- A detached partition keeps this trigger.
    END IF;
    SELECT array_agg(r.oid) FILTER (WHERE pg_relation_size(m) > 0), string_agg(_file_tag(m), '') FILTER (WHERE age(r.xmin) > 0)
    INTO leaves, files
    FROM _members(relation) m JOIN pg_class r ON r.oid = m
    WHERE r.relkind = 'r' AND strpos(done, _file_tag(m)) = 0
        AND (m = relation OR age(r.xmin) > 0 OR relation = c.source AND NOT _sees_truncate(c, m));
    PERFORM set_config(setting, concat(done, files), true);
    IF leaves <> '{}' THEN
        c := _follow(c, _observe_columns(c));
        EXECUTE _enqueue_sql(c, 'd', format('SELECT %s FROM %s WHERE new.tableoid = ANY ($1) AND %s', _image_sql(c),
            _table_sql(CASE WHEN has_table_privilege(relation, 'SELECT') THEN relation ELSE c.source END), _filter_sql(c)))
            USING leaves;
    END IF;
EXCEPTION WHEN syntax_error_or_access_rule_violation OR object_not_in_prerequisite_state OR data_exception OR feature_not_supported THEN
    PERFORM _suspect(capture_id, 'a TRUNCATE could not be captured: '
        || CASE WHEN SQLSTATE LIKE '22%' THEN 'the filter raised an error' ELSE SQLERRM END);
END $$;

CREATE OR REPLACE FUNCTION rowpost._file_tag(relation regclass) RETURNS text
LANGUAGE sql STABLE
RETURN pg_catalog.format('(%s %s)', relation::oid, pg_catalog.pg_relation_filenode(relation));

CREATE OR REPLACE FUNCTION rowpost._sees_truncate(c rowpost._capture, member regclass) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = member AND tgname = '!rowpost_' || c.id || '_truncate' AND tgenabled IN ('O', 'A'));
END $$;
