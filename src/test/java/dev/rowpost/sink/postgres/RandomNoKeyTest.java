package dev.rowpost.sink.postgres;

import static dev.rowpost.testing.Overrides.overriding;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkTransaction;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random writes to a table with few different rows, with late commits, backfills, and claims whose marks are lost. */
class RandomNoKeyTest {
    private static final String TABLE = "CREATE TABLE t (a int, b text)";
    private static final String ROWS = "SELECT a, b, count(*) FROM t GROUP BY 1, 2 ORDER BY 1, 2";
    private static final int STEPS = 150;

    @AutoClose
    private final TestDatabase source = TestDatabase.migrated()
            .run(TABLE + "; INSERT INTO t SELECT n % 4, 'old' FROM generate_series(1, 40) n")
            .run("SELECT rowpost.create_queue('q', lanes => 4), rowpost.capture('q', 't')")
            .run("UPDATE rowpost._cut SET last_id = 0");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty().run(TABLE);

    private int lostClaims;

    /** {@code -Drowpost.seeds=N} tries more. */
    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("rowpost.seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachRowArrivesAsOftenAsTheSourceHasIt(int seed) {
        Random random = new Random(seed);
        List<Session> writers =
                List.of(source.session().run("BEGIN"), source.session().run("BEGIN"));
        for (int step = 0; step < STEPS; step++) {
            Session writer = writers.get(random.nextInt(writers.size()));
            int action = random.nextInt(100);
            if (step == STEPS / 4 || step == STEPS / 2) {
                source.run("SELECT rowpost.backfill('q')");
            } else if (action < 12) {
                claimOnce(random, random.nextBoolean());
            } else if (action < 35) {
                writer.run(action < 15 ? "ROLLBACK" : "COMMIT").run("BEGIN");
            } else {
                write(writer, random);
            }
        }
        writers.forEach(writer -> writer.run("COMMIT"));
        claimOnce(random, true);
        while (source.number(
                        "SELECT pending + (SELECT count(*) FROM rowpost.backfills WHERE state = 'running') FROM rowpost.queues")
                > 0) {
            claimOnce(random, false);
        }

        assertThat(lostClaims).isPositive();
        assertThat(copy.lines(ROWS)).isEqualTo(source.lines(ROWS));

        source.run("INSERT INTO t VALUES (1, 'last')");
        claimOnce(random, false);
        assertThat(copy.lines("SELECT cardinality(events) FROM rowpost_target.applied_events"))
                .containsExactly("1");
    }

    private static void write(Session writer, Random random) {
        String some = "ctid = ANY (ARRAY(SELECT ctid FROM t WHERE a = %s LIMIT %s FOR UPDATE SKIP LOCKED))"
                .formatted(random.nextInt(4), 1 + random.nextInt(4));
        writer.run(
                switch (random.nextInt(3)) {
                    case 0 -> "INSERT INTO t SELECT n % 4, CASE WHEN n < 5 THEN 'old' END FROM generate_series(1, 6) n";
                    case 1 -> "UPDATE t SET a = (a + 1) % 4 WHERE " + some;
                    default -> "DELETE FROM t WHERE " + some;
                });
    }

    private void claimOnce(Random random, boolean losesMarks) {
        Sink real = Workers.sink(Map.of("type", "postgres", "url", copy.url()));
        Sink sink =
                losesMarks ? overriding(Sink.class, real, Map.of("begin", none -> losingMarks(real.begin()))) : real;
        try (SteppedWorker worker =
                Workers.open(source.pool(), "q", sink, Map.of("batch_size", 1 + random.nextInt(12)))) {
            worker.pass();
        }
    }

    private SinkTransaction losingMarks(SinkTransaction real) {
        return overriding(SinkTransaction.class, real, Map.of("commit", none -> {
            real.commit();
            lostClaims++;
            throw new SinkUnavailableException("the answer to COMMIT was lost");
        }));
    }
}
