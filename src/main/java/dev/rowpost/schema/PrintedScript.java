package dev.rowpost.schema;

import dev.rowpost.api.ConfigurationException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.migration.JavaMigration;
import org.flywaydb.core.api.resource.LoadableResource;
import org.flywaydb.core.internal.scanner.Scanner;

/**
 * What {@code migrate} would run, as one {@code DO} block. That is atomic, even if the tool that runs it opens no transaction
 * or continues after an error. Only an upgrade in steps commits in between, and only if the tool has opened no transaction.
 */
public final class PrintedScript {
    private static final String QUOTE = "$rowpost_file$";

    private static final String VARIABLES = """
                old_path    text := pg_catalog.current_setting('search_path');
                old_timeout text := pg_catalog.current_setting('lock_timeout');
                old_role    text := pg_catalog.current_setting('role');
                installed   integer := 0;
                step        text;
            """;

    /** The start of each transaction. */
    private static final String BEGIN = """
            PERFORM pg_catalog.set_config('search_path', '%s', true);
            PERFORM pg_advisory_xact_lock(%s);
            PERFORM set_config('lock_timeout', '%sms', true);
            IF to_regnamespace('rowpost') IS NULL THEN
                CREATE SCHEMA rowpost;
            END IF;
            PERFORM set_config('role', pg_get_userbyid(nspowner), true) FROM pg_namespace WHERE nspname = 'rowpost';
            IF to_regclass('rowpost._installation') IS NOT NULL THEN
                SELECT version, %s INTO installed, step FROM rowpost._installation i;
            END IF;
            """.formatted(
                    Release.SEARCH_PATH,
                    MigrationTransaction.ADVISORY_LOCK,
                    MigrationTransaction.LOCK_TIMEOUT.toMillis(),
                    SchemaVersion.UPGRADE_STEP);

    private static final String RESTORE = """
            PERFORM set_config('role', old_role, true);
            PERFORM set_config('lock_timeout', old_timeout, true);
            PERFORM set_config('search_path', old_path, true);
            """;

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
        Scanner<JavaMigration> scanner = release.scanner();
        List<LoadableResource> versioned = scanner.getResources("V", ".sql").stream()
                .filter(file -> versionOf(file).isNewerThan(Integer.toString(version)))
                .sorted(Comparator.comparing(PrintedScript::versionOf))
                .toList();
        List<LoadableResource> files = Stream.of(
                        versioned.stream(),
                        scanner.getResources("R__", ".sql").stream()
                                .sorted(Comparator.comparing(PrintedScript::descriptionOf)),
                        // afterMigrate.sql. The scanner wants a name that is longer than the prefix and the suffix.
                        scanner.getResources("after", ".sql").stream())
                .flatMap(Function.identity())
                .toList();
        String heading = "-- Rowpost's schema, from version " + version + " to version " + release.version()
                + ". Run it as the role that is to own the schema.\n";
        if (version == 0 || version >= Upgrade.STEPS_VERSION) {
            return heading + inOneTransaction(version, files);
        }
        int early = (int) versioned.stream()
                .filter(file -> !versionOf(file).isNewerThan(Upgrade.STEPS_SCRIPT))
                .count();
        return heading + inSteps(version, files.subList(0, early), files.subList(early, files.size()));
    }

    private static String inOneTransaction(int version, List<LoadableResource> files) {
        return """
                -- It is one statement, so it applies whole or not at all. After a lock timeout, run it again.
                DO $rowpost$
                DECLARE
                %sBEGIN
                %s%s
                %s
                %sEND $rowpost$;
                """.formatted(VARIABLES, BEGIN, require(version), execute(files), RESTORE);
    }

    /** Does what {@link Migrator} does. In the tool's transaction its locks would last, and a write that waited for one would go on in the old trigger. */
    private static String inSteps(int version, List<LoadableResource> first, List<LoadableResource> rest) {
        return """
                -- It commits step by step, so that writes go on. If it stops early, run it again.
                -- Inside a transaction it applies whole or not at all, and the application must be stopped.
                SELECT pg_catalog.set_config('rowpost.in_transaction', 'on', true);
                DO $rowpost$
                DECLARE
                %s    at_once     boolean := pg_catalog.current_setting('rowpost.in_transaction', true) IS NOT DISTINCT FROM 'on';
                    moved_at    timestamptz := pg_catalog.clock_timestamp();
                    waits_for   text;
                BEGIN
                LOOP
                BEGIN
                %sIF step IS NULL THEN
                %s
                IF at_once AND pg_catalog.current_setting('rowpost.application_stopped', true) IS DISTINCT FROM 'on' THEN
                    RAISE EXCEPTION 'inside a transaction, this upgrade could fail the application''s writes'
                        USING HINT = 'Run the script with no transaction around it, or run rowpost migrate. If nothing writes meanwhile, '
                            'start the script with: SET rowpost.application_stopped = on;';
                END IF;
                %s
                ELSIF step = '%s' THEN
                %s
                END IF;
                waits_for := CASE WHEN step IS NOT NULL THEN rowpost._upgrade_step(at_once) END;
                EXIT WHEN (SELECT upgrade_step FROM rowpost._installation) IS NULL;
                EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
                    IF at_once THEN
                        RAISE;
                    END IF;
                    waits_for := 'other transactions to release a lock';
                END;
                CONTINUE WHEN at_once;
                COMMIT;
                IF waits_for IS NULL THEN
                    moved_at := pg_catalog.clock_timestamp();
                ELSIF pg_catalog.clock_timestamp() > moved_at + interval '%s s' THEN
                    RAISE EXCEPTION 'the upgrade gave up waiting for %%', waits_for USING HINT = 'End them, and run this script again.';
                END IF;
                PERFORM pg_catalog.pg_sleep(CASE WHEN waits_for IS NULL THEN %s ELSE %s END / 1000.0);
                COMMIT;
                END LOOP;
                %sEND $rowpost$;
                """.formatted(
                        VARIABLES,
                        BEGIN,
                        require(version),
                        execute(first),
                        Upgrade.RUN_SCRIPTS,
                        execute(rest),
                        Migrator.RETRY_FOR.toSeconds(),
                        Migrator.BETWEEN_STEPS.toMillis(),
                        Migrator.MIN_PAUSE.toMillis(),
                        RESTORE);
    }

    private static String require(int version) {
        return """
                IF installed <> %1$s OR step IS NOT NULL THEN
                    installed := installed - (step IS NOT NULL)::integer;
                    RAISE EXCEPTION 'this script starts from version %1$s, but schema rowpost is at version %%', installed
                        USING HINT = 'Print it with: rowpost migrate --print --from ' || installed;
                END IF;
                """.formatted(version);
    }

    private static String execute(List<LoadableResource> files) {
        return files.stream().map(PrintedScript::execute).collect(Collectors.joining("\n"));
    }

    private static MigrationVersion versionOf(LoadableResource file) {
        return MigrationVersion.fromVersion(
                file.getFilename().substring(1, file.getFilename().indexOf("__")));
    }

    /** What Flyway sorts repeatable scripts by. */
    private static String descriptionOf(LoadableResource file) {
        return file.getFilename().replaceFirst("\\.sql$", "").replace('_', ' ');
    }

    private static String execute(LoadableResource file) {
        // An application's Flyway takes a dollar sign and a brace for a placeholder, even inside a literal.
        String quote = Matcher.quoteReplacement(QUOTE);
        String text = Release.textOf(file).strip().replaceAll("\\$(\\{+)", quote + " || '\\$' || '$1' || " + quote);
        return "-- " + file.getFilename() + "\nEXECUTE " + QUOTE + "\n" + text + "\n" + QUOTE + ";\n";
    }
}
