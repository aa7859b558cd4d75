-- Finds the view's links (_register_view), tries them and creates the triggers (_install_view). It sets no search_path, because
-- names in links are resolved with the caller's.
CREATE OR REPLACE FUNCTION rowpost.capture_view(queue text, source regclass, key text[], links jsonb DEFAULT NULL, replace boolean DEFAULT false,
    time_zone text DEFAULT NULL, always boolean DEFAULT NULL, remember text[] DEFAULT NULL)
RETURNS TABLE (base_table text, query text, derived boolean)
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
BEGIN
    IF pg_catalog.jsonb_path_exists(links, 'strict $ ? (@.type() != "object" || exists(@.* ? (@.type() != "string")))') THEN
        RAISE invalid_parameter_value USING MESSAGE = 'links must be a JSON object, with a query for each table that it names',
            HINT = 'For example: {"public.actor": "SELECT film_id FROM changed JOIN public.film_actor USING (actor_id)"}';
    END IF;
    RETURN QUERY
    SELECT installed.*
    FROM rowpost._register_view(queue, source, key, ARRAY(SELECT g.key::pg_catalog.regclass FROM pg_catalog.jsonb_each_text(links) g),
            ARRAY(SELECT g.value FROM pg_catalog.jsonb_each_text(links) g), pg_catalog.current_schemas(false), replace, time_zone, always,
            remember) registered,
        rowpost._install_view(queue, registered.capture, registered.needs_triggers, registered.removed) installed;
EXCEPTION WHEN lock_not_available THEN
    RAISE lock_not_available USING
        MESSAGE = pg_catalog.format('a long transaction is using a table of view %s or queue %L, so capture_view gave up', source, queue),
        HINT = 'Try again when it has ended; pg_stat_activity shows it.';
END $$;

COMMENT ON FUNCTION rowpost.capture_view IS
    'Keeps a queue''s destination equal to a view, by triggers on its tables. Returns the links. Repeating it is harmless.';
