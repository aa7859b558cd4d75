package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.worker.QueueRunner.Mood;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jooq.exception.NoDataFoundException;

/**
 * One of a queue's threads. Outside a backlog only one of them polls, and it hands that over as soon as it has events,
 * so more threads cost the database nothing while there is little to do.
 */
final class QueueLoop implements Runnable {
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_RECONNECT = Duration.ofSeconds(2);

    private final QueueRunner runner;
    private final Pipeline pipeline;
    private final SourceHealth health;
    private final Lifetime lifetime;
    private final ReentrantLock polling;
    private volatile long stepBegan;
    private volatile boolean inStep;

    QueueLoop(QueueRunner runner, SourceHealth health, Lifetime lifetime, ReentrantLock polling) {
        this.runner = runner;
        this.pipeline = runner.pipeline();
        this.health = health;
        this.lifetime = lifetime;
        this.polling = polling;
    }

    /** Whether a step has outlasted every timeout that should have ended it. */
    boolean isStuck() {
        Duration limit = pipeline.route().claimTimeout().multipliedBy(3).plusMinutes(1);
        return inStep && Durations.since(stepBegan).compareTo(limit) > 0;
    }

    @Override
    public void run() {
        Mood mood = Mood.BACKLOG;
        long lastWork = System.nanoTime();
        Duration reconnect = Duration.ZERO;
        try {
            while (!lifetime.isOver()) {
                boolean free = mood == Mood.BACKLOG
                        && pipeline.breaker().isClosed()
                        && !pipeline.throttle().isLimited();
                if (!free && !polling.isHeldByCurrentThread()) {
                    polling.lock();
                    lastWork = System.nanoTime();
                }
                if (lifetime.sleep(pipeline.throttle().owed())) {
                    return;
                }
                try {
                    Round.Result result = step(mood);
                    health.reached();
                    reconnect = Duration.ZERO;
                    if (result.marked() > 0 || result.more()) {
                        lastWork = System.nanoTime();
                        mood = result.backlog() || (result.marked() == 0 && mood == Mood.BACKLOG)
                                ? Mood.BACKLOG
                                : Mood.BUSY;
                    } else {
                        Duration pause = pauseAfter(Durations.since(lastWork));
                        mood = pause.compareTo(SHORTEST_PAUSE) > 0 ? Mood.QUIET : Mood.BUSY;
                        lifetime.sleep(pause);
                    }
                } catch (RuntimeException | VirtualMachineError e) {
                    fail(e);
                    mood = Mood.QUIET;
                    lifetime.sleep(reconnect);
                    reconnect = Durations.min(reconnect.multipliedBy(2).plusMillis(50), LONGEST_RECONNECT);
                }
            }
        } finally {
            handOver();
        }
    }

    private Round.Result step(Mood mood) {
        stepBegan = System.nanoTime();
        inStep = true;
        try {
            return runner.step(mood, this::handOver);
        } finally {
            inStep = false;
        }
    }

    // A new event waits at most an eighth as long as the queue has been quiet.
    private Duration pauseAfter(Duration quiet) {
        Duration pause = Durations.max(quiet.dividedBy(8), pipeline.breaker().waitLeft());
        return Durations.min(Durations.max(pause, SHORTEST_PAUSE), LONGEST_PAUSE);
    }

    private void handOver() {
        if (polling.isHeldByCurrentThread()) {
            polling.unlock();
        }
    }

    private void fail(Throwable error) {
        Optional<ConfigurationException> mistake = error instanceof ConfigurationException known
                ? Optional.of(known)
                : PostgresErrors.mistake(error).map(text -> new ConfigurationException("the source refused: " + text));
        if (mistake.isPresent() && !runner.hasStarted()) {
            lifetime.fail(mistake.get());
            return;
        }
        health.failed(error);
        if (PostgresErrors.state(error).startsWith("42") || error instanceof NoDataFoundException) {
            runner.forget();
        }
    }
}
