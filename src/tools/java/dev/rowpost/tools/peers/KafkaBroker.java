package dev.rowpost.tools.peers;

import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** A real Kafka broker, which creates no topic by itself. */
public final class KafkaBroker implements AutoCloseable {
    /** The password of the user {@code rowpost} at {@link #saslAddress()}, by the mechanism PLAIN. */
    public static final String PASSWORD = "broker-password";

    private static @Nullable KafkaBroker shared;

    private final int port = Host.freePort();
    private final int saslPort = Host.freePort();
    private final Host host;

    public KafkaBroker(Footprint footprint) {
        this(footprint, settings -> {});
    }

    /** Takes a change to the broker's settings. A container doesn't get it, since it can't read this machine's files. */
    public KafkaBroker(Footprint footprint, Consumer<Map<String, String>> change) {
        if (Host.dockerIsWanted()) {
            Map<String, String> environment = new HashMap<>();
            settings("0.0.0.0", "/tmp/data")
                    .forEach((name, value) ->
                            environment.put("KAFKA_" + name.replace('.', '_').toUpperCase(Locale.ROOT), value));
            host = new Container("apache/kafka:4.4.0", environment, port, saslPort);
        } else {
            Map<String, String> settings = settings("127.0.0.1", "data");
            change.accept(settings);
            host = ChildProgram.jvm("kafka", footprint, settings);
        }
        start();
    }

    /** The one that a test run shares, running. */
    public static synchronized KafkaBroker shared() {
        if (shared == null) {
            shared = new KafkaBroker(Footprint.SMALL);
        } else if (!shared.host.isRunning()) {
            shared.start();
        }
        return shared;
    }

    private Map<String, String> settings(String bind, String data) {
        String controller = "127.0.0.1:" + Host.freePort();
        Map<String, String> settings = new HashMap<>();
        settings.put("node.id", "1");
        settings.put("process.roles", "broker,controller");
        settings.put("log.dirs", data);
        settings.put(
                "listeners",
                "OPEN://" + bind + ":" + port + ",LOGIN://" + bind + ":" + saslPort + ",CONTROLLER://" + controller);
        settings.put("advertised.listeners", "OPEN://" + address() + ",LOGIN://" + saslAddress());
        settings.put("listener.security.protocol.map", "OPEN:PLAINTEXT,LOGIN:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT");
        settings.put("inter.broker.listener.name", "OPEN");
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("sasl.enabled.mechanisms", "PLAIN");
        settings.put(
                "listener.name.login.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_rowpost=\"" + PASSWORD + "\";");
        settings.put("auto.create.topics.enable", "false");
        settings.put("log.cleaner.dedupe.buffer.size", "2097152");
        settings.put("log.segment.delete.delay.ms", "0");
        // A killed broker can't register again until its session has expired.
        settings.put("broker.heartbeat.interval.ms", "300");
        settings.put("broker.session.timeout.ms", "3000");
        return settings;
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public String saslAddress() {
        return "127.0.0.1:" + saslPort;
    }

    /** Returns once the broker takes requests. */
    public void start() {
        host.startAndAwait(() -> {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            try (Admin admin = admin()) {
                return !admin.describeCluster().nodes().get().isEmpty();
            }
        });
    }

    public void kill() {
        host.kill();
    }

    /** Suspends the server until the result is closed. */
    public AutoCloseable freeze() {
        host.freeze(true);
        return () -> host.freeze(false);
    }

    public void createTopic(String name, int partitions, Map<String, String> settings) {
        try (Admin admin = admin()) {
            admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            // A topic is described before its partitions take records. Only a partition's leader knows its offsets.
            Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
            for (int partition = 0; partition < partitions; partition++) {
                ends.put(new TopicPartition(name, partition), OffsetSpec.latest());
            }
            host.startAndAwait(() -> admin.listOffsets(ends).all().get().size() == partitions);
        }
    }

    public void deleteTopic(String name) {
        try (Admin admin = admin()) {
            admin.deleteTopics(List.of(name))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }

    /** All that the topic holds, in order within each partition. */
    public List<ConsumerRecord<String, String>> records(String topic) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        forEachRecord(topic, records::add);
        return records;
    }

    /** The same, for a topic that is too large to keep in memory. */
    public void forEachRecord(String topic, Consumer<ConsumerRecord<String, String>> action) {
        try (KafkaConsumer<String, String> consumer = consumer()) {
            List<TopicPartition> partitions = partitions(consumer, topic);
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            long left = size(consumer, topic);
            while (left > 0) {
                var records = consumer.poll(Duration.ofMillis(100));
                records.forEach(action);
                left -= records.count();
            }
        }
    }

    /** How many records the topic has taken. */
    public long size(String topic) {
        try (KafkaConsumer<String, String> consumer = consumer()) {
            return size(consumer, topic);
        }
    }

    private static long size(KafkaConsumer<?, ?> consumer, String topic) {
        return consumer.endOffsets(partitions(consumer, topic)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    private static List<TopicPartition> partitions(KafkaConsumer<?, ?> consumer, String topic) {
        return consumer.partitionsFor(topic).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList();
    }

    private KafkaConsumer<String, String> consumer() {
        return new KafkaConsumer<>(
                Map.of("bootstrap.servers", address(), "fetch.max.wait.ms", "10", "enable.metrics.push", "false"),
                new StringDeserializer(),
                new StringDeserializer());
    }

    private Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", address()));
    }

    @Override
    public void close() {
        host.close();
    }
}
