package dev.rowpost.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.schema.Migrator;
import dev.rowpost.testing.Programs;
import dev.rowpost.testing.Standby;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Server;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The janitor's TRUNCATE takes an exclusive lock on a standby too, and the primary can't see a dump there. */
class StandbyDumpTest {
    @AutoClose
    private final Scratch scratch = new Scratch();

    private Path bin;
    private Database primary;
    private Database standby;

    @Test
    void aDumpOnAStandbyFinishesWithTheSettingThatTheManualGives() throws Exception {
        startServers();

        // A delay of 0 stands for a dump that has run longer than the delay.
        assertThat(dumpWhileWriting("plain", "0")).isEmpty();
        assertThat(dumpWhileWriting("captured", "0")).isNotEmpty();
        // A session reports its statistics only after it has ended.
        await().until(() -> standby.number("SELECT sum(confl_lock) FROM pg_stat_database_conflicts") > 0);
        assertThat(dumpWhileWriting("captured", "-1")).isEmpty();
    }

    /** Returns the dump's errors. The dump stalls, with its locks, until its output is read. */
    private String dumpWhileWriting(String table, String delay) throws Exception {
        standby.run("ALTER SYSTEM SET max_standby_streaming_delay = " + delay).run("SELECT pg_reload_conf()");
        await().until(() -> standby.text("SHOW max_standby_streaming_delay").equals(delay));
        primary.run("INSERT INTO " + table + " (v) SELECT repeat('x', 4000) FROM generate_series(1, 600)");
        primary.run("DELETE FROM rowpost._pending_1");
        awaitReplay();
        Process dump = new ProcessBuilder(bin.resolve("pg_dump").toString(), standby.url()).start();
        scratch.closeLater(dump::destroy);
        assertThat(dump.getInputStream().read()).isPositive();

        for (int step = 0; step < 3; step++) {
            primary.run("SELECT rowpost._tidy('q', false)");
        }
        awaitReplay();

        dump.getInputStream().transferTo(OutputStream.nullOutputStream());
        String errors = new String(dump.getErrorStream().readAllBytes(), UTF_8);
        assertThat(dump.waitFor() == 0).isEqualTo(errors.isEmpty());
        return errors;
    }

    /** Waits until the standby has caught up, or its replay waits for a lock. */
    private void awaitReplay() {
        String done = "SELECT pg_last_wal_replay_lsn() >= '%s' OR EXISTS (SELECT FROM pg_locks WHERE NOT granted)"
                .formatted(primary.text("SELECT pg_current_wal_lsn()"));
        await().until(() -> standby.text(done).equals("t"));
    }

    private void startServers() throws IOException {
        bin = Programs.server();
        primary = new Server(scratch, bin, "fsync=off", "autovacuum=off").postgres();
        Migrator.migrate(primary.dataSource());
        primary.run("""
                CREATE TABLE plain (id serial PRIMARY KEY, v text);
                CREATE TABLE captured (id serial PRIMARY KEY, v text);
                SELECT rowpost.create_queue('q'), rowpost.capture('q', 'captured')""");

        standby = Standby.start(scratch, primary);
    }
}
