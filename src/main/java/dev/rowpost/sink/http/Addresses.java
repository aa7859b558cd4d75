package dev.rowpost.sink.http;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;

/** A host's addresses in the order to try them. Those that failed lately come last, so that few requests wait for them. */
final class Addresses extends SystemDefaultDnsResolver {
    private static final long TRY_LAST_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Map<InetAddress, Long> failedAt = new ConcurrentHashMap<>();
    private final Resolver resolver;
    private final Predicate<InetAddress> allowed;
    private volatile long sweptAt = System.nanoTime();

    /** Allows every address. */
    Addresses() {
        this(Resolver.SYSTEM, address -> true);
    }

    Addresses(Resolver resolver, Predicate<InetAddress> allowed) {
        this.resolver = resolver;
        this.allowed = allowed;
    }

    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
        return order(resolver.resolve(host));
    }

    InetAddress[] order(InetAddress... addresses) {
        long now = System.nanoTime();
        if (now - sweptAt > SWEEP_NANOS) {
            sweptAt = now;
            failedAt.values().removeIf(time -> now - time > TRY_LAST_NANOS);
        }
        Set<InetAddress> failed =
                Arrays.stream(addresses).filter(failedAt::containsKey).collect(Collectors.toSet());
        return Arrays.stream(addresses)
                .sorted(Comparator.comparing(failed::contains))
                .toArray(InetAddress[]::new);
    }

    /**
     * An unconnected socket that records whether its address could be reached. It checks the very address that it is about
     * to connect to, so it doesn't matter how a URL spells that, or what a name resolved to earlier.
     */
    Socket newSocket() {
        return new Socket(Proxy.NO_PROXY) {
            @Override
            public void connect(SocketAddress target, int timeout) throws IOException {
                InetAddress address = ((InetSocketAddress) target).getAddress();
                if (!allowed.test(address)) {
                    // The customer may read this, so it doesn't say what an internal name resolves to.
                    throw new IOException("its address isn't public");
                }
                try {
                    super.connect(target, timeout);
                    failedAt.remove(address);
                } catch (IOException e) {
                    failedAt.put(address, System.nanoTime());
                    throw e;
                }
            }
        };
    }

    /** Connects to the first address that takes a connection, and closes that. */
    void probe(String host, int port, int timeoutMillis) throws IOException {
        IOException failure = new UnknownHostException();
        for (InetAddress address : resolve(host)) {
            try (Socket socket = newSocket()) {
                socket.connect(new InetSocketAddress(address, port), timeoutMillis);
                return;
            } catch (IOException e) {
                failure = e;
            }
        }
        throw failure;
    }
}
