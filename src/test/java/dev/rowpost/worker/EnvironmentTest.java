package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Outcome;
import dev.rowpost.schema.Migrator;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.PgBouncer;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.jooq.exception.DataAccessException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Databases as people really set them up. */
class EnvironmentTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.empty();

    /** Goes through every statement of a worker: a backfill, a failure, a requeue and the janitor. */
    private void assertWorks(DataSource source) {
        Migrator.migrate(db.dataSource());
        db.run("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a')")
                .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 't'), rowpost.backfill('q')");
        MemorySink sink = MemorySink.copy().refusing("bad", Outcome.rejected("no"));
        try (SteppedWorker worker = Workers.open(source, "q", sink, Map.of())) {
            for (int i = 2; i < 10; i++) {
                db.run("INSERT INTO t VALUES (?, 'bad')", i);
                worker.drain();
            }
            db.run("UPDATE t SET v = 'b' WHERE id = 2").run("SELECT rowpost.requeue('q')");
            sink.mended();
            worker.drain();
            worker.tidy();
        }
        assertThat(sink.rows()).hasSize(9).startsWith("1 a", "2 b");
        assertThat(db.lines("TABLE rowpost.problems")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER DATABASE %s SET default_transaction_isolation = serializable",
                "ALTER DATABASE %1$s SET search_path = ''; ALTER DATABASE %1$s SET standard_conforming_strings = off;"
                        + " ALTER DATABASE %1$s SET quote_all_identifiers = on",
                "CREATE SCHEMA \"odd one\"; CREATE EXTENSION hstore SCHEMA \"odd one\"; GRANT USAGE ON SCHEMA \"odd one\" TO PUBLIC",
                "CREATE PUBLICATION everything FOR ALL TABLES"
            })
    void works(String setUp) {
        db.superuser().run(setUp.formatted(db.name()));

        assertWorks(db.dataSource());
    }

    @Test
    void worksThroughPgBouncerInTransactionMode(@TempDir Path folder) throws IOException {
        try (PgBouncer pooler = new PgBouncer(db, folder, 2)) {
            assertWorks(pooler.dataSource());
        }
    }

    @Test
    void aClaimOutlastsTheDatabasesOwnTimeouts() {
        Migrator.migrate(db.dataSource());
        db.run("SELECT rowpost.create_queue('q'), rowpost.emit('q', 't', 'k', '1')");
        db.run("ALTER DATABASE " + db.name() + " SET idle_in_transaction_session_timeout = '1s'");
        db.run("ALTER DATABASE " + db.name() + " SET " + (db.version() >= 17 ? "transaction" : "statement")
                + "_timeout = '1s'");
        AtomicInteger calls = new AtomicInteger();
        MemorySink slow = MemorySink.stream().answering(event -> {
            calls.incrementAndGet();
            Wait.until(
                    "the timeouts have passed",
                    () -> db.text("SELECT bool_or(xact_start < now() - interval '1.2 s')"
                                    + " FROM pg_stat_activity WHERE datname = current_database()")
                            .equals("t"));
            return Outcome.DELIVERED;
        });

        SteppedWorker worker = Workers.open(db, "q", slow);

        // On a slow machine those timeouts may end a statement that comes before the claim.
        await().ignoreException(DataAccessException.class).until(() -> calls.get() > 0 || worker.pass() > 0);

        assertThat(db.text("SELECT status FROM rowpost.events")).isEqualTo("processed");
    }
}
