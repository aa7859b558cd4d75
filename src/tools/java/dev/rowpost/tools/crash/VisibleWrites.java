package dev.rowpost.tools.crash;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reduces the writes to a copy to those that a reader can see: the last of each key in each of the target's transactions. */
final class VisibleWrites {
    private VisibleWrites() {}

    /** Takes every committed write in order, with the id of its transaction as its id. Keeps the order within each key. */
    static List<Delivery> of(List<Delivery> writes) {
        Map<Long, List<Delivery>> byKey = new HashMap<>();
        writes.forEach(write ->
                byKey.computeIfAbsent(write.key(), key -> new ArrayList<>()).add(write));
        return byKey.values().stream()
                .flatMap(ofKey -> ofOneKey(ofKey).stream())
                .toList();
    }

    private static List<Delivery> ofOneKey(List<Delivery> writes) {
        List<Delivery> visible = new ArrayList<>();
        Delivery row = null;
        for (int i = 0; i < writes.size(); i++) {
            Delivery write = writes.get(i);
            if (i + 1 < writes.size() && writes.get(i + 1).id().equals(write.id())) {
                continue;
            }
            if (write.op() != 'd') {
                visible.add(write);
                row = write;
            } else if (row != null) {
                // Readers lose the version that they saw before the transaction, whatever it wrote in between.
                visible.add(new Delivery(write.id(), 'd', write.key(), row.version()));
                row = null;
            }
        }
        return visible;
    }
}
