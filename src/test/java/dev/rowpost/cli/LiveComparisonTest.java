package dev.rowpost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.config.Configuration;
import dev.rowpost.move.Cutover;
import dev.rowpost.move.LiveComparison;
import dev.rowpost.move.TargetWatch;
import dev.rowpost.move.Verified;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.sink.DatabaseCopy;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import dev.rowpost.verify.VerifyOptions;
import dev.rowpost.worker.Assignment;
import java.io.OutputStream;
import java.io.PrintStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Steps a live cut-over's comparison, with writes between its steps. Each race has a table of its own, so one run checks many.
 * A table starts with the rows 1 and 2 on both sides.
 */
class LiveComparisonTest {
    private static final String TABLE = "CREATE TABLE @ (id int PRIMARY KEY, n numeric)";
    private static final String PARTITIONED = TABLE
            + " PARTITION BY LIST (id); CREATE TABLE @_1 PARTITION OF @ FOR VALUES IN (1); CREATE TABLE @_2 PARTITION OF @ DEFAULT";
    private static final String EDIT = "UPDATE @ SET n = 9 WHERE id = 1";
    private static final PrintStream NOWHERE = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
    private static final Terminal SILENT = new Terminal(NOWHERE, NOWHERE, false);
    private static final VerifyOptions OPTIONS =
            new VerifyOptions(Duration.ZERO, 0, task -> Progress.start(SILENT, task));

    @AutoClose
    private final Shop shop = new Shop();

    @AutoClose
    private final TestDatabase target = TestDatabase.empty();

    private final List<String> tables = new ArrayList<>();
    private LiveComparison live;

    @Test
    void comparesOnlyTheWrittenRowsAndFindsEachThatDiffers() throws Exception {
        create(TABLE, "untouched", "written", "rounded", "suppressed", "refused", "discarded", "updated", "inserted");
        create(TABLE, "deleted", "rekeyed", "replica", "by_trigger", "cascaded", "put_back");
        create(PARTITIONED, "partitioned");
        target.run("""
                ALTER TABLE rounded ALTER n TYPE numeric(5, 0);
                ALTER TABLE refused ADD CHECK (n < 5); ALTER TABLE discarded ADD CHECK (n < 5);
                CREATE TABLE parent AS SELECT id FROM cascaded; ALTER TABLE parent ADD PRIMARY KEY (id);
                ALTER TABLE cascaded ADD FOREIGN KEY (id) REFERENCES parent ON DELETE CASCADE;
                CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
                CREATE TRIGGER nothing BEFORE DELETE ON suppressed FOR EACH ROW EXECUTE FUNCTION nothing();
                CREATE FUNCTION edit() RETURNS trigger LANGUAGE plpgsql AS
                    'BEGIN UPDATE public.by_trigger SET n = 9 WHERE id = 1; DELETE FROM public.parent WHERE id = 1; RETURN NULL; END';
                CREATE TRIGGER edit AFTER INSERT ON written FOR EACH ROW EXECUTE FUNCTION edit()""");
        firstPass();

        shop.db.run("""
                INSERT INTO written VALUES (3, 3); UPDATE written SET n = 7 WHERE id = 1; DELETE FROM written WHERE id = 2;
                UPDATE rounded SET n = 1.5 WHERE id = 1; DELETE FROM suppressed WHERE id = 1;
                UPDATE refused SET n = 9 WHERE id = 1; UPDATE discarded SET n = 9 WHERE id = 1""");
        shop.run("run", "--until-idle");
        assertThat(
                        shop.db.number(
                                "SELECT rowpost.discard('q', array_agg(id)) FROM rowpost.events WHERE source = 'public.discarded'"))
                .isOne();
        in(target.session(), EDIT, "updated", "put_back", "partitioned_1");
        target.run(
                "INSERT INTO inserted VALUES (3); DELETE FROM deleted WHERE id = 1; UPDATE rekeyed SET id = 3 WHERE id = 1");
        in(target.superuser().run("SET session_replication_role = replica"), EDIT, "replica");
        // A difference that one round has found must not be forgotten by the next.
        live.round();
        target.run("UPDATE put_back SET n = 1 WHERE id = 1");
        Verified last = live.lastPass(OPTIONS);

        assertThat(last.comparedWhole()).isEmpty();
        assertThat(wrong(last))
                .containsOnlyKeys(without("untouched", "written", "put_back"))
                .containsEntry("rekeyed", 2L)
                .containsEntry("updated", 1L);
    }

    @Test
    void readsATableWithNoKeyAgainOnlyIfTheSumsOfItsRowsDiffer() throws Exception {
        create("CREATE TABLE @ (id int, n numeric)", "untouched", "written", "late", "edited", "doubled", "discarded");
        create(TABLE.replace("KEY", "KEY DEFERRABLE"), "deferred");
        create(PARTITIONED.replace(" PRIMARY KEY", ""), "partitioned");
        target.run("ALTER TABLE discarded ADD CHECK (n < 5)");
        Session late = shop.db.session().run("BEGIN; INSERT INTO late VALUES (3, 3)");
        firstPass();

        in(shop.db.session(), "INSERT INTO @ VALUES (1, 1), (NULL, 1.50); " + EDIT, "written", "partitioned");
        shop.db.run("UPDATE deferred SET id = 3 - id; INSERT INTO discarded VALUES (9, 9)");
        live.round();
        late.run("COMMIT");
        shop.db.run("DELETE FROM written WHERE id = 2");
        shop.run("run", "--until-idle");
        shop.db.run("SELECT rowpost.discard('q', array_agg(id)) FROM rowpost.events WHERE status = 'failed'");
        target.run("UPDATE edited SET n = 3 - n; INSERT INTO doubled VALUES (1, 1)");
        Verified last = live.lastPass(OPTIONS);

        assertThat(wrong(last)).containsOnlyKeys("edited", "doubled", "discarded");
        assertThat(last.comparedWhole()).map(name -> name.table()).containsExactly("edited", "doubled", "discarded");
    }

    @Test
    void comparesAllRowsAfterAChangeOfTheSourceThatMadeNoEvent() throws Exception {
        create(TABLE, "untouched", "disabled", "dropped", "rewritten", "added", "not_always", "swapped");
        create(PARTITIONED, "detached", "attached");
        shop.db.run("SELECT rowpost.capture('q', 'not_always', always => false, replace => true)");
        shop.db.run("SELECT rowpost.alter_queue('q', repair => 'off')");
        target.run("ALTER TABLE added ADD m int");
        firstPass();
        assertThat(live.tablesLeft()).map(name -> name.table()).containsExactly("not_always");

        Session source = shop.db.session();
        in(source, "ALTER TABLE @ DISABLE TRIGGER USER; " + EDIT, "disabled");
        source.lines(
                        "SELECT format('ALTER TABLE disabled ENABLE ALWAYS TRIGGER %I', tgname) FROM pg_trigger WHERE tgrelid = 'disabled'::regclass")
                .forEach(source::run);
        source.lines(
                        "SELECT format('DROP TRIGGER %I ON dropped', tgname) FROM pg_trigger WHERE tgrelid = 'dropped'::regclass AND tgtype & 1 = 1")
                .forEach(source::run);
        in(source, EDIT, "dropped");
        in(shop.db.superuser().run("SET session_replication_role = replica"), EDIT, "not_always");
        source.run("""
                ALTER TABLE rewritten ALTER n TYPE numeric USING n + 1; ALTER TABLE added ADD m int DEFAULT 1;
                ALTER TABLE detached DETACH PARTITION detached_1;
                CREATE TABLE third AS SELECT 3 AS id, 3::numeric AS n; ALTER TABLE third ALTER id SET NOT NULL;
                ALTER TABLE attached ATTACH PARTITION third FOR VALUES IN (3);
                DROP TABLE swapped; CREATE TABLE swapped (id int PRIMARY KEY, n numeric); SELECT rowpost.capture('q', 'swapped')""");
        Verified last = live.lastPass(OPTIONS);

        assertThat(wrong(last)).containsOnlyKeys(without("untouched"));
        assertThat(last.comparedWhole()).map(name -> name.table()).containsExactlyInAnyOrder(without("untouched"));
    }

    @Test
    void comparesAllRowsAfterAChangeOfTheTargetThatFiredNoTrigger() throws Exception {
        create(
                TABLE,
                "untouched",
                "disabled",
                "dropped",
                "rewritten",
                "truncated",
                "swapped",
                "renamed",
                "doubled",
                "labelled");
        create(PARTITIONED, "detached", "attached", "emptied");
        for (TestDatabase side : List.of(shop.db, target)) {
            side.run("CREATE TYPE mood AS ENUM ('ok'); ALTER TABLE labelled ADD mood mood DEFAULT 'ok'");
        }
        target.run("ALTER TABLE doubled DROP CONSTRAINT doubled_pkey");
        firstPass();

        Session copy = target.session();
        String trigger = "SELECT quote_ident(tgname) FROM pg_trigger WHERE tgrelid = ?::regclass";
        String name = copy.text(trigger, "disabled");
        in(
                copy,
                "ALTER TABLE @ DISABLE TRIGGER USER; " + EDIT + "; ALTER TABLE @ ENABLE ALWAYS TRIGGER " + name,
                "disabled");
        in(copy, "DROP TRIGGER " + copy.text(trigger, "dropped") + " ON @; " + EDIT, "dropped");
        copy.run("""
                ALTER TABLE rewritten ALTER n TYPE numeric USING n + 1; TRUNCATE truncated, emptied_1;
                ALTER TABLE swapped RENAME TO old; CREATE TABLE swapped (LIKE old INCLUDING ALL);
                ALTER TABLE renamed RENAME id TO other; DELETE FROM renamed; ALTER TABLE renamed RENAME other TO id;
                INSERT INTO doubled VALUES (1, 1); ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';
                ALTER TABLE detached DETACH PARTITION detached_1;
                CREATE TABLE third PARTITION OF attached FOR VALUES IN (3); INSERT INTO attached VALUES (3)""");
        assertThat(live.hasTargetChanged()).isTrue();
        Verified last = live.lastPass(OPTIONS);

        assertThat(wrong(last)).containsOnlyKeys(without("untouched"));
        assertThat(last.comparedWhole()).map(one -> one.table()).containsExactlyInAnyOrder(without("untouched"));
        assertThat(live.hasTargetChanged()).isFalse();
    }

    @Test
    void findsTheWritesOfTransactionsThatWereOpenAtTheStart() throws Exception {
        create(TABLE, "late_in_source", "early_in_target", "late_in_target");
        target.run("ALTER TABLE late_in_source ADD CHECK (n < 5)");
        Session source = in(shop.db.session().run("BEGIN"), EDIT, "late_in_source");
        Session early = in(target.session().run("BEGIN"), EDIT, "early_in_target");
        Session late = target.session().run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
        open();
        FutureTask<Verified> first = new FutureTask<>(() -> live.firstPass(OPTIONS));
        new Thread(first).start();
        await().until(() -> target.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                > 0);
        early.run("COMMIT");
        assertThat(wrong(first.get())).containsOnlyKeys("early_in_target");

        // A later event is delivered and read before the earlier one commits.
        shop.insert(1, 1).run("run", "--until-idle");
        live.round();
        source.run("COMMIT");
        shop.run("run", "--until-idle");
        shop.db.run("SELECT rowpost.discard('q', array_agg(id)) FROM rowpost.events WHERE status = 'failed'");
        in(late, EDIT + "; COMMIT", "late_in_target");

        assertThat(wrong(live.lastPass(OPTIONS))).containsOnlyKeys(without());
    }

    @Test
    void comparesAllRowsIfTheQueueMayHaveDroppedAnEvent() throws Exception {
        create(TABLE, "lost");
        target.run("ALTER TABLE lost ADD CHECK (n < 5)");
        shop.db.run("SELECT rowpost.alter_queue('q', repair => 'off')");
        firstPass();
        String discard = "SELECT rowpost.discard('q', array_agg(id)) FROM rowpost.events WHERE status = 'failed'";
        for (String loss : List.of(
                "SELECT rowpost.purge('q')",
                "SELECT rowpost.alter_queue('q', keep_processed => '0'); " + discard
                        + "; SELECT rowpost.alter_queue('q', keep_processed => '1 hour')",
                // As the janitor does when history expires.
                discard + "; TRUNCATE rowpost._history_1_1")) {
            in(shop.db.session(), EDIT, "lost");
            shop.run("run", "--until-idle");
            shop.db.run(loss);
            assertThat(wrong(live.lastPass(OPTIONS))).as(loss).containsOnlyKeys("lost");

            shop.db.run("UPDATE lost SET n = id");
            shop.run("run", "--until-idle");
            assertThat(wrong(live.lastPass(OPTIONS))).isEmpty();
        }

        // A segment that history had left before the last round has no event that is still needed.
        shop.db.run(
                "UPDATE rowpost._queue SET history_slot = 2; UPDATE rowpost._segment SET turned_at = now() - interval '1 hour'");
        live.round();
        shop.db.run("TRUNCATE rowpost._history_1_1");
        assertThat(live.lastPass(OPTIONS).comparedWhole()).isEmpty();
    }

    @Test
    void afterAKillTheTriggersLogNothingAndTheNextRunRemovesThem() throws Exception {
        create(TABLE, "edited");
        firstPass();
        assertThat(shop.run("cutover", "q", "--live").complaint(Exit.UNFINISHED))
                .contains("another");
        target.run("SELECT pg_terminate_backend(pid, 10000) FROM pg_locks WHERE locktype = 'advisory' AND granted"
                + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) GROUP BY pid");

        target.run("UPDATE edited SET n = n");
        assertThat(target.number("SELECT count(*) FROM rowpost_target.cutover_log"))
                .isZero();
        assertThatThrownBy(live::hasTargetChanged).isInstanceOf(SQLException.class);

        assertThat(shop.run("cutover", "q", "--json").succeeded().json().get("notes"))
                .isEmpty();
        assertThat(target.number("SELECT count(*) FROM pg_trigger")).isZero();
        assertThat(target.number("SELECT count(*) FROM pg_class WHERE relname = 'cutover_log'"))
                .isZero();
    }

    private void create(String definition, String... names) {
        for (TestDatabase side : List.of(shop.db, target)) {
            in(side.session(), definition + "; INSERT INTO @ VALUES (1, 1), (2, 2)", names);
        }
        in(shop.db.session(), "SELECT rowpost.capture('q', '@')", names);
        tables.addAll(List.of(names));
    }

    /** Runs a statement for each of these tables. */
    private static Session in(Session session, String sql, String... tables) {
        for (String table : tables) {
            session.run(sql.replace("@", table));
        }
        return session;
    }

    private void open() throws SQLException {
        target.run("CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL DEFAULT 'row-data')");
        shop.configure("queues: {q: {sink: {type: postgres, url: '" + target.url() + "'}}}");
        Assignment assignment = Assignments.read(Configuration.read(shop.config, Map.of()), List.of("q"))
                .get(0);
        shop.db.closeLater(assignment.sink());
        TargetWatch watch = target.closeLater(TargetWatch.open(url(target).dataSource(), Duration.ofSeconds(30)));
        watch.start();
        Cutover cutover = shop.db.closeLater(
                new Cutover(url(shop.db).dataSource(), "q", (DatabaseCopy) assignment.sink(), List.of(), List.of()));
        live = shop.db.closeLater(new LiveComparison(url(shop.db), assignment, cutover, watch));
    }

    private void firstPass() throws Exception {
        open();
        assertThat(wrong(live.firstPass(OPTIONS))).isEmpty();
    }

    private static PostgresUrl url(TestDatabase database) {
        return PostgresUrl.parse("url", database.url(), Map.of());
    }

    private static Map<String, Long> wrong(Verified verified) {
        return verified.wrongRows().entrySet().stream()
                .filter(table -> table.getValue() > 0)
                .collect(Collectors.toMap(table -> table.getKey().table(), Map.Entry::getValue));
    }

    private String[] without(String... names) {
        return tables.stream().filter(name -> !List.of(names).contains(name)).toArray(String[]::new);
    }
}
