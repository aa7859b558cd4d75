package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Sink;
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
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Delivers some queues of one source. Any number of workers may share a queue. */
public final class Worker implements AutoCloseable {
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(25);

    private final StopSignal stop = new StopSignal();
    private final Map<String, QueueThreads> byName = new ConcurrentHashMap<>();

    /** The same queues, in order. The janitor and the shared poll see each change of it. */
    private final List<QueueWorker> queues = new CopyOnWriteArrayList<>();

    private final Janitor janitor = new Janitor(queues, stop);
    private final List<Thread> sharedThreads = new CopyOnWriteArrayList<>();
    private final SharedPoll sharedPoll;
    private final WorkerResources shared;
    private final OptionalInt perTarget;
    private final Clock clock;

    Worker(
            DataSource source,
            ConnectionLimit limit,
            List<Assignment> assignments,
            WorkerListener listener,
            Clock clock) {
        this.clock = clock;
        perTarget = limit.perTarget();
        sharedPoll = new SharedPoll(queues, stop, clock);
        shared = new WorkerResources(
                new SourceConnections(source, share -> limit.resolve(share, assignments)),
                new MemoryBudget(Runtime.getRuntime().maxMemory()),
                listener,
                stop,
                clock);
        for (Assignment assignment : assignments) {
            if (byName.containsKey(assignment.queue())) {
                throw new ConfigurationException(
                        "queue " + assignment.queue() + " is given twice; a queue has one sink");
            }
            add(assignment);
        }
        Assignment.shareConnections(assignments, perTarget);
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
        byName.values().forEach(QueueThreads::start);
        sharedThreads.add(stop.startThread("rowpost-janitor", janitor));
        sharedThreads.add(stop.startThread("rowpost-poll", sharedPoll));
        return this;
    }

    /**
     * Readies assignments for {@link #change}, and looks for the mistakes that would stop a start. The sinks stay the
     * caller's. A source or a sink that is down is no mistake.
     *
     * @throws ConfigurationException if a queue is missing, or its sink's options can't work
     */
    public void prepare(List<Assignment> assignments) {
        List<Sink> sinks = Stream.concat(queues.stream().map(QueueWorker::assignment), assignments.stream())
                .map(Assignment::sink)
                .toList();
        assignments.forEach(assignment -> assignment.sink().shareConnections(sinks, perTarget));
        assignments.forEach(assignment -> SinkCheck.findMistakes(assignment, shared.source()));
    }

    /**
     * Changes the queues of a started worker, which takes over the sinks. A queue that is replaced or removed first
     * finishes its open claims. No queue waits for another, and the call returns once all are done.
     */
    public void change(List<Assignment> prepared, List<String> removed) throws InterruptedException {
        List<Thread> changes = new ArrayList<>();
        for (Assignment assignment : prepared) {
            changes.add(stop.startThread("rowpost-reload", () -> replace(assignment.queue(), assignment)));
        }
        for (String queue : removed) {
            changes.add(stop.startThread("rowpost-reload", () -> replace(queue, null)));
        }
        for (Thread change : changes) {
            change.join();
        }
    }

    private void replace(String queue, @Nullable Assignment next) {
        QueueThreads old = byName.get(queue);
        if (old != null) {
            old.stop();
        }
        if (next == null) {
            byName.remove(queue);
        } else if (!startUnlessStopped(next)) {
            next.sink().close();
        }
        if (old != null) {
            queues.remove(old.queue());
            old.closeSink();
        }
    }

    private synchronized boolean startUnlessStopped(Assignment assignment) {
        if (stop.isSet()) {
            return false;
        }
        QueueThreads threads = add(assignment);
        // A mistake that shows only now must not stop the other queues.
        threads.queue().flow().source().recordStarted();
        threads.start();
        return true;
    }

    private QueueThreads add(Assignment assignment) {
        QueueThreads threads = new QueueThreads(new QueueWorker(assignment, shared.forOneQueue()), sharedPoll);
        byName.put(assignment.queue(), threads);
        queues.add(threads.queue());
        return threads;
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
        return !stop.hasFailed() && byName.values().stream().noneMatch(QueueThreads::isStuck);
    }

    /** Whether it runs and reaches every queue. A sink's outage doesn't count. */
    public boolean isReady() {
        return !stop.isSet() && allSources(SourceHealth::isGood);
    }

    /** {@code closed}, {@code open} or {@code half_open}, or {@code stopped} for a queue that was removed. */
    public String breakerState(String queue) {
        QueueThreads threads = byName.get(queue);
        return threads == null ? "stopped" : threads.queue().flow().breaker().state();
    }

    /** Lets the open claims finish, for as long as they can last, and closes the sinks. */
    @Override
    public void close() {
        synchronized (this) {
            stop.set();
        }
        List<QueueThreads> all = List.copyOf(byName.values());
        Duration longest = all.stream()
                .map(threads -> threads.queue().assignment().claimTimeout())
                .reduce(Duration.ZERO, Durations::max);
        Instant end = clock.instant().plus(longest);
        all.forEach(threads -> QueueThreads.join(threads.threads(), end, clock));
        QueueThreads.join(sharedThreads, end, clock);
        all.forEach(QueueThreads::closeSink);
    }

    Collection<QueueWorker> queues() {
        return queues;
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
}
