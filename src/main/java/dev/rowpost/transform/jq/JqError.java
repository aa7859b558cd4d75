package dev.rowpost.transform.jq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.transform.jq.Value.Str;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An error that {@code try} catches. {@code catch} gets jq's own message, which quotes values. The exception's message,
 * which is stored and logged, has only their types.
 */
class JqError extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final Pattern PLACEHOLDER = Pattern.compile("%[vtjks]");

    private final transient Supplier<Value> value;
    private final transient Supplier<String> message;

    JqError(Supplier<Value> value, Supplier<String> message) {
        super(null, null, false, false);
        this.value = value;
        this.message = message;
    }

    /**
     * Each placeholder takes one value: {@code %t} for its type, {@code %v} for its type and its start, {@code %k} and
     * {@code %j} for a short and a longer start, and {@code %s} for its text up to any NUL.
     */
    static JqError of(String template, Value... values) {
        return new JqError(
                () -> new Str(fill(template, values, JqError::show)),
                () -> fill(template.replace("\"%s\"", "%s"), values, (placeholder, value) -> value.type()));
    }

    /** What jq's {@code error} raises. */
    static JqError raised(Value value) {
        return new JqError(() -> value, () -> JsonValues.text(value));
    }

    /** For an error that quotes only the expression. */
    JqError inFull() {
        return new JqError(value, () -> JsonValues.text(value()));
    }

    /** For an error whose message in jq would mislead an operator. */
    JqError explained(String explanation) {
        return new JqError(value, () -> explanation);
    }

    Value value() {
        return value.get();
    }

    @Override
    public String getMessage() {
        return message.get();
    }

    private static String fill(String template, Value[] values, BiFunction<String, Value, String> show) {
        Iterator<Value> next = List.of(values).iterator();
        return PLACEHOLDER
                .matcher(template)
                .replaceAll(found -> Matcher.quoteReplacement(show.apply(found.group(), next.next())));
    }

    private static String show(String placeholder, Value value) {
        return switch (placeholder) {
            case "%t" -> value.type();
            case "%v" -> value.type() + " (" + start(value, 14) + ")";
            case "%k" -> start(value, 14);
            case "%j" -> start(value, 29);
            default -> JsonValues.text(value).split("\0", 2)[0];
        };
    }

    private static String start(Value value, int maxBytes) {
        String json = JsonValues.write(value);
        byte[] bytes = json.getBytes(UTF_8);
        return bytes.length <= maxBytes ? json : new String(bytes, 0, maxBytes - 3, UTF_8) + "...";
    }
}
