package dev.rowpost.schema;

import dev.rowpost.api.ConfigurationException;
import java.sql.SQLException;
import org.flywaydb.core.api.configuration.FluentConfiguration;

/** Brings the schema from whatever is installed to one release. */
record Upgrade(Release release, MigrationTransaction transaction) {
    private static final String HISTORY = "flyway_schema_history";
    private static final int OLDEST_SERVER = 14;

    Migrator.Result run() throws SQLException {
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
            return new Migrator.Result(installed, installed, 0);
        }
        transaction.createHistoryIfAbsent(flyway());
        if (installed > number("SELECT max(version::integer) FROM rowpost." + HISTORY)) {
            recordPrintedScript(installed);
        }
        int applied = flyway().load().migrate().migrationsExecuted;
        return new Migrator.Result(installed, release.version(), applied);
    }

    /** Adds a printed script's migrations to the history. It replaced functions and views too, so their checksums go. */
    private void recordPrintedScript(int installed) throws SQLException {
        transaction.execute("DELETE FROM rowpost." + HISTORY + " WHERE version IS NULL");
        flyway().target(Integer.toString(installed))
                .repeatableSqlMigrationPrefix("NoRepeatables")
                .skipDefaultCallbacks(true)
                .skipExecutingMigrations(true)
                .load()
                .migrate();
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
