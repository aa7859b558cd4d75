package dev.rowpost.sink.http;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** The connections that are kept between requests. */
final class IdleConnections {
    private static final int MAX_KEPT = 2048;
    private static final Duration MAX_IDLE = Duration.ofMinutes(1);

    /** The most recently used comes first. */
    private final Deque<Connection> idle = new ArrayDeque<>();

    private boolean closed;

    Optional<Connection> take(Server server) {
        Optional<Connection> found = remove(server);
        while (found.isPresent() && found.get().isStale()) {
            found.get().close();
            found = remove(server);
        }
        return found;
    }

    private synchronized Optional<Connection> remove(Server server) {
        trim();
        Optional<Connection> found = idle.stream()
                .filter(connection -> connection.server().equals(server))
                .findFirst();
        found.ifPresent(idle::remove);
        return found;
    }

    synchronized void add(Connection connection) {
        idle.addFirst(connection);
        trim();
    }

    /** A connection that is added later is closed at once. */
    synchronized void close() {
        closed = true;
        trim();
    }

    private void trim() {
        while (!idle.isEmpty()
                && (closed || idle.size() > MAX_KEPT || idle.getLast().isIdleFor(MAX_IDLE))) {
            idle.removeLast().close();
        }
    }
}
