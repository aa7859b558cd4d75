package dev.rowpost.transform.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.management.ThreadMXBean;
import dev.rowpost.api.EventRejectedException;
import java.lang.management.ManagementFactory;
import java.util.IdentityHashMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one run of an expression may use. Past a limit it throws {@link EventRejectedException}, which jq's {@code try}
 * doesn't catch. Time is the thread's processor time, so a busy machine fails no event.
 */
final class Budget implements AutoCloseable {
    /** Most expressions end before they have made this many values, and so never pay for a measurement. */
    private static final int UNMEASURED_VALUES = 64;

    private static final int VALUES_BETWEEN_MEASUREMENTS = 8;
    private static final long MEMORY = 64 << 20;
    private static final int MEMORY_PER_INPUT_BYTE = 200;
    private static final long NANOS = 1_000_000_000;
    private static final int NANOS_PER_INPUT_BYTE = 1000;
    private static final int LEAST_SIZE_TO_REMEMBER = 200;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final ThreadLocal<@Nullable Budget> CURRENT = new ThreadLocal<>();

    private final long inputBytes;
    private @Nullable IdentityHashMap<JsonNode, Long> sizes;
    private long values;
    private long allocatedBefore;
    private long nanosBefore;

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

    /** Counts a value that some part of the expression has made. */
    void charge(JsonNode value) {
        IdentityHashMap<JsonNode, Long> known = sizes;
        if (value.isTextual()) {
            requireSize(value.textValue().length());
        } else if (known != null) {
            size(value, known);
        }
        step();
    }

    /** Counts one round of a function's own loop. */
    void step() {
        if (++values == UNMEASURED_VALUES) {
            sizes = new IdentityHashMap<>();
            allocatedBefore = THREADS.getCurrentThreadAllocatedBytes();
            nanosBefore = THREADS.getCurrentThreadCpuTime();
        } else if (values > UNMEASURED_VALUES && values % VALUES_BETWEEN_MEASUREMENTS == 0) {
            measure();
        }
    }

    /** Refuses a value of about this many characters. */
    void requireSize(double size) {
        if (size > JsonValues.MAX_RESULT + inputBytes) {
            throw new EventRejectedException(
                    "it makes a value over the limit of " + JsonValues.MAX_RESULT + " characters");
        }
    }

    /** Refuses to fill an array up to this index, which would take a single step. */
    void requireIndex(JsonNode index) {
        requireSize(index.isNumber() ? index.doubleValue() * "null,".length() : 0);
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
        if (THREADS.getCurrentThreadCpuTime() - nanosBefore > maxNanos()) {
            throw outOfTime();
        }
    }

    /** Values share their parts, so one that takes little memory can take for ever to print or compare. */
    private long size(JsonNode value, IdentityHashMap<JsonNode, Long> known) {
        if (!value.isContainerNode()) {
            return value.isTextual() ? value.textValue().length() + 1 : 1;
        }
        Long remembered = known.get(value);
        if (remembered != null) {
            return remembered;
        }
        long size = 1;
        for (JsonNode part : value) {
            size += size(part, known);
            requireSize((double) size);
        }
        if (size >= LEAST_SIZE_TO_REMEMBER) {
            known.put(value, size);
        }
        return size;
    }

    @Override
    public void close() {
        CURRENT.set(null);
    }
}
