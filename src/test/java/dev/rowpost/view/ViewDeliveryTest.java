package dev.rowpost.view;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rowpost.api.Outcome;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewDeliveryTest {
    @AutoClose
    private final Library library = new Library();

    private final TestDatabase db = library.db;

    @Test
    void eventsAreTheViewsRowsAndHaveNoBefore() {
        library.capture(Library.FILM_DOC + " WHERE length < 50");
        assertThat(library.sink.lines()).contains("r 1 One English Ann,Bob");
        assertThat(library.eventsOf(
                        "UPDATE actor SET name = 'Bo' WHERE id = 2", "UPDATE film SET title = 'Uno' WHERE id = 1"))
                .containsExactly("u 1 Uno English Ann,Bo", "u 2 Two English Bo");
        assertThat(library.eventsOf("UPDATE film SET length = 50 WHERE id = 3")).containsExactly("d 3");
        assertThat(library.sink.events()).allSatisfy(event -> {
            assertThat(event.before()).isNull();
            assertThat(event.json()).contains("\"before\":null", "\"table\":\"doc\"");
        });
        assertThat(db.lines("SELECT DISTINCT source || ' ' || (before IS NULL) FROM rowpost.events"))
                .containsExactly("public.doc true");
        assertThat(db.text("SELECT state || rows_sent FROM rowpost.backfills")).isEqualTo("done3");
    }

    @Test
    void unusedColumnsQueueNothingAndMaskedValuesStayOut() {
        library.capture("SELECT id, left(secret, 1) AS hint FROM film");
        library.run("UPDATE film SET views = views + 1", "ALTER TABLE film ADD clicks int")
                .worker
                .tidy();
        library.run("UPDATE film SET clicks = 1");
        assertThat(db.number("SELECT pending FROM rowpost.queues")).isZero();

        library.run("UPDATE film SET secret = 'password' WHERE id = 1");
        assertThat(db.number("SELECT pending FROM rowpost.queues")).isOne();
        assertThat(db.lines("SELECT c::text FROM rowpost._change c"))
                .singleElement()
                .asString()
                .doesNotContain("password", "hidden");
        assertThat(library.eventsOf()).containsExactly("u 1 p");
    }

    @Test
    void anErrorDoesNotQuoteAMaskedValue() {
        library.run("UPDATE film SET secret = '12'").capture("SELECT id, secret::int % 10 AS hint FROM film");
        library.eventsOf(
                "UPDATE film SET secret = CASE id WHEN 1 THEN 'pass\"word' ELSE '4111111111111111' END WHERE id < 3");
        assertThat(db.lines("SELECT last_error FROM rowpost.events WHERE status = 'failed'"))
                .containsExactlyInAnyOrder(
                        "the view failed: invalid input syntax for type integer: ...",
                        "the view failed: value ... is out of range for type integer");
    }

    @ParameterizedTest
    @ValueSource(strings = {"P0001", "22023"})
    void aFunctionsOwnMessageIsNotStored(String state) {
        library.run("""
                CREATE FUNCTION mask(secret text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS $$
                BEGIN
                    IF secret <> 'hidden' THEN RAISE 'bad card %%', secret USING ERRCODE = '%s'; END IF;
                    RETURN '***';
                END $$""".formatted(state));
        library.capture("SELECT id, mask(secret) FROM film").eventsOf("UPDATE film SET secret = '4111' WHERE id = 1");
        assertThat(db.lines("SELECT last_error FROM rowpost.events WHERE status = 'failed'"))
                .containsExactly("the view failed: it raised error " + state);
    }

    @Test
    void aSystemColumnChangesWithEveryOther() {
        library.capture("SELECT id, xmin::text AS version FROM film")
                .run("UPDATE film SET views = 1")
                .assertEqualsView();
    }

    @Test
    void aVirtualColumnThatRaisesDoesNotFailATruncate() {
        assumeTrue(db.version() >= 18);
        library.run("ALTER TABLE stock ADD share int GENERATED ALWAYS AS (1 / (copies - 5)) VIRTUAL")
                .capture("SELECT id, (SELECT sum(copies) FROM stock WHERE film_id = film.id) FROM film")
                .run("TRUNCATE stock");
        assertThat(library.db.problems()).singleElement().asString().contains("a TRUNCATE could not be captured");
    }

    @Test
    void aStepThatHasBegunEndsAfterAPause() {
        library.run(
                "CREATE VIEW doc AS SELECT id, rowpost.pause('q') IS NULL AS never FROM film",
                "SELECT rowpost.capture_view('q', 'doc', '{id}')",
                "UPDATE film SET id = 4 WHERE id = 3",
                "SELECT rowpost._link_step(capture_id, id, 10) FROM rowpost._link",
                "SELECT rowpost._build_step(capture_id, 10, 10) FROM rowpost._view");
        assertThat(library.eventsOf("SELECT rowpost.resume('q')")).containsExactly("d 3", "u 4 f");
    }

    @Test
    void twoChildrenThatCommitOutOfOrderBothArrive() {
        library.capture(Library.FILM_DOC);
        Session early = db.session().run("BEGIN; UPDATE actor SET name = 'Amy' WHERE id = 1");
        assertThat(library.eventsOf("UPDATE actor SET name = 'Ben' WHERE id = 2"))
                .contains("u 1 One English Ann,Ben");
        early.run("COMMIT");
        assertThat(library.eventsOf()).containsExactly("u 1 One English Amy,Ben");
    }

    @Test
    void aKeyIsNotBuiltWhileAnotherWorkerBuildsIt() {
        library.capture(Library.FILM_DOC).run("UPDATE film SET title = 'Old' WHERE id = 3");
        db.run("SELECT rowpost._link_step(capture_id, id, 10) FROM rowpost._link");
        Session slow = db.session().run("BEGIN; SELECT rowpost._build_step(capture_id, 10, 10) FROM rowpost._view");
        assertThat(library.eventsOf("UPDATE film SET title = 'New' WHERE id = 3"))
                .isEmpty();
        slow.run("COMMIT");
        library.worker.drain();
        assertThat(library.sink.lines()).endsWith("u 3 Old French null", "u 3 New French null");
    }

    @Test
    void anErrorFailsOneKeyUntilItIsMended() {
        library.capture(
                "SELECT f.id, 60 / length AS rate FROM film f LEFT JOIN stock s ON s.film_id = f.id AND s.shop = 1");
        assertThat(library.eventsOf("UPDATE film SET length = length - 10; INSERT INTO stock VALUES (4, 1, 3, 1)"))
                .containsExactly("u 2 6");
        assertThat(
                        db.lines(
                                "SELECT key ->> 'id' || ' ' || last_error FROM rowpost.events WHERE status = 'failed' ORDER BY 1"))
                .containsExactly(
                        "1 the view failed: division by zero",
                        "3 the view failed: it has more than one row for this key");
        assertThat(library.db.problems())
                .singleElement()
                .asString()
                .startsWith("2 events of public.doc have failed with an error in the view");

        assertThat(db.number("SELECT rowpost.requeue('q')")).isEqualTo(2);
        assertThat(library.eventsOf("DELETE FROM stock WHERE id = 4")).containsExactly("u 3 3");
        assertThat(db.number("SELECT failed FROM rowpost.queues")).isOne();
        library.run("UPDATE rowpost.events SET status = 'discarded' WHERE status = 'failed'");
        assertThat(library.db.problems()).isEmpty();
    }

    @Test
    void aBackfillCountsTheKeysThatFailUntilTheyAreSent() {
        String progress = "SELECT state, rows_sent, rows_failed FROM rowpost.backfills";
        library.eventsOf(
                "CREATE TABLE setting AS SELECT 10 AS length",
                "CREATE FUNCTION bad_length() RETURNS int STABLE RETURN (SELECT length FROM setting)",
                "CREATE VIEW doc AS SELECT id, 60 / (length - bad_length()) AS rate FROM film",
                "SELECT rowpost.capture_view('q', 'doc', '{id}')",
                "SELECT rowpost.backfill('q')");
        assertThat(db.text(progress)).isEqualTo("done|2|1");

        library.eventsOf("SELECT rowpost.requeue('q')");
        library.eventsOf("UPDATE film SET length = 11 WHERE id = 1; UPDATE film SET length = 10 WHERE id = 1");
        assertThat(db.text(progress)).isEqualTo("done|2|1");

        assertThat(library.eventsOf("UPDATE setting SET length = 0", "SELECT rowpost.requeue('q')"))
                .containsExactly("r 1 6");
        assertThat(db.text(progress)).isEqualTo("done|3|0");
    }

    @Test
    void theQueuesViewCountsAViewsBacklogOnce() {
        library.capture(Library.FILM_DOC).run("UPDATE actor SET name = 'x'");
        Session session = db.superuser().run("SET track_functions = 'pl'; BEGIN");

        assertThat(session.text("SELECT pending, unbuilt, views FROM rowpost.queues"))
                .isEqualTo("2|2|{public.doc}");
        assertThat(session.number("SELECT pg_stat_get_xact_function_calls('rowpost._view_counts'::regproc)"))
                .isOne();
    }

    @Test
    void aDocumentThatIsBuiltDuringTheCountIsStillPending() {
        library.capture(Library.FILM_DOC).run("UPDATE film SET title = 'New' WHERE id = 3");
        db.run("SELECT rowpost._link_step(capture_id, id, 10) FROM rowpost._link");
        // The policy stops the count of events after it has taken its snapshot.
        db.run("""
                CREATE POLICY stop ON rowpost._lane_1 USING (pg_advisory_xact_lock_shared(1) IS NOT NULL);
                ALTER TABLE rowpost._lane_1 ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY""");
        Session builder = db.session()
                .run(
                        "BEGIN; SELECT pg_advisory_xact_lock(1), rowpost._build_step(capture_id, 10, 10) FROM rowpost._view");
        Session monitor = db.session();
        CompletableFuture<String> counts =
                inBackground(() -> monitor.text("SELECT pending, unbuilt FROM rowpost.queues"));
        await().until(() -> db.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'")
                == 1);

        builder.run("COMMIT");

        assertThat(counts.join()).isEqualTo("1|1");
        assertThat(db.text("SELECT pending, unbuilt FROM rowpost.queues")).isEqualTo("1|0");
    }

    @Test
    void aDrainBuildsWhatItsOwnHandlerChanges() {
        library.capture(Library.FILM_DOC).run("SELECT rowpost.emit('q', 'rename', 'k', '{}')");
        MemorySink sink = MemorySink.stream().answering(event -> {
            db.run("UPDATE film SET title = 'New' WHERE id = 3 AND title <> 'New'");
            return Outcome.DELIVERED;
        });

        Workers.open(db, "q", sink).withStoppedClock().drainAsTester();

        assertThat(sink.lines()).containsExactly("m {}", "u 3 New French null");
    }

    @Test
    void aQueueIsNotDroppedUnderASnapshotThatMissesAChange() {
        library.run("CREATE VIEW doc AS SELECT id, title FROM film", "SELECT rowpost.capture_view('q', 'doc', '{id}')");
        Session admin =
                db.session().run("BEGIN ISOLATION LEVEL REPEATABLE READ").run("SELECT 1");
        library.run("UPDATE film SET title = 'Unseen'");

        assertThatThrownBy(() -> admin.run("SELECT rowpost.drop_queue('q')"))
                .hasMessageContaining("this snapshot doesn't see");
    }

    @Test
    void aKeyThatTimesOutAloneFails() {
        // A real timeout could also fire before the view runs. A cancel raises the same SQLSTATE.
        library.capture(
                        "SELECT id, pg_sleep(CASE length WHEN 0 THEN 60 * pg_cancel_backend(pg_backend_pid())::int ELSE 0 END)::text FROM film")
                .run("UPDATE film SET length = 0 WHERE id = 1");
        db.run("SELECT rowpost._link_step(capture_id, id, 10) FROM rowpost._link");
        db.run("SELECT rowpost._build_step(capture_id, 1, 10) FROM rowpost._view");
        assertThat(db.text("SELECT last_error FROM rowpost.events WHERE status = 'failed'"))
                .contains("canceling statement");
        assertThat(db.number("SELECT pending FROM rowpost.queues")).isZero();
    }

    @Test
    void anErrorInALinkFailsOneChange() {
        library.run(
                        "CREATE TABLE note (about text, body text)",
                        "CREATE VIEW doc AS SELECT id, (SELECT max(body) FROM note WHERE about = id::text) FROM film",
                        "SELECT rowpost.capture_view('q', 'doc', '{id}', '{\"note\": \"SELECT about FROM changed\"}')")
                .backfill();
        assertThat(library.eventsOf("INSERT INTO note VALUES ('1', 'a'), ('x', 'b'), (NULL, 'c')"))
                .containsExactly("u 1 a");
        assertThat(db.text("SELECT last_error FROM rowpost.events WHERE status = 'failed'"))
                .startsWith("the link for public.note failed: invalid input");
        library.run("SELECT rowpost.requeue('q')").worker.drain();
        assertThat(db.number("SELECT failed FROM rowpost.queues")).isOne();
    }

    @Test
    void keysThatAreEqualButReadDifferently() {
        library.run("CREATE TABLE price (id numeric PRIMARY KEY)", "INSERT INTO price VALUES (1.0)")
                .capture("TABLE price");
        library.run("UPDATE price SET id = 1.00").worker.drain();
        assertThat(library.sink.lines()).containsExactly("r 1.0", "d 1.0", "u 1.00");
    }

    @Test
    void otherChangesOvertakeALargeRebuildAndRepeatsMerge() {
        library.capture(Library.FILM_DOC)
                .run("INSERT INTO film (id, language_id) SELECT n, 1 FROM generate_series(4, 6001) n")
                .worker
                .drain();
        for (String name : List.of("A", "B")) {
            db.run("UPDATE language SET name = ? WHERE id = 1", name)
                    .run("SELECT rowpost._link_step(capture_id, id, 10) FROM rowpost._link");
        }
        assertThat(db.number("SELECT pending FROM rowpost.queues")).isEqualTo(6000);

        int before = library.sink.events().size();
        library.run("UPDATE film SET title = 'Urgent' WHERE id = 3").worker.pass();
        assertThat(library.sink.lines().subList(before, library.sink.events().size()))
                .containsExactly("u 3 Urgent French null");
        library.assertEqualsView();
    }

    @Test
    void aQueueWithUnbuiltChangesIsNotDropped() {
        library.capture(Library.FILM_DOC)
                .run("UPDATE film SET title = 'Last' WHERE id = 3", "SELECT rowpost.uncapture('q', 'doc')");
        assertThatThrownBy(() -> db.run("SELECT rowpost.drop_queue('q')")).hasMessageContaining("undelivered");
        assertThat(library.eventsOf("UPDATE film SET title = 'Unseen' WHERE id = 1"))
                .containsExactly("u 3 Last French null");
        assertThat(db.number("SELECT count(*) FROM pg_trigger WHERE tgname LIKE '!rowpost%'"))
                .isZero();
        db.run("SELECT rowpost.drop_queue('q')");
    }

    @Test
    void pauseAndPurge() {
        library.capture(Library.FILM_DOC);
        assertThat(library.eventsOf("SELECT rowpost.pause('q')", "UPDATE film SET title = 'x'"))
                .isEmpty();
        assertThat(library.eventsOf("SELECT rowpost.purge('q')", "SELECT rowpost.resume('q')"))
                .isEmpty();
        assertThat(library.db.problems()).singleElement().asString().contains("needs repair");
        assertThat(library.backfill().db.problems()).isEmpty();
    }
}
