package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.tools.Session;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewMigrationTest {
    @AutoClose
    private final Library library = new Library().capture(Library.FILM_DOC);

    @Test
    void repeatingTheCallAndHarmlessDdlChangeNothing() {
        library.run(
                "CREATE OR REPLACE VIEW doc AS   " + Library.FILM_DOC,
                "ALTER TABLE film DROP views, ADD rating int DEFAULT 1",
                "ALTER TABLE film ALTER secret TYPE varchar(20)",
                "VACUUM FULL film");
        assertThat(library.db.problems()).isEmpty();
        // It takes no lock that a writer would wait for.
        library.db.session().run("BEGIN; UPDATE film SET title = 'Open' WHERE id = 1");
        assertThat(library.db.number("SELECT count(*) FROM rowpost.capture_view('q', 'doc', '{id}')"))
                .isEqualTo(4);
        assertThat(library.db.problems()).isEmpty();
        assertThatThrownBy(
                        () -> library.run(
                                "SELECT rowpost.capture_view('q', 'doc', '{id}', '{\"role\": \"SELECT film_id FROM changed\"}')"))
                .hasMessageContaining("replace => true");
    }

    @Test
    void aReplacedView() {
        library.run("CREATE OR REPLACE VIEW doc AS "
                + Library.FILM_DOC.replace(
                        "FROM film f", ", (SELECT sum(copies) FROM stock WHERE film_id = f.id) FROM film f"));
        library.db.mend("links may miss changes");
        assertRepairedByBackfill();
        assertThat(library.eventsOf("UPDATE stock SET copies = 2 WHERE id = 3"))
                .containsExactly("u 3 Three French null 2");
    }

    @Test
    void changesWaitWhileTheViewIsDropped() {
        assertThat(library.eventsOf(
                        "DROP VIEW doc", "DELETE FROM film WHERE id = 3", "UPDATE actor SET name = 'Al' WHERE id = 1"))
                .isEmpty();
        library.run("CREATE VIEW doc AS " + Library.FILM_DOC).db.mend("was dropped");
        library.assertEqualsView();
        assertThat(library.db.problems()).isEmpty();
    }

    /** PostgreSQL allows some of these only while the view is dropped. It comes back with the same text. */
    @Test
    void rowsThatChangeWithNoTriggerWhileTheViewIsDropped() {
        String create = """
                CREATE VIEW doc AS SELECT id, length, (SELECT to_jsonb(l)::text FROM language l WHERE l.id = language_id) AS language,
                    (SELECT sum(copies) FROM stock WHERE film_id = film.id) FROM film;
                SELECT rowpost.capture_view('q', 'doc', '{id}')""";
        library.run("DROP VIEW doc; " + create);
        assertRepairedByBackfill();
        library.run("DROP VIEW doc; ALTER TABLE film ALTER views TYPE bigint; " + create);
        assertThat(library.db.problems()).isEmpty();
        for (String ddl : List.of(
                "ALTER TABLE film ALTER length TYPE int USING length * 60",
                "ALTER TABLE film DROP length, ADD length int",
                "ALTER TABLE language ADD script text",
                "ALTER TABLE stock DETACH PARTITION stock_2")) {
            library.run("DROP VIEW doc; " + ddl + "; " + create);
            assertThat(library.db.problems()).as(ddl).isNotEmpty();
            assertRepairedByBackfill();
        }
    }

    @Test
    void aRenamedValueOfAnEnumThatTheViewTurnsIntoText() {
        library.run(
                "CREATE TYPE age AS ENUM ('old'); ALTER TABLE film ADD age age DEFAULT 'old'",
                "DROP VIEW doc; CREATE VIEW doc AS SELECT id, age::text FROM film",
                "SELECT rowpost.capture_view('q', 'doc', '{id}')");
        assertRepairedByBackfill();
        library.run("ALTER TYPE age RENAME VALUE 'old' TO 'classic'");
        assertRepairedByBackfill();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT rowpost.capture_view('q', 'doc', '{id}'); SELECT rowpost.backfill('q')",
                "SELECT rowpost.uncapture('q', NULL)",
                "SELECT rowpost.drop_queue('q')"
            })
    void theOnlyTableIsDroppedAndBothAreCreatedAgain(String call) {
        String create = "CREATE TABLE note AS SELECT 1 AS id; CREATE VIEW doc AS TABLE note";
        library.run("DROP VIEW doc", create, "SELECT rowpost.capture_view('q', 'doc', '{id}')")
                .run("DROP TABLE note CASCADE", create);
        assertThat(library.db.problems()).singleElement().asString().contains("was dropped");

        assertThat(library.eventsOf(call)).isEqualTo(call.contains("backfill") ? List.of("r 1") : List.of());
        assertThat(library.db.problems()).isEmpty();
    }

    @Test
    void aViewIsMovedToAnotherTableAndItsOnlyTableIsDropped() {
        library.run("CREATE TABLE note (id int); DROP VIEW doc; CREATE VIEW doc AS TABLE note")
                .run("SELECT rowpost.capture_view('q', 'doc', '{id}')")
                .run("CREATE OR REPLACE VIEW doc AS SELECT id FROM film; DROP TABLE note");
        library.db.mend("links may miss changes");
        assertRepairedByBackfill();
    }

    @Test
    void aReplacedFunction() {
        String inner = "CREATE OR REPLACE FUNCTION rate() RETURNS int IMMUTABLE RETURN ";
        library.run(inner + 2, "CREATE FUNCTION price(int) RETURNS int IMMUTABLE RETURN $1 * rate()")
                .run("DROP VIEW doc; CREATE VIEW doc AS SELECT id, price(length) FROM film")
                .run("SELECT rowpost.capture_view('q', 'doc', '{id}')");
        assertRepairedByBackfill();
        assertThat(library.run(inner + " 2").db.problems()).isEmpty();

        library.run(inner + 3);
        assertThat(library.db.problems()).singleElement().asString().contains("function public.rate() was replaced");
        assertRepairedByBackfill();
    }

    @Test
    void aViewThatIsReplacedAndPutBackBetweenTwoChecks() {
        library.run(
                "CREATE OR REPLACE VIEW doc AS " + Library.FILM_DOC + " WHERE false",
                "UPDATE film SET title = 'New' WHERE id = 3",
                "SELECT rowpost._link_step(capture_id, id, 10) FROM rowpost._link",
                "SELECT rowpost._build_step(capture_id, 10, 10) FROM rowpost._view",
                "CREATE OR REPLACE VIEW doc AS " + Library.FILM_DOC);
        library.db.mend("links may miss changes");
        assertRepairedByBackfill();
    }

    @Test
    void aViewThatStaysDroppedIsForgotten() {
        library.run("DROP VIEW doc", "DELETE FROM film WHERE id = 3").db.mend("was dropped");
        assertThat(library.db.problems()).isEmpty();
        assertThat(library.db.number("SELECT count(*) FROM rowpost._change")).isZero();
    }

    @Test
    void aRenamedColumnOfALinkLosesNoDelete() {
        library.run(
                "ALTER TABLE film RENAME id TO film_no",
                "DELETE FROM film WHERE film_no = 3",
                "UPDATE language SET name = 'Old English'");
        library.worker.drain();
        library.run("SELECT rowpost._refresh('q')", "DELETE FROM film WHERE film_no = 2");
        library.worker.tidy();
        library.assertEqualsView();
        assertRepairedByBackfill();
    }

    @Test
    void partitionsThatComeAndGo() {
        library.run(
                        "DROP VIEW doc",
                        "CREATE VIEW doc AS SELECT id, (SELECT sum(copies) FROM stock WHERE film_id = film.id) FROM film")
                .db
                .mend("was dropped");
        assertRepairedByBackfill();
        assertThat(library.eventsOf(
                        "CREATE TABLE stock_3 PARTITION OF stock FOR VALUES IN (3)",
                        "INSERT INTO stock VALUES (9, 3, 2, 4)"))
                .containsExactly("u 2 4");
        library.run("ALTER TABLE stock DETACH PARTITION stock_2");
        assertRepairedByBackfill();
        library.run("TRUNCATE stock").assertEqualsView();
    }

    @Test
    void aLinkThatUsesNoColumnOfItsTable() {
        library.run(
                "CREATE TABLE tax (rate int); INSERT INTO tax VALUES (7)",
                "DROP VIEW doc; CREATE VIEW doc AS SELECT id, length * rate AS price FROM film, tax",
                "SELECT rowpost.capture_view('q', 'doc', '{id}', '{\"tax\": \"SELECT id FROM film\"}', replace => true)");
        assertRepairedByBackfill();
        library.run("UPDATE tax SET rate = 19", "ALTER TABLE tax DISABLE TRIGGER USER")
                .db
                .mend("disabled or missing");

        library.assertEqualsView();
    }

    @Test
    void aDisabledTrigger() {
        library.run("ALTER TABLE actor DISABLE TRIGGER USER", "UPDATE actor SET name = 'Unseen'")
                .db
                .mend("disabled or missing");
        assertRepairedByBackfill();
    }

    @Test
    void aMigrationsLockOnlyDelaysDocuments() {
        Session migration = library.db.session().run("BEGIN; LOCK TABLE actor");
        assertThat(library.eventsOf("UPDATE film SET title = 'Later' WHERE id = 3"))
                .isEmpty();
        migration.run("LOCK TABLE film; COMMIT");
        assertThat(library.eventsOf()).containsExactly("u 3 Later French null");
        assertThat(library.db.problems()).isEmpty();
    }

    private void assertRepairedByBackfill() {
        assertThat(library.db.problems()).singleElement().asString().contains("needs repair");
        assertThat(library.backfill().db.problems()).isEmpty();
    }
}
