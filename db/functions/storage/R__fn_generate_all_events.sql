-- Rewrites the private view over every queue's tables.
CREATE OR REPLACE FUNCTION rowpost._generate_all_events() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    branches constant text := $sql$
        SELECT %1$s AS queue_id, %2$L::text AS queue, 'pending' AS status, %4$s, 0 AS attempts, NULL::text AS last_error,
            NULL::timestamptz AS next_attempt_at, NULL::timestamptz AS processed_at, backfill_id, context,
            false AS replayed, NULL::text AS reason, NULL::text AS route, NULL::text AS cause
        FROM _pending%3$s
        UNION ALL
        SELECT %1$s, %2$L, status, %4$s, attempts, last_error, CASE WHEN status <> 'pending' THEN coalesce(next_attempt_at, lease_ends_at) END, NULL,
            backfill_id, context, replayed, reason, route, cause
        FROM _parked%3$s
        UNION ALL
        SELECT %1$s, %2$L, 'scheduled', %4$s, 0, NULL, deliver_at, NULL, NULL, context, false, NULL, NULL, NULL FROM _scheduled%3$s WHERE deliver_at > now()
        UNION ALL
        SELECT %1$s, %2$L, 'pending', %4$s, 0, NULL, NULL, NULL, NULL, context, false, NULL, NULL, NULL FROM _scheduled%3$s WHERE deliver_at <= now()
        UNION ALL
        SELECT %1$s, %2$L, 'failed', %4$s, 1, last_error, NULL, NULL, NULL, NULL, false, 'rejected', NULL, cause FROM (
            -- A document that a view couldn't build has a key and no image.
            SELECT f.id, CASE WHEN backfill_id IS NULL THEN 'u' ELSE 'r' END::"char" AS op,
                capture_id, image AS key, NULL::_image AS image, NULL::_image AS was, txid, captured_at, last_error,
                'an error in ' || CASE WHEN link_id IS NULL THEN 'the view' ELSE 'a link' END AS cause
            FROM _view_failure f JOIN _capture c ON c.id = f.capture_id WHERE c.queue_id = %1$s
        ) unbuilt
        UNION ALL
        SELECT %1$s, %2$L, 'processed', %4$s, %5$s FROM _history%3$s WHERE outcome = 'p'
        UNION ALL
        SELECT %1$s, %2$L, 'superseded', %4$s, %5$s FROM _history%3$s WHERE outcome = 's'
        UNION ALL
        SELECT %1$s, %2$L, 'discarded', %4$s, %5$s FROM _history%3$s WHERE outcome = 'd'
        UNION ALL
        SELECT %1$s, %2$L, 'skipped', %4$s, %5$s FROM _history%3$s WHERE outcome = 'k'
        $sql$;
BEGIN
    -- While there is no queue, the view gets its columns from the empty template tables.
    EXECUTE (
        SELECT 'CREATE OR REPLACE VIEW rowpost._all_events AS ' || string_agg(
            format(branches, id, name, suffix, 'id, op, capture_id, key, image, was, txid, captured_at',
                'attempts, last_error, NULL, processed_at, backfill_id, context, replayed, NULL, route, NULL'),
            'UNION ALL' ORDER BY id)
        FROM (
            SELECT id, name, '_' || id FROM _queue
            UNION ALL
            SELECT 0, '', '' WHERE NOT EXISTS (SELECT FROM _queue)
        ) queues (id, name, suffix));
END $$;
