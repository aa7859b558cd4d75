package dev.rowpost.sink.kafka;

import static dev.rowpost.testing.Overrides.overriding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Sink;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.SourceQuery;
import dev.rowpost.queue.ClaimLostException;
import dev.rowpost.schema.Migrator;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A row is deleted and inserted again, while the delete's first sender is still under way. The insert must stay last. */
class KafkaFenceTest {
    private static final String INSERT = "INSERT INTO items VALUES (1)";
    private static final String DELETE = "DELETE FROM items";

    @AutoClose
    private final KafkaScene scene = new KafkaScene().withTopic(Map.of());

    private final TestDatabase db = scene.db;

    /** What happens while a sink is frozen, and the call to its batch at which it freezes. */
    private record Freeze(String method, Runnable meanwhile) {}

    private final AtomicReference<Freeze> freeze = new AtomicReference<>();

    /** The broker knows of no transaction while the first request is stalled. The second one has the tombstone. */
    @ParameterizedTest
    @CsvSource({"1, false, c1 d1 t1 c1", "2, false, c1 d1 d1 t1 c1", "2, true, c1 d1 d1 t1 c1"})
    void aStalledRequestIsRefusedWhenItArrives(int request, boolean otherWorker, String records) throws Exception {
        KafkaProxy proxy = db.closeLater(new KafkaProxy(scene.broker));
        SteppedWorker worker = scene.worker(scene.sink(Map.of("bootstrap_servers", proxy.address(), "timeout", "2s")));
        db.run(INSERT);
        catchUp(worker);

        proxy.stallAt(request);
        db.run(DELETE);
        await().until(() -> worker.pass() == 0 && proxy.hasStalled());
        db.run(INSERT);
        catchUp(otherWorker ? scene.worker(scene.sink(Map.of())) : worker);
        proxy.release();

        assertThat(scene.all()).containsExactly(records.split(" ", -1));
        assertThat(scene.committed()).containsExactly("c1", "d1", "t1", "c1");
    }

    /** Each crash of the source retires the producers of all threads of all workers. */
    @Test
    void manyRetiredProducersAreFenced() {
        db.run("INSERT INTO rowpost._producer SELECT gen_random_uuid(), 1 FROM generate_series(1, 60)");
        db.run(INSERT);

        catchUp(scene.worker(scene.sink(Map.of())));

        assertThat(scene.committed()).containsExactly("c1");
        assertThat(db.number("SELECT count(*) FROM rowpost._producer")).isOne();
    }

    /** The calls come before the sink fences others, before it locks its producer, before the delete, and before the commit. */
    @ParameterizedTest
    @CsvSource({
        "_retired_producers, false, c1 d1 t1 c1",
        "_lock_producer, false, c1 d1 t1 c1",
        "keyHash, false, c1 d1 t1 c1",
        "keyHash, true, c1 d1 t1 c1",
        "confirmClaim, false, c1 d1 t1 d1 t1 c1"
    })
    void aFrozenWorkerAddsNothingWhenItWakes(String method, boolean sameSink, String records) {
        Sink sink = scene.sink(Map.of());
        SteppedWorker worker = scene.worker(freezable(sink));
        SteppedWorker successor = scene.worker(sameSink ? sink : scene.sink(Map.of()));
        db.run(INSERT);
        catchUp(worker);

        db.run(DELETE);
        freeze.set(new Freeze(method, () -> takeOver(successor)));
        assertThatThrownBy(worker::pass).isInstanceOf(ClaimLostException.class);

        assertThat(scene.all()).containsExactly(records.split(" ", -1));
        assertThat(scene.committed()).containsExactly("c1", "d1", "t1", "c1");
        db.run(DELETE);
        catchUp(worker);
        assertThat(scene.committed()).containsExactly("c1", "d1", "t1", "c1", "d1", "t1");
    }

    @Test
    void aWorkerThatFrozeWhileItMadeItsProducerSendsNothingAndFencesNobody() {
        SteppedWorker successor = scene.worker(scene.sink(Map.of()));
        Sink sink = scene.sink(Map.of());
        AtomicBoolean first = new AtomicBoolean(true);
        SteppedWorker worker = scene.worker(overriding(Sink.class, sink, Map.of("beforeClaim", arguments -> {
            SourceDatabase source = (SourceDatabase) arguments[0];
            return sink.beforeClaim(overriding(SourceDatabase.class, source, Map.of("transact", query -> {
                if (first.getAndSet(false)) {
                    db.run(INSERT);
                    catchUp(successor);
                }
                return source.transact((SourceQuery<?>) query[0]);
            })));
        })));
        db.run(INSERT).run(DELETE);

        assertThat(worker.pass()).isZero();
        assertThat(first).isFalse();
        assertThat(db.lines("TABLE rowpost._producer")).hasSize(2);
        db.run("UPDATE items SET name = 'b'");

        assertThat(successor.pass()).isOne();
        assertThat(scene.all()).containsExactly("c1", "d1", "t1", "c1", "u1");
    }

    /** The crash undoes the marks of the first events, and the locks of the frozen worker's claim. */
    @Test
    void aWorkerThatFrozeBeforeACrashOfTheSourceAddsNothing() {
        Server server = new Server(
                db.closeLater(new Scratch()),
                Server.embedded(),
                "fsync=off",
                "autovacuum=off",
                "wal_writer_delay=10s",
                "bgwriter_delay=10s");
        Database source = server.postgres();
        Migrator.migrate(source.dataSource());
        source.run(KafkaScene.SCHEMA).run(INSERT);
        SteppedWorker worker = db.closeLater(
                Workers.open(source.dataSource(), "q", freezable(scene.sink(Map.of())), Map.of("batch_size", 1)));
        SteppedWorker successor = db.closeLater(Workers.open(source.dataSource(), "q", scene.sink(Map.of()), Map.of()));
        worker.drain();
        source.run("UPDATE items SET name = 'b'").run(DELETE);
        assertThat(worker.pass()).isOne();

        freeze.set(new Freeze("keyHash", () -> {
            server.crash();
            server.restart();
            source.run(INSERT);
            successor.drain();
        }));
        assertThatThrownBy(worker::pass).isInstanceOf(ClaimLostException.class);

        // The update comes twice unless the server happened to write its mark.
        assertThat(String.join(" ", scene.all())).matches("c1 u1( u1)? d1 t1 c1");
    }

    @Test
    void workersThatTakeTurnsKeepTheirProducers() {
        String role = TestServer.get().createRole("worker");
        db.run("SELECT rowpost.grant_access(?, 'worker', 'q')", role).run(INSERT);
        List<SteppedWorker> workers = List.of(
                scene.worker(scene.sink(Map.of())),
                db.closeLater(Workers.open(db.pool(role), "q", scene.sink(Map.of()), Map.of())));

        for (int turn = 0; turn < 4; turn++) {
            assertThat(workers.get(turn % 2).pass()).isOne();
            db.run("UPDATE items SET name = ?", "turn " + turn);
        }

        assertThat(scene.all()).containsExactly("c1", "u1", "u1", "u1");
        assertThat(db.lines("TABLE rowpost._producer")).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "VACUUM FREEZE rowpost._active_producer",
                "BEGIN; UPDATE rowpost._active_producer SET registered_at = now() - interval '2 hours';"
                        + " SELECT FROM rowpost._active_producer FOR UPDATE; COMMIT"
            })
    void aProducerThatIsOldOrWhoseLockIsErasedIsReplacedWithNoOutage(String statement) {
        SteppedWorker worker = scene.worker(scene.sink(Map.of()));
        db.run(INSERT);
        catchUp(worker);
        List<String> before = db.lines("SELECT id FROM rowpost._producer");

        db.run(statement).run(DELETE);

        assertThat(worker.pass()).isOne();
        assertThat(db.lines("SELECT id FROM rowpost._producer")).hasSize(1).doesNotContainAnyElementsOf(before);
        db.run("SELECT rowpost.drop_queue('q')");
        assertThat(db.lines("TABLE rowpost._producer")).isEmpty();
    }

    private Sink freezable(Sink sink) {
        return KafkaScene.watched(sink, method -> {
            Freeze due = freeze.get();
            if (due != null && due.method().equals(method)) {
                freeze.set(null);
                due.meanwhile().run();
            }
            return null;
        });
    }

    /** Ends the frozen claim as {@code claim_timeout} does, inserts the row again, and has the successor deliver both. */
    private void takeOver(SteppedWorker successor) {
        assertThat(db.lines("""
                SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
                WHERE datname = current_database() AND state = 'idle in transaction'""")).hasSize(1);
        db.run(INSERT);
        catchUp(successor);
    }

    private void catchUp(SteppedWorker worker) {
        await().pollInSameThread()
                .until(() -> worker.drain() >= 0 && db.number("SELECT pending FROM rowpost.queues") == 0);
    }
}
