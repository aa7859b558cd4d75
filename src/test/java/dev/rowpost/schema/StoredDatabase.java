package dev.rowpost.schema;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;

/** A database that is restored from the dump of a schema version, and upgraded. */
record StoredDatabase(TestDatabase db) {
    void restore(int version) throws IOException {
        // The driver can't split a script that has BEGIN ATOMIC, and only the simple protocol takes it whole.
        TestServer server = TestServer.get();
        try (Session session = new Session(server.jdbcUrl(db.name(), server.owner()) + "&preferQueryMode=simple")) {
            session.run(Files.readString(StoredState.dumpOf(version)));
        }
    }

    /** Gives up at the first wait. */
    Migrator impatient() {
        return new Migrator(db.dataSource(), Release.CURRENT, Duration.ZERO);
    }

    /** Upgrades until this step is the next. */
    void advanceTo(String step) {
        while (!step.equals(new Migrator(db.dataSource()).advance().nextStep())) {
            skipTheWaitForWorkers();
        }
    }

    Migrator.Result upgrade() {
        Migrator migrator = new Migrator(db.dataSource());
        migrator.advance();
        skipTheWaitForWorkers();
        return migrator.upgrade();
    }

    void skipTheWaitForWorkers() {
        db.run("SELECT setval(to_regclass('rowpost._old_worker_seen'), 1)");
    }

    /** The rows that a view has lost or gained. Later releases may add columns, and ages and sizes change. */
    List<String> differences() {
        db.run("SET TimeZone = 'UTC'");
        return db.lines("SELECT tablename FROM pg_tables WHERE schemaname = 'expected'").stream()
                .flatMap(view -> db.lines("""
                        WITH old AS (SELECT shown - '{oldest_pending_age,bytes}'::text[] AS shown FROM expected.%1$s),
                        new AS (
                            SELECT (SELECT jsonb_object_agg(key, value) FROM jsonb_each(to_jsonb(v))
                                    WHERE key IN (SELECT jsonb_object_keys(shown) FROM old))
                            FROM rowpost.%1$s v)
                        SELECT '%1$s', * FROM ((TABLE old EXCEPT ALL TABLE new) UNION ALL (TABLE new EXCEPT ALL TABLE old)) d
                        """.formatted(view)).stream())
                .toList();
    }
}
