package dev.rowpost.tools.crash;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A sink that a run has only on request, because its server takes long to start or has to be installed. */
enum AddedSink {
    KAFKA,
    OPENSEARCH,
    CLICKHOUSE,
    RABBITMQ,
    NATS,
    REDIS_STREAM,
    REDIS_CACHE;

    static AddedSink named(String name) {
        return Stream.of(values())
                .filter(sink -> sink.queue().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("--sinks takes %s, not '%s'"
                        .formatted(Stream.of(values()).map(AddedSink::queue).collect(Collectors.joining(", ")), name)));
    }

    /** The name of its queue, by which {@code --sinks} knows it too. */
    String queue() {
        return name().toLowerCase(Locale.ROOT);
    }
}
