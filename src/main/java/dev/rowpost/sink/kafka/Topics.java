package dev.rowpost.sink.kafka;

import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.sink.NameTemplate;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Says which topic an event goes to, and remembers the topics that were missing. */
final class Topics {

    private static final NameTemplate.Rules RULES = new NameTemplate.Rules(
            "up to 249 ASCII letters, digits, dots, underscores and hyphens",
            UnaryOperator.identity(),
            Pattern.compile("[^a-zA-Z0-9._-]"),
            Pattern.compile("\\.{1,2}$|__"),
            249);

    private static final int MAX_MISSING = 1000;

    private final NameTemplate template;
    private final Set<String> missing = ConcurrentHashMap.newKeySet();

    Topics(Options options) {
        template = NameTemplate.routable(options, "topic", "{schema}.{table}", RULES, "");
    }

    boolean isRouted() {
        return template.isRouted();
    }

    /** Whether the brokers have already had their time to create this topic. */
    boolean wasMissing(String topic) {
        return missing.contains(topic);
    }

    void recordMissing(String topic) {
        if (missing.size() < MAX_MISSING) {
            missing.add(topic);
        }
    }

    void recordFound(String topic) {
        if (!missing.isEmpty()) {
            missing.remove(topic);
        }
    }

    String of(Event event) {
        return template.of(event);
    }

    /** The topics that are known before any event is, which a routed one isn't. */
    List<String> of(List<Table> tables) {
        return isRouted()
                ? List.of()
                : tables.stream()
                        .map(table -> template.of(table.capturedAs()))
                        .distinct()
                        .toList();
    }
}
