-- The checks of set_endpoint's arguments. A URL, a secret or a header's value may be secret, so no message quotes one.

-- It accepts only what a worker can parse. Whether the address is public is checked at each connection.
CREATE OR REPLACE FUNCTION rowpost._check_endpoint_url(url text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET standard_conforming_strings = on AS $$
DECLARE
    parts text[];
    host_and_port text[];
    cause text;
BEGIN
    IF length(url) > 2000 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('url has %s characters, and the limit is 2000', length(url));
    END IF;
    parts := regexp_match(url COLLATE "C", '^https?://([^/?#]*)(.*)$', 'i');
    host_and_port := regexp_match(parts[1] COLLATE "C",
        '^(?:(?:[A-Za-z0-9_-]{1,63}\.)*[A-Za-z0-9_-]{1,63}\.?|\[([0-9A-Fa-f]*:[0-9A-Fa-f:.]+)\])(?::([0-9]{1,5}))?$');
    cause := CASE
        WHEN parts IS NULL THEN 'must start with http:// or https://'
        WHEN url COLLATE "C" ~ '[^!-~]' THEN 'has a space, a control character or one beyond ASCII; percent-encode it, and write a host in Punycode'
        WHEN strpos(parts[1], '@') > 0 THEN 'has a user or a password; give an Authorization header instead'
        WHEN host_and_port IS NULL OR length(parts[1]) > 260 THEN 'has no valid host and port'
        WHEN host_and_port[2]::integer NOT BETWEEN 1 AND 65535 THEN 'has a port outside 1 to 65535'
        WHEN parts[2] COLLATE "C" ~ '[]["#<>\\^`{|}]|%(?![0-9A-Fa-f]{2})' THEN 'has one of " # < > [ \ ] ^ ` { | } or a stray % after its host; percent-encode it'
    END;
    IF cause IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'url ' || cause;
    END IF;
    PERFORM host_and_port[1]::inet;
EXCEPTION WHEN invalid_text_representation THEN
    RAISE invalid_parameter_value USING MESSAGE = 'url has no valid host and port';
END $$;

CREATE OR REPLACE FUNCTION rowpost._check_endpoint_secret(secret text) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    key constant text := regexp_replace(secret COLLATE "C", '^whsec_', '');
BEGIN
    IF (CASE WHEN key COLLATE "C" ~ '^[A-Za-z0-9+/]+={0,2}$' AND length(key) % 4 = 0 THEN length(decode(key, 'base64')) NOT BETWEEN 16 AND 256
        ELSE true END) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'secret must be 16 to 256 bytes in base64, with or without whsec_ in front',
            HINT = 'Leave it out, and set_endpoint makes one for a new endpoint.';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION rowpost._check_endpoint_headers(headers jsonb) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    reserved constant text[] := '{connection,content-length,content-type,expect,host,transfer-encoding,upgrade,
        webhook-id,webhook-signature,webhook-timestamp}';
    cause text;
BEGIN
    IF jsonb_typeof(headers) <> 'object' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'headers must be a JSON object', HINT = 'For example: ''{"X-Region": "north"}''.';
    ELSIF length(headers::text) > 4000 THEN
        RAISE invalid_parameter_value USING MESSAGE = format('headers has %s characters, and the limit is 4000', length(headers::text));
    END IF;
    SELECT min(fault) INTO cause FROM (
        SELECT CASE
            WHEN key COLLATE "C" !~ '^[A-Za-z0-9!#$%&''*+.^_`|~-]+$' THEN 'a header''s name may have only letters, digits and a few signs, such as - and _'
            WHEN lower(key COLLATE "C") = ANY (reserved) THEN format('header %s is set by Rowpost; remove it', key)
            WHEN count(*) OVER (PARTITION BY lower(key COLLATE "C")) > 1 THEN format('header %s is given twice', key)
            WHEN jsonb_typeof(value) <> 'string' THEN format('header %s must be a string', key)
            WHEN (headers ->> key) COLLATE "C" ~ '[^ -~]' THEN format('header %s has a line break, another control character or one beyond ASCII', key)
        END FROM jsonb_each(headers)
    ) checked (fault);
    IF cause IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = cause;
    END IF;
END $$;
