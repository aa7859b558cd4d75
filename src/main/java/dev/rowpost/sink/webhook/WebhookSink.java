package dev.rowpost.sink.webhook;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.sink.EventBuffer;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.Message;
import dev.rowpost.sink.http.HttpEndpoint;
import dev.rowpost.sink.http.HttpOptions;
import dev.rowpost.sink.http.HttpReply;
import dev.rowpost.sink.http.RequestTimeouts;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;

/**
 * Posts each event by itself. All threads share the {@link Slots}, and a request starts as soon as one is free.
 */
final class WebhookSink implements Sink {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(15);
    private static final Duration WRAP_UP_CHECK = Duration.ofMillis(100);

    /** How long a batch waits for a route whose requests don't end, before it puts that route's events off. */
    private static final Duration MAX_ROUTE_WAIT = Duration.ofMillis(500);

    private static final Pattern ASCII = Pattern.compile("[\\x20-\\x7E\\t]*");

    private final HttpOptions http;
    private final RoutedUrl url;
    private final HttpEndpoint endpoint;
    private final Signer signer;
    private final Optional<Duration> userTimeout;
    private final Duration timeout;
    private final Slots slots;
    private final int maxBodyBytes;

    WebhookSink(Options options) {
        http = new HttpOptions(options, Signer.HEADERS, RoutedUrl.mark(options.requiredText("url")));
        url = new RoutedUrl(options, http);
        signer = new Signer(options);
        userTimeout = options.duration("timeout");
        timeout = userTimeout.orElse(DEFAULT_TIMEOUT);
        slots = new Slots(options.number("concurrency", 1, 1024).orElse(8L).intValue(), url.isRouted());
        maxBodyBytes = options.number("max_body_bytes", 1024, 1 << 30)
                .orElse(16L << 20)
                .intValue();
        endpoint = new HttpEndpoint(http, timeout, RoutedUrl::unmark);
    }

    @Override
    public Kind kind() {
        return Kind.STREAM;
    }

    @Override
    public Duration timeout() {
        return userTimeout.orElse(Duration.ZERO);
    }

    @Override
    public void check(List<Table> tables) {
        if (!url.routesByHost()) {
            endpoint.requireReachable();
        }
    }

    @Override
    public boolean isRouted() {
        return url.isRouted();
    }

    @Override
    public Optional<String> destination(Event event) {
        headers(event);
        return Optional.of(url.withoutSecrets(event));
    }

    private Map<String, String> headers(Event event) {
        Map<String, String> headers = new LinkedHashMap<>(Message.headers(event));
        if (http.setsHeader("traceparent")) {
            headers.remove("traceparent");
        }
        headers.forEach((name, value) -> {
            if (http.setsHeader(name)) {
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

    @Override
    public void close() {
        endpoint.close();
    }

    private final class BatchPoster {
        private final Batch batch;
        private final RequestTimeouts timeouts;
        private final EventBuffer buffer = new EventBuffer(maxBodyBytes, "max_body_bytes");
        private volatile boolean unreachable;
        private boolean first = true;

        BatchPoster(Batch batch) {
            this.batch = batch;
            timeouts = new RequestTimeouts(batch, timeout);
        }

        /** Routes take turns, so that one with no free slot doesn't keep the others waiting. */
        void run() throws IOException, InterruptedException {
            Map<String, Deque<Integer>> waiting = new LinkedHashMap<>();
            for (int i = 0; i < batch.events().size(); i++) {
                String route = url.isRouted() ? Message.route(batch.events().get(i)) : "";
                waiting.computeIfAbsent(route, name -> new ArrayDeque<>()).add(i);
            }
            while (!waiting.isEmpty()) {
                if (url.isRouted()) {
                    slots.awaitRoom(waiting.keySet(), WRAP_UP_CHECK);
                }
                for (Map.Entry<String, Deque<Integer>> route : waiting.entrySet()) {
                    if (!takeSlot()) {
                        return;
                    }
                    advance(route.getKey(), route.getValue());
                }
                waiting.values().removeIf(Deque::isEmpty);
            }
        }

        /** Starts the route's next request in the slot just taken, or puts its events off if it hangs. */
        private void advance(String route, Deque<Integer> events) throws IOException {
            first = false;
            if (slots.assign(route)) {
                start(events.remove(), route);
                return;
            }
            slots.giveBack();
            Duration stalled = slots.fullFor(route);
            if (stalled.compareTo(MAX_ROUTE_WAIT) >= 0) {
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

        private void start(int index, String route) throws IOException {
            boolean started = false;
            try {
                ClassicHttpRequest request = request(batch.events().get(index));
                Duration limit = timeouts.limit();
                batch.answerLater(
                        index,
                        () -> endpoint.sendForStatus(request, limit)
                                .handle((reply, error) -> error == null ? outcomeOf(reply) : outcomeOf(error, limit))
                                .whenComplete((outcome, error) -> slots.release(route)),
                        limit);
                started = true;
            } catch (EventRejectedException e) {
                batch.fail(index, e);
            } finally {
                if (!started) {
                    slots.release(route);
                }
            }
        }

        private ClassicHttpRequest request(Event event) throws IOException {
            byte[] body = buffer.json(event);
            ClassicRequestBuilder request = endpoint.request("POST", url.of(event), "application/json")
                    .setEntity(new ByteArrayEntity(body, null));
            headers(event).forEach(request::setHeader);
            signer.sign(request, event.id(), body);
            return request.build();
        }

        private Optional<Outcome> outcomeOf(HttpReply reply) {
            if (!reply.isSuccess()) {
                throw new FailureException(reply.failure());
            }
            return Optional.of(Outcome.DELIVERED);
        }

        private Optional<Outcome> outcomeOf(Throwable error, Duration limit) {
            Throwable cause = HttpEndpoint.cause(error);
            if (cause instanceof TimeoutException) {
                timeouts.overrun(limit, endpoint).ifPresent(failure -> {
                    throw new FailureException(failure);
                });
                return Optional.empty();
            }
            endpoint.unreachable(cause).ifPresent(outage -> {
                if (url.routesByHost()) {
                    throw new FailureException(Failure.of(Failure.Kind.PROBABLY_OUTAGE, "no connection")
                            .withMessage(outage.failure().summary())
                            .withAdvice("Check that the receiver is up, and its name and certificate"));
                }
                unreachable = true;
                throw outage;
            });
            throw new FailureException(
                    RequestTimeouts.brokenConnection(endpoint + " gave no complete answer: " + cause));
        }
    }
}
