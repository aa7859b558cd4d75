package dev.rowpost.sink.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.sink.contract.WatchedSink;
import dev.rowpost.testing.RepairSteps;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.verify.QueueCopy;
import dev.rowpost.worker.SteppedWorker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The sink behind a real worker. */
class ClickHouseCopyTest {
    private static final String ORDERS = "CREATE TABLE orders (id integer PRIMARY KEY, status text, day date)";
    private static final String ROWS = "SELECT id, status FROM shop.orders ORDER BY id";

    @AutoClose
    private static final TestDatabase DB = TestDatabase.migrated();

    private static Shop orders() {
        return new Shop(DB, ORDERS, "orders");
    }

    @Test
    void aPlainSelectHasTheSourcesRowsAfterEachKindOfChange() {
        try (Shop shop = orders()) {
            SteppedWorker worker = shop.worker(Map.of());
            worker.drain();
            assertThat(shop.query(ROWS)).isEmpty();
            shop.query("SYSTEM STOP MERGES shop.orders__rows");

            DB.run("INSERT INTO orders VALUES (1, 'new'), (2, 'new'), (3, 'new')");
            worker.drain();
            DB.run(
                    "UPDATE orders SET status = 'paid' WHERE id = 1; DELETE FROM orders WHERE id = 2; UPDATE orders SET id = 4 WHERE id = 3");
            worker.drain();
            assertThat(shop.query(ROWS)).containsExactly("1|paid", "4|new");
            assertThat(shop.query("SELECT id FROM shop.orders WHERE status = 'new'"))
                    .containsExactly("4");

            DB.run("TRUNCATE orders; INSERT INTO orders VALUES (2, 'again')");
            worker.drain();
            assertThat(shop.query(ROWS)).containsExactly("2|again");
        }
    }

    @Test
    void smallChangesGatherForTheFlushIntervalAndABacklogDoesNot() {
        try (Shop shop = orders()) {
            // Each pass moves the stopped clock by a second.
            SteppedWorker worker = shop.worker(Map.of("flush_interval", "3s")).withStoppedClock();
            List<Integer> marked = new ArrayList<>();
            for (int id = 1; id <= 4; id++) {
                DB.run("INSERT INTO orders VALUES (?)", id);
                marked.add(worker.pass());
            }
            assertThat(marked).containsExactly(1, 0, 0, 3);

            SteppedWorker slow = shop.worker(shop.sink(Map.of("flush_interval", "1h")), Map.of("batch_size", 100))
                    .withStoppedClock();
            DB.run("INSERT INTO orders SELECT generate_series(5, 1004)");
            assertThat(slow.drain()).isGreaterThan(900);
        }
    }

    @Test
    void aFirstLoadSkipsTheQueueAndReplacesWhatTheCopyHad() throws Exception {
        try (Shop shop = new Shop(
                DB,
                ORDERS + "; INSERT INTO orders SELECT n, E'a\\t\\\\N\\n' || n FROM generate_series(1, 300) n",
                "orders")) {
            SteppedWorker worker = shop.worker(Map.of());
            DB.run("UPDATE orders SET status = 'old' WHERE id = 1");
            worker.drain();
            shop.query(
                    "INSERT INTO shop.orders__rows SELECT id, 'wrong', day, _rowpost_version, 0 FROM shop.orders__rows");
            DB.run("SELECT rowpost.backfill('q')");
            worker.drain();
            assertThat(DB.number("SELECT count(*) FROM rowpost.events WHERE op = 'r'"))
                    .isZero();
            assertThat(shop.query(ROWS)).hasSize(300).startsWith("1|old", "2|a\\t\\\\N\\n2");
            assertThat(shop.verify(QueueCopy.Mode.REPORT)).isZero();

            DB.run("UPDATE orders SET status = 'later' WHERE id = 2");
            worker.drain();
            assertThat(shop.query(ROWS)).contains("2|later");
        }
    }

    @Test
    void aRepairOfManyMegabytesWritesOnlyTheRowsThatDiffer() {
        try (Shop shop = new Shop(
                DB,
                ORDERS + "; INSERT INTO orders SELECT n, repeat(md5(n::text), 2000) FROM generate_series(1, 220) n",
                "orders")) {
            SteppedWorker worker = shop.worker(Map.of());
            DB.run("SELECT rowpost.backfill('q')");
            worker.drain();
            DB.run(
                    "ALTER TABLE orders ALTER status TYPE text USING CASE WHEN id % 2 = 0 THEN upper(status) ELSE status END");
            RepairSteps.finish(DB, worker);
            assertThat(DB.lines("SELECT rows_repaired FROM rowpost.repairs")).containsExactly("110");
            assertThat(shop.query("SELECT id, lower(hex(MD5(status))) FROM shop.orders ORDER BY id"))
                    .isEqualTo(DB.lines("SELECT id, md5(status) FROM orders ORDER BY id"));
        }
    }

    @Test
    void aValueThatDoesNotFitFailsOnlyItsRowInAFirstLoad() {
        try (Shop shop = new Shop(
                DB,
                ORDERS + "; INSERT INTO orders VALUES (1, 'ok', '2020-01-01'), (2, 'old', '1850-01-01')",
                "orders")) {
            DB.run("SELECT rowpost.backfill('q')");
            shop.worker(Map.of()).drain();
            assertThat(shop.query(ROWS)).containsExactly("1|ok");
            assertThat(DB.problems())
                    .anyMatch(problem -> problem.contains("column day"))
                    .noneMatch(problem -> problem.contains("1850"));
        }
    }

    @Test
    void aViewIsCopied() {
        try (Shop shop = new Shop(
                DB,
                ORDERS
                        + "; CREATE VIEW paid AS SELECT id, upper(status) AS status FROM orders WHERE status = 'paid'")) {
            DB.run(
                    "SELECT rowpost.capture_view('q', 'paid', '{id}'); INSERT INTO orders VALUES (1, 'paid'), (2, 'paid'), (3, 'new')");
            SteppedWorker worker = shop.worker(Map.of());
            worker.drain();
            DB.run("UPDATE orders SET status = 'returned' WHERE id = 2");
            worker.drain();
            assertThat(shop.query("SELECT * FROM shop.paid")).containsExactly("1|PAID");
        }
    }

    @Test
    void theHistoryHasEachChangeOnceAlsoThoseThatALaterOneReplaced() {
        try (Shop shop = orders()) {
            AtomicBoolean loseAnswer = new AtomicBoolean(true);
            SteppedWorker worker = shop.worker(
                    new WatchedSink(shop.sink(Map.of("history", true)), (sink, batch) -> {
                        if (loseAnswer.getAndSet(false)) {
                            sink.deliver(new ScriptedBatch(batch.events()));
                            throw new SinkUnavailableException("the answer was lost");
                        }
                        sink.deliver(batch);
                    }),
                    Map.of());
            DB.run("""
                    BEGIN; SET LOCAL rowpost.context = '{"user": "ann"}';
                    INSERT INTO orders VALUES (7, 'new'); UPDATE orders SET status = 'paid'; COMMIT""");
            worker.drain();
            assertThat(DB.lines("SELECT reason FROM rowpost.events WHERE op = 'c'"))
                    .containsExactly("covered");
            worker.drain();
            DB.run("UPDATE orders SET status = 'lost', day = 'infinity'");
            worker.drain();
            assertThat(DB.lines("SELECT 1 FROM rowpost.events WHERE status = 'failed'"))
                    .hasSize(1);
            DB.run("UPDATE orders SET status = 'found', day = NULL; DELETE FROM orders");
            worker.drain();

            assertThat(shop.query(Page.sql("orders_history").get(0)).stream()
                            .map(line -> line.substring(line.indexOf('|') + 1)))
                    .containsExactly("c|new|ann", "u|paid|ann", "u|lost|\\N", "u|found|\\N", "d|\\N|\\N");
            assertThat(
                            shop.query(
                                    "SELECT seq, tx_id, toUnixTimestamp64Micro(captured_at) FROM shop.orders_history ORDER BY seq"))
                    .isEqualTo(
                            DB.lines(
                                    "SELECT id, txid, (extract(epoch FROM captured_at) * 1e6)::bigint FROM rowpost.events ORDER BY id"));
        }
    }

    @Test
    void aNewInstallationsLowerNumbersWinOverAnInsertThatComesLate() throws Exception {
        try (Shop shop = orders();
                TestDatabase restored = TestDatabase.migrated()) {
            DB.run(
                    "SELECT setval('rowpost._event_id', last_value + 1000000) FROM rowpost._event_id; INSERT INTO orders VALUES (1, 'lost'), (2, 'lost')");
            shop.worker(Map.of()).drain();
            shop.query("CREATE TABLE shop.late ENGINE = Memory AS SELECT * FROM shop.orders__rows");

            restored.run(ORDERS + """
                    ; INSERT INTO orders VALUES (1, 'restored'), (2, 'restored');
                    SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 'orders');
                    UPDATE orders SET status = 'new' WHERE id = 1; DELETE FROM orders WHERE id = 2""");
            SteppedWorker worker = Workers.open(restored, "q", shop.sink(Map.of()));
            worker.drain();
            shop.query("INSERT INTO shop.orders__rows SELECT * FROM shop.late");
            assertThat(shop.query(ROWS)).containsExactly("1|new");

            shop.query("TRUNCATE TABLE shop._rowpost_generations");
            restored.run("UPDATE orders SET status = 'newer'");
            worker.drain();
            assertThat(shop.query(ROWS)).containsExactly("1|newer");
        }
    }

    @Test
    void newTypesAndANewKeyKeepTheRowsUntilTheRepairHasComparedThem() throws Exception {
        try (Shop shop = new Shop(
                DB,
                "CREATE TABLE orders (id integer PRIMARY KEY, status text, price numeric(6, 2), tags integer[])",
                "orders")) {
            SteppedWorker worker = shop.worker(Map.of());
            DB.run(
                    "INSERT INTO orders VALUES (1, 'one', 1.25, '{1,NULL}'), (2, '22', 2.50, NULL), (3, 'gone', 0, '{}')");
            worker.drain();
            DB.run("DELETE FROM orders WHERE id = 3");
            worker.drain();

            DB.run("""
                    ALTER TABLE orders ALTER id TYPE bigint, ALTER status TYPE integer USING length(status), ALTER price TYPE numeric, ALTER tags TYPE text[];
                    ALTER TABLE orders RENAME id TO number; SELECT rowpost.alter_queue('q', repair => 'off');
                    INSERT INTO orders VALUES (5000000000, 0, 0.001, '{a}')""");
            worker.drain();
            String rows = "SELECT * FROM shop.orders ORDER BY number";
            assertThat(shop.query(rows))
                    .containsExactly("1|\\N|1.25|['1',NULL]", "2|22|2.5|[]", "5000000000|0|0.001|['a']");

            DB.run("SELECT rowpost.alter_queue('q', repair => 'exact')");
            RepairSteps.finish(DB, worker, 1);
            assertThat(shop.query(rows))
                    .containsExactly("1|3|1.25|['1',NULL]", "2|2|2.5|[]", "5000000000|0|0.001|['a']");

            DB.run("ALTER TABLE orders DROP CONSTRAINT orders_pkey, ADD PRIMARY KEY (status, price), ADD notes text[]");
            RepairSteps.finish(DB, worker);
            DB.run("UPDATE orders SET number = 9 WHERE status = 3");
            worker.drain();
            assertThat(shop.query("SELECT number FROM shop.orders ORDER BY number"))
                    .containsExactly("2", "9", "5000000000");
            assertThat(shop.query("SHOW TABLES FROM shop"))
                    .containsExactly("_rowpost_generations", "orders", "orders__rows");
            assertThat(shop.verify(QueueCopy.Mode.REPORT)).isZero();
        }
    }

    @Test
    void aWorkerThatHasNotSeenAMigrationDoesNotUndoIt() {
        try (Shop shop = orders();
                Sink stale = shop.sink(Map.of())) {
            QueueStore store = QueueStore.open(DB.dataSource(), "q");
            List<Table> before = store.catalog().tables();
            DB.run("ALTER TABLE orders DROP day; INSERT INTO orders VALUES (1, 'new')");
            shop.worker(Map.of()).drain();

            assertThatThrownBy(() -> stale.lookAtNew(before, store)).hasMessageContaining("has just been altered");
            assertThat(shop.query("SELECT * FROM shop.orders")).containsExactly("1|new");
        }
    }

    @Test
    void aRebuildInventsNoValueAndKeepsWhatTheUserAdded() {
        try (Shop shop = orders()) {
            SteppedWorker worker = shop.worker(Map.of());
            DB.run("INSERT INTO orders VALUES (1, '1850-01-01'), (2, '2020-01-01')");
            worker.drain();
            shop.query("ALTER TABLE shop.orders__rows ADD COLUMN mine UInt8 DEFAULT 7");
            shop.query("CREATE MATERIALIZED VIEW shop.seen ENGINE = Memory AS SELECT id FROM shop.orders__rows");

            DB.run(
                    "SELECT rowpost.alter_queue('q', repair => 'off'); ALTER TABLE orders ALTER status TYPE date USING status::date");
            DB.run("INSERT INTO orders VALUES (3)");
            RepairSteps.finish(DB, worker);

            assertThat(
                            shop.query(
                                    "SELECT id, ifNull(toString(status), 'none'), mine FROM shop.orders__rows FINAL ORDER BY id"))
                    .containsExactly("1|none|7", "2|2020-01-01|7", "3|none|0");
            assertThat(shop.query("SELECT id FROM shop.seen")).containsExactly("3");
        }
    }

    @Test
    void rowsThatCannotBeCopiedUnderANewKeyAreKept() {
        try (Shop shop = orders()) {
            SteppedWorker worker = shop.worker(Map.of());
            DB.run("INSERT INTO orders VALUES (1, 'new')");
            worker.drain();

            DB.run(
                    "ALTER TABLE orders DROP CONSTRAINT orders_pkey, ADD uid uuid DEFAULT gen_random_uuid() PRIMARY KEY");
            RepairSteps.finish(DB, worker, 1);

            assertThat(shop.query(ROWS)).containsExactly("1|new");
            assertThat(shop.query("SELECT id FROM merge('shop', '^orders__former_')"))
                    .containsExactly("1");
        }
    }

    @Test
    void aUsersTableWithACopyOfTheCommentIsNotRebuilt() {
        try (Shop shop = orders()) {
            shop.worker(Map.of()).drain();
            shop.query(
                    "CREATE TABLE shop.mine AS shop.orders__rows ENGINE = ReplacingMergeTree(_rowpost_version, _rowpost_deleted)"
                            + " ORDER BY (status, id) SETTINGS allow_nullable_key = 1 COMMENT 'A copy made by Rowpost. Its key has [id]. Its source is public.orders.'");
            shop.query("EXCHANGE TABLES shop.mine AND shop.orders__rows");
            DB.run("INSERT INTO orders VALUES (1, 'new')");

            shop.worker(Map.of()).drain();

            assertThat(shop.query(ROWS)).containsExactly("1|new");
            assertThat(shop.query(
                            "SELECT sorting_key FROM system.tables WHERE database = 'shop' AND name = 'orders__rows'"))
                    .containsExactly("status, id");
        }
    }

    @Test
    void theCopyOfAnotherTableIsRefused() {
        try (Shop shop = orders();
                Sink other = shop.sink(Map.of("tables", Map.of("public.sales", shop.database + ".orders")))) {
            shop.worker(Map.of()).drain();
            DB.run(
                    "CREATE TABLE sales (LIKE orders INCLUDING ALL); SELECT rowpost.uncapture('q', 'orders'), rowpost.capture('q', 'sales')");
            List<Table> ofAnotherQueue =
                    QueueStore.open(DB.dataSource(), "q").catalog().tables();

            assertThatThrownBy(() -> other.check(ofAnotherQueue))
                    .hasMessageContaining("is the copy of another table than public.sales");
        }
    }

    @Test
    void aDroppedTableIsMadeAndFilledAgain() {
        try (Shop shop = orders()) {
            SteppedWorker worker = shop.worker(Map.of());
            DB.run("INSERT INTO orders VALUES (1, 'new'), (2, 'paid')");
            worker.drain();
            shop.query("DROP DATABASE shop");
            RepairSteps.finish(DB, worker, 1);
            assertThat(shop.query(ROWS)).containsExactly("1|new", "2|paid");
        }
    }

    @Test
    void verifyFindsWhatWasChangedInClickHouseAndRepairsIt() throws Exception {
        try (Shop shop = new Shop(DB, """
                CREATE TABLE orders (at timestamptz, code bytea, price numeric, tags text[], PRIMARY KEY (at, code, price))""", "orders")) {
            SteppedWorker worker = shop.worker(Map.of());
            DB.run(
                    "INSERT INTO orders SELECT '2020-01-01 10:00:00.5+02', '\\x00ff', n * 1.50 FROM generate_series(1, 5) n");
            worker.drain();
            assertThat(shop.verify(QueueCopy.Mode.REPORT)).isZero();

            String change =
                    "INSERT INTO shop.orders__rows SELECT * REPLACE (%s) FROM shop.orders__rows WHERE price = %s";
            shop.query(change.formatted("1 AS _rowpost_deleted", 1.5));
            shop.query(change.formatted("false AS _rowpost_null_tags", 3));
            shop.query(change.formatted("'extra' AS code", 6));
            assertThat(shop.verify(QueueCopy.Mode.REPAIR)).isEqualTo(3);
            worker.drain();
            assertThat(shop.verify(QueueCopy.Mode.REPORT)).isZero();
        }
    }

    @Test
    void thePagesOwnTableStaysRightWhenARowMovesInItsOrder() throws Exception {
        try (Shop shop = orders()) {
            shop.query("CREATE DATABASE shop");
            Page.sql("ORDER BY (status, id)").forEach(shop::query);
            SteppedWorker worker = shop.worker(Map.of());
            DB.run(
                    "INSERT INTO orders VALUES (1, 'new', '2026-01-01'), (2, 'new', '2026-01-01'), (3, 'new', '2026-01-01')");
            worker.drain();
            DB.run(
                    "UPDATE orders SET status = 'paid', day = '2026-02-01' WHERE id < 3; DELETE FROM orders WHERE id = 2");
            worker.drain();
            assertThat(shop.query(ROWS)).containsExactly("1|paid", "3|new");

            DB.run("UPDATE orders SET status = 'new' WHERE id = 1");
            worker.drain();
            shop.query("OPTIMIZE TABLE shop.orders__rows FINAL");
            assertThat(shop.query(ROWS)).containsExactly("1|new", "3|new");
            assertThat(shop.verify(QueueCopy.Mode.REPORT)).isZero();

            DB.run("ALTER TABLE orders ADD note text; UPDATE orders SET note = 'hello' WHERE id = 1");
            worker.drain();
            String problem = DB.text("SELECT problem || fix FROM rowpost.problems WHERE problem LIKE '%outage%'");
            assertThat(problem).contains("lacks the column note", "ADD COLUMN IF NOT EXISTS `note` Nullable(String)");
            shop.query("ALTER TABLE shop.orders__rows ADD COLUMN note Nullable(String)");
            RepairSteps.finish(DB, worker);
            assertThat(shop.query("SELECT note FROM shop.orders__rows FINAL WHERE id = 1"))
                    .containsExactly("hello");
        }
    }
}
