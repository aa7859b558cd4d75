package dev.rowpost.api;

import java.time.Duration;
import java.util.List;

/**
 * A destination. Several threads call one sink at once, never with the same key. Order, retries, holding and the
 * circuit breaker are the worker's business, not the sink's.
 */
public interface Sink extends AutoCloseable {
    /** What a sink may be given in one batch. */
    enum Kind {
        /** Keeps the latest row of each key. It gets only a key's last event, under today's column names. */
        COPY,
        /** Takes every event, and one may fail while the next succeeds. A batch has at most one event of a key. */
        STREAM,
        /** Takes every event, and a batch whole or not at all, so a batch may have many events of a key. */
        LOG
    }

    /** The kind, which never changes. */
    Kind kind();

    /**
     * Sends the events and answers for each. Answers given before a throw stand. After any exception other than
     * {@link SinkUnavailableException}, the worker halves the unanswered events until it finds the one at fault, which
     * fails if the exception is an {@link EventRejectedException}, and is retried otherwise.
     *
     * @throws SinkUnavailableException if the destination can't take anything now
     */
    void deliver(Batch batch) throws Exception;

    /**
     * Learns the queue's tables and checks that the destination can take them, changing nothing there. It is called
     * before the first delivery, whenever the tables change, and by {@code doctor}.
     *
     * @throws ConfigurationException if these options can't work for these tables
     * @throws SinkUnavailableException if the destination can't take anything now
     */
    default void check(List<Table> tables) {}

    /** The time that the user has allowed for one request, which the claim must outlast, or zero. */
    default Duration timeout() {
        return Duration.ZERO;
    }

    @Override
    default void close() {}
}
