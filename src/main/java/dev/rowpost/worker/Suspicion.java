package dev.rowpost.worker;

import dev.rowpost.queue.Lane;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Finds an event that kills every worker that takes it. Each death on a lane makes the next claim on it smaller, until
 * it is one event with nothing else in flight. An event that is taken alone by three claims that die is failed unread.
 */
final class Suspicion {
    private static final int FEW_EVENTS = 2;
    private static final int ONE_EVENT = 3;
    private static final int ALONE = 4;
    private static final int GUILTY = 6;
    private static final int FEW = 100;
    private static final int MOST_EXCUSES = 20;

    private final ConcurrentLinkedDeque<Long> excused = new ConcurrentLinkedDeque<>();
    private final AtomicInteger excusesInARow = new AtomicInteger();

    /** The lanes to deliver now: the first alone if it is suspect, else all that aren't. */
    static List<Lane> choose(List<Lane> lanes) {
        return lanes.get(0).crashes() >= FEW_EVENTS
                ? lanes.subList(0, 1)
                : lanes.stream().filter(lane -> lane.crashes() < FEW_EVENTS).toList();
    }

    static int mostEvents(Lane lane) {
        return lane.crashes() >= ONE_EVENT ? 1 : lane.crashes() == FEW_EVENTS ? FEW : Integer.MAX_VALUE;
    }

    static boolean needsWorkerToItself(Lane lane) {
        return lane.crashes() >= ALONE;
    }

    static boolean isGuilty(Lane lane) {
        return lane.crashes() >= GUILTY;
    }

    /** This worker outlived a claim that the database ended, so no event is to blame, unless it keeps happening. */
    void excuse(long xid, boolean sinkWasDown) {
        if (xid != 0 && (sinkWasDown || excusesInARow.incrementAndGet() <= MOST_EXCUSES)) {
            excused.addFirst(xid);
            if (excused.size() > MOST_EXCUSES) {
                excused.pollLast();
            }
        }
    }

    void delivered() {
        excusesInARow.set(0);
    }

    boolean blames(Lane abandoned) {
        return !excused.contains(abandoned.lastHolder());
    }
}
