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
import org.apache.hc.client5.http.SystemDefaultDnsResolver;

/** A host's addresses in the order to try them. Those that failed lately come last, so that few requests wait for them. */
final class Addresses extends SystemDefaultDnsResolver {
    private static final long TRY_LAST_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Map<InetAddress, Long> failedAt = new ConcurrentHashMap<>();

    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
        return order(super.resolve(host));
    }

    InetAddress[] order(InetAddress... addresses) {
        failedAt.values().removeIf(time -> System.nanoTime() - time > TRY_LAST_NANOS);
        return Arrays.stream(addresses)
                .sorted(Comparator.comparing(Set.copyOf(failedAt.keySet())::contains))
                .toArray(InetAddress[]::new);
    }

    /** An unconnected socket that records whether its address could be reached. */
    Socket newSocket() {
        return new Socket(Proxy.NO_PROXY) {
            @Override
            public void connect(SocketAddress target, int timeout) throws IOException {
                InetAddress address = ((InetSocketAddress) target).getAddress();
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
