package dev.rowpost.transform;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Op;
import dev.rowpost.api.Options;
import dev.rowpost.transform.jq.JsonValues;
import dev.rowpost.transform.jq.Query;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A queue's jq expressions. It is thread-safe. */
public final class Transform {
    private static final List<String> PARTS = List.of("when", "body", "route", "key", "headers");
    private static final int MAX_ROUTE = 255;
    private static final int MAX_HEADERS = 16 * 1024;
    private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]{1,255}");
    private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0A-\\x1F\\x7F]");

    private final Map<String, Query> queries;
    private final boolean routesAreCustomers;

    /** Reads the section {@code transform}. */
    public Transform(Options options) {
        this(new HashMap<>(), false);
        for (String part : PARTS) {
            Optional<String> text = options.text(part);
            try {
                text.ifPresent(expression -> queries.put(part, Query.parse(expression)));
            } catch (IllegalArgumentException e) {
                throw options.invalid(part, String.valueOf(e.getMessage()));
            }
        }
        options.refuseUnknownKeys();
    }

    private Transform(Map<String, Query> queries, boolean routesAreCustomers) {
        this.queries = queries;
        this.routesAreCustomers = routesAreCustomers;
    }

    /** The same, but a row that an update moves to another route goes there without its old values, which were another customer's. */
    public Transform forCustomers() {
        return new Transform(queries, true);
    }

    public boolean hasRoute() {
        return queries.containsKey("route");
    }

    /**
     * Returns what to send, or nothing if the event is to be skipped.
     *
     * @throws EventRejectedException if an expression fails on this event
     */
    public Optional<TransformedEvent> apply(Event event) {
        EventJson json = EventJson.of(event);
        Input input = new Input(json.parse(), json.size());
        if (queries.containsKey("when")
                && run("when", input).filter(Transform::isTrue).isEmpty()) {
            return Optional.empty();
        }
        String route = part("route", input, Transform::route);
        Function<JsonNode, byte[]> write = value -> JsonValues.write(value).getBytes(UTF_8);
        boolean hidesBefore = routesAreCustomers && event.op() == Op.UPDATE && hadOtherRoute(input, route);
        if (hidesBefore) {
            UpdateJson.hideBefore(input.json());
        }
        return Optional.of(new TransformedEvent(
                event,
                json.size(),
                hidesBefore && !queries.containsKey("body") ? write.apply(input.json()) : part("body", input, write),
                route,
                part("key", input, Transform::key),
                Objects.requireNonNullElse(part("headers", input, Transform::headers), Map.of())));
    }

    private record Input(JsonNode json, int bytes) {}

    /** Whether the row as it was would have gone elsewhere, or nowhere. */
    private boolean hadOtherRoute(Input update, @Nullable String route) {
        if (!update.json().path("before").isObject()) {
            return false;
        }
        JsonNode unchanged = UpdateJson.unchanged(update.json());
        try {
            return !Objects.equals(route, part("route", new Input(unchanged, update.bytes()), Transform::route));
        } catch (EventRejectedException e) {
            return true;
        }
    }

    private Optional<JsonNode> run(String part, Input input) {
        try {
            return Objects.requireNonNull(queries.get(part)).apply(input.json(), input.bytes());
        } catch (EventRejectedException e) {
            throw failure(part, e.getMessage());
        }
    }

    /** Null if the transform has no such part. */
    private <T> @Nullable T part(String part, Input input, Function<JsonNode, T> convert) {
        if (!queries.containsKey(part)) {
            return null;
        }
        JsonNode value =
                run(part, input).orElseThrow(() -> failure(part, "it gives no value; to skip an event, use when"));
        try {
            return convert.apply(value);
        } catch (EventRejectedException e) {
            throw failure(part, e.getMessage());
        }
    }

    private static EventRejectedException failure(String part, @Nullable String reason) {
        return new EventRejectedException(Failure.of(Failure.Kind.REJECTED, "an error in transform." + part)
                .withAdvice("Change the expression, and try it with rowpost preview")
                .withMessage("transform." + part + " failed: " + reason));
    }

    private static boolean isTrue(JsonNode value) {
        return value.isBoolean() ? value.booleanValue() : !value.isNull();
    }

    private static String route(JsonNode value) {
        String route = value.isNull() || value.isContainerNode() ? "" : JsonValues.text(value);
        if (route.isEmpty() || route.length() > MAX_ROUTE) {
            throw new EventRejectedException(
                    "a route must be a string or a number of 1 to " + MAX_ROUTE + " characters, and this is "
                            + (value.isValueNode() && !value.isNull()
                                    ? route.length() + " characters long"
                                    : value.getNodeType().toString().toLowerCase(Locale.ROOT)));
        }
        return route;
    }

    private static String key(JsonNode value) {
        if (value.isNull()) {
            throw new EventRejectedException("it gives null; add a fallback, such as // .key");
        }
        return JsonValues.text(value);
    }

    private static Map<String, String> headers(JsonNode object) {
        if (!object.isObject() && !object.isNull()) {
            throw new EventRejectedException("it must give an object, such as {\"x-tenant\": .after.tenant}");
        }
        Map<String, String> headers = new LinkedHashMap<>();
        int size = 0;
        for (Map.Entry<String, JsonNode> member : object.properties()) {
            String name = member.getKey();
            String value = JsonValues.text(member.getValue());
            size += name.length() + value.length();
            if (size > MAX_HEADERS) {
                throw new EventRejectedException("the headers have more than " + MAX_HEADERS + " characters");
            } else if (!HEADER_NAME.matcher(name).matches()) {
                throw new EventRejectedException(
                        "a header's name may have only letters, digits and a few signs, such as - and _");
            } else if (CONTROL.matcher(value).find()) {
                throw new EventRejectedException(
                        "header " + name + " has a line break or another control character; encode it with @uri");
            } else if (!member.getValue().isNull()) {
                headers.put(name, value);
            }
        }
        return Collections.unmodifiableMap(headers);
    }
}
