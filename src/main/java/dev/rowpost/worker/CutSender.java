package dev.rowpost.worker;

import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.EventCursor;
import dev.rowpost.queue.FoundEvents;
import dev.rowpost.queue.Mark;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.queue.State;
import dev.rowpost.worker.flow.CutPlanner;
import dev.rowpost.worker.flow.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Sends the batches of one claim of whole transactions, until each event has a mark. While the sink writes a batch, the
 * {@link CutReader} marks the one before and reads the next, so at most two are in memory.
 */
final class CutSender {
    /** Sends events to the sink's transaction once, and decides their marks. */
    @FunctionalInterface
    interface Call {
        Marks send(List<ClaimedEvent> events, ParkedKeys parked, ClaimPlan plan, boolean rowWaitIsFree);
    }

    /** Where a batch's events come from. */
    private enum Origin {
        CUT,
        DUE,
        WAITING
    }

    /** Rows that need each other must be in one batch, so a batch of waiting events is as large as it can be. */
    private static final int MAX_WAITING_EVENTS = 40_000;

    /** A pass over the waiting events is worth another if it gets one of this many through. */
    private static final int WAITING_PER_USEFUL_PASS = 10;

    private static final int MAX_CALLS_WITHOUT_ANSWER = 10;

    /** A batch may take its usual time, half a second, for each five of its tables, up to about a third of claim_timeout. */
    private static final int TABLES_IN_USUAL_TIME = 5;

    private static final Duration CLAIM_TIMEOUT_FOR_USUAL_TIME = Duration.ofMillis(1500);

    private final Assignment assignment;
    private final FlowControl flow;
    private final CutPlanner cuts;
    private final WorkerResources shared;
    private final CutReader reader;
    private final Call call;
    private final Instant began;
    private BatchReport report = BatchReport.of(new Marks(), Duration.ZERO);
    private int calls;
    private long marked;
    private boolean hasFixedCost;
    private long mostTables;

    /** The ids of the events that the cut, or the last pass after it, has left waiting for another row. */
    private LongSummaryStatistics waiting = new LongSummaryStatistics();

    CutSender(
            Assignment assignment,
            FlowControl flow,
            CutPlanner cuts,
            WorkerResources shared,
            CutReader reader,
            Call call) {
        this.assignment = assignment;
        this.flow = flow;
        this.cuts = cuts;
        this.shared = shared;
        this.reader = reader;
        this.call = call;
        began = flow.clock().instant();
    }

    void sendDue() {
        sendBatches(reader.open(cursors -> cursors.due(flow.planner().claimSize())), Origin.DUE);
    }

    void sendCut(FoundEvents all) {
        sendBatch(reader.read(all, plan(Origin.CUT)), Origin.CUT, null);
    }

    void sendCut(EventCursor cut) {
        sendBatches(cut, Origin.CUT);
    }

    /** A row may need one of a later batch, so this sends the waiting ones again. Returns the first event that still waits. */
    OptionalLong retryOwnWaiting() {
        if (waiting.getCount() > 0 && calls > 1) {
            retryWaiting(true);
        }
        return waiting.getCount() == 0 ? OptionalLong.empty() : OptionalLong.of(waiting.getMin());
    }

    /** Goes through the events that wait for another row, in turn forwards and backwards, while that helps. Returns whether any got through. */
    boolean retryWaiting(boolean onlyOwn) {
        boolean anyGotThrough = false;
        for (int pass = 0, useless = 0; ; pass++) {
            long markedBefore = marked;
            int callsBefore = calls;
            boolean backwards = pass % 2 == 1;
            waiting = new LongSummaryStatistics();
            sendBatches(reader.open(cursors -> cursors.waitingForRows(onlyOwn, backwards)), Origin.WAITING);
            long sent = marked - markedBefore;
            long through = sent - waiting.getCount();
            anyGotThrough |= through > 0;
            useless = through * WAITING_PER_USEFUL_PASS < sent ? useless + 1 : 0;
            if (through == sent || useless == 2 || (useless == 1 && calls - callsBefore == 1)) {
                return anyGotThrough;
            }
        }
    }

    private void sendBatches(EventCursor cursor, Origin origin) {
        List<ClaimedEvent> events = List.of();
        while (!events.isEmpty() || cursor.hasNext()) {
            if (events.isEmpty()) {
                events = reader.readNext(cursor, plan(origin), origin == Origin.CUT);
            } else {
                long bytes = events.stream().mapToLong(ClaimedEvent::size).sum();
                boolean readAhead =
                        origin == Origin.CUT && bytes <= plan(origin).maxBytes();
                events = sendBatch(events, origin, readAhead ? cursor : null);
            }
        }
    }

    /** Returns the cursor's next batch, if that was read meanwhile. */
    private List<ClaimedEvent> sendBatch(List<ClaimedEvent> events, Origin origin, @Nullable EventCursor ahead) {
        pauseBetweenCalls();
        if (origin != Origin.WAITING) {
            flow.throttle().spend(events.size());
        }
        ParkedKeys parked = reader.readParkedKeys(events);
        CompletableFuture<List<ClaimedEvent>> next =
                ahead == null ? CompletableFuture.completedFuture(List.of()) : reader.readAhead(ahead, plan(origin));
        Marks marks;
        try {
            marks = send(events, parked, origin);
        } finally {
            next.exceptionally(error -> List.of()).join();
        }
        List<ClaimedEvent> following = resultOf(next);
        List<ClaimedEvent> left = record(marks, events, origin);
        for (int unanswered = 0; !left.isEmpty(); ) {
            pauseBetweenCalls();
            reader.markAndRenew(assignment.claimTimeout());
            marks = send(left, reader.readParkedKeys(left), origin);
            if (marks.size() == 0 && ++unanswered == MAX_CALLS_WITHOUT_ANSWER) {
                throw new SinkUnavailableException("it gives no answer within claim_timeout");
            }
            left = record(marks, left, origin);
        }
        return following;
    }

    /** Waits for the rate limit, and gives the claim up if the worker stops or the queue is removed. */
    private void pauseBetweenCalls() {
        if (calls > 0 && shared.abort().sleep(flow.throttle().waitLeft())) {
            throw new GivenUpException(Claims.Result.NOTHING);
        }
    }

    private Marks send(List<ClaimedEvent> events, ParkedKeys parked, Origin origin) {
        Instant start = flow.clock().instant();
        Marks marks = call.send(
                events,
                parked,
                plan(origin),
                origin == Origin.WAITING || flow.rowWaits().isWaitFree());
        if (origin != Origin.WAITING) {
            hasFixedCost |= events.stream().anyMatch(ClaimedEvent::isCountedDelete);
            mostTables = Math.max(
                    mostTables,
                    events.stream().map(ClaimedEvent::captureId).distinct().count());
            Duration took = discountedForTables(Durations.since(start, flow.clock()));
            flow.planner().recordBatchOfCut(marks.size(), hasFixedCost ? Duration.ZERO : took);
        }
        return marks;
    }

    /** Returns the events that have no mark. */
    private List<ClaimedEvent> record(Marks marks, List<ClaimedEvent> events, Origin origin) {
        reader.markLater(marks, origin == Origin.CUT);
        for (Mark.Parked mark : marks.parked()) {
            if (origin != Origin.DUE && mark.state() == State.MISSING_ROW) {
                waiting.accept(mark.event().id());
            }
        }
        calls++;
        marked += marks.size();
        report = report.plus(BatchReport.of(marks, elapsed()));
        flow.rowWaits().record(marks);
        return marks.unmarked(events);
    }

    private ClaimPlan plan(Origin origin) {
        int mostWaiting = Math.min(MAX_WAITING_EVENTS, assignment.sink().maxBatchSize());
        return origin == Origin.WAITING
                ? ClaimPlan.batchOfCut(mostWaiting, shared.memory().bytesPerClaim())
                : cuts.limit(flow.planner().batchOfCut());
    }

    /**
     * The time by which to size batches and cuts. Each table in a batch costs a few round trips. On a slow network, a
     * smaller batch would have fewer events for each of those, and so be slower still.
     */
    Duration discountedForTables(Duration took) {
        long most = assignment.claimTimeout().dividedBy(CLAIM_TIMEOUT_FOR_USUAL_TIME);
        return took.dividedBy(Math.max(1, Math.min(mostTables / TABLES_IN_USUAL_TIME, most)));
    }

    /** Whether fewer events may not shorten a batch. To delete even one row with no key, a sink may read the whole copy. */
    boolean hasFixedCost() {
        return hasFixedCost;
    }

    int calls() {
        return calls;
    }

    long marked() {
        return marked;
    }

    Duration elapsed() {
        return Durations.since(began, flow.clock());
    }

    BatchReport report() {
        return report.plus(BatchReport.of(new Marks(), elapsed()));
    }

    private static <T> T resultOf(CompletableFuture<T> done) {
        try {
            return done.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
