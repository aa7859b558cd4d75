package dev.rowpost.tools.crash;

import dev.rowpost.tools.crash.Ledger.Change;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Checks that a key's last record in a topic is its newest event, with a tombstone if that is a delete. A later change
 * would hide a late record, so each duplicate must be followed by all the newer events of its key again, one by one.
 * Replayed events are old by request, and only their tombstones are checked.
 */
final class TopicChecker {
    private TopicChecker() {}

    /** Takes every record, in the order of its partition. */
    static Verdict check(Ledger ledger, List<Delivery> history) {
        Verdict verdict = new Verdict();
        history.stream()
                .collect(Collectors.groupingBy(Delivery::key))
                .forEach((key, records) -> checkKey(ledger, key, records, verdict));
        return verdict;
    }

    private static void checkKey(Ledger ledger, long key, List<Delivery> records, Verdict verdict) {
        int newestRank = -1;
        int lastRank = -1;
        boolean afterDelete = false;
        boolean tombstoneDue = false;
        for (Delivery record : records) {
            Change change = record.isTombstone() || record.replayed() ? null : ledger.find(record);
            if (record.isTombstone()) {
                if (!afterDelete) {
                    verdict.add(Breach.STRAY_TOMBSTONE, "key " + key);
                }
                tombstoneDue = false;
            } else if (change != null) {
                if (tombstoneDue && change.rank() > lastRank) {
                    verdict.add(Breach.NO_TOMBSTONE, "none before " + record);
                }
                if (lastRank < newestRank && change.rank() > lastRank + 1) {
                    verdict.add(Breach.LATE_RECORD, "the one before " + record);
                }
                lastRank = change.rank();
                newestRank = Math.max(newestRank, lastRank);
                tombstoneDue = record.op() == 'd';
            }
            afterDelete = record.op() == 'd';
        }
        if (tombstoneDue) {
            verdict.add(Breach.NO_TOMBSTONE, "key " + key + " ends without one");
        }
        if (lastRank < newestRank) {
            verdict.add(Breach.LATE_RECORD, "key " + key + " ends with an old record");
        }
    }
}
