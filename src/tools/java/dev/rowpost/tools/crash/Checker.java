package dev.rowpost.tools.crash;

import dev.rowpost.tools.crash.Ledger.Change;
import dev.rowpost.tools.crash.Ledger.Kind;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Holds what a sink got against the ledger. It reads neither Rowpost's tables nor an event's {@code seq}. */
final class Checker {
    private Checker() {}

    /** Takes every delivery, duplicates too, in the order of arrival. */
    static Verdict stream(Ledger ledger, List<Delivery> history) {
        Verdict verdict = new Verdict();
        Map<Change, String> ids = new HashMap<>();
        Set<String> readIds = new HashSet<>();
        Map<Long, Change> newest = new HashMap<>();
        for (Delivery delivery : history) {
            Change change = ledger.find(delivery);
            if (change == null) {
                verdict.add(Breach.PHANTOM, delivery);
                continue;
            }
            // A backfill sends a version again under a new id. That is no duplicate, and doesn't stand in for the
            // change.
            boolean isRead = delivery.op() == 'r';
            String firstId = isRead ? null : ids.putIfAbsent(change, delivery.id());
            if (isRead ? !readIds.add(delivery.id()) : firstId != null) {
                verdict.addDuplicate();
                if (firstId != null && !firstId.equals(delivery.id())) {
                    verdict.add(Breach.CHANGED_ID, delivery + " was " + firstId);
                }
            } else {
                advance(newest, change, verdict, Breach.OUT_OF_ORDER);
            }
        }
        for (List<Change> changes : ledger.keys()) {
            for (Change change : changes) {
                // A backfill owes only those first versions that nothing replaced.
                if (change.kind() == Kind.INITIAL ? !newest.containsKey(change.key()) : !ids.containsKey(change)) {
                    verdict.add(Breach.MISSING, change);
                }
            }
        }
        return verdict;
    }

    /** The same, where no duplicate is allowed. */
    static Verdict exactlyOnce(Ledger ledger, List<Delivery> history) {
        Verdict verdict = stream(ledger, history);
        if (verdict.duplicates() > 0) {
            verdict.add(Breach.NOT_ONCE, verdict.duplicates() + " duplicates");
        }
        return verdict;
    }

    /** Takes the first deliveries, the replayed ones in the order of arrival, and the numbers of those that were asked for. */
    static Verdict replays(Ledger ledger, List<Delivery> firsts, List<Delivery> replays, Set<Long> owed) {
        Verdict verdict = new Verdict();
        Set<String> ids = replays.stream().map(Delivery::id).collect(Collectors.toSet());
        Set<Delivery> originals =
                firsts.stream().filter(first -> ids.contains(first.id())).collect(Collectors.toSet());
        Set<Long> arrived = new HashSet<>();
        Map<Long, Change> newest = new HashMap<>();
        for (Delivery replay : replays) {
            Change change = ledger.find(replay);
            if (change == null
                    || !originals.contains(new Delivery(replay.id(), replay.op(), replay.key(), replay.version()))) {
                verdict.add(Breach.REPLAY_CHANGED, replay);
            } else if (arrived.add(replay.number())) {
                advance(newest, change, verdict, Breach.REPLAY_OUT_OF_ORDER);
            } else {
                verdict.addDuplicate();
            }
        }
        owed.stream()
                .filter(number -> !arrived.contains(number))
                .forEach(number -> verdict.add(Breach.REPLAY_MISSING, number));
        return verdict;
    }

    /** Takes the copy's {@link VisibleWrites}, and the versions that it ended with. */
    static Verdict copy(Ledger ledger, List<Delivery> writes, Map<Long, Long> versions) {
        Verdict verdict = new Verdict();
        neverBack(ledger, writes, verdict);
        Map<Long, Long> unexplained = new HashMap<>(versions);
        for (List<Change> changes : ledger.keys()) {
            Change last = changes.get(changes.size() - 1);
            Long version = unexplained.remove(last.key());
            if (!Objects.equals(version, last.kind() == Kind.DELETE ? null : last.version())) {
                verdict.add(Breach.DIFFERS, "version " + version + " after " + last);
            }
        }
        unexplained.keySet().forEach(key -> verdict.add(Breach.DIFFERS, "key " + key + " was never written"));
        return verdict;
    }

    /** Takes the changes that were seen in each process of the node, and the documents and the source's rows at the end. */
    static Verdict index(Ledger ledger, List<List<Delivery>> histories, List<String> documents, List<String> rows) {
        Verdict verdict = new Verdict();
        histories.forEach(history -> neverBack(ledger, history, verdict));
        sameRows(rows, documents, verdict);
        return verdict;
    }

    static void sameRows(List<String> source, Collection<String> delivered, Verdict verdict) {
        Set<String> unexplained = new HashSet<>(delivered);
        for (String row : source) {
            if (!unexplained.remove(row)) {
                verdict.add(Breach.DIFFERS, "only the source has " + row);
            }
        }
        unexplained.forEach(row -> verdict.add(Breach.DIFFERS, "only the sink has " + row));
    }

    private static void neverBack(Ledger ledger, List<Delivery> writes, Verdict verdict) {
        Map<Long, Change> newest = new HashMap<>();
        for (Delivery write : writes) {
            // A copy may skip versions, so the row that it deletes can be older than the one that the source deleted.
            Change change = ledger.find(new Delivery(write.id(), 'u', write.key(), write.version()));
            if (change != null && write.op() == 'd') {
                change = ledger.deleteAfter(change);
            }
            if (change == null) {
                verdict.add(write.op() == 'd' ? Breach.WENT_BACK : Breach.PHANTOM, write);
            } else if (change.equals(newest.get(change.key()))) {
                verdict.addDuplicate();
            } else {
                advance(newest, change, verdict, Breach.WENT_BACK);
            }
        }
    }

    static void advance(Map<Long, Change> newest, Change change, Verdict verdict, Breach breach) {
        Change before = newest.get(change.key());
        if (before != null && before.rank() > change.rank()) {
            verdict.add(breach, change + " after " + before);
        } else {
            newest.put(change.key(), change);
        }
    }
}
