package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.Rowpost;
import dev.rowpost.api.Handler;
import dev.rowpost.queue.QueueState;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Quiet queues are polled together, and each still finds its own work. */
class SharedPollTest {
    @AutoClose
    private final TestDatabase db =
            TestDatabase.migrated().run("SELECT rowpost.create_queue('q' || g) FROM generate_series(1, 7) g");

    private List<QueueStore> stores() {
        return Stream.of("q3", "q1", "q2")
                .map(queue -> QueueStore.open(db.dataSource(), queue))
                .toList();
    }

    @Test
    void oneStatementFindsEachQueuesWork() {
        Session late = db.session().run("BEGIN").run("SELECT rowpost.emit('q3', 'type', 'key', '{}')");
        db.run("SELECT rowpost.emit('q2', 'type', 'key', '{}')");
        assertThat(QueueStore.pollTogether(stores()).states())
                .extracting(QueueState::isIdle)
                .containsExactly(true, true, false);

        late.run("COMMIT");
        db.run("SELECT rowpost.pause('q2')");

        assertThat(QueueStore.pollTogether(stores()).states())
                .extracting(QueueState::isIdle)
                .containsExactly(false, true, true);
    }

    @Test
    void eachKindOfWorkIsFoundAcrossStatements() {
        db.run("""
        CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1); CREATE VIEW v AS TABLE t;
        SELECT rowpost.capture('q2', 't'); SELECT rowpost.backfill('q2');
        SELECT rowpost.emit('q4', 'type', 'key', '{}');
        SELECT rowpost._park(4, jsonb_build_array(jsonb_build_object('id', id, 'lane', lane, 'status', 'retrying', 'reason', 'undecided',
            'attempts', 0, 'delay_ms', 0)), '{}') FROM rowpost._pending_4;
        SELECT rowpost.capture_view('q7', 'v', '{id}')""");
        db.run("INSERT INTO t VALUES (2)");
        List<QueueStore> stores = IntStream.of(7, 6, 5, 4, 3, 1, 2)
                .mapToObj(id -> QueueStore.open(db.dataSource(), "q" + id))
                .toList();

        List<QueueState> states = QueueStore.pollTogether(stores).states();

        assertThat(states).map(QueueState::unbuilt).containsExactly(true, false, false, false, false, false, false);
        assertThat(stores)
                .map(store -> store.poll().undecided())
                .containsExactly(false, false, false, true, false, false, false);
        assertThat(states).map(QueueState::backfilling).containsExactly(false, false, false, false, false, false, true);
        assertThat(states).map(QueueState::pending).containsExactly(false, false, false, true, false, false, true);
    }

    @Test
    void theSnapshotChangesWhenAnOlderTransactionCommitsLast() {
        QueueStore store = stores().get(0);
        Session late = db.session().run("BEGIN").run("SELECT rowpost.emit('q3', 'type', 'key', '{}')");
        db.run("SELECT rowpost.emit('q2', 'type', 'key', '{}')");
        String before = store.serverSnapshot();

        late.run("COMMIT");

        assertThat(store.serverSnapshot()).isNotEqualTo(before);
    }

    @Test
    void aPollSaysWhenTheFirstEventOfAnyLaneIsDue() {
        db.run("""
                SELECT rowpost.emit(queue, 'type', n::text, '{}', now() + n * interval '1 day')
                FROM unnest('{q1,q2,q3}'::text[]) queue, generate_series(1, 50) n;
                UPDATE rowpost._scheduled_1 SET deliver_at = now() + interval '1 s' WHERE id = (SELECT max(id) FROM rowpost._scheduled_1);
                UPDATE rowpost._scheduled_2 SET deliver_at = '-infinity' WHERE id = (SELECT max(id) FROM rowpost._scheduled_2)""");

        List<QueueState> states = QueueStore.pollTogether(stores()).states();

        assertThat(states.get(0).dueIn()).isNull();
        assertThat(states.get(1).dueIn()).isBetween(Duration.ZERO, Duration.ofSeconds(1));
        assertThat(states.get(2).dueIn()).isZero();
        assertThat(states)
                .map(QueueState::timerDue)
                .containsExactly(false, states.get(1).dueIn().isZero(), true);
    }

    @Test
    void quietQueuesFindALateCommitAndATimer() throws Exception {
        List<String> delivered = new CopyOnWriteArrayList<>();
        Handler handler = event -> delivered.add(event.queue());
        Session late = db.session().run("BEGIN").run("SELECT rowpost.emit('q1', 'type', 'key', '{}')");
        db.run("SELECT rowpost.emit('q2', 'type', 'key', '{}', now() + interval '3 s')");
        try (Rowpost unused = Rowpost.builder(db.dataSource())
                .handle("q1", handler)
                .handle("q2", handler)
                .start()) {
            Wait.until("the timer is delivered", Duration.ofSeconds(25), () -> delivered.size() == 1);
            late.run("COMMIT");
            Wait.until("the event is delivered", Duration.ofSeconds(25), () -> delivered.size() == 2);
        }
        assertThat(delivered).containsExactly("q2", "q1");
    }

    @Test
    void aLockOnOneQueueHoldsUpNoOther() throws Exception {
        List<String> delivered = new CopyOnWriteArrayList<>();
        Handler handler = event -> delivered.add(event.queue());
        try (Rowpost worker = Rowpost.builder(db.dataSource())
                .handle("q1", handler)
                .handle("q2", handler)
                .start()) {
            Wait.until(
                    "both queues wait for the shared poll",
                    () -> Thread.getAllStackTraces().values().stream()
                                    .filter(stack -> Stream.of(stack)
                                            .anyMatch(frame ->
                                                    frame.getMethodName().equals("awaitWork")))
                                    .count()
                            >= 2);
            assertThat(worker.awaitIdle(Duration.ZERO)).isTrue();
            Session lock = db.session().run("BEGIN").run("LOCK rowpost._pending_1");

            db.run("SELECT rowpost.emit('q2', 'type', 'key', '{}')");

            Wait.until("the event is delivered", Duration.ofSeconds(25), () -> !delivered.isEmpty());
            lock.run("ROLLBACK");
        }
        assertThat(delivered).containsExactly("q2");
    }
}
