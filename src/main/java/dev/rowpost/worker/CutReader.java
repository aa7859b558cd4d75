package dev.rowpost.worker;

import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.CutClaim;
import dev.rowpost.queue.EventCursor;
import dev.rowpost.queue.FoundEvents;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads and marks the batches of one claim of whole transactions, and renews its time for each. While {@link #readAhead} runs,
 * no other method may be called.
 */
final class CutReader {
    private final CutClaim claim;
    private final FoundEvents state;
    private final FlowControl flow;
    private final Duration timeout;
    private final MemoryBudget.Reservation memory;
    private Duration searchTime;
    private @Nullable Marks unwritten;
    private boolean anyParked;
    private long sentOfCut;

    CutReader(CutClaim claim, FoundEvents state, FlowControl flow, Duration timeout, MemoryBudget.Reservation memory) {
        this.claim = claim;
        this.state = state;
        this.flow = flow;
        this.timeout = timeout;
        this.memory = memory;
        searchTime = timeout;
        anyParked = state.anyParked();
    }

    /** Opens a cursor, and finds its first event. A cursor may have to sort or step over all undelivered events. */
    EventCursor open(Function<EventCursor.Opener, EventCursor> query) {
        searchTime = claim.timeToReadAll();
        markAndRenew(searchTime);
        EventCursor cursor = query.apply(claim.cursors(state));
        cursor.hasNext();
        return cursor;
    }

    /** Reads a cut that is one batch. */
    List<ClaimedEvent> read(FoundEvents found, ClaimPlan plan) {
        if (unwritten != null) {
            markAndRenew(timeout);
        }
        reserve(found.count(), found.bytes());
        return lockAndRead(found, plan, true);
    }

    /** Marks the last batch, and reads the next. A parked event that another session has locked is left out. */
    List<ClaimedEvent> readNext(EventCursor cursor, ClaimPlan plan, boolean ofCut) {
        markAndRenew(searchTime);
        FoundEvents found = cursor.next(plan);
        // A claim that lacks memory has to start over, so it reserves at once what its later batches can need.
        int batches = !cursor.hasNext() ? 0 : ofCut ? 2 : 1;
        reserve(
                Math.max(found.count(), batches * plan.maxEvents()),
                Math.max(found.bytes(), batches * plan.maxBytes()));
        markAndRenew(timeout);
        return lockAndRead(found, plan, ofCut);
    }

    /** Does the same for a cut on another thread. The result is empty at the cut's end, and before an event that needs the memory alone. */
    CompletableFuture<List<ClaimedEvent>> readAhead(EventCursor cursor, ClaimPlan plan) {
        String name = Thread.currentThread().getName() + "-read";
        return CompletableFuture.supplyAsync(
                () -> {
                    synchronized (claim.claim()) {
                        if (cursor.nextFits(plan)) {
                            return readNext(cursor, plan, true);
                        }
                        markAndRenew(timeout);
                        return List.of();
                    }
                },
                work -> new Thread(work, name).start());
    }

    private void reserve(int events, long bytes) {
        if (!memory.tryCover(events, bytes)) {
            throw new GivenUpException(Claims.Result.NEEDS_MEMORY);
        }
    }

    private List<ClaimedEvent> lockAndRead(FoundEvents found, ClaimPlan plan, boolean needsAll) {
        List<ClaimedEvent> events = claim.claim().read(found, plan);
        if (needsAll && events.size() < found.count()) {
            throw new GivenUpException(Claims.Result.NOTHING);
        }
        return events;
    }

    /** The batches before may have parked events of these keys. */
    ParkedKeys readParkedKeys(List<ClaimedEvent> events) {
        if (!anyParked) {
            return ParkedKeys.NONE;
        }
        writeMarks();
        return claim.claim().readParkedKeys(events, true);
    }

    /** The marks are written while the sink has the next batch, or with the commit. */
    void markLater(Marks marks, boolean ofCut) {
        writeMarks();
        unwritten = marks;
        anyParked |= !marks.parked().isEmpty();
        sentOfCut += ofCut ? marks.size() : 0;
    }

    void markAndRenew(Duration time) {
        writeMarks();
        flow.renew(claim, time, sentOfCut);
    }

    void writeMarks() {
        if (unwritten != null) {
            claim.claim().mark(unwritten, state);
            unwritten = null;
        }
    }
}
