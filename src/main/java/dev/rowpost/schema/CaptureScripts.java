package dev.rowpost.schema;

import dev.rowpost.api.ConfigurationException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.core.internal.info.MigrationInfoImpl;

/** The DBA's own Flyway scripts. They run as the caller, with the caller's search_path, as they would in psql. */
record CaptureScripts(List<Path> folders, MigrationTransaction transaction) {
    private static final String HISTORY = "flyway_capture_history";

    /** Applies one script, so that the locks it takes on the application's tables end with it. Returns its name. */
    Optional<String> applyNext() throws SQLException {
        Ownership.actAsOwner(transaction);
        transaction.createHistoryIfAbsent(flyway());
        transaction.restoreSession();
        Flyway flyway = flyway().target(MigrationVersion.NEXT).load();
        for (MigrationInfo script : flyway.info().pending()) {
            if (script instanceof MigrationInfoImpl parsed && !parsed.canExecuteInTransaction()) {
                throw new ConfigurationException(script.getScript() + " has a statement that cannot run inside a"
                        + " transaction block, such as CREATE INDEX CONCURRENTLY; run that one in psql");
            }
        }
        return flyway.migrate().migrations.stream()
                .findFirst()
                .map(script -> Path.of(script.filepath).getFileName().toString());
    }

    private FluentConfiguration flyway() {
        return transaction
                .configure(Flyway.configure(getClass().getClassLoader()), HISTORY, transaction.callersSearchPath())
                .locations(folders.stream()
                        .map(folder -> "filesystem:" + folder.toAbsolutePath())
                        .toArray(String[]::new))
                .failOnMissingLocations(true)
                .validateMigrationNaming(true)
                .placeholderReplacement(false);
    }
}
