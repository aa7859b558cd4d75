package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Event;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random writes, faults and operator's calls. Whatever happens, each key's order holds and no event is lost. */
class ModelTest {
    private static final int KEYS = 5;
    private static final int STEPS = Integer.getInteger("rowpost.model.steps", 120);

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY, version int)")
            .run("SELECT rowpost.create_queue('q', lanes => 2), rowpost.capture('q', 't')");

    /** The model: for each key, the versions written, which are also the events' ids. */
    private final Map<String, List<Long>> written = new TreeMap<>();

    private final Set<Long> discarded = new HashSet<>();

    @ParameterizedTest
    @CsvSource({"STREAM, 1", "STREAM, 2", "STREAM, 3", "COPY, 4", "COPY, 5", "COPY, 6"})
    void everyEventIsAccountedForInOrder(Sink.Kind kind, long seed) {
        Random random = new Random(seed);
        MemorySink sink = new MemorySink(kind).answering(event -> switch (random.nextInt(12)) {
            case 0 -> Outcome.rejected("no");
            case 1 -> Outcome.retry("later");
            case 2 -> Outcome.awaitsRow("no parent");
            case 3 -> throw new SinkUnavailableException("down");
            case 4 -> throw new IllegalStateException("whole batch");
            default -> Outcome.DELIVERED;
        });
        DataSource pool = db.pool();
        List<SteppedWorker> workers = Stream.of(1, 3, 100)
                .map(size -> db.closeLater(Workers.open(
                        pool,
                        "q",
                        sink,
                        Map.of("batch_size", size, "retry", Map.of("max_attempts", 3, "initial_delay", "1h")))))
                .toList();
        long version = 0;
        for (int step = 0; step < STEPS; step++) {
            switch (random.nextInt(10)) {
                case 0, 1, 2, 3 -> {
                    for (int burst = random.nextInt(3); burst >= 0; burst--) {
                        write(random.nextInt(KEYS), ++version);
                    }
                }
                case 4, 5, 6 -> workers.get(random.nextInt(workers.size())).pass();
                case 7 -> db.run("UPDATE rowpost._parked_1 SET next_attempt_at = now() WHERE status = 'retrying'");
                case 8 -> pickParked(random).ifPresent(id -> db.run("SELECT rowpost.requeue('q', ARRAY[?])", id));
                default -> pickParked(random).ifPresent(this::discard);
            }
        }
        sink.mended();
        db.run("SELECT rowpost.requeue('q')");
        workers.get(2).drain();

        assertThat(db.lines("SELECT id FROM rowpost.events ORDER BY id"))
                .hasSize((int) version)
                .doesNotHaveDuplicates();
        assertThat(db.lines("SELECT id, status FROM rowpost.events WHERE status NOT IN ('processed', 'superseded')"))
                .containsExactlyInAnyOrderElementsOf(
                        discarded.stream().map(id -> id + "|discarded").toList());
        written.forEach((key, versions) -> {
            List<Long> kept =
                    versions.stream().filter(id -> !discarded.contains(id)).toList();
            List<Long> got = sink.events().stream()
                    .filter(event -> event.keyText().equals(key))
                    .map(Event::seq)
                    .toList();
            if (kind == Sink.Kind.STREAM || kept.isEmpty()) {
                assertThat(got).isEqualTo(kept);
            } else {
                assertThat(got)
                        .isSorted()
                        .doesNotHaveDuplicates()
                        .isSubsetOf(kept)
                        .endsWith(kept.get(kept.size() - 1));
            }
        });
    }

    private void write(int key, long version) {
        db.run("INSERT INTO t VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET version = excluded.version", key, version);
        written.computeIfAbsent(String.valueOf(key), k -> new ArrayList<>()).add(version);
    }

    private Optional<Long> pickParked(Random random) {
        List<String> ids =
                db.lines("SELECT id FROM rowpost.events WHERE status IN ('failed', 'retrying', 'held') ORDER BY id");
        return ids.isEmpty() ? Optional.empty() : Optional.of(Long.valueOf(ids.get(random.nextInt(ids.size()))));
    }

    private void discard(long id) {
        assertThat(db.number("SELECT rowpost.discard('q', ARRAY[?])", id)).isEqualTo(1);
        discarded.add(id);
    }
}
