package dev.rowpost.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Names a table's index, or an event's topic. Users' data lives under these names, so the mapping must never change. */
public final class NameTemplate {
    private static final int HASH_DIGITS = 8;

    /** An emitted event counts as a row of a table that is named after its type, in this schema. */
    private static final String EMITTED_SCHEMA = "outbox";

    private static final int MAX_REMEMBERED = 1000;

    private final Map<TableName, String> names = new ConcurrentHashMap<>();
    private final String separators;
    private final Template template;
    private final Rules rules;

    /**
     * What a destination takes as a name.
     *
     * @param inWords the rules, for a message
     * @param fold applied to the schema and the table first
     * @param illegal matches each character that has to become an underscore
     * @param illegalStart matches the start of a name that needs a letter in front
     */
    public record Rules(
            String inWords, UnaryOperator<String> fold, Pattern illegal, Pattern illegalStart, int maxBytes) {}

    /** For a copy sink, whose names have no route. */
    public NameTemplate(Options options, String key, String fallback, Rules rules) {
        this(options, key, fallback, rules, List.of("schema", "table"), "");
    }

    /**
     * For a stream sink, whose names may have <code>{route}</code>.
     *
     * @param separators the characters that divide a name into parts, such as a subject's dots. A route can't add one.
     */
    public static NameTemplate routable(Options options, String key, String fallback, Rules rules, String separators) {
        return new NameTemplate(options, key, fallback, rules, List.of("route", "schema", "table"), separators);
    }

    private NameTemplate(
            Options options, String key, String fallback, Rules rules, List<String> placeholders, String separators) {
        this.template = Template.read(options, key, fallback);
        this.rules = rules;
        this.separators = separators;
        if (!placeholders.containsAll(template.names())) {
            throw options.invalid(
                    key,
                    "has an unknown placeholder; use {schema} and {table}"
                            + (placeholders.contains("route") ? ", or {route}" : ""));
        }
        String sample = template.fill(name -> "x");
        if (!isLegal(sample) || !rules.fold().apply(sample).equals(sample)) {
            throw options.invalid(key, "is not a legal name; use " + rules.inWords());
        }
    }

    public boolean isRouted() {
        return template.names().contains("route");
    }

    /** The name for an event's message. */
    public String of(Event event) {
        Table table = event.table();
        TableName origin = table == null ? new TableName(EMITTED_SCHEMA, event.source()) : table.capturedAs();
        if (isRouted()) {
            return of(origin, Message.route(event));
        }
        if (names.size() > MAX_REMEMBERED) {
            names.clear();
        }
        return names.computeIfAbsent(origin, this::of);
    }

    /** The name for a table's events, if {@link #isRouted()} is false. */
    public String of(TableName table) {
        return of(table, "");
    }

    private String fill(TableName table, String route) {
        return template.fill(part -> rules.fold()
                .apply(
                        switch (part) {
                            case "schema" -> table.schema();
                            case "table" -> table.table();
                            default -> route;
                        }));
    }

    /** A name that had to be altered ends in a hash of the original, so that different names stay different. */
    private String of(TableName table, String route) {
        String onePart = route;
        for (int i = 0; i < separators.length(); i++) {
            onePart = onePart.replace(separators.charAt(i), '_');
        }
        String name = fill(table, route);
        if (isLegal(name) && onePart.equals(route)) {
            return name;
        }
        String legal = rules.illegal().matcher(fill(table, onePart)).replaceAll("_");
        if (rules.illegalStart().matcher(legal).lookingAt()) {
            legal = "t" + legal;
        }
        return shorten(legal) + "-" + Sha256.hex(name).substring(0, HASH_DIGITS);
    }

    private boolean isLegal(String name) {
        return !name.isEmpty()
                && !rules.illegal().matcher(name).find()
                && !rules.illegalStart().matcher(name).lookingAt()
                && name.getBytes(UTF_8).length <= rules.maxBytes();
    }

    private String shorten(String name) {
        int room = rules.maxBytes() - HASH_DIGITS - 1;
        int end = 0;
        while (end < name.length()) {
            String next = Character.toString(name.codePointAt(end));
            room -= next.getBytes(UTF_8).length;
            if (room < 0) {
                break;
            }
            end += next.length();
        }
        return name.substring(0, end);
    }
}
