package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.SourceConnections;
import dev.rowpost.worker.flow.Breaker;
import dev.rowpost.worker.flow.Durations;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import javax.sql.DataSource;

/** Delivers some queues of one source. Any number of workers may share a queue. */
public final class Worker implements AutoCloseable {
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(5);

    private final StopSignal stop = new StopSignal();
    private final Map<String, QueueWorker> queues = new LinkedHashMap<>();
    private final Janitor janitor = new Janitor(queues.values(), stop);
    private final List<QueueThread> queueThreads = new CopyOnWriteArrayList<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final Clock clock;

    Worker(
            DataSource source,
            ConnectionLimit limit,
            List<Assignment> assignments,
            WorkerListener listener,
            Clock clock) {
        this.clock = clock;
        WorkerResources shared = new WorkerResources(
                new SourceConnections(source, share -> limit.resolve(share, assignments)),
                new MemoryBudget(Runtime.getRuntime().maxMemory()),
                listener,
                stop,
                clock);
        for (Assignment assignment : assignments) {
            if (queues.put(assignment.queue(), new QueueWorker(assignment, shared)) != null) {
                throw new ConfigurationException(
                        "queue " + assignment.queue() + " is given twice; a queue has one sink");
            }
        }
        Assignment.shareConnections(assignments, limit.perTarget());
    }

    /** Connects to nothing yet. The worker owns the sinks from here on, but not the source. */
    public static Worker open(
            DataSource source, ConnectionLimit limit, List<Assignment> assignments, WorkerListener listener) {
        // Unlike the system's clock, this one doesn't jump when the machine's time is set.
        InstantSource monotonic = () -> Instant.EPOCH.plusNanos(System.nanoTime());
        return new Worker(source, limit, assignments, listener, monotonic.withZone(ZoneOffset.UTC));
    }

    /** Starts the threads, which wait for a source that is down. */
    public Worker start() {
        SharedPoll sharedPoll = new SharedPoll(queues.values(), stop, clock);
        queues.forEach((name, queue) -> {
            for (int i = 1; i <= queue.assignment().settings().threads(); i++) {
                QueueThread thread = new QueueThread(queue, stop, sharedPoll);
                queueThreads.add(thread);
                startThread("rowpost-" + name + "-" + i, thread);
            }
        });
        startThread("rowpost-janitor", janitor);
        startThread("rowpost-poll", sharedPoll);
        return this;
    }

    /**
     * Waits until each queue is found and its sink checked, or the source has proved to be down.
     *
     * @throws ConfigurationException for a mistake that stops the worker
     */
    public void awaitStart() throws InterruptedException {
        while (!stop.isSet() && !allSources(SourceHealth::isKnown)) {
            stop.await(CHECK_INTERVAL);
        }
        stop.rethrow();
    }

    /**
     * Waits until the worker is closed.
     *
     * @throws ConfigurationException for a mistake that stopped it
     */
    public void await() throws InterruptedException {
        while (!stop.isSet()) {
            stop.await(Duration.ofDays(1));
        }
        stop.rethrow();
    }

    /** Waits until each queue has once had nothing to do, or the worker is closed. Returns an outage that lasts longer than allowed. */
    public Optional<String> awaitIdle(Duration maxOutage) throws InterruptedException {
        Instant began = clock.instant();
        while (!stop.await(CHECK_INTERVAL)) {
            List<Optional<String>> outages = queues().stream()
                    .filter(queue -> !queue.flow().poller().wasIdleAfter(began))
                    .map(queue -> queue.flow().source().outage(maxOutage).or(() -> sinkOutage(queue, maxOutage)))
                    .toList();
            if (outages.stream().allMatch(Optional::isPresent)) {
                return outages.stream().flatMap(Optional::stream).findFirst();
            }
        }
        stop.rethrow();
        return Optional.empty();
    }

    /**
     * Delivers on the caller's thread, in place of {@link #start()}, until no queue has anything that is due.
     *
     * @param enough is asked after each claim whether to return early
     * @throws SinkUnavailableException if a sink has an outage
     */
    public void drain(BooleanSupplier enough) {
        boolean progress = true;
        while (progress) {
            progress = false;
            for (QueueWorker queue : queues()) {
                queue.flow().poller().requestPoll();
                progress |= queue.step();
                if (enough.getAsBoolean()) {
                    return;
                }
                sinkOutage(queue, Duration.ZERO).ifPresent(outage -> {
                    throw new SinkUnavailableException(outage);
                });
            }
        }
    }

    /** False if only a restart can help. */
    public boolean isLive() {
        return !stop.hasFailed() && queueThreads.stream().noneMatch(QueueThread::isStuck);
    }

    /** Whether it runs and reaches every queue. A sink's outage doesn't count. */
    public boolean isReady() {
        return !stop.isSet() && allSources(SourceHealth::isGood);
    }

    /** {@code closed}, {@code open} or {@code half_open}. */
    public String breakerState(String queue) {
        return Objects.requireNonNull(queues.get(queue), queue).flow().breaker().state();
    }

    /** Lets the open claims finish, for as long as they can last, and closes the sinks. */
    @Override
    public void close() {
        stop.set();
        Duration longest = queues().stream()
                .map(queue -> queue.assignment().claimTimeout())
                .reduce(Duration.ZERO, Durations::max);
        Instant end = clock.instant().plus(longest);
        try {
            for (Thread thread : threads) {
                if (!thread.equals(Thread.currentThread())) {
                    thread.join(Math.max(1, Durations.until(end, clock).toMillis()));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (!closed.getAndSet(true)) {
            queues().forEach(queue -> queue.assignment().sink().close());
        }
    }

    Collection<QueueWorker> queues() {
        return queues.values();
    }

    Janitor janitor() {
        return janitor;
    }

    private boolean allSources(Predicate<SourceHealth> test) {
        return queues().stream().allMatch(queue -> test.test(queue.flow().source()));
    }

    private static Optional<String> sinkOutage(QueueWorker queue, Duration lasting) {
        Breaker breaker = queue.flow().breaker();
        return breaker.summary()
                .filter(cause -> breaker.outageTime().compareTo(lasting) >= 0)
                .map(cause -> "the sink of queue " + queue.assignment().queue() + ": " + cause);
    }

    private void startThread(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setUncaughtExceptionHandler(
                (dead, error) -> stop.fail(new IllegalStateException("Thread " + name + " died", error)));
        threads.add(thread);
        thread.start();
    }
}
