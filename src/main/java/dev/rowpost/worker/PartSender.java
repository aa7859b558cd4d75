package dev.rowpost.worker;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkTransaction;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.CutClaim;
import dev.rowpost.queue.EventCursor;
import dev.rowpost.queue.FoundEvents;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.queue.State;
import dev.rowpost.worker.delivery.Answers;
import dev.rowpost.worker.delivery.Decision;
import dev.rowpost.worker.delivery.Delivery;
import dev.rowpost.worker.delivery.Messages;
import dev.rowpost.worker.delivery.Sender;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.Durations;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Reads, sends and marks the parts of one claim of whole transactions. Each part has the time of a whole claim. While the sink
 * writes a part, another thread marks the one before and reads the next, so at most two are in memory.
 */
final class PartSender {
    /** The claim is to be rolled back. */
    static final class GivenUpException extends RuntimeException {
        private static final long serialVersionUID = 1L;
        private final Claims.Result result;

        GivenUpException(Claims.Result result) {
            super(null, null, false, false);
            this.result = result;
        }

        Claims.Result result() {
            return result;
        }
    }

    /** How a retry of the events that wait for another row has ended. */
    record Retry(boolean anyGotThrough, boolean anyLeft) {}

    /** Where a part's events come from. */
    private enum Origin {
        CUT,
        DUE,
        WAITING
    }

    private record InTransaction(SinkTransaction transaction) implements Sink {
        @Override
        public Kind kind() {
            return Kind.COPY;
        }

        @Override
        public void deliver(Batch batch) throws Exception {
            transaction.deliver(batch);
        }
    }

    /** Rows that need each other must be in one part, so a part of waiting events is as large as it can be. */
    private static final int MAX_WAITING_EVENTS = 40_000;

    /** A pass over the waiting events is worth another if it gets one of this many through. */
    private static final int WAITING_PER_USEFUL_PASS = 10;

    private static final int MAX_CALLS_WITHOUT_ANSWER = 10;

    private final Assignment assignment;
    private final FlowControl flow;
    private final WorkerResources shared;
    private final CutClaim claim;
    private final FoundEvents state;
    private final Sink target;
    private final Messages messages;
    private final MemoryBudget.Reservation memory;
    private final Instant began;
    private BatchReport report = BatchReport.of(new Marks(), Duration.ZERO);
    private @Nullable Marks unwritten;
    private boolean anyParked;
    private boolean anyNewWait;
    private int calls;
    private long sentOfCut;
    private long waits;
    private long marked;

    PartSender(
            Assignment assignment,
            FlowControl flow,
            WorkerResources shared,
            CutClaim claim,
            FoundEvents state,
            SinkTransaction target,
            Messages messages,
            MemoryBudget.Reservation memory) {
        this.assignment = assignment;
        this.flow = flow;
        this.shared = shared;
        this.claim = claim;
        this.state = state;
        this.target = new InTransaction(target);
        this.messages = messages;
        this.memory = memory;
        anyParked = state.anyParked();
        began = flow.clock().instant();
    }

    /** Sends a cut that is one part. */
    void sendCut(FoundEvents all) {
        reserve(all.count(), all.bytes());
        sendPart(read(all, Origin.CUT), Origin.CUT, null);
    }

    void sendCut(EventCursor cut) {
        sendParts(cut, Origin.CUT);
    }

    void sendDue(EventCursor due) {
        sendParts(due, Origin.DUE);
    }

    /** Goes through the events that wait for another row, in turn forwards and backwards, for as long as that helps. */
    Retry retryWaiting(EventCursor.Opener cursors, boolean onlyOwn) {
        boolean anyGotThrough = false;
        for (int pass = 0, useless = 0; ; pass++) {
            long markedBefore = marked;
            long waitsBefore = waits;
            int callsBefore = calls;
            writeMarks();
            flow.renew(claim, claim.timeToReadAll(), sentOfCut);
            sendParts(cursors.waitingForRows(onlyOwn, pass % 2 == 1), Origin.WAITING);
            long left = waits - waitsBefore;
            long through = marked - markedBefore - left;
            anyGotThrough |= through > 0;
            useless = through * WAITING_PER_USEFUL_PASS < through + left ? useless + 1 : 0;
            if (left == 0 || useless == 2 || (useless == 1 && calls - callsBefore == 1)) {
                return new Retry(anyGotThrough, left > 0);
            }
        }
    }

    private void sendParts(EventCursor cursor, Origin origin) {
        List<ClaimedEvent> events = List.of();
        while (!events.isEmpty() || cursor.hasNext()) {
            if (events.isEmpty()) {
                markAndRenew();
                events = readNext(cursor, origin);
            } else {
                long bytes = events.stream().mapToLong(ClaimedEvent::size).sum();
                boolean readAhead =
                        origin == Origin.CUT && bytes <= plan(origin).maxBytes();
                events = sendPart(events, origin, readAhead ? cursor : null);
            }
        }
    }

    /** Sends the events until each has a mark. Returns the cursor's next part, if it has read that meanwhile. */
    private List<ClaimedEvent> sendPart(List<ClaimedEvent> events, Origin origin, @Nullable EventCursor ahead) {
        if (calls > 0 && shared.stop().sleep(flow.throttle().waitLeft())) {
            throw new GivenUpException(Claims.Result.NOTHING);
        }
        if (origin != Origin.WAITING) {
            flow.throttle().spend(events.size());
        }
        ParkedKeys parked = readParkedKeys(events);
        CompletableFuture<List<ClaimedEvent>> next = ahead == null
                ? CompletableFuture.completedFuture(List.of())
                : CompletableFuture.supplyAsync(() -> markAndReadAhead(ahead), PartSender::startThread);
        Marks marks;
        try {
            marks = call(events, parked, origin);
        } finally {
            next.exceptionally(error -> List.of()).join();
        }
        List<ClaimedEvent> following = resultOf(next);
        List<ClaimedEvent> left = keep(marks, events, origin);
        for (int unanswered = 0; !left.isEmpty(); ) {
            if (shared.stop().isSet()) {
                throw new GivenUpException(Claims.Result.NOTHING);
            }
            markAndRenew();
            marks = call(left, readParkedKeys(left), origin);
            if (marks.size() == 0 && ++unanswered == MAX_CALLS_WITHOUT_ANSWER) {
                throw new SinkUnavailableException("it gives no answer within claim_timeout");
            }
            left = keep(marks, left, origin);
        }
        return following;
    }

    /** Sends the events once. The thread that reads ahead may be running, so this changes no field. */
    private Marks call(List<ClaimedEvent> events, ParkedKeys parked, Origin origin) {
        ClaimPlan plan = plan(origin);
        Deadline deadline = new Deadline(flow.clock(), assignment.claimTimeout(), shared.stop()::isSet);
        Answers answers = new Answers(flow.health(), flow.leases(), flow.errors(), plan);
        List<Delivery> deliveries =
                new Sender(target, claim.claim(), deadline, answers, messages).send(events, parked, plan);
        answers.outage().ifPresent(outage -> {
            throw new SinkUnavailableException(outage);
        });
        Decision.Rules rules = new Decision.Rules(
                true,
                assignment.settings().retry(),
                origin == Origin.WAITING || flow.rowWaits().isWaitFree(),
                flow.rowWaits().leastDelay(),
                false);
        Marks marks = Decision.decide(deliveries, parked, rules);
        // An event with no answer is sent again in this claim, so no later claim can send an older one after it.
        marks.keyChanges().remove(Marks.Action.COVER);
        if (origin != Origin.WAITING) {
            flow.planner().recordPart(marks.size(), deadline.elapsed());
        }
        return marks;
    }

    /** Keeps a call's marks until they are written, and returns the events that have none. */
    private List<ClaimedEvent> keep(Marks marks, List<ClaimedEvent> events, Origin origin) {
        writeMarks();
        unwritten = marks;
        long waiting = marks.parked().stream()
                .filter(mark -> mark.state() == State.MISSING_ROW)
                .count();
        calls++;
        marked += marks.size();
        waits += waiting;
        sentOfCut += origin == Origin.CUT ? marks.size() : 0;
        anyNewWait |= origin == Origin.CUT && waiting > 0;
        anyParked |= !marks.parked().isEmpty();
        report = report.plus(BatchReport.of(marks, elapsed()));
        flow.rowWaits().record(marks);
        return marks.unmarked(events);
    }

    private List<ClaimedEvent> markAndReadAhead(EventCursor cursor) {
        synchronized (claim.claim()) {
            markAndRenew();
            return cursor.nextFits(plan(Origin.CUT)) ? readNext(cursor, Origin.CUT) : List.of();
        }
    }

    /** If more parts follow, it reserves the most that they can need, since a claim that lacks memory has to start over. */
    private List<ClaimedEvent> readNext(EventCursor cursor, Origin origin) {
        ClaimPlan plan = plan(origin);
        FoundEvents found = cursor.next(plan);
        int parts = !cursor.hasNext() ? 0 : origin == Origin.CUT ? 2 : 1;
        reserve(Math.max(found.count(), parts * plan.maxEvents()), Math.max(found.bytes(), parts * plan.maxBytes()));
        return read(found, origin);
    }

    private void reserve(int events, long bytes) {
        if (!memory.tryCover(events, bytes)) {
            throw new GivenUpException(Claims.Result.NEEDS_MEMORY);
        }
    }

    private List<ClaimedEvent> read(FoundEvents found, Origin origin) {
        List<ClaimedEvent> events = claim.claim().read(found, plan(origin));
        if (origin == Origin.CUT && events.size() < found.count()) {
            throw new GivenUpException(Claims.Result.NOTHING); // Another session has locked one.
        }
        return events;
    }

    /** The parts before may have parked events of these keys. */
    private ParkedKeys readParkedKeys(List<ClaimedEvent> events) {
        if (!anyParked) {
            return ParkedKeys.NONE;
        }
        writeMarks();
        return claim.claim().readParkedKeys(events, true);
    }

    private ClaimPlan plan(Origin origin) {
        return origin == Origin.WAITING
                ? ClaimPlan.part(
                        Math.min(MAX_WAITING_EVENTS, assignment.sink().maxBatchSize()),
                        shared.memory().bytesPerClaim())
                : flow.planner().part();
    }

    private void markAndRenew() {
        writeMarks();
        flow.renew(claim, assignment.claimTimeout(), sentOfCut);
    }

    void writeMarks() {
        if (unwritten != null) {
            claim.claim().mark(unwritten, state);
            unwritten = null;
        }
    }

    /** Whether an event of the cut has had to wait for another row. */
    boolean anyNewWait() {
        return anyNewWait;
    }

    int calls() {
        return calls;
    }

    Duration elapsed() {
        return Durations.since(began, flow.clock());
    }

    BatchReport report() {
        return report.plus(BatchReport.of(new Marks(), elapsed()));
    }

    private static void startThread(Runnable work) {
        new Thread(work, Thread.currentThread().getName() + "-read").start();
    }

    private static <T> T resultOf(CompletableFuture<T> done) {
        try {
            return done.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
