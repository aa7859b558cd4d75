package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.Rowpost;
import dev.rowpost.api.Handler;
import dev.rowpost.api.Options;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A worker's queues share its connections and its memory, and one that is dropped stops no other. */
class BudgetTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    private void createQueues(int count) {
        db.run(
                "SELECT rowpost.create_queue('q' || g, lanes => 1), rowpost.emit('q' || g, 'type', 'key', '{}') FROM generate_series(1, ?) g",
                count);
    }

    @Test
    void queuesTakeTurnsAtTheLimitOnConnections() throws Exception {
        createQueues(8);
        HikariDataSource pool = db.pool();
        CountDownLatch threeInHand = new CountDownLatch(3);
        List<Integer> active = new CopyOnWriteArrayList<>();
        Rowpost.Builder builder = Rowpost.builder(pool).maxConnections(3);
        for (int queue = 1; queue <= 8; queue++) {
            builder.handle("q" + queue, event -> {
                threeInHand.countDown();
                threeInHand.await();
                active.add(pool.getHikariPoolMXBean().getActiveConnections());
            });
        }

        try (Rowpost worker = builder.start()) {
            assertThat(worker.awaitIdle(Duration.ofMinutes(1))).isTrue();
        }

        assertThat(active).hasSize(8).contains(3).allMatch(count -> count <= 3);
    }

    @Test
    void theDefaultLimitIsNeverLessThanOneQueueNeeds() {
        Assignment assignment =
                new Assignment("q", QueueSettings.read(new Options("q", Map.of("threads", 8))), MemorySink.stream());
        List<Integer> poolSizes = new ArrayList<>();
        ConnectionLimit withMonitor = new ConnectionLimit(OptionalInt.empty(), 1, poolSizes::add, OptionalInt.empty());

        assertThat(withMonitor.resolve(25, List.of(assignment))).isEqualTo(24);
        assertThat(withMonitor.resolve(5, List.of(assignment))).isEqualTo(9);
        assertThat(poolSizes).containsExactly(25, 10);
    }

    @Test
    void aLargeClaimWaitsForMemoryAndASmallOneDoesnt() {
        MemoryBudget budget = new MemoryBudget(256 << 20);
        MemoryBudget.Reservation first = budget.newReservation();
        MemoryBudget.Reservation second = budget.newReservation();

        assertThat(first.tryCover(1, 80 << 20))
                .as("an event larger than the budget")
                .isTrue();
        assertThat(second.tryCover(10_000, 10_000)).isFalse();
        assertThat(budget.newReservation().tryCover(50, 10_000)).isTrue();

        first.close();
        second.await();
        assertThat(first.tryCover(1, 80 << 20)).isFalse();
    }

    @Test
    void aDroppedQueueLeavesTheWorkerReady() throws Exception {
        createQueues(2);
        List<String> queues = new CopyOnWriteArrayList<>();
        Handler handler = event -> queues.add(event.queue());
        try (Rowpost worker = Rowpost.builder(db.dataSource())
                .handle("q1", handler)
                .handle("q2", handler)
                .start()) {
            worker.awaitIdle(Duration.ofMinutes(1));

            db.run("SELECT rowpost.drop_queue('q1')").run("SELECT rowpost.emit('q2', 'type', 'key', '{}')");

            assertThat(worker.awaitIdle(Duration.ofSeconds(20))).isTrue();
            assertThat(worker.isReady()).isTrue();
            assertThat(queues).containsExactlyInAnyOrder("q1", "q2", "q2");
        }
    }

    @Test
    void aQueueThatIsCreatedAgainIsDeliveredAgain() {
        createQueues(1);
        MemorySink sink = MemorySink.stream();
        SteppedWorker worker = Workers.open(db, "q1", sink);
        worker.drain();
        db.run("SELECT rowpost.drop_queue('q1')");
        assertThat(worker.pass()).isZero();

        createQueues(1);

        assertThat(IntStream.range(0, 6).map(second -> worker.pass()).sum()).isOne();
    }
}
