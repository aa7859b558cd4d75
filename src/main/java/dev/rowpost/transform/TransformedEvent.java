package dev.rowpost.transform;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Event;
import dev.rowpost.api.Op;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.endpoint.Endpoint;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An event with the results of its transform. Its JSON is the body; all else that {@link Event} has is unchanged. */
public final class TransformedEvent implements Event {
    private final Event event;
    private final int eventBytes;
    private final byte @Nullable [] body;
    private final @Nullable String route;
    private final @Nullable String messageKey;
    private final Map<String, String> headers;
    private final @Nullable Endpoint endpoint;

    TransformedEvent(
            Event event,
            int eventBytes,
            byte @Nullable [] body,
            @Nullable String route,
            @Nullable String messageKey,
            Map<String, String> headers) {
        this(event, eventBytes, body, route, messageKey, headers, null);
    }

    private TransformedEvent(
            Event event,
            int eventBytes,
            byte @Nullable [] body,
            @Nullable String route,
            @Nullable String messageKey,
            Map<String, String> headers,
            @Nullable Endpoint endpoint) {
        this.event = event;
        this.eventBytes = eventBytes;
        this.body = body;
        this.route = route;
        this.messageKey = messageKey;
        this.headers = headers;
        this.endpoint = endpoint;
    }

    /** The same event with its route's endpoint, for a sink that has endpoints. */
    public TransformedEvent to(Endpoint endpoint) {
        return new TransformedEvent(event, eventBytes, body, route, messageKey, headers, endpoint);
    }

    public @Nullable Endpoint endpoint() {
        return endpoint;
    }

    public @Nullable String route() {
        return route;
    }

    public @Nullable String messageKey() {
        return messageKey;
    }

    public Map<String, String> headers() {
        return headers;
    }

    /** About how much memory the event beneath takes, however small the body is. */
    public int eventBytes() {
        return eventBytes;
    }

    /** About how much memory the results take. */
    public long bytes() {
        long bytes = (body == null ? 0L : body.length) + (messageKey == null ? 0 : messageKey.length());
        for (String value : headers.values()) {
            bytes += value.length();
        }
        return bytes;
    }

    @Override
    public String json() {
        return body == null ? event.json() : new String(body, UTF_8);
    }

    @Override
    public void writeJson(OutputStream out) throws IOException {
        if (body == null) {
            event.writeJson(out);
        } else {
            out.write(body);
        }
    }

    @Override
    public String id() {
        return event.id();
    }

    @Override
    public long seq() {
        return event.seq();
    }

    @Override
    public Op op() {
        return event.op();
    }

    @Override
    public String queue() {
        return event.queue();
    }

    @Override
    public String source() {
        return event.source();
    }

    @Override
    public @Nullable Table table() {
        return event.table();
    }

    @Override
    public @Nullable Row key() {
        return event.key();
    }

    @Override
    public String keyText() {
        return event.keyText();
    }

    @Override
    public String keyJson() {
        return event.keyJson();
    }

    @Override
    public @Nullable Row before() {
        return event.before();
    }

    @Override
    public @Nullable Row after() {
        return event.after();
    }

    @Override
    public @Nullable String payload() {
        return event.payload();
    }

    @Override
    public @Nullable String context() {
        return event.context();
    }

    @Override
    public @Nullable String traceparent() {
        return event.traceparent();
    }

    @Override
    public boolean replayed() {
        return event.replayed();
    }

    @Override
    public long txId() {
        return event.txId();
    }

    @Override
    public Instant capturedAt() {
        return event.capturedAt();
    }

    @Override
    public String toString() {
        return event.toString();
    }
}
