package dev.rowpost.worker;

import dev.rowpost.event.RawEvent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A claim's events whose keys have one hash and the same text, oldest first. An unreadable event fits any chain. */
final class Chain {
    private final List<Item> items = new ArrayList<>(1);
    private @Nullable RawEvent sample;

    Chain(Item first) {
        add(first);
    }

    boolean takes(Item item) {
        RawEvent raw = item.claimed().raw();
        return sample == null || raw == null || raw.hasKeyOf(sample);
    }

    boolean hasKey(List<String> sortedValues) {
        return sample == null || sample.keyValues().equals(sortedValues);
    }

    void add(Item item) {
        items.add(item);
        if (sample == null) {
            sample = item.claimed().raw();
        }
    }

    int size() {
        return items.size();
    }

    Item last() {
        return fromEnd(0);
    }

    Item fromEnd(int back) {
        return items.get(items.size() - 1 - back);
    }

    List<Item> unanswered() {
        return items.stream().filter(item -> !item.isAnswered()).toList();
    }
}
