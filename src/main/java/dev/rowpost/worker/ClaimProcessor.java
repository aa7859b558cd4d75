package dev.rowpost.worker;

import dev.rowpost.api.Sink;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimLostException;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.FoundEvents;
import dev.rowpost.queue.Lane;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.transform.Transform;
import dev.rowpost.worker.delivery.Answers;
import dev.rowpost.worker.delivery.Decision;
import dev.rowpost.worker.delivery.Delivery;
import dev.rowpost.worker.delivery.EndpointSteps;
import dev.rowpost.worker.delivery.Messages;
import dev.rowpost.worker.delivery.Sender;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jooq.exception.DataAccessException;

/**
 * Runs a claim: locks some lanes, reads their next events, sends them and marks them. Start at {@link #process}.
 * The {@code postgres} sink, which keeps transactions whole, uses {@link CutProcessor} instead.
 */
final class ClaimProcessor implements Claims {
    /** A sink that takes a key's events one by one is slow if a claim lasts this long. */
    private static final Duration SLOW_CLAIM = Duration.ofMillis(250);

    private static final int LONG_BACKLOG = 100;

    private final Assignment assignment;
    private final QueueStore store;
    private final FlowControl flow;
    private final SinkCheck sinkCheck;
    private final EventDecoder decoder;
    private final WorkerResources shared;

    ClaimProcessor(
            Assignment assignment, QueueStore store, FlowControl flow, SinkCheck sinkCheck, WorkerResources shared) {
        this.assignment = assignment;
        this.store = store;
        this.flow = flow;
        this.sinkCheck = sinkCheck;
        this.shared = shared;
        decoder = store.decoder(assignment.settings().quoteBigNumbers(), assignment.isCopy());
    }

    @Override
    public Result run(boolean probe, MemoryBudget.Reservation memory) {
        // Only a copy's claim waits for the disk when it commits. If PostgreSQL crashes and loses the marks, a
        // stream sink just gets duplicates, but a copy could get an older row after a newer one.
        Claim claim = store.beginClaim(assignment.claimTimeout(), assignment.isCopy());
        Deadline deadline = new Deadline(flow.clock(), assignment.claimTimeout(), shared.stop()::isSet);
        try (claim) {
            // Usually none: the lanes of requests that outlasted an earlier claim and now have their answers.
            List<Short> resumed = claim.endLeases(
                    flow.planner().takesAnswers() ? flow.leases().answered() : List.of());
            return process(claim, flow.planner().plan(store.laneCount(), probe, resumed), deadline, memory);
        } catch (DataAccessException | ClaimLostException e) {
            flow.planner().recordLostClaim(deadline.hasPassed());
            flow.lostClaims().add(claim, flow.breaker().isOpen());
            throw e;
        }
    }

    private Result process(Claim claim, ClaimPlan wanted, Deadline deadline, MemoryBudget.Reservation memory) {
        // Lock lanes
        List<Lane> lanes = claim.lockLanes(wanted);
        if (lanes.isEmpty()) {
            return giveUp(claim, Result.NOTHING);
        }
        if (recordCrashes(claim)) {
            return giveUp(claim, Result.TRY_AGAIN);
        }
        ClaimPlan plan = flow.planner().fit(wanted, lanes).orElse(null);
        if (plan == null) {
            return giveUp(claim, Result.TRY_AGAIN);
        }

        // Find their next events, and lock and read them
        FoundEvents found = claim.find(plan).orElse(null);
        if (found == null || found.paused()) {
            return giveUp(claim, Result.NOTHING);
        }
        // Start over if the segments have changed, or to leave some lanes of a backlog to other workers.
        if (!found.readAllSegments() || flow.planner().shouldShare(plan, lanes, found.count())) {
            return giveUp(claim, Result.TRY_AGAIN);
        }
        // After DDL, the sink has to check the tables again before their events are decoded.
        Catalog catalog = sinkCheck.acceptedCatalog();
        if (catalog == null || !found.matches(catalog)) {
            claim.commit();
            store.refresh();
            return Result.TRY_AGAIN;
        }
        if (!memory.tryCover(found.count(), found.bytes())) {
            return giveUp(claim, Result.NEEDS_MEMORY);
        }
        List<ClaimedEvent> events = claim.read(found, plan);
        if (events.isEmpty()) {
            return giveUp(claim, Result.NOTHING);
        }
        ParkedKeys parked = found.anyParked() ? claim.readParkedKeys(events, assignment.isCopy()) : ParkedKeys.NONE;

        // Send, decide and mark
        flow.flushTimer().recordClaim(plan, events.size(), found.bytes());
        flow.poller().recordEventsFound();
        Answers answers = new Answers(flow.health(), flow.leases(), flow.errors(), plan);
        Sender sender = new Sender(assignment.sink(), claim, deadline, answers, messages(catalog, events.size()));
        List<Delivery> deliveries = sender.send(events, parked, plan);
        answers.tellBreaker();
        EndpointSteps.retryIfChanged(claim, assignment.sink(), deliveries);
        Marks marks = Decision.decide(deliveries, parked, rules(plan, events.size(), deadline));
        claim.mark(marks, found);
        EndpointSteps.recordResults(claim, assignment.sink(), deliveries);
        claim.commit();

        // Record the result, which sizes the next claims
        flow.rowWaits().record(marks);
        if (!flow.breaker().isOpen()) {
            flow.planner().recordClaim(plan, lanes, events.size(), found.bytes(), marks, deadline.elapsed());
        }
        // Save the start or the end of an outage in the source, for rowpost.problems.
        if (!flow.breaker().isClosed() || (found.outage() && answers.any())) {
            store.noteOutage(flow.breaker().outage().orElse(null));
        }
        return marks.size() == 0 ? Result.NOTHING : report(lanes, marks, deadline.elapsed());
    }

    /** Ends a claim that has sent nothing. It commits, because the next claim would take a rollback for a crash. */
    private static Result giveUp(Claim claim, Result result) {
        claim.commit();
        return result;
    }

    /** Returns whether the last claim on any of the lanes ended without a commit. */
    private boolean recordCrashes(Claim claim) {
        List<Lane> abandoned = claim.lanes().stream().filter(Lane::abandoned).toList();
        if (!abandoned.isEmpty()) {
            claim.recordAbandoned(abandoned, flow.lostClaims().withoutOwn(abandoned), assignment.isCopy());
        }
        return !abandoned.isEmpty();
    }

    private Messages messages(Catalog catalog, int events) {
        Optional<Transform> transform = assignment.transform();
        if (transform.isEmpty()) {
            flow.throttle().spend(events);
        }
        return new Messages(event -> event.decode(decoder, catalog), transform, flow.throttle());
    }

    private Decision.Rules rules(ClaimPlan plan, int events, Deadline deadline) {
        boolean slow = flow.throttle().isLimited()
                || (assignment.sink().kind() == Sink.Kind.STREAM
                        && deadline.elapsed().compareTo(SLOW_CLAIM) >= 0);
        return new Decision.Rules(
                assignment.isCopy(),
                assignment.settings().retry(),
                flow.rowWaits().isWaitFree(),
                flow.rowWaits().leastDelay(),
                slow && events >= Math.min(plan.maxEventsPerLane(), LONG_BACKLOG));
    }

    private Result report(List<Lane> lanes, Marks marks, Duration took) {
        flow.lostClaims().recordSuccess(lanes);
        BatchReport.of(marks, took).publish(assignment.queue(), shared.listener());
        return Result.MARKED;
    }
}
