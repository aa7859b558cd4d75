package dev.rowpost.queue;

import dev.rowpost.api.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The ids that a sink has given a queue's copies. See {@code R__fn_note_copy_ids.sql}.
 *
 * @param byCapture empty for a copy that doesn't exist
 */
public record CopyIds(Map<Integer, Optional<String>> byCapture) {
    public static CopyIds of(Catalog catalog, Map<Table, String> ids) {
        Set<Table> captured = Set.copyOf(catalog.tables());
        Map<Integer, Optional<String>> byCapture = new HashMap<>();
        catalog.histories().forEach((capture, history) -> {
            if (captured.contains(history.current())) {
                byCapture.put(capture, Optional.ofNullable(ids.get(history.current())));
            }
        });
        return new CopyIds(byCapture);
    }

    /** Returns whether an id has changed, so that a repair is due. */
    public boolean save(QueueStore store) {
        Integer[] captures = byCapture.keySet().toArray(Integer[]::new);
        Object ids = byCapture.values().stream().map(id -> id.orElse(null)).toArray(String[]::new);
        return store.step("SELECT rowpost._note_copy_ids(?, ?::integer[], ?::text[])", store.queue(), captures, ids)
                .get(0)
                .get(0, Boolean.class);
    }
}
