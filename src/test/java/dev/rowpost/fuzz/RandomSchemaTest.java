package dev.rowpost.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random tables under random DML and DDL from several sessions. No write fails because of capture, and the copy is
 * exact. For a long run: {@code mvn test -Dtest=RandomSchemaTest -Dfuzz.minutes=30}. To repeat one
 * trial: {@code -Dfuzz.seed=17 -Dfuzz.trials=1}.
 */
class RandomSchemaTest {
    private static final Journal JOURNAL = new Journal();

    static LongStream seeds() {
        return seeds(1);
    }

    static LongStream seeds(long usualTrials) {
        long first = Long.getLong("fuzz.seed", 1);
        Long minutes = Long.getLong("fuzz.minutes");
        if (minutes == null) {
            return LongStream.range(first, first + Long.getLong("fuzz.trials", usualTrials));
        }
        Instant end = Instant.now().plusSeconds(60 * minutes);
        return LongStream.iterate(first, seed -> Instant.now().isBefore(end), seed -> seed + 1);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void noWriteFailsAndTheCopyIsExact(long seed) throws Exception {
        JOURNAL.begin();
        long before = JOURNAL.counted("events");
        try (TestDatabase copy = TestDatabase.empty();
                TestDatabase source = TestDatabase.migrated()) {
            try {
                new Trial(seed, source, copy, JOURNAL).run();
            } finally {
                source.lines(
                                "SELECT id, txid, status, source, op, key, after, last_error FROM rowpost.events WHERE queue = 'copy' ORDER BY id")
                        .forEach(event -> JOURNAL.note("event", "-- " + event));
            }
        } catch (AssertionError | RuntimeException e) {
            Path script = Files.write(Path.of("target", "fuzz-" + seed + ".sql"), JOURNAL.lines());
            throw new AssertionError("Seed " + seed + ", whose steps are in " + script + ": " + e.getMessage(), e);
        }
        assertThat(JOURNAL.counted("events")).isGreaterThan(before);
    }

    @AfterAll
    static void report() {
        if (System.getProperty("fuzz.minutes") != null) {
            System.out.print(JOURNAL.summary());
        }
    }
}
