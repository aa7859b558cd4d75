-- A segment that a reader such as pg_dump has locked can't be truncated. Once it is empty, the janitor "seals" it: it notes in the
-- table _seal that claims may leave it out, so that they don't scan its dead rows. Three rules keep events out of what is sealed.
--
-- 1. A writer reads the pointer again once it has locked a segment. If the pointer has moved, it writes to the parent table.
-- 2. The janitor seals only what isn't current, under a lock that no writer shares.
-- 3. The janitor moves the pointer only from and to what a committed row of _seal leaves open. A restore can still leave the
--    pointer elsewhere, since pg_dump reads it after its snapshot. Claims then read everything.

-- Gives a queue its row of _seal, with nothing sealed.
CREATE OR REPLACE FUNCTION rowpost._begin_seals(q rowpost._queue) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM _seal WHERE queue_id = q.id) THEN
        EXECUTE format('INSERT INTO _seal (queue_id, open_parts)
            VALUES (%1$s, ARRAY(SELECT DISTINCT part FROM ONLY _pending_%1$s WHERE part IS NOT NULL))', q.id);
    END IF;
END $$;

-- Returns false if the segment has an event. Call it in READ COMMITTED.
CREATE OR REPLACE FUNCTION rowpost._seal_segment(q rowpost._queue, segment regclass) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    -- This waits for transactions that have written to the segment, but not for readers.
    EXECUTE format('LOCK TABLE %s IN SHARE MODE', segment);
    IF _has_events(segment) THEN
        RETURN false;
    END IF;
    PERFORM _begin_seals(q);
    UPDATE _seal SET sealed_slots = sealed_slots || (SELECT slot FROM _segments(q, 'pending') WHERE relation = segment) WHERE queue_id = q.id;
    RETURN true;
END $$;

-- Whether claims read the segment or part with this number.
CREATE OR REPLACE FUNCTION rowpost._is_open(seal rowpost._seal, number bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN number >= rowpost._first_part() THEN number = ANY (coalesce(seal.open_parts, '{}'))
    ELSE (number = ANY (seal.sealed_slots)) IS NOT TRUE END;

-- For workers: the tables that can contain a queue's pending events, or none if claims should read them all. The parent table is
-- named once for each of its open parts, and once more for its rows that are in no part.
CREATE OR REPLACE FUNCTION rowpost._unsealed_segments(queue_id integer) RETURNS text[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    parent constant text := '_pending_' || queue_id;
    seal constant _seal := (SELECT s FROM _seal s WHERE s.queue_id = _unsealed_segments.queue_id);
BEGIN
    IF seal IS NULL THEN
        RETURN '{}';
    ELSIF NOT _is_open(seal, pg_sequence_last_value(('_pointer_' || queue_id)::regclass)) THEN
        RETURN '{}';
    END IF;
    RETURN array_fill(parent, ARRAY[cardinality(seal.open_parts) + 1]) || ARRAY(
        SELECT parent || '_' || slot FROM _segment s
        WHERE s.queue_id = seal.queue_id AND kind = 'pending' AND slot <> ALL (seal.sealed_slots) ORDER BY slot);
END $$;
