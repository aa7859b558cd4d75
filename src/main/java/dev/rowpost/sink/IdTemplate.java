package dev.rowpost.sink;

import dev.rowpost.api.Column;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** An option that names each row in a copy, such as a document's {@code id}. It is only accepted for a table if it gives each key an id of its own. */
public final class IdTemplate {
    private static final int MAX_LITERAL_CHARACTERS = 128;

    /** These keep their meaning when a column is called the same. */
    private static final Set<String> OWN_NAMES = Set.of("key", "schema", "table");

    private final Options options;
    private final String option;
    private final String item;
    private final Template template;

    /** Takes the option's name, and what the destination keeps a row in, such as "document". */
    public IdTemplate(Options options, String option, String item) {
        this.options = options;
        this.option = option;
        this.item = item;
        template = Template.read(options, option, "{key}");
        if (template.names().isEmpty()) {
            throw options.invalid(
                    option, "would give every row the same " + item + "; put {key} or the key's columns in it");
        }
        if (String.join("", template.literals()).length() > MAX_LITERAL_CHARACTERS) {
            throw options.invalid(
                    option, "is too long; keep its fixed text to " + MAX_LITERAL_CHARACTERS + " characters");
        }
    }

    public RowIds bind(Table table) {
        List<Column> key = table.key().stream()
                .map(name -> table.columns().stream()
                        .filter(column -> column.name().equals(name))
                        .findAny()
                        .orElseGet(() -> new Column(name, "text", "text", List.of())))
                .toList();
        List<String> literals = new ArrayList<>();
        List<Integer> slots = new ArrayList<>();
        StringBuilder literal = new StringBuilder(template.literals().get(0));
        for (int i = 0; i < template.names().size(); i++) {
            String name = template.names().get(i);
            int column = OWN_NAMES.contains(name) ? -1 : position(key, name);
            if (column >= 0 || name.equals("key")) {
                slots.add(column >= 0 || key.size() == 1 ? Math.max(column, 0) : RowIds.WHOLE_KEY);
                literals.add(literal.toString());
                literal.setLength(0);
            } else if (name.equals("schema") || name.equals("table")) {
                literal.append(
                        name.equals("schema")
                                ? table.capturedAs().schema()
                                : table.capturedAs().table());
            } else {
                throw refusal(
                        table,
                        "uses {" + name + "}, which is not in the key, so a change of it would leave the old " + item
                                + " behind. If it is unique and not null, you can capture the table again with it as key");
            }
            literal.append(template.literals().get(i + 1));
        }
        literals.add(literal.toString());
        if (!slots.contains(RowIds.WHOLE_KEY) && slots.stream().distinct().count() < key.size()) {
            throw refusal(table, "leaves out part of the key, so two rows would share a " + item);
        }
        if (!literals.subList(1, slots.size()).stream()
                .allMatch(between -> between.matches("(?s)[ \\p{Punct}&&[^%]].*"))) {
            throw refusal(
                    table, "needs punctuation such as : right after each column but the last, to keep them apart");
        }
        return new RowIds(key, literals, slots);
    }

    /** A column's old name still counts, so that a rename doesn't stop the queue. */
    private static int position(List<Column> key, String name) {
        return IntStream.concat(
                        IntStream.range(0, key.size())
                                .filter(i -> key.get(i).name().equals(name)),
                        IntStream.range(0, key.size())
                                .filter(i -> key.get(i).formerNames().contains(name)))
                .findFirst()
                .orElse(-1);
    }

    private ConfigurationException refusal(Table table, String problem) {
        return options.invalid(
                option, problem + ". For " + table.name() + " use {key}, or {" + String.join("}:{", table.key()) + "}");
    }
}
