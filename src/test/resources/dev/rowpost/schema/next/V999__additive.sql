UPDATE rowpost._installation SET version = 999;

-- Running claims use the tables below. This waits for them, and keeps out new ones. The application's writes never lock a lane.
DO $$
DECLARE
    short constant text := current_setting('lock_timeout');
    queue integer;
BEGIN
    SET LOCAL lock_timeout = '60s';
    FOR queue IN SELECT id FROM rowpost._queue ORDER BY id LOOP
        EXECUTE format('LOCK TABLE rowpost._lane_%s IN EXCLUSIVE MODE', queue);
    END LOOP;
    PERFORM set_config('lock_timeout', short, true);
END $$;

-- The default looks like placeholders to an application's Flyway, and like variables to psql.
ALTER TABLE rowpost._queue ADD COLUMN note text DEFAULT '${a} $${{b}} :c \d';

-- Each queue's pending table is the one that the application's writes touch.
DO $$
DECLARE
    pending regclass;
BEGIN
    FOR pending IN
        SELECT oid FROM pg_class
        WHERE relnamespace = 'rowpost'::regnamespace AND relname ~ '^_pending' AND relkind = 'r'
            AND oid NOT IN (SELECT inhrelid FROM pg_inherits)
    LOOP
        EXECUTE format('ALTER TABLE %s ADD COLUMN trace text', pending);
    END LOOP;
END $$;
