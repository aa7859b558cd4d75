package dev.rowpost.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One table's keys as the ids of documents or the keys of a cache, and back. Users' data lives under these ids, so the mapping must never change. */
public final class RowIds {
    /** In place of a column's position: the texts of a composite key as a JSON array. */
    static final int WHOLE_KEY = -1;

    private static final int MAX_BYTES = 512;
    private static final String HASHED = "rowpost-sha256-";
    private static final String INTEGER = "0|-?[1-9]\\d*";

    /** Types whose text has an unambiguous end, whatever punctuation follows. They are never escaped. */
    private static final Map<String, String> SELF_DELIMITING = Map.of(
            "smallint", INTEGER,
            "integer", INTEGER,
            "bigint", INTEGER,
            "uuid", "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    private final List<Column> key;
    private final List<String> literals;
    private final List<Integer> slots;
    private @Nullable Pattern idPattern;

    /** Takes the key's column for each placeholder, and the text before each placeholder and after the last. */
    RowIds(List<Column> key, List<String> literals, List<Integer> slots) {
        this.key = key;
        this.literals = literals;
        this.slots = slots;
    }

    /** Takes the key's values from the row; or from the fallback, for an event that is older than a change of key. */
    public String of(Row row, @Nullable Row fallback) {
        List<String> values = new ArrayList<>(key.size());
        for (Column column : key) {
            String value = row.get(column.name());
            value = value == null && fallback != null ? fallback.get(column.name()) : value;
            if (value == null) {
                throw Failures.rejected(
                        "no value for the key's column " + column.name(),
                        "Discard it, and run rowpost verify --repair",
                        "the event has no value for the key's column " + column.name());
            }
            values.add(value);
        }
        return of(values);
    }

    public String of(List<String> values) {
        StringBuilder text = new StringBuilder(prefix());
        for (int i = 0; i < slots.size(); i++) {
            String value = slots.get(i) == WHOLE_KEY
                    ? JsonMapper.shared().writeValueAsString(values)
                    : values.get(slots.get(i));
            text.append(isEscaped(i) ? escape(value, literals.get(i + 1).charAt(0)) : value);
            text.append(literals.get(i + 1));
        }
        String id = text.toString();
        boolean fits = !id.isEmpty() && (id.length() <= MAX_BYTES / 3 || id.getBytes(UTF_8).length <= MAX_BYTES);
        // The prefix and the suffix stay, so that in a shared index the id still shows its table.
        return fits ? id : prefix() + HASHED + Sha256.hex(id) + suffix();
    }

    /** A value's text in PostgreSQL, for the types of key whose JSON differs from it. */
    private static String textOf(Column column, JsonNode value) {
        String json = value.asString("");
        String type = column.baseSqlType();
        if (type.startsWith("timestamp")) {
            return json.replaceFirst("^(.{10})T(.{8})(?:\\.0+|(\\.\\d*[1-9])0*)(Z?)$", "$1 $2$3$4")
                    .replaceFirst("Z$", "+00");
        } else if (type.equals("bytea") && json.matches("[A-Za-z0-9+/]*={0,2}") && json.length() % 4 == 0) {
            return "\\x" + HexFormat.of().formatHex(Base64.getDecoder().decode(json));
        }
        return value.isBoolean() ? json.substring(0, 1) : json;
    }

    /** The key whose events write this document, if any does. Only a hashed id needs the document's fields. */
    public Optional<List<String>> keyOf(String id, JsonNode source) {
        Optional<List<String>> values = isHashed(id)
                ? Optional.of(key.stream()
                        .map(column -> textOf(column, source.path(column.name())))
                        .toList())
                : parse(id);
        return values.filter(found -> found.size() == key.size() && of(found).equals(id));
    }

    /** Whether the id stands for one that was too long. */
    public boolean isHashed(String id) {
        return id.startsWith(prefix() + HASHED);
    }

    public boolean matchesFixedParts(String id) {
        return id.startsWith(prefix()) && id.endsWith(suffix());
    }

    /** Whether one id could stand for a row of each table. */
    public boolean overlaps(RowIds other) {
        return overlaps(other.prefix(), other.suffix());
    }

    /** Whether an id of this table could start and end so. */
    public boolean overlaps(String start, String end) {
        return (prefix().startsWith(start) || start.startsWith(prefix()))
                && (suffix().endsWith(end) || end.endsWith(suffix()));
    }

    private Optional<List<String>> parse(String id) {
        Matcher parts = idPattern().matcher(id);
        if (!parts.matches()) {
            return Optional.empty();
        }
        List<String> values = new ArrayList<>(Collections.nCopies(key.size(), ""));
        try {
            for (int i = 0; i < slots.size(); i++) {
                String part = parts.group(i + 1);
                String value = isEscaped(i) ? URLDecoder.decode(part.replace("+", "%2B"), UTF_8) : part;
                if (slots.get(i) == WHOLE_KEY) {
                    return Optional.of(JsonMapper.shared()
                            .readTree(value)
                            .valueStream()
                            .map(text -> text.asString(""))
                            .toList());
                }
                values.set(slots.get(i), value);
            }
        } catch (IllegalArgumentException | JacksonException e) {
            return Optional.empty();
        }
        return Optional.of(values);
    }

    private Pattern idPattern() {
        if (idPattern == null) {
            StringBuilder regex = new StringBuilder(Pattern.quote(prefix()));
            for (int i = 0; i < slots.size(); i++) {
                regex.append('(')
                        .append(SELF_DELIMITING.getOrDefault(type(i), ".*?"))
                        .append(')');
                regex.append(Pattern.quote(literals.get(i + 1)));
            }
            idPattern = Pattern.compile(regex.toString(), Pattern.DOTALL);
        }
        return idPattern;
    }

    /** Without this, {@code {a}-{b}} would give ("x-y", "z") and ("x", "y-z") one document. */
    private static String escape(String value, char separator) {
        return value.replace("%", "%25")
                .replace(
                        String.valueOf(separator),
                        "%" + HexFormat.of().withUpperCase().toHexDigits((byte) separator));
    }

    private boolean isEscaped(int slot) {
        return slot < slots.size() - 1 && !SELF_DELIMITING.containsKey(type(slot));
    }

    private String type(int slot) {
        return slots.get(slot) == WHOLE_KEY ? "text" : key.get(slots.get(slot)).baseSqlType();
    }

    public String prefix() {
        return literals.get(0);
    }

    public String suffix() {
        return literals.get(slots.size());
    }
}
