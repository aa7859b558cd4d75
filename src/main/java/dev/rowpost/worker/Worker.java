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
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers some queues of one source. Any number of workers may share a queue. */
public final class Worker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(25);

    private final StopSignal stop = new StopSignal();
    private final Map<String, QueueThreads> byName = new ConcurrentHashMap<>();

    /** The queues that a reload has stopped, until their sinks are closed. */
    private final Set<QueueThreads> leaving = ConcurrentHashMap.newKeySet();

    /** What each of those is replaced with once its claims are done. A later reload overwrites it. */
    private final Map<String, Assignment> successors = new ConcurrentHashMap<>();

    /** The queues of {@link #byName}, in order. The janitor and the shared poll see each change of it. */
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
        prepare(assignments, shared.source());
    }

    /** The same, before a change of the source's login. It checks over the new login, also the queues that stay as they are. */
    public void prepare(List<Assignment> assignments, List<String> unchanged, DataSource newLogin) {
        SourceConnections source = new SourceConnections(newLogin, share -> 1);
        // A queue that was dropped must not keep the others from their new password.
        queues.stream()
                .filter(queue -> unchanged.contains(queue.assignment().queue()) && !queue.isDropped())
                .forEach(queue -> SinkCheck.requireAccess(queue.assignment(), source));
        prepare(assignments, source);
    }

    private void prepare(List<Assignment> assignments, SourceConnections source) {
        List<Sink> sinks = Stream.of(
                        queues.stream().map(QueueWorker::assignment).toList(), successors.values(), assignments)
                .flatMap(Collection::stream)
                .map(Assignment::sink)
                .toList();
        assignments.forEach(assignment -> assignment.sink().shareConnections(sinks, perTarget));
        assignments.forEach(assignment -> SinkCheck.findMistakes(assignment, source));
    }

    /**
     * Changes the queues of a started worker, which takes over the sinks. A queue that is replaced or removed first
     * finishes its open claims, but a removed one gives up its cut. No queue waits for another. The call waits for each
     * at most its claim timeout, and a queue with a longer cut is replaced later.
     */
    public void change(List<Assignment> prepared, List<String> removed) throws InterruptedException {
        Instant began = clock.instant();
        prepared.forEach(assignment -> replace(assignment.queue(), assignment));
        removed.forEach(queue -> replace(queue, null));
        List<String> changed = Stream.concat(prepared.stream().map(Assignment::queue), removed.stream())
                .toList();
        for (QueueThreads old : leaving) {
            Assignment before = old.queue().assignment();
            while (changed.contains(before.queue()) && old.equals(byName.get(before.queue()))) {
                if (Durations.hasPassed(before.claimTimeout(), began, clock)) {
                    LOG.info("Queue {}: the reload takes effect once its open transaction has ended", before.queue());
                    break;
                } else if (stop.await(CHECK_INTERVAL)) {
                    return;
                }
            }
        }
    }

    private synchronized void replace(String queue, @Nullable Assignment next) {
        Assignment outdated = next == null ? successors.remove(queue) : successors.put(queue, next);
        if (outdated != null) {
            outdated.sink().close();
        }
        QueueThreads old = byName.get(queue);
        if (old == null || stop.isSet()) {
            startSuccessor(queue);
            return;
        }
        if (next == null) {
            old.queue().abort().set();
        }
        if (leaving.add(old)) {
            old.stop();
            stop.startThread("rowpost-reload", () -> handOver(old));
        }
    }

    /** The successor needn't wait for the old sink's DDL. It stands by for that table, as another worker would. */
    private void handOver(QueueThreads old) {
        old.awaitClaims();
        synchronized (this) {
            String queue = old.queue().assignment().queue();
            startSuccessor(queue);
            byName.remove(queue, old);
            queues.remove(old.queue());
        }
        old.closeSinkWhenIdle();
        leaving.remove(old);
    }

    private synchronized void startSuccessor(String queue) {
        Assignment next = successors.remove(queue);
        if (next == null) {
            return;
        }
        if (stop.isSet()) {
            next.sink().close();
            return;
        }
        QueueThreads threads = add(next);
        // A mistake that shows only now must not stop the other queues.
        threads.queue().flow().source().recordStarted();
        threads.start();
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
            successors.values().forEach(next -> next.sink().close());
            successors.clear();
        }
        List<QueueThreads> all =
                Stream.concat(byName.values().stream(), leaving.stream()).toList();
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
