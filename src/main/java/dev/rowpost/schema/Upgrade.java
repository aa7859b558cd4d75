package dev.rowpost.schema;

import dev.rowpost.api.ConfigurationException;
import java.sql.SQLException;
import java.util.Optional;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Takes the schema one transaction further toward a release. An installation needs only one. An upgrade from version 1 or
 * 2 needs many, which {@code V2_1__upgrade_steps.sql} defines.
 */
record Upgrade(Release release, MigrationTransaction transaction) {
    /** The script that defines the steps. */
    static final String STEPS_SCRIPT = "2.1";

    /** The version that the steps lead to. */
    static final int STEPS_VERSION = 3;

    /** The step in which all later scripts run. */
    static final String RUN_SCRIPTS = "run_scripts";

    private static final String HISTORY = "flyway_schema_history";
    private static final int OLDEST_SERVER = 14;

    /**
     * What one transaction did.
     *
     * @param before the last version that was completely installed before it, or 0
     * @param applied how many scripts ran
     * @param nextStep null if nothing is left to do
     * @param waitsFor why the next step can't be taken yet
     */
    record Progress(
            int before,
            int applied,
            @Nullable String nextStep,
            @Nullable String waitsFor) {}

    Progress advance() throws SQLException {
        int server = number("SHOW server_version_num") / 10_000;
        if (server < OLDEST_SERVER) {
            throw new ConfigurationException(
                    "this server is PostgreSQL " + server + "; Rowpost needs " + OLDEST_SERVER + " or later");
        }
        transaction.set("search_path", Release.SEARCH_PATH);
        Ownership.actAsOwner(transaction);
        int installed = transaction.exists("_installation") ? number("SELECT version FROM rowpost._installation") : 0;
        if (installed > 0
                && transaction.text("SELECT " + SchemaVersion.IMAGE_TYPE).isEmpty()) {
            throw SchemaVersion.hstoreWasDropped();
        }
        if (installed > release.version()) {
            // Flyway would take the newer functions and views for changed ones, and put ours in their place.
            return new Progress(installed, 0, null, null);
        }
        Optional<String> step = installed > 0 ? nextStep() : Optional.empty();
        if (step.isPresent()) {
            return takeStep(step.get());
        }
        recordScriptsUpTo(Integer.toString(installed));
        FluentConfiguration scripts =
                installed > 0 && installed < STEPS_VERSION ? versionedUpTo(STEPS_SCRIPT) : flyway();
        return new Progress(
                installed,
                scripts.load().migrate().migrationsExecuted,
                nextStep().orElse(null),
                null);
    }

    private Progress takeStep(String step) throws SQLException {
        int applied = 0;
        if (step.equals(RUN_SCRIPTS)) {
            recordScriptsUpTo(STEPS_SCRIPT);
            forgetFunctionsAndViews();
            applied = flyway().load().migrate().migrationsExecuted;
        }
        Optional<String> waitsFor = transaction.text("SELECT rowpost._upgrade_step(at_once => false)");
        return new Progress(STEPS_VERSION - 1, applied, nextStep().orElse(null), waitsFor.orElse(null));
    }

    private Optional<String> nextStep() throws SQLException {
        return transaction.text("SELECT " + SchemaVersion.UPGRADE_STEP + " FROM rowpost._installation i");
    }

    /** Adds to the history what a printed script has run. */
    private void recordScriptsUpTo(String version) throws SQLException {
        transaction.createHistoryIfAbsent(flyway());
        String behind = "SELECT 1 FROM rowpost." + HISTORY + " HAVING coalesce(max(version::numeric), 0) < ?::numeric";
        if (transaction.text(behind, version).isPresent()) {
            forgetFunctionsAndViews();
            versionedUpTo(version).skipExecutingMigrations(true).load().migrate();
        }
    }

    /** Makes Flyway run every repeatable script again, because another script has replaced or dropped their objects. */
    private void forgetFunctionsAndViews() throws SQLException {
        transaction.execute("DELETE FROM rowpost." + HISTORY + " WHERE version IS NULL");
    }

    private FluentConfiguration versionedUpTo(String version) {
        return flyway().target(version)
                .repeatableSqlMigrationPrefix("NoRepeatables")
                .skipDefaultCallbacks(true);
    }

    private FluentConfiguration flyway() {
        return transaction
                .configure(release.flyway(), HISTORY, Release.SEARCH_PATH)
                .group(true)
                .ignoreMigrationPatterns("*:missing");
    }

    private int number(String sql) throws SQLException {
        return transaction.text(sql).map(Integer::parseInt).orElse(0);
    }
}
