package dev.rowpost.api;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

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

    /** Something that a sink holds for one of the worker's threads, which also closes it. */
    @FunctionalInterface
    interface Reservation extends AutoCloseable {
        /** Holds nothing. */
        Reservation NONE = () -> {};

        @Override
        void close();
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
     * Whether this copy sink shows each source transaction whole or not at all. The worker then calls {@link #begin} in
     * place of {@link #deliver}, for one claim of the queue at a time.
     */
    default boolean keepsTransactions() {
        return false;
    }

    /**
     * Whether this sink refuses a table with no key. A copy sink that takes one must keep transactions, apply each of its events
     * once, and have {@link Chunk.Loader#reconcile}.
     */
    default boolean needsKey() {
        return kind() == Kind.COPY;
    }

    /** Begins the transaction for a claim. It must not wait or fail, so connect in its first delivery. */
    default SinkTransaction begin() {
        throw new UnsupportedOperationException("this sink doesn't keep transactions");
    }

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

    /** The most events in one claim, whatever {@code batch_size} says. */
    default int maxBatchSize() {
        return Integer.MAX_VALUE;
    }

    /**
     * For a destination that wants few large writes: after a claim with few events, the worker lets this much time pass before
     * the queue's next claim, so that events gather. A backlog doesn't wait, and claims are as large as they may be. It has no effect if the sink keeps transactions.
     */
    default Duration flushInterval() {
        return Duration.ZERO;
    }

    /** Whether the destination's name has <code>{route}</code>. The queue must then have a route, and otherwise must not. */
    default boolean isRouted() {
        return false;
    }

    /**
     * Where a stream sink would send the event, such as a URL or a topic, for {@code rowpost preview}. It has no secret.
     *
     * @throws EventRejectedException if this sink can't send the event
     */
    default Optional<String> destination(Event event) {
        return Optional.empty();
    }

    /**
     * Tells {@code doctor} which of the destination's settings could lose an event. It is called after {@link #check}
     * has passed, and changes nothing.
     *
     * @throws SinkUnavailableException if the destination can't be asked
     */
    default List<Advice> advise(List<Table> tables) {
        return List.of();
    }

    /** How a copy sink takes a backfill's rows in bulk. With none, they come as events. */
    default Optional<Chunk.Loader> chunkLoader() {
        return Optional.empty();
    }

    /**
     * Opens the copy of one table for {@code rowpost verify}, changing nothing. {@link #check} is not called first, so
     * that a broken copy can be read. A destination that the sink would create by itself reads as empty until then.
     *
     * @param all every table of the queue, as {@code check} would get them
     * @return empty if this sink can't read its destination
     * @throws SinkUnavailableException here or from the reader, if the destination can't be read now
     * @throws ConfigurationException if the sink's options can't work for these tables
     */
    default Optional<CopyReader> readCopy(Table table, List<Table> all) {
        return Optional.empty();
    }

    /**
     * Whether workers are to repair and check this copy sink's tables. It then needs {@link #readCopy}, with {@link
     * CopyReader#scanFrom}.
     */
    default boolean supportsRepairs() {
        return false;
    }

    /**
     * Opens the copy for one step of a repair, which is over within the time limit. The worker has called {@link #check},
     * and holds a {@link #reserveConnection() reservation} on this thread.
     */
    default Optional<CopyReader> readCopy(Table table, List<Table> all, Duration timeLimit) {
        return readCopy(table, all);
    }

    /**
     * Makes the copy's schema fit a table that is new or altered, if the sink's options allow that. A repair calls it first.
     *
     * @return whether the stored rows have followed the columns that were added, dropped or renamed. If not, as with
     *     documents that each have their fields' names, the repair compares all rows.
     * @throws SinkUnavailableException if the copy doesn't fit, or can't be reached
     */
    default boolean alterCopy(Table table, SourceDatabase source) {
        return false;
    }

    /**
     * Gives each table's copy an id that changes whenever the copy may have lost writes, as after a restore or a
     * failover. A worker asks after {@link #check} and then every few seconds, and repairs a copy whose id has changed or
     * is gone. All workers must get the same ids.
     *
     * @return an id for each table whose copy exists
     * @throws SinkUnavailableException if the destination can't be asked now
     */
    default Map<Table, String> copyIds(List<Table> tables) {
        return Map.of();
    }

    /**
     * Lets a copy sink find out whether its destination has rows of its own in the place of a new table. It is called when
     * the tables have changed, before any of their rows is sent, and again now and then.
     */
    default void lookAtNew(List<Table> tables, SourceDatabase source) {}

    /**
     * Lets the sinks of one server share their connections. It is called before {@link #check}, for each sink in turn.
     *
     * @param sinks all of the worker's sinks, in the order of these calls
     * @param limit {@code target_connections}, if it is set
     */
    default void shareConnections(List<Sink> sinks, OptionalInt limit) {}

    /** Waits until this thread is sure to get a connection, so that no claim or chunk spends its time on that wait. */
    default Reservation reserveConnection() {
        return Reservation.NONE;
    }

    /**
     * Prepares for a claim, on the thread that will make it, before anything is locked. It is for what must be committed
     * in the source before the first send. The worker closes the result once the claim has ended.
     *
     * @throws SinkUnavailableException if the destination can't take anything now
     */
    default Reservation beforeClaim(SourceDatabase source) {
        return Reservation.NONE;
    }

    /**
     * Whether {@link #close} would undo work that runs outside any call, such as a long ALTER TABLE. A sink that a reload has
     * replaced stays open until this is false. A worker that stops doesn't ask.
     */
    default boolean hasBackgroundWork() {
        return false;
    }

    @Override
    default void close() {}
}
