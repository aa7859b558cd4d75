package dev.rowpost.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The idle connections to one server. HikariCP keeps connections of one login only, and can't close one of them to make
 * room for another login's.
 */
final class TargetPool {
    private static final long MAX_IDLE_NANOS = TimeUnit.MINUTES.toNanos(10);
    private static final long MAX_AGE_NANOS = TimeUnit.MINUTES.toNanos(30);

    /** After a failover, a connection that is read-only may lead to the old primary. */
    private static final long MAX_READ_ONLY_AGE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long TEST_AFTER_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long SWEEP_SECONDS = 30;

    record Entry(PostgresUrl url, Connection connection, long openedAt, long usedAt) {
        /** Closes the connection if it won't do. One that was in use a moment ago isn't tested. */
        boolean works() {
            long now = System.nanoTime();
            try {
                if (now - openedAt < (ConnectionPool.isReadOnly(connection) ? MAX_READ_ONLY_AGE_NANOS : MAX_AGE_NANOS)
                        && (now - usedAt < TEST_AFTER_NANOS || connection.isValid(1))) {
                    connection.clearWarnings();
                    return true;
                }
            } catch (SQLException e) {
                // It is closed, as after a deadline.
            }
            close();
            return false;
        }

        void close() {
            try {
                connection.close();
            } catch (SQLException e) {
                // It was lost already.
            }
        }
    }

    /** The most recently used comes first. */
    private final Deque<Entry> idle = new ArrayDeque<>();

    private int inUse;
    private boolean sweepScheduled;

    /** Counts one more connection as in use. Returns null if the caller has to open it, for which there is then room. */
    synchronized @Nullable Entry take(PostgresUrl url, int limit) {
        inUse++;
        Entry found = idle.stream()
                .filter(entry -> entry.url().sameLoginAs(url))
                .findFirst()
                .orElse(null);
        idle.remove(found);
        keepIdle(Math.max(0, limit - inUse));
        return found;
    }

    /** Ends a {@link #take}, with the connection if there is one. It must be closed or have no open transaction. */
    synchronized void giveBack(@Nullable Entry entry) {
        inUse--;
        if (entry != null) {
            idle.addFirst(new Entry(entry.url(), entry.connection(), entry.openedAt(), System.nanoTime()));
            scheduleSweep();
        }
    }

    /** Closes the idle connections that are past this number, starting with the longest unused. */
    synchronized void keepIdle(int count) {
        while (idle.size() > count) {
            idle.removeLast().close();
        }
    }

    private void scheduleSweep() {
        if (!sweepScheduled && !idle.isEmpty()) {
            sweepScheduled = true;
            CompletableFuture.delayedExecutor(SWEEP_SECONDS, TimeUnit.SECONDS).execute(this::sweep);
        }
    }

    private synchronized void sweep() {
        keepIdle((int) idle.stream()
                .filter(entry -> System.nanoTime() - entry.usedAt() < MAX_IDLE_NANOS)
                .count());
        sweepScheduled = false;
        scheduleSweep();
    }
}
