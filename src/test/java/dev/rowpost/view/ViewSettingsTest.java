package dev.rowpost.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.peers.Installed;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A view runs under the settings of the session that captured it, and its triggers fire for a replica too. */
class ViewSettingsTest {
    private static final String CAPTURE = "SELECT rowpost.capture_view('q', 'doc', '{id}'%s)";

    @AutoClose
    private final Library library = new Library()
            .run(
                    "CREATE TABLE sale (id int PRIMARY KEY, at timestamptz, note text)",
                    "INSERT INTO sale VALUES (1, '2026-03-05 02:00+00', '03/04/2026')");

    private final TestDatabase db = library.db;
    private final Session newYork = db.session().run("SET TimeZone = 'America/New_York'");

    @Test
    void aViewRunsInTheCallersTimeZoneAndItsValuesAreWrittenAsATablesAre() {
        newYork.run("CREATE VIEW doc AS SELECT id, at::date AS day, at FROM sale; " + CAPTURE.formatted(""));
        assertThat(library.eventsOf("SELECT rowpost.backfill('q')"))
                .containsExactly("r 1 2026-03-04 2026-03-05 02:00:00+00");
        assertThat(db.text("SELECT time_zone FROM rowpost.links")).isEqualTo("America/New_York");
    }

    @Test
    void aLinkRunsThereTooAndAKeyKeepsItsText() {
        newYork.run("""
                CREATE VIEW doc AS SELECT date_trunc('day', at) AS id, count(*) FROM sale GROUP BY 1;
                SELECT rowpost.capture_view('q', 'doc', '{id}', '{"sale": "SELECT date_trunc(''day'', at) FROM changed"}')""");
        assertThat(library.eventsOf("SELECT rowpost.backfill('q')")).containsExactly("r 2026-03-04 05:00:00+00 1");
        assertThat(library.eventsOf("UPDATE sale SET at = '2026-03-05 06:00+00'"))
                .containsExactly("d 2026-03-04 05:00:00+00", "u 2026-03-05 05:00:00+00 1");
    }

    @Test
    void onlyAGivenTimeZoneChangesACapture() {
        newYork.run("CREATE VIEW doc AS SELECT id, at::date FROM sale WHERE at > '2020-01-01'")
                .run(CAPTURE.formatted(", time_zone => 'utc'"))
                .run(CAPTURE.formatted(""))
                .run(CAPTURE.formatted(", time_zone => 'UTC'"));
        db.run("SET TimeZone = 'Asia/Tokyo'").run(CAPTURE.formatted(", replace => true"));
        assertThat(library.eventsOf("SELECT rowpost.backfill('q')")).containsExactly("r 1 2026-03-05");

        String change = ", time_zone => 'America/Lima'";
        assertThatThrownBy(() -> db.run(CAPTURE.formatted(change))).hasMessageContaining("replace => true");
        assertThatThrownBy(() -> db.run(CAPTURE.formatted(", time_zone => 'Mars', replace => true")))
                .hasMessageContaining("\"Mars\"");
        assertThat(db.problems()).isEmpty();

        db.run(CAPTURE.formatted(change + ", replace => true"));
        assertThat(db.problems()).singleElement().asString().contains("needs repair");
        assertThat(library.eventsOf("SELECT rowpost.backfill('q')")).containsExactly("r 1 2026-03-04");
    }

    @Test
    void theOtherSettingsThatChangeAValueAreTheCallersToo() {
        db.session().run("""
                SET DateStyle = 'ISO, DMY'; SET IntervalStyle = 'iso_8601'; SET extra_float_digits = -12;
                SET bytea_output = 'escape'; SET default_text_search_config = 'german'; SET xmlbinary = 'hex';
                SET timezone_abbreviations = 'India';
                CREATE VIEW doc AS SELECT id, note::date, (id * interval '1 day')::text AS span, id * interval '1 day' AS plain_span,
                    (id / 3::float8)::text AS share, id / 3::float8 AS plain_share, 'a'::bytea::text AS bytes,
                    to_tsvector('Häuser'), xmlelement(name a, 'a'::bytea)::text, (left(note, 10) || ' 12:00 IST')::timestamptz AS noon
                FROM sale;""" + CAPTURE.formatted(""));
        assertThat(library.eventsOf("SELECT rowpost.backfill('q')"))
                .containsExactly(
                        "r 1 2026-04-03 P1D 1 day 0.333 0.3333333333333333 a 'haus':1 <a>61</a> 2026-04-03 06:30:00+00");
    }

    @Test
    void theCallersLocaleFormatsMoneyAndALinkStillReadsIt() {
        Session german = db.session();
        if (catchThrowable(() -> german.run("SET lc_monetary = 'de_DE.utf8'")) != null) {
            throw Installed.missing("the server has no German locale");
        }
        german.run("""
                SET lc_time = 'de_DE.utf8'; SET lc_numeric = 'de_DE.utf8';
                ALTER TABLE sale ADD price money;
                CREATE VIEW doc AS SELECT id, price, price::text AS label, to_char(at, 'TMmonth') AS month, to_char(1.5, 'FM9D9') FROM sale;
                CREATE VIEW prices AS SELECT price FROM sale;
                SELECT rowpost.capture_view('q', 'doc', '{id}', '{"sale": "SELECT id FROM (SELECT * FROM changed) c"}');
                SELECT rowpost.capture_view('q', 'prices', '{price}')""");
        assertThat(library.eventsOf("UPDATE sale SET price = 1234.5::numeric"))
                .containsExactly("u $1,234.50", "u 1 $1,234.50 1.234,50 € märz 1,5");
    }

    @Test
    void theSettingsEndWithTheView() {
        newYork.run("CREATE VIEW doc AS SELECT id, at::date FROM sale");
        Session caller = db.session().run("SET TimeZone = 'Asia/Tokyo'; BEGIN");
        caller.run(CAPTURE.formatted(", time_zone => 'America/Lima'"));
        assertThat(caller.text("SHOW TimeZone")).isEqualTo("Asia/Tokyo");
    }

    @Test
    void aSettingThatIsNoLongerValidFailsNoKey() {
        db.run("CREATE TEXT SEARCH CONFIGURATION mine (COPY = simple); CREATE VIEW doc AS SELECT id FROM sale");
        db.session().run("SET default_text_search_config = 'mine'").run(CAPTURE.formatted(""));
        assertThat(library.eventsOf("SELECT rowpost.backfill('q')", "DROP TEXT SEARCH CONFIGURATION mine"))
                .isEmpty();
        assertThat(db.text("SELECT state, rows_failed FROM rowpost.backfills")).isEqualTo("running|0");
        db.mend("no longer valid");
        assertThat(library.eventsOf("UPDATE sale SET id = 2")).contains("u 2");
    }

    @Test
    void aReplicasWritesArriveUnlessTheCaptureSaysOtherwise() {
        Session replica = db.superuser().run("SET session_replication_role = replica");
        library.capture("SELECT id, (SELECT sum(copies) FROM stock WHERE film_id = film.id) FROM film");
        db.run("CREATE TABLE stock_3 PARTITION OF stock FOR VALUES IN (3)");
        replica.run("INSERT INTO stock VALUES (4, 3, 2, 9); TRUNCATE stock_2");
        assertThat(library.eventsOf()).containsExactly("u 1 5", "u 2 9");

        db.run(CAPTURE.formatted(", always => false, replace => true")).run(CAPTURE.formatted(""));
        replica.run("UPDATE stock SET copies = 1");
        assertThat(library.eventsOf()).isEmpty();
        assertThat(db.text("SELECT always, enabled FROM rowpost.captures")).isEqualTo("f|t");

        db.run(CAPTURE.formatted(", always => true, replace => true"));
        replica.run("UPDATE stock SET copies = 2 WHERE shop = 3");
        assertThat(library.eventsOf()).containsExactly("u 2 2");

        db.run("ALTER TABLE film ENABLE TRIGGER USER").mend("disabled or missing");
        replica.run("DELETE FROM film WHERE id = 3");
        assertThat(library.eventsOf()).containsExactly("d 3");
    }
}
