-- 32 random bytes in the form of Standard Webhooks. gen_random_uuid is the one strong source that needs no extension, and has 122 bits.
CREATE OR REPLACE FUNCTION rowpost._new_secret() RETURNS text
LANGUAGE sql SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT 'whsec_' || encode(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 'base64')
$$;

CREATE OR REPLACE FUNCTION rowpost.set_endpoint(
    queue text, route text, url text DEFAULT NULL, secret text DEFAULT NULL, types text[] DEFAULT NULL, headers jsonb DEFAULT NULL) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
#variable_conflict use_variable
DECLARE
    q constant _queue := _queue_for(queue, '{operator,admin}');
    made constant text := CASE WHEN secret IS NULL THEN _new_secret() END;
    origin constant text := '^[^/]*//[^/?]*';
    old _endpoint;
BEGIN
    IF route IS NULL OR length(route) NOT BETWEEN 1 AND 255 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'route must have 1 to 255 characters';
    ELSIF array_ndims(types) > 1 OR length(array_to_string(types, '')) > 4000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'types must be a flat list with at most 4000 characters in all';
    END IF;
    url := coalesce(url, (SELECT e.url FROM _endpoint e WHERE e.queue_id = q.id AND e.route = route FOR NO KEY UPDATE));
    IF url IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a new endpoint needs a url';
    END IF;
    PERFORM _check_endpoint_url(url), _check_endpoint_secret(secret), _check_endpoint_headers(headers);
    PERFORM _check_type_patterns(types) WHERE types IS NOT NULL;

    -- It repeats only if another transaction drops the endpoint between the two statements.
    WHILE old.id IS NULL LOOP
        INSERT INTO _endpoint (queue_id, route, url, secret, types, headers)
        VALUES (q.id, route, url, coalesce(secret, made), types, coalesce(headers, '{}')) ON CONFLICT DO NOTHING;
        IF FOUND THEN
            RETURN made;
        END IF;
        SELECT * INTO old FROM _endpoint e WHERE e.queue_id = q.id AND e.route = route FOR NO KEY UPDATE;
    END LOOP;

    IF headers IS NULL AND old.headers <> '{}' AND lower(substring(url, origin)) <> lower(substring(old.url, origin)) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the url names another server, so the headers must be given again',
            HINT = 'They may hold a token that was meant for the old one. For no headers, give headers => ''{}''.';
    END IF;
    secret := coalesce(secret, old.secret);
    types := coalesce(types, old.types);
    headers := coalesce(headers, old.headers);
    IF (url, secret, types, headers) IS DISTINCT FROM (old.url, old.secret, old.types, old.headers) THEN
        UPDATE _endpoint e SET url = url, secret = secret, types = types, headers = headers, revision = gen_random_uuid(),
            previous_secret = CASE WHEN secret = old.secret THEN old.previous_secret END,
            previous_until = CASE WHEN secret = old.secret THEN old.previous_until END
        WHERE e.id = old.id;
        PERFORM _wake_route(q.id, route);
    END IF;
    RETURN NULL;
END $$;

COMMENT ON FUNCTION rowpost.set_endpoint IS
    'Adds or changes the endpoint of a route. What is left out stays as it is. Returns the secret if it has made one.';
