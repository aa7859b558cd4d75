package dev.rowpost.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.Receiver;
import dev.rowpost.testing.MemorySink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.worker.SteppedWorker;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One visit, since Chromium is slow to start. It leaves target/console*.png to look at, of which one is the README's. */
class ConsoleTest {
    private static final String HTML = "<img src=x onerror=alert(1)><b>価格</b>";

    private static final String LONG_NAME = "orders_to_the_data_warehouse_for_finance_reporting_";

    /** The names, states and backlogs that are hidden, cut off or beyond the side of the screen. */
    private static final String UNREADABLE = """
            [...document.querySelectorAll('.queue :is(.name, .state, .pending), [open] .step:not([hidden]) button')]
              .filter((e) => !e.offsetParent || e.scrollWidth > e.clientWidth || e.getBoundingClientRect().right > innerWidth).length
              + Math.max(0, document.documentElement.scrollWidth - innerWidth)""";

    /** The lowest contrast between any text and what is behind it, by WCAG's formula. */
    private static final String LOWEST_CONTRAST = """
            (() => {
              const pen = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
              const pixel = (color) => (pen.clearRect(0, 0, 1, 1), pen.fillStyle = color, pen.fillRect(0, 0, 1, 1), pen.getImageData(0, 0, 1, 1).data);
              const light = (rgb) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) =>
                sum + weight * (rgb[i] <= 10 ? rgb[i] / 3294.6 : ((rgb[i] / 255 + 0.055) / 1.055) ** 2.4), 0.05);
              const behind = (e) => (pixel(getComputedStyle(e).backgroundColor)[3] ? getComputedStyle(e).backgroundColor : behind(e.parentElement));
              return Math.min(...[...document.body.querySelectorAll('*')].filter((e) => !e.children.length && e.innerText?.trim() && e.offsetParent).map((e) => {
                const ratio = light(pixel(getComputedStyle(e).color)) / light(pixel(behind(e)));
                return Math.max(ratio, 1 / ratio);
              }));
            })()""";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    private final SettableWorker worker = new SettableWorker();
    private final Metrics metrics = new Metrics(List.of("search", "partner", "audit"));
    private final MonitorServer server = db.closeLater(new MonitorServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), db.dataSource(), metrics, worker));

    @Test
    void showsTheWorstOfThirtyQueuesFirstAndNamesAsText(@TempDir Path folder) throws Exception {
        db.run("""
                SELECT rowpost.create_queue(name) FROM unnest('{replica,accounts,api,search,billing,partner,audit}'::text[]) name;
                SELECT rowpost.create_queue('tenant_' || n, lanes => 1) FROM generate_series(10, 27) n;
                SELECT rowpost.create_queue('%s' || region, lanes => 1) FROM unnest('{eu_1,eu_2,us_1}'::text[]) region;
                SELECT rowpost.create_queue('mail'), rowpost.create_queue('customers');
                CREATE TABLE orders (id int PRIMARY KEY, state text);
                SELECT rowpost.capture(name, 'orders') FROM unnest('{replica,billing,partner,audit}'::text[]) name;
                CREATE TABLE products (id int PRIMARY KEY);
                CREATE VIEW product_doc AS SELECT id FROM products;
                SELECT rowpost.capture_view('search', 'product_doc', key => '{id}')""".formatted(LONG_NAME));

        try (Browser browser = new Browser(folder)) {
            browser.open(server.url());
            eventually(() -> assertThat(browser.texts("#verdict")).containsExactly("Healthy"));
            assertThat(browser.texts(".queue .state")).hasSize(30).containsOnly("Healthy");

            assertTheHeaderFollowsTheRows(browser);
            assertEstimatesAreTrueOrAbsent(browser);

            causeEverydayTrouble();
            eventually(() -> {
                metrics.of("search").count(100, 0, 0, 0);
                assertThat(browser.texts(".queue:first-child :is(.name, .state, .pending, .age, .catch-up)"))
                        .satisfiesExactly(
                                name -> assertThat(name).isEqualTo("replica"),
                                state -> assertThat(state).isEqualTo("Behind"),
                                pending -> assertThat(pending).isEqualTo("1,234"),
                                age -> assertThat(age).matches("4\\d min"),
                                catchUp -> assertThat(catchUp).isIn("–", "not shrinking"));
                assertThat(cells(browser, "search", ".rate").get(0)).matches("[1-9][\\d,.]*/s");
                assertThat(cells(browser, "search", ".detail, .state"))
                        .containsExactly("view public.product_doc", "Backfilling");
                assertThat(cells(browser, "partner", ".detail, .state"))
                        .containsExactly("12 waiting for a route", "Route down");
                assertThat(cells(browser, "audit", ".detail")).containsExactly("replay running");
                assertThat(cells(browser, "billing", ".state, .failed")).containsExactly("Failures", "3");
                assertThat(cells(browser, "mail", ".leased, .scheduled")).containsExactly("8", "250");
                assertThat(browser.texts("#totals").get(0)).contains("3\u00a0failed", "250\u00a0scheduled");
                assertThat(cells(browser, "customers", ".detail")).containsExactly("40 endpoints");
                assertThat(browser.texts(".backfill :is(.rows, .state)"))
                        .containsSequence("9 rows, 3 waiting", "waiting");
                assertThat(browser.texts(".problem .text"))
                        .anyMatch(text -> text.startsWith("3 events of public.orders have failed with HTTP 422"))
                        .anyMatch(text -> text.contains("is not moving"));
            });
            browser.resize(1280, 968);
            browser.screenshot(Path.of("target/console.png"));
            assertThat(browser.evaluate("document.title").asString()).matches("\\d problems – Rowpost");
            assertThat(browser.evaluate("document.querySelector('#queues').offsetHeight")
                            .intValue())
                    .isLessThan(1300);
            assertThat(browser.evaluate("document.querySelector('.line').getBBox().height")
                            .doubleValue())
                    .isPositive();

            worker.breaker = "open";
            db.run("""
                    CREATE TABLE "%1$s" (id int PRIMARY KEY, name text);
                    SELECT rowpost.capture('api', '"%1$s"');
                    INSERT INTO "%1$s" VALUES (1, 'row-data');
                    ANALYZE "%1$s";
                    SELECT rowpost.backfill('api');
                    ALTER TABLE "%1$s" DISABLE TRIGGER USER;
                    INSERT INTO rowpost._repair (queue_id, capture_id, kind, suspicions, paced, scope, phase, cause, state, rows_extra, last_error)
                    SELECT queue_id, id, 'repair', '{}', false, 'extra_rows', 'delete', table_name, 'waiting', 1200, 'row-data'
                    FROM rowpost._capture WHERE table_name = '%1$s';
                    SELECT rowpost.set_endpoint('audit', route, 'http://127.0.0.1/') FROM unnest('{a,b,c}'::text[]) route;
                    SELECT rowpost.disable_endpoint('audit', 'c');
                    INSERT INTO rowpost._endpoint_health (endpoint_id, revision, failing_since) SELECT id, revision, now() FROM rowpost._endpoint WHERE route IN ('a', 'b');
                    INSERT INTO products VALUES (1), (2)""".formatted(HTML));
            eventually(() -> {
                assertThat(cells(browser, "search", ".detail, .state"))
                        .containsExactly("view public.product_doc · 2 to build", "Outage");
                assertThat(cells(browser, "audit", ".detail"))
                        .containsExactly("replay running · 3 endpoints, 2 failing, 1 disabled");
                assertThat(browser.texts(".problem .text")).anyMatch(text -> text.contains(HTML));
                assertThat(browser.texts(".backfill .source")).anyMatch(text -> text.contains(HTML));
                assertThat(new Endpoint(server.url().replaceFirst("/$", "")).metrics())
                        .containsEntry("rowpost_queue_views{queue=search}", 1.0)
                        .containsEntry("rowpost_queue_unbuilt{queue=search}", 2.0)
                        .containsEntry("rowpost_queue_replaying{queue=search}", 0.0)
                        .containsEntry("rowpost_queue_replaying{queue=audit}", 1.0)
                        .containsEntry("rowpost_queue_endpoints_failing{queue=audit}", 2.0)
                        .containsEntry("rowpost_queue_awaiting_route{queue=partner}", 12.0);
            });
            assertThat(browser.texts(".backfill .rows")).contains("0 rows, 0%");
            assertThat(browser.texts(".repair :is(.cause, .rows, .state)"))
                    .containsExactly(HTML, "confirm its deletes", "waiting");
            assertThat(browser.evaluate("fetch('console.json').then((response) => response.text())")
                            .asString())
                    .contains("rows_repaired")
                    .doesNotContain("row-data");
            assertThat(browser.texts(".problem .kind")).contains("SQL", "Shell");
            assertThat(browser.texts("main img, main b")).isEmpty();
            assertThat(browser.texts("body").get(0)).doesNotContain("row-data");
            assertThat(browser.evaluate(LOWEST_CONTRAST).doubleValue()).isBetween(4.5, 21.0);

            for (int width : List.of(360, 840, 980, 1230)) {
                browser.resize(width, 900);
                assertThat(browser.evaluate(UNREADABLE).intValue())
                        .as("at %s pixels", width)
                        .isZero();
                browser.resize(
                        width, browser.evaluate("document.body.offsetHeight").intValue());
                browser.screenshot(Path.of("target/console-" + width + ".png"));
            }

            browser.evaluate("document.addEventListener('copy', () => (window.copied = String(getSelection())))");
            assertAFailureIsEndedFromThePage(browser);
            String copied = copy(browser, ".problem[data-key*='rowpost.capture(']", ".fix");
            assertThat(copied).contains(HTML).isIn(db.lines("SELECT fix FROM rowpost.problems"));
            assertThat(browser.evaluate("document.activeElement.ariaLabel").asString())
                    .startsWith("Copy \"SQL\" for api");

            db.run("SELECT rowpost._note_outage('accounts', 'HTTP 503', NULL)");
            eventually(() ->
                    assertThat(browser.texts(".problem .queue-name")).first().isEqualTo("accounts"));
            assertThat(browser.evaluate("document.activeElement.previousElementSibling.textContent")
                            .asString())
                    .as("the focused button's fix, after another problem has come before it")
                    .isEqualTo(copied);

            assertThat(browser.evaluate("performance.getEntriesByType('resource')")
                            .findValuesAsString("name"))
                    .isNotEmpty()
                    .allMatch(url -> url.startsWith(server.url()));
            assertThat(browser.complaints()).isEmpty();

            assertADrainHasAnEstimateUnlessItsSinkIsDown(browser);

            browser.evaluate("(window.fetch = async () => new Response('<html>Bad Gateway', { status: 502 }), null)");
            eventually(() -> assertThat(browser.texts("#banner").get(0)).contains("HTTP 502", "old"));
            assertThat(browser.texts("#verdict")).containsExactly("No worker");
        }
    }

    /** The breaker is open, and the reading has no problem yet. */
    private void assertTheHeaderFollowsTheRows(Browser browser) {
        worker.breaker = "open";
        eventually(() -> assertThat(browser.texts("#verdict.error, .queue .state.error"))
                .containsExactly("3 outages", "Outage", "Outage", "Outage"));
        worker.breaker = "closed";
    }

    private static void assertEstimatesAreTrueOrAbsent(Browser browser) throws Exception {
        assertThat(estimate(browser, "0 0 0 0 9000 8000 7000"))
                .as("a drain after a quiet time")
                .isEqualTo("35");
        assertThat(estimate(browser, "0 0 0 0 9000 8000"))
                .as("too early to say")
                .isEqualTo("null");
        assertThat(estimate(browser, "9000 5000 1000 1000"))
                .as("a drain that has stopped")
                .isEqualTo("null");
        assertThat(estimate(browser, "9000/9000 8000/9000 7000/9000"))
                .as("events that only start to retry")
                .isEqualTo("null");
        assertThat(estimate(browser, "9000" + " 1000".repeat(13)))
                .as("a minute with no progress")
                .isEqualTo("Infinity");
    }

    /** Each poll gets a reading that is ten seconds newer, and has 1,000 events less. */
    private static void assertADrainHasAnEstimateUnlessItsSinkIsDown(Browser browser) throws Exception {
        browser.evaluate("""
                fetch('console.json').then((response) => response.json()).then((data) => {
                  let polls = 0;
                  const queue = (name, outage) => ({ ...data.queues.at(-1), queue: name, outage, oldest_pending_seconds: 60, pending: 1e5 - 1000 * polls });
                  window.fetch = async () => Response.json({ ...data, age_seconds: 1000 - 10 * ++polls, queues: [queue('up', null), queue('down', 'HTTP 503')] });
                })""");
        eventually(() -> assertThat(cells(browser, "up", ".catch-up"))
                .singleElement()
                .asString()
                .endsWith(" min"));
        assertThat(cells(browser, "down", ".catch-up")).containsExactly("–");
    }

    /** Takes a backlog for every 5 seconds, as pending or as pending/undelivered. */
    private static String estimate(Browser browser, String backlogs) throws Exception {
        return browser.evaluate("""
                import(new URL('trend.js', location)).then((trend) => String(trend.secondsToCatchUp(arguments[0].split(' ')
                  .map((text) => text.split('/').map(Number))
                  .map(([pending, undelivered = pending], i) => ({ readAt: 5000 * i, pending, undelivered })))))""", backlogs).asString();
    }

    private void assertAFailureIsEndedFromThePage(Browser browser) throws Exception {
        String failure = ".problem[data-key^='[\"billing\"']";
        assertThat(copy(browser, failure, ".next-step")).startsWith("SELECT rowpost.requeue('billing'");

        assertThat(db.number(copy(browser, failure, ".alternative"))).isEqualTo(3);
        eventually(() -> assertThat(cells(browser, "billing", ".state")).containsExactly("Healthy"));
    }

    private static String copy(Browser browser, String problem, String step) throws Exception {
        if (browser.texts(problem + "[open]").isEmpty()) {
            browser.click(problem + " .more");
        }
        browser.click(problem + " " + step + " button");
        return browser.evaluate("window.copied").asString();
    }

    /** A queue that is far behind, failed events, a route that is down, a replay, backfills, timers, leases and endpoints. */
    private void causeEverydayTrouble() {
        db.run(
                "INSERT INTO orders SELECT n, CASE WHEN n <= 3 THEN 'row-data' ELSE 'paid' END FROM generate_series(1, 1234) n");
        MemorySink billing = MemorySink.stream().answering(event -> {
            if (event.json().contains("row-data")) {
                throw new FailureException(
                        Failure.of(Failure.Kind.REJECTED, "HTTP 422").withMessage("HTTP 422: row-data"));
            }
            return Outcome.DELIVERED;
        });
        Workers.open(db, "billing", billing).drain();
        Workers.open(db, "audit", MemorySink.stream()).drain();

        Receiver receiver = db.closeLater(Receiver.start());
        receiver.answer(request -> Receiver.Reply.of(503, "row-data"));
        Sink webhook = Workers.sink(Map.of("type", "webhook", "url", receiver.url() + "/{route}"));
        SteppedWorker partner = Workers.open(
                db, "partner", webhook, Map.of("transform", Map.of("when", ".key.id <= 12", "route", "7")));
        // A slow request's answer is marked by a later pass.
        eventually(() -> {
            partner.pass();
            assertThat(db.number("SELECT awaiting_route FROM rowpost.queues WHERE queue = 'partner'"))
                    .isEqualTo(12);
        });

        db.run("""
                SELECT rowpost.replay('audit', since => now() - interval '1 hour');
                SELECT rowpost.backfill('search');
                UPDATE rowpost._pending_1 SET captured_at = now() - interval '40 min';
                SELECT rowpost.emit('mail', 'reminder', n::text, '{}', now() + interval '1 day') FROM generate_series(1, 250) n;
                SELECT rowpost.emit('mail', 'receipt', 'r' || n, '{}') FROM generate_series(1, 8) n;
                SELECT rowpost.receive('mail', lease => '10 min');
                SELECT rowpost._tidy('mail', false);
                SELECT rowpost.set_endpoint('customers', n::text, 'http://127.0.0.1/') FROM generate_series(1, 40) n;
                CREATE TABLE invoices (id int PRIMARY KEY, state text);
                INSERT INTO invoices SELECT n, CASE n %% 3 WHEN 0 THEN 'late' END FROM generate_series(1, 9) n;
                SELECT rowpost.capture('%1$seu_2', 'invoices');
                SELECT rowpost.backfill('%1$seu_2')""".formatted(LONG_NAME));
        MemorySink warehouse = MemorySink.stream().answering(event -> {
            if (event.json().contains("late")) {
                throw new FailureException(
                        Failure.of(Failure.Kind.RETRY, "HTTP 500").withAdvice("Look in the receiver's log"));
            }
            return Outcome.DELIVERED;
        });
        Workers.open(
                        db,
                        LONG_NAME + "eu_2",
                        warehouse,
                        Map.of("retry", Map.of("initial_delay", "1h", "max_delay", "1h")))
                .drain();
    }

    private static List<String> cells(Browser browser, String queue, String selectors) throws Exception {
        return browser.texts(".queue[data-key='\"%s\"'] :is(%s)".formatted(queue, selectors));
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
    }
}
