package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The application can't tell that it is captured: the same sessions see the same in a database with Rowpost and in one without. */
class TransparencyTest {
    private static final int SESSIONS = Integer.getInteger("transparency.sessions", 12);
    private static final String EMIT = "SELECT rowpost.emit('q', 'type', 'key', '{}') > 0";

    /** {@code #} stands for a random number. */
    private static final List<String> STATEMENTS = List.of(
            "INSERT INTO orders (total) VALUES (#) RETURNING *",
            "INSERT INTO orders (total) SELECT generate_series(1, 3)",
            "INSERT INTO lines (order_id) VALUES (lastval()) RETURNING *",
            "INSERT INTO lines (order_id) VALUES (currval('orders_id_seq')) RETURNING *",
            "INSERT INTO notes (order_id) VALUES (lastval()) RETURNING *",
            "INSERT INTO order_doc (total) VALUES (#)",
            "INSERT INTO tags VALUES ('tag #') ON CONFLICT (name) DO UPDATE SET uses = tags.uses + 1 RETURNING *, xmax = 0",
            "INSERT INTO visits (day) VALUES (#) RETURNING *",
            "INSERT INTO visits_early (day) VALUES (#)",
            "WITH o AS (INSERT INTO orders DEFAULT VALUES RETURNING id) INSERT INTO lines (order_id) TABLE o RETURNING *",
            "UPDATE orders SET total = total + 1, secret = 'x' WHERE id % 20 = # RETURNING *",
            "UPDATE tags SET name = name || '+' WHERE name = 'tag #'",
            "UPDATE tags SET uses = uses",
            "UPDATE visits SET day = day + 7 WHERE id = #",
            "UPDATE order_doc SET total = 1 / (# % 3) WHERE id = 1",
            "DELETE FROM orders WHERE id = # RETURNING *",
            "TRUNCATE tags",
            "TRUNCATE notes, visits",
            "TRUNCATE visits_late",
            "SELECT nextval('ticket')",
            EMIT,
            "BEGIN",
            "BEGIN ISOLATION LEVEL SERIALIZABLE",
            "SAVEPOINT s",
            "ROLLBACK TO s",
            "COMMIT",
            "ROLLBACK",
            "SET TimeZone = 'Asia/Kolkata'",
            "SET LOCAL extra_float_digits = -3",
            "SET IntervalStyle = 'iso_8601'",
            "SET LOCAL rowpost.context = 'ann'",
            "SET enable_seqscan = off");

    private static final String STATE = """
            SELECT attempt('SELECT lastval()'), current_user,
                ARRAY(SELECT attempt(format('SELECT currval(%L)', s)) FROM unnest(
                    '{orders_id_seq,lines_id_seq,visits_id_seq,notes_id_seq,audit_id_seq,ticket}'::text[]) s),
                ARRAY(SELECT name || '=' || setting FROM pg_settings WHERE source = 'session' ORDER BY 1)""";

    private static final List<String> LOCKS = List.of(
            "SELECT count(*) FROM (SELECT FROM orders FOR UPDATE NOWAIT) locked",
            "SELECT count(*) FROM (SELECT FROM visits FOR UPDATE SKIP LOCKED) locked",
            "SELECT count(*) FROM (SELECT FROM tags FOR NO KEY UPDATE SKIP LOCKED) locked",
            "SELECT count(*) FROM (SELECT FROM lines FOR SHARE NOWAIT) locked",
            "DO $$ BEGIN LOCK orders, visits, tags, lines, notes IN EXCLUSIVE MODE NOWAIT; END $$");

    private final String plainRole = TestServer.get().createRole("application");

    @AutoClose
    private final TestDatabase without = TestDatabase.empty();

    @AutoClose
    private final TestDatabase with = TestDatabase.migrated();

    enum Role {
        OWNER,
        PLAIN,
        SUPERUSER
    }

    TransparencyTest() throws IOException {
        String application = Files.readString(Path.of("src/test/resources/dev/rowpost/sql/application.sql"));
        without.run(application).run("""
                CREATE SCHEMA rowpost; GRANT USAGE ON SCHEMA rowpost TO PUBLIC;
                CREATE FUNCTION rowpost.emit(text, text, text, jsonb) RETURNS bigint RETURN 1""");
        with.run(application).run("""
                SELECT rowpost.create_queue('q'), rowpost.grant_access('%s', 'emitter');
                SELECT rowpost.capture('q', 'orders', except_columns => '{secret}'), rowpost.capture('q', 'lines', filter => 'id > 5');
                SELECT rowpost.capture('q', 'tags'), rowpost.capture('q', 'visits');
                SELECT rowpost.create_queue('docs');
                SELECT rowpost.capture_view('docs', 'order_doc', '{id}', '{"notes": "SELECT order_id FROM changed"}')""".formatted(plainRole));
    }

    @ParameterizedTest
    @EnumSource
    void randomSessionsSeeTheSame(Role role) throws SQLException {
        Random random = new Random(role.name().hashCode());
        for (int session = 0; session < SESSIONS; session++) {
            List<String> script = new ArrayList<>();
            for (int step = 0; step < 25; step++) {
                script.add(STATEMENTS.get(random.nextInt(STATEMENTS.size())).replace("#", "" + random.nextInt(20)));
                script.add(STATE);
            }
            script.add("COMMIT");
            assertSame(role, script);
        }
        assertThat(with.lines("SELECT DISTINCT op FROM rowpost.events")).contains("c", "u", "d", "m");
    }

    @ParameterizedTest
    @EnumSource
    void aLineBelongsToTheOrderBeforeIt(Role role) throws SQLException {
        List<String> seen = assertSame(
                role,
                List.of(
                        "UPDATE tags SET uses = 2",
                        "SELECT lastval()",
                        "INSERT INTO orders DEFAULT VALUES",
                        EMIT,
                        "TRUNCATE visits, notes",
                        "INSERT INTO lines (order_id) VALUES (lastval()) RETURNING order_id"));

        assertThat(seen.get(1)).contains("not yet defined");
        assertThat(seen.get(5)).endsWith("[41]");
    }

    @ParameterizedTest
    @EnumSource
    void aRunningBackfillFailsNoLockAndHidesNoRow(Role role) throws SQLException {
        with.run("SELECT rowpost.backfill('q')");
        with.session().run("BEGIN").run("SELECT rowpost._backfill_step('q', 1000) FROM generate_series(1, 4)");
        assertThat(with.number("SELECT count(*) FROM pg_locks WHERE relation = 'visits_late'::regclass"))
                .as("the open transaction has read the last table")
                .isPositive();

        assertThat(assertSame(role, LOCKS)).noneMatch(seen -> seen.contains("error"));
    }

    private List<String> assertSame(Role role, List<String> script) throws SQLException {
        Function<TestDatabase, Session> connect = switch (role) {
            case OWNER -> TestDatabase::session;
            case PLAIN -> database -> database.session(plainRole);
            case SUPERUSER -> TestDatabase::superuser;
        };
        List<String> seen = new ArrayList<>();
        try (Session plain = connect.apply(without);
                Session captured = connect.apply(with)) {
            for (String sql : script) {
                String expected = Observer.run(plain, sql);
                seen.add((sql.equals(STATE) ? "" : sql) + " -> " + expected);
                assertThat(Observer.run(captured, sql))
                        .as(() -> String.join("\n", seen))
                        .isEqualTo(expected);
            }
        }
        return seen;
    }
}
