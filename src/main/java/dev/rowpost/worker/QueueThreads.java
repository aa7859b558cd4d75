package dev.rowpost.worker;

import dev.rowpost.worker.flow.Durations;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** The threads of one queue. They can be stopped while the worker's other queues go on. */
final class QueueThreads {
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

    /** Lets the open claims finish, for as long as they can last. */
    void stop() {
        queue.stop().set();
        sharedPoll.wake(queue);
        join(
                threads,
                queue.flow().clock().instant().plus(queue.assignment().claimTimeout()),
                queue.flow().clock());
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
