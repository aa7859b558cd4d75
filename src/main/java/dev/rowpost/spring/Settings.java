package dev.rowpost.spring;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.worker.ConnectionLimit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;

/** The {@code rowpost.*} properties. */
record Settings(Binder binder) {
    private static final ResolvableType QUEUES = ResolvableType.forClassWithGenerics(
            Map.class,
            ResolvableType.forClass(String.class),
            ResolvableType.forClassWithGenerics(Map.class, String.class, String.class));

    static Settings of(Environment environment) {
        return new Settings(Binder.get(environment));
    }

    Optional<String> dataSource() {
        return Optional.ofNullable(
                binder.bind("rowpost.data-source", String.class).orElse(null));
    }

    boolean autoStartup() {
        return binder.bind("rowpost.auto-startup", Boolean.class).orElse(true);
    }

    Optional<Integer> maxConnections() {
        return connections("rowpost.max-connections");
    }

    OptionalInt targetConnections() {
        return connections("rowpost.target-connections").map(OptionalInt::of).orElse(OptionalInt.empty());
    }

    private Optional<Integer> connections(String property) {
        Optional<Integer> limit =
                Optional.ofNullable(binder.bind(property, Integer.class).orElse(null));
        if (limit.filter(number -> number < 1 || number > ConnectionLimit.MAX).isPresent()) {
            throw new ConfigurationException(property + " must be from 1 to " + ConnectionLimit.MAX);
        }
        return limit;
    }

    /** Each queue's keys, nested as in {@code rowpost.yaml}. */
    Map<String, Map<String, Object>> queues() {
        Map<String, Map<String, Object>> queues = new LinkedHashMap<>();
        binder.bind("rowpost.queues", Bindable.<Map<String, Map<String, String>>>of(QUEUES))
                .orElse(Map.of())
                .forEach((queue, properties) -> {
                    Map<String, Object> keys = new LinkedHashMap<>();
                    properties.forEach((name, value) -> put("rowpost.queues." + queue, keys, pathOf(name), value));
                    queues.put(queue, keys);
                });
        return queues;
    }

    /** The names beneath a sink's option, such as those of headers, are the user's own. Their dots and hyphens stay. */
    private static List<String> pathOf(String name) {
        // The rabbitmq sink's management section has options of its own.
        int ownLevels = name.startsWith("sink.management.") ? 3 : 2;
        String[] path = name.split("\\.", ownLevels + 1);
        for (int level = 0; level < Math.min(ownLevels, path.length); level++) {
            path[level] = path[level].replace('-', '_');
        }
        return List.of(path);
    }

    @SuppressWarnings("unchecked") // This method has made every nested map.
    private static void put(String place, Map<String, Object> keys, List<String> path, String value) {
        String key = path.get(0);
        if (path.size() == 1) {
            // The binder gives the sources in their order of precedence.
            keys.putIfAbsent(key, value);
        } else if (keys.computeIfAbsent(key, any -> new LinkedHashMap<>()) instanceof Map<?, ?> inner) {
            put(place + "." + key, (Map<String, Object>) inner, path.subList(1, path.size()), value);
        } else {
            throw new ConfigurationException(place + "." + key + " has both a value and keys beneath it; remove one");
        }
    }
}
