package dev.rowpost.spring;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The {@link Outbox} with {@code rowpost.enabled=false}. It delivers nothing, and keeps the last 1,000 events for tests to read. */
public final class MemoryOutbox extends Outbox {
    private static final int MAX_EVENTS = 1000;

    /**
     * One call of {@code emit}, {@code emitAt} or {@code publish}.
     *
     * @param id counts the calls, from 1
     * @param queue null for a published event
     * @param type as it was given
     * @param key its {@code toString()}
     * @param payload the object itself, not its JSON
     * @param deliverAt null if it isn't scheduled
     */
    public record Emitted(
            long id,
            @Nullable String queue,
            String type,
            String key,
            @Nullable Object payload,
            @Nullable Instant deliverAt) {}

    private final Deque<Emitted> events = new ArrayDeque<>();
    private final AtomicLong ids = new AtomicLong();
    private final AtomicInteger changes = new AtomicInteger();

    MemoryOutbox(ListableBeanFactory beans, Source source) {
        super(beans, source);
    }

    /** Oldest first, without those that were cancelled or rolled back. */
    public synchronized List<Emitted> events() {
        return events.stream().sorted(Comparator.comparingLong(Emitted::id)).toList();
    }

    /** Forgets all events. */
    public synchronized void clear() {
        events.clear();
    }

    @Override
    public long emit(String queue, String type, Object key, @Nullable Object payload) {
        return add(queue, type, key, payload, null);
    }

    @Override
    public long emitAt(String queue, String type, Object key, @Nullable Object payload, Instant deliverAt) {
        return add(queue, type, key, payload, Objects.requireNonNull(deliverAt, "deliverAt"));
    }

    /** Returns 0, since there are no subscriptions. */
    @Override
    public int publish(String type, Object key, @Nullable Object payload, @Nullable Instant deliverAt) {
        add(null, type, key, payload, deliverAt);
        return 0;
    }

    @Override
    public long cancel(String queue, String type, Object key) {
        return cancel(queue, event -> event.type().equals(type) && event.key().equals(text(key)));
    }

    @Override
    public long cancel(String queue, long... ids) {
        return cancel(queue, event -> LongStream.of(ids).anyMatch(id -> id == event.id()));
    }

    private synchronized long add(
            @Nullable String queue, String type, Object key, @Nullable Object payload, @Nullable Instant deliverAt) {
        Emitted event = new Emitted(ids.incrementAndGet(), queue, type, text(key), payload, deliverAt);
        events.add(event);
        if (events.size() > MAX_EVENTS) {
            events.removeFirst();
        }
        onRollback(() -> events.remove(event));
        return event.id();
    }

    private synchronized long cancel(String queue, Predicate<Emitted> matches) {
        List<Emitted> cancelled = events.stream()
                .filter(event -> event.deliverAt() != null && (event.queue() == null || queue.equals(event.queue())))
                .filter(matches)
                .toList();
        events.removeAll(cancelled);
        onRollback(() -> events.addAll(cancelled));
        return cancelled.size();
    }

    /** Later changes are undone first. */
    private void onRollback(Runnable undo) {
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            int order = -changes.incrementAndGet();
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public int getOrder() {
                    return order;
                }

                @Override
                public void afterCompletion(int status) {
                    if (status == STATUS_ROLLED_BACK) {
                        synchronized (MemoryOutbox.this) {
                            undo.run();
                        }
                    }
                }
            });
        }
    }
}
