package dev.rowpost.worker;

import dev.rowpost.api.Table;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.queue.RepairStep;
import dev.rowpost.queue.Repairs;
import dev.rowpost.worker.flow.Durations;
import dev.rowpost.worker.flow.DutyCycle;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jooq.exception.DataAccessException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the steps of a queue's repairs and checks, on one of the queue's threads at a time. The others deliver meanwhile. */
final class Repairer {
    private static final Logger LOG = LoggerFactory.getLogger(Repairer.class);
    private static final Duration PAUSE_AFTER_ERROR = Duration.ofSeconds(1);

    private final Assignment assignment;
    private final FlowControl flow;
    private final WorkerResources shared;
    private final ReentrantLock stepping = new ReentrantLock();
    private final DutyCycle steps;
    private final DutyCycle overwrites;
    private final AtomicReference<String> loggedCause = new AtomicReference<>("");

    Repairer(Assignment assignment, FlowControl flow, WorkerResources shared) {
        this.assignment = assignment;
        this.flow = flow;
        this.shared = shared;
        steps = new DutyCycle(shared.clock());
        overwrites = new DutyCycle(shared.clock());
    }

    void startDue(QueueStore store) {
        try {
            repairs(store).startDue(isSupported());
        } catch (DataAccessException e) {
            log("the repairs", e);
        }
    }

    boolean isRepairingRows(QueueStore store) {
        return repairs(store).isRepairingRows();
    }

    /** Returns whether a repair or a check got further. */
    boolean step(QueueStore store, Catalog catalog) {
        if (!isSupported() || steps.isPaused() || !stepping.tryLock()) {
            return false;
        }
        try {
            Instant began = shared.clock().instant();
            Repairs repairs = repairs(store);
            boolean advanced = repairs.step(step -> take(repairs, catalog, step, began));
            if (!advanced) {
                steps.pauseAfter(began);
            }
            return advanced;
        } catch (DataAccessException e) {
            log("the repairs", e);
            steps.pauseFor(PAUSE_AFTER_ERROR);
            return false;
        } finally {
            stepping.unlock();
        }
    }

    private boolean take(Repairs repairs, Catalog catalog, RepairStep step, Instant began) {
        if (!Objects.equals(catalog.fingerprints().get(step.capture()), step.fingerprint())) {
            // Rows that are compared by an older list of columns could seem equal.
            repairs.giveBack(step);
            repairs.store().refresh();
            return true;
        }
        Duration asking = Durations.since(began, shared.clock());
        flow.poller().endTurn();
        RepairRun run = new RepairRun(assignment, shared, repairs, catalog, step, overwrites);
        try {
            run.run();
            return true;
        } catch (RuntimeException e) {
            report(e, repairs, step, run.table());
            return false;
        } finally {
            if (step.paced()) {
                repairs.spendCheckTime(asking.plus(run.sourceTime()));
            }
        }
    }

    /** An error stops only this job. If the sink is down, the next claim finds that out. */
    private void report(RuntimeException error, Repairs repairs, RepairStep step, Table table) {
        log("the " + (step.isCheck() ? "check" : "repair") + " of " + table.name(), error);
        if (StepErrors.passesByItself(error)) {
            repairs.giveBack(step);
        } else {
            repairs.fail(step, StepErrors.causeOf(error));
        }
    }

    /** Delivery goes on after any error but the loss of the source. */
    private void log(String subject, RuntimeException error) {
        if (error instanceof DataAccessException && PostgresErrors.isConnectionLoss(error)) {
            throw error;
        }
        String cause = StepErrors.causeOf(error);
        if (!StepErrors.passesByItself(error) && !cause.equals(loggedCause.getAndSet(cause))) {
            LOG.warn("Queue {}: {} will be tried again: {}", assignment.queue(), subject, cause);
        }
    }

    private boolean isSupported() {
        return assignment.isCopy() && assignment.sink().supportsRepairs();
    }

    private Repairs repairs(QueueStore store) {
        return new Repairs(store, assignment.settings().verifyEvery());
    }
}
