package dev.rowpost.batch;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Outcome;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A worker's batch, which takes more kinds of answer from the built-in sinks, and tells them about its source. */
public interface SourceBatch extends Batch {
    /** Equal for the events of one key. */
    long keyHash(int index);

    /** The queue's producers. The batches of one claim return equal objects. */
    ProducerRegistry producers();

    /** Answers for the event at this position as if a call with that event alone had thrown this. */
    void fail(int index, Throwable error);

    /**
     * Starts a request for the event at this position. The worker waits for it after the call returns. If it takes much
     * longer than others, the claim ends without it, and only this event's key waits.
     *
     * @param request is called at once, and must not block. Its result completes within the limit: with an outcome, with
     *     none to leave the event pending, or with an error as for {@link #fail}
     */
    void answerLater(int index, Supplier<CompletableFuture<Optional<Outcome>>> request, Duration limit);
    /** Parks the event at this position for a while, unsent and with no attempt spent, so that other keys can pass it. */
    void putOff(int index, Duration delay);
    /** A question about the source's catalog. It must leave the transaction as it found it. */
    @FunctionalInterface
    interface SourceQuery<T> {
        T ask(Connection source) throws SQLException;
    }

    /** Lends the claim's connection. An error ends the claim. */
    <T> T askSource(SourceQuery<T> query);

    /** Whether a connection of the sink's own leads to the source database, by whatever address. */
    boolean isSource(Connection connection) throws SQLException;

    /**
     * Asks the source whether {@code seq} is a later event of the key at this position, and isn't marked yet. A sink
     * that finds such a version in its destination knows that an attempt before a crash got further than this one.
     */
    boolean isFollowedBy(int index, long seq);
}
