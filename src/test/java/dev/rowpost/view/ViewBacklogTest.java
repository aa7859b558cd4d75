package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** While a sink takes nothing, a view's backlog depends on the number of its documents, and not on that of the changes. */
class ViewBacklogTest {
    private static final String LINK = "SELECT rowpost._link_step(capture_id, id, 8000) FROM rowpost._link";

    @AutoClose
    private final Library library = new Library();

    private final TestDatabase db = library.db;
    private final Session session = db.session();

    @ParameterizedTest
    @CsvSource({"3, 30", "900, 100", "3000, 10"})
    void aDocumentHasOnePendingEventAndIsStaleOnce(int documents, int updates) {
        capture(documents, 1);
        for (int version = 1; version <= updates; version++) {
            session.run("UPDATE parent SET version = ?", version);
            step(8000);
        }

        assertThat(pendingEvents()).isEqualTo(documents);
        assertThat(session.number("SELECT unbuilt FROM rowpost.queues")).isEqualTo(documents);
        assertEndsAtTheViewInOrder();
        assertThat(library.sink.events()).hasSize(2 * documents);
    }

    @ParameterizedTest
    @CsvSource({"8000", "50"})
    void changesOfOverlappingKeysMerge(int mostPending) {
        capture(2000, 20);
        Random random = new Random(1);
        for (int version = 1; version <= 60; version++) {
            int parents = 1 + random.nextInt(version % 10 == 0 ? 20 : 3);
            session.run("UPDATE parent SET version = ? WHERE (id + ?) % 20 < ?", version, random.nextInt(20), parents);
            step(mostPending);
            assertThat(session.number("SELECT count(*) - count(DISTINCT key) FROM rowpost._pending_1"))
                    .isZero();
            assertThat(session.number("SELECT unbuilt FROM rowpost.queues")).isLessThan(2000 * 3 / 2);
        }
        assertEndsAtTheViewInOrder();
    }

    @Test
    void aKeyWithAPendingEventHoldsUpNoOther() {
        capture(200, 2);
        session.run("UPDATE parent SET version = 1 WHERE id = 0");
        step(8000);
        session.run("UPDATE parent SET version = 2");
        step(8000);

        assertThat(session.text("SELECT pending - unbuilt, unbuilt FROM rowpost.queues"))
                .isEqualTo("200|100");
    }

    @Test
    void aCompositeKeyWaitsForItsPendingEvent() {
        session.run("""
                CREATE VIEW doc AS SELECT id, format('"%s, {}', shop) AS shop, copies FROM stock;
                SELECT rowpost.capture_view('q', 'doc', '{shop,id}',
                    jsonb_build_object('stock', $$SELECT id, format('"%s, {}', shop) AS shop FROM changed$$))""");
        for (int i = 0; i < 3; i++) {
            session.run("UPDATE stock SET copies = copies + 1");
            step(8000);
        }
        assertThat(pendingEvents()).isEqualTo(3);
    }

    @Test
    void inAQueueThatStaysLongAKeyIsBuiltOnceTheOlderEventsAreGone() {
        String emit = "SELECT rowpost.emit('q', ?, n::text, '{}') FROM generate_series(1, 10) n";
        capture(1, 1);
        session.run(emit, "older").run("UPDATE parent SET version = 1");
        step(2);
        session.run(emit, "newer");
        step(2);
        assertThat(pendingEvents()).isEqualTo(20);

        session.run(
                "DELETE FROM rowpost._pending_1 WHERE id IN (SELECT id FROM rowpost._pending_1 ORDER BY id LIMIT 10)");
        step(2);
        assertThat(pendingEvents()).isEqualTo(11);
    }

    @Test
    void aKeyIsNotMergedIntoABatchThatAWorkerIsBuilding() {
        capture(100, 1);
        session.run("UPDATE parent SET version = 1").run(LINK);
        Session builder = db.session().run("BEGIN; SELECT rowpost._build_step(1, 8000, 8000)");
        session.run("UPDATE parent SET version = 2").run(LINK);
        builder.run("COMMIT");

        assertEndsAtTheViewInOrder();
    }

    private void capture(int documents, int parents) {
        session.run("""
                CREATE TABLE parent (id int PRIMARY KEY, version int);
                CREATE TABLE child (id int PRIMARY KEY, parent_id int REFERENCES parent);
                INSERT INTO parent SELECT n, 0 FROM generate_series(0, %2$s - 1) n;
                INSERT INTO child SELECT n, n %% %2$s FROM generate_series(1, %1$s) n;
                CREATE VIEW doc AS SELECT c.id, p.version FROM child c JOIN parent p ON p.id = c.parent_id;
                SELECT rowpost.capture_view('q', 'doc', '{id}')""".formatted(documents, parents));
    }

    private void step(int mostPending) {
        session.run(LINK).run("SELECT rowpost._build_step(1, 8000, ?)", mostPending);
    }

    private long pendingEvents() {
        return session.number("SELECT count(*) FROM rowpost._pending_1");
    }

    private void assertEndsAtTheViewInOrder() {
        library.assertEqualsView();
        Map<String, Integer> versions = new HashMap<>();
        library.sink.events().forEach(event -> {
            int version = Integer.parseInt(Objects.requireNonNull(event.after().get("version")));
            assertThat(version).isGreaterThanOrEqualTo(versions.getOrDefault(event.keyText(), 0));
            versions.put(event.keyText(), version);
        });
    }
}
