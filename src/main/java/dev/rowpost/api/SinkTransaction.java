package dev.rowpost.api;

import java.time.Duration;

/**
 * A transaction in a copy sink's destination. It gets the events of whole source transactions, in one batch or in many, and
 * readers see them together. One thread makes all calls.
 */
public interface SinkTransaction extends AutoCloseable {
    /** Says that this transaction can't go on. The worker closes it, reads the source's catalog, and sends all its batches again. */
    final class RestartException extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private final Duration delay;

        /** The reason is for the debug log, so it must have no row data. */
        public RestartException(String reason, Duration delay) {
            super(reason);
            this.delay = delay;
        }

        /** How long the worker waits first. */
        public Duration delay() {
            return delay;
        }
    }

    /**
     * As {@link Sink#deliver}, but the answers count only if the transaction commits. An event that gets no answer is sent
     * again. After a {@link SinkUnavailableException} the worker closes the transaction. Any other exception must leave the
     * earlier batches as they are.
     *
     * @throws RestartException if it can't
     */
    void deliver(Batch batch) throws Exception;

    /**
     * Confirms the claim, and commits.
     *
     * @throws SinkUnavailableException if the commit has failed, or may have
     */
    void commit();

    /** Undoes what isn't committed. */
    @Override
    void close();
}
