package dev.rowpost.worker.flow;

import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.Lane;
import dev.rowpost.queue.Mark;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.State;
import dev.rowpost.worker.flow.SinkTraits.Backlog;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decides how many lanes and events a claim takes.
 *
 * <p>A claim's size follows the sink's speed: it starts small and grows to what the sink takes in about a second. While
 * the worker keeps up, a claim locks every lane that has events. In a backlog it locks only a few, and leaves the others
 * to other threads and workers. Late answers then get short claims of their own, in turn with the others. Otherwise the lanes
 * that have slow requests would come first again and again.
 *
 * <p>A probe takes a sample of keys instead of the oldest events, because those may be the ones at fault. So does the
 * claim after one in which most events failed, so that a flood of bad rows doesn't starve another table.
 */
public final class ClaimPlanner {
    private static final int PROBE_SIZE = 8;

    /** A sample reads through each of its lanes, so this bounds its cost. */
    private static final int MAX_SAMPLE_LANES = 16;

    private static final int FIRST_SIZE = 200;
    private static final int SAMPLE_GROWTH = 4;
    private static final int EVENTS_PER_LANE_IN_BACKLOG = 2500;
    private static final int FRACTION_THAT_IS_BACKLOG = 8;
    private static final int SEVERAL_LANES = 4;

    private final int maxSize;
    private final long maxBytes;
    private final Backlog sharing;
    private final Duration startWindow;
    private final BatchSize size;

    /** The size of the next claim, if that is to be a sample, or else zero. */
    private int nextSample;

    private Set<Integer> failingCaptures = Set.of();
    private int maxLanes = Short.MAX_VALUE;
    private int nextLane = new Random().nextInt(Short.MAX_VALUE);
    private boolean oneLaneNext;
    private boolean slowSink = true;
    private boolean backlog;
    private boolean lastTookAnswers;

    public ClaimPlanner(int maxSize, long maxBytes, Duration claimTimeout, SinkTraits sink) {
        sharing = sink.backlog();
        this.maxSize = maxSize;
        this.maxBytes = maxBytes;
        startWindow = Deadline.startWindow(claimTimeout);
        size = new BatchSize(
                1,
                sharing == Backlog.LARGE_BATCHES ? maxSize : FIRST_SIZE,
                maxSize,
                Durations.min(startWindow.dividedBy(2), Duration.ofSeconds(1)));
    }

    /** Whether the next claim is to look for late answers. */
    public synchronized boolean takesAnswers() {
        return !lastTookAnswers;
    }

    /**
     * Each claim starts at the lane after the last one's, so that every lane has its turn.
     *
     * @param resumed the lanes that the claim has locked already, which come first
     */
    public synchronized ClaimPlan plan(int laneCount, boolean probe, List<Short> resumed) {
        lastTookAnswers = backlog && !probe && !resumed.isEmpty();
        if (lastTookAnswers) {
            int lanes = Math.min(resumed.size(), maxLanes);
            return new ClaimPlan(
                    ClaimPlan.Kind.ANSWERED, resumed, lanes, maxSize, ClaimPlan.LANE_DEPTH, 0, maxBytes, Set.of());
        }
        boolean sample = (probe || nextSample > 0) && resumed.isEmpty();
        int events = Math.min(maxSize, probe ? PROBE_SIZE : sample ? nextSample : size.get());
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
        ClaimPlan.Kind kind = sample ? ClaimPlan.Kind.SAMPLE : ClaimPlan.Kind.OLDEST;
        return new ClaimPlan(
                kind, order, lanes, events, perLane, perLane, maxBytes, probe ? Set.of() : failingCaptures);
    }

    /**
     * Narrows a plan to the lanes that were locked for it. Returns none if the claim must start over: a crash is counted
     * on all of a claim's lanes, so a lane that is claimed singly must be the only one.
     */
    public synchronized Optional<ClaimPlan> fit(ClaimPlan plan, List<Lane> lanes) {
        if (plan.kind() != ClaimPlan.Kind.ANSWERED) {
            nextLane = lanes.get(lanes.size() - 1).number() + 1;
        }
        boolean singly = lanes.stream().anyMatch(Lane::isClaimedSingly);
        if (singly && lanes.size() > 1) {
            maxLanes = 1;
            oneLaneNext = true;
            return Optional.empty();
        }
        ClaimPlan.Kind kind = lanes.get(0).hasFatalEvent() ? ClaimPlan.Kind.FATAL : plan.kind();
        int perLane = plan.maxEventsPerLane();
        // A sample of a lane that is claimed singly has one event, but of any key: its head may be one that always
        // fails.
        if (kind != ClaimPlan.Kind.SAMPLE) {
            perLane = lanes.stream().mapToInt(Lane::maxEvents).reduce(perLane, Math::min);
            perLane = plan.leavesLanes() ? Math.min(perLane, Math.max(1, plan.maxEvents() / lanes.size())) : perLane;
        }
        // Half of a lane's share, rounded up or down by chance, so that claims of one event take both kinds too.
        int share = kind == ClaimPlan.Kind.SAMPLE
                ? perLane
                : Math.min(perLane, Math.max(1, plan.maxEvents() / lanes.size()));
        int dueFirst = singly ? perLane : (share + ThreadLocalRandom.current().nextInt(2)) / 2;
        return Optional.of(new ClaimPlan(
                kind,
                plan.laneOrder(),
                plan.maxLanes(),
                singly ? 1 : plan.maxEvents(),
                perLane,
                dueFirst,
                plan.maxBytes(),
                plan.failingCaptures()));
    }

    /** Returns whether a claim has met a backlog that a slow sink would keep from other workers, and should start over. */
    public synchronized boolean shouldShare(ClaimPlan plan, List<Lane> lanes, int events) {
        boolean share = events == plan.maxEvents()
                && plan.kind() == ClaimPlan.Kind.OLDEST
                && isSlow()
                && lanes.size() > lanesInBacklog(plan.laneOrder().size());
        backlog |= share;
        nextLane = share ? lanes.get(0).number() : nextLane;
        return share;
    }

    /** Learns from a claim that has sent events, and has met no outage. */
    public synchronized void recordClaim(
            ClaimPlan plan, List<Lane> lanes, int events, long bytes, Marks marks, Duration took) {
        if (plan.kind() == ClaimPlan.Kind.ANSWERED) {
            return;
        }
        List<Mark.Parked> failed =
                marks.parked().stream().filter(mark -> mark.failure() != null).toList();
        long failures = failed.stream()
                .filter(mark -> mark.state() != State.MISSING_ROW)
                .count();
        int processed = marks.processed().size();
        if (plan.kind() != ClaimPlan.Kind.SAMPLE || failures > 0) {
            failingCaptures = new HashSet<>();
            failed.stream()
                    .map(mark -> mark.event().captureId())
                    .filter(Objects::nonNull)
                    .forEach(failingCaptures::add);
            if (!failingCaptures.isEmpty()) {
                marks.processed().forEach(event -> failingCaptures.remove(event.captureId()));
            }
        }
        if (plan.kind() == ClaimPlan.Kind.SAMPLE) {
            // Samples go on, and grow, for as long as they find healthy keys among the failing ones.
            int wanted = SAMPLE_GROWTH * processed;
            boolean othersFail = failures > 0 || !plan.failingCaptures().isEmpty();
            nextSample =
                    othersFail && wanted >= plan.maxEvents() ? Math.min(wanted, Math.max(size.get(), FIRST_SIZE)) : 0;
            return;
        }
        int marked = marks.size();
        boolean finished = marked == events;
        boolean full = events >= plan.maxEventsPerLane() || bytes >= plan.maxBytes();
        if (lanes.stream().allMatch(lane -> lane.crashes() == 0) && (finished || took.compareTo(startWindow) >= 0)) {
            resize(marked, finished, full, took);
        }
        // A claim that finds more bytes than it may take has to look again.
        long fit = maxBytes * 9 / 10 * events / Math.max(1, bytes);
        size.shrinkTo(bytes >= maxBytes ? fit : Math.max(FIRST_SIZE, fit));
        // The end of one lane's backlog is not the end of the others'.
        boolean othersWait = sharing != Backlog.SEVERAL_LANES
                && plan.leavesLanes()
                && lanes.size() == plan.maxLanes()
                && isSlow()
                && marked >= plan.maxEvents() / FRACTION_THAT_IS_BACKLOG;
        backlog = marked > 0 && (full || !finished || othersWait);
        if (backlog && failures > processed) {
            nextSample = Math.max(nextSample, PROBE_SIZE);
        }
    }

    /** For a sink that keeps transactions. A claim has two batches in memory, so each has half the size. */
    public ClaimPlan batchOfCut() {
        return ClaimPlan.batchOfCut((size.get() + 1) / 2, (maxBytes + 1) / 2);
    }

    public void recordBatchOfCut(int events, Duration took) {
        size.record(2L * events, took.multipliedBy(2));
    }

    public synchronized void recordNothingToDo() {
        backlog = false;
    }

    /** The next claim has one lane. After an overdue one, which may have been too large, it is also small. */
    public synchronized void recordLostClaim(boolean overdue) {
        maxLanes = 1;
        size.shrinkTo(overdue ? FIRST_SIZE : maxSize);
    }

    public int claimSize() {
        return size.get();
    }

    public synchronized boolean isInBacklog() {
        return backlog;
    }

    /** A claim that the sink finished doesn't shrink the next: its requests may be slow however few they are. */
    private void resize(int marked, boolean finished, boolean full, Duration took) {
        int now = size.get();
        maxLanes = Math.min(Short.MAX_VALUE, maxLanes + 1);
        slowSink = size.fitting(marked, took) < 2L * now;
        if (!finished) {
            size.shrinkTo(2L * marked);
        } else if (full) {
            size.growTo(Math.max(size.fitting(marked, took), now + 1L + (now < FIRST_SIZE ? now : 0)));
        }
    }

    private int lanesInBacklog(int laneCount) {
        int events = size.get();
        int wanted = sharing == Backlog.SEVERAL_LANES ? SEVERAL_LANES : events / EVENTS_PER_LANE_IN_BACKLOG;
        return Math.max(Math.max(1, Math.min(wanted, laneCount / 4)), events / ClaimPlan.LANE_DEPTH);
    }

    /** Whether a full claim would keep other workers waiting, and costs little to read again. */
    private boolean isSlow() {
        return sharing != Backlog.LARGE_BATCHES && slowSink && size.get() <= EVENTS_PER_LANE_IN_BACKLOG;
    }
}
