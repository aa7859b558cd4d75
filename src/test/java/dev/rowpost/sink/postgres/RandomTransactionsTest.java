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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Writers interleave, workers of different batch sizes take turns, and marks are lost. The copy is checked after each of its commits. */
class RandomTransactionsTest {
    private static final String TABLES = """
            CREATE TABLE entries (id serial PRIMARY KEY, transaction int);
            CREATE TABLE totals (id int PRIMARY KEY, entries int)""";
    private static final int WRITERS = 4;
    private static final int STEPS = 500;

    /** A source transaction. Its earlier ones had committed before its last write. */
    private static final class Written {
        private int entries;
        private Set<Integer> earlier = Set.of();
    }

    @AutoClose
    private final TestDatabase source = TestDatabase.migrated()
            .run(TABLES)
            .run("SELECT rowpost.create_queue('q', lanes => 4)")
            .run("SELECT rowpost.capture('q', 'entries'), rowpost.capture('q', 'totals')")
            .run("INSERT INTO totals VALUES (1, 0); UPDATE rowpost._cut SET last_id = 0");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty().run(TABLES);

    private final List<Written> transactions = new ArrayList<>();
    private final Set<Integer> committed = new HashSet<>();
    private Set<Integer> shown = Set.of();
    private int lostClaims;
    private int statesInBacklog;

    /** {@code -Drowpost.seeds=N} tries more. */
    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("rowpost.seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theCopyOnlyGoesForwardThroughStatesThatTheSourceCouldHaveHad(int seed) {
        Random random = new Random(seed);
        List<Session> writers = Stream.generate(source::session).limit(WRITERS).toList();
        Map<Session, Integer> open = new HashMap<>();
        for (int step = 0; step < STEPS; step++) {
            Session writer = writers.get(random.nextInt(WRITERS));
            int action = random.nextInt(100);
            if (action < 4) {
                claimOnce(random);
            } else if (action < 60 || !open.containsKey(writer)) {
                write(writer, open.computeIfAbsent(writer, this::begin), 1 + random.nextInt(8));
            } else if (action < 65) {
                writer.run("ROLLBACK");
                open.remove(writer);
            } else {
                commit(writer, open.remove(writer));
            }
        }
        open.forEach(this::commit);
        while (source.number("SELECT pending FROM rowpost.queues") > 0) {
            claimOnce(random);
        }

        assertThat(shown).isEqualTo(committed);
        assertThat(lostClaims).isPositive();
        assertThat(statesInBacklog).isPositive();
    }

    @Test
    void theClaimAfterLostMarksTakesAtLeastTheSameEvents() {
        Workers.open(source, "q", sink(false)).drain();
        for (int entries = 1; entries <= 60; entries++) {
            source.run("UPDATE totals SET entries = ?", entries);
        }
        assertThat(Workers.open(source, "q", sink(true)).pass()).isZero();
        assertThat(copy.number("SELECT entries FROM totals")).isEqualTo(60);

        assertThat(Workers.open(source, "q", sink(false), Map.of("batch_size", 1))
                        .pass())
                .isEqualTo(60);
        assertThat(copy.number("SELECT entries FROM totals")).isEqualTo(60);
    }

    private int begin(Session writer) {
        writer.run("BEGIN");
        transactions.add(new Written());
        return transactions.size() - 1;
    }

    /** In a subtransaction, whose rows have another {@code xmin}. */
    private void write(Session writer, int number, int rows) {
        writer.run("SAVEPOINT s");
        writer.run("INSERT INTO entries (transaction) SELECT ? FROM generate_series(1, ?)", number, rows);
        transactions.get(number).entries += rows;
        transactions.get(number).earlier = Set.copyOf(committed);
    }

    /** Only the even ones count in the total, so the others commit some time after their last write. */
    private void commit(Session writer, int number) {
        if (number % 2 == 0) {
            writer.run("UPDATE totals SET entries = entries + ?", transactions.get(number).entries);
            transactions.get(number).earlier = Set.copyOf(committed);
        }
        writer.run("COMMIT");
        committed.add(number);
    }

    private void claimOnce(Random random) {
        Sink sink = sink(random.nextInt(3) == 0);
        try (SteppedWorker worker =
                Workers.open(source.pool(), "q", sink, Map.of("batch_size", 1 + random.nextInt(12)))) {
            worker.pass();
        }
        checkCopy();
    }

    private Sink sink(boolean losesMarks) {
        Sink real = Workers.sink(Map.of("type", "postgres", "url", copy.url()));
        return losesMarks ? overriding(Sink.class, real, Map.of("begin", none -> losingMarks(real.begin()))) : real;
    }

    private SinkTransaction losingMarks(SinkTransaction real) {
        return overriding(SinkTransaction.class, real, Map.of("commit", none -> {
            real.commit();
            lostClaims++;
            throw new SinkUnavailableException("the answer to COMMIT was lost");
        }));
    }

    private void checkCopy() {
        Set<Integer> now = new HashSet<>();
        for (String line : copy.lines("SELECT transaction, count(*) FROM entries GROUP BY 1")) {
            int number = Integer.parseInt(line.substring(0, line.indexOf('|')));
            assertThat(line).isEqualTo(number + "|" + transactions.get(number).entries);
            now.add(number);
        }
        assertThat(now.containsAll(shown) && committed.containsAll(now)).isTrue();
        now.forEach(number -> assertThat(now.containsAll(transactions.get(number).earlier))
                .as("those before %s", number)
                .isTrue());
        assertThat(copy.number("SELECT coalesce(sum(entries), 0) FROM totals"))
                .isEqualTo(copy.number("SELECT count(*) FROM entries WHERE transaction % 2 = 0"));
        statesInBacklog += now.size() > shown.size() && now.size() < committed.size() ? 1 : 0;
        shown = now;
    }
}
