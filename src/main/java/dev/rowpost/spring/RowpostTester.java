package dev.rowpost.spring;

import dev.rowpost.worker.Worker;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Delivers events when a test says so. Injecting this bean, or else the first {@link #drain()}, stops the application's
 * own worker for good, so that the two don't compete for events.
 */
public final class RowpostTester {
    private final WorkerLifecycle lifecycle;
    private final boolean withSinks;

    RowpostTester(WorkerLifecycle lifecycle, boolean withSinks) {
        this.lifecycle = lifecycle;
        this.withSinks = withSinks;
    }

    /** A tester that also delivers the queues that have a {@code sink}, and so calls real webhooks and brokers. */
    public RowpostTester withSinks() {
        return new RowpostTester(lifecycle, true);
    }

    /**
     * Delivers the pending events of each queue that has listeners on this thread, also those that listeners emit meanwhile.
     * If a listener throws, or no listener can take an event, this throws the same exception, checked or not. That event is
     * then retrying or failed, as it would be in production.
     *
     * @return how many events were delivered
     */
    public int drain() {
        return deliver(queue -> {});
    }

    /** The same, and also the events that would be due at this time, if they are scheduled or retrying already. */
    public int drain(Instant time) {
        return deliver(queue -> lifecycle.makeDue(queue, time));
    }

    private int deliver(Consumer<String> prepareQueue) {
        if (TransactionSynchronizationManager.isActualTransactionActive()) {
            throw new IllegalStateException(
                    "RowpostTester.drain() can't see events that aren't committed; remove @Transactional from the test, or call TestTransaction.flagForCommit() and TestTransaction.end() first");
        }
        lifecycle.stopForGood();
        List<String> queues = withSinks ? lifecycle.queues() : lifecycle.queuesOfListeners();
        queues.forEach(prepareQueue);
        AtomicInteger delivered = new AtomicInteger();
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        try (Worker worker = lifecycle.open(
                queues,
                (queue, report) -> delivered.addAndGet(report.delivered()),
                error -> failure.compareAndSet(null, error))) {
            worker.drain(() -> failure.get() != null);
        }
        Throwable thrown = failure.get();
        if (thrown != null) {
            RowpostTester.<RuntimeException>rethrow(thrown);
        }
        return delivered.get();
    }

    @SuppressWarnings("unchecked") // The cast is erased, which lets a listener's checked exception through unwrapped.
    private static <T extends Throwable> void rethrow(Throwable error) throws T {
        throw (T) error;
    }
}
