package checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the shop's jar as a process. */
@Timeout(180)
class PackagedShopTest {
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

    private final Database database = Database.empty();
    private final HttpClient http = HttpClient.newHttpClient();
    private int port;
    private Process shop;

    @TempDir
    Path folder;

    @Test
    void itTracesReportsAndBooksEachPaymentOnceThroughAKillAndAStop() throws Exception {
        try {
            start();
            theMailContinuesTheRequestsTrace();
            assertThat(get("health"))
                    .contains("\"rowpost\":{", "\"ledger\":\"closed\"")
                    .doesNotContain("UNKNOWN", "DOWN");
            await().until(() -> get("metrics/rowpost.events?tag=queue:mail&tag=outcome:delivered")
                    .contains("\"value\":1.0"));
            assertThat(get("metrics/rowpost.source.up")).contains("\"value\":1.0");
            database.run("INSERT INTO accounts VALUES ('ann'), ('bob')");

            // Each claim blocks at a payment for bob, with earlier payments written and not committed.
            try (Connection lock = database.hold("SELECT FROM accounts WHERE name = 'bob' FOR UPDATE")) {
                database.run(
                        "INSERT INTO payments SELECT n, CASE WHEN n > 5 THEN 'bob' ELSE 'ann' END, 1 FROM generate_series(1, 200) n");
                database.awaitBlockedSession();
                shop.destroyForcibly().waitFor();
            }
            assertThat(Integer.parseInt(database.text("SELECT count(*) FROM ledger_entry")))
                    .isLessThanOrEqualTo(5);
            start();
            await().until(() -> undelivered() == 0);
            assertBooked(200);

            // A stop waits for the listener that is running.
            try (Connection lock = database.hold("SELECT FROM accounts WHERE name = 'bob' FOR UPDATE")) {
                database.run("INSERT INTO payments VALUES (201, 'bob', 1)");
                database.awaitBlockedSession();
                shop.destroy();
                await().until(() -> get("health").contains("UNKNOWN"));
            }
            shop.waitFor();
            assertThat(undelivered()).isZero();
            assertBooked(201);
        } finally {
            shop.destroyForcibly();
        }
    }

    private void theMailContinuesTheRequestsTrace() throws Exception {
        HttpRequest order = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/orders"))
                .headers("Content-Type", "application/json", "traceparent", "00-" + TRACE + "-00f067aa0ba902b7-01")
                .POST(HttpRequest.BodyPublishers.ofString("{\"id\": 7, \"total\": 12.50}"))
                .build();
        assertThat(http.send(order, HttpResponse.BodyHandlers.discarding()).statusCode())
                .isEqualTo(200);
        await().until(() -> log().contains("Order 7 comes to 12.50"));
        assertThat(log().lines().filter(line -> line.contains("Mail:")))
                .singleElement()
                .asString()
                .contains(TRACE);
        assertThat(database.text("SELECT context->>'traceparent' FROM rowpost.events"))
                .contains(TRACE);
    }

    private void assertBooked(int payments) {
        assertThat(
                        database.text(
                                "SELECT concat_ws(' ', count(*), count(DISTINCT payment_id), (SELECT sum(balance) FROM accounts)) FROM ledger_entry"))
                .isEqualTo(payments + " " + payments + " " + payments);
    }

    private int undelivered() {
        return database.lines("SELECT id FROM rowpost.events WHERE status <> 'processed'")
                .size();
    }

    private void start() throws IOException {
        shop = Jvm.start(
                folder.resolve("log"),
                "-jar",
                "target/shop.jar",
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--spring.datasource.url=" + database.url());
        await().until(() -> !shop.isAlive() || log().contains("Started Shop"));
        assertThat(shop.isAlive()).as(log()).isTrue();
        port = Integer.parseInt(log().replaceFirst("(?s).*Tomcat started on port (\\d+).*", "$1"));
    }

    private String log() throws IOException {
        return Files.readString(folder.resolve("log"));
    }

    private String get(String endpoint) throws Exception {
        return http.send(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + endpoint))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
