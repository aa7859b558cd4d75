package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.testing.Background;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.tools.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

/** The reader that a repair opens for each of its steps. */
class StepReaderTest extends Target {
    private static final Table ITEMS =
            TestEvents.table("public", "items", "id integer").table();

    private static CopyReader open(Sink sink, Duration limit) {
        return sink.readCopy(ITEMS, List.of(ITEMS), limit).orElseThrow();
    }

    private static CopyReader open(Sink sink) {
        return open(sink, Duration.ofMinutes(1));
    }

    @Test
    void eachPageHasItsRepeatedKeysAndTheLastHasNullKeys() {
        db.run("CREATE TABLE items (id int); INSERT INTO items VALUES (1), (2), (2), (3), (NULL), (4), (5)");
        Sink sink = sink();
        List<String> pages = new ArrayList<>();
        List<String> position = null;
        do {
            try (CopyReader reader = open(sink)) {
                CopyReader.Page page = reader.scanFrom(position, 2).orElseThrow();
                position = page.next();
                pages.add(
                        page.entries().stream()
                                        .map(entry -> entry.key() == null ? entry.label() : entry.key())
                                        .toList() + " " + position);
            }
        } while (position != null);

        assertThat(pages).containsExactly("[[1], [2], 2 (again)] [2]", "[[3], [4]] [4]", "[[5], NULL] null");
    }

    @Test
    void aCopyThatIsYetToBeCreatedIsEmpty() {
        try (CopyReader reader = open(sink(Map.of("create_tables", true)))) {
            assertThat(reader.scanFrom(null, 2)).contains(new CopyReader.Page(List.of(), null));
        }
    }

    @Test
    void stepsShareTheOnlyConnectionAndAnotherThreadMayRead() throws Exception {
        db.run("CREATE VIEW items AS SELECT pg_backend_pid() AS id");
        Sink sink = sink();
        sink.shareConnections(List.of(sink), OptionalInt.of(1));
        List<CopyReader.Page> pages = new ArrayList<>();
        for (int step = 0; step < 2; step++) {
            try (Sink.Reservation unused = sink.reserveConnection();
                    CopyReader reader = open(sink)) {
                pages.add(Background.inBackground(() -> reader.scanFrom(null, 2).orElseThrow())
                        .get());
            }
        }

        assertThat(pages.get(0).entries()).hasSize(1).isEqualTo(pages.get(1).entries());
    }

    @Test
    void givesUpOnALock() {
        db.run("CREATE TABLE items (id int PRIMARY KEY)");
        try (Session blocker = db.session();
                CopyReader reader = open(sink())) {
            blocker.run("BEGIN; LOCK items");

            assertThatThrownBy(() -> reader.scanFrom(null, 2))
                    .isInstanceOf(SinkUnavailableException.class)
                    .hasMessageContaining("holds a lock");
        }
    }

    @Test
    void givesUpAtTheTimeLimitAndLeavesNoQueryRunning() {
        db.run("CREATE VIEW items AS SELECT 1 AS id FROM pg_sleep(600)");
        Sink sink = sink();
        try (CopyReader reader = open(sink, Duration.ofMillis(500))) {
            assertThatThrownBy(reader::count)
                    .isInstanceOf(SinkUnavailableException.class)
                    .hasMessageContaining("didn't answer");
        }

        await().until(() -> db.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")
                == 0);
        db.run("CREATE OR REPLACE VIEW items AS SELECT 1 AS id");
        try (CopyReader reader = open(sink)) {
            assertThat(reader.count()).isOne();
        }
    }
}
