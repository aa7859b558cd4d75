package dev.rowpost.outbox;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A queue with consumers and no worker: captured rows, the janitor's work, and a worker that comes later. */
class ConsumedQueueTest {
    private static final String DRAIN =
            "SELECT rowpost.ack('q', ARRAY(SELECT receipt FROM rowpost.receive('q', 10000)))";
    private static final String FILL =
            "SELECT count(rowpost.emit('q', 't', gen_random_uuid()::text, to_jsonb(repeat('x', 7000)))) FROM generate_series(1, 400)";
    private static final String CONSUMER = TestServer.get().createRole("consumer");
    private static final String WORKER = TestServer.get().createRole("worker");

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("SELECT rowpost.create_queue('q')")
            .run("SELECT rowpost.grant_access(?, 'consumer'), rowpost.grant_access(?, 'worker')", CONSUMER, WORKER);

    private final Session consumer = db.session(CONSUMER);

    @Test
    void aBackfilledRowComesWithItsTypesUnderAnySettings() {
        db.run("""
                CREATE TYPE pair AS (a int, b text);
                CREATE TABLE t (id int PRIMARY KEY, gone int, doc jsonb, tags text[], p pair, at timestamptz, span interval, name text, nothing text);
                ALTER TABLE t DROP gone;
                INSERT INTO t VALUES (1, '{"a": [1.50]}', '{"x,y",NULL}', (2, 'q"'), '2026-03-04 05:06:07.000008Z', '-1 day -2 hours', E'\\\\ "', NULL);
                SELECT rowpost.capture('q', 't'); SELECT rowpost.backfill('q'); INSERT INTO t (id, name) VALUES (2, '')""");
        String rows =
                "SELECT to_jsonb(rowpost.to_row(NULL::t, after)), rowpost.to_row(NULL::t, before) IS NULL FROM rowpost.receive('q')";
        consumer.run("SET array_nulls = off");

        assertThat(consumer.lines(rows)).isEqualTo(db.lines("SELECT to_jsonb(t), true FROM t WHERE id = 2"));
        assertThat(consumer.lines(rows)).isEqualTo(db.lines("SELECT to_jsonb(t), true FROM t WHERE id = 1"));
    }

    @Test
    void maintainFreesSpaceFollowsDdlAndBuildsViews() {
        db.run("""
                CREATE SCHEMA app; CREATE TABLE t (id int PRIMARY KEY); CREATE VIEW v AS SELECT id FROM t;
                SELECT rowpost.capture_schema('q', 'app'); SELECT rowpost.capture_view('q', 'v', '{id}');
                GRANT SELECT ON v TO\s""" + WORKER);
        db.run(FILL);
        assertThat(consumer.number(DRAIN)).isEqualTo(400);
        assertThat(db.lines("SELECT fix FROM rowpost.problems")).contains("CALL rowpost.maintain();");
        db.run(
                "CREATE TABLE app.later (id int PRIMARY KEY); INSERT INTO app.later VALUES (1); INSERT INTO t VALUES (2)");

        db.session(WORKER)
                .run("SET default_transaction_isolation = serializable")
                .run("CALL rowpost.maintain()")
                .run("CALL rowpost.maintain()");

        assertThat(db.problems()).isEmpty();
        assertThat(consumer.lines("SELECT source FROM rowpost.receive('q')")).containsExactly("public.v");
        assertThat(consumer.lines("SELECT source FROM rowpost.receive('q')")).containsExactly("app.later");
        db.run("CALL rowpost.maintain()");
        assertThat(db.number("SELECT pg_relation_size('rowpost._pending_1_1')")).isZero();
    }

    @Test
    void noEventIsMissedWhileADumpHasLockedTheSegments() {
        db.session().run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM rowpost._pending_1");

        for (int round = 0; round < 4; round++) {
            db.run(FILL).run("CALL rowpost.maintain()").run("SELECT rowpost.emit('q', 't', 'k', '{}')");
            assertThat(consumer.number(DRAIN)).isEqualTo(401);
        }

        assertThat(db.text("SELECT sealed_slots <> '{}' AND open_parts <> '{}' FROM rowpost._seal"))
                .isEqualTo("t");
    }

    @Test
    void aWorkerCountsNoCrashForARollbackAndRespectsALease() {
        db.run("SELECT rowpost.emit('q', 'first', 'k', '{}')");
        consumer.run("BEGIN; SELECT rowpost.receive('q'); ROLLBACK");
        db.run(
                "SELECT rowpost._note_abandoned(1, array_agg(lane), array_agg(lane), false, '{10000,100}') FROM rowpost._pending_1");
        assertThat(db.number("SELECT sum(crashes) FROM rowpost._lane_1")).isZero();

        String receipt = consumer.text("SELECT receipt FROM rowpost.receive('q', lease => '1 hour')");
        db.run("SELECT rowpost.emit('q', 'second', 'k', '{}')");
        MemorySink sink = MemorySink.stream();
        var worker = Workers.open(db, "q", sink);
        worker.drain();
        assertThat(sink.events()).isEmpty();

        consumer.run("SELECT rowpost.ack('q', ARRAY[?])", receipt);
        worker.drain();
        assertThat(sink.events())
                .singleElement()
                .matches(event -> event.source().equals("second"));
    }

    @Test
    void receiveWaitsForDropQueueWithNoLockThatItNeeds() {
        Session admin = db.session().run("BEGIN; LOCK TABLE rowpost._lane_1");
        long pid = consumer.number("SELECT pg_backend_pid()");
        CompletableFuture<Long> received = inBackground(() -> consumer.number(DRAIN));
        await().until(() -> db.number("SELECT cardinality(pg_blocking_pids(?::int))", pid) > 0);

        admin.run("LOCK TABLE rowpost._pending_1, rowpost._parked_1, rowpost._scheduled_1 NOWAIT; COMMIT");

        assertThat(received.join()).isZero();
    }

    @Test
    void aCopysQueueIsRefused() {
        Workers.open(db, "q", MemorySink.copy()).drain();

        assertThatThrownBy(() -> consumer.run(DRAIN)).hasMessageContaining("queue 'q' feeds a copy");
        assertThatThrownBy(() -> db.run("SELECT rowpost.subscribe('q', '{*}')"))
                .hasMessageContaining("queue 'q' feeds a copy");
    }
}
