package dev.rowpost.cli;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.config.Configuration;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.worker.ConnectionLimit;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;

/** What {@code run} takes from a configuration, with its variables filled in. It holds secrets, so it is no record. */
final class RunSettings {
    final PostgresUrl source;
    final Optional<InetSocketAddress> listen;
    final OptionalInt maxConnections;
    final OptionalInt targetConnections;
    private final Optional<String> plugins;
    private final Map<String, Object> queues = new LinkedHashMap<>();

    /** Takes the queues that {@code --queue} has chosen, or all if it has chosen none. */
    RunSettings(Context context, Configuration configuration, List<String> chosen) {
        List<String> names = chosen.isEmpty() ? configuration.queueNames() : chosen;
        if (names.isEmpty()) {
            throw new ConfigurationException("the configuration has no queue to run; add one, such as"
                    + " queues: {audit: {sink: {type: file, path: events.jsonl}}}");
        }
        source = context.sourceUrl(configuration);
        listen = configuration.listen();
        maxConnections = configuration.maxConnections(ConnectionLimit.MAX);
        targetConnections = configuration.targetConnections(ConnectionLimit.MAX);
        plugins = configuration.plugins();
        names.forEach(name -> queues.put(name, configuration.queueValues(name)));
    }

    List<String> queues() {
        return List.copyOf(queues.keySet());
    }

    /** The queues that the other settings lack, or have with other values. */
    List<String> queuesThatDifferFrom(RunSettings other) {
        return queues().stream()
                .filter(name -> !Objects.equals(queues.get(name), other.queues.get(name)))
                .toList();
    }

    /** Refuses a change that a running worker can't make. */
    void requireReloadableFrom(RunSettings running) {
        requireSame("the host, port or database of source.url", source.sameDatabaseAs(running.source));
        requireSame("source.max_connections", maxConnections.equals(running.maxConnections));
        requireSame("target_connections", targetConnections.equals(running.targetConnections));
        requireSame("http.listen", listen.equals(running.listen));
        requireSame("plugins", plugins.equals(running.plugins));
    }

    private static void requireSame(String setting, boolean same) {
        if (!same) {
            throw new ConfigurationException(
                    setting + " can't change while the worker runs; restart the worker, or undo that change");
        }
    }
}
