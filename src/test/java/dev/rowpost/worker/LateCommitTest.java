package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Nothing committed is missed, however late it commits. Nothing rolled back is delivered. */
class LateCommitTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.migrated()
            .run("CREATE TABLE t (id serial PRIMARY KEY, v text)")
            .run("SELECT rowpost.create_queue('q', lanes => 1), rowpost.capture('q', 't')");

    private final MemorySink sink = MemorySink.stream();
    private final SteppedWorker worker = Workers.open(db, "q", sink);

    private void commitLate(Runnable sync) {
        Session slow = db.session().run("BEGIN").run("INSERT INTO t (v) VALUES ('slow')");
        db.run("INSERT INTO t (v) VALUES ('quick')");
        sync.run();
        slow.run("COMMIT");
        sync.run();
    }

    @Test
    void aRowThatCommitsAfterALaterOneWasDeliveredArrives() {
        commitLate(worker::drain);

        assertThat(sink.lines()).containsExactly("c 2 quick", "c 1 slow");
    }

    @Test
    void theSameScriptLosesThatRowForAReaderWithAWatermark() {
        List<String> read = new ArrayList<>();
        AtomicLong last = new AtomicLong();
        commitLate(() -> {
            read.addAll(db.lines("SELECT v FROM t WHERE id > ?", last.get()));
            last.set(db.number("SELECT max(id) FROM t"));
        });

        assertThat(read).containsExactly("quick");
    }

    @Test
    void aLargeBatchThatCommitsLateArrivesWholeAcrossRotations() {
        Session slow = db.session().run("BEGIN").run("INSERT INTO t (v) SELECT 'slow' FROM generate_series(1, 100000)");
        db.run("INSERT INTO t (v) VALUES ('quick')");
        worker.drain();
        worker.tidy();
        assertThat(sink.events()).hasSize(1);

        slow.run("COMMIT");
        worker.tidy();
        worker.drain();
        assertThat(sink.events()).hasSize(100_001);
    }

    @Test
    void whatIsRolledBackMakesNoEvent() {
        db.run("BEGIN; INSERT INTO t (v) VALUES ('undone'); ROLLBACK");
        db.run(
                "BEGIN; INSERT INTO t (v) VALUES ('kept'); SAVEPOINT s; UPDATE t SET v = 'undone'; ROLLBACK TO s; COMMIT");
        worker.drain();

        assertThat(sink.lines()).containsExactly("c 2 kept");
    }

    @Test
    void aPreparedTransactionsEventComesAfterItsCommit() {
        db.run("BEGIN; INSERT INTO t (v) VALUES ('prepared'); PREPARE TRANSACTION '" + db.name() + "'");
        worker.drain();
        List<String> early = sink.lines();
        db.run("COMMIT PREPARED '" + db.name() + "'");
        worker.drain();

        assertThat(early).isEmpty();
        assertThat(sink.lines()).containsExactly("c 1 prepared");
    }

    @Test
    void aWriterWhoseSnapshotIsOlderThanTheCaptureIsCaptured() {
        db.run("CREATE TABLE u (id int PRIMARY KEY)");
        Session old = db.session().run("BEGIN ISOLATION LEVEL REPEATABLE READ").run("SELECT 1");
        db.run("SELECT rowpost.create_queue('new'), rowpost.capture('new', 'u')");
        old.run("INSERT INTO u VALUES (1); UPDATE u SET id = 2; COMMIT");
        Workers.open(db, "new", sink).drain();

        assertThat(sink.rows()).containsExactly("2");
    }
}
