package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.rowpost.api.Outcome;
import dev.rowpost.testing.Programs;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A restore changes OIDs, column numbers and transaction ids. */
class DumpRestoreTest {
    @AutoClose
    private final Scene scene = new Scene();

    @AutoClose
    private final TestDatabase restored = TestDatabase.empty();

    private static void run(Path folder, String... command) throws Exception {
        Path log = folder.resolve("log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        assertThat(process.waitFor()).as(() -> contentOf(log.toFile())).isZero();
    }

    @Test
    void eventsAreDeliveredOrRequeuedAndCaptureGoesOn(@TempDir Path folder) throws Exception {
        Path bin = Programs.dumpTools(scene.db);
        scene.copy.refusing("bad", Outcome.rejected("no"));
        scene.run(
                        "CREATE TABLE t (gone int, id int PRIMARY KEY, v text) PARTITION BY HASH (id); ALTER TABLE t DROP gone",
                        "CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
                        "SELECT rowpost.capture('q', 't', filter => 'v <> ''out''')",
                        "INSERT INTO t VALUES (1, 'bad'), (2, 'a')")
                .copied();
        scene.run(
                "INSERT INTO t VALUES (3, 'pending')",
                "SELECT rowpost._open_part(q, 100, 0), setval('rowpost._pointer_1', 100) FROM rowpost._queue q",
                "INSERT INTO t VALUES (6, 'in a part')");
        scene.run(
                "SELECT rowpost._seal_segment(q, 'rowpost._pending_1_2'), setval('rowpost._pointer_1', 2) FROM rowpost._queue q");

        String dump = folder.resolve("dump").toString();
        run(folder, bin.resolve("pg_dump").toString(), "--format=custom", "--file", dump, scene.db.url());
        run(folder, bin.resolve("pg_restore").toString(), "--exit-on-error", "--dbname", restored.url(), dump);
        assertThat(restored.problems()).singleElement().asString().contains("1 event of", "has failed");

        restored.run("ALTER TABLE t RENAME id TO k")
                .run("UPDATE t SET k = 4 WHERE k = 2")
                .run("INSERT INTO t VALUES (5, 'out')");
        restored.run("SELECT rowpost.requeue('q')");
        SteppedWorker worker = Workers.open(restored, "q", scene.copy.mended());
        worker.drain();
        worker.tidy();
        assertThat(scene.copy.rows()).containsExactly("1 bad", "3 pending", "4 a", "6 in a part");

        restored.run("TRUNCATE t");
        worker.drain();
        assertThat(scene.copy.rows()).isEmpty();
    }
}
