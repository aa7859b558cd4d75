package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rowpost.api.Outcome;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import org.jooq.exception.DataAccessException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Taking over from a claim that died on several lanes. */
class OverrunTest {
    /** Stands for an overloaded server, which has the time to set aside one lane's events but not two lanes'. A cancel has the SQLSTATE of a timeout, and can't hit any other statement. */
    private static final String SLOW_FOR_TWO_LANES = """
            CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN PERFORM pg_sleep(60 * pg_cancel_backend(pg_backend_pid())::int) FROM rowpost._parked_1 WHERE xmin = pg_current_xact_id()::xid
                    HAVING count(DISTINCT lane) > 1; RETURN NULL; END';
            CREATE TRIGGER slow AFTER INSERT ON rowpost._parked_1 EXECUTE FUNCTION slow()""";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id int PRIMARY KEY, v text)")
            .run("SELECT rowpost.create_queue('q', lanes => 2), rowpost.capture('q', 't')");

    @Test
    void aCopyResumesThoughTakingOverAllLanesAtOnceTakesTooLong() {
        db.run("INSERT INTO t SELECT generate_series(1, 20), 'old'").run("UPDATE t SET v = 'new'");
        MemorySink copy = MemorySink.copy().answering(event -> {
            db.run(TakeoverTest.KILL_CLAIMS);
            return Outcome.DELIVERED;
        });
        assertThatThrownBy(Workers.open(db, "q", copy)::drain).isInstanceOf(DataAccessException.class);
        db.run(SLOW_FOR_TWO_LANES);

        SteppedWorker successor = Workers.open(db, "q", copy.mended());
        assertThatThrownBy(successor::drain).hasMessageContaining("canceling statement");
        successor.drain();

        assertThat(db.lines("SELECT DISTINCT status FROM rowpost.events")).containsExactly("processed");
        assertThat(copy.rows()).hasSize(20).allMatch(row -> row.endsWith("new"));
    }

    @Test
    void aLaneIsNotBlamedForTheDeathsOfAnother() {
        db.run("INSERT INTO t SELECT generate_series(1, 20), 'a'");
        String poison = db.text("SELECT key->>'id' FROM rowpost.events ORDER BY id LIMIT 1");
        MemorySink sink = MemorySink.stream().answering(event -> {
            if (event.keyText().equals(poison)) {
                db.run(TakeoverTest.KILL_CLAIMS);
            }
            return Outcome.DELIVERED;
        });
        int deaths = 0;
        while (catchThrowable(Workers.open(db, "q", sink)::drain) != null) {
            assertThat(++deaths).isLessThanOrEqualTo(7);
        }

        assertThat(db.lines("SELECT key->>'id' FROM rowpost.events WHERE status <> 'processed'"))
                .containsExactly(poison);
    }
}
