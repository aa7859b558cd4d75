-- A capture takes all partitions of its table. If one of them is excepted or uncaptured, it is held: workers start no repair or check
-- of that table, and don't capture it as a later table. That lasts until someone admits the partition, or detaches it.

CREATE OR REPLACE FUNCTION rowpost._held_partitions(q rowpost._queue, parent regclass) RETURNS TABLE (partition regclass, why text)
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_class WHERE oid = parent AND relkind = 'p') THEN
        RETURN QUERY
        SELECT source, min(l.why) FROM _left_out_tables(q) l
        WHERE l.why IN ('excepted', 'uncaptured') AND source <> parent AND source IN (SELECT _members(parent))
            AND NOT EXISTS (SELECT FROM _left_out WHERE queue_id = q.id AND relation = source AND reason = 'admitted')
        GROUP BY source;
    END IF;
END $$;

-- Those of all tables that a queue captures.
CREATE OR REPLACE FUNCTION rowpost._held_partitions_of(q rowpost._queue) RETURNS TABLE (capture_id integer, parent regclass, partition regclass, why text)
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT c.id, c.source, h.* FROM _capture c, _held_partitions(q, c.source) h
    WHERE c.queue_id = q.id AND c.active AND c.source = ANY (ARRAY(
        SELECT pg_partition_ancestors(l.source) FROM _left_out_tables(q) l JOIN pg_class r ON r.oid = l.source WHERE relispartition));
END $$;

-- Lets a held partition's rows be sent with its parent's. Returns whether it was held.
CREATE OR REPLACE FUNCTION rowpost._admit_partition(q rowpost._queue, target regclass) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class WHERE oid = target AND relispartition) THEN
        RETURN false;
    END IF;
    PERFORM _leave_out(q.id, target, 'admitted') FROM _held_partitions_of(q) WHERE partition = target;
    RETURN FOUND;
END $$;

-- The last part of capture_schema. It refuses an excepted partition of a captured table, unless that has a filter which none of its rows meets.
CREATE OR REPLACE FUNCTION rowpost._check_except_tables(queue text, schema text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET row_security = off AS $$
DECLARE
    q constant _queue := _lock_queue(queue, '{admin}');
    held record;
    is_sent boolean;
BEGIN
    FOR held IN
        SELECT h.*, CASE WHEN c.filter IS NOT NULL THEN _with_prefix(_filter_sql(c), 'r.') END AS condition
        FROM _held_partitions_of(q) h JOIN _capture c ON c.id = h.capture_id JOIN pg_class r ON r.oid = h.partition
        JOIN pg_namespace n ON n.oid = relnamespace, _call_for(q, nspname) s
        WHERE h.why = 'excepted' AND schema IN (s.schema_name, quote_ident(s.schema_name))
    LOOP
        is_sent := held.condition IS NULL;
        IF NOT is_sent THEN
            EXECUTE format('SELECT EXISTS (SELECT FROM %s r WHERE r.tableoid = ANY ($1) AND %s)', held.parent, held.condition)
            INTO is_sent USING ARRAY(SELECT _members(held.partition)::oid);
        END IF;
        IF is_sent THEN
            RAISE invalid_parameter_value USING
                MESSAGE = format('%s can''t be excepted: it is a partition of %s, whose capture sends its rows', held.partition, held.parent),
                HINT = format('Take it out of except_tables, or detach it, or first capture %s with a filter that leaves out its rows.', held.parent);
        END IF;
    END LOOP;
END $$;
