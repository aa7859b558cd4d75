package dev.rowpost.tools.crash;

import dev.rowpost.tools.crash.Ledger.Change;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks a topic's tombstones. A delete's first tombstone must come before the first delivery of its key's next change.
 * Any further one is a duplicate, which needs a delete record of its own and may come late.
 */
final class TombstoneChecker {
    private static final class Key {
        int newestRank = -1;
        boolean exists;
        boolean tombstoneDue;

        /** Delete records, of any kind, less tombstones. */
        int unmatchedDeletes;

        /** Whether the last event was a replayed delete, whose tombstone is expected behind newer rows. */
        boolean replaying;
    }

    final Verdict verdict = new Verdict();

    private final Map<Long, Key> keys = new HashMap<>();
    private long late;

    /** Takes every record, in the order of its partition. */
    TombstoneChecker(Ledger ledger, List<Delivery> history) {
        for (Delivery record : history) {
            Key key = keys.computeIfAbsent(record.key(), id -> new Key());
            if (record.isTombstone()) {
                tombstone(key, record);
            } else {
                event(key, record, ledger.find(record));
            }
        }
        keys.forEach((id, key) -> {
            if (key.tombstoneDue) {
                verdict.add(Breach.NO_TOMBSTONE, "key " + id + " ends without one");
            }
        });
    }

    /** The duplicates that came after a newer row's first delivery. Compaction would keep such a one in the row's place. */
    long late() {
        return late;
    }

    private void tombstone(Key key, Delivery record) {
        if (key.unmatchedDeletes == 0) {
            verdict.add(Breach.STRAY_TOMBSTONE, "key " + record.key());
            return;
        }
        key.unmatchedDeletes--;
        if (!key.tombstoneDue && !key.replaying) {
            verdict.addDuplicate();
            late += key.exists ? 1 : 0;
        }
        key.tombstoneDue = false;
    }

    private void event(Key key, Delivery record, @Nullable Change change) {
        boolean isDelete = record.op() == 'd';
        key.unmatchedDeletes += isDelete ? 1 : 0;
        key.replaying = isDelete && record.replayed();
        if (change != null && change.rank() > key.newestRank) {
            if (key.tombstoneDue) {
                verdict.add(Breach.NO_TOMBSTONE, "none before " + record);
            }
            key.newestRank = change.rank();
            key.exists = !isDelete;
            key.tombstoneDue = isDelete;
        }
    }
}
