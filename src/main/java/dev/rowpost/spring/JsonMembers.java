package dev.rowpost.spring;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.core.json.JsonFactory;

/** Reads and adds the top-level members of a JSON object. Values are copied as text, so a number keeps every digit. */
final class JsonMembers {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** A value as JSON, and as text if it is a string. */
    private record Value(String json, @Nullable String text) {}

    private JsonMembers() {}

    /** The members whose values are strings. Anything but an object has none. */
    static Map<String, String> strings(String json) {
        Map<String, String> strings = new HashMap<>();
        read(json).orElse(Map.of()).forEach((name, value) -> {
            if (value.text() != null) {
                strings.put(name, value.text());
            }
        });
        return strings;
    }

    /** Adds the members that the object lacks. Anything but an object is returned as it is. */
    static String withDefaults(String json, Map<String, String> defaults) {
        return read(json)
                .map(members -> {
                    defaults.forEach((name, text) -> members.putIfAbsent(name, new Value(quote(text), text)));
                    return write(members);
                })
                .orElse(json);
    }

    /** Adds {@code paidAt} beside {@code paid_at}. */
    static String withCamelCaseCopies(String json) {
        Map<String, Value> members = read(json).orElseThrow();
        new LinkedHashMap<>(members).forEach((name, value) -> {
            if (name.contains("_")) {
                members.putIfAbsent(camelCase(name), value);
            }
        });
        return write(members);
    }

    private static String camelCase(String name) {
        StringBuilder camel = new StringBuilder();
        for (String word : name.split("_", -1)) {
            camel.append(camel.isEmpty() ? word : org.springframework.util.StringUtils.capitalize(word));
        }
        return camel.toString();
    }

    private static Optional<Map<String, Value>> read(String json) {
        Map<String, Value> members = new LinkedHashMap<>();
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), json.toCharArray())) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return Optional.empty();
            }
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                JsonToken token = parser.nextToken();
                int start = (int) parser.currentTokenLocation().getCharOffset();
                String text = token == JsonToken.VALUE_STRING ? parser.getString() : null;
                parser.skipChildren();
                members.put(
                        name,
                        new Value(
                                json.substring(
                                        start, (int) parser.currentLocation().getCharOffset()),
                                text));
            }
            return parser.nextToken() == null ? Optional.of(members) : Optional.empty();
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    private static String write(Map<String, Value> members) {
        return members.entrySet().stream()
                .map(member -> quote(member.getKey()) + ":" + member.getValue().json())
                .collect(Collectors.joining(",", "{", "}"));
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        JsonStringEncoder.getInstance().quoteAsString(text, quoted);
        return quoted.append('"').toString();
    }
}
