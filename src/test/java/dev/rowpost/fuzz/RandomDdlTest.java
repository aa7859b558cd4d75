package dev.rowpost.fuzz;

import dev.rowpost.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random DDL on captured tables and views. After each step the public views answer, each SQL fix in {@code problems}
 * runs, and {@code uncapture} and {@code drop_queue} work. It takes the same properties as {@link RandomSchemaTest}.
 */
class RandomDdlTest {
    private static final Journal JOURNAL = new Journal();

    static LongStream seeds() {
        return RandomSchemaTest.seeds(1);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void noStateOfTheCatalogBreaksTheControlFunctions(long seed) throws Exception {
        JOURNAL.begin();
        try (TestDatabase db = TestDatabase.migrated()) {
            new DdlTrial(seed, db, JOURNAL).run();
        } catch (AssertionError | RuntimeException e) {
            Path script = Files.write(Path.of("target", "ddl-" + seed + ".sql"), JOURNAL.lines());
            throw new AssertionError("Seed " + seed + ", whose steps are in " + script + ": " + e.getMessage(), e);
        }
    }

    @AfterAll
    static void report() {
        if (System.getProperty("fuzz.minutes") != null) {
            System.out.print(JOURNAL.summary());
        }
    }
}
