package dev.rowpost.transform.jq;

import com.sun.management.ThreadMXBean;
import dev.rowpost.api.EventRejectedException;
import java.lang.management.ManagementFactory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one run of an expression may use. Past a limit it throws {@link EventRejectedException}, which jq's {@code try}
 * doesn't catch. Time is the thread's processor time, so a busy machine fails no event.
 */
final class Budget implements AutoCloseable {
    /** Most expressions end before this many steps, and so never pay for a measurement. */
    private static final int UNMEASURED_STEPS = 64;

    private static final int STEPS_BETWEEN_MEASUREMENTS = 8;
    private static final long MEMORY = 64 << 20;
    private static final int MEMORY_PER_INPUT_BYTE = 200;
    private static final long NANOS = 1_000_000_000;
    private static final int NANOS_PER_INPUT_BYTE = 1000;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final ThreadLocal<@Nullable Budget> CURRENT = new ThreadLocal<>();

    private final long inputBytes;
    private long steps;
    private long allocatedBefore;
    private long processorBefore;
    private long clockBefore;

    private Budget(long inputBytes) {
        this.inputBytes = inputBytes;
    }

    /** Becomes this thread's budget until it is closed. */
    static Budget start(long inputBytes) {
        Budget budget = new Budget(inputBytes);
        CURRENT.set(budget);
        return budget;
    }

    static Budget current() {
        return Objects.requireNonNull(CURRENT.get());
    }

    /**
     * Refuses a value of about this many characters. Values share their parts, so one that takes little memory can take
     * for ever to print or compare. An event is read before any budget starts, and has a limit of its own.
     */
    static void requireSize(long size) {
        if (size > JsonValues.MAX_RESULT) {
            Budget budget = CURRENT.get();
            if (budget != null && size > JsonValues.MAX_RESULT + budget.inputBytes) {
                throw new EventRejectedException(
                        "it makes a value over the limit of " + JsonValues.MAX_RESULT + " characters");
            }
        }
    }

    /** Counts a call, an operator or one round of a loop. The work between two steps is linear in a value's size. */
    void step() {
        if (++steps == UNMEASURED_STEPS) {
            allocatedBefore = THREADS.getCurrentThreadAllocatedBytes();
            processorBefore = THREADS.getCurrentThreadCpuTime();
            clockBefore = System.nanoTime();
        } else if (steps > UNMEASURED_STEPS && steps % STEPS_BETWEEN_MEASUREMENTS == 0) {
            measure();
        }
    }

    long maxNanos() {
        return NANOS + NANOS_PER_INPUT_BYTE * inputBytes;
    }

    EventRejectedException outOfTime() {
        return new EventRejectedException(
                "it runs longer than the limit of " + maxNanos() / 1_000_000 + " ms; does it loop?");
    }

    private void measure() {
        long memory = MEMORY + MEMORY_PER_INPUT_BYTE * inputBytes;
        if (THREADS.getCurrentThreadAllocatedBytes() - allocatedBefore > memory) {
            throw new EventRejectedException(
                    "it allocates more than the limit of " + (memory >> 20) + " MB; does it loop?");
        }
        // The clock is much cheaper to read than the processor time, and never shows less.
        if (System.nanoTime() - clockBefore > maxNanos()
                && THREADS.getCurrentThreadCpuTime() - processorBefore > maxNanos()) {
            throw outOfTime();
        }
    }

    @Override
    public void close() {
        CURRENT.set(null);
    }
}
