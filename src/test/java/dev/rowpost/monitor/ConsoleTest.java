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

/** One visit, since Chromium is slow to start. It leaves target/console.png to look at. */
class ConsoleTest {
    private static final String HTML = "<img src=x onerror=alert(1)><b>価格</b>";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated();

    private final SettableWorker worker = new SettableWorker();
    private final Metrics metrics = new Metrics(List.of("search"));
    private final MonitorServer server = db.closeLater(new MonitorServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), db.dataSource(), metrics, worker));

    @Test
    void followsTheQueuesAndShowsNamesAsText(@TempDir Path folder) throws Exception {
        db.run("""
                CREATE TABLE "%1$s" (id int PRIMARY KEY, name text);
                SELECT rowpost.create_queue('search'), rowpost.create_queue('webhooks');
                SELECT rowpost.capture('search', '"%1$s"');
                """.formatted(HTML));
        try (Browser browser = new Browser(folder)) {
            browser.open(server.url());
            eventually(() -> assertThat(browser.texts("#verdict")).containsExactly("Healthy"));
            assertThat(browser.texts(".queue h3")).containsExactly("search", "webhooks");
            assertThat(browser.texts(".breaker")).containsExactly("Breaker closed", "Not run by this worker");

            worker.breaker = "open";
            db.run("""
                    INSERT INTO "%1$s" SELECT n, 'row-data' FROM generate_series(1, 1234) n;
                    ANALYZE "%1$s";
                    SELECT rowpost.backfill('search');
                    ALTER TABLE "%1$s" DISABLE TRIGGER USER;
                    """.formatted(HTML));
            eventually(() -> {
                metrics.of("search").count(100, 0, 0, 0);
                assertThat(browser.texts(".queue:first-child .value"))
                        .satisfiesExactly(
                                depth -> assertThat(depth).isEqualTo("1,234"),
                                age -> assertThat(age).matches("[1-9][\\d.]* s"),
                                rate -> assertThat(rate).matches("[1-9][\\d,.]*/s"));
            });
            assertThat(browser.texts(".breaker")).first().isEqualTo("Breaker open");
            assertThat(browser.evaluate("document.querySelector('.line').getBBox().height")
                            .doubleValue())
                    .isPositive();
            assertThat(browser.texts(".backfill .rows")).containsExactly("0 of about 1,234 rows");
            assertThat(browser.texts(".backfill .source"))
                    .singleElement()
                    .asString()
                    .contains(HTML);
            assertThat(browser.texts(".problem .text")).first().asString().contains(HTML);
            assertThat(browser.texts("main img, main b")).isEmpty();
            assertThat(browser.texts("body").get(0)).doesNotContain("row-data");
            browser.screenshot(Path.of("target/console.png"));

            browser.evaluate("document.addEventListener('copy', () => (window.copied = String(getSelection())))");
            browser.click(".problem button");
            assertThat(browser.evaluate("window.copied").asString())
                    .contains(HTML)
                    .isIn(db.lines("SELECT fix FROM rowpost.problems"));

            assertThat(browser.evaluate("performance.getEntriesByType('resource')")
                            .findValuesAsString("name"))
                    .isNotEmpty()
                    .allMatch(url -> url.startsWith(server.url()));
            assertThat(browser.complaints()).isEmpty();

            server.close();
            eventually(() -> assertThat(browser.texts("#verdict")).containsExactly("No worker"));
        }
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
    }
}
