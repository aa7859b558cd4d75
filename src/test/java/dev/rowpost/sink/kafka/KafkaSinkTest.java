package dev.rowpost.sink.kafka;

import static dev.rowpost.sink.ScriptedBatch.UNANSWERED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.tools.peers.KafkaBroker;
import dev.rowpost.transform.Transform;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaSinkTest {
    private final KafkaBroker broker = KafkaBroker.shared();
    private final String table = "t" + UUID.randomUUID().toString().substring(0, 8);
    private final String topic = "public." + table;
    private final TestEvents items = TestEvents.table("public", table, "id bigint", "name text");
    private final List<Sink> sinks = new ArrayList<>();

    @AfterEach
    void closeSinks() {
        sinks.forEach(Sink::close);
    }

    @Test
    void aTombstoneFollowsADeleteUnlessTurnedOff() throws Exception {
        broker.createTopic(topic, 1, Map.of());
        Event insert = items.insert(7, "やかん");
        Event delete = items.delete(7, "やかん");
        Event bare = items.delete(8, "pan");

        ScriptedBatch.of(insert).sendTo(sink(Map.of())).assertDelivered();
        ScriptedBatch.of(delete).sendTo(sink(Map.of())).assertDelivered();
        ScriptedBatch.of(bare).sendTo(sink(Map.of("tombstones", false))).assertDelivered();

        assertThat(broker.records(topic))
                .extracting(ConsumerRecord::key, ConsumerRecord::value)
                .containsExactly(
                        tuple("{\"id\":7}", insert.json()),
                        tuple("{\"id\":7}", delete.json()),
                        tuple("{\"id\":7}", null),
                        tuple("{\"id\":8}", bare.json()));
    }

    @Test
    void aTransformGivesTheTopicKeyAndHeadersOfARecordAndItsTombstone() throws Exception {
        broker.createTopic(table + ".com.acme", 1, Map.of());
        Transform transform = new Transform(new Options(
                "transform",
                Map.of("route", ".before.name", "key", ".key.id", "headers", "{op, none: null}", "body", ".before")));

        ScriptedBatch.of(transform.apply(items.delete(7, "com.acme")).orElseThrow())
                .sendTo(sink(Map.of("topic", "{table}.{route}")))
                .assertDelivered();

        assertThat(broker.records(table + ".com.acme"))
                .allSatisfy(record -> assertThat(record.headers())
                        .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
                        .containsExactly("op=d"))
                .extracting(ConsumerRecord::key, ConsumerRecord::value)
                .containsExactly(tuple("7", "{\"id\":7,\"name\":\"com.acme\"}"), tuple("7", null));
    }

    @Test
    void aRowStaysOnOnePartitionWhicheverWorkerSendsIt() throws Exception {
        broker.createTopic(topic, 4, Map.of());

        batch(50).sendTo(sink(Map.of())).assertDelivered();
        batch(50)
                .sendTo(sink(Map.of("properties", Map.of("compression.type", "zstd"))))
                .assertDelivered();

        List<ConsumerRecord<String, String>> records = broker.records(topic);
        assertThat(records.stream().map(ConsumerRecord::partition).distinct()).hasSize(4);
        assertThat(records.stream()
                        .collect(Collectors.groupingBy(
                                ConsumerRecord::key, Collectors.mapping(ConsumerRecord::partition, Collectors.toSet())))
                        .values())
                .hasSize(50)
                .allSatisfy(partitions -> assertThat(partitions).hasSize(1));
    }

    @Test
    void anEmittedEventGoesToTheTopicOfItsType() throws Exception {
        broker.createTopic("outbox." + table, 1, Map.of());
        Event event = TestEvents.emitted(table, "order-1", "{\"total\": 12.50}");

        ScriptedBatch.of(event).sendTo(sink(Map.of())).assertDelivered();

        assertThat(broker.records("outbox." + table))
                .extracting(ConsumerRecord::key, ConsumerRecord::value)
                .containsExactly(tuple("\"order-1\"", event.json()));
    }

    /** The first record fills the buffer, and lingers there for longer than a send may block. */
    @Test
    void aBatchThatOverfillsTheBufferIsSentOnce() throws Exception {
        broker.createTopic(topic, 2, Map.of());

        batch(6).sendTo(sink(Map.of("properties", Map.of("buffer.memory", "140000", "linger.ms", "150"))))
                .assertDelivered();

        assertThat(broker.records(topic)).hasSize(6);
    }

    @Test
    void aMissingTopicIsAnOutageUntilItIsCreated() throws Exception {
        Sink sink = sink(Map.of());
        ScriptedBatch batch = batch(3);
        // A new broker takes longer than the short timeout below to start its transaction coordinator.
        sink.check(List.of());

        assertThatExceptionOfType(SinkUnavailableException.class)
                .isThrownBy(() -> sink.check(List.of(items.table())))
                .withMessageContaining("it has no topic " + topic + "; create it");
        assertThatExceptionOfType(SinkUnavailableException.class)
                .isThrownBy(() -> batch.sendTo(sink(Map.of("timeout", "300ms"))))
                .withMessageContaining(topic);
        assertThat(batch.kinds()).containsOnly(UNANSWERED);

        broker.createTopic(topic, 1, Map.of());
        sink.check(List.of(items.table()));
        batch.sendTo(sink).assertDelivered();
    }

    @Test
    void aMissingTopicHoldsNoOtherTopicsRecords() throws Exception {
        broker.createTopic(topic, 1, Map.of());
        TestEvents other = TestEvents.table("public", table + "_other", "id bigint");
        Sink sink = sink(Map.of());
        ScriptedBatch batch =
                ScriptedBatch.of(other.insert(1), items.insert(1, "a"), other.insert(2), items.insert(2, "b"));

        sink.check(List.of(items.table(), other.table()));
        assertThatThrownBy(() -> batch.sendTo(sink))
                .hasMessageContaining("the topic " + topic + "_other, which doesn't exist");
        assertThat(batch.failure(0).message()).contains("it has no topic " + topic + "_other");

        assertThat(batch.kinds()).containsExactly(UNANSWERED, "DELIVERED", UNANSWERED, "DELIVERED");
    }

    @Test
    void logsInAndTakesARefusalForAnOutage() throws Exception {
        broker.createTopic(topic, 1, Map.of());
        Sink refused = loggingIn("\"hush\";");

        assertThatExceptionOfType(SinkUnavailableException.class)
                .isThrownBy(() -> refused.check(List.of(items.table())))
                .withMessageContaining("Authentication failed")
                .withMessageNotContaining("hush");
        assertThatExceptionOfType(SinkUnavailableException.class)
                .isThrownBy(() -> batch(1).sendTo(refused))
                .withMessageContaining("Authentication failed");
        batch(1).sendTo(loggingIn('"' + KafkaBroker.PASSWORD + "\";")).assertDelivered();
    }

    @Test
    void aBrokenLoginIsNamedWithoutItsPassword() {
        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> loggingIn("two hush;").check(List.of()))
                .withMessageContaining("sasl.jaas.config")
                .withMessageNotContaining("hush");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            acks                    | 1     | must be all
            enable.idempotence      | false | must be true
            partitioner.ignore.keys | true  | must be false
            transactional.id        | hush  | can't be set
            value.serializer        | hush  | can't be set
            lingerms                | 5     | is no setting
            compression.type        | hush  | has a value that Kafka's producer refuses
            """)
    void refusesAPropertyThatIsWrongOrWouldBreakAPromise(String name, String value, String message) {
        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> sink(Map.of("properties", Map.of(name, value))))
                .withMessageStartingWith("sink.properties." + name + " " + message)
                .withMessageNotContaining("hush");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {schema}.{table} | Order_Lines | public.Order_Lines
            {schema}.{table} | order lines | public.order_lines-f7d671c1
            {schema}.{table} | 商品         | public.__-e5d1fbd9
            {table}          | __hidden    | t__hidden-f00c9de0
            """)
    void aTablesTopicNeverChanges(String template, String name, String expected) {
        Topics topics = new Topics(new Options("sink", Map.of("topic", template)));

        assertThat(topics.of(TestEvents.table("public", name, "id bigint").insert(1)))
                .isEqualTo(expected);
    }

    @Test
    void refusesAPrefixThatACommandLineWouldNeedToQuote() {
        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> sink(Map.of("transactional_id_prefix", "a b")))
                .withMessageStartingWith("sink.transactional_id_prefix must be 1 to 200 ASCII letters");
    }

    @ParameterizedTest
    @CsvSource({"4.1.2, true", "4.2.0, false", "4.10.0, false", "5.0.0, false", "7.9.2-ccs, true", "8.2.0-ce, false"})
    void knowsWhichClientsAreTooOld(String version, boolean tooOld) {
        assertThat(ClientVersion.isTooOld(version)).isEqualTo(tooOld);
    }

    /** A worker closes its sinks without waiting for the claims if it is interrupted, or if they are overdue. */
    @Test
    void aProducerThatIsInUseWhenTheSinkClosesEndsWithItsClaim() throws Exception {
        broker.createTopic(topic, 1, Map.of());
        Sink sink = sink(Map.of("properties", Map.of("client.id", table)));
        Supplier<Stream<String>> threads =
                () -> Thread.getAllStackTraces().keySet().stream().map(Thread::getName);

        batch(1).onConfirm(() -> {
                    sink.close();
                    assertThat(threads.get()).anyMatch(name -> name.endsWith(table));
                })
                .sendTo(sink)
                .assertDelivered();

        assertThat(threads.get()).noneMatch(name -> name.endsWith(table));
    }

    private Sink loggingIn(String password) {
        String login = "org.apache.kafka.common.security.plain.PlainLoginModule required username=rowpost password=";
        Map<String, String> properties = Map.of(
                "security.protocol", "SASL_PLAINTEXT", "sasl.mechanism", "PLAIN", "sasl.jaas.config", login + password);
        return sink(Map.of("bootstrap_servers", broker.saslAddress(), "properties", properties));
    }

    private Sink sink(Map<String, ?> options) {
        Map<String, Object> all = new HashMap<>(options);
        all.putIfAbsent("bootstrap_servers", broker.address());
        Sink sink = new KafkaSinkProvider().create(new Options("sink", all));
        sinks.add(sink);
        return sink;
    }

    private ScriptedBatch batch(int size) {
        return new ScriptedBatch(IntStream.range(0, size)
                .mapToObj(id -> items.insert(id, "item " + id))
                .toList());
    }
}
