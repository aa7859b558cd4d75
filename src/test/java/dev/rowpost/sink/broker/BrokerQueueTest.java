package dev.rowpost.sink.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rowpost.testing.Brokers;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.NatsServer;
import dev.rowpost.tools.peers.RabbitServer;
import dev.rowpost.tools.peers.RedisServer;
import dev.rowpost.worker.SteppedWorker;
import io.nats.client.api.DiscardPolicy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Context, routes and replay, from a real queue to a broker. */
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

        await().until(() -> {
            worker.drain();
            return db.number("SELECT count(*) FROM rowpost.events WHERE status = 'processed'") == 30;
        });
        assertThat(server.take(name))
                .hasSize(30)
                .allSatisfy(
                        message -> assertThat(message.getProps().getHeaders().get("traceparent"))
                                .hasToString(TRACE));
        assertThat(db.number("SELECT count(*) FROM rowpost.events WHERE status IN ('pending', 'retrying')"))
                .isEqualTo(30);

        server.with(channel -> channel.queueBind(name, name, "us"));
        await().until(() -> {
            worker.drain();
            return db.number("SELECT count(*) FROM rowpost.events WHERE status = 'processed'") == 60;
        });
        assertThat(server.take(name)).hasSize(30);
    }

    @Test
    void aStreamThatFillsInMidWindowIsAnOutageAndBlamesNoEvent() throws Exception {
        NatsServer server = Brokers.nats();
        server.createStream(name, stream -> stream.maxMessages(2).discardPolicy(DiscardPolicy.New));
        db.run("INSERT INTO items VALUES (1), (2), (3)");
        SteppedWorker worker = Workers.open(
                db, "q", sink("nats", server.url(), "subject", name), Map.of("retry", Map.of("max_attempts", 1)));

        worker.pass();
        assertThat(db.lines("SELECT status, attempts FROM rowpost.events WHERE status <> 'processed'"))
                .containsExactly("pending|0");

        server.with(streams -> streams.purgeStream(name));
        await().until(() -> {
            worker.pass();
            return db.number("SELECT count(*) FROM rowpost.events WHERE status = 'processed'") == 3;
        });
    }

    @Test
    void natsDropsNoReplay() throws Exception {
        NatsServer server = Brokers.nats();
        server.createStream(name, stream -> stream);
        db.run("INSERT INTO items VALUES (1)");
        SteppedWorker worker = Workers.open(db, "q", sink("nats", server.url(), "subject", name));
        worker.drain();
        for (int i = 0; i < 2; i++) {
            db.run("SELECT rowpost.replay('q', since => '-infinity')");
            worker.drain();
        }
        assertThat(server.messages(name))
                .map(message -> new String(message.getData(), UTF_8).contains("\"replayed\":true"))
                .containsExactly(false, true, true);
    }

    @Test
    void aReplaySetsNoCachedRowBack() {
        RedisServer server = Brokers.redis();
        SteppedWorker worker = Workers.open(db, "q", sink("redis", server.url(), "key", "item:{key}"));
        db.run("INSERT INTO items VALUES (1, 'old'), (2, 'old')");
        worker.drain();
        db.run("UPDATE items SET name = 'new' WHERE id = 1; DELETE FROM items WHERE id = 2");
        worker.drain();

        db.run("SELECT rowpost.replay('q', ids => ARRAY(SELECT id FROM rowpost.events ORDER BY id LIMIT 2))");
        worker.drain();

        assertThat(server.<List<String>>with(client -> client.mget("item:1", "item:2")))
                .containsExactly("{\"id\":1,\"name\":\"new\"}", null);
    }
}
