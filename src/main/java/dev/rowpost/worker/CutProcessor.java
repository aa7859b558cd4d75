package dev.rowpost.worker;

import dev.rowpost.api.SinkTransaction;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.Cut;
import dev.rowpost.queue.CutClaim;
import dev.rowpost.queue.EventCursor;
import dev.rowpost.queue.FoundEvents;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.delivery.Messages;
import dev.rowpost.worker.flow.BatchSize;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the claims for a sink that keeps transactions. Each has all lanes, and writes one {@link Cut} in one transaction of the
 * sink's. While the worker keeps up, the cut is all that is pending. In a backlog it is about a second's work.
 */
final class CutProcessor implements Claims {
    private static final Logger LOG = LoggerFactory.getLogger(CutProcessor.class);
    private static final int FIRST_CUT_EVENTS = 1000;
    private static final int MAX_CUT_EVENTS = 1_000_000;
    private static final int PARTS_IN_FIRST_CUT = 10;

    /** A cut whose rows lack others is tried again with this many times its events, until it has the second number. */
    private static final int GROWTH_FOR_MISSING_ROWS = 4;

    private static final int MAX_EVENTS_TO_GROW = 250_000;

    private final Assignment assignment;
    private final QueueStore store;
    private final FlowControl flow;
    private final SinkCheck sinkCheck;
    private final EventDecoder decoder;
    private final WorkerResources shared;
    private final BatchSize cutSize;

    /** The last cut that was rolled back because its rows lacked others. */
    private volatile Cut.@Nullable Closed tooSmall;

    CutProcessor(
            Assignment assignment, QueueStore store, FlowControl flow, SinkCheck sinkCheck, WorkerResources shared) {
        this.assignment = assignment;
        this.store = store;
        this.flow = flow;
        this.sinkCheck = sinkCheck;
        this.shared = shared;
        decoder = store.decoder(assignment.settings().quoteBigNumbers(), true);
        int first = Math.min(FIRST_CUT_EVENTS, PARTS_IN_FIRST_CUT * assignment.maxEventsPerClaim());
        cutSize = new BatchSize(1, first, MAX_CUT_EVENTS, Duration.ofSeconds(1));
    }

    @Override
    public Result run(boolean probe, MemoryBudget.Reservation memory) {
        try (CutClaim claim = store.beginCutClaim(assignment.claimTimeout())) {
            return process(claim, memory);
        } catch (PartSender.GivenUpException e) {
            return e.result();
        } catch (SinkTransaction.RestartException e) {
            LOG.debug("Queue {}: a claim starts over, because {}", assignment.queue(), e.getMessage());
            store.refresh();
            return Result.TRY_AGAIN;
        }
    }

    private Result process(CutClaim claim, MemoryBudget.Reservation memory) {
        // Lock all lanes, and find the cut
        if (!claim.lockLanes(flow.rowWaits().isRetryDue(false))) {
            return giveUp(claim, Result.NOTHING);
        }
        Cut cut = claim.firstCut();
        if (cut instanceof Cut.Closed closed && closed.equals(tooSmall)) {
            claim.joinCuts(GROWTH_FOR_MISSING_ROWS * closed.events());
            return giveUp(claim, Result.TRY_AGAIN);
        }
        ClaimPlan part = flow.planner().part();
        FoundEvents all = cut instanceof Cut.Open ? claim.findPending(part).orElse(null) : null;
        if (cut instanceof Cut.Restored || (cut instanceof Cut.Open open && all != null && !open.has(all, part))) {
            flow.renew(claim, claim.timeToReadAll(), 0);
            claim.plan(cutSize.get());
            return giveUp(claim, Result.TRY_AGAIN);
        }

        // Read the queue's state, unless the statement that found the events has done so
        boolean retryWaiting = flow.rowWaits().isRetryDue(all != null || cut instanceof Cut.Closed);
        FoundEvents state = all != null && !claim.anyDue() && !retryWaiting ? all : claim.readState();
        if (state.paused()) {
            return giveUp(claim, Result.NOTHING);
        }
        if (!state.readAllSegments() || (all != null && !all.readAllSegments())) {
            return giveUp(claim, Result.TRY_AGAIN);
        }
        Catalog catalog = sinkCheck.acceptedCatalog();
        if (catalog == null || !state.matches(catalog)) {
            claim.commit();
            store.refresh();
            return Result.TRY_AGAIN;
        }

        flow.poller().recordProgress();
        Messages messages = new Messages(event -> event.decode(decoder, catalog), Optional.empty(), flow.throttle());
        try (SinkTransaction target = assignment.sink().begin()) {
            PartSender parts = new PartSender(assignment, flow, shared, claim, state, target, messages, memory);
            EventCursor.Opener cursors = claim.cursors(state);
            sendCut(claim, cut, all, cursors, parts);
            Instant retryBegan = flow.clock().instant();
            boolean anyGotThrough =
                    retryWaiting && parts.retryWaiting(cursors, false).anyGotThrough();

            // The sink commits first. If the marks are lost, the next claim takes at least the same events.
            target.commit();
            parts.writeMarks();
            endCut(claim, cut, all, parts);
            claim.commit();
            if (retryWaiting) {
                flow.rowWaits().recordRetry(retryBegan, anyGotThrough);
            }
            return report(parts, state, cut);
        }
    }

    /** Sends the parked events that are due, and the cut. */
    private void sendCut(
            CutClaim claim, Cut cut, @Nullable FoundEvents all, EventCursor.Opener cursors, PartSender parts) {
        if (claim.anyDue()) {
            parts.sendDue(cursors.due(flow.planner().claimSize()));
        }
        if (cut instanceof Cut.Closed closed) {
            parts.sendCut(cursors.of(closed));
        } else if (all != null) {
            parts.sendCut(all);
        }
        if (!parts.anyNewWait() || flow.rowWaits().isBackfilling()) {
            return;
        }
        // A row may need one that came in a later part. Under a deferred foreign key, that may even be in a later cut.
        boolean anyLeft =
                parts.calls() == 1 || parts.retryWaiting(cursors, true).anyLeft();
        if (anyLeft && cut instanceof Cut.Closed closed && !closed.isLast() && closed.events() < MAX_EVENTS_TO_GROW) {
            tooSmall = closed;
            throw new PartSender.GivenUpException(Result.TRY_AGAIN);
        }
    }

    private void endCut(CutClaim claim, Cut cut, @Nullable FoundEvents all, PartSender parts) {
        if (cut instanceof Cut.Closed closed) {
            cutSize.record(closed.events(), parts.elapsed());
            claim.endCut(cutSize.get());
        } else if (cut instanceof Cut.Open open && all != null && all.anyBeyond(open.lastId() - cutSize.get() / 2)) {
            claim.endCut(cutSize.get());
        }
    }

    private static Result giveUp(CutClaim claim, Result result) {
        claim.commit();
        return result;
    }

    private Result report(PartSender parts, FoundEvents state, Cut cut) {
        if (parts.calls() == 0) {
            return cut instanceof Cut.Closed ? Result.TRY_AGAIN : Result.NOTHING;
        }
        flow.breaker().recordSuccess();
        if (state.outage()) {
            store.noteOutage(null);
        }
        parts.report().publish(assignment.queue(), shared.listener());
        return Result.MARKED;
    }
}
