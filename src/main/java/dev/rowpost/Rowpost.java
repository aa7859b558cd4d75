package dev.rowpost;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Handler;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.TransactionalHandler;
import dev.rowpost.schema.Migrator;
import dev.rowpost.sink.Sinks;
import dev.rowpost.sink.handler.HandlerSink;
import dev.rowpost.sink.handler.TransactionalSink;
import dev.rowpost.worker.Assignment;
import dev.rowpost.worker.ConnectionLimit;
import dev.rowpost.worker.QueueSettings;
import dev.rowpost.worker.Worker;
import dev.rowpost.worker.WorkerListener;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A worker inside an application. It delivers on threads of its own until it is closed.
 *
 * <pre>{@code
 * try (Rowpost worker = Rowpost.builder(dataSource)
 *         .handle("mail", event -> mailer.send(event.payload()))
 *         .handleInTransaction("ledger", (event, connection) -> book(event, connection))
 *         .start()) {
 *     worker.await();
 * }
 * }</pre>
 */
public final class Rowpost implements AutoCloseable {
    private final Worker worker;

    private Rowpost(Worker worker) {
        this.worker = worker;
    }

    /**
     * Begins to describe a worker.
     *
     * @param source a pool of pgjdbc connections, with room for each queue's {@code threads} (2) and one more, or for
     *     {@link Builder#maxConnections}
     */
    public static Builder builder(DataSource source) {
        return new Builder(Objects.requireNonNull(source));
    }

    /** Installs or upgrades schema {@code rowpost}, which the connection's role then owns. Several may call it at once. */
    public static void migrate(DataSource database) {
        Migrator.migrate(database);
    }

    /**
     * Queues an event in the connection's transaction, so that it is delivered if and only if that commits.
     *
     * @param key events of one key are delivered in order, if their transactions don't overlap
     * @param payload JSON text
     * @return the event's {@link dev.rowpost.api.Event#seq()}
     */
    public static long emit(Connection connection, String queue, String type, String key, @Nullable String payload)
            throws SQLException {
        return call(connection, "emit(?::text, ?::text, ?::text, ?::jsonb)", queue, type, key, payload);
    }

    /**
     * The same, but the event is scheduled until a time. Null or a time in the past means now.
     *
     * @return the id that it has while it is scheduled. It gets a new one when it is queued.
     */
    public static long emitAt(
            Connection connection,
            String queue,
            String type,
            String key,
            @Nullable String payload,
            @Nullable Instant deliverAt)
            throws SQLException {
        return call(
                connection,
                "emit(?::text, ?::text, ?::text, ?::jsonb, ?::timestamptz)",
                queue,
                type,
                key,
                payload,
                withOffset(deliverAt));
    }

    /** Emits an event to each queue that has subscribed to its type, and returns how many those are. */
    public static int publish(Connection connection, String type, String key, @Nullable String payload)
            throws SQLException {
        return publish(connection, type, key, payload, null);
    }

    /** The same, scheduled until a time. */
    public static int publish(
            Connection connection, String type, String key, @Nullable String payload, @Nullable Instant deliverAt)
            throws SQLException {
        return (int) call(
                connection,
                "publish(?::text, ?::text, ?::jsonb, ?::timestamptz)",
                type,
                key,
                payload,
                withOffset(deliverAt));
    }

    /** Discards the scheduled events of a type and a key in the connection's transaction, and returns how many. */
    public static long cancel(Connection connection, String queue, String type, String key) throws SQLException {
        return call(connection, "cancel(?::text, ?::text, ?::text)", queue, type, key);
    }

    /** The same, by the ids that {@link #emitAt} has returned. */
    public static long cancel(Connection connection, String queue, long... ids) throws SQLException {
        return call(connection, "cancel(?::text, ?::bigint[])", queue, ids);
    }

    private static long call(Connection connection, String function, @Nullable Object... arguments)
            throws SQLException {
        try (PreparedStatement call = connection.prepareStatement("SELECT rowpost." + function)) {
            for (int i = 0; i < arguments.length; i++) {
                call.setObject(i + 1, arguments[i]);
            }
            try (ResultSet result = call.executeQuery()) {
                result.next();
                return result.getLong(1);
            }
        }
    }

    private static @Nullable OffsetDateTime withOffset(@Nullable Instant time) {
        return time == null ? null : time.atOffset(ZoneOffset.UTC);
    }

    /** Whether the worker is running and reaches its queues. A sink's outage doesn't count. */
    public boolean isReady() {
        return worker.isReady();
    }

    /**
     * Waits until another thread closes the worker.
     *
     * @throws ConfigurationException if it stopped by itself, as when the schema has moved past this release
     */
    public void await() throws InterruptedException {
        worker.await();
    }

    /**
     * Waits until nothing is pending and no backfill runs. Paused queues, and parked and scheduled events don't count. Each queue only has
     * to be found empty once, so an event that one queue's handler emits to another may be left for a later call.
     *
     * @param patience how long to wait out an outage of the source or a sink
     * @return false if an outage lasted longer
     */
    public boolean awaitIdle(Duration patience) throws InterruptedException {
        return worker.awaitIdle(patience).isEmpty();
    }

    /** Finishes the batches in hand, and closes the sinks. The data source stays open. */
    @Override
    public void close() {
        worker.close();
    }

    /** Names each queue's destination, and starts the worker. */
    public static final class Builder {
        private final DataSource source;
        private final Map<String, Supplier<Sink>> sinks = new LinkedHashMap<>();
        private final Map<String, QueueSettings> settings = new HashMap<>();

        private OptionalInt maxConnections = OptionalInt.empty();
        private OptionalInt targetConnections = OptionalInt.empty();

        private Builder(DataSource source) {
            this.source = source;
        }

        /**
         * Sets the most connections that the worker takes from the source at once, over all queues. The default is a
         * quarter of the server's {@code max_connections}, and never less than one queue needs.
         */
        public Builder maxConnections(int limit) {
            maxConnections = checked("maxConnections", limit);
            return this;
        }

        /**
         * Sets the most connections that the {@code postgres} sinks open to one server, over all queues. The default is
         * a quarter of that server's {@code max_connections}.
         */
        public Builder targetConnections(int limit) {
            targetConnections = checked("targetConnections", limit);
            return this;
        }

        private static OptionalInt checked(String name, int connections) {
            if (connections < 1 || connections > ConnectionLimit.MAX) {
                throw new ConfigurationException(name + " must be from 1 to " + ConnectionLimit.MAX);
            }
            return OptionalInt.of(connections);
        }

        /** Delivers a queue to a handler: at least once, and in order per key. */
        public Builder handle(String queue, Handler handler) {
            return sink(queue, new HandlerSink(Objects.requireNonNull(handler)));
        }

        /** Delivers a queue to a handler whose writes commit with each event's mark: exactly once. */
        public Builder handleInTransaction(String queue, TransactionalHandler handler) {
            Objects.requireNonNull(handler);
            return sink(
                    queue,
                    new TransactionalSink(
                            (event, connection, afterEnd) -> handler.handle(event, connection), error -> {}));
        }

        /** Delivers a queue to a sink of this type, with the options that it has in the configuration file. */
        public Builder sink(String queue, String type, Map<String, ?> options) {
            Map<String, Object> all = new LinkedHashMap<>(options);
            all.put("type", type);
            ClassLoader loader = Objects.requireNonNullElse(
                    Thread.currentThread().getContextClassLoader(), Rowpost.class.getClassLoader());
            return add(queue, () -> Sinks.create(new Options("queues." + queue + ".sink", all), loader));
        }

        /** Delivers a queue to this sink, which the worker closes in the end. */
        public Builder sink(String queue, Sink sink) {
            Objects.requireNonNull(sink);
            return add(queue, () -> sink);
        }

        /**
         * Sets a queue's other keys of the configuration file, such as {@code Map.of("threads", 4, "retry",
         * Map.of("max_attempts", 5))}. A duration is a text or a {@link Duration}.
         *
         * @throws ConfigurationException for an unknown key or a bad value
         */
        public Builder configure(String queue, Map<String, ?> values) {
            settings.put(queue, read(queue, values));
            return this;
        }

        /**
         * Starts the worker. If the source or a sink is down, it waits for that in the background.
         *
         * @throws ConfigurationException for a bad option, refused credentials, or a missing schema or queue
         */
        public Rowpost start() {
            if (sinks.isEmpty() || !sinks.keySet().containsAll(settings.keySet())) {
                throw new ConfigurationException(
                        "each queue needs a destination; call handle, handleInTransaction or sink");
            }
            ConnectionLimit limit = ConnectionLimit.of(maxConnections, targetConnections);
            Worker worker = Worker.open(source, limit, assignments(), WorkerListener.NONE)
                    .start();
            try {
                worker.awaitStart();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (RuntimeException e) {
                worker.close();
                throw e;
            }
            return new Rowpost(worker);
        }

        private List<Assignment> assignments() {
            List<Sink> made = new ArrayList<>();
            List<Assignment> assignments = new ArrayList<>();
            try {
                sinks.forEach((queue, maker) -> {
                    Sink sink = maker.get();
                    made.add(sink);
                    assignments.add(new Assignment(queue, settings.getOrDefault(queue, read(queue, Map.of())), sink));
                });
            } catch (RuntimeException e) {
                made.forEach(Sink::close);
                throw e;
            }
            return assignments;
        }

        private Builder add(String queue, Supplier<Sink> maker) {
            if (sinks.putIfAbsent(Objects.requireNonNull(queue), maker) != null) {
                throw new ConfigurationException(
                        "queue " + queue + " already has a destination; give each its own queue");
            }
            return this;
        }

        private static QueueSettings read(String queue, Map<String, ?> values) {
            Options options = new Options("queues." + queue, values);
            QueueSettings read = QueueSettings.read(options);
            options.refuseUnknownKeys();
            return read;
        }
    }
}
