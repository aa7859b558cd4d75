package dev.rowpost.transform.jq;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rowpost.api.EventRejectedException;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;
import org.jspecify.annotations.Nullable;

/** Reads and writes JSON so that a number keeps every digit. */
public final class JsonValues {
    /** The longest text that {@link #write} makes, in characters. */
    static final int MAX_RESULT = 16 << 20;

    private static final int MAX_DEPTH = 500;
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonValues() {}

    /** Reads the start of an array of UTF-8. Anything but one JSON value rejects the event. */
    public static JsonNode read(byte[] json, int length) {
        try (JsonParser parser = JSON.createParser(json, 0, length)) {
            JsonNode value = read(parser, parser.nextToken());
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "text after the value");
            }
            return value;
        } catch (StreamConstraintsException e) {
            throw tooDeep();
        } catch (IOException e) {
            throw new EventRejectedException("the text isn't JSON");
        }
    }

    private static JsonNode read(JsonParser parser, @Nullable JsonToken token) throws IOException {
        return switch (Objects.requireNonNullElse(token, JsonToken.NOT_AVAILABLE)) {
            case START_OBJECT -> {
                ObjectNode object = NODES.objectNode();
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    object.set(name, read(parser, parser.nextToken()));
                }
                yield object;
            }
            case START_ARRAY -> {
                ArrayNode array = NODES.arrayNode();
                for (JsonToken next = parser.nextToken(); next != JsonToken.END_ARRAY; next = parser.nextToken()) {
                    array.add(read(parser, next));
                }
                yield array;
            }
            case VALUE_STRING -> NODES.textNode(parser.getText());
            case VALUE_NUMBER_INT ->
                isLong(parser) ? JsonNodeUtils.asNumericNode(parser.getLongValue()) : new ExactNumber(parser.getText());
            case VALUE_NUMBER_FLOAT -> new ExactNumber(parser.getText());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(token == JsonToken.VALUE_TRUE);
            case VALUE_NULL -> NODES.nullNode();
            default -> throw new JsonParseException(parser, "no value");
        };
    }

    private static boolean isLong(JsonParser parser) throws IOException {
        return parser.getTextLength() <= 20
                && !(parser.getTextLength() == 2 && parser.getText().equals("-0"))
                && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
    }

    /** The value as JSON on one line. One past the limits rejects the event. */
    public static String write(JsonNode value) {
        StringBuilder out = new StringBuilder(256);
        write(value, out, 0);
        return out.toString();
    }

    /** A string as it is, and any other value as JSON, like jq's {@code tostring}. */
    public static String text(JsonNode value) {
        return value.isTextual() ? value.textValue() : write(value);
    }

    private static void write(JsonNode value, StringBuilder out, int depth) {
        if (depth > MAX_DEPTH) {
            throw tooDeep();
        } else if (value.isObject()) {
            String separator = "";
            out.append('{');
            for (Map.Entry<String, JsonNode> member : value.properties()) {
                quote(member.getKey(), out.append(separator));
                write(member.getValue(), out.append(':'), depth + 1);
                separator = ",";
            }
            out.append('}');
        } else if (value.isArray()) {
            out.append('[');
            for (int i = 0; i < value.size(); i++) {
                write(value.get(i), out.append(i == 0 ? "" : ","), depth + 1);
            }
            out.append(']');
        } else if (value.isTextual()) {
            quote(value.textValue(), out);
        } else {
            out.append(value.asText());
        }
        if (out.length() > MAX_RESULT) {
            throw new EventRejectedException("its result is over the limit of " + MAX_RESULT + " characters");
        }
    }

    private static void quote(String text, StringBuilder out) {
        out.append('"');
        int start = 0;
        for (int i = 0; i < text.length(); i++) {
            char one = text.charAt(i);
            if (one < ' ' || one == '"' || one == '\\' || one == 0x7F) {
                // Jackson would write hexadecimal digits in upper case, and leave 0x7F as it is.
                int letter = "\"\\\b\f\n\r\t".indexOf(one);
                out.append(text, start, i).append('\\');
                out.append(letter < 0 ? "u" + HexFormat.of().toHexDigits(one) : "\"\\bfnrt".charAt(letter));
                start = i + 1;
            }
        }
        out.append(text, start, text.length()).append('"');
    }

    private static EventRejectedException tooDeep() {
        return new EventRejectedException("a value is nested deeper than the limit of " + MAX_DEPTH + " levels");
    }
}
