package dev.rowpost.worker;

import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.Claim;
import dev.rowpost.queue.ClaimContext;
import dev.rowpost.queue.ClaimLostException;
import dev.rowpost.queue.ClaimPlan;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.FoundEvents;
import dev.rowpost.queue.Lane;
import dev.rowpost.queue.Marks;
import dev.rowpost.queue.ParkedKeys;
import dev.rowpost.queue.QueueStore;
import dev.rowpost.worker.delivery.Answers;
import dev.rowpost.worker.delivery.Decision;
import dev.rowpost.worker.delivery.Messages;
import dev.rowpost.worker.delivery.Outcomes;
import dev.rowpost.worker.delivery.Sender;
import dev.rowpost.worker.delivery.SinkCaller;
import dev.rowpost.worker.flow.Deadline;
import dev.rowpost.worker.flow.MemoryBudget;
import dev.rowpost.worker.flow.SinkHealth;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jooq.exception.DataAccessException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one claim from its first lock to its commit. A queue's threads share one instance. */
final class ClaimProcessor {
    private static final Logger LOG = LoggerFactory.getLogger(ClaimProcessor.class);

    enum Result {
        /** Events were marked. */
        MARKED,
        /** The claim was given up before it sent anything, and the next one will get further. */
        TRY_AGAIN,
        /** It was given up because other claims have the memory that its events need. */
        NEEDS_MEMORY,
        /** There is nothing to deliver now, or the sink took nothing. */
        NOTHING
    }

    enum Purpose {
        USUAL,
        /** The one small claim that tries a sink during an outage. */
        PROBE,
        /** See {@link JointClaims}. */
        JOINT
    }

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
        decoder = new EventDecoder(
                assignment.queue(), store.database(), assignment.settings().quoteBigNumbers(), assignment.isCopy());
    }

    Result run(Purpose purpose) {
        try (Sink.Reservation unused = assignment.sink().beforeClaim(store);
                MemoryBudget.Reservation memory = shared.memory().newReservation()) {
            Result result = run(purpose, memory);
            while (result == Result.NEEDS_MEMORY && !shared.stop().isSet()) {
                memory.await();
                result = run(purpose, memory);
            }
            return result;
        } catch (SinkUnavailableException e) {
            flow.breaker().record(new SinkHealth(e, false));
            flow.breaker().cause().ifPresent(store::noteOutage);
            return Result.NOTHING;
        }
    }

    private Result run(Purpose purpose, MemoryBudget.Reservation memory) {
        // A lost mark only gives a stream sink a duplicate. It could set a copy back.
        Claim claim = store.beginClaim(assignment.claimTimeout(), assignment.isCopy());
        Deadline deadline = new Deadline(flow.clock(), assignment.claimTimeout(), shared.stop()::isSet);
        try (claim) {
            return process(claim, purpose, deadline, memory);
        } catch (DataAccessException | ClaimLostException e) {
            flow.planner().recordLostClaim(deadline.hasPassed());
            if (purpose == Purpose.JOINT && deadline.hasPassed()) {
                flow.jointClaims().recordOverdue();
            }
            flow.lostClaims().add(claim, flow.breaker().isOpen());
            throw e;
        } finally {
            flow.lateAnswers().recordClaimEnd();
        }
    }

    private Result process(Claim claim, Purpose purpose, Deadline deadline, MemoryBudget.Reservation memory) {
        // Claim
        List<Short> resumed = claim.unparkAnswered(flow.lateAnswers().answeredEventIds());
        boolean joint = purpose == Purpose.JOINT;
        ClaimPlan wanted = joint
                ? flow.jointClaims().plan(store.laneCount())
                : flow.planner().plan(store.laneCount(), purpose == Purpose.PROBE, resumed);
        int parts = joint ? claim.beginJoint(wanted, flow.jointClaims().turn()) : 1;
        if (parts == 0) {
            return giveUp(claim, Result.NOTHING);
        }
        List<Lane> lanes = claim.lockLanes(wanted);
        if (lanes.isEmpty()) {
            recordJoint(joint, parts, List.of());
            return giveUp(claim, Result.NOTHING);
        }
        if (recordCrashes(claim) || !flow.planner().accept(lanes)) {
            return giveUp(claim, Result.TRY_AGAIN);
        }

        // Find and read
        ClaimPlan plan = flow.planner().fit(wanted, lanes);
        FoundEvents found = claim.find(plan).orElse(null);
        if (found == null || found.context().paused()) {
            return giveUp(claim, Result.NOTHING);
        }
        ClaimContext context = found.context();
        if (!context.readAllSegments() || (!joint && flow.planner().shouldShare(plan, lanes, found.count()))) {
            return giveUp(claim, Result.TRY_AGAIN);
        }
        Catalog catalog = sinkCheck.acceptedCatalog();
        if (catalog == null || !context.matches(catalog)) {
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
        ParkedKeys parked = context.anyParked() ? claim.readParkedKeys(events, assignment.isCopy()) : ParkedKeys.NONE;

        // Deliver
        if (assignment.settings().transform().isEmpty()) {
            flow.throttle().spend(events.size());
        }
        flow.poller().recordEventsFound();
        Outcomes outcomes = Outcomes.rejectingUnreadable(events, lanes.get(0).hasFatalEvent(), assignment.isCopy());
        Answers answers = new Answers(outcomes, flow.evidence(), flow.lateAnswers(), flow.errors(), plan.sample());
        answers.resume(events);
        Messages messages = new Messages(
                event ->
                        decoder.decode(catalog.histories().get(event.captureId()), Objects.requireNonNull(event.raw())),
                assignment.settings().transform(),
                flow.routes(),
                flow.throttle(),
                answers);
        SinkCaller caller = new SinkCaller(assignment.sink(), claim, deadline, answers, messages);
        new Sender(caller, answers, parked).send(events, assignment.sink().kind());

        // Decide
        SinkHealth health = answers.conclude();
        flow.breaker().record(health);
        if (!joint) {
            flow.rowWaits().record(events, outcomes::of);
        }
        boolean rowWaitIsFree = joint || flow.rowWaits().isWaitFree();
        Marks marks = Decision.decide(
                events,
                parked,
                outcomes,
                new Decision.Rules(assignment.isCopy(), assignment.settings().retry(), rowWaitIsFree));

        // Mark and commit
        claim.mark(marks, context);
        claim.commit();

        recordJoint(joint, parts, marks.processed());
        if (health.outage() == null && !joint) {
            flow.planner().recordClaim(plan, lanes, events, marks, deadline.elapsed());
        }
        showOutage(health, context);
        if (marks.size() == 0) {
            return Result.NOTHING;
        }
        flow.lostClaims().recordSuccess(lanes);
        report(marks, deadline.elapsed());
        return Result.MARKED;
    }

    private void recordJoint(boolean joint, int parts, List<ClaimedEvent> delivered) {
        if (joint) {
            boolean progress = delivered.stream().anyMatch(ClaimedEvent::wasTried);
            flow.jointClaims().record(parts, progress);
            if (progress) {
                flow.rowWaits().recordProgress();
            }
        }
    }

    /** Commits, because a claim that ends otherwise counts as a crash. */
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

    /** Keeps {@code rowpost.problems} in step with the breaker. */
    private void showOutage(SinkHealth health, ClaimContext context) {
        Optional<String> cause = flow.breaker().cause();
        if (cause.isPresent() || (context.outage() && health.answered())) {
            store.noteOutage(cause.orElse(null));
        }
    }

    private void report(Marks marks, Duration took) {
        int failed = marks.count(Marks.Status.FAILED);
        if (failed > 0) {
            LOG.warn(
                    "Queue {}: {} failed; rowpost.events has the cause",
                    assignment.queue(),
                    failed == 1 ? "1 event" : failed + " events");
        }
        Duration latency = marks.processed().stream()
                .filter(event -> !event.isReplay())
                .map(ClaimedEvent::raw)
                .filter(Objects::nonNull)
                .findFirst()
                .map(raw ->
                        Duration.between(Instant.EPOCH.plus(raw.capturedAtMicros(), ChronoUnit.MICROS), Instant.now()))
                .orElse(Duration.ZERO);
        shared.listener()
                .batch(
                        assignment.queue(),
                        new BatchReport(
                                marks.processed().size(),
                                marks.retries(),
                                failed,
                                marks.count(Marks.Status.HELD),
                                took,
                                latency));
    }
}
