package dev.rowpost.verify;

import static dev.rowpost.testing.Overrides.overriding;
import static dev.rowpost.verify.TestOptions.differences;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Batch;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Row;
import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.schema.Migrator;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.verify.Difference.Kind;
import dev.rowpost.verify.QueueCopy.Mode;
import dev.rowpost.verify.QueueCopy.Result;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class QueueCopyTest {
    private static final String ITEMS = """
            CREATE TABLE t (id int PRIMARY KEY, name text, price numeric);
            INSERT INTO t SELECT n, 'item ' || n, 1.5 FROM generate_series(1, 3000) n""";
    private static final String DAMAGE =
            "DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (0); UPDATE t SET price = 1.50 WHERE id = 2000";
    private static final VerifyOptions IMPATIENT = TestOptions.quiet(Duration.ZERO);

    @AutoClose
    private final TestDatabase source =
            TestDatabase.migrated().run("SELECT rowpost.create_queue('q', repair => 'off')");

    @AutoClose
    private final TestDatabase copy = TestDatabase.empty();

    private final Sink sink = Workers.sink(Map.of("type", "postgres", "url", copy.url(), "create_tables", true));
    private final SteppedWorker worker = Workers.open(source, "q", sink);

    @Test
    void findsAndMendsAMissingAnExtraAndAChangedRow() throws Exception {
        copied(ITEMS);
        assertThat(verify(Mode.REPORT).clean()).isTrue();

        copy.run(DAMAGE);
        Result report = verify(Mode.REPORT);
        assertThat(List.of(report.found().sourceRows(), report.found().copyRows()))
                .containsOnly(3000L);
        assertThat(differences(report.found())).containsExactly("MISSING 1", "EXTRA 0", "DIFFERENT 2000 [price]");
        assertThat(source.lines("TABLE rowpost.events")).isEmpty();

        assertThat(verify(Mode.REPAIR).clean()).isTrue();
        assertThat(source.lines("SELECT op, key->>'id' FROM rowpost.events"))
                .containsExactlyInAnyOrder("r|1", "d|0", "r|2000");
        assertSame();
    }

    @Test
    void keepExtraDeletesNothing() throws Exception {
        copied(ITEMS);
        copy.run(DAMAGE);
        Result result = verify(Mode.REPAIR_KEEPING_EXTRA);
        assertThat(differences(result.left())).containsExactly("EXTRA 0");
        assertThat(result.clean()).isTrue();
    }

    @Test
    void neverDeletesARowWhoseInsertIsUncommitted() throws Exception {
        copied(ITEMS);
        copy.run("INSERT INTO t VALUES (0, 'ghost')");
        Session writer = source.session().run("BEGIN; INSERT INTO t VALUES (0, 'late')");

        Result result = verify(Mode.REPAIR);
        assertThat(result.tableBusy()).isTrue();
        assertThat(result.clean()).isFalse();

        writer.run("COMMIT");
        worker.drain();
        assertThat(copy.lines("SELECT name FROM t WHERE id = 0")).containsExactly("late");
    }

    @Test
    void repairLooksAgainUnderItsLocks() {
        copied(ITEMS);
        Session writer = source.session().run("BEGIN; UPDATE t SET name = 'newer' WHERE id = 1");
        assertThat(source.number("SELECT sent FROM rowpost._repair_send(1, '[[\"1\"], [\"2\"], [\"0\"]]')"))
                .isEqualTo(1);
        writer.run("INSERT INTO t VALUES (0); COMMIT");
        assertThat(
                        source.number(
                                "SELECT rowpost._repair_delete(1, '[[\"0\"], [\"-1\"]]', false, ids) FROM rowpost._reserve_deletes(1, 2)"))
                .isEqualTo(1);
        worker.drain();
        assertSame();
    }

    @Test
    void undeliveredEventsAreNoDifferenceAndNoProof() throws Exception {
        copied(ITEMS);
        source.run(DAMAGE);
        Result stalled = verify(Mode.REPAIR, IMPATIENT);
        assertThat(differences(stalled.found())).isEmpty();
        assertThat(stalled.found().waiting()).isEqualTo(3);
        assertThat(stalled.queued()).isZero();
        assertThat(stalled.clean()).isFalse();

        assertThat(verify(Mode.REPORT).clean()).isTrue();
    }

    @Test
    void aFailedEventIsADifference() throws Exception {
        copied(ITEMS);
        copy.run("ALTER TABLE t ADD CONSTRAINT cheap CHECK (price < 10)");
        source.run("UPDATE t SET price = 10 WHERE id = 7");
        assertThat(verify(Mode.REPORT).found().examples(Kind.DIFFERENT))
                .containsExactly(new Difference(Kind.DIFFERENT, List.of("7"), "7", List.of("price"), true));
        assertThat(verify(Mode.REPAIR).clean()).isFalse();

        copy.run("ALTER TABLE t DROP CONSTRAINT cheap");
        assertThat(verify(Mode.REPAIR).clean()).isTrue();
    }

    @Test
    void aRowThatComesAndGoesDuringEveryCheckIsNoExtraRow() throws Exception {
        copied(ITEMS);
        copy.run("INSERT INTO t VALUES (0)");
        AtomicInteger checks = new AtomicInteger();
        class Racing implements Sink {
            @Override
            public Sink.Kind kind() {
                return Sink.Kind.COPY;
            }

            @Override
            public void deliver(Batch batch) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Optional<CopyReader> readCopy(Table table, List<Table> all) {
                CopyReader reader = sink.readCopy(table, all).orElseThrow();
                return Optional.of(overriding(CopyReader.class, reader, Map.of("contains", arguments -> {
                    checks.incrementAndGet();
                    source.run("INSERT INTO t VALUES (0)");
                    drainUnlessLanesAreLocked();
                    List<Boolean> found = reader.contains(((List<?>) arguments[0])
                            .stream().map(Row.class::cast).toList());
                    source.run("DELETE FROM t WHERE id = 0");
                    drainUnlessLanesAreLocked();
                    return found;
                })));
            }
        }

        Result result = new QueueCopy(source.pool(), "q", new Racing(), false)
                .verify(null, Mode.REPORT, IMPATIENT)
                .get(0);

        assertThat(differences(result.found())).isEmpty();
        assertThat(checks).hasValue(2);
    }

    private void drainUnlessLanesAreLocked() {
        if (source.number(
                        "SELECT count(*) FROM pg_locks WHERE relation = 'rowpost._lane_1'::regclass AND mode = 'ExclusiveLock'"
                                + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())")
                == 0) {
            worker.drain();
        }
    }

    @Test
    void deliveryStopsOnlyUntilTheServerEndsAFrozenCheck() {
        copied(ITEMS);
        assertThat(source.session()
                        .run("BEGIN; SELECT rowpost._verify_stop_delivery(id) FROM rowpost._capture")
                        .text("SHOW idle_in_transaction_session_timeout"))
                .isEqualTo("20s");
    }

    @Test
    void raisesNoFalseAlarmWhileWritesGoOn() throws Exception {
        copied(ITEMS);
        copy.run("UPDATE t SET name = '' WHERE id = 2999");
        worker.start();
        AtomicBoolean writing = new AtomicBoolean(true);
        Session writer = source.session();
        CompletableFuture<?> writes = CompletableFuture.runAsync(() -> {
            Random random = new Random(1);
            List<String> statements = List.of(
                    "UPDATE t SET price = 3 - price WHERE id = ?",
                    "DELETE FROM t WHERE id = ?",
                    "INSERT INTO t VALUES (?, 'again', 1) ON CONFLICT DO NOTHING");
            while (writing.get()) {
                writer.run(statements.get(random.nextInt(3)), random.nextInt(random.nextBoolean() ? 5 : 2000));
            }
        });
        try {
            for (int run = 0; run < 5; run++) {
                Findings found = verify(Mode.REPORT, TestOptions.quiet(Duration.ofMinutes(1)))
                        .found();
                assertThat(differences(found)).containsExactly("DIFFERENT 2999 [name]");
                assertThat(found.waiting()).isZero();
            }
        } finally {
            writing.set(false);
            writes.join();
        }
    }

    @ParameterizedTest
    @MethodSource(KeyKinds.SOURCE)
    void takesEveryKindOfKey(String table) throws Exception {
        source.run(KeyKinds.types() + table + "; DELETE FROM t WHERE b = 1000; SELECT rowpost.capture('q', 't')");
        copy.run(KeyKinds.types() + table + "; DELETE FROM t WHERE b = 1001; UPDATE t SET v = '' WHERE b = 1200");
        source.run("UPDATE t SET v = 'pending' WHERE b = 5");

        Findings found = verify(Mode.REPAIR, IMPATIENT).found();
        assertThat(differences(found).stream().map(line -> line.replaceFirst(" .*,", "")))
                .containsExactly("MISSING 1001", "EXTRA 1000", "DIFFERENT 1200 [v]");
        assertThat(found.waiting()).isEqualTo(1);
        worker.drain();
        assertSame();
    }

    @Test
    void aTextCopyOfACaselessKeyLosesOnlyItsExtraSpelling() throws Exception {
        source.run("CREATE EXTENSION citext; CREATE TABLE t (id citext PRIMARY KEY); INSERT INTO t VALUES ('a')")
                .run("SELECT rowpost.capture('q', 't')");
        copy.run("CREATE TABLE t (id text PRIMARY KEY); INSERT INTO t VALUES ('a'), ('A')");
        assertThat(differences(verify(Mode.REPAIR).found())).containsExactly("EXTRA A");
        assertSame();
    }

    @Test
    void aKeyThatTheCopyPadsIsNoExtraRow() throws Exception {
        source.run("CREATE TABLE t (id int, tag text, PRIMARY KEY (id, tag)); INSERT INTO t VALUES (70, 'a')")
                .run("SELECT rowpost.capture('q', 't')");
        copy.run("CREATE TABLE t (id numeric(12, 2), tag text, PRIMARY KEY (id, tag))")
                .run("INSERT INTO t VALUES (70, 'a'), (8, 'a')");
        Result result = verify(Mode.REPAIR);
        assertThat(differences(result.found())).containsExactly("EXTRA 8, a");
        assertThat(result.clean()).isTrue();
    }

    @Test
    void aPendingRepairIsWaitedForDespiteAFailedEvent() {
        copied(ITEMS);
        copy.run("ALTER TABLE t ADD CONSTRAINT cheap CHECK (price < 10)");
        source.run("UPDATE t SET price = 10 WHERE id = 7");
        worker.drain();
        String failed = "SELECT failed::text FROM rowpost._verify_undelivered(1, '[[\"7\"]]', false)";
        assertThat(source.lines(failed)).containsExactly("true");

        source.run("SELECT rowpost._repair_send(1, '[[\"7\"]]')");
        assertThat(source.lines(failed)).containsExactly("false");
    }

    @Test
    void honoursTheFilterAndTheColumnsOfAPartitionedTable() throws Exception {
        source.run("""
                CREATE TABLE t (id int PRIMARY KEY, shown boolean, secret text) PARTITION BY HASH (id);
                CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
                INSERT INTO t SELECT n, n % 3 = 0, 'hush' FROM generate_series(1, 4500) n;
                SELECT rowpost.capture('q', 't', except_columns => '{secret}', filter => 'shown')""");
        assertThat(verify(Mode.REPAIR).found().count(Kind.MISSING)).isEqualTo(1500);
        assertThat(copy.lines("SELECT * FROM t ORDER BY id LIMIT 1")).containsExactly("3|t");

        copy.run("INSERT INTO t VALUES (1, false)");
        Result result = verify(Mode.REPAIR);
        assertThat(differences(result.found())).containsExactly("EXTRA 1");
        assertThat(result.clean()).isTrue();
        assertThatThrownBy(() -> source.run("SELECT rowpost._verify_digest(1, NULL, NULL, '{secret}', 1)"))
                .hasMessageContaining("captured columns");
    }

    @Test
    void onlyACleanResultClearsWhatWasSuspectedBeforeIt() throws Exception {
        copied(ITEMS);
        // The sink would copy a constant default by itself.
        source.run("ALTER TABLE t ADD stock int DEFAULT 5 * random()");
        assertThat(verify(Mode.REPORT).found().columns()).isEqualTo(Map.of("stock", 3000L));
        assertThat(problems()).contains("added with a default");

        assertThat(verify(Mode.REPAIR).clean()).isTrue();
        assertThat(problems()).isEmpty();
        assertSame();

        VerifyOptions purging =
                TestOptions.afterEachWalk(Duration.ZERO, task -> source.run("SELECT rowpost.purge('q')"));
        assertThat(verify(Mode.REPORT, purging).clean()).isTrue();
        assertThat(problems()).contains("needs repair");
        verify(Mode.REPORT);
        assertThat(problems()).isEmpty();
    }

    @Test
    void rowsHiddenByAPolicyAreAnErrorAndDeleteNothing() {
        copied(ITEMS);
        source.run("ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
        assertThatThrownBy(() -> verify(Mode.REPAIR)).hasMessageContaining("row-level security");
        assertThatThrownBy(() -> source.run("SELECT rowpost._repair_delete(1, '[[\"1\"]]', false, '{1}')"))
                .hasMessageContaining("row-level security");
        assertThat(source.lines("TABLE rowpost.events")).isEmpty();
    }

    @Test
    void anOperatorOfThisQueueNeedsNoRightOnTheTableAndOthersAreRefused() throws Exception {
        copied(ITEMS);
        copy.run(DAMAGE);
        source.run("SELECT rowpost.create_queue('other')");
        for (String grant : List.of("'monitor'", "'operator', 'other'")) {
            String role = TestServer.get().createRole("outsider");
            source.run("SELECT rowpost.grant_access('" + role + "', " + grant + ")");
            assertThatThrownBy(() -> as(role).verify(null, Mode.REPORT, IMPATIENT))
                    .hasMessageContaining("permission denied");
            assertThatThrownBy(() -> source.session(role).run("SELECT rowpost._verify_rows(1, NULL, NULL)"))
                    .hasMessageContaining("permission denied");
        }
        String operator = TestServer.get().createRole("operator");
        source.run("SELECT rowpost.grant_access('" + operator + "', 'operator', 'q')");
        assertThat(as(operator).verify("t", Mode.REPAIR, IMPATIENT).get(0).queued())
                .isEqualTo(3);
    }

    @Test
    void ignoresTheDefaultsOfBothDatabases() throws Exception {
        copied("""
                CREATE TABLE t (id timestamptz PRIMARY KEY, span interval, ratio float8, data bytea, doc json, "A ?" xml);
                INSERT INTO t SELECT to_timestamp(n * 86400), '-1 day +2 hours', 0.1::float8 + 0.2, '\\x00ff', '{"a":  1}', '<a/>b'
                FROM generate_series(1, 1500) n""");
        copy.run("DELETE FROM t WHERE id = to_timestamp(86400); INSERT INTO t VALUES (to_timestamp(5))");
        for (String setting : List.of(
                "default_transaction_isolation = serializable",
                "TimeZone = 'Asia/Kolkata'",
                "IntervalStyle = sql_standard",
                "extra_float_digits = 0",
                "bytea_output = escape")) {
            source.run("ALTER DATABASE " + source.name() + " SET " + setting);
        }
        copy.run("ALTER DATABASE " + copy.name() + " SET IntervalStyle = iso_8601");
        Result result = verify(Mode.REPAIR);
        assertThat(result.found().differences()).isEqualTo(2);
        assertThat(result.clean()).isTrue();
    }

    @Test
    void aLatin1SourceIsComparedByCharactersAndNotByBytes() throws Exception {
        try (TestDatabase latin = TestDatabase.empty("ENCODING 'LATIN1' LOCALE 'C'")) {
            Migrator.migrate(latin.dataSource());
            latin.run("CREATE TABLE t (id text PRIMARY KEY, \"größe\" text); INSERT INTO t VALUES ('a', 'Ã©')")
                    .run("SELECT rowpost.create_queue('q', repair => 'off'); SELECT rowpost.capture('q', 't')");
            copy.run("CREATE TABLE t (id text PRIMARY KEY, \"größe\" text); INSERT INTO t VALUES ('a', 'é')");
            QueueCopy queue = new QueueCopy(latin.pool(), "q", sink, false);
            assertThat(differences(
                            queue.verify(null, Mode.REPORT, IMPATIENT).get(0).found()))
                    .containsExactly("DIFFERENT a [größe]");

            copy.run("UPDATE t SET \"größe\" = 'Ã©'; INSERT INTO t VALUES ('ü'), ('日本')");
            assertThat(differences(
                            queue.verify(null, Mode.REPORT, IMPATIENT).get(0).found()))
                    .containsExactlyInAnyOrder("EXTRA ü", "EXTRA 日本");
        }
    }

    private void copied(String table) {
        source.run(table + "; SELECT rowpost.capture('q', 't')");
        copy.run(table);
    }

    /** The worker delivers after each walk, so that the walk sees the copy behind and the next look doesn't. */
    private Result verify(Mode mode) throws Exception {
        return verify(mode, TestOptions.afterEachWalk(Duration.ZERO, task -> worker.drain()));
    }

    private Result verify(Mode mode, VerifyOptions options) throws Exception {
        return as(TestServer.get().owner()).verify(null, mode, options).get(0);
    }

    private QueueCopy as(String role) {
        return new QueueCopy(source.pool(role), "q", sink, false);
    }

    private String problems() {
        return String.join("\n", source.lines("SELECT problem FROM rowpost.problems"));
    }

    private void assertSame() {
        String rows = "SELECT to_jsonb(t)::text FROM t ORDER BY 1";
        assertThat(copy.lines(rows)).isEqualTo(source.lines(rows));
    }
}
