package dev.rowpost.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.queue.CutClaim;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.testing.TestServer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** {@code status}, {@code requeue} and {@code backfill}. */
class OperatorCommandsTest {
    @AutoClose
    private final Shop shop = new Shop();

    @Test
    void statusShowsTheViewsToAMonitor() {
        String monitor = TestServer.get().createRole("monitor");
        shop.insert(1, 1200).db.run("SELECT rowpost.grant_access(?, 'monitor')", monitor);
        shop.db.run("SELECT rowpost.create_queue('idle'), rowpost.pause('idle'), rowpost.backfill('q')");

        String text =
                Cli.run("status", "--url", shop.db.url(monitor)).succeeded().out();
        JsonNode json = shop.run("status", "--json").succeeded().json();

        assertThat(text)
                .containsPattern("idle +paused +0 +- ")
                .containsPattern("q +active +1,200 +\\d")
                .containsPattern("q +public.products +running +0");
        assertThat(json.at("/queues/0/oldest_pending_seconds").isNull()).isTrue();
        assertThat(json.at("/queues/1/pending").intValue()).isEqualTo(1200);
        assertThat(json.at("/queues/1/bytes").longValue()).isPositive();
        assertThat(json.at("/backfills/0/source").asString()).isEqualTo("public.products");
    }

    @Test
    void statusShowsTheProgressOfALargeTransaction() {
        shop.insert(1, 2000).db.run("SELECT rowpost._plan_cuts('q', 100)");
        try (CutClaim claim = QueueStore.open(shop.db.dataSource(), "q").beginCutClaim(Duration.ofMinutes(1))) {
            claim.renew(Duration.ofMinutes(1), 850);

            assertThat(shop.run("status").succeeded().out().lines())
                    .contains("Transaction in q: 850 of 2,000 events written; the copy shows them together");
            assertThat(shop.run("status", "--json")
                            .json()
                            .at("/queues/0/applied")
                            .intValue())
                    .isEqualTo(850);
        }
    }

    @Test
    void statusShowsOpenAndRecentRepairs() {
        shop.db.run("""
                CREATE TABLE orders (id int PRIMARY KEY);
                CREATE TABLE stock (id int PRIMARY KEY);
                CREATE TABLE users (id int PRIMARY KEY);
                SELECT rowpost.capture_schema('q', 'public');
                INSERT INTO rowpost._repair (queue_id, capture_id, kind, suspicions, paced, scope, phase, cause, state, rows_estimated, rows_read, rows_repaired,
                    rows_extra, last_error, started_at, finished_at)
                SELECT c.queue_id, c.id, 'repair', '{}', false, 'extra_rows', phase, cause, state, 4000, 2000, 1500, 900, error, now() - age,
                    CASE state WHEN 'done' THEN now() - age END
                FROM (VALUES ('products', 'compare', 'an earlier cause', 'done', NULL, interval '2 h'),
                    ('products', 'compare', 'a new column', 'running', 'the target is full', '1 min'),
                    ('orders', 'delete', 'a swap', 'waiting', NULL, '3 days'),
                    ('stock', 'compare', 'a new type', 'done', NULL, '1 h'),
                    ('users', 'compare', 'an old cause', 'done', NULL, '2 days')) r (name, phase, cause, state, error, age)
                JOIN rowpost._capture c ON c.table_name = r.name""");

        String text = shop.run("status").succeeded().out();
        JsonNode repairs = shop.run("status", "--json").succeeded().json().get("repairs");

        assertThat(text)
                .containsPattern("public.products +q +running +50% +1,500 +a new column")
                .containsPattern("public.stock +q +done +100% +1,500 +a new type")
                .containsPattern("public.orders +q +waiting")
                .contains("public.orders in q: an operator must confirm its deletes")
                .contains("public.products in q: the target is full")
                .doesNotContain("an earlier cause", "an old cause");
        assertThat(repairs.findValuesAsString("cause"))
                .containsExactly("a swap", "an old cause", "an earlier cause", "a new type", "a new column");
        assertThat(repairs.at("/0/finished_at").isNull()).isTrue();
        assertThat(Instant.parse(repairs.at("/1/finished_at").asString())).isInThePast();
        assertThat(repairs.at("/4/share_done").doubleValue()).isEqualTo(0.5);
    }

    @Test
    void aTablesNameCannotSteerTheTerminal() {
        String table = "\"価格\u001b[2J\nfake\"";
        shop.db.run("CREATE TABLE " + table + " (id int PRIMARY KEY)");
        shop.db.run("SELECT rowpost.capture('q', ?::regclass)", table);

        shop.run("backfill", "q", table, "--no-wait").succeeded();

        assertThat(shop.run("status").succeeded().out()).contains("価格\\u001b[2J\\nfake");
        assertThat(shop.run("status", "--json").json().at("/backfills/0/source").asString())
                .contains("価格\u001b[2J\nfake");
    }

    @Test
    void watchOutlivesItsConnection() {
        Cli watch = shop.start("status", "--watch", "--json");
        await().until(() -> watch.out().contains("\"pending\":0"));

        shop.db.run("""
                SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
                WHERE datname = current_database() AND application_name = 'rowpost'""");
        shop.insert(1, 7);

        await().until(() -> watch.out().contains("\"pending\":7"));
        assertThat(watch.err()).contains("No connection");
        assertThat(watch.stop()).isZero();
    }

    @Test
    void watchStopsWhileItsQueryIsBlocked() {
        shop.db.session().run("BEGIN; LOCK rowpost._installation");
        Cli watch = shop.start("status", "--watch");
        String blocked =
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        await().until(() -> shop.db.number(blocked) == 1);

        assertThat(watch.stop()).isZero();

        assertThat(shop.db.number(blocked)).isOne();
    }

    @Test
    void requeueOfAProcessedEventPointsToReplay() {
        shop.insert(1, 1).run("run", "--until-idle").succeeded();

        assertThat(shop.run("requeue", "q", "1", "99").succeeded().err())
                .contains("event 1 is processed", "rowpost.replay('q', ids => '{1}')", "event 99 is not in queue 'q'");
    }

    @Test
    void statusSaysOutageAndWhy() {
        shop.db.run("SELECT rowpost._note_outage('q', 'the receiver answered HTTP 503', NULL)");

        assertThat(shop.run("status").succeeded().out())
                .containsPattern("q +outage")
                .contains("Outage in q: the receiver answered HTTP 503");
    }

    @Test
    void statusShowsViewsReplaysAndRoutes() throws IOException {
        Receiver receiver = shop.db.closeLater(new Receiver());
        receiver.answer(body -> body.contains("\"key\":{\"id\":1}") ? 204 : 503);
        shop.configure("queues: {q: {transform: {route: '.key.id == 1 | tostring'}, sink: %s}}"
                .formatted(receiver.sink().replace("/',", "/{route}',")));
        shop.insert(1, 3).run("run", "--until-idle").succeeded();
        shop.db.run("""
                SELECT rowpost.replay('q', ids => ARRAY(SELECT id FROM rowpost.events WHERE status = 'processed'));
                CREATE VIEW names AS SELECT id, name FROM products;
                SELECT rowpost.create_queue('search');
                SELECT rowpost.capture_view('search', 'names', key => '{id}');
                INSERT INTO products VALUES (4)""");

        assertThat(shop.run("status").succeeded().out().lines())
                .contains(
                        "Route down in q: 2 keys waiting",
                        "Replay in q: running",
                        "Views in search: public.names; 1 to build");
        assertThat(shop.run("status", "--json")
                        .json()
                        .at("/queues/0/awaiting_route")
                        .intValue())
                .isEqualTo(2);
        assertThat(shop.run("doctor").out())
                .contains("2 keys wait for a route that is down, the oldest with HTTP 503.");
    }

    @Test
    void commandsKnowRoutesAndEndpoints() throws IOException {
        Receiver receiver = shop.db.closeLater(new Receiver());
        receiver.answer(body -> body.contains("\"key\":{\"id\":1}") ? 204 : 410);
        shop.configure(
                "queues: {q: {transform: {route: .key.id}, sink: {type: webhook, endpoints: true, allow_addresses: [127.0.0.0/8]}}}");
        String server = receiver.sink().replaceFirst(".*'(http:.*)/'.*", "$1");
        shop.db.run("SELECT rowpost.set_endpoint('q', route, ?) FROM unnest('{1,2}'::text[]) route", server + "/hush");
        shop.insert(1, 3).run("run", "--until-idle");

        assertThat(shop.run("status").out().lines()).contains("Endpoints in q: 0 failing, 1 disabled");
        assertThat(shop.run("preview", "q").out())
                .containsSubsequence(
                        "would be sent",
                        "to: " + server + "/…",
                        "its endpoint is disabled",
                        "would be skipped",
                        "route: 3")
                .doesNotContain("hush");
        assertThat(shop.run("replay", "q", "--since", "1h", "--route", "3", "--dry-run")
                        .out())
                .contains("Would replay 1 event ");
        assertThat(shop.run("requeue", "q", "--route", "1").out()).contains("Requeued 0 events");
        assertThat(shop.run("requeue", "q", "--route", "2").out()).contains("Requeued 1 event ");
    }

    @Test
    void requeueTakesIdsOrAll() throws IOException {
        Receiver receiver = shop.webhook();
        receiver.answer(body -> 400);
        shop.insert(1, 3).db.run("UPDATE products SET name = 'new' WHERE id = 1");
        shop.run("run", "--until-idle").succeeded();
        String first = shop.db.text("SELECT id FROM rowpost.events WHERE op = 'c' AND key->>'id' = '1'");

        assertThat(shop.run("requeue", "q", first).succeeded().out().strip()).isEqualTo("Requeued 2 events in q.");
        assertThat(shop.statuses()).containsExactly("failed|2", "pending|2");
        assertThat(shop.run("requeue", "q", "--json").succeeded().out().strip())
                .isEqualTo("{\"queue\":\"q\",\"requeued\":2}");
        assertThat(shop.statuses()).containsExactly("pending|4");
    }

    @Test
    void backfillWaitsForTheWorker() {
        shop.insert(1, 2500).db.run("SELECT rowpost.purge('q')");
        Cli backfill = shop.start("backfill", "q", "products");
        await().until(() -> backfill.err().contains("Backfill: 0 rows"));

        shop.start("run");

        assertThat(backfill.succeeded().out()).containsPattern("public.products +done +2,500");
        assertThat(backfill.err()).contains("Backfill: 2,500 rows");
        assertThat(shop.events).content().hasLineCount(2500);
    }

    @Test
    void aCancelledBackfillIsUnfinished() {
        Cli backfill = shop.insert(1, 1).start("backfill", "q", "--json");

        await().until(() -> shop.db.number("SELECT count(*) FROM rowpost.backfills") == 1);
        shop.db.run("SELECT rowpost.cancel_backfill(id) FROM rowpost.backfills");

        assertThat(backfill.exited(Exit.UNFINISHED)
                        .json()
                        .at("/backfills/0/state")
                        .asString())
                .isEqualTo("cancelled");
    }

    @Test
    void aWrongNameOrRoleIsAMistake() {
        String monitor = TestServer.get().createRole("monitor");
        shop.db.run("SELECT rowpost.grant_access(?, 'monitor'), rowpost.create_queue('bare')", monitor);
        shop.db.run("CREATE TABLE uncaptured (id int PRIMARY KEY)");

        assertThat(shop.run("requeue", "it's").complaint(Exit.MISTAKE)).containsPattern("it'+s");
        assertThat(shop.run("backfill", "qq").complaint(Exit.MISTAKE)).contains("qq");
        assertThat(shop.run("backfill", "bare").complaint(Exit.MISTAKE)).contains("capture");
        assertThat(shop.run("backfill", "q", "prodcuts").complaint(Exit.MISTAKE))
                .contains("prodcuts");
        assertThat(shop.run("backfill", "q", "uncaptured").complaint(Exit.MISTAKE))
                .contains("uncaptured");
        assertThat(shop.run("requeue", "q", "--url", shop.db.url(monitor)).complaint(Exit.MISTAKE))
                .contains("permission denied", "grant_access");
    }
}
