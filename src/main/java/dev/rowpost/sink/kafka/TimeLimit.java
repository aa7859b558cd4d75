package dev.rowpost.sink.kafka;

import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.TimeoutException;

/** How long to wait for the brokers: for the sink's {@code timeout} each time, and never past the batch's deadline. */
record TimeLimit(Duration timeout, Supplier<Duration> timeLeft) {
    static TimeLimit withoutDeadline(Duration timeout) {
        return new TimeLimit(timeout, () -> Duration.ofMillis(Long.MAX_VALUE));
    }

    Duration forOneWait() {
        Duration left = timeLeft.get();
        return left.compareTo(timeout) < 0 ? left : timeout;
    }

    boolean isAtDeadline() {
        return timeLeft.get().toMillis() <= ClientSettings.BLOCK_MILLIS;
    }

    /** Repeats a call of the producer, each of which gives up after {@code max.block.ms}. */
    void await(Runnable call) {
        await(call, error -> false);
    }

    /** The same, but it also gives up at a timeout that passes the test. */
    void await(Runnable call, Predicate<TimeoutException> isFinal) {
        long start = System.nanoTime();
        while (true) {
            try {
                call.run();
                return;
            } catch (TimeoutException e) {
                if (isFinal.test(e) || System.nanoTime() - start > timeout.toNanos() || isAtDeadline()) {
                    throw e;
                }
            }
        }
    }
}
