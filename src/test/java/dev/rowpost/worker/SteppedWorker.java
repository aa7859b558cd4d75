package dev.rowpost.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.SkippingClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** A worker that a test steps on its own thread. It runs the production step, and moves the clock where a thread would wait. */
public final class SteppedWorker implements AutoCloseable {
    private final SkippingClock clock = new SkippingClock();
    private final AtomicInteger marked = new AtomicInteger();
    private final AtomicInteger retried = new AtomicInteger();
    private final Worker worker;

    public SteppedWorker(DataSource source, List<Assignment> assignments) {
        WorkerListener counter = (queue, report) -> {
            marked.addAndGet(report.delivered() + report.retried() + report.failed() + report.held());
            retried.addAndGet(report.retried());
        };
        worker = new Worker(
                source, ConnectionLimit.of(OptionalInt.empty(), OptionalInt.empty()), assignments, counter, clock);
    }

    /** Lets only passes move the worker's clock, so that what each pass does is the same on a slow machine. Don't start it then. */
    public SteppedWorker withStoppedClock() {
        clock.stop();
        return this;
    }

    /** Steps each queue until a claim has marked events or nothing is left to do. Returns how many were marked. */
    public int pass() {
        int start = marked.get();
        for (QueueWorker queue : worker.queues()) {
            clock.skip(queue.flow().breaker().isClosed() ? Duration.ofSeconds(1) : Duration.ofDays(1));
            int before = marked.get();
            boolean progress = true;
            while (progress && marked.get() == before) {
                progress = queue.step();
            }
        }
        return marked.get() - start;
    }

    /** One step of each queue, as another of its threads would take it. */
    boolean step() {
        return worker.queues().stream().filter(QueueWorker::step).count() > 0;
    }

    void skip(Duration time) {
        clock.skip(time);
    }

    /** Waits for the requests that have outlasted their claims, as any may on a busy machine, and marks their answers. */
    public void finishLateRequests() {
        worker.queues().forEach(QueueWorker::finishLateRequests);
    }

    /** Runs passes until one marks nothing, and waits for each pass's late requests. Returns how many events were marked. */
    public int drain() {
        int start = marked.get();
        int before;
        do {
            before = marked.get();
            pass();
            finishLateRequests();
        } while (marked.get() > before);
        return marked.get() - start;
    }

    /** Runs a pass, and returns whether it would have ended {@code run --until-idle}. */
    public boolean passFindsIdle() {
        Instant began = clock.instant();
        pass();
        return worker.queues().stream().allMatch(queue -> queue.flow().poller().wasIdleAfter(began));
    }

    /** Runs the production drain, which {@code RowpostTester} uses. */
    public void drainAsTester() {
        worker.drain(() -> false);
    }

    /** One full visit of the janitor to each queue that a pass has found. */
    public void tidy() {
        worker.janitor().visitAll(place -> true);
        assertThat(worker.isLive()).as("the janitor lets the worker go on").isTrue();
    }

    /** Starts the threads. */
    public Worker start() {
        return worker.start();
    }

    /** What the metrics have been told. */
    int retried() {
        return retried.get();
    }

    public String breakerState(String queue) {
        return worker.breakerState(queue);
    }

    @Override
    public void close() {
        worker.close();
    }
}
