package dev.rowpost.monitor;

import dev.rowpost.postgres.PostgresErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import javax.sql.DataSource;

/**
 * Reads the views only when someone looks, and once for all who do. A reading is kept for ten times as long as it took,
 * so that counting a large backlog takes a small share of one connection, however often the worker is scraped.
 */
final class SnapshotCache {
    private static final long LEAST_KEEP = Duration.ofSeconds(1).toNanos();
    private static final long MOST_KEEP = Duration.ofSeconds(30).toNanos();
    private static final long STALE = Duration.ofMinutes(2).toNanos();

    /** Well inside Prometheus's scrape timeout, so that a slow source doesn't also lose the worker's own counters. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private static final Snapshot SILENT = Snapshot.unavailable("the source has not answered yet");

    private final DataSource source;
    private final LongSupplier nanoClock;
    private CompletableFuture<Snapshot> reading = CompletableFuture.completedFuture(SILENT);
    private Snapshot last = SILENT;
    private long expiresAt;

    SnapshotCache(DataSource source, LongSupplier nanoClock) {
        this.source = source;
        this.nanoClock = nanoClock;
        expiresAt = nanoClock.getAsLong();
    }

    Snapshot get() {
        CompletableFuture<Snapshot> answer;
        synchronized (this) {
            long overdue = nanoClock.getAsLong() - expiresAt;
            if (reading.isDone() && overdue >= 0) {
                reading = CompletableFuture.supplyAsync(this::refresh, SnapshotCache::inBackground);
            }
            answer = reading.copy()
                    .completeOnTimeout(overdue < STALE ? last : SILENT, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        }
        return answer.join();
    }

    private Snapshot refresh() {
        long start = nanoClock.getAsLong();
        Snapshot snapshot = read();
        long end = nanoClock.getAsLong();
        synchronized (this) {
            last = snapshot;
            long earned = snapshot.error() == null ? Math.min(10 * (end - start), MOST_KEEP) : 0;
            expiresAt = end + Math.max(LEAST_KEEP, earned);
        }
        return snapshot;
    }

    private Snapshot read() {
        try (Connection connection = source.getConnection()) {
            Views views = new Views(connection);
            return new Snapshot(views.queues(), views.backfills(), views.problems(), null);
        } catch (SQLException | RuntimeException e) {
            return Snapshot.unavailable(PostgresErrors.message(e));
        }
    }

    private static void inBackground(Runnable task) {
        Thread thread = new Thread(task, "rowpost-views");
        thread.setDaemon(true);
        thread.start();
    }
}
