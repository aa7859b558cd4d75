-- Whether a link has a change in one of these parts. It looks from the newest end, where the fewest are deleted.
CREATE OR REPLACE FUNCTION rowpost._has_changes(link integer, parts bigint[]) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN (SELECT id FROM _change_in_part WHERE part = ANY (parts) AND link_id = link ORDER BY part DESC, id DESC LIMIT 1) IS NOT NULL;
END $$;

-- Takes a link's oldest changes that no other worker has.
CREATE OR REPLACE FUNCTION rowpost._claim_changes(capture integer, link integer, most integer,
    OUT taken integer, OUT changed rowpost._image[], OUT since timestamptz, OUT statement text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    c constant _capture := _begin_view_step(capture);
    l constant _link := (SELECT s FROM _link s WHERE id = link AND capture_id = c.id);
    parts constant bigint[] := _open_view_parts(capture);
BEGIN
    WITH of_version_2 AS (
        DELETE FROM ONLY _change WHERE ctid = ANY (ARRAY(SELECT ctid FROM ONLY _change WHERE link_id = l.id ORDER BY id LIMIT most FOR UPDATE SKIP LOCKED))
        RETURNING captured_at, image, was
    ), in_parts AS (
        DELETE FROM _change_in_part WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM _change_in_part WHERE part = ANY (parts) AND link_id = l.id ORDER BY part, id
            LIMIT most - (SELECT count(*) FROM of_version_2) FOR UPDATE SKIP LOCKED))
        RETURNING captured_at, image, was
    ), claimed AS (TABLE of_version_2 UNION ALL TABLE in_parts)
    SELECT count(*), min(captured_at), ARRAY(SELECT image FROM claimed UNION SELECT was FROM claimed WHERE was IS NOT NULL)
    INTO taken, since, changed FROM claimed;
    IF taken > 0 THEN
        statement := _link_sql(c, l);
        UPDATE _link SET last_error = NULL WHERE id = l.id AND last_error IS NOT NULL;
    END IF;
END $$;

-- Runs a link, and marks its keys as stale. More than 1,000 keys are a large rebuild, which other changes overtake. They are cut
-- into chunks in key order, so that a build step reads neighbouring rows.
-- After an error, each half of the rows is tried by itself. A timeout fails a row only if it was claimed alone.
CREATE OR REPLACE FUNCTION rowpost._run_link(capture integer, link integer, statement text, changed rowpost._image[],
    since timestamptz, alone boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET work_mem = '64MB' SET jit = off AS $$
DECLARE
    half constant integer := cardinality(changed) / 2;
    context text;
BEGIN
    PERFORM _mark_stale(capture, keys, total > 1000, NULL, since) FROM (
        SELECT array_agg(key_text), sum(count(*)) OVER () FROM (
            SELECT key_text, row_number() OVER () / 4096 AS chunk
            FROM _query_view(statement, changed) AS t (key_text text)
        ) numbered GROUP BY chunk ORDER BY chunk
    ) chunks (keys, total);
EXCEPTION WHEN OTHERS OR query_canceled THEN
    GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
    IF NOT (_may_be_row_error(SQLSTATE) OR SQLSTATE = '57014' AND alone) THEN
        RAISE;
    END IF;
    PERFORM FROM _query_view(statement) AS t (key_text text); -- If this fails too, no row is at fault.
    IF half = 0 OR SQLSTATE = '57014' THEN
        PERFORM _fail_view_item(capture, NULL, NULL, link, changed[n], _safe_message(SQLSTATE, SQLERRM, context)) FROM generate_subscripts(changed, 1) n;
    ELSE
        PERFORM _run_link(capture, link, statement, changed[:half], since, false);
        PERFORM _run_link(capture, link, statement, changed[half + 1:], since, false);
    END IF;
END $$;

-- For workers: turns some of a link's changes into stale keys. Returns how many changes that were.
CREATE OR REPLACE FUNCTION rowpost._link_step(capture integer, link integer, most integer) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' AS $$
DECLARE
    claim constant record := _claim_changes(capture, link, most);
BEGIN
    IF claim.taken > 0 THEN
        PERFORM _run_link(capture, link, claim.statement, claim.changed, claim.since, claim.taken = 1);
        PERFORM _merge_stale(capture);
    END IF;
    RETURN claim.taken;
END $$;
