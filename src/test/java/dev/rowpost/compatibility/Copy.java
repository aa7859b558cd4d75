package dev.rowpost.compatibility;

import dev.rowpost.testing.TestDatabase;
import java.util.List;

/**
 * The target of the {@code postgres} sinks, with a schema for each queue. It logs every write. Until {@link #acceptAll},
 * it does with a row what the row's {@code note} says, as {@link Webhook} does.
 */
final class Copy {
    private static final int HANG_LOCK = 12_345;

    private final TestDatabase database;

    Copy(TestDatabase database, List<String> queues) {
        this.database = database;
        database.run("""
                CREATE TABLE writes (n bigserial, queue text, worker text, id int, version int);
                CREATE TABLE accepts_all ();
                CREATE FUNCTION receive() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN
                    IF NOT EXISTS (TABLE public.accepts_all) THEN
                        CASE NEW.note
                            WHEN 'reject' THEN RAISE check_violation;
                            WHEN 'retry' THEN RAISE serialization_failure;
                            WHEN 'orphan' THEN RAISE foreign_key_violation;
                            WHEN 'hang' THEN PERFORM pg_advisory_xact_lock_shared(%1$s);
                            ELSE NULL;
                        END CASE;
                    END IF;
                    INSERT INTO public.writes (queue, worker, id, version)
                    VALUES (TG_TABLE_SCHEMA, current_setting('test.worker'), NEW.id, NEW.version);
                    RETURN NULL;
                END $$;
                SELECT pg_advisory_lock(%1$s);""".formatted(HANG_LOCK));
        queues.forEach(queue -> database.run("""
                CREATE SCHEMA %1$s;
                CREATE TABLE %1$s.items (id int PRIMARY KEY, version int, note text);
                CREATE TRIGGER receive AFTER INSERT OR UPDATE ON %1$s.items FOR EACH ROW EXECUTE FUNCTION receive();""".formatted(queue)));
    }

    /** The sink's configuration. The worker's name ends up in the log of writes. */
    String sink(String queue, String worker) {
        return "{type: postgres, url: '%s?options=-c%%20test.worker%%3D%s', tables: {public.items: %s.items}}"
                .formatted(database.url(), worker, queue);
    }

    /** How many sessions hang in a write, over all queues. */
    long hanging() {
        return database.number("""
                SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = %s AND NOT granted
                AND database = (SELECT oid FROM pg_database WHERE datname = current_database())""".formatted(HANG_LOCK));
    }

    void stopHanging() {
        database.run("SELECT pg_advisory_unlock_all()");
    }

    void acceptAll() {
        database.run("INSERT INTO accepts_all DEFAULT VALUES");
    }

    long writesBy(String worker, String queue) {
        return database.number("SELECT count(*) FROM writes WHERE worker = ? AND queue = ?", worker, queue);
    }

    List<String> rows(String queue) {
        return database.lines("SELECT id, version, note FROM " + queue + ".items ORDER BY id");
    }

    /** The writes that replaced a row with an older version of it. */
    List<String> writesOutOfOrder() {
        return database.lines("""
                SELECT * FROM (SELECT *, lag(version) OVER (PARTITION BY queue, id ORDER BY n) AS previous FROM writes) w
                WHERE version < previous""");
    }
}
