package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The backfill of a view whose WHERE raises an error for one row. Each tenth row doesn't meet it. */
class ViewBackfillTest {
    private static final String IN_STOCK = " WHERE (attrs->>'qty')::int > 0";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TABLE item (id int PRIMARY KEY, shop text, attrs jsonb);
            INSERT INTO item SELECT n, 'a "' || n % 2, jsonb_build_object('qty', n % 10) FROM generate_series(1, 2000) n;
            UPDATE item SET attrs = '{"qty": "n/a"}' WHERE id = 1234;
            CREATE INDEX ON item (('i' || id::text));
            SELECT rowpost.create_queue('q')""");

    private final MemorySink sink = MemorySink.stream();

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            id, shop           ; {id}      ;                                           ; 1234
            id, shop           ; {shop,id} ;                                           ; 1234
            'i' || id::text id ; {id}      ; {"item": "SELECT 'i' || id FROM changed"} ; i1234
            """)
    void failsOneKeyAndSendsTheOthers(String columns, String key, String links, String failed) {
        db.run("CREATE VIEW doc AS SELECT " + columns + " FROM item" + IN_STOCK)
                .run("SELECT rowpost.capture_view('q', 'doc', ?::text[], ?::jsonb)", key, links)
                .run("SELECT rowpost.backfill('q')");
        Workers.open(db, "q", sink).drain();

        assertThat(sink.lines()).hasSize(1799).allMatch(line -> line.startsWith("r "));
        assertThat(db.text("SELECT state, rows_sent, rows_failed FROM rowpost.backfills"))
                .isEqualTo("done|1799|1");
        assertThat(db.lines("SELECT key ->> 'id', last_error FROM rowpost.events WHERE status = 'failed'"))
                .containsExactly(failed + "|the view failed: invalid input syntax for type integer: ...");
    }

    @Test
    void needsNoRightOnTheTable() {
        String worker = TestServer.get().createRole("worker");
        db.run("CREATE VIEW doc AS SELECT id FROM item" + IN_STOCK + "; GRANT SELECT ON doc TO " + worker)
                .run("SELECT rowpost.grant_access(?, 'worker')", worker)
                .run("SELECT rowpost.capture_view('q', 'doc', '{id}'); SELECT rowpost.backfill('q')");
        try (SteppedWorker stepped = Workers.open(db.pool(worker), "q", sink, Map.of())) {
            stepped.drain();
            db.run("UPDATE item SET attrs = '{\"qty\": 1}' WHERE id = 1234");
            stepped.drain();
        }
        assertThat(sink.rows()).hasSize(1800);
        assertThat(db.problems()).isEmpty();
    }
}
