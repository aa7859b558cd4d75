package dev.rowpost.transform.jq;

import static dev.rowpost.transform.jq.Value.Null.NULL;

import dev.rowpost.api.EventRejectedException;
import dev.rowpost.transform.jq.Value.Bool;
import dev.rowpost.transform.jq.Value.Str;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;

/** Reads JSON so that a number keeps every digit, and writes it as {@code jq -c} does. */
public final class JsonValues {
    /** The longest text that {@link #write} makes, in characters. */
    static final int MAX_RESULT = 16 << 20;

    private static final int MAX_DEPTH = 500;
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_PROPERTY_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonValues() {}

    /** Reads the start of an array of UTF-8. Anything but one JSON value rejects the event. */
    public static Value read(byte[] json, int length) {
        return tryRead(json, length).orElseThrow(() -> new EventRejectedException("the text isn't JSON"));
    }

    static Optional<Value> tryRead(byte[] json, int length) {
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), json, 0, length)) {
            JsonToken first = parser.nextToken();
            return first == null
                    ? Optional.empty()
                    : Optional.of(read(parser, first)).filter(value -> parser.nextToken() == null);
        } catch (StreamConstraintsException e) {
            throw tooDeep();
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }

    private static Value read(JsonParser parser, JsonToken token) {
        return switch (token) {
            case START_OBJECT -> {
                Map<String, Value> members = new LinkedHashMap<>();
                for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                    members.put(Unicode.withoutLoneSurrogates(name), read(parser, parser.nextToken()));
                }
                yield new Obj(members);
            }
            case START_ARRAY -> {
                List<Value> items = new ArrayList<>();
                for (JsonToken next = parser.nextToken(); next != JsonToken.END_ARRAY; next = parser.nextToken()) {
                    items.add(read(parser, next));
                }
                yield new Arr(items);
            }
            case VALUE_STRING -> new Str(Unicode.withoutLoneSurrogates(parser.getString()));
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Num.ofJson(parser.getString());
            case VALUE_TRUE, VALUE_FALSE -> Bool.of(token == JsonToken.VALUE_TRUE);
            default -> NULL;
        };
    }

    /** The value as JSON on one line. One past the limits rejects the event. */
    public static String write(Value value) {
        StringBuilder out = new StringBuilder(value instanceof Arr || value instanceof Obj ? 256 : 16);
        write(value, out, 0);
        return out.toString();
    }

    /** A string as it is, and any other value as JSON, like jq's {@code tostring}. */
    public static String text(Value value) {
        return value instanceof Str string ? string.text() : write(value);
    }

    private static void write(Value value, StringBuilder out, int depth) {
        if (depth > MAX_DEPTH) {
            throw tooDeep();
        } else if (value instanceof Obj object) {
            String separator = "";
            out.append('{');
            for (Map.Entry<String, Value> member : object.members().entrySet()) {
                quote(member.getKey(), out.append(separator));
                write(member.getValue(), out.append(':'), depth + 1);
                separator = ",";
            }
            out.append('}');
        } else if (value instanceof Arr array) {
            out.append('[');
            for (int i = 0; i < array.size(); i++) {
                write(array.get(i), out.append(i == 0 ? "" : ","), depth + 1);
            }
            out.append(']');
        } else if (value instanceof Str string) {
            quote(string.text(), out);
        } else if (value instanceof Num number) {
            out.append(number.text());
        } else {
            out.append(value == NULL ? "null" : String.valueOf(value.isTrue()));
        }
        if (out.length() > MAX_RESULT) {
            throw new EventRejectedException("its result is over the limit of " + MAX_RESULT + " characters");
        }
    }

    private static void quote(String text, StringBuilder out) {
        out.append('"');
        int done = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c == '"' || c == '\\' || c == 0x7F) {
                int named = "\"\\\b\f\n\r\t".indexOf(c);
                out.append(text, done, i).append('\\');
                out.append(named < 0 ? "u" + HexFormat.of().toHexDigits(c) : "\"\\bfnrt".substring(named, named + 1));
                done = i + 1;
            }
        }
        out.append(done == 0 ? text : text.substring(done)).append('"');
    }

    private static EventRejectedException tooDeep() {
        return new EventRejectedException("a value is nested deeper than the limit of " + MAX_DEPTH + " levels");
    }
}
