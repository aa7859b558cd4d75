package dev.rowpost.sink.http;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.http.ClassicHttpRequest;

/** A sink's connections, to one server or to many. {@link HttpEndpoint} describes its requests. */
final class Client {
    static final int MAX_CONNECT_MILLIS = 5000;

    /** Who has chosen the servers. */
    enum Servers {
        CONFIGURED(true, 32 * 1024, 256, 64 * 1024),

        /** A proxy would hide the address that is connected to. Thousands of answers may be in memory at once. */
        OF_CUSTOMERS(false, 8 * 1024, 100, 4 * 1024);

        final boolean useProxy;
        final int maxLineBytes;
        final int maxHeaders;
        final int statusBodyBytes;

        Servers(boolean useProxy, int maxLineBytes, int maxHeaders, int statusBodyBytes) {
            this.useProxy = useProxy;
            this.maxLineBytes = maxLineBytes;
            this.maxHeaders = maxHeaders;
            this.statusBodyBytes = statusBodyBytes;
        }
    }

    private final Servers servers;
    private final Addresses addresses;
    private final int connectMillis;
    private final Connections kept;
    private final Connections fresh;

    Client(Servers servers, Addresses addresses, Optional<SSLContext> trust, Duration timeout) {
        this.servers = servers;
        this.addresses = addresses;
        connectMillis = (int) Math.min(MAX_CONNECT_MILLIS, timeout.toMillis() / 2 + 1);
        kept = new Connections(servers, trust, addresses, connectMillis, true);
        fresh = new Connections(servers, trust, addresses, connectMillis, false);
    }

    Addresses addresses() {
        return addresses;
    }

    CompletableFuture<HttpReply> send(ClassicHttpRequest request, String peer, Duration limit, int maxBodyBytes) {
        return new Exchange(request, peer, maxBodyBytes, false).start(kept, limit, connectMillis);
    }

    CompletableFuture<HttpReply> sendForStatus(ClassicHttpRequest request, String peer, Duration limit) {
        long start = System.nanoTime();
        return new Exchange(request, peer, servers.statusBodyBytes, true)
                .start(kept, limit, connectMillis)
                .exceptionallyCompose(error -> HttpEndpoint.cause(error) instanceof IOException broken
                                && !(broken instanceof Exchange.Unreachable)
                        ? new Exchange(request, peer, servers.statusBodyBytes, true)
                                .start(fresh, limit.minusNanos(System.nanoTime() - start), connectMillis)
                        : CompletableFuture.failedFuture(error));
    }

    void close() {
        kept.close();
        fresh.close();
    }
}
