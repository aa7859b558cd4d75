package dev.rowpost.compatibility;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.compatibility.RowpostJar.Run;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Scratch;
import dev.rowpost.tools.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The released jar fills a database with every kind of stored state, and this build upgrades it under writes.
 *
 * <p>Two stream queues and two copy queues get the same state. A released worker delivers the {@code _busy} queues, and
 * is left running during the upgrade. The other queues have no worker until then, so their state is still there for this
 * build to pick up. Every worker has only the {@code worker} access level, granted before the upgrade.
 */
class UpgradeIT {
    private static final List<String> STREAMS = List.of("stream_idle", "stream_busy");
    private static final List<String> COPIES = List.of("copy_idle", "copy_busy");
    private static final List<String> QUEUES =
            Stream.concat(STREAMS.stream(), COPIES.stream()).toList();
    private static final int SHARED_KEYS = 20;
    private static final int DISCARDED_KEY = 3;
    private static final int BACKFILLED_ROWS = 60;
    private static final String LOCKED_AGAIN_AFTER_A_CRASH =
            "crashes > 0 AND xmax <> '0' AND pg_xact_status(rowpost._full_xid(xmax)) = 'in progress'";

    @AutoClose
    private final Scratch scratch = new Scratch();

    private final TestDatabase source = scratch.closeLater(TestDatabase.empty());
    private final Copy copy = new Copy(scratch.closeLater(TestDatabase.empty()), COPIES);
    private final Webhook webhook = scratch.closeLater(new Webhook());
    private final Path file = scratch.path("events.jsonl");
    private final String workerRole = TestServer.get().createRole("worker");
    private final String operatorRole = TestServer.get().createRole("operator");
    private final String emitterRole = TestServer.get().createRole("emitter");
    private final List<Run> workers = new ArrayList<>();

    UpgradeIT() throws IOException {}

    @Test
    @Timeout(600)
    void theOldWorkerStopsAndTheNewOneDeliversEverythingInOrder() throws IOException {
        RowpostJar released = RowpostJar.released(scratch);
        RowpostJar current = RowpostJar.current(scratch);
        released.succeed("migrate", "--url", source.url());
        createQueues();
        storePausedQueue();
        storeParkedEventsAndHistory(released);
        storeDeadClaims(released);
        storeRunningBackfills();
        requireEveryKindOfState();

        Writers writers = scratch.closeLater(new Writers(source, SHARED_KEYS));
        startWorker(released, "old", List.of("stream_busy", "copy_busy"));
        awaitDeliveriesBy("old");
        upgrade(current);
        assertTheOldWorkerStopsAndMarksNothing();
        startWorker(
                current,
                "new",
                Stream.concat(QUEUES.stream(), Stream.of("paused")).toList());
        awaitDeliveriesBy("new");
        until(
                "the stored backfills are done",
                () -> count("backfills WHERE state = 'running' AND queue <> 'paused'") == 0);

        emit("after");
        webhook.acceptAll();
        copy.acceptAll();
        writers.close();
        Session operator = source.session(operatorRole).run("SELECT rowpost.resume('paused')");
        until("every queue is empty", () -> {
            operator.run("SELECT rowpost.requeue(queue) FROM rowpost.queues WHERE retrying + failed > 0");
            return count("backfills WHERE state = 'running'") == 0
                    && count("queues WHERE pending + leased + retrying + failed + held > 0") == 0;
        });
        workers.forEach(worker -> worker.child().stop());

        STREAMS.forEach(this::assertStreamIsCompleteAndInOrder);
        List<String> rows = source.lines("SELECT id, version, note FROM items WHERE id > 0 ORDER BY id");
        COPIES.forEach(queue -> assertThat(copy.rows(queue)).as(queue).isEqualTo(rows));
        assertThat(copy.writesOutOfOrder()).isEmpty();
        assertPausedQueueArrived();
        // A worker's housekeeping only logs its errors.
        assertThat(logs()).doesNotContain("does not exist", "permission denied", "is not unique", "\tat ");
    }

    /** A trigger of the test's own writes each change to {@code ledger}, which the deliveries are checked against. */
    private void createQueues() {
        source.run("""
                CREATE TABLE items (id int PRIMARY KEY, version int DEFAULT 1, note text DEFAULT '価格', cost int DEFAULT 5);
                INSERT INTO items (id) SELECT 1000 + n FROM generate_series(1, %s) n;
                CREATE TABLE ledger (n bigserial, id int, change text);
                CREATE FUNCTION note_change() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN
                    INSERT INTO ledger (id, change) VALUES (coalesce(NEW.id, OLD.id),
                        translate(left(TG_OP, 1), 'IUD', 'cud') || coalesce(NEW.version, OLD.version));
                    RETURN NULL;
                END $$;
                CREATE TRIGGER ledger AFTER INSERT OR UPDATE OR DELETE ON items FOR EACH ROW EXECUTE FUNCTION note_change();
                SELECT rowpost.grant_access('%s', 'worker'), rowpost.grant_access('%s', 'operator');""".formatted(BACKFILLED_ROWS, workerRole, operatorRole));
        QUEUES.forEach(queue -> source.run("""
                SELECT rowpost.create_queue('%1$s', lanes => 4);
                SELECT rowpost.capture('%1$s', 'items', except_columns => '{cost}', filter => 'id > 0');
                SELECT rowpost.grant_access('%2$s', 'emitter', '%1$s');""".formatted(queue, emitterRole)));
    }

    /** Also the other capture options, a purge, a cancelled backfill, a renamed column and a removed capture. */
    private void storePausedQueue() {
        source.run("""
                CREATE TABLE "Stock" (shop text NOT NULL, sku int NOT NULL, amount numeric, secret text, UNIQUE (shop, sku))
                    PARTITION BY HASH (shop);
                CREATE TABLE stock_all PARTITION OF "Stock" FOR VALUES WITH (MODULUS 1, REMAINDER 0);
                CREATE TABLE retired (id int PRIMARY KEY);
                SELECT rowpost.create_queue('paused', lanes => 1, keep_processed => '0'), rowpost.pause('paused');
                SELECT rowpost.capture('paused', '"Stock"', columns => '{amount}', key => '{shop,sku}', always => true);
                INSERT INTO "Stock" VALUES ('north', 1, 1.50, 'x');
                SELECT rowpost.purge('paused');
                SELECT rowpost.cancel_backfill(id) FROM rowpost.backfill('paused') id;
                UPDATE "Stock" SET amount = 2.50;
                ALTER TABLE "Stock" RENAME amount TO quantity;
                SELECT rowpost.capture('paused', 'retired');
                INSERT INTO retired VALUES (1);
                SELECT rowpost.uncapture('paused', 'retired');
                SELECT rowpost.backfill('paused');""");
    }

    private void storeParkedEventsAndHistory(RowpostJar released) {
        startWorker(released, "filler", QUEUES);
        deliver("INSERT INTO items (id) SELECT generate_series(-1, " + SHARED_KEYS + ")");
        deliver(
                "UPDATE items SET version = 2, note = CASE id WHEN 1 THEN 'orphan' ELSE 'reject' END WHERE id BETWEEN 1 AND 4");
        source.run(
                "SELECT rowpost.discard(queue, ARRAY[id]) FROM rowpost.events WHERE status = 'failed' AND key->>'id' = '"
                        + DISCARDED_KEY + "'");
        // A stream holds these behind the failed events. In a copy they supersede them.
        deliver("UPDATE items SET version = 3, note = 'mended' WHERE id IN (3, 4)");
        deliver("INSERT INTO items (id, note) VALUES (100, 'retry')");
    }

    /** Kills two workers in mid-claim. The second finds the first one's claims dead, and covers events of the copies. */
    private void storeDeadClaims(RowpostJar released) {
        source.run("""
                UPDATE items SET version = version + 1, note = 'hang' WHERE id BETWEEN 5 AND 8;
                UPDATE items SET version = version + 1 WHERE id BETWEEN 5 AND 8;""");
        until(
                "every queue's sink hangs",
                () -> copy.hanging() == COPIES.size()
                        && STREAMS.stream().allMatch(queue -> webhook.hanging(queue) > 0));
        killWorker();

        Map<String, Long> hanging = STREAMS.stream().collect(toMap(queue -> queue, webhook::hanging));
        startWorker(released, "filler", QUEUES);
        until(
                "the second worker has taken over",
                () -> STREAMS.stream().allMatch(queue -> webhook.hanging(queue) > hanging.get(queue))
                        && COPIES.stream().allMatch(queue -> privateRows("parked", queue, "status = 'covered'") > 0)
                        && QUEUES.stream()
                                .allMatch(queue -> privateRows("lane", queue, LOCKED_AGAIN_AFTER_A_CRASH) > 0));
        killWorker();
        webhook.stopHanging();
        copy.stopHanging();
    }

    /** Calls the private functions that a released worker calls, to stop at an exact point. */
    private void storeRunningBackfills() {
        QUEUES.forEach(queue -> source.run(
                "SELECT rowpost.backfill('%1$s'); SELECT rowpost._backfill_step('%1$s', 40)".formatted(queue)));
        source.run("""
                SELECT rowpost._seal_segment(q, format('rowpost._pending_%s_3', q.id)::regclass) FROM rowpost._queue q""");
        emit("before");
    }

    private void requireEveryKindOfState() {
        for (String queue : QUEUES) {
            assertThat(source.lines("SELECT DISTINCT status FROM rowpost.events WHERE queue = ?", queue))
                    .as(queue)
                    .contains("pending", "retrying", "failed", "processed", "discarded")
                    .contains(STREAMS.contains(queue) ? "held" : "superseded");
            assertThat(privateRows("lane", queue, "crashes > 0 AND rowpost._was_abandoned(xmax)"))
                    .as("lanes of %s whose worker died", queue)
                    .isPositive();
        }
        COPIES.forEach(queue -> assertThat(privateRows("parked", queue, "status = 'covered'"))
                .as("covered events of %s", queue)
                .isPositive());
        assertThat(count("_backfill WHERE state = 'running' AND rows_sent > 0 AND NOT walked"))
                .isEqualTo(QUEUES.size());
        assertThat(count("_queue WHERE rowpost._unsealed_segments(id) <> '{}'")).isPositive();
        assertThat(count("_suspicion")).isPositive();
    }

    /** Runs {@code migrate}, which must not change what the views show of the queues that have no worker. */
    private void upgrade(RowpostJar current) throws IOException {
        Map<String, String> views = Map.of(
                "events",
                        "* FROM rowpost.events WHERE id <= " + source.number("SELECT max(id) FROM rowpost.events")
                                + " AND",
                "backfills", "* FROM rowpost.backfills WHERE",
                "captures", "* FROM rowpost.captures WHERE",
                "queues", "queue, paused, lanes, retrying, held, failed, keep_processed FROM rowpost.queues WHERE");
        String rows = "SELECT to_jsonb(v) AS shown FROM (SELECT %s queue NOT LIKE '%%busy') v";
        views.forEach((name, view) -> source.run("CREATE TABLE " + name + "_before AS " + rows.formatted(view)));
        long writes = source.number("SELECT count(*) FROM ledger");

        current.succeed("migrate", "--url", source.url());

        assertThat(source.number("SELECT count(*) FROM ledger")).isGreaterThan(writes);
        assertThat(current.succeed("--version"))
                .contains("rowpost %s (schema version %s)"
                        .formatted(
                                ReleaseNumberTest.release(), source.text("SELECT version FROM rowpost._installation")));
        views.forEach((name, view) -> assertThat(source.lines("""
                        WITH after AS MATERIALIZED (%s)
                        SELECT shown FROM %s_before b WHERE NOT EXISTS (SELECT FROM after WHERE shown @> b.shown)""".formatted(rows.formatted(view), name)))
                .as("rows of %s that the upgrade changed", name)
                .isEmpty());
        // The captures' options must still apply to new writes.
        source.run("UPDATE items SET version = version + 1 WHERE id <= 0");
        source.superuser()
                .run("SET session_replication_role = replica; INSERT INTO \"Stock\" VALUES ('south', 2, 7, 'x')");
    }

    private void assertTheOldWorkerStopsAndMarksNothing() {
        String marked = "events WHERE status <> 'pending'";
        long before = count(marked);
        Run old = workers.remove(0);

        assertThat(old.awaitExit()).isEqualTo(2);
        assertThat(old.output()).contains("no longer serves this release", "upgrade Rowpost");
        assertThat(count(marked)).isEqualTo(before);
        assertThat(count("events WHERE status = 'pending' AND queue = 'stream_busy'"))
                .isPositive();
    }

    private void assertStreamIsCompleteAndInOrder(String queue) {
        Map<String, JsonNode> firstDeliveries = new LinkedHashMap<>();
        webhook.accepted(queue)
                .forEach(request ->
                        firstDeliveries.putIfAbsent(request.event().get("id").asString(), request.event()));
        Map<Integer, List<String>> changes = new TreeMap<>();
        Map<Integer, Integer> versions = new TreeMap<>();
        List<String> emitted = new ArrayList<>();
        for (JsonNode event : firstDeliveries.values()) {
            String op = event.get("op").asString();
            if (op.equals("m")) {
                emitted.add(event.toString().replaceAll(".*\"when\":\"(\\w+)\".*", "$1"));
                continue;
            }
            JsonNode row = event.get(op.equals("d") ? "before" : "after");
            int key = row.get("id").asInt();
            int version = row.get("version").asInt();
            assertThat(row.propertyNames()).containsExactly("id", "version", "note");
            assertThat(version).as("%s: %s", queue, event).isGreaterThanOrEqualTo(versions.getOrDefault(key, 0));
            versions.put(key, version);
            if (!op.equals("r")) {
                changes.computeIfAbsent(key, same -> new ArrayList<>()).add(op + version);
            }
        }

        assertThat(changes.entrySet().stream().map(key -> key.getKey() + "|" + String.join(" ", key.getValue())))
                .as("each key's changes in %s", queue)
                .containsExactlyElementsOf(source.lines("""
                        SELECT id, string_agg(change, ' ' ORDER BY n) FROM ledger
                        WHERE id > 0 AND (id, change) <> (?, 'u2') GROUP BY id ORDER BY id""", DISCARDED_KEY));
        assertThat(versions.keySet())
                .as("backfilled rows in %s", queue)
                .filteredOn(key -> key > 1000 && key < 2000)
                .hasSize(BACKFILLED_ROWS);
        assertThat(emitted).as("emitted events in %s", queue).containsExactly("before", "after");
    }

    private void assertPausedQueueArrived() throws IOException {
        JsonMapper json = new JsonMapper();
        assertThat(Files.readAllLines(file).stream().distinct().map(json::readTree))
                .map(event -> event.get("op").asString() + " " + event.get("after"))
                .containsExactly(
                        "u {\"shop\":\"north\",\"sku\":1,\"amount\":2.5}",
                        "c {\"id\":1}",
                        "c {\"shop\":\"south\",\"sku\":2,\"quantity\":7}",
                        "r {\"shop\":\"north\",\"sku\":1,\"quantity\":2.5}",
                        "r {\"shop\":\"south\",\"sku\":2,\"quantity\":7}");
    }

    private void startWorker(RowpostJar jar, String name, List<String> queues) {
        StringBuilder yaml = new StringBuilder("queues:\n");
        for (String queue : queues) {
            String sink = COPIES.contains(queue)
                    ? copy.sink(queue, name)
                    : STREAMS.contains(queue)
                            ? "{type: webhook, url: 'http://" + webhook.address() + "/" + name + "', timeout: 5m}"
                            : "{type: file, path: '" + file + "'}";
            yaml.append(
                    "  %s: {threads: 1, retry: {initial_delay: 1h, max_delay: 1h}, sink: %s}\n".formatted(queue, sink));
        }
        workers.add(jar.startWorker(source.url(workerRole), yaml.toString()));
    }

    private void killWorker() {
        workers.remove(0).child().close();
        until(
                "the server has ended the killed worker's sessions",
                () -> source.number("SELECT count(*) FROM pg_stat_activity WHERE usename = ?", workerRole) == 0);
    }

    private void deliver(String write) {
        source.run(write);
        until("nothing is pending", () -> count("queues WHERE pending > 0 AND NOT paused") == 0);
    }

    private void emit(String when) {
        Session emitter = source.session(emitterRole);
        STREAMS.forEach(queue ->
                emitter.run("SELECT rowpost.emit(?, 'step', 'key', jsonb_build_object('when', ?))", queue, when));
    }

    /** Waits until this worker has delivered further events of both busy queues. */
    private void awaitDeliveriesBy(String worker) {
        LongSupplier requests = () -> webhook.accepted("stream_busy").stream()
                .filter(request -> request.worker().equals(worker))
                .count();
        long requestsBefore = requests.getAsLong();
        long writesBefore = copy.writesBy(worker, "copy_busy");
        until(
                "the " + worker + " worker delivers to both sinks",
                () -> requests.getAsLong() > requestsBefore && copy.writesBy(worker, "copy_busy") > writesBefore);
    }

    private long count(String rows) {
        return source.number("SELECT count(*) FROM rowpost." + rows);
    }

    /** Counts rows in a queue's private table. Only for the released schema. */
    private long privateRows(String table, String queue, String condition) {
        long id = source.number("SELECT id FROM rowpost._queue WHERE name = ?", queue);
        return count("_" + table + "_" + id + " WHERE " + condition);
    }

    private void until(String what, Callable<Boolean> condition) {
        try {
            await(what)
                    .pollInSameThread()
                    .atMost(Duration.ofMinutes(2))
                    .failFast(() -> workers.forEach(worker -> worker.child().requireAlive()))
                    .until(condition);
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(e.getMessage() + "\n" + source.lines("TABLE rowpost.queues") + "\n" + logs(), e);
        }
    }

    private String logs() {
        return workers.stream().map(Run::output).collect(joining("\n"));
    }
}
