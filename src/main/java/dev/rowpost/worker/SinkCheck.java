package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.queue.SourceConnections;
import org.jspecify.annotations.Nullable;

/** Has the sink check the queue's tables before the first delivery, and again whenever they change. */
final class SinkCheck {
    private final Assignment assignment;
    private final QueueStore store;
    private volatile @Nullable Catalog accepted;

    SinkCheck(Assignment assignment, QueueStore store) {
        this.assignment = assignment;
        this.store = store;
    }

    /** Raises the {@link ConfigurationException} that a worker's start would. Any other failure is left for the queue's threads. */
    static void findMistakes(Assignment assignment, SourceConnections source) {
        raiseOnlyMistakes(() -> {
            try (Sink.Reservation unused = assignment.sink().reserveConnection()) {
                QueueStore store = QueueStore.openAsWorker(source, assignment.queue(), assignment.claimTimeout());
                new SinkCheck(assignment, store).run(true);
            }
        });
    }

    /** The same for the source alone: the queue must exist, and this login must be allowed to work on it. */
    static void requireAccess(Assignment assignment, SourceConnections source) {
        raiseOnlyMistakes(() -> QueueStore.openAsWorker(source, assignment.queue(), assignment.claimTimeout()));
    }

    private static void raiseOnlyMistakes(Runnable check) {
        try {
            check.run();
        } catch (ConfigurationException e) {
            throw e;
        } catch (RuntimeException e) {
            // The queue's threads report it as an outage, and try again.
        }
    }

    /** The catalog to decode events by, or null until the sink has accepted one. */
    @Nullable
    Catalog acceptedCatalog() {
        return accepted;
    }

    /**
     * Checks the tables if they have changed, or in any case with {@code always}.
     *
     * @throws ConfigurationException if the sink's options don't suit them
     * @throws SinkUnavailableException if they can't be delivered now
     */
    @SuppressWarnings("ReferenceEquality") // The store keeps one instance until something changes.
    void run(boolean always) {
        if (!always && store.catalog() == accepted) {
            return;
        }
        synchronized (this) {
            Catalog catalog = store.catalog();
            Catalog before = accepted;
            if (assignment.isCopy() && !catalog.withoutKey().isEmpty()) {
                accepted = null;
                throw new SinkUnavailableException(
                        "the captured key of " + catalog.withoutKey().get(0)
                                + " is no longer unique, so rows would merge in the copy; rowpost.problems has the fix");
            }
            for (Table table : catalog.tables()) {
                if (!table.hasKey() && assignment.sink().needsKey()) {
                    accepted = null;
                    throw new SinkUnavailableException(table.name() + " has no key, and this sink needs one;"
                            + " add a primary key and capture the table again with replace => true, or uncapture it");
                }
            }
            if (always || before == null || !before.tables().equals(catalog.tables())) {
                accepted = null;
                assignment.sink().check(catalog.tables());
            }
            accepted = catalog;
        }
    }
}
