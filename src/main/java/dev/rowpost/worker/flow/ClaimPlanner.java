package dev.rowpost.worker.flow;

import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.Lane;
import dev.rowpost.queue.Marks;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decides how many lanes and events a claim takes.
 *
 * <p>A claim's size follows the sink's speed: it starts small and grows to what the sink takes in about a second. While
 * the worker keeps up, a claim locks every lane that has events. In a backlog it locks only a few, and leaves the others
 * to other threads and workers.
 *
 * <p>A probe takes a sample of keys instead of the oldest events, because those may be the ones at fault. So does the
 * claim after one in which most events failed, so that a flood of bad rows doesn't starve another table.
 */
public final class ClaimPlanner {
    /** An event is in memory once as it was read, and a sink may need as much again. */
    public static final long MAX_EVENT_BYTES =
            Math.min(512L << 20, Runtime.getRuntime().maxMemory() / 3);

    public static final int PROBE_SIZE = 8;

    /** A sample reads through each of its lanes, so this bounds its cost. */
    private static final int MAX_SAMPLE_LANES = 16;

    private static final int FIRST_SIZE = 200;
    private static final int MAX_GROWTH = 4;
    private static final int EVENTS_PER_LANE_IN_BACKLOG = 2500;
    private static final int FRACTION_THAT_IS_BACKLOG = 8;

    private final int maxSize;
    private final long maxBytes;
    private final Duration startWindow;
    private final long targetNanos;
    private int size;

    /** How many events of the last claim's size fit the limit on bytes, with a margin. A claim that finds more has to look again. */
    private long eventsThatFit = Long.MAX_VALUE;

    /** The size of the next claim, if that is to be a sample, or else zero. */
    private int nextSample;

    private Set<Integer> failingCaptures = Set.of();

    private int maxLanes = Short.MAX_VALUE;
    private int nextLane = new Random().nextInt(Short.MAX_VALUE);
    private boolean oneLaneNext;
    private boolean slowSink = true;
    private boolean backlog;

    public ClaimPlanner(int maxSize, long maxBytes, Duration claimTimeout) {
        this.maxSize = maxSize;
        this.maxBytes = maxBytes;
        startWindow = Deadline.startWindow(claimTimeout);
        targetNanos =
                Durations.min(startWindow.dividedBy(2), Duration.ofSeconds(1)).toNanos();
        size = Math.min(FIRST_SIZE, maxSize);
    }

    /**
     * Each claim starts at the lane after the last one's, so that every lane has its turn.
     *
     * @param resumed the lanes that the claim has locked already, which come first
     */
    public synchronized ClaimPlan plan(int laneCount, boolean probe, List<Short> resumed) {
        boolean sample = (probe || nextSample > 0) && resumed.isEmpty();
        int events = Math.min(maxSize, probe ? PROBE_SIZE : sample ? nextSample : (int) Math.min(size, eventsThatFit));
        nextSample = 0;
        backlog &= !probe;
        // Only delivered events raise maxLanes again, so it must not narrow the search for them.
        int lanes = sample
                ? (oneLaneNext ? 1 : MAX_SAMPLE_LANES)
                : Math.min(Math.min(events, maxLanes), backlog ? lanesInBacklog(laneCount) : laneCount);
        oneLaneNext = false;
        List<Short> order = Stream.concat(
                        resumed.stream(),
                        IntStream.range(nextLane, nextLane + laneCount).mapToObj(lane -> (short) (lane % laneCount)))
                .distinct()
                .toList();
        int perLane = sample ? ClaimPlan.LANE_DEPTH : Math.min(events, ClaimPlan.LANE_DEPTH);
        return new ClaimPlan(
                order, lanes, events, perLane, maxBytes, MAX_EVENT_BYTES, sample, probe ? Set.of() : failingCaptures);
    }

    /**
     * Returns whether a claim may go on with the lanes that it has locked. A crash is counted on all of a claim's lanes,
     * so a lane that is claimed singly must be the only one.
     */
    public synchronized boolean accept(List<Lane> lanes) {
        nextLane = lanes.get(lanes.size() - 1).number() + 1;
        if (lanes.size() > 1 && lanes.stream().anyMatch(Lane::isClaimedSingly)) {
            maxLanes = 1;
            oneLaneNext = true;
            return false;
        }
        return true;
    }

    /** Narrows a plan to the lanes that were locked for it. */
    public ClaimPlan fit(ClaimPlan plan, List<Lane> lanes) {
        // A sample of a lane that is claimed singly has one event, but of any key: its head may be one that always
        // fails.
        boolean sample = plan.sample() && !lanes.get(0).hasFatalEvent();
        int events = sample && lanes.get(0).isClaimedSingly() ? 1 : plan.maxEvents();
        int perLane = sample
                ? plan.maxEventsPerLane()
                : lanes.stream().mapToInt(Lane::maxEvents).reduce(plan.maxEventsPerLane(), Math::min);
        if (plan.leavesLanes() && !sample) {
            perLane = Math.min(perLane, Math.max(1, plan.maxEvents() / lanes.size()));
        }
        long eventBytes = lanes.get(0).hasFatalEvent() ? 0 : plan.maxEventBytes();
        return new ClaimPlan(
                plan.laneOrder(),
                plan.maxLanes(),
                events,
                perLane,
                plan.maxBytes(),
                eventBytes,
                sample,
                plan.failingCaptures());
    }

    /** Returns whether a claim has met a backlog that a slow sink would keep from other workers, and should start over. */
    public synchronized boolean shouldShare(ClaimPlan plan, List<Lane> lanes, int events) {
        boolean share = events == plan.maxEvents()
                && !plan.sample()
                && isSlow()
                && lanes.size() > lanesInBacklog(plan.laneOrder().size());
        backlog |= share;
        nextLane = share ? lanes.get(0).number() : nextLane;
        return share;
    }

    /** Learns from a claim that has sent events. */
    public synchronized void recordClaim(
            ClaimPlan plan, List<Lane> lanes, List<ClaimedEvent> events, Marks marks, Duration took) {
        if (!plan.sample() || marks.failures() > 0) {
            failingCaptures = marks.failingCaptures();
        }
        if (plan.sample()) {
            // Samples go on, and grow, for as long as they find healthy keys among the failing ones.
            int wanted = MAX_GROWTH * marks.processed().size();
            boolean othersFail = marks.failures() > 0 || !plan.failingCaptures().isEmpty();
            nextSample = othersFail && wanted >= plan.maxEvents() ? Math.min(wanted, Math.max(size, FIRST_SIZE)) : 0;
            return;
        }
        int marked = marks.size();
        boolean finished = marked == events.size();
        long bytes = events.stream().mapToLong(ClaimedEvent::size).sum();
        boolean full = events.size() >= plan.maxEventsPerLane() || bytes >= plan.maxBytes();
        eventsThatFit = Math.max(FIRST_SIZE, maxBytes * 9 / 10 * events.size() / Math.max(1, bytes));
        if (lanes.stream().allMatch(lane -> lane.crashes() == 0) && (finished || took.compareTo(startWindow) >= 0)) {
            resize(marked, finished, full, took);
        }
        // The end of one lane's backlog is not the end of the others'.
        boolean othersWait = plan.leavesLanes()
                && lanes.size() == plan.maxLanes()
                && isSlow()
                && marked >= plan.maxEvents() / FRACTION_THAT_IS_BACKLOG;
        backlog = marked > 0 && (full || !finished || othersWait);
        if (backlog && marks.failures() > marks.processed().size()) {
            nextSample = Math.max(nextSample, PROBE_SIZE);
        }
    }

    public synchronized void recordNothingToDo() {
        backlog = false;
    }

    /** The next claim has one lane. After an overdue one, which may have been too large, it is also small. */
    public synchronized void recordLostClaim(boolean overdue) {
        maxLanes = 1;
        size = overdue ? Math.min(size, FIRST_SIZE) : size;
    }

    public synchronized int claimSize() {
        return size;
    }

    public synchronized boolean isInBacklog() {
        return backlog;
    }

    /** A claim that the sink finished doesn't shrink the next: its requests may be slow however few they are. */
    private void resize(int marked, boolean finished, boolean full, Duration took) {
        maxLanes = Math.min(Short.MAX_VALUE, maxLanes + 1);
        slowSink = took.toNanos() * size > marked * targetNanos / 2;
        if (!finished) {
            size = Math.max(1, Math.min(size, 2 * marked));
        } else if (full) {
            long fitsTarget = marked * targetNanos / Math.max(1, took.toNanos());
            long atLeast = size + 1L + (size < FIRST_SIZE ? size : 0);
            size = (int) Math.min(maxSize, Math.max(atLeast, Math.min(fitsTarget, (long) size * MAX_GROWTH)));
        }
    }

    private int lanesInBacklog(int laneCount) {
        return Math.max(
                Math.max(1, Math.min(size / EVENTS_PER_LANE_IN_BACKLOG, laneCount / 4)), size / ClaimPlan.LANE_DEPTH);
    }

    /** Whether a full claim would keep other workers waiting, and costs little to read again. */
    private boolean isSlow() {
        return slowSink && size <= EVENTS_PER_LANE_IN_BACKLOG;
    }
}
