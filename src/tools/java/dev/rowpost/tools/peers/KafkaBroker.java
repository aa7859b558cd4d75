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
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** A real Kafka broker, which creates no topic by itself. A user who logs in may use whatever has no ACL. */
public final class KafkaBroker implements AutoCloseable {
    /** The password of the user {@code rowpost} at {@link #saslAddress()}, by the mechanism PLAIN. */
    public static final String PASSWORD = "broker-password";

    private static @Nullable KafkaBroker shared;

    private final int port = Host.freePort();
    private final int saslPort = Host.freePort();
    private final int portBehindProxy = Host.freePort();
    private final int proxyPort = Host.freePort();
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
            host = new Container("apache/kafka:4.4.0", environment, port, saslPort, portBehindProxy);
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
                "OPEN://" + bind + ":" + port + ",LOGIN://" + bind + ":" + saslPort + ",PROXIED://" + bind + ":"
                        + portBehindProxy + ",CONTROLLER://" + controller);
        settings.put(
                "advertised.listeners",
                "OPEN://" + address() + ",LOGIN://" + saslAddress() + ",PROXIED://127.0.0.1:" + proxyPort);
        settings.put(
                "listener.security.protocol.map",
                "OPEN:PLAINTEXT,LOGIN:SASL_PLAINTEXT,PROXIED:PLAINTEXT,CONTROLLER:PLAINTEXT");
        settings.put("inter.broker.listener.name", "OPEN");
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("sasl.enabled.mechanisms", "PLAIN");
        settings.put(
                "listener.name.login.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_rowpost=\"" + PASSWORD + "\";");
        settings.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
        settings.put("super.users", "User:ANONYMOUS");
        settings.put("allow.everyone.if.no.acl.found", "true");
        settings.put("auto.create.topics.enable", "false");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("log.cleaner.dedupe.buffer.size", "2097152");
        // With 0, the task that deletes logs would run without a pause, and take a whole core.
        settings.put("log.segment.delete.delay.ms", "1000");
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

    /** A client that connects here is told to use {@link #proxyPort()}, where a test can listen. */
    public int portBehindProxy() {
        return portBehindProxy;
    }

    public int proxyPort() {
        return proxyPort;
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

    /** What a consumer with default settings reads, aborted records too, in order within each partition. */
    public List<ConsumerRecord<String, String>> records(String topic) {
        return records(topic, IsolationLevel.READ_UNCOMMITTED);
    }

    public List<ConsumerRecord<String, String>> records(String topic, IsolationLevel isolation) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        forEachRecord(topic, isolation, records::add);
        return records;
    }

    /** The same, for a topic that is too large to keep in memory. It waits for the end of any open transaction that it must. */
    public void forEachRecord(String topic, IsolationLevel isolation, Consumer<ConsumerRecord<String, String>> action) {
        Map<TopicPartition, Long> ends;
        try (KafkaConsumer<String, String> consumer = consumer(IsolationLevel.READ_UNCOMMITTED)) {
            ends = consumer.endOffsets(partitions(consumer, topic));
        }
        try (KafkaConsumer<String, String> consumer = consumer(isolation)) {
            consumer.assign(ends.keySet());
            consumer.seekToBeginning(ends.keySet());
            // A transaction's end takes an offset too, so the records can't be counted.
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(20)).forEach(action);
            }
        }
    }

    /** How many records the topic has taken. */
    public long size(String topic) {
        return records(topic).size();
    }

    private static List<TopicPartition> partitions(KafkaConsumer<?, ?> consumer, String topic) {
        return consumer.partitionsFor(topic).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList();
    }

    private KafkaConsumer<String, String> consumer(IsolationLevel isolation) {
        return new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        address(),
                        "fetch.max.wait.ms",
                        "10",
                        "enable.metrics.push",
                        "false",
                        "isolation.level",
                        isolation.name().toLowerCase(Locale.ROOT)),
                new StringDeserializer(),
                new StringDeserializer());
    }

    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", address()));
    }

    @Override
    public void close() {
        host.close();
    }
}
