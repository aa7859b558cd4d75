package dev.rowpost.verify;

import java.time.Duration;
import java.util.function.Function;

/**
 * How to run a comparison.
 *
 * @param maxWait for a queue, how long to wait for deliveries that have stopped; for any other copy, how long a
 *     difference must last
 * @param examples how many keys of each kind of difference to keep
 * @param progress opens a meter for a task of this name
 */
public record VerifyOptions(Duration maxWait, int examples, Function<String, Meter> progress) {
    /** Shows how far a task is. */
    public interface Meter extends AutoCloseable {
        /** Takes the rows so far, and an estimate of all of them or 0. It is cheap to call often. */
        void update(long done, long estimate);

        @Override
        void close();
    }
}
