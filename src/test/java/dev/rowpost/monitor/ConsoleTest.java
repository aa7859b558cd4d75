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
                SELECT rowpost.create_queue('tenant_' || n, lanes => 1) FROM generate_series(10, 32) n;
                CREATE TABLE orders (id int PRIMARY KEY, state text);
                SELECT rowpost.capture(name, 'orders') FROM unnest('{replica,billing,partner,audit}'::text[]) name;
                CREATE TABLE products (id int PRIMARY KEY);
                CREATE VIEW product_doc AS SELECT id FROM products;
                SELECT rowpost.capture_view('search', 'product_doc', key => '{id}')""");

        try (Browser browser = new Browser(folder)) {
            browser.open(server.url());
            eventually(() -> assertThat(browser.texts("#verdict")).containsExactly("Healthy"));
            assertThat(browser.texts(".queue .state")).hasSize(30).containsOnly("Healthy");

            causeEverydayTrouble();
            eventually(() -> {
                metrics.of("search").count(100, 0, 0, 0);
                assertThat(browser.texts(".queue:first-child :is(.name, .state, .pending, .age, .catch-up)"))
                        .satisfiesExactly(
                                name -> assertThat(name).isEqualTo("replica"),
                                state -> assertThat(state).isEqualTo("Behind"),
                                pending -> assertThat(pending).isEqualTo("1,234"),
                                age -> assertThat(age).matches("4\\d min"),
                                catchUp -> assertThat(catchUp).isEqualTo("not shrinking"));
                assertThat(cells(browser, "search", ".rate").get(0)).matches("[1-9][\\d,.]*/s");
                assertThat(cells(browser, "search", ".detail, .state"))
                        .containsExactly("view public.product_doc", "Backfilling");
                assertThat(cells(browser, "partner", ".detail, .state"))
                        .containsExactly("12 waiting for a route", "Route down");
                assertThat(cells(browser, "audit", ".detail")).containsExactly("replay running");
                assertThat(cells(browser, "billing", ".state, .failed")).containsExactly("Failures", "3");
                assertThat(browser.texts(".problem .text"))
                        .anyMatch(text -> text.startsWith("3 events of public.orders have failed with HTTP 422"))
                        .anyMatch(text -> text.contains("is not moving"));
            });
            browser.resize(1180, 842);
            browser.screenshot(Path.of("target/console.png"));
            assertThat(browser.evaluate("document.title").asString()).matches("\\d problems – Rowpost");
            assertThat(browser.evaluate("document.querySelector('#queues').offsetHeight")
                            .intValue())
                    .isLessThan(1200);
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
                    INSERT INTO rowpost._endpoint_health (endpoint_id, revision, failing_since) SELECT id, revision, now() FROM rowpost._endpoint;
                    INSERT INTO products VALUES (1), (2)""".formatted(HTML));
            eventually(() -> {
                assertThat(cells(browser, "search", ".detail, .state"))
                        .containsExactly("view public.product_doc · 2 to build", "Outage");
                assertThat(cells(browser, "audit", ".detail"))
                        .containsExactly("replay running · 2 endpoints failing · 1 endpoint disabled");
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

            browser.resize(840, 900);
            assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
                            .asBoolean())
                    .isTrue();
            browser.screenshot(Path.of("target/console-narrow.png"));

            browser.evaluate("document.addEventListener('copy', () => (window.copied = String(getSelection())))");
            browser.click(".problem[data-key*='rowpost.capture('] button");
            String copied = browser.evaluate("window.copied").asString();
            assertThat(copied).contains(HTML).isIn(db.lines("SELECT fix FROM rowpost.problems"));
            assertThat(browser.evaluate("document.activeElement.ariaLabel").asString())
                    .startsWith("Copy the SQL for api");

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

            browser.evaluate("(window.fetch = async () => new Response('<html>Bad Gateway', { status: 502 }), null)");
            eventually(() -> assertThat(browser.texts("#banner").get(0)).contains("HTTP 502", "old"));
            assertThat(browser.texts("#verdict")).containsExactly("No worker");
        }
    }

    /** A queue that is far behind, failed events, a route that is down, a replay and a backfill. */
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
                UPDATE rowpost._pending_1 SET captured_at = now() - interval '40 min'""");
    }

    private static List<String> cells(Browser browser, String queue, String selectors) throws Exception {
        return browser.texts(".queue[data-key='\"%s\"'] :is(%s)".formatted(queue, selectors));
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
    }
}
