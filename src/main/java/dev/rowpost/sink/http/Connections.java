package dev.rowpost.sink.http;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.DefaultClientConnectionReuseStrategy;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.DefaultHttpClientConnectionOperator;
import org.apache.hc.client5.http.impl.io.DefaultHttpResponseParserFactory;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.pool.PoolReusePolicy;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.TimeValue;

/** Apache HttpClient and its pool, set up to send each request once and as it is given. It has no thread of its own. */
final class Connections {
    /** Above what any sink has in flight, so that no request waits for the pool. */
    private static final int MAX_OPEN = 2560;

    private static final TimeValue MAX_IDLE = TimeValue.ofMinutes(1);

    private final PoolingHttpClientConnectionManager pool;
    private final CloseableHttpClient client;
    private volatile long sweptAt = System.nanoTime();

    /** Without {@code reuse}, each request gets a new connection. */
    Connections(
            Client.Servers servers, Optional<SSLContext> trust, Addresses addresses, int connectMillis, boolean reuse) {
        Http1Config limits = Http1Config.custom()
                .setMaxLineLength(servers.maxLineBytes)
                .setMaxHeaderCount(servers.maxHeaders)
                .build();
        pool = new PoolingHttpClientConnectionManager(
                new DefaultHttpClientConnectionOperator(
                        socks -> addresses.newSocket(),
                        null,
                        addresses,
                        scheme -> scheme.equalsIgnoreCase("https") ? tls(trust) : null),
                PoolConcurrencyPolicy.STRICT,
                PoolReusePolicy.LIFO,
                TimeValue.NEG_ONE_MILLISECOND,
                ManagedHttpClientConnectionFactory.builder()
                        .http1Config(limits)
                        .responseParserFactory(
                                new DefaultHttpResponseParserFactory(limits, LenientExecutor.LINES, null))
                        .build());
        pool.setMaxTotal(MAX_OPEN);
        pool.setDefaultMaxPerRoute(MAX_OPEN);
        pool.setDefaultConnectionConfig(ConnectionConfig.custom()
                .setConnectTimeout(connectMillis, TimeUnit.MILLISECONDS)
                .setValidateAfterInactivity(500, TimeUnit.MILLISECONDS)
                .build());
        client = HttpClients.custom()
                .setConnectionManager(pool)
                .setRequestExecutor(new LenientExecutor())
                .setRoutePlanner(servers.useProxy ? new SystemDefaultRoutePlanner(null) : new DefaultRoutePlanner(null))
                .setConnectionReuseStrategy(
                        reuse ? DefaultClientConnectionReuseStrategy.INSTANCE : (request, response, context) -> false)
                .addRequestInterceptorLast(
                        (request, entity, context) -> Exchange.of(context).recordConnected())
                .setUserAgent("Rowpost")
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableContentCompression()
                .disableCookieManagement()
                .disableAuthCaching()
                .disableConnectionState()
                .build();
    }

    private static TlsSocketStrategy tls(Optional<SSLContext> trust) {
        return (socket, host, port, attachment, context) -> {
            try {
                return tls(trust.orElseGet(SSLContexts::createSystemDefault), host)
                        .upgrade(socket, host, port, attachment, context);
            } catch (SSLException e) {
                Exchange.of(context).recordTlsFailure(e);
                throw e;
            }
        };
    }

    private static TlsSocketStrategy tls(SSLContext trust, String host) {
        // Java's own check of a certificate's names refuses any host with an underscore.
        HostnameVerificationPolicy checker =
                host.contains("_") ? HostnameVerificationPolicy.CLIENT : HostnameVerificationPolicy.BUILTIN;
        return new DefaultClientTlsStrategy(trust, checker, new DefaultHostnameVerifier()) {
            /** By itself, Java names only a host with a dot to the server. */
            @Override
            protected void initializeSocket(SSLSocket socket) {
                if (host.matches("[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?")) {
                    SSLParameters parameters = socket.getSSLParameters();
                    parameters.setServerNames(List.of(new SNIHostName(host)));
                    socket.setSSLParameters(parameters);
                }
            }
        };
    }

    /** Returns once the response's headers have come. */
    ClassicHttpResponse open(ClassicHttpRequest request, HttpContext context) throws IOException {
        if (System.nanoTime() - sweptAt > MAX_IDLE.toNanoseconds()) {
            sweptAt = System.nanoTime();
            pool.closeIdle(MAX_IDLE);
        }
        return client.executeOpen(null, request, context);
    }

    void close() {
        client.close(CloseMode.IMMEDIATE);
    }
}
