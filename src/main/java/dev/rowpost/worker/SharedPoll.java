package dev.rowpost.worker;

import dev.rowpost.queue.QueueState;
import dev.rowpost.queue.QueueStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that looks for work in all of a worker's quiet queues, with one request for many of them. A queue's own
 * thread waits here until there is something to do.
 */
final class SharedPoll implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(SharedPoll.class);
    private static final Duration INTERVAL = Duration.ofMillis(240);

    /** A queue still takes a step of its own now and then, which notices sealed segments. */
    private static final Duration MAX_WAIT = Duration.ofSeconds(60);

    /** Each queue takes about ten of the server's lock slots. */
    private static final int QUEUES_PER_REQUEST = 25;

    private final Collection<QueueWorker> queues;
    private final StopSignal stop;
    private final Clock clock;
    private final Map<QueueWorker, CompletableFuture<Boolean>> waiting = new ConcurrentHashMap<>();

    SharedPoll(Collection<QueueWorker> queues, StopSignal stop, Clock clock) {
        this.queues = queues;
        this.stop = stop;
        this.clock = clock;
    }

    /** Returns when the queue may have work, or it stops. */
    void awaitWork(QueueWorker queue) {
        CompletableFuture<Boolean> woken = new CompletableFuture<>();
        waiting.put(queue, woken);
        if (!queue.stop().isSet()) {
            woken.completeOnTimeout(false, MAX_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
        waiting.remove(queue, woken);
    }

    @Override
    public void run() {
        try {
            while (!stop.sleep(INTERVAL)) {
                List<QueueWorker> all = List.copyOf(queues);
                for (int first = 0; first < all.size(); first += QUEUES_PER_REQUEST) {
                    poll(all.subList(first, Math.min(all.size(), first + QUEUES_PER_REQUEST)));
                }
            }
        } finally {
            queues.forEach(this::wake);
        }
    }

    /** Busy queues are polled along with the quiet ones, so that the statements stay the same and keep their plans. */
    private void poll(List<QueueWorker> group) {
        Map<QueueWorker, QueueStore> stores = new LinkedHashMap<>();
        for (QueueWorker queue : group) {
            queue.store().filter(QueueStore::canPollTogether).ifPresent(store -> stores.put(queue, store));
        }
        if (stores.keySet().stream().noneMatch(waiting::containsKey)) {
            return;
        }
        Instant began = clock.instant();
        try {
            List<QueueState> states = QueueStore.pollTogether(List.copyOf(stores.values()));
            int place = 0;
            for (QueueWorker queue : stores.keySet()) {
                QueueState state = states.get(place++);
                if (!state.isIdle() || (state.outage() && !state.paused())) {
                    wake(queue);
                } else if (waiting.containsKey(queue) && queue.isQuiet()) {
                    queue.flow().poller().recordIdle(began);
                }
            }
        } catch (RuntimeException e) {
            LOG.debug("The shared poll failed, so each queue polls by itself", e);
            group.forEach(this::wake);
        }
    }

    void wake(QueueWorker queue) {
        CompletableFuture<Boolean> woken = waiting.get(queue);
        if (woken != null) {
            woken.complete(true);
        }
    }
}
