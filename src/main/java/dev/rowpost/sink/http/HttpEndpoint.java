package dev.rowpost.sink.http;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.http.Exchange.Unreachable;
import java.io.IOException;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.apache.hc.core5.net.URIAuthority;

/** One HTTP server. Its text form has no path or query, which often hold a token. */
public final class HttpEndpoint {
    private final Client client;
    private final URI url;
    private final Map<String, String> headers;
    private final String origin;

    /** Takes the time allowed for a request. Connecting gets less, so that a silent host is seen to be an outage. */
    public HttpEndpoint(HttpOptions options, Duration timeout) {
        this(options, timeout, UnaryOperator.identity());
    }

    /** Also takes how to show the server's address in messages. */
    public HttpEndpoint(HttpOptions options, Duration timeout, UnaryOperator<String> show) {
        this(
                new Client(Client.Servers.CONFIGURED, new Addresses(), options.trust(), timeout),
                options.url(),
                options.headers(),
                show);
    }

    HttpEndpoint(Client client, URI url, Map<String, String> headers, UnaryOperator<String> show) {
        this.client = client;
        this.url = url;
        this.headers = headers;
        origin = show.apply(url.getScheme() + "://" + url.getRawAuthority());
    }

    /** Begins a GET. */
    public ClassicRequestBuilder request(URI target, String contentType) {
        return request("GET", target, contentType);
    }

    /** Takes a URL with the scheme and the port of the options' URL. */
    public ClassicRequestBuilder request(String method, URI target, String contentType) {
        ClassicRequestBuilder request =
                ClassicRequestBuilder.create(method).setUri(target).setHeader("Content-Type", contentType);
        if (HttpOptions.port(url) == HttpOptions.defaultPort(url)) {
            // Some gateways don't match a Host header that names the default port.
            request.setAuthority(new URIAuthority(request.getAuthority().getHostName()));
        }
        headers.forEach(request::setHeader);
        return request;
    }

    /**
     * Sends a request. The result is complete within the limit, which also covers the response's body; past it, it
     * fails with a {@link java.util.concurrent.TimeoutException}.
     */
    public CompletableFuture<HttpReply> send(ClassicHttpRequest request, Duration limit, int maxBodyBytes) {
        return client.send(request, origin, limit, maxBodyBytes);
    }

    /**
     * As {@link #send}, for a request whose status says all. A body that is broken or slow is left out of the reply.
     *
     * <p>A server may close a kept connection just as a request is sent on it. So a request whose connection closes
     * with no status is sent once more, on a new connection.
     */
    public CompletableFuture<HttpReply> sendForStatus(ClassicHttpRequest request, Duration limit) {
        return client.sendForStatus(request, origin, limit);
    }

    /** Opens a connection and closes it, sending nothing. Behind a proxy that would prove nothing, and isn't tried. */
    public void requireReachable() {
        ProxySelector proxies = ProxySelector.getDefault();
        if (proxies != null && proxies.select(url).stream().anyMatch(proxy -> proxy.type() == Proxy.Type.HTTP)) {
            return;
        }
        try {
            client.addresses().probe(HttpOptions.host(url), HttpOptions.port(url), Client.MAX_CONNECT_MILLIS);
        } catch (IOException e) {
            throw outage(new Unreachable(e));
        }
    }

    /** The outage that a failed {@link #send} stands for, if the server was never reached. */
    public Optional<SinkUnavailableException> unreachable(Throwable error) {
        return cause(error) instanceof Unreachable reason ? Optional.of(outage(reason)) : Optional.empty();
    }

    private SinkUnavailableException outage(Unreachable reason) {
        return new SinkUnavailableException("can't connect to " + origin + ": " + reason.getMessage(), reason);
    }

    /** Unwraps the error of a failed {@link #send}. */
    public static Throwable cause(Throwable error) {
        return error instanceof CompletionException ? Objects.requireNonNullElse(error.getCause(), error) : error;
    }

    /** Closes all connections, also those in use. */
    public void close() {
        client.close();
    }

    @Override
    public String toString() {
        return origin;
    }
}
