package dev.rowpost.worker;

import dev.rowpost.worker.flow.Durations;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** The threads of one queue. They can be stopped while the worker's other queues go on. */
final class QueueThreads {
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(100);

    private final QueueWorker queue;
    private final SharedPoll sharedPoll;
    private final List<QueueThread> loops = new CopyOnWriteArrayList<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final AtomicBoolean sinkClosed = new AtomicBoolean();

    QueueThreads(QueueWorker queue, SharedPoll sharedPoll) {
        this.queue = queue;
        this.sharedPoll = sharedPoll;
    }

    QueueWorker queue() {
        return queue;
    }

    void start() {
        for (int i = 1; i <= queue.assignment().settings().threads(); i++) {
            QueueThread loop = new QueueThread(queue, queue.stop(), sharedPoll);
            loops.add(loop);
            threads.add(queue.stop().startThread("rowpost-" + queue.assignment().queue() + "-" + i, loop));
        }
    }

    boolean isStuck() {
        return loops.stream().anyMatch(QueueThread::isStuck);
    }

    /** Has the threads end once their open claims are done. */
    void stop() {
        queue.stop().set();
        sharedPoll.wake(queue);
    }

    /** Waits for the stopped threads, for as long as their claims can last. A cut gets more time with each batch. */
    void awaitClaims() {
        Clock clock = queue.flow().clock();
        Instant from = clock.instant();
        while (true) {
            join(threads, from.plus(queue.assignment().claimTimeout()), clock);
            Instant renewedUntil =
                    Objects.requireNonNull(queue.flow().renewedUntil().get());
            if (!renewedUntil.isAfter(from)) {
                return;
            }
            from = renewedUntil;
        }
    }

    /** Lets the sink finish its background work, or the long load of a table with no key, unless the queue is aborted. */
    void closeSinkWhenIdle() {
        while (!queue.abort().isSet()
                && (threads.stream().anyMatch(Thread::isAlive)
                        || queue.assignment().sink().hasBackgroundWork())) {
            queue.abort().sleep(CHECK_INTERVAL);
        }
        queue.abort().set();
        closeSink();
    }

    void closeSink() {
        if (!sinkClosed.getAndSet(true)) {
            queue.assignment().sink().close();
        }
    }

    List<Thread> threads() {
        return threads;
    }

    /** Waits for the threads until the end. A handler may close its own worker, so the caller's thread is left out. */
    static void join(List<Thread> threads, Instant end, Clock clock) {
        try {
            for (Thread thread : threads) {
                if (!thread.equals(Thread.currentThread())) {
                    thread.join(Math.max(1, Durations.until(end, clock).toMillis()));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
