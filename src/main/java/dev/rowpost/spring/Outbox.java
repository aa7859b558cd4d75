package dev.rowpost.spring;

import dev.rowpost.Rowpost;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.util.function.SingletonSupplier;

/** Queues events in the present Spring transaction. It isn't final, so that tests can mock it. */
public class Outbox {
    private final SingletonSupplier<JdbcTemplate> jdbc;
    private final SingletonSupplier<Payloads> payloads;
    private final SingletonSupplier<Tracing> tracing;
    private final SingletonSupplier<List<Transactions>> transactions;

    /** Looks nothing up yet, since code that lists all beans also creates this one. */
    Outbox(ListableBeanFactory beans, Source source) {
        jdbc = SingletonSupplier.of(() -> new JdbcTemplate(source.dataSource()));
        payloads = SingletonSupplier.of(() -> Payloads.of(beans));
        tracing = SingletonSupplier.of(() -> Tracing.of(beans));
        transactions = SingletonSupplier.of(source::followTransactions);
    }

    /** Throws if the application lacks a bean that {@link #emit} needs. */
    void prepare() {
        payloads.obtain();
        tracing.obtain();
        transactions.obtain();
    }

    /**
     * Queues an event, which is delivered if and only if the transaction commits.
     *
     * @param key events of one key are delivered in order, if their transactions don't overlap; its {@code toString()} is used
     * @param payload is written by the application's JSON mapper
     * @return the event's {@link dev.rowpost.api.Event#seq()}
     * @throws IllegalTransactionStateException if there is no open transaction on Rowpost's data source
     */
    public long emit(String queue, String type, Object key, @Nullable Object payload) {
        String json = json(payload);
        return traced(queue, type, connection -> Rowpost.emit(connection, queue, type, text(key), json));
    }

    /**
     * The same, but the event is scheduled until a time.
     *
     * @return the id that it has while it is scheduled. It gets a new one when it is queued.
     */
    public long emitAt(String queue, String type, Object key, @Nullable Object payload, Instant deliverAt) {
        Objects.requireNonNull(deliverAt, "deliverAt");
        String json = json(payload);
        return traced(queue, type, connection -> Rowpost.emitAt(connection, queue, type, text(key), json, deliverAt));
    }

    /** Emits an event to each queue that has subscribed to its type, and returns how many those are. */
    public int publish(String type, Object key, @Nullable Object payload) {
        return publish(type, key, payload, null);
    }

    /** The same, scheduled until a time. Null means now. */
    public int publish(String type, Object key, @Nullable Object payload, @Nullable Instant deliverAt) {
        String json = json(payload);
        return (int)
                traced("*", type, connection -> (long) Rowpost.publish(connection, type, text(key), json, deliverAt));
    }

    /** Discards the scheduled events of a type and a key, if the transaction commits. Returns how many. */
    public long cancel(String queue, String type, Object key) {
        return inTransaction(connection -> Rowpost.cancel(connection, queue, type, text(key)));
    }

    /** The same, by the ids that {@link #emitAt} has returned. */
    public long cancel(String queue, long... ids) {
        return inTransaction(connection -> Rowpost.cancel(connection, queue, ids));
    }

    static String text(Object key) {
        return Objects.requireNonNull(key, "key").toString();
    }

    private @Nullable String json(@Nullable Object payload) {
        return payload == null ? null : payloads.obtain().write(payload);
    }

    private long traced(String queue, String type, ConnectionCallback<Long> emit) {
        return tracing.obtain().emit(queue, type, trace -> withContext(trace, () -> inTransaction(emit)));
    }

    private long inTransaction(ConnectionCallback<Long> call) {
        if (transactions.obtain().stream().noneMatch(Transactions::isOpen)) {
            throw new IllegalTransactionStateException(
                    "Outbox needs an open transaction on Rowpost's data source, so that the event commits with your other writes; call it from a @Transactional method, with REQUIRES_NEW in an after-commit callback");
        }
        return Objects.requireNonNull(jdbc.obtain().execute(call));
    }

    /** Adds the trace to {@code rowpost.context} for this one event. What the application has put there stays. */
    private long withContext(Map<String, String> trace, LongSupplier emit) {
        if (trace.isEmpty()) {
            return emit.getAsLong();
        }
        String before = Objects.requireNonNullElse(
                jdbc.obtain().queryForObject("SELECT current_setting('rowpost.context', true)", String.class), "");
        setContext(JsonMembers.withDefaults(before.isEmpty() ? "{}" : before, trace));
        long seq = emit.getAsLong();
        setContext(before);
        return seq;
    }

    private void setContext(String context) {
        jdbc.obtain().queryForObject("SELECT set_config('rowpost.context', ?, true)", String.class, context);
    }
}
