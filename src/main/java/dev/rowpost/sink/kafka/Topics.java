package dev.rowpost.sink.kafka;

import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.sink.NameTemplate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Says which topic an event goes to. */
final class Topics {
    /** An emitted event counts as a row of a table that is named after its type, in this schema. */
    private static final String EMITTED_SCHEMA = "outbox";

    private static final NameTemplate.Rules RULES = new NameTemplate.Rules(
            "up to 249 ASCII letters, digits, dots, underscores and hyphens",
            UnaryOperator.identity(),
            Pattern.compile("[^a-zA-Z0-9._-]"),
            Pattern.compile("\\.{1,2}$|__"),
            249);

    private final NameTemplate template;

    Topics(Options options) {
        template = new NameTemplate(options, "topic", "{schema}.{table}", RULES);
    }

    static TableName origin(Event event) {
        Table table = event.table();
        return table == null ? new TableName(EMITTED_SCHEMA, event.source()) : table.capturedAs();
    }

    String of(TableName origin) {
        return template.of(origin);
    }
}
