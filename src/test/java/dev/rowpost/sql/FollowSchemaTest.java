package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Later tables of a followed schema are captured and backfilled, but for what the queue leaves out. */
class FollowSchemaTest {
    private static final String FOLLOW = "SELECT rowpost.capture_schema('q', 'public')";
    private static final String ORDERS = """
            CREATE TABLE orders (id int PRIMARY KEY, n int, note text);
            INSERT INTO orders SELECT n, n, CASE WHEN n > 8 THEN 'hush' END FROM generate_series(1, 9) n""";
    private static final String UNRELATED = """
            CREATE TABLE %1$s (id int PRIMARY KEY, other text NOT NULL); INSERT INTO %1$s SELECT generate_series(1, 9), 'x'""";

    @AutoClose
    private final FollowScene scene = new FollowScene();

    private final TestDatabase db = scene.db;

    @Test
    void laterTablesComeParentsFirstAndADroppedOneLeavesItsRows() {
        scene.migrate(FOLLOW, """
                CREATE TABLE z (id int PRIMARY KEY); CREATE TABLE a (id int NOT NULL UNIQUE REFERENCES z);
                INSERT INTO z VALUES (1), (2), (3); INSERT INTO a TABLE z""");
        scene.assertCopy("a", "TABLE a");
        assertThat(db.lines("SELECT source FROM rowpost.backfills ORDER BY id"))
                .containsExactly("public.z", "public.a");

        scene.migrate("DROP TABLE a").assertCopy("a", "TABLE z");
        assertThat(scene.captured()).containsExactly("public.z");

        scene.migrate("CREATE TABLE staging (id int PRIMARY KEY); INSERT INTO staging VALUES (2), (3), (4)");
        scene.migrate("ALTER TABLE staging RENAME TO a").assertCopy("a", "TABLE a");
        assertThat(scene.captured()).containsExactlyInAnyOrder("public.z", "public.a");
    }

    @Test
    void aTableWithNoKeyIsCapturedOnceItHasOne() {
        scene.migrate(FOLLOW, "CREATE TABLE log AS SELECT 1 AS id");
        assertThat(db.problems()).singleElement().asString().contains("give it a primary key");

        scene.migrate("ALTER TABLE log ADD PRIMARY KEY (id)").assertCopy("log", "TABLE log");
    }

    @Test
    void followIsChangedOnlyByACallThatGivesIt() {
        String create = "CREATE TABLE %1$s (id int PRIMARY KEY); INSERT INTO %1$s VALUES (1)";
        scene.migrate(
                "SELECT rowpost.capture_schema('q', 'public', follow => false); " + FOLLOW, create.formatted("a"));
        assertThat(scene.captured()).isEmpty();
        db.mend("public.a is neither captured nor excepted");
        scene.settle().assertCopy("a", "TABLE a");

        scene.migrate(create.formatted("b") + "; SELECT rowpost.capture_schema('q', 'public', follow => true)");
        scene.assertCopy("b", "TABLE b");
    }

    @Test
    void aStarCoversLaterSchemas() {
        String tenant = """
                CREATE SCHEMA %1$s; CREATE TABLE %1$s.t (id int PRIMARY KEY); INSERT INTO %1$s.t VALUES (1);
                CREATE TABLE %1$s.audit (id int PRIMARY KEY, what text); INSERT INTO %1$s.audit VALUES (1, 'hush')""";
        scene.migrate("SELECT rowpost.capture_schema('q', 'tenant_*', '{audit}')", tenant.formatted("tenant_1"));
        scene.migrate(tenant.formatted("tenants")).assertCopy("tenant_1.t", "TABLE tenant_1.t");
        assertThat(scene.captured()).containsExactly("tenant_1.t");

        assertThat(db.lines("SELECT source FROM rowpost.capture_schema('q', '*', '{audit}') WHERE captured"))
                .containsExactlyInAnyOrder("tenant_1.t", "tenants.t");
        assertThatThrownBy(() -> db.run("SELECT rowpost.capture_schema('q', 'a*b')"))
                .hasMessageContaining("not at its end");
        assertThatThrownBy(() -> db.run("SELECT rowpost.capture_schema('q', 'pg_*')"))
                .hasMessageContaining("no schema");
        assertThatThrownBy(() -> db.run("SELECT rowpost.capture_schema('q', 'tenant_*', '{adit}')"))
                .hasMessageContaining("no table 'adit'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT rowpost.capture_schema('q', 'public', '{orders}')
            SELECT rowpost.capture_schema('q', 'public'); SELECT rowpost.uncapture('q', 'orders')
            """)
    void aTableThatIsLeftOutStaysOut(String calls) {
        String again = "CREATE TABLE %1$s (id int PRIMARY KEY, x text); INSERT INTO %1$s VALUES (1, 'hush')";
        db.run(ORDERS).run(calls);
        scene.migrate(
                "CREATE TABLE staging (LIKE orders INCLUDING ALL); INSERT INTO staging TABLE orders",
                "DROP TABLE orders; ALTER TABLE staging RENAME TO orders",
                "ALTER TABLE orders RENAME TO sales",
                again.formatted("orders"),
                "DROP TABLE sales; " + again.formatted("sales"));
        assertThat(scene.captured()).isEmpty();
        assertThat(db.problems()).isEmpty();

        scene.migrate(
                "CREATE TABLE b (no int PRIMARY KEY)", "DROP TABLE b; ALTER TABLE sales RENAME TO b", "DELETE FROM b");
        scene.assertNoSecretWasSent();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            except_columns => '{note}' | SELECT id, n FROM orders
            columns => '{n}'           | SELECT id, n FROM orders
            filter => 'id < 9'         | SELECT * FROM orders WHERE id < 9
            """)
    void anOnlineMigrationSendsNothingThatIsLeftOut(String option, String sent) {
        db.run(ORDERS).run("SELECT rowpost.capture('q', 'orders', " + option + "), rowpost.backfill('q')");
        scene.migrate(
                "SELECT rowpost.capture_schema('q', 'public', '{orders}')",
                "CREATE TABLE orders_new (LIKE orders INCLUDING ALL)",
                "INSERT INTO orders_new SELECT id, -n, note FROM orders WHERE id > 1");
        assertThat(db.problems()).singleElement().asString().contains("looks like a copy of public.orders");

        scene.migrate(
                FOLLOW, "ALTER TABLE orders RENAME TO orders_old; ALTER TABLE orders_new RENAME TO orders", FOLLOW);
        scene.migrate("UPDATE orders_old SET n = 0").assertCopy("orders", sent);

        scene.migrate("ALTER TABLE orders RENAME TO gone; DROP TABLE gone", ORDERS)
                .assertCopy("orders", sent);
        scene.assertNoSecretWasSent();
    }

    @Test
    void anOnlineMigrationOfAWholeTableCanBeRepeated() {
        scene.migrate(FOLLOW, ORDERS);
        for (int round = 1; round <= 2; round++) {
            scene.migrate(
                    "CREATE TABLE orders_new (LIKE orders INCLUDING ALL); INSERT INTO orders_new SELECT * FROM orders WHERE id > "
                            + round,
                    "DROP TABLE IF EXISTS orders_old; ALTER TABLE orders RENAME TO orders_old; ALTER TABLE orders_new RENAME TO orders");
            scene.assertCopy("orders", "TABLE orders");
            assertThat(scene.captured()).containsExactly("public.orders");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP TABLE sales", "ALTER TABLE sales RENAME TO old; ALTER TABLE next RENAME TO sales"})
    void aRenamedTableIsReplacedOnceByAStagingTable(String removal) {
        scene.migrate(FOLLOW, ORDERS, "ALTER TABLE orders RENAME TO sales");
        scene.migrate(
                "CREATE TABLE next (LIKE sales INCLUDING ALL); INSERT INTO next SELECT id, -n FROM sales WHERE id > 1");

        scene.migrate(
                removal,
                "ALTER TABLE IF EXISTS next RENAME TO sales",
                "UPDATE sales SET n = 0",
                "DELETE FROM sales WHERE id = 2");

        scene.assertCopy("orders", "TABLE sales");
        assertThat(db.lines("SELECT cause FROM rowpost.repairs")).hasSize(1);
    }

    @Test
    void deliveryGoesOnWhileALockDelaysTheSwap() {
        scene.migrate(FOLLOW, ORDERS, "CREATE TABLE next (LIKE orders INCLUDING ALL); INSERT INTO next TABLE orders");
        db.run("ALTER TABLE orders RENAME TO old; ALTER TABLE next RENAME TO orders");
        Session reader = db.session().run("BEGIN; TABLE old");

        scene.migrate("UPDATE orders SET n = 0");
        assertThat(db.lines("SELECT pending, outage FROM rowpost.queues")).containsExactly("0|");

        reader.run("COMMIT");
        scene.migrate("DELETE FROM rowpost._follow_failure").assertCopy("orders", "TABLE orders");
    }

    @Test
    void theEventsOfAStagingTablesOwnCaptureGoToItsOwnCopy() {
        scene.migrate(FOLLOW, ORDERS, """
                CREATE TABLE next (LIKE orders INCLUDING ALL) PARTITION BY RANGE (id);
                CREATE TABLE next_1 PARTITION OF next FOR VALUES FROM (0) TO (10000); INSERT INTO next SELECT generate_series(1, 9000)""");

        scene.migrate("""
                DROP TABLE orders; ALTER TABLE next RENAME TO orders; UPDATE orders SET n = 1;
                CREATE TABLE next_2 PARTITION OF orders DEFAULT; INSERT INTO orders VALUES (10000); DROP TABLE next_2""");

        scene.assertCopy("orders", "TABLE orders");
        assertThat(scene.copy.number("SELECT count(*) FROM next WHERE n = 1")).isEqualTo(9000);
    }

    @Test
    void aColumnThatIsExcludedSomewhereIsSentByNoLaterTable() {
        db.run(ORDERS).run("SELECT rowpost.capture('q', 'orders', except_columns => '{note}')");
        scene.migrate(
                FOLLOW,
                "CREATE TABLE a (no int PRIMARY KEY, note text DEFAULT 'hush'); INSERT INTO a VALUES (1)",
                "CREATE TABLE b (no int PRIMARY KEY); INSERT INTO b VALUES (1)",
                "ALTER TABLE b ADD note text DEFAULT 'hush', ADD m int DEFAULT 2");
        scene.assertNoSecretWasSent();
        assertThat(db.problems()).hasSize(2).allMatch(problem -> problem.contains("another table: note."));

        scene.migrate("SELECT rowpost.capture('q', 'a'), rowpost.capture('q', 'b', except_columns => '{note}')");
        scene.assertCopy("a", "TABLE a");
        scene.assertCopy("b", "SELECT no, m FROM b");
    }

    @Test
    void anUnrelatedTableWithAFormerNameIsNoSwap() {
        scene.migrate(FOLLOW, ORDERS, "ALTER TABLE orders RENAME TO sales");

        scene.migrate(UNRELATED.formatted("orders"), "DELETE FROM sales WHERE id = 1");
        assertThat(db.problems()).singleElement().asString().contains("has the former name of public.sales");
        db.mend("has the former name");
        scene.settle().assertCopy("orders", "TABLE sales");

        // No copy has this name.
        scene.migrate("ALTER TABLE sales RENAME TO deals", UNRELATED.formatted("sales"), "UPDATE deals SET n = 0");
        scene.assertCopy("orders", "TABLE deals");
        scene.assertCopy("sales", "TABLE sales");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUnrelatedTableWithADroppedOnesNameWaitsForAPerson(boolean dropIsSeen) {
        scene.migrate(FOLLOW, ORDERS);
        scene.migrate(dropIsSeen ? "DROP TABLE orders" : "SELECT");

        scene.migrate("DROP TABLE IF EXISTS orders; " + UNRELATED.formatted("orders"), FOLLOW);
        assertThat(scene.copy.number("SELECT count(n) FROM orders")).isEqualTo(9);
        assertThat(db.problems()).singleElement().asString().contains("has the former name of a dropped table");

        String problem = db.problems().get(0);
        scene.migrate(problem.substring(problem.indexOf("SELECT")));
        assertThat(scene.copy.number("SELECT count(other) FROM orders")).isEqualTo(9);
        assertThat(db.problems()).isEmpty();
    }

    @Test
    void aDetachedPartitionStaysOutAndAnAttachedTableIsSentOnce() {
        scene.migrate(FOLLOW, """
                CREATE TABLE p (id int PRIMARY KEY, v text) PARTITION BY LIST (id); CREATE TABLE a PARTITION OF p FOR VALUES IN (1, 2, 3);
                CREATE TABLE b PARTITION OF p FOR VALUES IN (4); INSERT INTO p VALUES (1, ''), (2, ''), (3, ''), (4, 'hush');
                SELECT rowpost.capture('q', 'p', filter => 'id <> 4'), rowpost.backfill('q')""");
        scene.migrate(
                "ALTER TABLE p DETACH PARTITION b",
                "CREATE TABLE c (LIKE p INCLUDING ALL); INSERT INTO c VALUES (5)",
                "ALTER TABLE p ATTACH PARTITION c DEFAULT");

        scene.assertCopy("p", "TABLE p");
        scene.assertNoSecretWasSent();
        assertThat(scene.captured()).containsExactly("public.p");
    }

    @Test
    void aPartitionOfAnExceptedTableStaysOutWhenItIsDetached() {
        scene.migrate("""
                CREATE TABLE p (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE a PARTITION OF p DEFAULT;
                SELECT rowpost.capture_schema('q', 'public', '{p}')""", "ALTER TABLE p DETACH PARTITION a");

        assertThat(scene.captured()).isEmpty();
        assertThat(db.problems()).isEmpty();
    }
}
