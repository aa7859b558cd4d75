package dev.rowpost.sink.webhook;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.EventBuffer;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.Message;
import dev.rowpost.sink.TimeoutOption;
import dev.rowpost.sink.http.HttpEndpoint;
import dev.rowpost.sink.http.HttpReply;
import dev.rowpost.sink.http.RequestTimeouts;
import dev.rowpost.transform.TransformedEvent;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;

/**
 * Posts each event in a request of its own. Start at {@link #deliver}. A request needs one of the {@link Slots}, which all
 * threads share, and starts as soon as one is free. {@link HttpReply#failure} says what each HTTP status means.
 *
 * <p>A subclass says where an event goes: {@link UrlWebhook} to the configured URL, {@link EndpointWebhook} to an endpoint.
 */
abstract class WebhookSink implements Sink {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(15);
    private static final Duration WRAP_UP_CHECK = Duration.ofMillis(100);

    private static final Pattern ASCII = Pattern.compile("[\\x20-\\x7E\\t]*");

    /** Where one event goes. */
    record Target(HttpEndpoint server, URI url, Signer signer) {}

    final TimeoutOption timeout;
    final int concurrency;
    private final int maxBodyBytes;

    WebhookSink(Options options) {
        timeout = TimeoutOption.read(options, DEFAULT_TIMEOUT);
        concurrency = options.number("concurrency", 1, 1024).orElse(8L).intValue();
        maxBodyBytes = options.number("max_body_bytes", 1024, 1 << 30)
                .orElse(16L << 20)
                .intValue();
    }

    @Override
    public void deliver(Batch batch) throws IOException, InterruptedException {
        new BatchPoster(batch).run();
    }

    private final class BatchPoster {
        private final Batch batch;
        private final Slots slots = slots();
        private final RequestTimeouts timeouts;
        private final EventBuffer buffer = new EventBuffer(maxBodyBytes, "max_body_bytes");
        private volatile boolean unreachable;
        private boolean first = true;
        private Duration idle = Duration.ZERO;

        BatchPoster(Batch batch) {
            this.batch = batch;
            timeouts = new RequestTimeouts(batch, timeout.limit());
        }

        /** Starts the batch's requests. If it has several routes, they take turns, so a slow one doesn't delay the others. */
        void run() throws IOException, InterruptedException {
            Map<Slots.Route, Deque<Integer>> waiting = new LinkedHashMap<>();
            for (int i = 0; i < batch.events().size(); i++) {
                waiting.computeIfAbsent(routeOf(batch.events().get(i)), route -> new ArrayDeque<>())
                        .add(i);
            }
            while (!waiting.isEmpty()) {
                for (Map.Entry<Slots.Route, Deque<Integer>> route : waiting.entrySet()) {
                    if (!takeSlot()) {
                        return;
                    }
                    advance(route.getKey(), route.getValue());
                }
                waiting.values().removeIf(Deque::isEmpty);
                if (!waiting.isEmpty()) {
                    idle = idle.plus(slots.awaitRoom(waiting.keySet(), WRAP_UP_CHECK));
                }
            }
        }

        /** Starts the route's next request in the slot just taken, or puts its events off if it is too slow. */
        private void advance(Slots.Route route, Deque<Integer> events) throws IOException {
            first = false;
            Optional<Slots.Slot> slot = slots.assign(route);
            if (slot.isPresent()) {
                start(events.remove(), slot.get());
                return;
            }
            slots.giveBack();
            Duration stalled = slots.stalledFor(route);
            if (shouldPutOff(stalled, idle)) {
                events.forEach(index -> batch.putOff(index, stalled));
                events.clear();
            }
        }

        /**
         * Waits for a free slot, and returns false if the batch should stop. The first event is sent even then, but only if it
         * gets a slot in one wait. Otherwise other threads are making progress, and a late request would only be cut off.
         */
        private boolean takeSlot() throws InterruptedException {
            while (!slots.take(WRAP_UP_CHECK)) {
                if (shouldStop()) {
                    return false;
                }
            }
            if (!first && shouldStop()) {
                slots.giveBack();
                return false;
            }
            return true;
        }

        private boolean shouldStop() {
            return unreachable || batch.shouldWrapUp();
        }

        /** Starts one event's request. Its reply reaches the worker through {@link Batch#answerLater}. */
        private void start(int index, Slots.Slot slot) throws IOException {
            boolean started = false;
            try {
                Event event = batch.events().get(index);
                Target target = targetOf(event);
                byte[] body = buffer.json(event);
                ClassicHttpRequest request = request(event, target, body);
                Duration limit = timeouts.limit();
                slot.start((long) body.length + (event instanceof TransformedEvent message ? message.eventBytes() : 0));
                batch.answerLater(
                        index,
                        () -> target.server()
                                .sendForStatus(request, limit)
                                .handle((reply, error) -> error == null
                                        ? outcomeOf(reply, event)
                                        : outcomeOf(error, event, target.server(), limit))
                                .whenComplete((outcome, error) -> slot.release()),
                        limit);
                started = true;
            } catch (FailureException e) {
                batch.fail(index, e);
            } finally {
                if (!started) {
                    slot.release();
                }
            }
        }

        private ClassicHttpRequest request(Event event, Target target, byte[] body) {
            ClassicRequestBuilder request = target.server()
                    .request("POST", target.url(), "application/json")
                    .setEntity(new ByteArrayEntity(body, null));
            headers(event).forEach(request::setHeader);
            target.signer().sign(request, event.id(), body);
            return request.build();
        }

        private Optional<Outcome> outcomeOf(HttpReply reply, Event event) {
            if (!reply.isSuccess()) {
                throw new FailureException(failureOf(reply, event));
            }
            return Optional.of(Outcome.DELIVERED);
        }

        private Optional<Outcome> outcomeOf(Throwable error, Event event, HttpEndpoint server, Duration limit) {
            usualFailure(HttpEndpoint.cause(error), server, limit).ifPresent(usual -> {
                throw new FailureException(failureOf(usual, event));
            });
            return Optional.empty();
        }

        /** Empty if the request timed out only because it started late in the claim. Its event then stays pending. */
        private Optional<Failure> usualFailure(Throwable cause, HttpEndpoint server, Duration limit) {
            if (cause instanceof TimeoutException) {
                return timeouts.overrun(limit, server);
            }
            Optional<SinkUnavailableException> outage = server.unreachable(cause);
            if (outage.isEmpty()) {
                return Optional.of(RequestTimeouts.brokenConnection(server + " gave no complete answer: " + cause));
            } else if (hasOneServer()) {
                unreachable = true;
                throw outage.get();
            }
            return Optional.of(Failure.of(Failure.Kind.PROBABLY_OUTAGE, "no connection")
                    .withMessage(outage.get().failure().summary())
                    .withAdvice("Check that the receiver is up, and its name and certificate"));
        }
    }

    @Override
    public Kind kind() {
        return Kind.STREAM;
    }

    @Override
    public Duration timeout() {
        return timeout.givenOrZero();
    }

    @Override
    public Optional<String> destination(Event event) {
        headers(event);
        return Optional.of(show(event));
    }

    private Map<String, String> headers(Event event) {
        Map<String, String> headers = new LinkedHashMap<>(Message.headers(event));
        if (setsHeader("traceparent")) {
            headers.remove("traceparent");
        }
        headers.forEach((name, value) -> {
            if (setsHeader(name)) {
                throw Failures.badHeader("transform.headers sets " + name + ", which the sink sets itself; remove it");
            } else if (!ASCII.matcher(value).matches()) {
                throw Failures.badHeader("header " + name + " has a character beyond ASCII; encode it with @uri");
            }
        });
        return headers;
    }

    // A subclass provides or may override the methods below.

    abstract Slots slots();

    abstract Slots.Route routeOf(Event event);

    /**
     * Whether to park the events of a route that has no free slot, so that the claim needn't wait for it.
     *
     * @param stalled the time since its last request started
     * @param idle for how long this batch has had no route with a free slot
     */
    abstract boolean shouldPutOff(Duration stalled, Duration idle);

    abstract Target targetOf(Event event);

    /** The event's URL with nothing secret in it. */
    abstract String show(Event event);

    /** Whether the sink or its options set this header, so that an event must not. */
    abstract boolean setsHeader(String name);

    /** Whether all events go to one server, so that the queue has an outage if it takes no connection. */
    abstract boolean hasOneServer();

    /** The failure for a reply that isn't a success. */
    Failure failureOf(HttpReply reply, Event event) {
        return reply.failure();
    }

    /** The failure for a request that got no reply. {@code usual} is the default. */
    Failure failureOf(Failure usual, Event event) {
        return usual;
    }
}
