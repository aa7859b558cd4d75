package dev.rowpost.sink;

import dev.rowpost.api.Event;
import dev.rowpost.endpoint.Endpoint;
import dev.rowpost.transform.TransformedEvent;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * What a stream sink sends beside an event's body, after the queue's transform if there is one. The body is
 * {@link Event#writeJson}, and {@link NameTemplate#of(Event)} names the destination.
 */
public final class Message {
    private Message() {}

    /** The transform's key, or else the event's own as JSON. */
    public static String key(Event event) {
        String key = event instanceof TransformedEvent transformed ? transformed.messageKey() : null;
        return key == null ? event.keyJson() : key;
    }

    /** The transform's headers, and {@code traceparent}. Names are HTTP tokens, and no value has a line break. */
    public static Map<String, String> headers(Event event) {
        Map<String, String> given = event instanceof TransformedEvent transformed ? transformed.headers() : Map.of();
        String traceparent = event.traceparent();
        if (traceparent == null || given.keySet().stream().anyMatch("traceparent"::equalsIgnoreCase)) {
            return given;
        }
        Map<String, String> headers = new LinkedHashMap<>(given);
        headers.put("traceparent", traceparent);
        return headers;
    }

    /** The route of an event of a routed sink. It is row data, and may have any character. */
    public static String route(Event event) {
        return Objects.requireNonNull(((TransformedEvent) event).route());
    }

    /** The endpoint of an event of a sink that has endpoints. */
    public static Endpoint endpoint(Event event) {
        return Objects.requireNonNull(((TransformedEvent) event).endpoint());
    }
}
