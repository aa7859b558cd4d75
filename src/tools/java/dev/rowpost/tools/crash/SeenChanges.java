package dev.rowpost.tools.crash;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The changes that a reader of a copy sees from one read to the next. */
final class SeenChanges {
    private final List<Delivery> changes = new ArrayList<>();
    private Map<Long, Long> lastSeen = Map.of();

    /** Takes every row of the copy, as {@code id|version} and any further columns. */
    void add(List<String> rows) {
        Map<Long, Long> versions = new HashMap<>();
        for (String line : rows) {
            String[] row = line.split("\\|", -1);
            versions.put(Long.valueOf(row[0]), Long.valueOf(row[1]));
        }
        versions.forEach((key, version) -> {
            if (!version.equals(lastSeen.get(key))) {
                changes.add(new Delivery("", 'u', key, version));
            }
        });
        lastSeen.forEach((key, version) -> {
            if (!versions.containsKey(key)) {
                changes.add(new Delivery("", 'd', key, version));
            }
        });
        lastSeen = versions;
    }

    boolean isEmpty() {
        return changes.isEmpty();
    }

    List<Delivery> all() {
        return List.copyOf(changes);
    }
}
