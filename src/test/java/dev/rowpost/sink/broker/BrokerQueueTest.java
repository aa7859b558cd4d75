package dev.rowpost.sink.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.Brokers;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.RabbitServer;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Context and routes, from a real queue to a broker. */
class BrokerQueueTest extends BrokerFixture {
    private static final String TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

    private final TestDatabase db = closeLater(TestDatabase.migrated()).run("""
            CREATE TABLE items (id bigint PRIMARY KEY, name text);
            SELECT rowpost.create_queue('q'); SELECT rowpost.capture('q', 'items')""");

    @Test
    void anUnroutableMessageWaitsForItsBindingWhileOthersGoWithTheirTrace() throws Exception {
        RabbitServer server = Brokers.rabbit();
        server.createQueue(name, "eu", Map.of());
        db.run(
                "BEGIN; SET LOCAL rowpost.context = '{\"traceparent\": \"" + TRACE + "\"}';"
                        + "INSERT INTO items SELECT n, CASE WHEN n <= 30 THEN 'us' ELSE 'eu' END FROM generate_series(1, 60) n; COMMIT");
        SteppedWorker worker = Workers.open(
                db,
                "q",
                sink("rabbitmq", server.url(), "exchange", name, "routing_key", "{route}"),
                Map.of("transform", Map.of("route", ".after.name")));

        worker.pass();
        assertThat(server.take(name))
                .hasSize(30)
                .allSatisfy(
                        message -> assertThat(message.getProps().getHeaders().get("traceparent"))
                                .hasToString(TRACE));
        assertThat(db.number("SELECT count(*) FROM rowpost.events WHERE status IN ('pending', 'retrying')"))
                .isEqualTo(30);

        server.with(channel -> channel.queueBind(name, name, "us"));
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            worker.drain();
            return db.number("SELECT count(*) FROM rowpost.events WHERE status = 'processed'") == 60;
        });
        assertThat(server.take(name)).hasSize(30);
    }
}
