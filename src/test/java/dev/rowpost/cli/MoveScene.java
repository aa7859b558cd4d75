package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.move.Move;
import dev.rowpost.postgres.PostgresUrl;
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
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A source, an empty target, and the commands between them. */
final class MoveScene implements AutoCloseable {
    static final Path AWKWARD = Path.of("src/test/resources/dev/rowpost/cli/awkward.sql");

    private static final String TABLES = """
            SELECT oid::regclass FROM pg_class WHERE relkind = 'r' AND oid >= 16384
                AND relnamespace::regnamespace::text !~ '^(rowpost|rowpost_target)$' ORDER BY oid::regclass::text""";

    final TestDatabase source;
    final TestDatabase target = TestDatabase.empty();

    /** Most tests take a source that has Rowpost already, which is quicker. */
    MoveScene(TestDatabase source) {
        this.source = source;
    }

    MoveScene withLibrary() throws IOException {
        source.run(Files.readString(MovePageTest.SCHEMA));
        return this;
    }

    Map<String, String> environment() {
        return Map.of(
                "ROWPOST_URL", source.url(), "PATH", Programs.dumpTools(source).toString());
    }

    /** Starts {@code move}, which is stopped at the test's end. */
    Cli start(String... options) {
        Cli move = Cli.start(environment(), arguments("move", options));
        target.closeLater(move::stop);
        return move;
    }

    Cli startUntilReady(String... options) {
        return awaitReady(start(options));
    }

    Cli run(String command, String... options) {
        return Cli.run(environment(), arguments(command, options));
    }

    private String[] arguments(String command, String... options) {
        return Stream.concat(Stream.of(command, "--to", target.url()), Stream.of(options))
                .toArray(String[]::new);
    }

    static Cli awaitReady(Cli move) {
        until(() -> !move.isRunning() || !move.out().isEmpty());
        assertThat(move.out()).as(move::err).startsWith("Ready: ");
        return move;
    }

    static void until(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(20)).pollInSameThread().until(condition);
    }

    /** Waits until a statement of this database waits for that session. */
    static void awaitBlockedBy(Session holder) {
        until(() -> holder.number(
                        "SELECT count(*) FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))")
                > 0);
    }

    Move find() throws SQLException {
        return Move.find(PostgresUrl.parse("source", source.url()), PostgresUrl.parse("target", target.url()))
                .orElseThrow();
    }

    String state() {
        return target.text("SELECT state FROM rowpost_target.move");
    }

    /** Waits until the queue is empty. Then every table must have the same rows on both sides. */
    void assertSameRows() {
        until(() -> source.number("SELECT pending + retrying FROM rowpost.queues WHERE queue = 'move'") == 0);
        for (String table : source.lines(TABLES)) {
            String rows = "SELECT t::text FROM ONLY " + table + " t ORDER BY 1";
            assertThat(target.lines(rows)).as(table).isEqualTo(source.lines(rows));
        }
    }

    /** The indexes, constraints, triggers and rules, with their states and comments. */
    static List<String> parts(TestDatabase database) {
        return database.lines("""
                WITH own AS (SELECT oid FROM pg_namespace WHERE nspname !~ '^(pg_.*|information_schema|rowpost.*)$'),
                    tables AS (SELECT oid FROM pg_class WHERE relnamespace IN (TABLE own))
                SELECT concat_ws(' ', pg_get_indexdef(indexrelid), indisvalid, obj_description(indexrelid, 'pg_class'))
                FROM pg_index WHERE indrelid IN (TABLE tables)
                UNION ALL SELECT concat_ws(' ', conrelid::regclass, conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint'))
                FROM pg_constraint WHERE connamespace IN (TABLE own)
                UNION ALL SELECT concat_ws(' ', 'trigger', tgrelid::regclass, tgname, tgenabled)
                FROM pg_trigger WHERE tgrelid IN (TABLE tables) AND tgname !~ '^!rowpost|_ConstraintTrigger_'
                UNION ALL SELECT concat_ws(' ', 'rule', ev_class::regclass, rulename, ev_enabled) FROM pg_rewrite WHERE ev_class IN (TABLE tables)
                ORDER BY 1""");
    }

    @Override
    public void close() throws Exception {
        try (source) {
            target.close();
        }
    }
}
