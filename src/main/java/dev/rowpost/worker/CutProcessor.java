package dev.rowpost.worker;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkTransaction;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimLostException;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.Cut;
import dev.rowpost.queue.CutClaim;
import dev.rowpost.queue.EventCursor;
import dev.rowpost.queue.FoundEvents;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.delivery.Answers;
import dev.rowpost.worker.delivery.Decision;
import dev.rowpost.worker.delivery.Delivery;
import dev.rowpost.worker.delivery.Messages;
import dev.rowpost.worker.delivery.Sender;
import dev.rowpost.worker.flow.CutPlanner;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.DutyCycle;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the claims for a sink that keeps transactions. Each has all lanes, and writes one {@link Cut} in one transaction of the
 * sink's. While the worker keeps up, the cut is all that is pending. In a backlog it is about a second's work.
 */
final class CutProcessor implements Claims {
    private static final Logger LOG = LoggerFactory.getLogger(CutProcessor.class);
    private static final int EVENTS_TO_STEP_OVER = 500_000;

    /**
     * What a claim is going to send.
     *
     * @param pending the events of an open cut, if it has any
     * @param retriesWaiting whether it also sends all events that wait for another row
     * @param isTrial whether it only finds out if the sink takes the cut now
     */
    private record Work(Cut cut, @Nullable FoundEvents pending, boolean retriesWaiting, boolean isTrial) {}

    private record InTransaction(Sink sink, SinkTransaction transaction) implements Sink {
        @Override
        public Kind kind() {
            return Kind.COPY;
        }

        @Override
        public boolean needsKey() {
            return sink.needsKey();
        }

        @Override
        public void deliver(Batch batch) throws Exception {
            transaction.deliver(batch);
        }
    }

    private final Assignment assignment;
    private final QueueStore store;
    private final FlowControl flow;
    private final SinkCheck sinkCheck;
    private final EventDecoder decoder;
    private final WorkerResources shared;
    private final CutPlanner cuts;
    private final DutyCycle restarts;

    CutProcessor(
            Assignment assignment, QueueStore store, FlowControl flow, SinkCheck sinkCheck, WorkerResources shared) {
        this.assignment = assignment;
        this.store = store;
        this.flow = flow;
        this.sinkCheck = sinkCheck;
        this.shared = shared;
        decoder = store.decoder(assignment.settings().quoteBigNumbers(), true);
        cuts = new CutPlanner(assignment.maxEventsPerClaim());
        restarts = new DutyCycle(flow.clock());
    }

    @Override
    public Result run(boolean probe, MemoryBudget.Reservation memory) {
        if (restarts.isPaused()) {
            return Result.NOTHING;
        }
        Deadline deadline = new Deadline(flow.clock(), assignment.claimTimeout(), shared.abort()::isSet);
        try (CutClaim claim = store.beginCutClaim(assignment.claimTimeout())) {
            return process(claim, probe, memory);
        } catch (DataAccessException | ClaimLostException e) {
            if (deadline.hasPassed()) {
                cuts.recordOverdueClaim();
            }
            throw e;
        } catch (GivenUpException e) {
            return e.result();
        } catch (SinkTransaction.RestartException e) {
            LOG.debug("Queue {}: a claim starts over, because {}", assignment.queue(), e.getMessage());
            restarts.pauseFor(e.delay());
            store.refresh();
            return Result.TRY_AGAIN;
        }
    }

    private Result process(CutClaim claim, boolean probe, MemoryBudget.Reservation memory) {
        // Lock all lanes, and find the cut. A new or a larger one is committed before a claim takes it.
        if (!claim.lockLanes(flow.rowWaits().isRetryDue(false))) {
            return giveUp(claim, Result.NOTHING);
        }
        Cut cut = claim.firstCut();
        OptionalLong larger = cuts.largerSize(cut);
        if (larger.isPresent()) {
            claim.joinCuts(larger.getAsLong());
            return giveUp(claim, Result.TRY_AGAIN);
        }
        ClaimPlan batch = cuts.limit(flow.planner().batchOfCut());
        FoundEvents pending = cut instanceof Cut.Open ? claim.findPending(batch).orElse(null) : null;
        if (cut instanceof Cut.Restored
                || (cut instanceof Cut.Open open && pending != null && !open.has(pending, batch))) {
            flow.renew(claim, claim.timeToReadAll(), 0);
            claim.plan(cuts.events());
            return giveUp(claim, Result.TRY_AGAIN);
        }

        // Read the queue's state, unless the statement that found the events has done so
        boolean retriesWaiting = flow.rowWaits().isRetryDue(pending != null || cut instanceof Cut.Closed);
        FoundEvents state = pending != null && !claim.anyDue() && !retriesWaiting ? pending : claim.readState();
        if (state.paused()) {
            return giveUp(claim, Result.NOTHING);
        }
        if (!state.readAllSegments() || (pending != null && !pending.readAllSegments())) {
            return giveUp(claim, Result.TRY_AGAIN);
        }
        Catalog catalog = sinkCheck.acceptedCatalog();
        if (catalog == null || !state.matches(catalog)) {
            claim.commit();
            store.refresh();
            return Result.TRY_AGAIN;
        }

        // Send, mark and commit
        flow.poller().recordProgress();
        boolean isTrial = cut instanceof Cut.Closed && state.historySlot() != null && cuts.wantsTrial();
        CutReader reader =
                new CutReader(claim, isTrial ? state.withoutHistory() : state, flow, assignment.claimTimeout(), memory);
        try (SinkTransaction target = assignment.sink().begin()) {
            CutSender sender =
                    new CutSender(assignment, flow, cuts, shared, reader, call(target, claim.claim(), catalog, probe));
            try {
                sendAndCommit(new Work(cut, pending, retriesWaiting, isTrial), claim, reader, sender, target);
            } catch (RuntimeException e) {
                if (sender.calls() > 0 && mayLast(e)) {
                    cuts.recordFailure(sender.marked());
                }
                throw e;
            }
            if (sender.calls() == 0) {
                return cut instanceof Cut.Closed ? Result.TRY_AGAIN : Result.NOTHING;
            }
            report(sender, state);
        }
        if (cut instanceof Cut.Closed closed && closed.events() >= EVENTS_TO_STEP_OVER) {
            stepOver(closed, state);
        }
        return Result.MARKED;
    }

    private void sendAndCommit(Work work, CutClaim claim, CutReader reader, CutSender sender, SinkTransaction target) {
        if (claim.anyDue()) {
            sender.sendDue();
        }
        Duration search = Duration.ZERO;
        if (work.cut() instanceof Cut.Closed closed) {
            Duration before = sender.elapsed();
            EventCursor events = reader.open(cursors -> cursors.of(closed));
            search = sender.elapsed().minus(before);
            sender.sendCut(events);
        } else if (work.pending() != null) {
            sender.sendCut(work.pending());
        }

        // Under a deferred foreign key, a row may even need one of a later cut.
        OptionalLong waiting = sender.retryOwnWaiting();
        if (waiting.isPresent()
                && work.cut() instanceof Cut.Closed closed
                && !flow.rowWaits().isBackfilling()
                && cuts.shouldGrow(closed, waiting.getAsLong())) {
            throw new GivenUpException(Result.TRY_AGAIN);
        }
        Instant retryBegan = flow.clock().instant();
        boolean anyGotThrough = work.retriesWaiting() && sender.retryWaiting(false);
        if (work.isTrial()) {
            cuts.recordSuccess();
            throw new GivenUpException(Result.TRY_AGAIN);
        }

        // The sink commits first. If the marks are lost, the next claim takes at least the same events.
        target.commit();
        reader.writeMarks();
        if (work.cut() instanceof Cut.Closed closed) {
            cuts.recordCut(
                    closed, search, sender.discountedForTables(sender.elapsed().minus(search)), sender.hasFixedCost());
            claim.endCut(cuts.events());
        } else if (work.cut() instanceof Cut.Open open
                && work.pending() != null
                && work.pending().anyBeyond(open.lastId() - cuts.events() / 2)) {
            claim.endCut(cuts.events());
        }
        claim.commit();
        cuts.recordCommit();
        if (work.retriesWaiting()) {
            flow.rowWaits().recordRetry(retryBegan, anyGotThrough);
        }
    }

    /** Each call has the time of a whole claim. */
    private CutSender.Call call(SinkTransaction target, Claim claim, Catalog catalog, boolean probe) {
        Messages messages = new Messages(event -> event.decode(decoder, catalog), Optional.empty(), flow.throttle());
        return (events, parked, plan, rowWaitIsFree) -> {
            Deadline deadline = new Deadline(flow.clock(), assignment.claimTimeout(), shared.abort()::isSet);
            Answers answers = new Answers(flow.health(), flow.leases(), flow.errors(), plan);
            List<Delivery> deliveries = new Sender(
                            new InTransaction(assignment.sink(), target), claim, deadline, answers, messages)
                    .send(events, parked, plan);
            answers.outage(probe).ifPresent(outage -> {
                throw new SinkUnavailableException(outage);
            });
            Decision.Rules rules = new Decision.Rules(
                    true,
                    assignment.settings().retry(),
                    rowWaitIsFree,
                    flow.rowWaits().leastDelay(),
                    false);
            Marks marks = Decision.decide(deliveries, parked, rules);
            // An event with no answer is sent again in this claim, so no later claim can send an older one after it.
            marks.keyChanges().remove(Marks.Action.COVER);
            return marks;
        };
    }

    /** Whether the next claim may be rolled back for the same cause. */
    private static boolean mayLast(RuntimeException cause) {
        return cause instanceof GivenUpException givenUp
                ? givenUp.result() == Result.NOTHING
                : !(cause instanceof SinkTransaction.RestartException restart
                        && restart.delay().isZero());
    }

    private static Result giveUp(CutClaim claim, Result result) {
        claim.commit();
        return result;
    }

    private void report(CutSender sender, FoundEvents state) {
        flow.health().endCall(null);
        if (state.outage() || !flow.breaker().isClosed()) {
            store.noteOutage(flow.breaker().outage().orElse(null));
        }
        sender.report().publish(assignment.queue(), shared.listener());
    }

    /**
     * The first scan that meets a marked event's index entry has to read its row, and later ones don't. A poll would do that
     * lane by lane, and run out of time. The cut's cursor does it in the table's order.
     */
    private void stepOver(Cut.Closed marked, FoundEvents state) {
        try (CutClaim scan = store.beginCutClaim(assignment.claimTimeout())) {
            flow.renew(scan, scan.timeToReadAll(), 0);
            scan.cursors(state).of(marked).hasNext();
            scan.commit();
        }
    }
}
