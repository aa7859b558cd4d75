package dev.rowpost.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.TestDatabase;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One visit, since Chromium is slow to start. It leaves target/console*.png to look at. */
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
    private final Metrics metrics = new Metrics(List.of("search"));
    private final MonitorServer server = db.closeLater(new MonitorServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), db.dataSource(), metrics, worker));

    @Test
    void showsTheWorstOfThirtyQueuesFirstAndNamesAsText(@TempDir Path folder) throws Exception {
        db.run("""
                CREATE TABLE "%1$s" (id int PRIMARY KEY, name text);
                SELECT rowpost.create_queue('search'), rowpost.create_queue('webhooks');
                SELECT rowpost.capture('search', '"%1$s"');
                SELECT rowpost.create_queue('partner_' || n, lanes => 1) FROM generate_series(10, 37) n;
                CREATE TABLE films (id int PRIMARY KEY);
                CREATE VIEW film_doc AS SELECT id FROM films;
                SELECT rowpost.capture_view('partner_10', 'film_doc', key => '{id}');
                """.formatted(HTML));
        try (Browser browser = new Browser(folder)) {
            browser.open(server.url());
            eventually(() -> assertThat(browser.texts("#verdict")).containsExactly("Healthy"));
            assertThat(browser.texts(".queue .state")).hasSize(30).containsOnly("Healthy");
            assertThat(browser.texts(".queue .detail")).first().isEqualTo("view public.film_doc");

            worker.breaker = "open";
            db.run("""
                    INSERT INTO "%1$s" SELECT n, 'row-data' FROM generate_series(1, 1234) n;
                    ANALYZE "%1$s";
                    SELECT rowpost.backfill('search');
                    ALTER TABLE "%1$s" DISABLE TRIGGER USER;
                    SELECT rowpost.emit('webhooks', 'paid', n::text, '{}') FROM generate_series(1, 100) n;
                    UPDATE rowpost._pending_2 SET captured_at = now() - interval '40 min';
                    """.formatted(HTML));
            eventually(() -> {
                metrics.of("search").count(100, 0, 0, 0);
                assertThat(browser.texts(".queue .name")).startsWith("webhooks", "search");
                assertThat(browser.texts(".queue:nth-child(2) :is(.state, .pending, .rate)"))
                        .satisfiesExactly(
                                state -> assertThat(state).isEqualTo("Outage"),
                                depth -> assertThat(depth).isEqualTo("1,234"),
                                rate -> assertThat(rate).matches("[1-9][\\d,.]*/s"));
            });
            assertThat(browser.texts(".queue:first-child :is(.state, .age, .catch-up)"))
                    .containsExactly("Behind", "40 min", "not shrinking");
            assertThat(browser.evaluate("document.title").asString()).matches("\\d problems – Rowpost");
            assertThat(browser.evaluate("document.querySelector('#queues').offsetHeight")
                            .intValue())
                    .isLessThan(1200);
            assertThat(browser.evaluate("document.querySelector('.line').getBBox().height")
                            .doubleValue())
                    .isPositive();
            assertThat(browser.texts(".backfill .rows")).containsExactly("0 rows, 0%");
            assertThat(browser.texts(".backfill .source"))
                    .singleElement()
                    .asString()
                    .contains(HTML);
            assertThat(browser.texts(".problem .text")).first().asString().contains(HTML);
            assertThat(browser.texts(".problem .kind")).contains("SQL", "Shell");
            assertThat(browser.texts("main img, main b")).isEmpty();
            assertThat(browser.texts("body").get(0)).doesNotContain("row-data");
            assertThat(browser.evaluate(LOWEST_CONTRAST).doubleValue()).isBetween(4.5, 21.0);
            browser.screenshot(Path.of("target/console.png"));

            browser.resize(840, 900);
            assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
                            .asBoolean())
                    .isTrue();
            browser.screenshot(Path.of("target/console-narrow.png"));

            browser.evaluate("document.addEventListener('copy', () => (window.copied = String(getSelection())))");
            browser.click(".problem button");
            String copied = browser.evaluate("window.copied").asString();
            assertThat(copied).contains(HTML).isIn(db.lines("SELECT fix FROM rowpost.problems"));
            assertThat(browser.evaluate("document.activeElement.ariaLabel").asString())
                    .startsWith("Copy the SQL for search");

            db.run("SELECT rowpost._note_outage('partner_11', 'HTTP 503')");
            eventually(() ->
                    assertThat(browser.texts(".problem .queue-name")).first().isEqualTo("partner_11"));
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

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
    }
}
