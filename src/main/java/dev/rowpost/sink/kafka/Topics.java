package dev.rowpost.sink.kafka;

import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.sink.NameTemplate;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Says which topic an event goes to, and remembers the topics that were missing. */
final class Topics {
    /** An emitted event counts as a row of a table that is named after its type, in this schema. */
    private static final String EMITTED_SCHEMA = "outbox";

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
        template = new NameTemplate(options, "topic", "{schema}.{table}", RULES);
    }

    static TableName origin(Event event) {
        Table table = event.table();
        return table == null ? new TableName(EMITTED_SCHEMA, event.source()) : table.capturedAs();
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

    String of(TableName origin) {
        return template.of(origin);
    }
}
