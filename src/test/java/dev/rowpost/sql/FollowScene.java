package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.api.Sink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A queue {@code q}, its {@code postgres} copy, and a stepped worker with only a worker's rights. The value {@code hush} is a secret. */
final class FollowScene implements AutoCloseable {
    final TestDatabase db = TestDatabase.migrated();
    final TestDatabase copy = db.closeLater(TestDatabase.empty());
    final String role = TestServer.get().createRole("worker");
    private final SteppedWorker worker;

    FollowScene() {
        db.run("SELECT rowpost.create_queue('q'), rowpost.grant_access(?, 'worker')", role);
        HikariDataSource pool = db.closeLater(new HikariDataSource());
        pool.setDataSource(db.dataSource(role));
        pool.setMinimumIdle(0);
        Sink sink = Workers.sink(Map.of("type", "postgres", "url", copy.url(), "create_tables", true));
        worker = db.closeLater(Workers.open(pool, "q", sink, Map.of()));
        worker.drain();
    }

    /** Runs each statement in a transaction of its own, and lets the worker finish after each. */
    FollowScene migrate(String... statements) {
        for (String statement : statements) {
            db.run(statement);
            settle();
        }
        return this;
    }

    FollowScene settle() {
        worker.tidy();
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .until(() -> {
                    worker.drain();
                    return db.number("SELECT count(*) FROM rowpost._repair WHERE state = 'running' AND NOT paced") == 0;
                });
        return this;
    }

    /** The copy's table has the query's rows, and there is no problem. */
    void assertCopy(String table, String query) {
        String rows = "SELECT jsonb_strip_nulls(to_jsonb(r))::text FROM (%s) r ORDER BY 1";
        assertThat(db.problems()).isEmpty();
        assertThat(copy.lines(rows.formatted("TABLE " + table))).isEqualTo(db.lines(rows.formatted(query)));
    }

    void assertNoSecretWasSent() {
        assertThat(db.lines("SELECT e::text FROM rowpost.events e")).noneMatch(event -> event.contains("hush"));
        assertThat(copy.text("SELECT database_to_xml(true, false, '')")).doesNotContain("hush");
    }

    List<String> captured() {
        return db.lines("SELECT source FROM rowpost.captures");
    }

    @Override
    public void close() throws Exception {
        db.close();
    }
}
