package dev.rowpost.spring;

import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.ConnectionLimit;
import dev.rowpost.worker.Worker;
import dev.rowpost.worker.WorkerListener;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Starts the worker once every bean is ready, and stops it before any bean is destroyed. Each start makes a new worker. */
final class WorkerLifecycle implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerLifecycle.class);

    private final Settings settings;
    private final Source source;
    private final SingletonSupplier<Destinations> destinations;
    private final SingletonSupplier<WorkerListener> meters;
    private volatile @Nullable Worker worker;
    private volatile boolean running;
    private volatile Runnable startCheck = () -> {};
    private volatile boolean stoppedForGood;

    WorkerLifecycle(ConfigurableListableBeanFactory beans, Settings settings, Source source) {
        this.settings = settings;
        this.source = source;
        destinations = SingletonSupplier.of(() -> new Destinations(beans, settings, source));
        meters = SingletonSupplier.of(() -> ClassUtils.isPresent(
                        "io.micrometer.core.instrument.MeterRegistry",
                        getClass().getClassLoader())
                ? Meters.register(beans, source.dataSource(), queues(), this::breaker)
                : WorkerListener.NONE);
    }

    /** The check runs even if there is no queue to deliver, and stops the start by a throw. */
    void checkAtStart(Runnable check) {
        startCheck = check;
    }

    @Override
    public synchronized void start() {
        boolean delivers = !queues().isEmpty() && settings.autoStartup() && !stoppedForGood;
        if (delivers) {
            source.requireSchema(false);
        }
        startCheck.run();
        if (delivers && worker == null) {
            Worker started = open(queues(), meters.obtain(), error -> {}).start();
            try {
                started.awaitStart();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (RuntimeException e) {
                started.close();
                throw e;
            }
            worker = started;
        }
        running = true;
    }

    /** A worker that hasn't started. It also tells {@code onThrow} of whatever a listener throws. */
    Worker open(List<String> queues, WorkerListener listener, Consumer<Throwable> onThrow) {
        int limit = settings.maxConnections().orElseGet(source::shareOfPool);
        return Worker.open(
                source.dataSource(),
                ConnectionLimit.of(OptionalInt.of(limit), settings.targetConnections()),
                destinations.obtain().assignments(queues, onThrow),
                listener);
    }

    /** Waits for the listeners that are running, and commits their events' marks. */
    @Override
    public synchronized void stop() {
        Worker current = worker;
        worker = null;
        running = false;
        if (current != null) {
            current.close();
        }
    }

    void stopForGood() {
        if (!stoppedForGood) {
            LOG.info("RowpostTester is in use, so this application delivers events only in its drain()");
        }
        stoppedForGood = true;
        if (worker != null) {
            stop();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** {@code UP}, {@code DOWN} or {@code UNKNOWN}. A sink's outage doesn't count, since no restart would end it. */
    String status() {
        Worker current = worker;
        return current == null ? "UNKNOWN" : current.isLive() && current.isReady() ? "UP" : "DOWN";
    }

    /** Each queue's circuit breaker. */
    Map<String, Object> details() {
        return Map.of("breakers", queues().stream().collect(Collectors.toMap(queue -> queue, this::breaker)));
    }

    private String breaker(String queue) {
        Worker current = worker;
        return current == null ? "stopped" : current.breakerState(queue);
    }

    List<String> queues() {
        return destinations.obtain().queues();
    }

    List<String> queuesOfListeners() {
        return destinations.obtain().queuesOfListeners();
    }

    /** Makes the scheduled events and the retries due now that would be due at this time. */
    void makeDue(String queue, Instant time) {
        QueueStore.open(source.dataSource(), queue).makeDue(time);
    }
}
