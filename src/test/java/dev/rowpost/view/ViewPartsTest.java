package dev.rowpost.view;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Steps skip the deleted changes and stale keys that vacuum can't remove, and miss no others. */
class ViewPartsTest {
    private static final String DUMP = """
            BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1; LOCK rowpost._change, rowpost._stale IN ACCESS SHARE MODE""";
    private static final String POLL = "SELECT rowpost._unbuilt_queues('{1}')";
    private static final String STEPS =
            "SELECT rowpost._link_step(capture_id, id, 8000), rowpost._build_step(capture_id, 8000, 8000) FROM rowpost._link";

    @AutoClose
    private final Library library = new Library();

    private final TestDatabase db = library.db;
    private final Session session = db.session();

    @BeforeEach
    void capture() {
        library.capture("SELECT film_id AS id, count(actor_id) FROM role GROUP BY 1");
        library.worker.tidy();
    }

    @Test
    void anOldSnapshotSlowsNeitherThePollNorTheSteps() {
        long poll = blocks(POLL);
        long steps = blocks(STEPS);
        long relations = db.number("SELECT count(*) FROM pg_class");
        db.session().run(DUMP);

        for (int round = 0; round < 10; round++) {
            change(5000);
            session.run("""
                    SELECT rowpost._mark_stale(1, ARRAY(SELECT generate_series(1, 30)::text), false, NULL, now())
                    FROM generate_series(1, 100)""");
            library.assertEqualsView();
            library.worker.tidy();

            assertThat(blocks(POLL)).isLessThan(poll + 20);
            assertThat(blocks(STEPS)).isLessThan(steps + 40);
        }
        assertThat(db.number("SELECT count(*) FROM pg_class")).isEqualTo(relations);
        assertThat(library.eventsOf("INSERT INTO role VALUES (3, 1)")).containsExactly("u 3 1");
    }

    @Test
    void aBuildStepReadsOnlyTheOpenPendingEvents() {
        db.session().run(DUMP + "; LOCK rowpost._pending_1 IN ACCESS SHARE MODE");
        for (int round = 0; round < 3; round++) {
            session.run("""
                    SELECT count(rowpost.emit('q', 'm', n::text, to_jsonb(repeat('x', 1500)))) FROM generate_series(1, 1500) n;
                    DELETE FROM rowpost._pending_1""");
            library.worker.tidy();
        }
        for (int i = 0; i < 2; i++) {
            change(1);
            session.run(STEPS);
        }

        assertThat(blocks("SELECT rowpost._build_step(1, 8000, 8000)")).isLessThan(100);
        assertThat(db.text("SELECT pending, unbuilt FROM rowpost.queues")).isEqualTo("2|1");
        assertThat(db.number("SELECT rowpost._oldest_pending(1)"))
                .isEqualTo(db.number("SELECT id FROM ONLY rowpost._pending_1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"INSERT INTO role VALUES (3, 1)", "SELECT rowpost._repair_send(1, '[[3]]')"})
    void aPartStaysOpenForAWriterThatCommitsLate(String write) {
        Session late = db.session().run("BEGIN").run(write);
        assertThat(partsAfterMoreIds()).isEqualTo("{1,2}");
        assertThat(partsAfterMoreIds()).isEqualTo("{1,3}");
        late.run("COMMIT");
        assertThat(partsAfterMoreIds()).isEqualTo("{1,4}");

        assertThat(library.eventsOf()).singleElement().asString().contains(" 3");
        assertThat(partsAfterMoreIds()).isEqualTo("{5}");
    }

    @Test
    void aWriterThatChoseAPartBeforeItWasClosedUsesAnother() {
        // This stops the writer after it has read the sequence, and before it has the part's lock.
        db.run("""
                CREATE OR REPLACE FUNCTION rowpost._current_view_part(pointer regclass) RETURNS bigint LANGUAGE plpgsql AS $$
                DECLARE
                    part bigint := coalesce(pg_sequence_last_value(pointer), 1);
                BEGIN
                    PERFORM pg_advisory_xact_lock(1) WHERE current_setting('application_name') = 'writer';
                    RETURN part;
                END $$""");
        Session gate = db.session().run("BEGIN; SELECT pg_advisory_xact_lock(1)");
        CompletableFuture<Session> writer =
                inBackground(() -> session.run("SET application_name = writer; INSERT INTO role VALUES (3, 1)"));
        await().until(() -> db.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'")
                == 1);
        assertThat(partsAfterMoreIds()).isEqualTo("{2}");
        gate.run("COMMIT");
        writer.join();

        assertThat(library.eventsOf()).containsExactly("u 3 1");
    }

    @Test
    void aPausedViewHasAtMostEightParts() {
        library.run("SELECT rowpost.pause('q')");
        for (int i = 0; i < 10; i++) {
            change(1);
            partsAfterMoreIds();
        }
        assertThat(db.text("SELECT rowpost._open_view_parts(1), unbuilt FROM rowpost.queues"))
                .isEqualTo("{1,2,3,4,5,6,7,8}|10");

        library.run("SELECT rowpost.resume('q')").assertEqualsView();
        assertThat(partsAfterMoreIds()).isEqualTo("{9}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"SELECT setval('rowpost._view_pointer_1', 10)", "ALTER SEQUENCE rowpost._view_pointer_1 RESTART"
            })
    void aRestoreMayLeaveTheSequenceAnywhere(String restore) {
        partsAfterMoreIds();
        library.run("INSERT INTO role VALUES (2, 1)", restore, "INSERT INTO role VALUES (3, 1)");
        assertThat(db.number("SELECT unbuilt FROM rowpost.queues")).isEqualTo(2);
        partsAfterMoreIds();

        assertThat(library.eventsOf()).containsExactly("u 2 2", "u 3 1");
    }

    /** pg_dump reads the sequence after its snapshot, and the janitor's first steps may come in between. */
    @Test
    void aDumpFromBeforeTheJanitorsFirstStepKeepsItsChanges() {
        db.run("""
                CREATE TABLE t (id int PRIMARY KEY); CREATE VIEW of_t AS TABLE t;
                SELECT rowpost.capture_view('q', 'of_t', '{id}'); INSERT INTO t VALUES (7);
                SELECT setval('rowpost._view_pointer_2', 2)""");
        library.worker.tidy();

        assertThat(db.number("SELECT unbuilt FROM rowpost.queues")).isEqualTo(1);
    }

    @Test
    void aWriterIgnoresTheApplicationsAdvisoryLocks() {
        db.session()
                .run(
                        "SELECT pg_advisory_lock('rowpost._view_pointer_1'::regclass::integer, n) FROM generate_series(0, 99) n");

        session.run("SET statement_timeout = '5s'").run("INSERT INTO role VALUES (3, 1)");

        assertThat(library.eventsOf()).containsExactly("u 3 1");
    }

    @Test
    void aViewsSequenceGoesWithItsQueue() {
        library.run("SELECT rowpost.drop_queue('q')");
        assertThat(db.lines("SELECT relname FROM pg_class WHERE relname ~ '^_view_pointer'"))
                .isEmpty();
    }

    @Test
    void aChangeFromTheTriggerOfVersion2IsDelivered() {
        library.run("""
                CREATE OR REPLACE FUNCTION rowpost._capture_1() RETURNS trigger LANGUAGE plpgsql SET search_path = rowpost AS $$
                BEGIN
                    INSERT INTO _change VALUES (nextval('_event_id'), clock_timestamp(), 1, (# NEW) & '{film_id}'::text[], NULL);
                    RETURN NULL;
                END $$""", "INSERT INTO role VALUES (3, 1)");
        library.worker.tidy();

        assertThat(library.eventsOf()).containsExactly("u 3 1");
    }

    private void change(int rows) {
        session.run("INSERT INTO role SELECT 1, 1 FROM generate_series(1, ?)", rows);
    }

    private String partsAfterMoreIds() {
        db.run("SELECT setval('rowpost._event_id', nextval('rowpost._event_id') + 5000)");
        library.worker.tidy();
        return db.text("SELECT rowpost._open_view_parts(1)");
    }

    /** The blocks that a query reads once its plans are cached. */
    private long blocks(String query) {
        session.run(query).run(query);
        JsonNode plan = JsonMapper.shared()
                .readTree(session.text("EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) " + query))
                .at("/0/Plan");
        return plan.get("Shared Hit Blocks").asLong()
                + plan.get("Shared Read Blocks").asLong();
    }
}
