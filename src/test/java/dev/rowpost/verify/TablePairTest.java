package dev.rowpost.verify;

import static dev.rowpost.verify.TestOptions.differences;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.verify.Difference.Kind;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TablePairTest {
    private static final String ITEMS = """
            CREATE TABLE t (id bigint PRIMARY KEY, name text, price numeric);
            INSERT INTO t SELECT n, 'item ' || n, 1.5 FROM generate_series(1, %d) n""";

    @AutoClose
    private static final TestDatabase SOURCE = TestDatabase.empty();

    @AutoClose
    private static final TestDatabase COPY = TestDatabase.empty();

    @BeforeEach
    void empty() {
        both("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    }

    @Test
    void findsWhatEqualCountsHide() throws Exception {
        both(ITEMS.formatted(40_000));
        assertThat(differences(compare())).isEmpty();

        COPY.run("""
                DELETE FROM t WHERE id = 1000; INSERT INTO t VALUES (-1, 'ghost');
                UPDATE t SET price = 1.50 WHERE id = 1001; UPDATE t SET name = NULL, price = 2 WHERE id = 40000""");
        Findings found = compare();
        assertThat(List.of(found.sourceRows(), found.copyRows())).containsOnly(40_000L);
        assertThat(differences(found))
                .containsExactly("MISSING 1000", "EXTRA -1", "DIFFERENT 1001 [price]", "DIFFERENT 40000 [name, price]");
    }

    @Test
    void countsEveryDifferenceAndListsAFew() throws Exception {
        SOURCE.run(ITEMS.formatted(0));
        COPY.run(ITEMS.formatted(20_000));
        assertThat(compare().count(Kind.EXTRA)).isEqualTo(20_000);

        SOURCE.run("INSERT INTO t SELECT n, repeat('x', 1000), 1.5 FROM generate_series(19001, 29000) n");
        Findings found = compare();
        assertThat(List.of(found.count(Kind.MISSING), found.count(Kind.EXTRA), found.count(Kind.DIFFERENT)))
                .containsExactly(9000L, 19_000L, 1000L);
        assertThat(differences(found)).hasSize(60);
        assertThat(found.columns()).containsOnlyKeys("name").containsEntry("name", 1000L);
    }

    @ParameterizedTest
    @MethodSource(KeyKinds.SOURCE)
    void takesEveryKindOfKey(String table) throws Exception {
        both(KeyKinds.types() + table);
        SOURCE.run("DELETE FROM t WHERE b = 1000");
        COPY.run("DELETE FROM t WHERE b = 1001; UPDATE t SET v = '' WHERE b = 1200");
        Findings found = compare();
        assertThat(found.sourceRows()).isEqualTo(1199);
        assertThat(differences(found).stream().map(line -> line.replaceFirst(" .*,", "")))
                .containsExactly("MISSING 1001", "EXTRA 1000", "DIFFERENT 1200 [v]");
    }

    @Test
    void collationsNeedNotAgree() throws Exception {
        assumeTrue(COPY.number("SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'") > 0);
        String table = """
                CREATE TABLE t (id text COLLATE "%s" PRIMARY KEY);
                INSERT INTO t SELECT translate(md5(n::text), 'ace', 'ACE') FROM generate_series(1, 20000) n""";
        SOURCE.run(table.formatted("C")).run("INSERT INTO t VALUES ('Zed')");
        COPY.run(table.formatted("und-x-icu")).run("INSERT INTO t VALUES ('zed')");
        assertThat(differences(compare())).containsExactly("MISSING Zed", "EXTRA zed");
    }

    @Test
    void anotherTypeIsNoDifferenceUnlessItLostSomething() throws Exception {
        SOURCE.run("""
                CREATE TABLE t (id int PRIMARY KEY, price numeric, at timestamptz, data json, n text, ok boolean);
                INSERT INTO t VALUES (1, 1.5, '2026-01-01Z', '{"b":1,  "a":2}', '7', true), (2, 1.234, NULL, NULL, NULL, NULL),
                    (3, NULL, NULL, NULL, 'seven', NULL), (4, 1, NULL, NULL, NULL, NULL), (5, NULL, NULL, NULL, NULL, NULL)""");
        COPY.run("""
                CREATE TABLE t (ok text, n int, data jsonb, at timestamp, price numeric(9, 2), id text PRIMARY KEY, own int);
                INSERT INTO t VALUES ('t', 7, '{"a":2,"b":1}', '2026-01-01', 1.5, 1), (NULL, NULL, NULL, NULL, 1.234, 2),
                    (NULL, 7, NULL, NULL, NULL, 3), (NULL, NULL, NULL, NULL, NULL, 4), (NULL, NULL, NULL, NULL, 1, 5);
                INSERT INTO t (id) VALUES ('01'), ('one')""");
        assertThat(differences(compare()))
                .containsExactlyInAnyOrder(
                        "EXTRA one",
                        "EXTRA 01",
                        "DIFFERENT 2 [price]",
                        "DIFFERENT 3 [n]",
                        "DIFFERENT 4 [price]",
                        "DIFFERENT 5 [price]");
    }

    @Test
    void aCopyWithoutAKeyShowsItsDuplicates() throws Exception {
        both(ITEMS.formatted(3));
        COPY.run("ALTER TABLE t DROP CONSTRAINT t_pkey, ALTER id DROP NOT NULL")
                .run("INSERT INTO t VALUES (2, 'item 2', 1.5), (3, 'stale', 1.5), (NULL, '', 0)");
        assertThat(differences(compare()))
                .containsExactlyInAnyOrder("EXTRA 2 (again)", "EXTRA 3 (again)", "EXTRA NULL", "DIFFERENT 3 [name]");
    }

    @Test
    void aCopyThatCatchesUpRaisesNoAlarm() throws Exception {
        both(ITEMS.formatted(3));
        String writes = "DELETE FROM t WHERE id = 1; UPDATE t SET name = 'new' WHERE id = 2; INSERT INTO t VALUES (4)";
        SOURCE.run(writes);
        VerifyOptions catchingUp = TestOptions.afterEachWalk(Duration.ZERO, task -> {
            if (task.contains("copy")) {
                COPY.run(writes);
            }
        });
        assertThat(differences(compare())).hasSize(3);
        assertThat(differences(pair().compare(catchingUp).findings())).isEmpty();
    }

    @Test
    void takesAnotherNameAnotherKeyAndFewerColumns() throws Exception {
        SOURCE.run("""
                CREATE TABLE "My T" (id int PRIMARY KEY, sku text UNIQUE, seen date, cost int, name text);
                INSERT INTO "My T" VALUES (1, 'a', now(), 1, 'x'), (2, 'b', now(), 1, 'y')""");
        COPY.run("CREATE TABLE c (sku text PRIMARY KEY, seen date, name text)")
                .run("INSERT INTO c VALUES ('a', NULL, 'x'), ('b', NULL, 'z')");
        TablePair pair =
                new TablePair(url(SOURCE.url()), "\"My T\"", url(COPY.url()), "c", List.of("sku"), List.of("seen"));
        TablePair.Result result = pair.compare(TestOptions.quiet(Duration.ZERO));
        assertThat(differences(result.findings())).containsExactly("DIFFERENT b [name]");
        assertThat(result.absentColumns()).containsExactly("id", "cost");

        SOURCE.run("INSERT INTO \"My T\" VALUES (3)");
        assertThatThrownBy(() -> pair.compare(TestOptions.quiet(Duration.ZERO))).hasMessageContaining("NULL in (sku)");
    }

    @Test
    void needsOnlySelectAndRefusesHiddenRowsOnEitherSide() throws Exception {
        String reader = TestServer.get().createRole("reader");
        both(ITEMS.formatted(3)
                + "; GRANT USAGE ON SCHEMA public TO %1$s; GRANT SELECT ON t TO %1$s".formatted(reader));
        TablePair pair = new TablePair(url(SOURCE.url(reader)), "t", url(COPY.url(reader)), null, List.of(), List.of());
        assertThat(pair.compare(TestOptions.quiet(Duration.ZERO)).findings().copyRows())
                .isEqualTo(3);

        for (TestDatabase side : List.of(SOURCE, COPY)) {
            side.run("ALTER TABLE t ENABLE ROW LEVEL SECURITY");
            assertThatThrownBy(() -> pair.compare(TestOptions.quiet(Duration.ZERO)))
                    .hasMessageContaining("row-level security");
            side.run("ALTER TABLE t DISABLE ROW LEVEL SECURITY");
        }
    }

    @Test
    void namesWhatIsMissing() {
        assertThatThrownBy(this::compare).hasMessageContaining(SOURCE.name() + " has no table t");
        SOURCE.run("CREATE TABLE t (id int)");
        assertThatThrownBy(this::compare).hasMessageContaining(COPY.name() + " has no table public.t");
        COPY.run("CREATE TABLE t (other int)");
        assertThatThrownBy(this::compare).hasMessageContaining("no primary key");
        SOURCE.run("ALTER TABLE t ADD PRIMARY KEY (id)");
        assertThatThrownBy(this::compare)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("lacks the key column id");
    }

    private Findings compare() throws Exception {
        return pair().compare(TestOptions.quiet(Duration.ZERO)).findings();
    }

    private static TablePair pair() {
        return new TablePair(url(SOURCE.url()), "t", url(COPY.url()), null, List.of(), List.of());
    }

    private static PostgresUrl url(String text) {
        return PostgresUrl.parse("url", text);
    }

    private static void both(String sql) {
        SOURCE.run(sql);
        COPY.run(sql);
    }
}
