package dev.rowpost.schema;

import dev.rowpost.api.ConfigurationException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.postgresql.util.PSQLException;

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
        return CONTENTION.contains(state(e));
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
        return switch (state(e)) {
            case "42501" ->
                new ConfigurationException(
                        message(e) + "; migrate as the database's owner, or have the owner run CREATE"
                                + " EXTENSION hstore and CREATE SCHEMA rowpost AUTHORIZATION this role");
            case "25006" -> new ConfigurationException("the database is read-only; point the URL at the primary");
            default -> new IllegalStateException("the migration was rolled back: " + message(e), e);
        };
    }

    static RuntimeException ofCaptureScript(Exception e) {
        if (e instanceof FlywayValidateException) {
            return new ConfigurationException(
                    "the scripts don't match rowpost.flyway_capture_history (" + finding(e)
                            + "); restore the applied scripts as they were, and put changes in a new one with a higher version");
        }
        if (ENVIRONMENT.matcher(state(e)).matches()) {
            return new IllegalStateException("a script could not be applied: " + message(e), e);
        }
        Matcher place = SCRIPT_AND_LINE.matcher(String.valueOf(e.getMessage()));
        return new ConfigurationException((place.find() ? place.group(1) + " line " + place.group(2) + ": " : "")
                + message(e) + "; fix the script and migrate again");
    }

    private static boolean isAboutHstore(Exception e) {
        return REFUSAL.contains(state(e))
                && sqlCause(e).orElse(null) instanceof PSQLException server
                && server.getServerErrorMessage() != null
                && String.valueOf(server.getServerErrorMessage().getWhere()).contains("CREATE EXTENSION");
    }

    /** The first line is a heading, and the second is the first finding. */
    private static String finding(Exception e) {
        return String.valueOf(e.getMessage()).lines().skip(1).findFirst().orElse("validation failed");
    }

    private static String message(Exception e) {
        Optional<SQLException> cause = sqlCause(e);
        if (cause.orElse(null) instanceof PSQLException server && server.getServerErrorMessage() != null) {
            String hint = server.getServerErrorMessage().getHint();
            return server.getServerErrorMessage().getMessage() + (hint == null ? "" : " (" + hint + ")");
        }
        String text = cause.map(SQLException::getMessage).orElse(e.getMessage());
        return String.valueOf(text).strip().replaceAll("\\s*\\R\\s*", " ");
    }

    private static String state(Exception e) {
        return sqlCause(e).map(SQLException::getSQLState).orElse("");
    }

    private static Optional<SQLException> sqlCause(Throwable e) {
        return Stream.iterate(e, cause -> cause != null, Throwable::getCause)
                .filter(SQLException.class::isInstance)
                .map(SQLException.class::cast)
                .findFirst();
    }
}
