package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.QueueStore;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that frees segments and history, notices DDL, and ends overdue claims. Nothing is lost without it. */
final class Janitor implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final int TICKS_BETWEEN_FULL_VISITS = 10;
    private static final int MOST_STEPS = 6;

    private final List<QueueRunner> runners;
    private final Lifetime lifetime;

    Janitor(List<QueueRunner> runners, Lifetime lifetime) {
        this.runners = runners;
        this.lifetime = lifetime;
    }

    @Override
    public void run() {
        for (long tick = 0; !lifetime.sleep(TICK); tick++) {
            for (QueueRunner runner : runners) {
                visit(runner, tick % TICKS_BETWEEN_FULL_VISITS == 0);
            }
        }
    }

    /** A queue without events gets only the full visits. */
    void visit(QueueRunner runner, boolean full) {
        QueueStore store = runner.store();
        if (store == null || !(runner.takeActive() || full)) {
            return;
        }
        String queue = runner.pipeline().route().queue();
        try {
            int ended = store.endOverdueClaims();
            if (ended > 0) {
                LOG.warn("Queue {}: ended {} claim(s) that another worker held past claim_timeout", queue, ended);
            }
            if (full) {
                store.refresh();
            }
            boolean more = store.tidy(runner.takeMoved());
            for (int step = 1; more && step < MOST_STEPS; step++) {
                more = store.tidy(false);
            }
        } catch (ConfigurationException e) {
            LOG.error("The worker stops: {}", e.getMessage());
            lifetime.fail(e);
        } catch (RuntimeException e) {
            // The queue's own threads report a source that is down, or a queue that is gone.
            if (!PostgresErrors.isConnectionLoss(e) && !PostgresErrors.state(e).startsWith("42")) {
                LOG.warn("Queue {}: the janitor will try again: {}", queue, PostgresErrors.message(e));
            }
        }
    }
}
