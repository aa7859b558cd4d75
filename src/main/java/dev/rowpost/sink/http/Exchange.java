package dev.rowpost.sink.http;

import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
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

    private static final byte[] NO_BODY = {};

    /** For how long a request whose status decides waits for the body. */
    private static final long BODY_WAIT_MILLIS = 1000;

    private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "rowpost-http");
        thread.setDaemon(true);
        return thread;
    });

    private final CompletableFuture<HttpReply> result = new CompletableFuture<>();
    private final ClassicHttpRequest request;
    private final String peer;
    private final int maxBodyBytes;
    private final boolean statusDecides;
    private volatile boolean connected;

    /** The result from the moment that the status has decided, should the body not come. */
    private volatile @Nullable HttpReply withoutBody;

    /** What is cut when the result is complete. */
    private @Nullable Socket socket;

    /** Gets a connection, and gives the listener each new socket before it waits on that. */
    @FunctionalInterface
    interface Opener {
        Connection open(Consumer<Socket> listener) throws IOException;
    }

    Exchange(ClassicHttpRequest request, String peer, int maxBodyBytes, boolean statusDecides) {
        this.request = request;
        this.peer = peer;
        this.maxBodyBytes = maxBodyBytes;
        this.statusDecides = statusDecides;
    }

    /**
     * A request that has had {@code connectMillis} and no connection is {@link Unreachable}, and not timed out.
     *
     * @param keep takes the connection afterwards, if another request may follow on it
     */
    CompletableFuture<HttpReply> start(Opener opener, Consumer<Connection> keep, Duration limit, int connectMillis) {
        THREADS.execute(() -> {
            try {
                result.complete(exchange(opener.open(this::watch), keep));
            } catch (IOException | RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        });
        return result.orTimeout(limit.toNanos(), TimeUnit.NANOSECONDS)
                .whenComplete((reply, error) -> cut())
                .exceptionallyCompose(wrapped -> {
                    if (withoutBody != null) {
                        return CompletableFuture.completedFuture(withoutBody);
                    }
                    Throwable error = HttpEndpoint.cause(wrapped);
                    boolean unreachable = error instanceof TimeoutException
                            ? !connected && limit.toMillis() >= connectMillis
                            : error instanceof SSLException || (error instanceof IOException && !connected);
                    return CompletableFuture.failedFuture(unreachable ? new Unreachable(error) : error);
                });
    }

    private HttpReply exchange(Connection connection, Consumer<Connection> keep) throws IOException {
        watch(connection.socket());
        connected = true;
        ClassicHttpResponse response = connection.send(request, 0);
        byte[] body = NO_BODY;
        if (response.getEntity() != null) {
            if (statusDecides) {
                withoutBody = new HttpReply(peer, response, NO_BODY);
                result.completeOnTimeout(withoutBody, BODY_WAIT_MILLIS, TimeUnit.MILLISECONDS);
            }
            // Closing the stream would read all that is left.
            body = response.getEntity().getContent().readNBytes(maxBodyBytes);
        }
        if (body.length < maxBodyBytes && stopWatching()) {
            if (connection.isReusable()) {
                keep.accept(connection);
            } else {
                connection.close();
            }
        }
        return new HttpReply(peer, response, body);
    }

    private synchronized void watch(Socket next) {
        socket = next;
        if (result.isDone()) {
            cut();
            throw new CancellationException();
        }
    }

    /** Returns false if the socket has been cut. */
    private synchronized boolean stopWatching() {
        boolean open = socket != null;
        socket = null;
        return open;
    }

    private synchronized void cut() {
        try (Socket open = socket) {
            socket = null;
            if (open != null) {
                // Drops what is unsent, so that a request doesn't arrive long after its time limit.
                open.setSoLinger(true, 0);
            }
        } catch (IOException e) {
            // It was closed already.
        }
    }
}
