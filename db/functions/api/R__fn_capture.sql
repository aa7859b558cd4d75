-- Checks the options, generates the trigger function (_register_capture) and attaches it to the table (_create_triggers). Returns
-- whether there was anything to do. Like capture it sets no search_path, because names in the filter are resolved with the caller's.
CREATE OR REPLACE FUNCTION rowpost._install_capture(queue text, source regclass, columns text[], except_columns text[], filter text,
    key text[], always boolean, replace boolean, send_new_columns boolean) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
DECLARE
    alias constant text := pg_catalog.concat('r', pg_catalog.md5(pg_catalog.gen_random_uuid()::text));
    condition text;
    capture_id integer;
BEGIN
    IF NOT rowpost._needs_capture(queue, source, columns, except_columns, filter, key, always, replace, send_new_columns) THEN
        RETURN false;
    ELSIF filter IS NOT NULL THEN
        condition := rowpost._filter_condition(source, filter, alias);
    END IF;
    SELECT * INTO capture_id, always
    FROM rowpost._register_capture(queue, source, columns, except_columns, filter, key, always, replace, send_new_columns);
    PERFORM rowpost._create_triggers(capture_id, source, condition, alias, always);
    PERFORM rowpost._finish_capture(queue, source, rowpost._lend_table(source));
    RETURN true;
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING
        MESSAGE = pg_catalog.format('a long transaction is using table %s or queue %L, so capture gave up', source, queue),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $$;

CREATE OR REPLACE FUNCTION rowpost.capture(
    queue text, source regclass, columns text[] DEFAULT NULL, except_columns text[] DEFAULT NULL, filter text DEFAULT NULL,
    key text[] DEFAULT NULL, always boolean DEFAULT NULL, replace boolean DEFAULT false, send_new_columns boolean DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
BEGIN
    IF rowpost._install_capture(queue, source, columns, except_columns, filter, key, always, replace, send_new_columns) THEN
        PERFORM rowpost._lend_sequences(ARRAY[source]);
    END IF;
END $$;

COMMENT ON FUNCTION rowpost.capture IS
    'Installs the triggers that write a table''s changes to a queue. Repeating it is harmless; other options need replace.';
