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
 * Posts each event by itself. All threads share the {@link Slots}, and a request starts as soon as one is free. A subclass
 * says where an event goes, and what a failure there means.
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

    abstract Slots slots();

    abstract Slots.Route routeOf(Event event);

    /**
     * Whether to put off the events of a route that has no free slot.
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

    /** For an answer that is no success. */
    Failure failureOf(HttpReply reply, Event event) {
        return reply.failure();
    }

    /** For a request that got no answer. Takes what that usually means. */
    Failure failureOf(Failure usual, Event event) {
        return usual;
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

        /** Routes take turns, so that one with no free slot doesn't keep the others waiting. */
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
         * Even the first event gives up when other threads keep every slot until the wrap-up: they are making progress,
         * and a request started that late would be cut off and sent again.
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

        /** There is none for a request that only started too late in the claim. */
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
}
