package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.CatalogWatch;
import dev.rowpost.queue.QueueStore;
import java.time.Duration;
import java.util.Collection;
import java.util.function.IntPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that frees segments and history, notices DDL, and ends overdue claims. Nothing is lost without it. */
record Janitor(Collection<QueueWorker> queues, StopSignal stop) implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final int FULL_VISIT_EVERY = 10;

    /** With many queues each gets its full visit less often, so that idle ones cost the server little in all. */
    private static final int ROUNDS_PER_FULL_VISIT = 4;

    private static final int MAX_TIDY_STEPS = 6;

    /** After a review for DDL, it waits this many times as long, so that a stream of DDL can't keep the server busy. */
    private static final int PAUSE_PER_REVIEW_TIME = 4;

    @Override
    public void run() {
        CatalogWatch watch = new CatalogWatch();
        long nextTest = 0;
        for (long round = 0; !stop.sleep(INTERVAL); round++) {
            if (round >= nextTest) {
                long began = System.nanoTime();
                reviewAfterDdl(watch);
                long pause = (System.nanoTime() - began) * PAUSE_PER_REVIEW_TIME / INTERVAL.toNanos();
                nextTest = round + Math.min(pause, FULL_VISIT_EVERY);
            }
            int count = Math.max(1, queues.size());
            int period = Math.max(FULL_VISIT_EVERY, ROUNDS_PER_FULL_VISIT * count);
            long now = round;
            visitAll(place -> now % period == (long) place * period / count);
        }
    }

    /** Reviews each queue's catalog if DDL has committed since the last call. */
    private void reviewAfterDdl(CatalogWatch watch) {
        queues.stream()
                .flatMap(queue -> queue.store().stream())
                .findFirst()
                .ifPresent(any -> attempt(any, () -> {
                    if (watch.hasChanged(any)) {
                        queues.forEach(queue ->
                                queue.store().ifPresent(store -> attempt(store, () -> queue.reviewCatalog(store))));
                    }
                }));
    }

    /** A full visit includes the queues that have had no events, and finds the DDL that the {@link CatalogWatch} misses. */
    void visitAll(IntPredicate isFullAtPlace) {
        int place = 0;
        for (QueueWorker queue : queues) {
            boolean full = isFullAtPlace.test(place++)
                    || queue.store().filter(QueueStore::isFollowDue).isPresent();
            if (queue.takeHadWork() || full) {
                queue.store().ifPresent(store -> attempt(store, () -> visit(queue, store, full)));
            }
        }
    }

    private void visit(QueueWorker queue, QueueStore store, boolean full) {
        int ended = store.endOverdueClaims();
        if (ended > 0) {
            LOG.warn(
                    "Queue {}: ended {} claim(s) that another worker kept open past claim_timeout",
                    store.queue(),
                    ended);
        }
        if (full) {
            queue.reviewCatalog(store);
            store.restoreProbes();
        }
        boolean more = store.tidy(queue.takeMarkedEvents());
        for (int step = 1; more && step < MAX_TIDY_STEPS; step++) {
            more = store.tidy(false);
        }
    }

    private void attempt(QueueStore store, Runnable work) {
        try {
            work.run();
        } catch (ConfigurationException e) {
            LOG.error("The worker stops: {}", e.getMessage());
            stop.fail(e);
        } catch (RuntimeException e) {
            // The queue's own threads report a source that is down, or a queue that is gone.
            if (!PostgresErrors.isConnectionLoss(e) && !PostgresErrors.state(e).startsWith("42")) {
                LOG.warn("Queue {}: the janitor will try again: {}", store.queue(), PostgresErrors.message(e));
            }
        }
    }
}
