package dev.rowpost.spring;

import dev.rowpost.Rowpost;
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
        if (transactions.obtain().stream().noneMatch(Transactions::isOpen)) {
            throw new IllegalTransactionStateException(
                    "Outbox.emit needs an open transaction on Rowpost's data source, so that the event commits with your other writes; call it from a @Transactional method, with REQUIRES_NEW in an after-commit callback");
        }
        String keyText = Objects.requireNonNull(key, "key").toString();
        String json = payload == null ? null : payloads.obtain().write(payload);
        ConnectionCallback<Long> emit = connection -> Rowpost.emit(connection, queue, type, keyText, json);
        return tracing.obtain()
                .emit(
                        queue,
                        type,
                        trace -> withContext(
                                trace,
                                () -> Objects.requireNonNull(jdbc.obtain().execute(emit))));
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
