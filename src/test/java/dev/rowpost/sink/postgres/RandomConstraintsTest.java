package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Any state that was legal at the source reaches a copy with the same constraints. */
class RandomConstraintsTest {
    private static final int TABLES = 3;
    private static final String UNDELIVERED =
            "SELECT source, key, status, last_error FROM rowpost.events WHERE status NOT IN ('processed', 'superseded')";
    private static final List<String> ACTIONS = List.of("NO ACTION", "NO ACTION", "RESTRICT", "CASCADE", "SET NULL");

    @AutoClose
    private final TestDatabase source = TestDatabase.migrated().run("SELECT rowpost.create_queue('q', lanes => 4)");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty();

    /** {@code -Drowpost.seeds=N} tries more. */
    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("rowpost.seeds", 2)).map(i -> 21 + i);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theCopyConverges(int seed) {
        Random random = new Random(seed);
        String schema = schema(random);
        copy.run(schema);
        source.run(schema);
        write(random, 150);
        for (int table = 0; table < TABLES; table++) {
            source.run("SELECT rowpost.capture('q', ?::regclass)", "t" + table);
            copy.run("ALTER TABLE t" + table + " ADD own uuid NOT NULL DEFAULT gen_random_uuid()");
        }
        source.run("SELECT rowpost.backfill('q')");
        SteppedWorker worker = Workers.open(
                source,
                "q",
                Workers.sink(Map.of("type", "postgres", "url", copy.url())),
                Map.of("batch_size", 1 + random.nextInt(40), "retry", Map.of("initial_delay", "1h")));

        for (int round = 0; round < 4; round++) {
            write(random, 60);
            worker.pass();
            write(random, 60);
            await().pollInSameThread().pollInterval(Duration.ofMillis(1)).untilAsserted(() -> {
                worker.drain();
                assertThat(source.lines(UNDELIVERED)).isEmpty();
                assertThat(source.lines("SELECT DISTINCT state FROM rowpost.backfills"))
                        .containsExactly("done");
            });

            for (int table = 0; table < TABLES; table++) {
                String rows = "SELECT id, code, span, ref0, ref1 FROM t" + table + " ORDER BY id";
                assertThat(copy.lines(rows)).isEqualTo(source.lines(rows));
            }
        }
        assertThat(source.number("SELECT count(*) FROM rowpost.events"))
                .as("writes got through")
                .isGreaterThan(50);
    }

    private static String schema(Random random) {
        List<String> ddl = new ArrayList<>();
        for (int table = 0; table < TABLES; table++) {
            ddl.add("CREATE TABLE t%s (id int PRIMARY KEY, code int %s UNIQUE, span int4range, ref0 int, ref1 int)"
                    .formatted(table, pick(random, List.of("", "NOT NULL", "NOT NULL CHECK (code < 20)"))));
            ddl.add(pick(
                            random,
                            List.of(
                                    "ALTER TABLE t%s ADD EXCLUDE USING gist (span WITH &&)",
                                    "ALTER TABLE t%s ADD EXCLUDE USING gist (span WITH &&) DEFERRABLE",
                                    "CREATE UNIQUE INDEX ON t%s (lower(span)) WHERE code > 3",
                                    "ALTER TABLE t%s ADD UNIQUE (ref0, span)"))
                    .formatted(table));
        }
        for (int table = 0; table < TABLES; table++) {
            for (int ref = 0; ref < 2; ref++) {
                ddl.add("ALTER TABLE t%s ADD FOREIGN KEY (ref%s) REFERENCES t%s (%s) ON DELETE %s ON UPDATE %s %s"
                        .formatted(
                                table,
                                ref,
                                random.nextInt(TABLES),
                                pick(random, List.of("id", "id", "code")),
                                pick(random, ACTIONS),
                                pick(random, ACTIONS),
                                pick(random, List.of("", "", "DEFERRABLE"))));
            }
        }
        return String.join(";\n", ddl);
    }

    /** Values are few, so that they pass from row to row. The source refuses the writes that aren't legal. */
    private void write(Random random, int count) {
        StringBuilder block = new StringBuilder("DO $$ BEGIN ");
        for (int i = 0; i < count; i++) {
            String statement = pick(
                            random,
                            List.of(
                                    "INSERT INTO %1$s VALUES (%2$s, %3$s, int4range(%4$s, %4$s + 2))",
                                    "INSERT INTO %1$s VALUES (%2$s, %3$s, int4range(%4$s, %4$s + 1), %5$s)",
                                    "UPDATE %1$s SET ref0 = %3$s WHERE id = %2$s",
                                    "UPDATE %1$s SET ref1 = %3$s WHERE id IN (%2$s, %4$s)",
                                    "UPDATE %1$s SET ref0 = NULL, ref1 = NULL WHERE id = %2$s",
                                    "UPDATE %1$s SET code = %3$s WHERE id = %2$s",
                                    "UPDATE %1$s SET id = %3$s WHERE id = %2$s",
                                    "UPDATE %1$s SET span = int4range(%3$s, %3$s + 1) WHERE id = %2$s",
                                    "UPDATE %1$s SET code = 19 WHERE code = %2$s; UPDATE %1$s SET code = %2$s WHERE code = %3$s; UPDATE %1$s SET code = %3$s WHERE code = 19",
                                    "DELETE FROM %1$s WHERE id = %2$s"))
                    .formatted(
                            "t" + random.nextInt(TABLES),
                            random.nextInt(10),
                            random.nextInt(10),
                            random.nextInt(10),
                            random.nextInt(10));
            block.append("BEGIN ")
                    .append(statement)
                    .append("; EXCEPTION WHEN integrity_constraint_violation THEN NULL; END;\n");
        }
        source.run(block + "END $$");
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
