package dev.rowpost.sink.http;

import java.io.IOException;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;

/** Tries a host's addresses in turn. Those that failed lately come last, so that few requests wait for them. */
final class Addresses {
    /** Connects to one address. */
    @FunctionalInterface
    interface Attempt<T> {
        T run(InetAddress address) throws IOException;
    }

    private static final long TRY_LAST_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Map<InetAddress, Long> failedAt = new ConcurrentHashMap<>();

    <T> T tryEach(InetAddress[] addresses, Attempt<T> attempt) throws IOException {
        IOException failure = null;
        for (InetAddress address : order(addresses)) {
            try {
                T connected = attempt.run(address);
                failedAt.remove(address);
                return connected;
            } catch (IOException e) {
                failedAt.put(address, System.nanoTime());
                // A TLS error tells more than an address with no server, such as localhost's IPv6 one.
                failure = failure instanceof SSLException ? failure : e;
            }
        }
        throw Objects.requireNonNull(failure);
    }

    private List<InetAddress> order(InetAddress[] addresses) {
        failedAt.values().removeIf(time -> System.nanoTime() - time > TRY_LAST_NANOS);
        return Arrays.stream(addresses)
                .sorted(Comparator.comparing(Set.copyOf(failedAt.keySet())::contains))
                .toList();
    }
}
