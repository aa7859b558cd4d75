package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.RepairSteps;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A copy's id in the target. */
class RestoredTargetTest extends Target {
    private static final String TABLES = "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY);";

    @AutoClose
    private static final TestDatabase SOURCE = TestDatabase.migrated().run(TABLES + """
            SELECT rowpost.create_queue('q'); SELECT rowpost.capture_schema('q', 'public');
            INSERT INTO a VALUES (1), (2), (3); INSERT INTO b VALUES (1)""");

    @Test
    void aTableThatWasRestoredIsRepairedAndOneThatWasRewrittenIsNot() {
        db.run(TABLES);
        SteppedWorker worker = Workers.open(SOURCE, "q", sink());
        worker.drain();

        db.run("VACUUM FULL b")
                .run("DROP TABLE a; CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (0), (1), (2)");
        RepairSteps.finish(SOURCE, worker, 1);

        assertThat(rows("a")).containsExactly("1", "2", "3");
        assertThat(SOURCE.lines("SELECT source, state FROM rowpost.repairs")).containsExactly("public.a|done");
        assertThat(SOURCE.problems()).isEmpty();
    }
}
