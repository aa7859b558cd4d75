package dev.rowpost.schema;

import dev.rowpost.api.ConfigurationException;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.flywaydb.core.api.configuration.Configuration;
import org.flywaydb.core.api.migration.JavaMigration;
import org.flywaydb.core.api.resource.LoadableResource;
import org.flywaydb.core.internal.scanner.Scanner;

/**
 * What {@code migrate} would run, as one SQL statement. A single statement is atomic, even if the tool that runs it
 * opens no transaction or continues after an error. It also needs no {@code COMMIT}, which would end the tool's own.
 */
public final class PrintedScript {
    private static final String QUOTE = "$rowpost_file$";

    private PrintedScript() {}

    /** The script for a database whose schema is at this version, or 0 for none. */
    public static String from(int version) {
        return from(version, Release.CURRENT);
    }

    static String from(int version, Release release) {
        if (version < 0 || version > release.version()) {
            throw new ConfigurationException("--from must be from 0 to " + release.version()
                    + "; SELECT version FROM rowpost._installation gives the installed one");
        }
        Configuration flyway = release.flyway();
        Scanner<JavaMigration> scanner = new Scanner<>(JavaMigration.class, flyway, flyway.getLocations());
        List<Stream<LoadableResource>> stages = List.of(
                scanner.getResources("V", ".sql").stream()
                        .filter(file -> versionOf(file) > version)
                        .sorted(Comparator.comparingInt(PrintedScript::versionOf)),
                scanner.getResources("R__", ".sql").stream().sorted(Comparator.comparing(PrintedScript::descriptionOf)),
                // afterMigrate.sql. The scanner wants a name that is longer than the prefix and the suffix.
                scanner.getResources("after", ".sql").stream());
        String body = stages.stream()
                .flatMap(Function.identity())
                .map(PrintedScript::execute)
                .collect(Collectors.joining("\n"));
        return frame(version, release, body);
    }

    private static String frame(int version, Release release, String body) {
        return String.format(
                Locale.ROOT,
                """
                -- Rowpost's schema, from version %1$d to version %2$d. Run it as the role that is to own the schema.
                -- It is one statement, so it applies whole or not at all. After a lock timeout, run it again.
                DO $rowpost$
                DECLARE
                    old_path    text := pg_catalog.current_setting('search_path');
                    old_timeout text := pg_catalog.current_setting('lock_timeout');
                    old_role    text := pg_catalog.current_setting('role');
                    installed   integer := 0;
                BEGIN
                PERFORM pg_catalog.set_config('search_path', '%3$s', true);
                PERFORM pg_advisory_xact_lock(%4$d);
                PERFORM set_config('lock_timeout', '%5$dms', true);
                IF to_regnamespace('rowpost') IS NULL THEN
                    CREATE SCHEMA rowpost;
                END IF;
                PERFORM set_config('role', pg_get_userbyid(nspowner), true) FROM pg_namespace WHERE nspname = 'rowpost';
                IF to_regclass('rowpost._installation') IS NOT NULL THEN
                    SELECT version INTO installed FROM rowpost._installation;
                END IF;
                IF installed <> %1$d THEN
                    RAISE EXCEPTION 'this script starts from version %1$d, but schema rowpost is at version %%', installed
                        USING HINT = 'Print it with: rowpost migrate --print --from ' || installed;
                END IF;

                %6$s
                PERFORM set_config('role', old_role, true);
                PERFORM set_config('lock_timeout', old_timeout, true);
                PERFORM set_config('search_path', old_path, true);
                END $rowpost$;
                """,
                version,
                release.version(),
                Release.SEARCH_PATH,
                MigrationTransaction.ADVISORY_LOCK,
                MigrationTransaction.LOCK_TIMEOUT.toMillis(),
                body);
    }

    private static int versionOf(LoadableResource file) {
        return Integer.parseInt(
                file.getFilename().substring(1, file.getFilename().indexOf("__")));
    }

    /** What Flyway sorts repeatable scripts by. */
    private static String descriptionOf(LoadableResource file) {
        return file.getFilename().replaceFirst("\\.sql$", "").replace('_', ' ');
    }

    private static String execute(LoadableResource file) {
        StringWriter sql = new StringWriter();
        try (Reader reader = file.read()) {
            reader.transferTo(sql);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // An application's Flyway takes a dollar sign and a brace for a placeholder, even inside a literal.
        String quote = Matcher.quoteReplacement(QUOTE);
        String text = sql.toString().strip().replaceAll("\\$(\\{+)", quote + " || '\\$' || '$1' || " + quote);
        return "-- " + file.getFilename() + "\nEXECUTE " + QUOTE + "\n" + text + "\n" + QUOTE + ";\n";
    }
}
