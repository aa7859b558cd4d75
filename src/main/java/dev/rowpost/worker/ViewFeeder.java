package dev.rowpost.worker;

import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.ViewSteps;
import dev.rowpost.worker.flow.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the steps of a queue's views, each at a size that keeps it short. A queue's threads share one instance. */
final class ViewFeeder {
    private static final Logger LOG = LoggerFactory.getLogger(ViewFeeder.class);
    private static final Duration TARGET_TIME = Duration.ofMillis(200);
    private static final Duration ERROR_PAUSE = Duration.ofSeconds(1);
    private static final int FIRST_SIZE = 250;
    private static final int MAX_SIZE = 8000;
    private static final int PAUSE_FACTOR = 2;
    private static final String TIMED_OUT = "57014";

    /**
     * How a step is to run next.
     *
     * @param size how many rows or keys it takes
     * @param error what it last failed with, if that was shown
     */
    private record Pace(
            int size, Instant notBefore, @Nullable String error) {
        static final Pace FIRST = new Pace(FIRST_SIZE, Instant.MIN, null);
    }

    private final String queue;
    private final FlowControl flow;
    private final Map<ViewSteps.Step, Pace> paces = new ConcurrentHashMap<>();

    ViewFeeder(String queue, FlowControl flow) {
        this.queue = queue;
        this.flow = flow;
    }

    /** Runs each step that has work once. Returns whether any did something. */
    boolean feed(ViewSteps steps) {
        boolean advanced = false;
        for (ViewSteps.Step step : steps.due()) {
            Pace pace = paces.getOrDefault(step, Pace.FIRST);
            if (flow.clock().instant().isBefore(pace.notBefore())) {
                continue;
            }
            // A step may take long, so another thread takes over the polling.
            flow.poller().endTurn();
            try {
                advanced |= run(steps, step, pace);
            } catch (DataAccessException e) {
                if (PostgresErrors.isConnectionLoss(e)) {
                    throw e;
                }
                advanced |= handle(e, steps, step, pace);
            }
        }
        return advanced;
    }

    private boolean run(ViewSteps steps, ViewSteps.Step step, Pace pace) {
        Instant began = flow.clock().instant();
        int taken =
                steps.run(step, pace.size(), Math.max(MAX_SIZE, flow.planner().claimSize()));
        if (taken == 0) {
            return false;
        }
        Duration took = Durations.since(began, flow.clock());
        // A step's fixed cost may pass the target by itself. Then smaller steps would only be slower.
        boolean slow = took.compareTo(TARGET_TIME.multipliedBy(5)) > 0;
        int size = pace.size();
        if (slow && taken > size / 2) {
            size = Math.max(1, size / 2);
        } else if (taken >= size
                && took.compareTo(size < FIRST_SIZE * 4 ? TARGET_TIME.multipliedBy(2) : TARGET_TIME) < 0) {
            size = Math.min(MAX_SIZE, size * 2);
        }
        // After a link has found many keys, further changes of its table gather for a while, and then share one
        // rebuild.
        boolean gather = step.kind() == ViewSteps.Kind.LINK && taken < pace.size() && took.compareTo(TARGET_TIME) > 0;
        Duration pause = gather ? Durations.min(took.multipliedBy(PAUSE_FACTOR), ERROR_PAUSE) : Duration.ZERO;
        paces.put(step, new Pace(size, flow.clock().instant().plus(pause), null));
        return true;
    }

    /** Returns whether the step can go on at once. */
    private boolean handle(DataAccessException error, ViewSteps steps, ViewSteps.Step step, Pace pace) {
        String state = PostgresErrors.state(error);
        if (state.equals(TIMED_OUT) && pace.size() > 1) {
            // The database fails a key that times out alone.
            paces.put(step, new Pace(1, Instant.MIN, null));
            return true;
        }
        String shown = null;
        // A migration's lock, or a deadlock, passes by itself.
        if (!state.equals("55P03") && !state.startsWith("40")) {
            // Other messages may quote a row.
            shown = state.matches("(0A|3F|42|53).*") ? PostgresErrors.message(error) : "error " + state;
            if (!shown.equals(pace.error())) {
                LOG.warn("Queue {}: a view's changes wait: {}; rowpost.problems has the fix", queue, shown);
            }
            steps.noteError(step, shown);
        }
        paces.put(
                step,
                new Pace(pace.size(), flow.clock().instant().plus(shown == null ? TARGET_TIME : ERROR_PAUSE), shown));
        return false;
    }
}
