package dev.rowpost.worker;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.queue.ViewStep;
import dev.rowpost.worker.flow.BatchSize;
import dev.rowpost.worker.flow.Durations;
import dev.rowpost.worker.flow.DutyCycle;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jooq.exception.DataAccessException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the steps of a queue's views, each at a size that keeps it short. A queue's threads share one instance. */
final class ViewFeeder {
    private static final Logger LOG = LoggerFactory.getLogger(ViewFeeder.class);
    private static final Duration TARGET_TIME = Duration.ofMillis(400);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final int FIRST_SIZE = 250;
    private static final int MAX_SIZE = 8000;
    private static final String TIMED_OUT = "57014";

    private record Pace(BatchSize size, DutyCycle cycle) {}

    private final FlowControl flow;
    private final Map<ViewStep, Pace> paces = new ConcurrentHashMap<>();
    private final Map<ViewStep, String> loggedErrors = new ConcurrentHashMap<>();

    ViewFeeder(FlowControl flow) {
        this.flow = flow;
    }

    /** Runs each step that has work once. Returns whether to go on without a pause. */
    boolean feed(QueueStore store) {
        boolean advanced = false;
        for (ViewStep step : ViewStep.due(store)) {
            Pace pace = paces.computeIfAbsent(
                    step,
                    key -> new Pace(new BatchSize(1, FIRST_SIZE, MAX_SIZE, TARGET_TIME), new DutyCycle(flow.clock())));
            if (!pace.cycle().isPaused()) {
                // A step may take long, so another thread takes over the polling.
                flow.poller().endTurn();
                advanced |= run(store, step, pace);
            }
        }
        return advanced;
    }

    private boolean run(QueueStore store, ViewStep step, Pace pace) {
        int size = pace.size().get();
        Instant began = flow.clock().instant();
        int taken;
        try {
            taken = step.run(store, size, Math.max(MAX_SIZE, flow.planner().claimSize()));
        } catch (DataAccessException e) {
            if (PostgresErrors.state(e).equals(TIMED_OUT) && size > 1) {
                pace.size().shrinkTo(1); // The database fails a key that times out alone.
                return true;
            }
            report(e, store, step);
            pace.cycle().pauseFor(PAUSE);
            return false;
        }
        if (taken == 0) {
            return false;
        }
        loggedErrors.remove(step);
        Duration took = Durations.since(began, flow.clock());
        // A step's fixed cost may pass the target by itself, and smaller steps would then only be slower.
        if (taken >= size / 2) {
            pace.size().growTo(pace.size().fitting(taken, took));
            pace.size().shrinkTo(pace.size().fitting(taken, took.dividedBy(3)));
        } else if (step.kind() == ViewStep.Kind.LINK && took.compareTo(TARGET_TIME) > 0) {
            // A few changes had many keys. Further changes of their table gather, and then share one run of the link.
            pace.cycle().pauseFor(PAUSE);
        }
        return true;
    }

    private void report(DataAccessException error, QueueStore store, ViewStep step) {
        if (PostgresErrors.isConnectionLoss(error)) {
            throw error;
        }
        String state = PostgresErrors.state(error);
        // A migration's lock, or a deadlock, passes by itself.
        if (!state.matches("55P03|40.*")) {
            // Other messages may quote a row.
            String cause = state.matches("(0A|3F|42|53).*") ? PostgresErrors.message(error) : "error " + state;
            if (!cause.equals(loggedErrors.put(step, cause))) {
                LOG.warn("Queue {}: a view's changes wait: {}; rowpost.problems has the fix", store.queue(), cause);
            }
            step.noteError(store, cause);
        }
    }
}
