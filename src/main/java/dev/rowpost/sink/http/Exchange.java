package dev.rowpost.sink.http;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** One request and its response. It runs on a thread of its own, and at its time limit its connection is closed. */
final class Exchange {
    /** The request wasn't sent, or TLS failed. The message is the reason. */
    static final class Unreachable extends IOException {
        private static final long serialVersionUID = 1L;

        Unreachable(String reason) {
            super(reason);
        }

        Unreachable(Throwable error) {
            super(reason(error), error);
        }

        private static String reason(Throwable error) {
            if (error instanceof UnknownHostException) {
                return "the host name is unknown";
            } else if (error instanceof SocketTimeoutException || error instanceof TimeoutException) {
                return "connecting timed out";
            } else if (error instanceof ConnectException) {
                return "the connection was refused";
            } else if (error instanceof SSLException) {
                return "TLS failed (" + error.getMessage() + "); check the url's scheme and ca_file";
            }
            return String.valueOf(error.getMessage());
        }
    }

    private static final String ATTRIBUTE = Exchange.class.getName();
    private static final byte[] NO_BODY = {};

    /** For how long a request whose status decides waits for the body. */
    private static final long BODY_WAIT_MILLIS = 1000;

    private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "rowpost-http");
        thread.setDaemon(true);
        return thread;
    });

    private final CompletableFuture<HttpReply> result = new CompletableFuture<>();
    private final HttpUriRequestBase request;
    private final String peer;
    private final int maxBodyBytes;
    private final boolean statusDecides;
    private volatile boolean connected;
    private volatile boolean finished;
    private volatile @Nullable SSLException tlsFailure;

    /** The result from the moment that the status has decided, should the body not come. */
    private volatile @Nullable HttpReply withoutBody;

    Exchange(ClassicHttpRequest original, String peer, int maxBodyBytes, boolean statusDecides) {
        // Only this type of request can be cancelled.
        request = new HttpUriRequestBase(original.getMethod(), URI.create("/"));
        request.setScheme(original.getScheme());
        request.setAuthority(original.getAuthority());
        request.setPath(original.getPath());
        request.setHeaders(original.getHeaders());
        request.setEntity(original.getEntity());
        this.peer = peer;
        this.maxBodyBytes = maxBodyBytes;
        this.statusDecides = statusDecides;
    }

    static Exchange of(HttpContext context) {
        return (Exchange) context.getAttribute(ATTRIBUTE);
    }

    /** The client calls this when it has a connection to the server, just before it sends the request. */
    void recordConnected() {
        connected = true;
        tlsFailure = null;
    }

    /** The client reports only the last address's error, and that address may just have no server. */
    void recordTlsFailure(SSLException error) {
        tlsFailure = error;
    }

    /** A request that has had {@code connectMillis} and no connection is {@link Unreachable}, and not timed out. */
    CompletableFuture<HttpReply> start(Connections connections, Duration limit, int connectMillis) {
        THREADS.execute(() -> run(connections, limit));
        return result.orTimeout(limit.toNanos(), TimeUnit.NANOSECONDS)
                .whenComplete((reply, error) -> {
                    if (!finished) {
                        THREADS.execute(request::cancel);
                    }
                })
                .exceptionallyCompose(wrapped -> {
                    Throwable error = Objects.requireNonNullElse(tlsFailure, HttpEndpoint.cause(wrapped));
                    if (withoutBody != null) {
                        return CompletableFuture.completedFuture(withoutBody);
                    }
                    boolean unreachable = error instanceof TimeoutException
                            ? !connected && limit.toMillis() >= connectMillis
                            : error instanceof SSLException || (error instanceof IOException && !connected);
                    return CompletableFuture.failedFuture(unreachable ? new Unreachable(error) : error);
                });
    }

    private void run(Connections connections, Duration limit) {
        try {
            HttpReply reply = exchange(connections, limit);
            finished = true;
            result.complete(reply);
        } catch (IOException | RuntimeException | Error e) {
            result.completeExceptionally(e);
        }
    }

    private HttpReply exchange(Connections connections, Duration limit) throws IOException {
        HttpClientContext context = HttpClientContext.create();
        context.setAttribute(ATTRIBUTE, this);
        context.setRequestConfig(RequestConfig.custom()
                .setAuthenticationEnabled(false)
                .setProtocolUpgradeEnabled(false)
                // Frees the thread if a cancellation is missed.
                .setResponseTimeout(Timeout.of(limit.plusSeconds(5)))
                .build());
        ClassicHttpResponse response = connections.open(request, context);
        if (!connected) {
            throw new Unreachable("the proxy answered HTTP " + response.getCode());
        }
        HttpReply head = new HttpReply(peer, response, NO_BODY);
        if (response.getEntity() == null) {
            return head;
        }
        if (statusDecides) {
            withoutBody = head;
            result.completeOnTimeout(head, BODY_WAIT_MILLIS, TimeUnit.MILLISECONDS);
        }
        // Reading to the end returns the connection to the pool. Closing the stream would read all that is left.
        byte[] body = response.getEntity().getContent().readNBytes(maxBodyBytes);
        if (body.length == maxBodyBytes) {
            request.cancel();
        }
        return new HttpReply(peer, response, body);
    }
}
