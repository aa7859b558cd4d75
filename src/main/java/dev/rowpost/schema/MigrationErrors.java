package dev.rowpost.schema;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.PostgresErrors;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.postgresql.util.ServerErrorMessage;

/** Turns Flyway's long error reports into one line. */
final class MigrationErrors {
    /** lock_not_available, deadlock_detected and serialization_failure. */
    private static final Set<String> CONTENTION = Set.of("55P03", "40P01", "40001");

    /** insufficient_privilege, feature_not_supported, and undefined_file for an extension that isn't on the server. */
    private static final Set<String> REFUSAL = Set.of("42501", "0A000", "58P01");

    /** SQLSTATE classes that the server or the network causes, not a script. */
    private static final Pattern ENVIRONMENT = Pattern.compile("(08|28|3D|53|57|58|XX)...");

    private static final Pattern SCRIPT_AND_LINE = Pattern.compile("Location *: (.+?)(?: \\(.*\\))?\\RLine *: (\\d+)");

    private MigrationErrors() {}

    static boolean isContention(Exception e) {
        return CONTENTION.contains(PostgresErrors.state(e));
    }

    static RuntimeException ofUpgrade(Exception e) {
        if (e instanceof FlywayValidateException) {
            return new ConfigurationException("schema rowpost was installed by a build with other scripts ("
                    + finding(e) + "); migrate with the release that installed it, or a later one");
        }
        if (isAboutHstore(e)) {
            return new ConfigurationException("extension hstore could not be created: " + message(e)
                    + "; ask the database's owner or the server's administrator to run CREATE EXTENSION hstore in this"
                    + " database. The server needs PostgreSQL's contrib modules. On Azure, add hstore to the parameter"
                    + " azure.extensions, and run the first migrate as a member of azure_pg_admin");
        }
        return switch (PostgresErrors.state(e)) {
            case "42501" ->
                new ConfigurationException(
                        message(e) + "; migrate as the database's owner, or have the owner run CREATE"
                                + " EXTENSION hstore and CREATE SCHEMA rowpost AUTHORIZATION this role");
            case "25006" -> new ConfigurationException("the database is read-only; point the URL at the primary");
            default -> new IllegalStateException("the migration's last transaction was rolled back: " + message(e), e);
        };
    }

    static RuntimeException ofCaptureScript(Exception e) {
        if (e instanceof FlywayValidateException) {
            return new ConfigurationException(
                    "the scripts don't match rowpost.flyway_capture_history (" + finding(e)
                            + "); restore the applied scripts as they were, and put changes in a new one with a higher version");
        }
        if (ENVIRONMENT.matcher(PostgresErrors.state(e)).matches()) {
            return new IllegalStateException("a script could not be applied: " + message(e), e);
        }
        Matcher place = SCRIPT_AND_LINE.matcher(String.valueOf(e.getMessage()));
        return new ConfigurationException((place.find() ? place.group(1) + " line " + place.group(2) + ": " : "")
                + message(e) + "; fix the script and migrate again");
    }

    private static boolean isAboutHstore(Exception e) {
        return REFUSAL.contains(PostgresErrors.state(e))
                && PostgresErrors.fromServer(e)
                        .map(ServerErrorMessage::getWhere)
                        .orElse("")
                        .contains("CREATE EXTENSION");
    }

    /** The first line is a heading, and the second is the first finding. */
    private static String finding(Exception e) {
        return String.valueOf(e.getMessage()).lines().skip(1).findFirst().orElse("validation failed");
    }

    /** The hint is in brackets, because a fix of ours follows it. */
    private static String message(Exception e) {
        return PostgresErrors.fromServer(e)
                .map(server -> server.getMessage() + (server.getHint() == null ? "" : " (" + server.getHint() + ")"))
                .orElseGet(() -> PostgresErrors.message(e));
    }
}
