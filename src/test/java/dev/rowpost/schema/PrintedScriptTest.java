package dev.rowpost.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.Programs;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PrintedScriptTest {
    private static final int CURRENT = SchemaVersion.CURRENT;

    /** Every function, relation and column, with its grants. */
    private static final String CATALOG = """
            SELECT pg_get_functiondef(oid) || coalesce(proacl::text, '') FROM pg_proc
            WHERE pronamespace = 'rowpost'::regnamespace AND prokind = 'f'
            UNION ALL
            SELECT concat_ws(' ', relname, relacl, attname, atttypid::regtype, pg_get_viewdef(c.oid))
            FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
            WHERE relnamespace = 'rowpost'::regnamespace AND relname !~ '^flyway'
            ORDER BY 1""";

    @AutoClose
    private final TestDatabase db = TestDatabase.empty();

    private final StoredDatabase stored = new StoredDatabase(db);

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"--quiet", "--single-transaction"})
    void psqlInstallsWhatMigrateWould(String option) throws Exception {
        psql(PrintedScript.from(0), option);

        assertThat(db.lines(CATALOG))
                .isNotEmpty()
                .isEqualTo(db.closeLater(TestDatabase.migrated()).lines(CATALOG));
    }

    @ParameterizedTest
    @CsvSource({"1, true", "2, true", "2, false"})
    void anApplicationsFlywayUpgradesAStoredDatabase(int version, String inTransaction)
            throws IOException, SQLException {
        stored.restore(version);
        Files.writeString(
                folder.resolve("V2__upgrade.sql"),
                (inTransaction.equals("true") ? "SET rowpost.application_stopped = on;\n" : "")
                        + PrintedScript.from(version));
        Files.writeString(folder.resolve("V2__upgrade.sql.conf"), "executeInTransaction=" + inTransaction);

        Flyway.configure()
                .configuration(Map.of("flyway.postgresql.transactional.lock", inTransaction))
                .dataSource(db.dataSource())
                .locations("filesystem:" + folder)
                .baselineOnMigrate(true)
                .load()
                .migrate();

        SchemaVersion.require(db.session().connection());
        assertThat(stored.differences()).isEmpty();
        assertThat(stored.impatient().upgrade().before()).isEqualTo(CURRENT);
    }

    @Test
    void aScriptFinishesAnUnfinishedUpgrade() throws Exception {
        stored.restore(1);
        stored.advanceTo("add_queue_columns");
        assertThatThrownBy(() -> SchemaVersion.require(db.session().connection()))
                .hasMessageContaining("unfinished");
        SchemaVersion.require(db.session().connection(), true);
        assertThatThrownBy(() -> db.run(PrintedScript.from(CURRENT))).hasMessageContaining("--print --from 2");

        Session dump = db.session().run("BEGIN; TABLE rowpost._pending_1");
        CompletableFuture<Void> release = CompletableFuture.runAsync(() -> {
            awaitAWaiter();
            // This queues behind the script's request, so it ends only once that has timed out.
            db.run("TABLE rowpost._pending_1");
            dump.run("COMMIT");
        });

        psql(PrintedScript.from(1), "--quiet");

        release.join();
        SchemaVersion.require(db.session().connection());
        assertThat(stored.differences()).isEmpty();
    }

    @Test
    void anUpgradeInsideATransactionIsRefusedUnlessTheApplicationIsStopped() throws IOException {
        stored.restore(2);

        assertThatThrownBy(() -> db.session().run("BEGIN").run(PrintedScript.from(2)))
                .hasMessageContainingAll("no transaction", "rowpost migrate");

        assertThat(db.number("SELECT version FROM rowpost._installation")).isEqualTo(2);
    }

    @Test
    void anApplicationsFlywayInstallsAndUpgrades() throws IOException {
        Files.writeString(folder.resolve("V1__rowpost.sql"), PrintedScript.from(0));
        Files.writeString(folder.resolve("V2__upgrade.sql"), PrintedScript.from(CURRENT, NextRelease.RELEASE));
        Files.writeString(folder.resolve("V3__own.sql"), "CREATE TABLE own AS SELECT current_setting('lock_timeout')");

        Flyway.configure()
                .dataSource(db.dataSource())
                .locations("filesystem:" + folder)
                .group(true)
                .load()
                .migrate();

        assertThat(db.number("SELECT version FROM rowpost._installation")).isEqualTo(NextRelease.VERSION);
        assertThat(db.text("TABLE public.own")).isEqualTo("0");
        assertThat(db.text("""
                        SELECT column_default FROM information_schema.columns
                        WHERE table_name = '_queue' AND column_name = 'note'""")).isEqualTo("'${a} $${{b}} :c \\d'::text");
    }

    @Test
    void aLaterMigrateGoesOnFromAPrintedInstallation() {
        db.run(PrintedScript.from(0));

        Migrator.Result result = NextRelease.migrator(db, Duration.ZERO).upgrade();

        assertThat(result.before()).isEqualTo(CURRENT);
        assertThat(db.number("SELECT version FROM rowpost._installation")).isEqualTo(NextRelease.VERSION);
    }

    @Test
    void aLaterMigrateRecordsAPrintedUpgrade() {
        Migrator.migrate(db.dataSource());
        db.run(PrintedScript.from(CURRENT, NextRelease.RELEASE));
        List<String> catalog = db.lines(CATALOG);

        NextRelease.migrator(db, Duration.ZERO).upgrade();

        assertThat(db.number("SELECT max(version::numeric) FROM rowpost.flyway_schema_history"))
                .isEqualTo(NextRelease.VERSION);
        assertThat(db.lines(CATALOG)).isEqualTo(catalog);
        assertThat(NextRelease.migrator(db, Duration.ZERO).upgrade().applied()).isZero();
    }

    @Test
    void aScriptForAnotherVersionIsRefused() {
        assertThatThrownBy(() -> db.run(PrintedScript.from(CURRENT))).hasMessageContaining("--print --from 0");
        assertThat(db.text("SELECT to_regnamespace('rowpost')")).isEmpty();

        NextRelease.migrator(db, Duration.ZERO).upgrade();
        assertThatThrownBy(() -> db.run(PrintedScript.from(CURRENT))).hasMessageContaining("is at version 999");
    }

    private void awaitAWaiter() {
        String waiters =
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        await().pollInterval(Duration.ofMillis(10)).until(() -> db.number(waiters) == 1);
    }

    private void psql(String sql, String option) throws Exception {
        Path script = Files.writeString(folder.resolve("rowpost.sql"), sql);
        Process psql = new ProcessBuilder(
                        Programs.require("psql"),
                        "-X",
                        "-v",
                        "ON_ERROR_STOP=1",
                        option,
                        "-f",
                        script.toString(),
                        db.url())
                .redirectErrorStream(true)
                .start();
        String output = new String(psql.getInputStream().readAllBytes(), UTF_8);

        assertThat(psql.waitFor()).as(output).isZero();
        assertThat(output).doesNotContain("WARNING");
    }
}
