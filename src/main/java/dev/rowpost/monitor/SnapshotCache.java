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
 * Reads the views only on request, and once for all concurrent requests. A reading is kept for ten times as long as it
 * took, so that counting a large backlog takes a small share of one connection, however often the worker is scraped.
 */
final class SnapshotCache {
    private static final long MIN_AGE = Duration.ofSeconds(1).toNanos();
    private static final long MAX_AGE = Duration.ofSeconds(30).toNanos();
    private static final long STALE = Duration.ofMinutes(2).toNanos();

    /** Well inside Prometheus's scrape timeout, so that a slow source doesn't also lose the worker's own counters. */
    private static final Duration MAX_WAIT = Duration.ofSeconds(3);

    private static final Snapshot NO_ANSWER = Snapshot.unavailable("the source has not answered yet");

    private final DataSource source;
    private final LongSupplier nanoClock;
    private CompletableFuture<Snapshot> reading = CompletableFuture.completedFuture(NO_ANSWER);
    private Snapshot last = NO_ANSWER;
    private volatile Snapshot gaugeAnswer = NO_ANSWER;
    private long expiresAt;
    private volatile long gaugeAnsweredAt;

    SnapshotCache(DataSource source, LongSupplier nanoClock) {
        this.source = source;
        this.nanoClock = nanoClock;
        expiresAt = nanoClock.getAsLong();
        gaugeAnsweredAt = expiresAt - MIN_AGE;
    }

    Snapshot get() {
        CompletableFuture<Snapshot> answer;
        Snapshot fallback;
        synchronized (this) {
            long overdue = nanoClock.getAsLong() - expiresAt;
            if (reading.isDone() && overdue >= 0) {
                reading = CompletableFuture.supplyAsync(this::refresh, SnapshotCache::inBackground);
            }
            fallback = (overdue < STALE ? last : NO_ANSWER).seenAt(nanoClock.getAsLong(), true);
            answer = reading.copy().completeOnTimeout(fallback, MAX_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        }
        Snapshot snapshot = answer.join();
        return snapshot.seenAt(nanoClock.getAsLong(), snapshot.isOverdue());
    }

    /** Only the first gauge of a scrape waits for a slow source, and the others get the same answer. */
    Snapshot getForOneOfManyGauges() {
        if (nanoClock.getAsLong() - gaugeAnsweredAt >= MIN_AGE) {
            gaugeAnswer = get();
            gaugeAnsweredAt = nanoClock.getAsLong();
        }
        return gaugeAnswer;
    }

    private Snapshot refresh() {
        long start = nanoClock.getAsLong();
        Snapshot snapshot = read(start);
        long end = nanoClock.getAsLong();
        synchronized (this) {
            last = snapshot;
            long keepFor = snapshot.error() == null ? Math.min(10 * (end - start), MAX_AGE) : 0;
            expiresAt = end + Math.max(MIN_AGE, keepFor);
        }
        return snapshot;
    }

    private Snapshot read(long start) {
        try (Connection connection = source.getConnection()) {
            Views views = new Views(connection);
            return new Snapshot(
                    views.queues(),
                    views.backfills(),
                    views.repairs(),
                    views.problems(),
                    null,
                    start,
                    Duration.ZERO,
                    false);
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
