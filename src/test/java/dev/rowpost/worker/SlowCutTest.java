package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkTransaction;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A claim of whole transactions, where the source or the sink is slow. */
class SlowCutTest {
    /** A cancel has the SQLSTATE of a timeout. */
    private static final String SLOW_FOR_OVER_300 = """
            CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN PERFORM pg_sleep(60 * pg_cancel_backend(pg_backend_pid())::int) FROM marked HAVING count(*) > 300; RETURN NULL; END';
            CREATE TRIGGER slow AFTER INSERT ON rowpost._history_1 REFERENCING NEW TABLE marked EXECUTE FUNCTION slow()""";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY)")
            .run("SELECT rowpost.create_queue('q'), rowpost.capture('q', 't')");

    private final SteppedWorker worker =
            Workers.open(db, "q", new Copy(), Map.of("batch_size", 1000)).withStoppedClock();

    private Duration timePerCall = Duration.ZERO;
    private Duration timePerTable = Duration.ZERO;
    private int calls;

    @Test
    void batchesStayUsefulIfEachCallOfTheSinkIsSlow() {
        db.run("INSERT INTO t SELECT generate_series(1, 2000)");
        timePerCall = Duration.ofSeconds(2);

        assertThat(worker.pass()).isEqualTo(2000);
        assertThat(calls).isEqualTo(20);
    }

    @Test
    void batchesGrowIfEachTableCostsRoundTrips() {
        db.run(
                        "DO $$ BEGIN FOR n IN 0..29 LOOP EXECUTE format('CREATE TABLE t%s (LIKE t INCLUDING ALL)', n); END LOOP; END $$")
                .run("SELECT rowpost.capture('q', ('t' || n)::regclass) FROM generate_series(0, 29) n")
                .run(
                        "DO $$ BEGIN FOR n IN 1..3000 LOOP EXECUTE format('INSERT INTO t%s VALUES (%s)', n % 30, n); END LOOP; END $$");
        timePerTable = Duration.ofMillis(30);

        assertThat(worker.pass()).isEqualTo(3000);
        // Batches of the smallest size would take 30.
        assertThat(calls).isLessThan(10);
    }

    @Test
    void batchesGetSmallerUntilTheSourceCanMarkThem() {
        db.run("INSERT INTO t SELECT generate_series(1, 2000)").run(SLOW_FOR_OVER_300);

        assertThatThrownBy(worker::pass).hasMessageContaining("canceling statement");
        assertThatThrownBy(worker::pass).hasMessageContaining("canceling statement");
        worker.drain();

        assertThat(db.lines("SELECT status, count(*) FROM rowpost.events GROUP BY 1"))
                .containsExactly("processed|2000");
    }

    /** Takes every event. Each claim is overdue at its end. */
    private final class Copy implements Sink, SinkTransaction {
        @Override
        public Kind kind() {
            return Kind.COPY;
        }

        @Override
        public boolean keepsTransactions() {
            return true;
        }

        @Override
        public SinkTransaction begin() {
            return this;
        }

        @Override
        public void deliver(Batch batch) {
            calls++;
            long tables = batch.events().stream().map(Event::source).distinct().count();
            worker.skip(timePerCall.plus(timePerTable.multipliedBy(tables)));
            IntStream.range(0, batch.events().size()).forEach(i -> batch.answer(i, Outcome.DELIVERED));
        }

        @Override
        public void commit() {}

        @Override
        public void close() {
            worker.skip(Duration.ofHours(1));
        }
    }
}
