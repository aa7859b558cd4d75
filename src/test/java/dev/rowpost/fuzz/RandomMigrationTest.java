package dev.rowpost.fuzz;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random migrations and writes in followed schemas, while workers are killed and nobody acts. The copy ends equal,
 * {@code problems} ends empty, and nothing that is excluded reaches the target. Even seeds have a target from
 * {@code pg_dump}, if that is installed. It takes the same properties as {@link RandomSchemaTest}, and
 * {@code -Dfuzz.migrations=REGEX} keeps it to the migrations with such a name.
 */
class RandomMigrationTest {
    private static final Journal JOURNAL = new Journal();

    static LongStream seeds() {
        return RandomSchemaTest.seeds(2);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void theCopyFollowsByItself(long seed) throws Exception {
        try {
            run(seed, "exact", JOURNAL);
        } catch (AssertionError | RuntimeException e) {
            Path script = Files.write(Path.of("target", "migration-" + seed + ".sql"), JOURNAL.lines());
            throw new AssertionError("Seed " + seed + ", whose steps are in " + script + ": " + e.getMessage(), e);
        }
    }

    @Test
    void withoutRepairsTheTrialFails() {
        assertThatThrownBy(() -> run(1, "off", new Journal()))
                .isInstanceOf(AssertionError.class)
                .hasMessageFindingMatch("the copy of \\S+ lacks \\d+ rows");
    }

    private static void run(long seed, String repair, Journal journal) throws Exception {
        journal.begin();
        try (TestDatabase target = TestDatabase.empty();
                TestDatabase source = TestDatabase.migrated()) {
            try {
                new MigrationTrial(seed, source, target, repair, journal).run();
            } finally {
                source.lines("""
                        SELECT r::text FROM rowpost.repairs r UNION ALL SELECT c::text FROM rowpost.captures c
                        UNION ALL (SELECT DISTINCT ON (source, status) e::text FROM rowpost.events e WHERE status IN ('retrying', 'failed'))""").forEach(row -> journal.note("at the end", "-- " + row));
            }
        }
    }

    @AfterAll
    static void report() {
        if (System.getProperty("fuzz.minutes") != null) {
            System.out.print(JOURNAL.summary());
        }
    }
}
