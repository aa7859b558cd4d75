package dev.rowpost.worker.flow;

import dev.rowpost.queue.Claim;
import dev.rowpost.queue.Lane;
import dev.rowpost.queue.QueueStore;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The claims that this worker lost and outlived, as when a connection breaks. In the database they look like crashes, but
 * no event killed the worker, so they must not raise a lane's crash count.
 */
public final class LostClaims {
    private static final int MAX_RESET_TRIES = 50;

    /** Past this many, the losses count as crashes: an event may also end connections or stall its handler. */
    private static final int MAX_LOSSES_IN_A_ROW = 12;

    private final Map<Short, Long> lastLostClaim = new ConcurrentHashMap<>();
    private final Map<Short, Integer> lossesInARow = new ConcurrentHashMap<>();
    private final Map<Short, Integer> resetTriesLeft = new ConcurrentHashMap<>();

    /** A loss during an outage of the sink is never an event's fault. */
    public void add(Claim claim, boolean outage) {
        for (Lane lane : claim.lanes()) {
            if (outage || lossesInARow.merge(lane.number(), 1, Integer::sum) <= MAX_LOSSES_IN_A_ROW) {
                lastLostClaim.put(lane.number(), claim.transactionId());
                resetTriesLeft.put(lane.number(), MAX_RESET_TRIES);
            }
        }
    }

    public void recordSuccess(List<Lane> lanes) {
        lanes.forEach(lane -> lossesInARow.remove(lane.number()));
    }

    /** Leaves out the lanes whose last claim was one of these. */
    public List<Lane> withoutOwn(List<Lane> abandoned) {
        return abandoned.stream()
                .filter(lane -> !Objects.equals(lastLostClaim.get(lane.number()), lane.lastClaim()))
                .toList();
    }

    /** Undoes the crashes that other workers have counted for these claims. A locked lane is tried again next time. */
    public void resetCrashCounts(QueueStore store) {
        Set<Short> lanes = Set.copyOf(resetTriesLeft.keySet());
        if (!lanes.isEmpty()) {
            Set<Short> left = store.resetCrashCounts(lanes);
            lanes.forEach(lane -> resetTriesLeft.computeIfPresent(
                    lane, (same, tries) -> left.contains(lane) && tries > 1 ? tries - 1 : null));
        }
    }
}
