CREATE OR REPLACE FUNCTION rowpost._cancel(queue text, type text, key text, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    cancelled bigint;
BEGIN
    EXECUTE format('SELECT %s($1, $2, $3)', _emitter_function(queue, '_cancel_', '(text,text,bigint[])')) INTO cancelled USING type, key, ids;
    RETURN cancelled;
END $$;

CREATE OR REPLACE FUNCTION rowpost.cancel(queue text, type text, key text) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _check_event(type, key, NULL);
    RETURN _cancel(queue, type, key, NULL);
END $$;

CREATE OR REPLACE FUNCTION rowpost.cancel(queue text, ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN _cancel(queue, NULL, NULL, coalesce(ids, '{}'));
END $$;

COMMENT ON FUNCTION rowpost.cancel(text, text, text) IS 'Discards the scheduled events of a type and a key, and returns how many.';
COMMENT ON FUNCTION rowpost.cancel(text, bigint[]) IS 'Discards these scheduled events, and returns how many.';
