package dev.rowpost.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.rowpost.api.Event;
import dev.rowpost.sink.handler.HandlerSink;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.RepairSteps;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every schema version has a dump with each kind of stored state. CONTRIBUTING.md says when and how to write one. */
class UpgradeTest {
    @AutoClose
    private final TestDatabase db = TestDatabase.empty();

    private final StoredDatabase stored = new StoredDatabase(db);
    private final List<Event> received = new ArrayList<>();

    @BeforeAll
    static void writeTheDumpIfAsked() throws IOException {
        String bin = System.getProperty("upgrade.write");
        if (bin != null) {
            StoredState.write(Path.of(bin));
        }
    }

    static IntStream versions() {
        return IntStream.rangeClosed(1, SchemaVersion.CURRENT);
    }

    @ParameterizedTest
    @MethodSource("versions")
    void aDumpIsWholeAfterMigratingAndItsWorkGoesOn(int version) throws IOException {
        stored.restore(version);

        assertThatCode(stored::upgrade)
                .as("If this version is unreleased and db/ has changed, write its dump anew: see docs/CONTRIBUTING.md")
                .doesNotThrowAnyException();

        assertThat(stored.differences()).isEmpty();
        assertThat(db.lines("SELECT DISTINCT repair FROM rowpost.queues"))
                .containsExactly(version < 3 ? "keep_extra" : "exact");
        assertTablesGoOn();
        if (version >= 2) {
            assertViewsGoOn();
            assertReplayGoesOn();
            assertSchemaGoesOn();
        }
        if (version >= 3) {
            EndpointState.assertGoesOn(db);
            assertSafeDefaultsGoOn();
            assertOutboxGoesOn();
            assertRepairGoesOn();
        }
        assertThat(db.number("SELECT sum(pending + retrying + held) FROM rowpost.queues"))
                .isZero();
    }

    /** A document that a view couldn't build is no event yet, and {@link #assertViewsGoOn} follows it. */
    @ParameterizedTest
    @MethodSource("versions")
    void everyStoredEventIsDeliveredInOrderWithItsContext(int version) throws IOException {
        stored.restore(version);
        stored.upgrade();

        for (String queue : db.lines("SELECT queue FROM rowpost.queues WHERE queue <> 'defaults'")) {
            received.clear();
            db.run("SELECT rowpost.resume(?), rowpost.requeue(?)", queue, queue);
            worker(queue).drain();

            List<String> keys = db.lines("""
                    SELECT string_agg(concat_ws(' ', shown -> 'id', shown ->> 'op', coalesce(shown -> 'replayed', 'false'),
                        replace(coalesce(shown -> 'context', 'null')::text, ': ', ':')), ';' ORDER BY shown -> 'id')
                    FROM expected.events
                    WHERE shown ->> 'queue' = ? AND shown ->> 'status' IN ('pending', 'retrying', 'failed', 'held')
                        AND (shown ->> 'queue', shown ->> 'status') <> ('views', 'failed')
                    GROUP BY shown -> 'source', shown -> 'key'""", queue);
            assertThat(keys).isNotEmpty();
            keys.forEach(events -> assertThat(received)
                    .map(event ->
                            event.seq() + " " + event.op().code() + " " + event.replayed() + " " + event.context())
                    .as(queue)
                    .containsSubsequence(events.split(";", -1)));
        }
        assertThat(db.lines("SELECT DISTINCT state FROM rowpost.backfills")).containsOnly("done", "cancelled");
    }

    private void assertOutboxGoesOn() {
        db.run("SELECT rowpost.publish('order.new', '4', '{}')");

        assertThat(db.lines("SELECT source, rowpost.ack('outbox', ARRAY[receipt]) FROM rowpost.receive('outbox')"))
                .containsExactly("order.leased|1", "order.pending|1", "order.new|1");
        assertThat(db.number("SELECT rowpost.cancel('outbox', 'order.scheduled', '2')"))
                .isOne();
    }

    private void assertTablesGoOn() {
        assertThat(db.lines("SELECT DISTINCT status FROM rowpost.events WHERE queue = 'main'"))
                .containsExactlyInAnyOrder(
                        "pending", "retrying", "failed", "held", "processed", "discarded", "superseded");
        assertThat(db.lines("SELECT DISTINCT op FROM rowpost.events"))
                .containsExactlyInAnyOrder("c", "u", "d", "r", "m");
        assertThat(db.lines("SELECT fix FROM rowpost.problems WHERE queue = 'paused'"))
                .anyMatch(fix -> fix.contains("--repair"));
        assertThat(db.text("SELECT has_table_privilege('pg_monitor', 'rowpost.queues', 'SELECT')"))
                .isEqualTo("t");

        db.run("INSERT INTO products VALUES (6, 'new', 1, 99), (7, 'filtered out', 0, 99)");
        db.run("SELECT rowpost.requeue('main'), rowpost.resume('paused')");
        List<String> pending = db.lines("SELECT id FROM rowpost.events WHERE queue = 'main' AND status = 'pending'");
        worker("main").drain();

        assertThat(received.stream().map(event -> Long.toString(event.seq())))
                .containsExactlyInAnyOrderElementsOf(pending);
        assertThat(received.stream().map(Event::json))
                .anyMatch(json ->
                        json.contains("\"after\":{\"id\":2,\"name\":\"reject\",\"price\":2.50,\"tags\":[\"a\",null]}"))
                .anyMatch(json -> json.contains("\"after\":{\"id\":6,\"title\":\"new\",\"price\":1,\"tags\":null}"))
                .anyMatch(json -> json.contains("9007199254740993"))
                .noneMatch(json -> json.contains("filtered out"));

        worker("paused").drain();
        assertThat(db.lines("SELECT state, rows_sent FROM rowpost.backfills WHERE queue = 'paused' ORDER BY id"))
                .containsExactly("cancelled|0", "done|2");
    }

    private void assertViewsGoOn() {
        assertThat(db.text("""
        SELECT (SELECT count(*) FROM rowpost._change), (SELECT sum(size) FROM rowpost._stale), pending - unbuilt, failed, rows_failed
        FROM rowpost.queues JOIN rowpost.backfills USING (queue) WHERE queue = 'views'""")).isEqualTo("2|3|2|2|1");
        MemorySink sink = MemorySink.stream();
        SteppedWorker worker = Workers.open(db, "views", sink);
        worker.drain();
        assertThat(sink.lines())
                .contains("u 3 built Ann 6 null", "u 4 stale Ann 6 null", "u 9 first Ben 6 null", "d 2");

        db.run("UPDATE book SET pages = 200 WHERE id = 1; INSERT INTO note VALUES ('5', 'restored')");
        worker.drain();
        worker.tidy();
        assertThat(sink.rows())
                .containsExactlyInAnyOrderElementsOf(db.session().rows("TABLE book_doc").stream()
                        .map(row -> String.join(" ", row))
                        .toList());
        assertThat(db.text("SELECT state, rows_failed FROM rowpost.backfills WHERE queue = 'views'"))
                .isEqualTo("done|0");
        assertThat(problemsOf("views")).singleElement().asString().contains("an error in a link");
    }

    private void assertReplayGoesOn() {
        assertThat(db.lines(
                        "SELECT status, replayed FROM rowpost.events WHERE queue = 'replay' AND key ->> 'id' = '2'"))
                .containsExactlyInAnyOrder("skipped|f", "pending|t");
        db.run("SELECT rowpost.requeue('replay')");
        MemorySink sink = MemorySink.stream();
        Workers.open(db, "replay", sink).drain();

        assertThat(sink.events().stream().sorted(Comparator.comparing(Event::keyText)))
                .map(event -> event.after().values() + " " + event.replayed() + " " + event.context())
                .containsExactly(
                        "[1, new] true {\"actor\":\"ann\"}",
                        "[1, paid] true {\"actor\":\"ann\"}",
                        "[1, sent] false \"plain text\"",
                        "[2, draft] true {\"actor\":\"ann\"}",
                        "[3, reject] false {\"actor\":\"ann\"}");
        assertThat(db.text("SELECT replaying FROM rowpost.queues WHERE queue = 'replay'"))
                .isEqualTo("f");
    }

    private void assertSchemaGoesOn() {
        assertThat(db.text("SELECT sink_is_copy FROM rowpost._queue WHERE name = 'schema'"))
                .isEqualTo("t");
        String backfill = "SELECT state, rows_sent FROM rowpost.backfills WHERE queue = 'schema'";
        assertThat(db.text(backfill)).isEqualTo("running|2");
        assertThat(db.lines("SELECT last_error FROM rowpost.events WHERE queue = 'schema' AND status = 'retrying'"))
                .containsExactly("no parent");
        db.run("SELECT rowpost.requeue('schema')");
        MemorySink copy = MemorySink.copy();
        Workers.open(db, "schema", copy).drain();

        assertThat(copy.rows()).containsExactly("2 old", "4 old", "6 old", "8 old", "9 orphan");
        assertThat(db.text(backfill)).isEqualTo("done|4");
        db.run("CREATE TABLE shop.later (id int PRIMARY KEY)");
        assertThat(problemsOf("schema")).containsExactly("the table shop.later is neither captured nor excepted");
    }

    private void assertRepairGoesOn() {
        TestDatabase copy = db.closeLater(TestDatabase.empty()).run("CREATE TABLE room (id int PRIMARY KEY)");
        db.run(
                "ALTER TABLE room DISABLE TRIGGER USER; INSERT INTO room VALUES (2); ALTER TABLE room ENABLE TRIGGER USER");
        RepairSteps.finish(
                db, Workers.open(db, "repairs", Workers.sink(Map.of("type", "postgres", "url", copy.url()))));

        assertThat(copy.lines("TABLE room")).containsExactlyInAnyOrder("1", "2");
        assertThat(db.lines("SELECT cause FROM rowpost.repairs WHERE state = 'done'"))
                .anyMatch(cause -> cause.contains("purged"));
    }

    private void assertSafeDefaultsGoOn() {
        db.run("""
                ALTER TABLE visit ADD note text; INSERT INTO visit (id, name, note) VALUES (7, 'late', 'new');
                ALTER TABLE guest RENAME name TO title; ALTER TABLE guest RENAME passport TO name; INSERT INTO guest VALUES (2, 'Dr')""");
        MemorySink sink = MemorySink.stream();
        Workers.open(db, "defaults", sink).drain();

        assertThat(sink.lines())
                .containsExactlyInAnyOrder(
                        "u 1 third", "c 2", "c 7 late 2027-01-02 03:00:00+00 new", "u 7 late 2027-01-01");
        assertThat(db.lines("SELECT rowpost._retired_producers('defaults')")).hasSize(1);
    }

    @Test
    void theChangelogsStatementsSwitchOldCapturesToAlways() throws IOException {
        stored.restore(2);
        stored.upgrade();
        db.run("ALTER TABLE products DROP cost");
        String options =
                "SELECT to_jsonb(c) - 'always' FROM rowpost.captures c UNION ALL SELECT to_jsonb(l) FROM rowpost.links l ORDER BY 1";
        List<String> before = db.lines(options);
        assertThat(db.number("SELECT count(*) FROM rowpost.captures WHERE NOT always"))
                .isEqualTo(4);

        Pattern.compile("(?s)```sql\n(.*?)```")
                .matcher(Files.readString(Path.of("CHANGELOG.md")))
                .results()
                .forEach(block -> db.run(block.group(1)));

        assertThat(db.lines("SELECT DISTINCT always, enabled FROM rowpost.captures"))
                .containsExactly("t|t");
        assertThat(db.lines(options)).isEqualTo(before);
        db.run("SELECT rowpost.capture('replay', 'orders')");
    }

    /** A function that a migration forgets to drop would stay, and could make a call of its successor ambiguous. */
    @ParameterizedTest
    @MethodSource("versions")
    void anUpgradeLeavesTheObjectsOfANewInstallation(int version) throws IOException {
        String objects = """
        SELECT proname, pg_get_function_arguments(oid), pg_get_function_result(oid) FROM pg_proc
        WHERE pronamespace = 'rowpost'::regnamespace AND proname !~ '_[0-9]+$'
        UNION
        SELECT regexp_replace(relname, '_[0-9]+', '', 'g'), attname, concat_ws(' ', atttypid::regtype, attnotnull, atthasdef)
        FROM pg_class r JOIN pg_attribute ON attrelid = r.oid AND attnum > 0 AND NOT attisdropped
        WHERE relnamespace = 'rowpost'::regnamespace AND relkind IN ('r', 'p', 'v', 'S') AND relname !~ '^_view_pointer_'""";
        stored.restore(version);

        stored.upgrade();

        assertThat(db.lines(objects))
                .containsExactlyInAnyOrderElementsOf(db.closeLater(TestDatabase.migrated())
                        .run("SELECT rowpost.create_queue('q')")
                        .lines(objects));
    }

    @Test
    void aDestructiveMigrationIsNoticed() throws IOException {
        stored.restore(SchemaVersion.CURRENT);
        Release careless = new Release(
                NextRelease.VERSION,
                List.of(Release.CURRENT.locations().get(0), "classpath:dev/rowpost/schema/destructive"));

        new Migrator(db.dataSource(), careless, Duration.ZERO).upgrade();

        assertThat(stored.differences()).anyMatch(row -> row.startsWith("events|") && row.contains("\"held\""));
    }

    private List<String> problemsOf(String queue) {
        return db.lines("SELECT problem FROM rowpost.problems WHERE queue = ?", queue);
    }

    private SteppedWorker worker(String queue) {
        return Workers.open(db, queue, new HandlerSink(received::add));
    }
}
