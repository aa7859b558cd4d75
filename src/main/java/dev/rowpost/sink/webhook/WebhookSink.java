package dev.rowpost.sink.webhook;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.Table;
import dev.rowpost.batch.Failure;
import dev.rowpost.batch.SourceBatch;
import dev.rowpost.sink.EventBuffer;
import dev.rowpost.sink.http.HttpEndpoint;
import dev.rowpost.sink.http.HttpOptions;
import dev.rowpost.sink.http.HttpReply;
import dev.rowpost.sink.http.RequestTimeouts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Posts each event by itself. All threads share {@code concurrency} slots, and a request starts as soon as one is free.
 */
final class WebhookSink implements Sink {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(15);
    private static final int REPLY_BYTES = 64 * 1024;
    private static final long WRAP_UP_CHECK_MILLIS = 100;

    private final URI url;
    private final HttpEndpoint endpoint;

    /** Seldom used, so that its connections are new ones. */
    private final HttpEndpoint spare;

    private final Signer signer;
    private final Optional<Duration> userTimeout;
    private final Duration timeout;
    private final Semaphore slots;
    private final int maxBodyBytes;

    WebhookSink(Options options) {
        HttpOptions http = new HttpOptions(options, Signer.HEADERS);
        url = http.url();
        signer = new Signer(options);
        userTimeout = options.duration("timeout");
        timeout = userTimeout.orElse(DEFAULT_TIMEOUT);
        slots = new Semaphore(options.number("concurrency", 1, 1024).orElse(8L).intValue(), true);
        maxBodyBytes = options.number("max_body_bytes", 1024, 1 << 30)
                .orElse(16L << 20)
                .intValue();
        endpoint = new HttpEndpoint(http, timeout);
        spare = new HttpEndpoint(http, timeout);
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
        endpoint.requireReachable();
    }

    @Override
    public void deliver(Batch batch) throws IOException, InterruptedException {
        new BatchPoster((SourceBatch) batch).run();
    }

    /**
     * A server may close a kept connection just as a request is sent on it, and an HTTP/1.0 server does so all the
     * time. That isn't the event's fault, so a closed connection counts as a failure only if it happens twice.
     */
    private CompletableFuture<HttpReply> post(HttpRequest request, Duration limit) {
        long start = System.nanoTime();
        return endpoint.send(request, limit, REPLY_BYTES)
                .exceptionallyCompose(error -> HttpEndpoint.cause(error) instanceof IOException
                                && endpoint.unreachable(error).isEmpty()
                        ? spare.send(request, limit.minusNanos(System.nanoTime() - start), REPLY_BYTES)
                        : CompletableFuture.failedFuture(error));
    }

    private final class BatchPoster {
        private final SourceBatch batch;
        private final RequestTimeouts timeouts;
        private final EventBuffer buffer = new EventBuffer(maxBodyBytes, "max_body_bytes");
        private volatile boolean unreachable;

        BatchPoster(SourceBatch batch) {
            this.batch = batch;
            timeouts = new RequestTimeouts(batch, timeout);
        }

        void run() throws IOException, InterruptedException {
            for (int i = 0; i < batch.events().size() && takeSlot(i == 0); i++) {
                start(i);
            }
        }

        /**
         * Even the first event gives up when other threads keep every slot until the wrap-up: they are making progress,
         * and a request started that late would be cut off and sent again.
         */
        private boolean takeSlot(boolean first) throws InterruptedException {
            while (!slots.tryAcquire(WRAP_UP_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                if (shouldStop()) {
                    return false;
                }
            }
            if (!first && shouldStop()) {
                slots.release();
                return false;
            }
            return true;
        }

        private boolean shouldStop() {
            return unreachable || batch.shouldWrapUp();
        }

        private void start(int index) throws IOException {
            boolean started = false;
            try {
                HttpRequest request = request(batch.events().get(index));
                Duration limit = timeouts.limit();
                CompletableFuture<Optional<Outcome>> answer = post(request, limit)
                        .handle((reply, error) -> error == null ? outcomeOf(reply) : outcomeOf(error, limit))
                        .whenComplete((outcome, error) -> slots.release());
                started = true;
                batch.answerLater(index, answer, limit);
            } catch (EventRejectedException e) {
                batch.fail(index, e);
            } finally {
                if (!started) {
                    slots.release();
                }
            }
        }

        private HttpRequest request(Event event) throws IOException {
            byte[] body = buffer.json(event);
            HttpRequest.Builder request =
                    endpoint.request(url, "application/json").POST(BodyPublishers.ofByteArray(body));
            signer.sign(request, event.id(), body);
            return request.build();
        }

        private Optional<Outcome> outcomeOf(HttpReply reply) {
            if (!reply.isSuccess()) {
                throw reply.failure();
            }
            return Optional.of(Outcome.DELIVERED);
        }

        private Optional<Outcome> outcomeOf(Throwable error, Duration limit) {
            Throwable cause = HttpEndpoint.cause(error);
            if (cause instanceof TimeoutException) {
                timeouts.overrun(limit).ifPresent(problem -> {
                    throw new Failure(Failure.Guess.RETRY, endpoint + " " + problem);
                });
                return Optional.empty();
            }
            endpoint.unreachable(cause).ifPresent(outage -> {
                unreachable = true;
                throw outage;
            });
            String problem = endpoint + " gave no complete answer";
            throw new Failure(Failure.Guess.RETRY, problem + ": " + cause, problem, Duration.ZERO);
        }
    }
}
