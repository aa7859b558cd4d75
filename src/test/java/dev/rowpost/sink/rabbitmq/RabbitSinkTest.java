package dev.rowpost.sink.rabbitmq;

import static dev.rowpost.sink.ScriptedBatch.UNANSWERED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.GetResponse;
import dev.rowpost.api.Event;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.sink.broker.BrokerFixture;
import dev.rowpost.testing.Brokers;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.peers.RabbitServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RabbitSinkTest extends BrokerFixture {
    /** Some releases keep the limit in each of these places. */
    private static final String LIMIT =
            "application:set_env(rabbit, max_message_size, %1$d), persistent_term:put(max_message_size, %1$d).";

    private RabbitServer server;

    @BeforeEach
    void start() throws IOException {
        server = Brokers.rabbit();
    }

    @Test
    void aQuorumQueueGetsPersistentMessagesWithTheirIdsAndHeaders() throws Exception {
        server.createQueue(name, "#", Map.of("x-queue-type", "quorum"));
        Event row = transformed(items.insert(7, "商品"), Map.of("body", ".after", "headers", "{name: .after.name}"));
        Event emitted = TestEvents.emitted("order.placed", "order-1", "{}");

        ScriptedBatch.of(row, emitted).sendTo(sink()).assertDelivered();

        List<GetResponse> messages = server.take(name);
        assertThat(messages)
                .extracting(
                        message -> message.getEnvelope().getRoutingKey(),
                        message -> message.getProps().getMessageId(),
                        message -> message.getProps().getDeliveryMode(),
                        message -> new String(message.getBody(), UTF_8))
                .containsExactly(
                        tuple("public.items", row.id(), 2, "{\"id\":7,\"name\":\"商品\"}"),
                        tuple("outbox.order.placed", emitted.id(), 2, emitted.json()));
        assertThat(messages.get(0).getProps().getHeaders().get("name")).hasToString("商品");
    }

    @Test
    void anUnroutableMessageIsNotMarkedAndHoldsNoOther() throws Exception {
        server.createQueue(name, "eu", Map.of());
        assertThat(outage(
                        sink("routing_key", "{route}"),
                        "no queue is bound",
                        routed(1, "eu"),
                        routed(2, "secret"),
                        routed(3, "eu")))
                .containsExactly("DELIVERED", UNANSWERED, "DELIVERED");
        assertThat(server.take(name)).hasSize(2);
    }

    @Test
    void aFullQueueRefusesTheRest() throws Exception {
        server.createQueue(name, "#", Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
        assertThat(outage(sink(), "is full or down", items.insert(1), items.insert(2)))
                .containsExactly("DELIVERED", UNANSWERED);
    }

    @Test
    void aMissingExchangeIsAnOutageUntilItExists() throws Exception {
        Sink sink = sink();
        assertThatThrownBy(() -> sink.check(List.of()))
                .isInstanceOf(SinkUnavailableException.class)
                .hasMessageContaining("no exchange '" + name);
        assertOutage(sink, "no exchange '" + name);
        server.createQueue(name, "#", Map.of());
        assertSends(sink);
    }

    @Test
    void aMessageThatTheBrokerWouldCloseTheChannelOnFailsAlone() throws Exception {
        server.createQueue(name, "#", Map.of());
        ScriptedBatch batch = ScriptedBatch.of(
                        items.insert(1),
                        items.insert(2, "x".repeat(Brokers.RABBIT_MAX_MESSAGE)),
                        transformed(items.insert(4, "x"), Map.of("headers", "{CC: .after.name}")),
                        items.insert(5))
                .sendTo(sink());
        assertThat(batch.kinds()).containsExactly("DELIVERED", "REJECTED", "REJECTED", "DELIVERED");
        assertThat(server.take(name)).hasSize(2);
    }

    @Test
    void aForbiddenRoutingKeyHoldsNoOther() throws Exception {
        server.createQueue(name, "#", Map.of());
        server.control("set_topic_permissions", "rowpost", name, "^eu$", ".*");
        // The broker quotes the key in its reply, but cuts a long one short and may garble one beyond ASCII.
        assertThat(outage(
                        sink("routing_key", "{route}"),
                        "topic permissions",
                        routed(1, "secret"),
                        routed(2, "secret商品"),
                        routed(3, "secret".repeat(42)),
                        routed(4, "secret" + "商".repeat(80)),
                        routed(5, "secret-" + "商".repeat(80)),
                        routed(6, "eu")))
                .containsExactly(UNANSWERED, UNANSWERED, UNANSWERED, UNANSWERED, UNANSWERED, "DELIVERED");
    }

    @Test
    void aSmallLimitFailsOnlyTheMessagesOverIt() throws Exception {
        server.createQueue(name, "#", Map.of());
        server.control("eval", LIMIT.formatted(2000));
        try {
            ScriptedBatch batch = ScriptedBatch.of(
                            items.insert(1),
                            items.insert(2, "x".repeat(2000)),
                            items.insert(3),
                            items.insert(4, "x".repeat(3000)))
                    .sendTo(sink());
            assertThat(batch.kinds()).containsExactly("DELIVERED", "REJECTED", "DELIVERED", "REJECTED");
            assertThat(batch.message(1)).contains("max_message_size");
        } finally {
            server.control("eval", LIMIT.formatted(Brokers.RABBIT_MAX_MESSAGE));
        }
    }

    @Test
    void aForbiddenExchangeIsAnOutage() throws Exception {
        server.with(channel -> channel.exchangeDeclare(name, "topic", true, false, true, Map.of()));
        assertThat(outage(sink("routing_key", "{route}"), "ACCESS_REFUSED", routed(1, "secret"), routed(2, "eu")))
                .containsExactly(UNANSWERED, UNANSWERED);
    }

    @Test
    void aMemoryAlarmIsAnOutageEvenWhileAWriteIsStuck() throws Exception {
        server.createQueue(name, "#", Map.of());
        Sink sink = sink();
        server.control("set_vm_memory_high_watermark", "0.0000001");
        try {
            Event[] events = IntStream.range(0, 20)
                    .mapToObj(id -> items.insert(id, "x".repeat(200_000)))
                    .toArray(Event[]::new);
            assertThat(outage(sink, "blocks publishers (low on memory)", events))
                    .contains(UNANSWERED)
                    .doesNotContain("REJECTED", "RETRY");
        } finally {
            server.control("set_vm_memory_high_watermark", "0.4");
        }
        await().ignoreExceptions().untilAsserted(() -> assertSends(sink));
    }

    @Test
    void logsInAtAnyHostThatAnswersAndChecksCertificates() throws Exception {
        server.createQueue(name, "#", Map.of());
        String address = "127.0.0.1:" + server.port();
        Sink byOptions = sink(
                "rabbitmq",
                "amqp://127.0.0.1:" + Child.freePort() + "," + address + "/%2F",
                "username",
                "rowpost",
                "password",
                RabbitServer.PASSWORD,
                "routing_key",
                name);
        assertSends(byOptions);
        assertThat(advice(byOptions)).singleElement().asString().startsWith("notice: the queues were not checked");
        assertOutage(sink("rabbitmq", "amqp://rowpost:secret@" + address, "exchange", name), "ACCESS_REFUSED");
        assertOutage(sink("rabbitmq", server.url() + "/nowhere", "exchange", name), "vhost nowhere not found");
        assertChecksCertificates("rabbitmq", tlsUrl(), "exchange", name);
    }

    @Test
    void givesUpOnAWriteOverTlsThatAFrozenBrokerDoesntRead() throws Exception {
        server.createQueue(name, "#", Map.of());
        Sink sink =
                sink("rabbitmq", tlsUrl(), "exchange", name, "ca_file", Brokers.certificate("ca.crt"), "timeout", "2s");
        await().ignoreExceptions().untilAsserted(() -> assertSends(sink));
        try (AutoCloseable frozen = server.freeze()) {
            assertThat(outage(sink, "didn't answer in time", items.insert(1, "x".repeat(15 << 20))))
                    .containsExactly(UNANSWERED);
        }
    }

    @Test
    void theManagementApiShowsWhatARestartWouldLose() throws Exception {
        server.with(channel -> channel.exchangeDeclare(name, "topic", true));
        Sink sink = managed(RabbitServer.PASSWORD);
        assertThat(advice(sink)).containsExactly("warning: no queue is bound to the exchange " + name);
        server.createQueue(name, "#", Map.of());
        assertThat(advice(sink)).isEmpty();

        List<String> advice = server.with(channel -> {
            channel.exchangeDeclare(name + "-next", "fanout", false);
            channel.exchangeBind(name + "-next", name, "#");
            channel.queueBind(channel.queueDeclare().getQueue(), name + "-next", "");
            return advice(sink);
        });
        assertThat(advice)
                .hasSize(2)
                .allMatch(line -> line.matches("warning: the (exchange|queue) \\S+ is transient.*"));
        assertThat(advice(managed("secret"))).singleElement().asString().endsWith("answered HTTP 401");
    }

    private String tlsUrl() {
        return server.url().replace("amqp:", "amqps:").replaceFirst("\\d+$", String.valueOf(Brokers.RABBIT_TLS_PORT));
    }

    private Sink managed(String password) {
        return sink(
                "rabbitmq",
                server.url(),
                "exchange",
                name,
                "management",
                Map.of(
                        "url",
                        "http://127.0.0.1:" + Brokers.RABBIT_MANAGEMENT_PORT,
                        "username",
                        "rowpost",
                        "password",
                        password));
    }

    private Sink sink() {
        return sink("routing_key", "{schema}.{table}");
    }

    private Sink sink(String option, String value) {
        return sink("rabbitmq", server.url(), "exchange", name, option, value);
    }
}
