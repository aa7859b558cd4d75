-- A segment that a reader such as pg_dump has locked can't be truncated, but it can be given a trigger. Once it is empty, the
-- janitor "seals" it: a trigger sends any later insert to the parent table. It then stays empty, so claims can leave it out and
-- don't scan its dead rows. The trigger is the only record that a segment is sealed.
CREATE OR REPLACE FUNCTION rowpost._divert_event() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    EXECUTE format('INSERT INTO %I SELECT ($1).*', TG_ARGV[0]) USING NEW;
    RETURN NULL;
END $$;

-- Returns false if the segment has an event. Call it in READ COMMITTED.
CREATE OR REPLACE FUNCTION rowpost._seal_segment(q rowpost._queue, segment regclass) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    -- This waits for transactions that have written to the segment, but not for readers.
    EXECUTE format('LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE', segment);
    IF _has_events(segment) THEN
        RETURN false;
    END IF;
    EXECUTE format('CREATE TRIGGER seal BEFORE INSERT ON %1$s FOR EACH ROW EXECUTE FUNCTION _divert_event(%2$L);
        ALTER TABLE %1$s ENABLE ALWAYS TRIGGER seal', segment, '_pending_' || q.id);
    RETURN true;
END $$;

-- For workers: the tables that can contain a queue's pending events. The array is empty if no segment is sealed.
CREATE OR REPLACE FUNCTION rowpost._unsealed_segments(queue_id integer) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan
SET quote_all_identifiers = off AS $$
DECLARE
    fallback constant text := '_pending_' || queue_id;
    parent constant oid := fallback::regclass;
BEGIN
    RETURN coalesce((
        SELECT fallback || array_agg(segment::regclass::text ORDER BY segment) FILTER (WHERE seal IS NULL) FROM (
            SELECT inhrelid, (SELECT oid FROM pg_trigger WHERE tgrelid = inhrelid AND tgname = 'seal' AND tgenabled = 'A')
            FROM pg_inherits WHERE inhparent = parent
        ) segments (segment, seal) HAVING count(seal) > 0), '{}');
END $$;
