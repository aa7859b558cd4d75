package dev.rowpost.worker.delivery;

import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.transform.Transform;
import dev.rowpost.transform.TransformedEvent;
import dev.rowpost.worker.flow.RouteHealths;
import dev.rowpost.worker.flow.Throttle;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Makes what the sink is given for each event of one claim: the decoded event, after the queue's transform. */
public final class Messages {
    /** A body can be far larger than its event, so only about this much is made before it is sent. */
    private static final long MAX_BYTES = 4 << 20;

    private final Function<ClaimedEvent, Event> decoder;
    private final Optional<Transform> transform;
    private final RouteHealths routes;
    private final Throttle throttle;
    private final Answers answers;
    private final IdentityHashMap<ClaimedEvent, Event> prepared = new IdentityHashMap<>();
    private long bytes;

    public Messages(
            Function<ClaimedEvent, Event> decoder,
            Optional<Transform> transform,
            RouteHealths routes,
            Throttle throttle,
            Answers answers) {
        this.throttle = throttle;
        this.decoder = decoder;
        this.transform = transform;
        this.routes = routes;
        this.answers = answers;
    }

    boolean needPreparing() {
        return transform.isPresent();
    }

    /** Returns whether to send the event. If not, it has its answer: it is skipped or failed, or its route is down. */
    boolean prepare(ClaimedEvent event) {
        try {
            TransformedEvent message =
                    transform.orElseThrow().apply(decoder.apply(event)).orElse(null);
            String route = message == null ? null : message.route();
            if (message == null) {
                answers.skip(event);
            } else if (route == null || answers.admit(event, routes.of(route))) {
                // Only what is sent counts towards the rate limit.
                throttle.spend(1);
                prepared.put(event, message);
                bytes += message.bytes();
                return true;
            }
        } catch (EventRejectedException e) {
            answers.reject(event, String.valueOf(e.getMessage()));
        }

        return false;
    }

    boolean isFull() {
        return bytes >= MAX_BYTES;
    }

    /** Forgets what was prepared. */
    void clear() {
        prepared.clear();
        bytes = 0;
    }

    List<Event> of(List<ClaimedEvent> events) {
        return events.stream()
                .map(needPreparing() ? event -> Objects.requireNonNull(prepared.get(event)) : decoder)
                .toList();
    }
}
