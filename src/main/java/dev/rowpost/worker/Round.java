package dev.rowpost.worker;

import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimLostException;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.Lane;
import dev.rowpost.queue.Limits;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.ParkedKey;
import dev.rowpost.queue.Surroundings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One claim, from locking its lanes to its commit. */
final class Round {
    private static final Logger LOG = LoggerFactory.getLogger(Round.class);
    private static final Duration LONGEST_COURTESY = Duration.ofSeconds(1);
    private static final int SHARE_OF_A_BACKLOG = 8;

    /**
     * What a round came to.
     *
     * @param marked how many events left the pending table
     * @param more whether another round should follow at once
     * @param backlog whether it found more than it could take
     */
    record Result(int marked, boolean more, boolean backlog) {
        static final Result NOTHING = new Result(0, false, false);
        static final Result AGAIN = new Result(0, true, false);
        static final Result AGAIN_WITH_FEW_LANES = new Result(0, true, true);
    }

    /** How many lanes a round takes. */
    enum Reach {
        /** It leaves most to others. */
        FEW,
        /** All that have events, unless it then finds a backlog that others should share. */
        ALL_OR_SHARE,
        ALL
    }

    private final Pipeline pipeline;
    private final Route route;
    private final Link link;
    private final int mostRows;
    private final Reach reach;
    private final Runnable whenClaimed;
    private Runnable afterCommit = () -> {};
    private int firstLane;
    private boolean wantsFloor;
    private boolean metOutage;

    /** {@code whenClaimed} runs once it has events to deliver. */
    Round(Pipeline pipeline, Link link, int mostRows, Reach reach, Runnable whenClaimed) {
        this.pipeline = pipeline;
        this.route = pipeline.route();
        this.link = link;
        this.mostRows = mostRows;
        this.reach = reach;
        this.whenClaimed = whenClaimed;
        firstLane = pipeline.nextLane().get();
    }

    Result run() {
        Result result = runHolding(pipeline.floor().readLock(), false);
        if (wantsFloor) {
            result = runHolding(pipeline.floor().writeLock(), true);
        }
        afterCommit.run();
        return result;
    }

    private Result runHolding(Lock floor, boolean alone) {
        boolean held = take(floor, alone ? route.claimTimeout() : LONGEST_COURTESY);
        try (Claim claim = link.store().claim(route.claimTimeout())) {
            Deadline deadline = new Deadline(route.claimTimeout(), pipeline.stopping());
            try {
                Result result = lockLanes(claim, deadline, alone);
                claim.commit();
                return result;
            } catch (DataAccessException | ClaimLostException e) {
                if (deadline.hasPassed()) {
                    pipeline.sizer().overran();
                }
                pipeline.suspicion().excuse(claim.xid(), claim.lanes(), metOutage);
                throw e;
            }
        } finally {
            if (held) {
                floor.unlock();
            }
        }
    }

    /** Gives up after a while, so that an event which hangs its handler doesn't stop the worker's other queues. */
    private static boolean take(Lock floor, Duration patience) {
        try {
            return floor.tryLock(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            return false;
        }
    }

    private Result lockLanes(Claim claim, Deadline deadline, boolean alone) {
        int laneCount = link.store().laneCount();
        int wanted = reach == Reach.FEW ? pipeline.sizer().lanesInBacklog(laneCount) : laneCount;
        int most = Math.min(Math.min(mostRows, wanted), pipeline.sizer().mostLanes());
        List<Lane> locked = claim.lockLanes(firstLane % laneCount, most);
        if (locked.isEmpty()) {
            return Result.NOTHING;
        }
        List<Lane> abandoned = locked.stream().filter(Lane::abandoned).toList();
        if (!abandoned.isEmpty()) {
            List<Lane> blamed =
                    abandoned.stream().filter(pipeline.suspicion()::blames).toList();
            claim.noteAbandoned(abandoned, blamed, route.isCopy());
            return Result.AGAIN;
        }
        List<Lane> lanes = Suspicion.choose(locked);
        if (lanes.size() < locked.size()) {
            // A death is blamed on every lane that the claim holds, so it must hold none that it doesn't deliver.
            pipeline.sizer().takeOneLane();
            return Result.AGAIN;
        }
        if (Suspicion.needsWorkerToItself(lanes.get(0)) && !alone) {
            wantsFloor = true;
            firstLane = lanes.get(0).number();
            return Result.AGAIN;
        }
        pipeline.nextLane().set(lanes.get(lanes.size() - 1).number() + 1);
        Result result = read(claim, deadline, lanes);
        boolean leftLanes = locked.size() == most && most < laneCount;
        if (!leftLanes || result.marked() == 0) {
            return result;
        }
        // The end of one lane's backlog is not the end of the others'.
        boolean deep = pipeline.sizer().isSlow() && result.marked() >= mostRows / SHARE_OF_A_BACKLOG;
        return new Result(result.marked(), true, result.backlog() || deep);
    }

    private Result read(Claim claim, Deadline deadline, List<Lane> lanes) {
        boolean guilty = Suspicion.isGuilty(lanes.get(0));
        int rows = Math.min(mostRows, Suspicion.mostEvents(lanes.get(0)));
        int perLane = Math.min(Limits.DEPTH, reach == Reach.FEW ? Math.max(1, rows / lanes.size()) : rows);
        Limits limits = new Limits(rows, perLane, route.settings().batchBytes(), guilty ? 0 : Items.MAX_EVENT_BYTES);
        List<ClaimedEvent> events = claim.read(lanes, limits);
        if (reach == Reach.ALL_OR_SHARE
                && events.size() == rows
                && lanes.size() > 1
                && pipeline.sizer().isSlow()) {
            return Result.AGAIN_WITH_FEW_LANES;
        }
        // Read after the events, so that it shows all DDL that came before any of them.
        Surroundings around = claim.surroundings(events);
        Catalog catalog = link.checked();
        if (around.paused() || events.isEmpty()) {
            return Result.NOTHING;
        }
        if (!around.whole()) {
            return Result.AGAIN;
        }
        if (catalog == null || !around.fit(catalog)) {
            afterCommit = link.store()::refresh;
            return Result.AGAIN;
        }
        List<Item> items = link.items().of(events, catalog, guilty);
        pipeline.throttle().spend(items.size());
        whenClaimed.run();

        Marks marks = deliver(claim, deadline, items, around);
        boolean finished = marks.size() == items.size();
        boolean full = events.size() >= perLane
                || events.stream().mapToLong(ClaimedEvent::size).sum() >= limits.bytes();
        if (rows == mostRows && pipeline.breaker().isClosed() && (finished || deadline.shouldWrapUp())) {
            pipeline.sizer().learn(marks.size(), finished, full, deadline.elapsed());
        }
        boolean backlog = marks.size() > 0 && (full || !finished);
        return new Result(marks.size(), backlog, backlog);
    }

    private Marks deliver(Claim claim, Deadline deadline, List<Item> items, Surroundings around) {
        Map<Long, List<ParkedKey>> parked = around.anyParked()
                ? claim.parked(items.stream().map(Item::claimed).toList(), route.isCopy())
                : Map.of();
        Sender sender = new Sender(route.sink(), claim, deadline);
        Marks marks = new Marks();
        if (route.isCopy()) {
            CopyDelivery.run(items, parked, sender, marks);
        } else {
            StreamDelivery.run(items, parked, route.sink().kind() == Sink.Kind.LOG, sender, marks);
        }
        metOutage = sender.outage() != null;
        Verdicts verdicts = new Verdicts(items, route.settings().retry(), pipeline.waiters(), marks);
        Runnable note = judgeSink(sender.outage(), verdicts, around.outage());
        claim.mark(marks, around.historySlot());
        afterCommit = () -> {
            if (marks.size() > 0) {
                pipeline.suspicion().delivered(claim.lanes());
                report(items, marks, deadline.elapsed());
            }
            note.run();
        };
        return marks;
    }

    /** Moves the breaker at once, and returns what is left to tell the database after the commit. */
    private Runnable judgeSink(@Nullable SinkUnavailableException outage, Verdicts verdicts, boolean noted) {
        Breaker breaker = pipeline.breaker();
        String cause;
        if (outage != null) {
            cause = breaker.open(String.valueOf(outage.getMessage()), outage.retryAfter());
        } else if (verdicts.sinkWorks()) {
            breaker.succeeded();
            return noted && breaker.isClosed() ? () -> link.store().noteOutage(null) : () -> {};
        } else if (verdicts.anyFailure() && breaker.failed(verdicts.firstFailures())) {
            cause = breaker.open("events of many keys fail in a row; see last_error in rowpost.events", Duration.ZERO);
        } else {
            return () -> {};
        }
        return () -> link.store().noteOutage(cause);
    }

    private void report(List<Item> items, Marks marks, Duration took) {
        int failed = marks.count(Marks.Status.FAILED);
        if (failed > 0) {
            LOG.warn(
                    "Queue {}: {} failed; rowpost.events has the cause",
                    route.queue(),
                    failed == 1 ? "1 event" : failed + " events");
        }
        Duration latency = items.stream()
                .filter(item -> item.isDelivered() && item.isSendable())
                .findFirst()
                .map(item -> Duration.between(item.event().capturedAt(), Instant.now()))
                .orElse(Duration.ZERO);
        pipeline.listener()
                .batch(
                        route.queue(),
                        new BatchReport(
                                marks.processedCount(),
                                marks.count(Marks.Status.RETRYING),
                                failed,
                                marks.count(Marks.Status.HELD),
                                took,
                                latency));
    }
}
