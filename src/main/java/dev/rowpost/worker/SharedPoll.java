package dev.rowpost.worker;

import dev.rowpost.queue.PollResult;
import dev.rowpost.queue.QueueState;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.queue.ServerTimeBudget;
import dev.rowpost.worker.flow.Durations;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that looks for work in all of a worker's idle queues, with one request for many of them. A queue's own
 * thread waits here until there is something to do.
 *
 * <p>A poll is skipped while no transaction has ended on the server, since it would see the same rows. Asking that costs
 * a fraction of a poll. Where transactions end all the time, polls come as often as their budget allows.
 */
final class SharedPoll implements Runnable {
    static final Duration INTERVAL = Duration.ofMillis(10);

    private static final Logger LOG = LoggerFactory.getLogger(SharedPoll.class);
    private static final int PERCENT_OF_A_CORE = 2;
    private static final Duration MAX_PAUSE = Duration.ofMillis(240);

    /** What a request costs the server before and after its statements. */
    private static final Duration REQUEST_TIME = Duration.ofNanos(300_000);

    /** Time alone makes work due too, and a poll reports only the events that are due soon. */
    private static final Duration MAX_SKIPPED = Duration.ofSeconds(1);

    /** Each queue takes about ten of the server's lock slots. */
    private static final int QUEUES_PER_REQUEST = 25;

    private final Collection<QueueWorker> queues;
    private final StopSignal stop;
    private final Clock clock;
    private final Map<QueueWorker, CompletableFuture<Boolean>> waiting = new ConcurrentHashMap<>();
    private final ServerTimeBudget budget = new ServerTimeBudget(PERCENT_OF_A_CORE, Duration.ofSeconds(1), MAX_PAUSE);

    /** From when each queue has work, by the last poll; empty if it has none soon. A queue is taken out when it is woken. */
    private final Map<QueueWorker, Optional<Instant>> workFrom = new HashMap<>();

    private String polledSnapshot = "";
    private Instant polledAt = Instant.MIN;

    SharedPoll(Collection<QueueWorker> queues, StopSignal stop, Clock clock) {
        this.queues = queues;
        this.stop = stop;
        this.clock = clock;
    }

    /** Returns when the queue may have work, or it stops, or the time has passed. */
    void awaitWork(QueueWorker queue, Duration atMost) {
        CompletableFuture<Boolean> woken = new CompletableFuture<>();
        waiting.put(queue, woken);
        if (!queue.stop().isSet()) {
            woken.completeOnTimeout(false, atMost.toNanos(), TimeUnit.NANOSECONDS)
                    .join();
        }
        waiting.remove(queue, woken);
    }

    @Override
    public void run() {
        try {
            while (!stop.sleep(INTERVAL)) {
                wakeThoseWithWork();
                if (budget.isAvailable()) {
                    waiting.keySet().stream()
                            .flatMap(queue -> queue.store().stream())
                            .findAny()
                            .ifPresent(any -> attempt(waiting.keySet(), () -> pollIfNeeded(any)));
                }
            }
        } finally {
            queues.forEach(this::wake);
        }
    }

    private void pollIfNeeded(QueueStore any) {
        Instant began = clock.instant();
        // It is taken before the poll, so a commit between the two leads to another poll.
        String snapshot = any.serverSnapshot();
        if (snapshot.equals(polledSnapshot)
                && !Durations.hasPassed(MAX_SKIPPED, polledAt, clock)
                && workFrom.keySet().containsAll(waiting.keySet())) {
            return;
        }
        polledSnapshot = snapshot;
        polledAt = began;
        workFrom.clear();
        List<QueueWorker> all = List.copyOf(queues);
        for (int first = 0; first < all.size(); first += QUEUES_PER_REQUEST) {
            List<QueueWorker> group = all.subList(first, Math.min(all.size(), first + QUEUES_PER_REQUEST));
            attempt(group, () -> poll(group));
        }
    }

    /** Busy queues are polled along with the idle ones, so that the statements stay the same and keep their plans. */
    private void poll(List<QueueWorker> group) {
        Map<QueueWorker, QueueStore> stores = new LinkedHashMap<>();
        for (QueueWorker queue : group) {
            queue.store().filter(QueueStore::canPollTogether).ifPresent(store -> stores.put(queue, store));
        }
        if (stores.keySet().stream().noneMatch(waiting::containsKey)) {
            return;
        }
        Instant began = clock.instant();
        PollResult result = QueueStore.pollTogether(List.copyOf(stores.values()));
        budget.spend(result.serverTime().plus(REQUEST_TIME));
        Iterator<QueueState> states = result.states().iterator();
        for (QueueWorker queue : stores.keySet()) {
            Optional<Duration> wait = untilWork(states.next());
            workFrom.put(queue, wait.map(clock.instant()::plus));
            if (!wait.equals(Optional.of(Duration.ZERO)) && waiting.containsKey(queue) && queue.canSharePoll()) {
                queue.flow().poller().recordIdle(began);
            }
        }
        wakeThoseWithWork();
    }

    /** The queue's own poll ends the note of an outage that is over. */
    private static Optional<Duration> untilWork(QueueState state) {
        if (state.paused()) {
            return Optional.empty();
        }
        return state.isIdle() && !state.outage() ? Optional.ofNullable(state.dueIn()) : Optional.of(Duration.ZERO);
    }

    private void wakeThoseWithWork() {
        Instant now = clock.instant();
        workFrom.entrySet()
                .removeIf(work ->
                        work.getValue().filter(from -> !from.isAfter(now)).isPresent() && wake(work.getKey()));
    }

    private void attempt(Collection<QueueWorker> affected, Runnable request) {
        try {
            request.run();
        } catch (RuntimeException e) {
            LOG.debug("The shared poll failed, so each queue polls by itself", e);
            budget.spend(MAX_PAUSE);
            affected.forEach(this::wake);
        }
    }

    /** Returns whether the queue was waiting. */
    boolean wake(QueueWorker queue) {
        CompletableFuture<Boolean> woken = waiting.get(queue);
        return woken != null && woken.complete(true);
    }
}
