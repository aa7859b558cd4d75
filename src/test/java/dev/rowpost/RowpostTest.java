package dev.rowpost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/** The library, as an application uses it. */
class RowpostTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("SELECT rowpost.create_queue('q')")
            .run(
                    "CREATE TABLE ledger (seq bigint, key text CHECK (key <> 'bad'), UNIQUE (key) DEFERRABLE INITIALLY DEFERRED)");

    private static void book(Event event, Connection connection) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO ledger VALUES (?, ?)")) {
            insert.setLong(1, event.seq());
            insert.setString(2, event.keyText());
            insert.execute();
        }
    }

    @Test
    void anEventEmittedInATransactionArrivesOnlyIfThatCommits() throws Exception {
        List<Event> received = new CopyOnWriteArrayList<>();
        try (Rowpost worker = Rowpost.builder(db.dataSource())
                        .handle("q", received::add)
                        .start();
                Connection connection = db.dataSource().getConnection()) {
            connection.setAutoCommit(false);
            Rowpost.emit(connection, "q", "order.paid", "undone", "{}");
            connection.rollback();
            long seq = Rowpost.emit(connection, "q", "order.paid", "7", "{\"total\": 1.50}");
            connection.commit();

            assertThat(worker.awaitIdle(PATIENCE)).isTrue();
            assertThat(worker.isReady()).isTrue();
            assertThat(received)
                    .singleElement()
                    .extracting(Event::seq, Event::source, Event::keyText, Event::payload)
                    .containsExactly(seq, "order.paid", "7", "{\"total\":1.50}");
        }
    }

    @Test
    void aThrowUndoesOnlyThatEventsWrites() throws InterruptedException {
        db.run("SELECT rowpost.emit('q', 't', k, '{}') FROM unnest('{a,throw,bad,commit,a,b}'::text[]) k");
        try (Rowpost worker = Rowpost.builder(db.dataSource())
                .configure("q", Map.of("retry", Map.of("max_attempts", 1)))
                .handleInTransaction("q", (event, connection) -> {
                    book(event, connection);
                    switch (event.keyText()) {
                        case "throw" -> throw new EventRejectedException("no");
                        case "commit" -> connection.commit();
                        default -> connection.close();
                    }
                })
                .start()) {
            worker.awaitIdle(PATIENCE);
        }

        assertThat(db.lines("SELECT key FROM ledger ORDER BY seq")).containsExactly("a", "b");
        assertThat(db.lines("SELECT id FROM rowpost.events WHERE status = 'failed' ORDER BY id"))
                .containsExactly("2", "3", "4", "5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"actor\": \"the pool's \\\\ ?\"}"})
    void oneEventsContextDoesNotReachTheNext(String ofSession) throws InterruptedException {
        db.run("SELECT rowpost.emit('q', 't', 'k', '{}') FROM generate_series(1, 3)");
        PGSimpleDataSource source = (PGSimpleDataSource) db.dataSource();
        if (!ofSession.isEmpty()) {
            source.setOptions(
                    "-c rowpost.context=" + ofSession.replace("\\", "\\\\").replace(" ", "\\ "));
        }
        List<String> seen = new CopyOnWriteArrayList<>();
        try (Rowpost worker = Rowpost.builder(source)
                .handleInTransaction("q", (event, connection) -> {
                    try (Statement statement = connection.createStatement()) {
                        ResultSet row =
                                statement.executeQuery("SELECT coalesce(current_setting('rowpost.context', true), '')");
                        row.next();
                        seen.add(row.getString(1));
                        statement.execute("SET LOCAL rowpost.context = '" + event.seq() + "'");
                    }
                })
                .start()) {
            worker.awaitIdle(PATIENCE);
        }

        assertThat(seen).containsExactly(ofSession, ofSession, ofSession);
    }

    @Test
    void eachEventIsBookedExactlyOnceWhileConnectionsAreKilled() throws InterruptedException {
        db.run("ALTER TABLE ledger DROP CONSTRAINT ledger_key_key");
        db.run("SELECT rowpost.emit('q', 't', (g % 40)::text, '{}') FROM generate_series(1, 500) g");
        Session killer = db.session();
        Random random = new Random(1);
        AtomicInteger calls = new AtomicInteger();
        try (Rowpost worker = Rowpost.builder(db.dataSource())
                .handleInTransaction("q", (event, connection) -> {
                    calls.incrementAndGet();
                    book(event, connection);
                    if (random.nextInt(60) == 0) {
                        killer.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                                + " WHERE datname = current_database() AND application_name LIKE 'rowpost claim%'");
                    }
                })
                .start()) {
            worker.awaitIdle(PATIENCE);
        }

        assertThat(db.text("SELECT count(*), count(DISTINCT seq) FROM ledger")).isEqualTo("500|500");
        assertThat(calls.get()).isGreaterThan(500);
    }

    @Test
    void deliversToASinkByItsType(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("events.jsonl");
        db.run("SELECT rowpost.emit('q', 't', 'k', '[1]')");
        try (Rowpost worker = Rowpost.builder(db.dataSource())
                .sink("q", "file", Map.of("path", file))
                .start()) {
            worker.awaitIdle(PATIENCE);
        }

        assertThat(Files.readString(file)).contains("\"payload\":[1]");
    }

    @Test
    void mistakesStopTheStart() throws Exception {
        assertThatThrownBy(() -> Rowpost.builder(db.dataSource())
                        .handle("qq", event -> {})
                        .start())
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("queue 'qq' does not exist");
        assertThatThrownBy(() -> Rowpost.builder(db.dataSource()).configure("q", Map.of("thread", 1)))
                .hasMessageContaining("queues.q.thread is an unknown key");
        try (TestDatabase empty = TestDatabase.empty()) {
            assertThatThrownBy(() -> Rowpost.builder(empty.dataSource())
                            .handle("q", event -> {})
                            .start())
                    .hasMessageContaining("not installed");
            Rowpost.migrate(empty.dataSource());
            assertThat(empty.lines("TABLE rowpost.queues")).isEmpty();
        }
    }

    @Test
    void aWorkerStopsWhenTheSchemaMovesPastIt() {
        try (Rowpost worker =
                Rowpost.builder(db.dataSource()).handle("q", event -> {}).start()) {
            db.run("UPDATE rowpost._installation SET version = 9");

            assertThatThrownBy(worker::await).hasMessageContaining("no longer serves this release");
        }
    }
}
