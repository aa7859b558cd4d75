package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import javax.sql.DataSource;

/** Delivers some queues of one source. Any number of workers may share a queue. */
public final class Worker implements AutoCloseable {
    private static final Duration GLANCE = Duration.ofMillis(5);

    private record Queue(QueueRunner runner, SourceHealth health) {}

    private final Lifetime lifetime = new Lifetime();
    private final Map<String, Queue> queues = new LinkedHashMap<>();
    private final List<QueueLoop> loops = new CopyOnWriteArrayList<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final List<Route> routes;
    private final Janitor janitor;

    private Worker(DataSource source, List<Route> routes, WorkerListener listener) {
        this.routes = List.copyOf(routes);
        ReadWriteLock floor = new ReentrantReadWriteLock();
        List<QueueRunner> runners = new ArrayList<>();
        for (Route route : routes) {
            QueueRunner runner = new QueueRunner(source, Pipeline.of(route, listener, lifetime::isOver, floor));
            runners.add(runner);
            if (queues.put(route.queue(), new Queue(runner, new SourceHealth(route.queue()))) != null) {
                throw new ConfigurationException("queue " + route.queue() + " is given twice; a queue has one sink");
            }
        }
        janitor = new Janitor(runners, lifetime);
    }

    /** Connects to nothing yet. The worker owns the sinks from here on, but not the source. */
    public static Worker open(DataSource source, List<Route> routes, WorkerListener listener) {
        return new Worker(source, routes, listener);
    }

    /** Starts the threads, which wait for a source that is down. */
    public Worker start() {
        queues.forEach((name, queue) -> {
            ReentrantLock polling = new ReentrantLock();
            for (int i = 1; i <= queue.runner().pipeline().route().settings().threads(); i++) {
                QueueLoop loop = new QueueLoop(queue.runner(), queue.health(), lifetime, polling);
                loops.add(loop);
                spawn("rowpost-" + name + "-" + i, loop);
            }
        });
        spawn("rowpost-janitor", janitor);
        return this;
    }

    /**
     * Waits until each queue is found and its sink checked, or the source has proved to be down.
     *
     * @throws ConfigurationException for a mistake that stops the worker
     */
    public void awaitStart() throws InterruptedException {
        boolean over = false;
        while (!over
                && !queues.values().stream()
                        .allMatch(q -> q.runner().hasStarted() || q.health().wasTried())) {
            over = lifetime.await(GLANCE);
        }
        lifetime.rethrow();
    }

    /**
     * Waits until the worker is closed.
     *
     * @throws ConfigurationException for a mistake that stopped it
     */
    public void await() throws InterruptedException {
        boolean over = false;
        while (!over) {
            over = lifetime.await(Duration.ofDays(1));
        }
        lifetime.rethrow();
    }

    /** Waits until no queue has anything to do, or the worker is closed. Returns an outage that lasts past the patience. */
    public Optional<String> awaitIdle(Duration patience) throws InterruptedException {
        long began = System.nanoTime();
        while (!lifetime.await(GLANCE)) {
            List<Queue> busy = queues.values().stream()
                    .filter(queue -> !queue.runner().wasIdleAfter(began))
                    .toList();
            if (busy.stream().allMatch(queue -> trouble(queue, patience).isPresent())) {
                return busy.stream().findFirst().flatMap(queue -> trouble(queue, patience));
            }
        }
        lifetime.rethrow();
        return Optional.empty();
    }

    /** False if only a restart can help. */
    public boolean isLive() {
        return !lifetime.hasFailed() && loops.stream().noneMatch(QueueLoop::isStuck);
    }

    /** Whether it runs and reaches every queue. A sink's outage doesn't count. */
    public boolean isReady() {
        return !lifetime.isOver()
                && queues.values().stream()
                        .allMatch(queue -> queue.health().isGood()
                                || (queue.runner().hasStarted()
                                        && !queue.health().wasTried()));
    }

    /** {@code closed}, {@code open} or {@code half_open}. */
    public String breakerState(String queue) {
        return Objects.requireNonNull(queues.get(queue), queue)
                .runner()
                .pipeline()
                .breaker()
                .state();
    }

    /**
     * Delivers one batch of each queue on the caller's thread, without waiting for the breaker or the rate limit.
     * Returns how many events were marked.
     */
    public int pass() {
        return queues.values().stream()
                .mapToInt(queue -> pass(queue.runner()).marked())
                .sum();
    }

    /** Runs passes until one moves nothing. */
    public void drain() {
        boolean moved = true;
        while (moved) {
            moved = pass() > 0;
        }
    }

    /** One full visit of the janitor to each queue that a pass has found, on the caller's thread. */
    public void tidy() {
        queues.values().forEach(queue -> janitor.visit(queue.runner(), true));
        lifetime.rethrow();
    }

    /** Lets the batches in hand finish, for as long as their claims can last, and closes the sinks. */
    @Override
    public void close() {
        lifetime.end();
        Duration longest = routes.stream().map(Route::claimTimeout).reduce(Duration.ZERO, Durations::max);
        long began = System.nanoTime();
        try {
            for (Thread thread : threads) {
                if (!thread.equals(Thread.currentThread())) {
                    thread.join(
                            Math.max(1, longest.minus(Durations.since(began)).toMillis()));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (!closed.getAndSet(true)) {
            routes.forEach(route -> route.sink().close());
        }
    }

    private static Round.Result pass(QueueRunner runner) {
        Round.Result result = Round.Result.AGAIN;
        while (result.marked() == 0 && result.more()) {
            result = runner.step(QueueRunner.Mood.MANUAL, () -> {});
        }
        return result;
    }

    private static Optional<String> trouble(Queue queue, Duration patience) {
        Pipeline pipeline = queue.runner().pipeline();
        return queue.health()
                .troubleLasting(patience)
                .map(cause -> "the source: " + cause)
                .or(() -> pipeline.breaker()
                        .causeLasting(patience)
                        .map(cause -> "the sink of queue " + pipeline.route().queue() + ": " + cause));
    }

    private void spawn(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setUncaughtExceptionHandler(
                (dead, error) -> lifetime.fail(new IllegalStateException("Thread " + name + " died", error)));
        threads.add(thread);
        thread.start();
    }
}
