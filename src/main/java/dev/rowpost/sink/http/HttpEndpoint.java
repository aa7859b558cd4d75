package dev.rowpost.sink.http;

import dev.rowpost.api.SinkUnavailableException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLException;

/** One HTTP server. Its text form has no path or query, which often hold a token. */
public final class HttpEndpoint {
    private static final int CONNECT_MILLIS = 5000;
    private static final String UNKNOWN_HOST = "the host name is unknown";

    // With two cores or fewer, sendAsync starts a new thread for each reply.
    private static final ExecutorService CALLERS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "rowpost-http");
        thread.setDaemon(true);
        return thread;
    });

    private final HttpClient client;
    private final Map<String, String> headers;
    private final String origin;
    private final URI url;

    /** Takes the time allowed for a request. Connecting gets less, so that a silent host is seen to be an outage. */
    public HttpEndpoint(HttpOptions options, Duration timeout) {
        this(options, timeout, UnaryOperator.identity());
    }

    /** Also takes how to show the server's address in messages. */
    public HttpEndpoint(HttpOptions options, Duration timeout, UnaryOperator<String> show) {
        HttpClient.Builder builder = HttpClient.newBuilder()
                // Otherwise every plain request asks for an upgrade to HTTP/2, which some servers refuse.
                .version(HttpClient.Version.HTTP_1_1)
                // No step of an exchange blocks, and handing each to a pool costs more than the step.
                .executor(Runnable::run)
                .followRedirects(HttpClient.Redirect.NEVER)
                .connectTimeout(Duration.ofMillis(Math.min(CONNECT_MILLIS, timeout.toMillis() / 2 + 1)));
        options.trust().ifPresent(builder::sslContext);
        client = builder.build();
        headers = Map.copyOf(options.headers());
        url = options.url();
        origin = show.apply(url.getScheme() + "://" + url.getRawAuthority());
    }

    public HttpRequest.Builder request(URI target, String contentType) {
        HttpRequest.Builder request = HttpRequest.newBuilder(target)
                .header("Content-Type", contentType)
                .header("User-Agent", "Rowpost");
        headers.forEach(request::setHeader);
        return request;
    }

    /**
     * Sends a request. The result is complete within the limit, which unlike the client's own timeout also covers the
     * response's body; past it, it fails with a {@link java.util.concurrent.TimeoutException}.
     */
    public CompletableFuture<HttpReply> send(HttpRequest request, Duration limit, int maxBodyBytes) {
        CompletableFuture<HttpReply> result = new CompletableFuture<>();
        Future<?> exchange = CALLERS.submit(() -> {
            try {
                result.complete(new HttpReply(origin, client.send(request, head -> new BoundedBody(maxBodyBytes))));
            } catch (IOException | InterruptedException | RuntimeException e) {
                result.completeExceptionally(e);
            }
        });
        return result.orTimeout(limit.toNanos(), TimeUnit.NANOSECONDS).whenComplete((reply, error) -> {
            if (error instanceof TimeoutException) {
                exchange.cancel(true);
            }
        });
    }

    /** Opens a connection and closes it, sending nothing. Behind a proxy that would prove nothing, and isn't tried. */
    public void requireReachable() {
        ProxySelector proxies = ProxySelector.getDefault();
        if (proxies != null && proxies.select(url).stream().anyMatch(proxy -> proxy.type() == Proxy.Type.HTTP)) {
            return;
        }
        int usualPort = url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(
                    new InetSocketAddress(url.getHost(), url.getPort() < 0 ? usualPort : url.getPort()),
                    CONNECT_MILLIS);
        } catch (IOException e) {
            throw cantConnect(e instanceof UnknownHostException ? UNKNOWN_HOST : String.valueOf(e.getMessage()), e);
        }
    }

    private SinkUnavailableException cantConnect(String reason, Throwable error) {
        return new SinkUnavailableException("can't connect to " + origin + ": " + reason, error);
    }

    /** The outage that a failed {@link #send} stands for, if the server was never reached. */
    public Optional<SinkUnavailableException> unreachable(Throwable error) {
        String reason = null;
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnresolvedAddressException) {
                reason = UNKNOWN_HOST;
            } else if (reason == null && cause instanceof HttpConnectTimeoutException) {
                reason = "connecting timed out";
            } else if (reason == null && cause instanceof ConnectException) {
                reason = Objects.requireNonNullElse(cause.getMessage(), "the connection was refused");
            } else if (reason == null && cause instanceof SSLException) {
                reason = "TLS failed (" + cause.getMessage() + "); check the url's scheme and ca_file";
            }
        }
        return Optional.ofNullable(reason).map(text -> cantConnect(text, error));
    }

    /** Unwraps the error of a failed {@link #send}. */
    public static Throwable cause(Throwable error) {
        return error instanceof CompletionException ? Objects.requireNonNullElse(error.getCause(), error) : error;
    }

    @Override
    public String toString() {
        return origin;
    }
}
