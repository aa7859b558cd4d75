package dev.rowpost.worker;

import dev.rowpost.queue.Lane;
import dev.rowpost.queue.Limits;
import dev.rowpost.queue.QueueStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds an event that kills every worker that takes it. Each death on a lane makes the next claim on it smaller, until
 * it is one event with nothing else in flight. An event that is taken alone by three claims that die is failed unread.
 */
final class Suspicion {
    private static final int FEW_EVENTS = 2;
    private static final int ALONE = 5;
    private static final int GUILTY = 7;
    private static final int TRIES_TO_CLEAR = 50;
    private static final int MOST_EXCUSES = 12;

    private final Map<Short, Long> excused = new HashMap<>();
    private final Map<Short, Integer> excusesInARow = new HashMap<>();
    private final Map<Short, Integer> toClear = new HashMap<>();

    /** The lanes to deliver now: the first alone if it is suspect, else all that aren't. */
    static List<Lane> choose(List<Lane> lanes) {
        return lanes.get(0).crashes() >= FEW_EVENTS
                ? lanes.subList(0, 1)
                : lanes.stream().filter(lane -> lane.crashes() < FEW_EVENTS).toList();
    }

    static int mostEvents(Lane lane) {
        if (lane.crashes() < FEW_EVENTS) {
            return Integer.MAX_VALUE;
        }
        return lane.crashes() < Limits.DEPTH_BY_DEATHS.size() ? Limits.DEPTH_BY_DEATHS.get(lane.crashes()) : 1;
    }

    static boolean needsWorkerToItself(Lane lane) {
        return lane.crashes() >= ALONE;
    }

    static boolean isGuilty(Lane lane) {
        return lane.crashes() >= GUILTY;
    }

    /**
     * This worker outlived a claim on these lanes, so none of their events kills workers. That holds for a lane only so
     * many times in a row, since an event may also end connections or stall its handler.
     */
    synchronized void excuse(long xid, List<Lane> lanes, boolean sinkWasDown) {
        for (Lane lane : lanes) {
            if (sinkWasDown || excusesInARow.merge(lane.number(), 1, Integer::sum) <= MOST_EXCUSES) {
                excused.put(lane.number(), xid);
                toClear.put(lane.number(), TRIES_TO_CLEAR);
            }
        }
    }

    synchronized void delivered(List<Lane> lanes) {
        lanes.forEach(lane -> excusesInARow.remove(lane.number()));
    }

    synchronized boolean blames(Lane abandoned) {
        return !Long.valueOf(abandoned.lastHolder()).equals(excused.get(abandoned.number()));
    }

    /** Takes back the blame that other workers have put on excused lanes. A lane that is held is tried again. */
    void clear(QueueStore store) {
        Set<Short> lanes;
        synchronized (this) {
            lanes = Set.copyOf(toClear.keySet());
        }
        if (!lanes.isEmpty()) {
            Set<Short> left = store.clearSuspicion(lanes);
            synchronized (this) {
                lanes.forEach(lane -> toClear.computeIfPresent(
                        lane, (same, tries) -> left.contains(lane) && tries > 1 ? tries - 1 : null));
            }
        }
    }
}
