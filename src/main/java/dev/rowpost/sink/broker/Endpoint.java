package dev.rowpost.sink.broker;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * Where and how to make one connection.
 *
 * @param host as the URL has it; the server's certificate must name it
 * @param address one of the host's addresses, resolved
 * @param limit the time to connect and log in
 */
public record Endpoint(String host, InetSocketAddress address, Optional<SSLContext> tls, Duration limit) {
    /** At least 2, since a socket takes 0 for no limit, and the AMQP client halves it. */
    public int limitMillis() {
        return (int) Math.max(2, Math.min(Integer.MAX_VALUE, limit.toMillis()));
    }
}
