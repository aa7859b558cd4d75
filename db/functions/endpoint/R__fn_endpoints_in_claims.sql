-- What a claim does with endpoints, in this order. Workers keep no copy of them, so a change applies from the next claim on.

-- The endpoints of these routes, which are in UTF-8. Only a worker gets the secrets and the headers. An operator calls it for a preview.
CREATE OR REPLACE FUNCTION rowpost._endpoints_of(queue text, routes bytea[])
RETURNS TABLE (id uuid, revision uuid, route text, url text, secrets text[], types text[], header_names text[], header_values text[],
    disabled boolean, failing_ms bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker,operator,admin}');
    is_worker constant boolean := _may(q.id, '{worker}');
BEGIN
    RETURN QUERY
    SELECT e.id, e.revision, e.route, e.url,
        CASE WHEN NOT is_worker THEN '{}' WHEN e.previous_until > statement_timestamp() THEN ARRAY[e.secret, e.previous_secret] ELSE ARRAY[e.secret] END,
        coalesce(e.types, '{*}'), coalesce(sent.names, '{}'), coalesce(sent.texts, '{}'), e.disabled,
        (SELECT (extract(epoch FROM statement_timestamp() - h.failing_since) * 1000)::bigint FROM _endpoint_health h
            WHERE h.endpoint_id = e.id AND h.revision = e.revision)
    FROM unnest(routes) wanted,
        LATERAL (SELECT * FROM _endpoint s WHERE s.queue_id = q.id AND s.route = (SELECT _from_utf8(wanted)) OFFSET 0) e,
        LATERAL (SELECT array_agg(key), array_agg(value) FROM jsonb_each_text(e.headers) WHERE is_worker) sent (names, texts);
END $$;

-- Before a claim parks events of these endpoints. A change of an endpoint makes its parked events due, and it can't see this claim's.
-- So the claim locks the endpoints, and a later change waits for its commit. The claim itself retries the events of an endpoint that has
-- changed since it was read, or that is missing here because a change is under way.
CREATE OR REPLACE FUNCTION rowpost._lock_endpoints(queue text, ids uuid[]) RETURNS TABLE (revision uuid, disabled boolean)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
BEGIN
    RETURN QUERY SELECT e.revision, e.disabled FROM _endpoint e WHERE e.id = ANY (ids) AND e.queue_id + 0 = q.id FOR SHARE SKIP LOCKED;
END $$;

-- Records each endpoint's result in a claim: delivered, failed or gone. Errors are in UTF-8. Claims wait here for each other, so this is
-- a claim's last statement, and it writes in the order of the ids. It never waits for the application.
CREATE OR REPLACE FUNCTION rowpost._note_endpoints(queue text, ids uuid[], revisions uuid[], results text[], errors bytea[], give_up_ms bigint)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
    noted_at constant timestamptz := clock_timestamp();
    one record;
    since timestamptz;
BEGIN
    FOR one IN
        SELECT e.id, e.route, given.revision, given.result, given.error, known.failing_since IS NOT NULL AS was_failing
        FROM unnest(ids, revisions, results, errors) given (id, revision, result, error)
        LEFT JOIN LATERAL (SELECT * FROM _endpoint_health h WHERE h.endpoint_id = given.id AND h.revision = given.revision OFFSET 0) known ON true,
        LATERAL (
            SELECT s.id, s.route FROM _endpoint s WHERE s.id = given.id AND s.revision = given.revision AND s.queue_id + 0 = q.id
                -- A busy endpoint's row is written only every ten seconds.
                AND (given.result = 'delivered' AND known.failing_since IS NULL AND known.last_success_at > noted_at - interval '10 s') IS NOT TRUE
            FOR KEY SHARE SKIP LOCKED) e
        ORDER BY given.id
    LOOP
        IF one.result = 'delivered' THEN
            INSERT INTO _endpoint_health (endpoint_id, revision, last_success_at) VALUES (one.id, one.revision, noted_at)
            ON CONFLICT (endpoint_id) DO UPDATE
            SET (revision, last_success_at, failing_since, last_failure_at, last_error) = (one.revision, noted_at, NULL, NULL, NULL);
            IF one.was_failing THEN
                PERFORM _wake_probe(q.id, one.route);
            END IF;
            CONTINUE;
        END IF;
        -- An endpoint that nobody has tried for two days hasn't been failing all that time. The longest Retry-After is one day.
        INSERT INTO _endpoint_health AS h (endpoint_id, revision, failing_since, last_failure_at, last_error)
        VALUES (one.id, one.revision, noted_at, noted_at, _from_utf8(one.error))
        ON CONFLICT (endpoint_id) DO UPDATE SET revision = one.revision, last_failure_at = noted_at, last_error = excluded.last_error,
            failing_since = CASE WHEN h.revision = one.revision AND h.last_failure_at > noted_at - interval '2 days' THEN h.failing_since ELSE noted_at END
        RETURNING h.failing_since INTO since;
        IF one.result = 'gone' OR since <= noted_at - give_up_ms * interval '1 ms' THEN
            -- If another claim has the endpoint locked, its next failure disables it.
            UPDATE _endpoint SET disabled = true
            WHERE id = (SELECT id FROM _endpoint WHERE id = one.id AND revision = one.revision FOR NO KEY UPDATE SKIP LOCKED);
            IF FOUND THEN
                PERFORM _wake_route(q.id, one.route);
            END IF;
        END IF;
    END LOOP;
END $$;
