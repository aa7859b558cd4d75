package dev.rowpost.worker;

import dev.rowpost.api.FailureException;
import dev.rowpost.api.Table;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.CopyIds;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.flow.DutyCycle;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices that a copy may have lost writes, by a change of the id that its sink gives it. */
final class CopyWatch {
    private static final Logger LOG = LoggerFactory.getLogger(CopyWatch.class);

    private final Assignment assignment;
    private final Clock clock;
    private final Consumer<QueueStore> startRepairs;
    private final DutyCycle requests;
    private final AtomicBoolean asking = new AtomicBoolean();

    /** The tables that the sink has last checked, or null before its first check. */
    private volatile @Nullable List<Table> checked;

    /** While the sink gives these ids again, the source isn't asked. */
    private volatile @Nullable CopyIds saved;

    CopyWatch(Assignment assignment, Clock clock, Consumer<QueueStore> startRepairs) {
        this.assignment = assignment;
        this.clock = clock;
        this.startRepairs = startRepairs;
        requests = new DutyCycle(clock);
    }

    /** Asks at once if the tables are new to this worker. A loss shows only if an id was recorded before the write. */
    @SuppressWarnings("ReferenceEquality") // The store keeps one catalog until something changes.
    void beforeDelivery(QueueStore store) {
        List<Table> tables = store.catalog().tables();
        if (assignment.isCopy() && tables != checked) {
            synchronized (this) {
                if (!tables.equals(checked)) {
                    tryToAsk(store);
                }
                checked = tables;
            }
        }
    }

    /** Asks on a thread of its own, so that a sink that hangs holds up no other queue's upkeep. */
    void askInBackground(QueueStore store) {
        if (checked == null || requests.isPaused() || asking.getAndSet(true)) {
            return;
        }
        Runnable ask = () -> {
            try {
                // After a restart of the destination, the first request may only find that its connection is dead.
                if (!tryToAsk(store)) {
                    tryToAsk(store);
                }
            } finally {
                asking.set(false);
            }
        };
        Thread thread = new Thread(ask, "rowpost-watch-" + assignment.queue());
        thread.setDaemon(true);
        thread.start();
    }

    /** A failure is no outage, since deliveries may work. The next request makes up for it. */
    private boolean tryToAsk(QueueStore store) {
        try {
            Instant began = clock.instant();
            Catalog catalog = store.catalog();
            assignment.sink().lookAtNew(catalog.tables(), store);
            CopyIds ids = CopyIds.of(catalog, assignment.sink().copyIds(catalog.tables()));
            requests.pauseAfter(began);
            if (!ids.equals(saved) && ids.save(store)) {
                LOG.warn(
                        "Queue {}: its destination was restarted, restored or replaced, and may have lost writes",
                        assignment.queue());
                startRepairs.accept(store);
            }
            saved = ids;
            return true;
        } catch (RuntimeException e) {
            LOG.debug(
                    "Queue {}: can't tell whether its destination has lost writes: {}",
                    assignment.queue(),
                    e instanceof FailureException
                            ? e.getMessage()
                            : e.getClass().getSimpleName());
            return false;
        }
    }
}
