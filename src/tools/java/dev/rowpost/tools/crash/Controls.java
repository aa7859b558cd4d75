package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** Damages a real history in the smallest ways. A checker that passes the result proves nothing. */
final class Controls {
    private Controls() {}

    /** Leaves out one change, with its duplicates. */
    static List<Delivery> dropOne(List<Delivery> history, Random random) {
        List<Delivery> changes =
                history.stream().filter(delivery -> delivery.op() != 'r').toList();
        if (changes.isEmpty()) {
            return history;
        }
        Delivery dropped = changes.get(random.nextInt(changes.size()));
        return history.stream().filter(delivery -> !delivery.equals(dropped)).toList();
    }

    /** Has the first delivery again at the end. */
    static List<Delivery> repeatOne(List<Delivery> history) {
        return Stream.concat(history.stream(), history.stream().limit(1)).toList();
    }

    /** Leaves out the tombstones of one key. */
    static List<Delivery> dropTombstones(List<Delivery> history) {
        Optional<Delivery> dropped =
                history.stream().filter(Delivery::isTombstone).findFirst();
        return history.stream()
                .filter(record -> !dropped.equals(Optional.of(record)))
                .toList();
    }

    /** Repeats a delete and its tombstone at the end, for a key that has had a row again. */
    static List<Delivery> lateDelete(List<Delivery> history) {
        Map<Long, Delivery> deletes = new HashMap<>();
        List<Delivery> damaged = new ArrayList<>(history);
        for (Delivery record : history) {
            if (record.op() == 'd' && !record.replayed()) {
                deletes.put(record.key(), record);
            } else if (record.op() == 'c'
                    && !record.replayed()
                    && deletes.containsKey(record.key())
                    && deletes.get(record.key()).number() < record.number()) {
                damaged.addAll(List.of(deletes.get(record.key()), Delivery.tombstone(record.key())));
                break;
            }
        }
        return damaged;
    }

    /** Shows the first version that was seen of a key again, after a later one. */
    static List<Delivery> setBack(List<Delivery> history) {
        Map<Long, Delivery> firsts = new HashMap<>();
        List<Delivery> damaged = new ArrayList<>(history);
        for (int i = 0; i < history.size(); i++) {
            Delivery write = history.get(i);
            Delivery first = firsts.putIfAbsent(write.key(), write);
            if (first != null && (first.version() != write.version() || write.op() == 'd')) {
                damaged.add(i + 1, first);
                break;
            }
        }
        return damaged;
    }

    /** Reads the copy while it has one side of a transfer, which is then rolled back. */
    static Verdict halfTransfer(Session copy) {
        SumReader reader = new SumReader();
        copy.run("BEGIN");
        try {
            TransferWriter.add(copy, Bank.CHECKING, 1, 1, -1);
            reader.read(copy);
        } finally {
            copy.run("ROLLBACK");
        }
        return reader.finish();
    }

    /** Swaps the first deliveries of two successive changes of one key. */
    static List<Delivery> swapTwo(List<Delivery> history, Random random) {
        record Pair(int first, int second) {}
        List<Pair> pairs = new ArrayList<>();
        Map<Long, Integer> lastOfKey = new HashMap<>();
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < history.size(); i++) {
            Delivery delivery = history.get(i);
            if (delivery.op() != 'r' && seen.add(delivery.id())) {
                Integer previous = lastOfKey.put(delivery.key(), i);
                if (previous != null) {
                    pairs.add(new Pair(previous, i));
                }
            }
        }
        List<Delivery> damaged = new ArrayList<>(history);
        if (!pairs.isEmpty()) {
            Pair pair = pairs.get(random.nextInt(pairs.size()));
            Collections.swap(damaged, pair.first(), pair.second());
        }
        return damaged;
    }
}
