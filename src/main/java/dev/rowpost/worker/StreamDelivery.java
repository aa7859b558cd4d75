package dev.rowpost.worker;

import dev.rowpost.queue.Marks;
import dev.rowpost.queue.ParkedKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Delivery to a sink that gets every event. An event behind a parked one of its key is held. */
final class StreamDelivery {
    private StreamDelivery() {}

    /** Marks the events that the sink didn't answer for. With {@code whole}, a call may have many events of a key. */
    static void run(List<Item> items, Map<Long, List<ParkedKey>> parked, boolean whole, Sender sender, Marks marks) {
        List<Item> free = new ArrayList<>(items.size());
        Set<Long> unsendable = new HashSet<>();
        for (Item item : items) {
            if (!item.isSendable()) {
                unsendable.add(item.hash());
            } else if (!isBehindParked(item, parked) && !has(unsendable, item)) {
                free.add(item);
            }
        }
        (whole ? List.of(free) : Waves.of(free)).forEach(sender::send);

        Set<Long> stopped = new HashSet<>();
        for (Item item : items) {
            List<ParkedKey> earlier = parked.isEmpty() ? null : parked.get(item.hash());
            if (item.isDelivered()) {
                if (earlier != null) {
                    marks.release(item.claimed());
                }
            } else if (item.isAnswered()) {
                stopped.add(item.hash());
            } else if (isBehindParked(item, parked) || has(stopped, item)) {
                marks.held(item.claimed());
                // A copy sink left these behind, before the queue was given this sink.
                if (earlier != null && earlier.get(0).covered()) {
                    marks.uncoverBefore(item.claimed());
                    marks.release(item.claimed());
                }
            }
        }
    }

    private static boolean isBehindParked(Item item, Map<Long, List<ParkedKey>> parked) {
        List<ParkedKey> earlier = parked.isEmpty() ? null : parked.get(item.hash());
        return earlier != null && earlier.get(0).firstId() < item.id();
    }

    private static boolean has(Set<Long> hashes, Item item) {
        return !hashes.isEmpty() && hashes.contains(item.hash());
    }
}
