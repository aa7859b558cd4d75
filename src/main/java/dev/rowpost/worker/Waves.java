package dev.rowpost.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

final class Waves {
    private Waves() {}

    /** Splits events so that a wave has at most one of each key, and the next wave that key's next. */
    static List<List<Item>> of(List<Item> items) {
        List<List<Item>> waves = new ArrayList<>();
        Map<Long, Integer> counts = new HashMap<>(items.size() * 2);
        for (Item item : items) {
            int wave = counts.merge(item.hash(), 1, Integer::sum) - 1;
            if (wave == waves.size()) {
                waves.add(new ArrayList<>());
            }
            waves.get(wave).add(item);
        }
        return waves;
    }
}
