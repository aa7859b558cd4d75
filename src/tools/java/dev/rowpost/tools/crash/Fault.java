package dev.rowpost.tools.crash;

import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What goes wrong, and how often against the others. A fault that restarts a process is rare, because a start takes seconds of CPU time. */
enum Fault {
    KILL("SIGKILL of a worker", 8),
    FREEZE("SIGSTOP past claim_timeout", 20),
    TERMINATE("terminated connections", 160),
    STALL("stalled connections", 50),
    CRASH_SOURCE("immediate stop of the source", 4),
    CRASH_TARGET("immediate stop of the target", 6),
    SINK_DOWN("webhook down", 25),
    SINK_SLOW("webhook slow", 25),
    SINK_HANGS("webhook accepts, then times out", 25),
    SINK_REFUSES("webhook refuses some keys", 25),
    ROLLING_RESTART("rolling restart", 1),
    RELOAD("SIGHUP with a changed setting", 20),
    ENDPOINT_FAILS("a customer's endpoint fails", 40),
    KILL_KAFKA("SIGKILL of Kafka", 1, AddedSink.KAFKA),
    FREEZE_KAFKA("SIGSTOP of Kafka", 8, AddedSink.KAFKA),
    KILL_SEARCH("SIGKILL of OpenSearch", 1, AddedSink.OPENSEARCH),
    FREEZE_SEARCH("SIGSTOP of OpenSearch", 8, AddedSink.OPENSEARCH),
    KILL_CLICKHOUSE("SIGKILL of ClickHouse", 3, AddedSink.CLICKHOUSE),
    FREEZE_CLICKHOUSE("SIGSTOP of ClickHouse", 8, AddedSink.CLICKHOUSE),
    KILL_RABBITMQ("SIGKILL of RabbitMQ", 2, AddedSink.RABBITMQ),
    FREEZE_RABBITMQ("SIGSTOP of RabbitMQ", 8, AddedSink.RABBITMQ),
    KILL_NATS("SIGKILL of NATS", 4, AddedSink.NATS),
    FREEZE_NATS("SIGSTOP of NATS", 8, AddedSink.NATS),
    KILL_REDIS_STREAM("SIGKILL of the Redis stream", 6, AddedSink.REDIS_STREAM),
    FREEZE_REDIS_STREAM("SIGSTOP of the Redis stream", 8, AddedSink.REDIS_STREAM),
    KILL_REDIS_CACHE("SIGKILL of the Redis cache", 4, AddedSink.REDIS_CACHE),
    FREEZE_REDIS_CACHE("SIGSTOP of the Redis cache", 8, AddedSink.REDIS_CACHE);

    private final String words;
    private final int weight;
    private final @Nullable AddedSink sink;

    Fault(String words, int weight) {
        this(words, weight, null);
    }

    Fault(String words, int weight, @Nullable AddedSink sink) {
        this.words = words;
        this.weight = weight;
        this.sink = sink;
    }

    /** The added sink whose server it hits, if it hits one. */
    Optional<AddedSink> sink() {
        return Optional.ofNullable(sink);
    }

    /** Whether a run with these sinks has its victim. */
    boolean fits(Set<AddedSink> sinks) {
        return sink == null || sinks.contains(sink);
    }

    String words() {
        return words;
    }

    int weight() {
        return weight;
    }
}
