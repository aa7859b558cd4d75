package dev.rowpost.worker;

import dev.rowpost.queue.Limits;
import java.time.Duration;

/** Learns how many events the sink takes in about a second, and so how many lanes a claim should hold. */
final class BatchSizer {
    private static final int FIRST = 200;
    private static final int GROWTH = 4;
    private static final int ROWS_WORTH_A_LANE = 2500;

    private final int most;
    private final long targetNanos;
    private volatile int rows;
    private volatile boolean slow = true;
    private volatile int mostLanes = Short.MAX_VALUE;

    BatchSizer(Route route) {
        int cap = route.sink() instanceof TransactionalSink ? TransactionalSink.MAX_BATCH : Integer.MAX_VALUE;
        long tenthOfRate =
                route.settings().rateLimit().map(rate -> Math.max(1, rate / 10)).orElse(Long.MAX_VALUE);
        most = (int) Math.min(Math.min(route.settings().batchSize(), cap), tenthOfRate);
        targetNanos = Durations.min(Deadline.startingTime(route.claimTimeout()).dividedBy(2), Duration.ofSeconds(1))
                .toNanos();
        rows = Math.min(FIRST, most);
    }

    int most() {
        return most;
    }

    int rows() {
        return rows;
    }

    /** In a backlog a claim takes few lanes, which leaves the others to other threads and workers. */
    int lanesInBacklog(int laneCount) {
        return Math.max(Math.max(1, Math.min(rows / ROWS_WORTH_A_LANE, laneCount / 4)), rows / Limits.DEPTH);
    }

    /** Whether a full claim would keep other workers waiting, and costs little to read again. */
    boolean isSlow() {
        return slow && rows <= ROWS_WORTH_A_LANE;
    }

    int mostLanes() {
        return mostLanes;
    }

    /** Until claims of the usual size get through again. */
    void takeOneLane() {
        mostLanes = 1;
    }

    /** A claim ran out of time and was undone. The same claim would again, so the next starts over, with one lane. */
    void overran() {
        takeOneLane();
        rows = Math.min(rows, FIRST);
    }

    /** A claim that the sink finished doesn't shrink the next: its requests may be slow however few they are. */
    void learn(int done, boolean finished, boolean full, Duration took) {
        mostLanes = Math.min(Short.MAX_VALUE, mostLanes + 1);
        slow = took.toNanos() * rows > done * targetNanos / 2;
        if (!finished) {
            rows = Math.max(1, Math.min(rows, 2 * done));
        } else if (full) {
            long fits = done * targetNanos / Math.max(1, took.toNanos());
            rows = (int) Math.min(
                    most, Math.max(rows + 1L + (rows < FIRST ? rows : 0), Math.min(fits, (long) rows * GROWTH)));
        }
    }
}
