-- The functions that change an endpoint which exists. Each locks the endpoint's row before it looks at events: see _lock_endpoints.

CREATE OR REPLACE FUNCTION rowpost._endpoint_for(queue text, route text) RETURNS rowpost._endpoint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{operator,admin}');
    endpoint _endpoint;
BEGIN
    SELECT * INTO endpoint FROM _endpoint e WHERE e.queue_id = q.id AND e.route = _endpoint_for.route FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('queue %L has no endpoint for route %L', queue, route),
            HINT = 'rowpost.endpoints lists them, and rowpost.set_endpoint adds one.';
    END IF;
    RETURN endpoint;
END $$;

CREATE OR REPLACE FUNCTION rowpost.rotate_endpoint_secret(queue text, route text, overlap interval DEFAULT '24 hours') RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    endpoint constant _endpoint := _endpoint_for(queue, route);
    made constant text := _new_secret();
BEGIN
    IF overlap IS NULL OR overlap NOT BETWEEN '0' AND '365 days' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'overlap must be from 0 to 365 days';
    END IF;
    UPDATE _endpoint SET secret = made, previous_secret = secret, previous_until = clock_timestamp() + overlap, revision = gen_random_uuid()
    WHERE id = endpoint.id;
    PERFORM _wake_route(endpoint.queue_id, route);
    RETURN made;
END $$;

CREATE OR REPLACE FUNCTION rowpost.disable_endpoint(queue text, route text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    endpoint constant _endpoint := _endpoint_for(queue, route);
BEGIN
    UPDATE _endpoint SET disabled = true WHERE id = endpoint.id;
    PERFORM _wake_route(endpoint.queue_id, route);
END $$;

CREATE OR REPLACE FUNCTION rowpost.enable_endpoint(queue text, route text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    endpoint constant _endpoint := _endpoint_for(queue, route);
BEGIN
    UPDATE _endpoint SET disabled = false, revision = gen_random_uuid() WHERE id = endpoint.id;
    RETURN _requeue_route(endpoint.queue_id, route, NULL);
END $$;

CREATE OR REPLACE FUNCTION rowpost.drop_endpoint(queue text, route text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    endpoint constant _endpoint := _endpoint_for(queue, route);
BEGIN
    DELETE FROM _endpoint WHERE id = endpoint.id;
    PERFORM _requeue_route(endpoint.queue_id, route, NULL); -- Workers then skip them.
END $$;

COMMENT ON FUNCTION rowpost.rotate_endpoint_secret IS
    'Gives an endpoint a new secret, and returns it. During the overlap, requests are also signed with the old one.';
COMMENT ON FUNCTION rowpost.disable_endpoint IS 'Sends an endpoint nothing more. Its events fail, and are kept for enable_endpoint.';
COMMENT ON FUNCTION rowpost.enable_endpoint IS 'Enables an endpoint, and requeues its failed and retrying events. Returns how many.';
COMMENT ON FUNCTION rowpost.drop_endpoint IS 'Removes an endpoint and its secrets. Its undelivered events are skipped.';
