package dev.rowpost.tools.crash;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The committed changes of one table. Every version of a row has a number that no other has; its size means nothing. */
final class Ledger {
    enum Kind {
        /** The row was there before capture began. */
        INITIAL,
        WRITE,
        /** Its version is the one that was deleted. */
        DELETE
    }

    /** The rank counts a key's changes in commit order, from 0. */
    record Change(long key, long version, Kind kind, int rank) {}

    private final Map<Long, List<Change>> byKey = new HashMap<>();
    private final Map<Long, Change> written = new HashMap<>();
    private final Map<Long, Change> deleted = new HashMap<>();

    /** Takes each key's changes in commit order. */
    Ledger add(long key, long version, Kind kind) {
        List<Change> changes = byKey.computeIfAbsent(key, k -> new ArrayList<>());
        Change change = new Change(key, version, kind, changes.size());
        changes.add(change);
        (kind == Kind.DELETE ? deleted : written).put(version, change);
        return this;
    }

    /** The change that a delivery reports, or null if nothing like it was committed. */
    @Nullable
    Change find(Delivery delivery) {
        Change change = (delivery.op() == 'd' ? deleted : written).get(delivery.version());
        return change != null && change.key() == delivery.key() ? change : null;
    }

    /** The first delete of the key after this change. */
    @Nullable
    Change deleteAfter(Change change) {
        List<Change> changes = byKey.getOrDefault(change.key(), List.of());
        return changes.subList(change.rank() + 1, changes.size()).stream()
                .filter(later -> later.kind() == Kind.DELETE)
                .findFirst()
                .orElse(null);
    }

    /** Each key's changes. */
    Iterable<List<Change>> keys() {
        return byKey.values();
    }

    int size() {
        return written.size() + deleted.size();
    }
}
