package dev.rowpost.worker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.QueueStore;
import org.jspecify.annotations.Nullable;

/** A queue that was found in the source, and the tables that its sink has agreed to take. */
final class Link {
    private final Route route;
    private final QueueStore store;
    private final Items items;
    private volatile @Nullable Catalog checked;

    Link(Route route, QueueStore store) {
        this.route = route;
        this.store = store;
        items = new Items(route, store.database());
    }

    QueueStore store() {
        return store;
    }

    Items items() {
        return items;
    }

    /** The catalog to decode by, or null until the sink has checked one. */
    @Nullable
    Catalog checked() {
        return checked;
    }

    /**
     * Has the sink check the tables if they have changed, or in any case with {@code again}.
     *
     * @throws ConfigurationException if the sink's options don't suit them
     * @throws SinkUnavailableException if they can't be delivered now
     */
    @SuppressWarnings("ReferenceEquality") // The store keeps one instance until something changes.
    void check(boolean again) {
        if (!again && store.catalog() == checked) {
            return;
        }
        synchronized (this) {
            Catalog catalog = store.catalog();
            Catalog before = checked;
            if (route.isCopy() && !catalog.withoutKey().isEmpty()) {
                checked = null;
                throw new SinkUnavailableException(
                        "the captured key of " + catalog.withoutKey().get(0)
                                + " is no longer unique, so rows would merge in the copy; rowpost.problems has the fix");
            }
            if (again || before == null || !before.tables().equals(catalog.tables())) {
                checked = null;
                route.sink().check(catalog.tables());
            }
            checked = catalog;
        }
    }
}
