package dev.rowpost.worker;

import dev.rowpost.queue.CutClaim;
import dev.rowpost.worker.delivery.ErrorLog;
import dev.rowpost.worker.delivery.Leases;
import dev.rowpost.worker.flow.Breaker;
import dev.rowpost.worker.flow.ClaimPlanner;
import dev.rowpost.worker.flow.FlushTimer;
import dev.rowpost.worker.flow.LostClaims;
import dev.rowpost.worker.flow.MemoryBudget;
import dev.rowpost.worker.flow.Poller;
import dev.rowpost.worker.flow.RowWaits;
import dev.rowpost.worker.flow.SinkHealth;
import dev.rowpost.worker.flow.SinkTraits;
import dev.rowpost.worker.flow.Throttle;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The state that a queue's threads share. It outlives a lost connection to the source.
 *
 * @param renewedUntil the end of the time that a claim of many batches last gave itself
 */
record FlowControl(
        Clock clock,
        ClaimPlanner planner,
        Poller poller,
        SourceHealth source,
        SinkHealth health,
        Throttle throttle,
        FlushTimer flushTimer,
        LostClaims lostClaims,
        RowWaits rowWaits,
        Leases leases,
        ErrorLog errors,
        AtomicReference<Instant> renewedUntil) {
    static FlowControl of(Assignment assignment, Clock clock, MemoryBudget memory) {
        QueueSettings settings = assignment.settings();
        long bytes = Math.min(settings.batchBytes(), memory.bytesPerClaim());
        SinkTraits sink = SinkTraits.of(assignment.sink());
        return new FlowControl(
                clock,
                new ClaimPlanner(assignment.maxEventsPerClaim(), bytes, assignment.claimTimeout(), sink),
                new Poller(clock),
                new SourceHealth(assignment.queue(), clock),
                new SinkHealth(assignment.queue(), clock, sink),
                new Throttle(assignment.queue(), settings.rateLimit(), clock),
                new FlushTimer(assignment.sink().flushInterval(), clock),
                new LostClaims(),
                new RowWaits(clock),
                new Leases(clock, sink),
                new ErrorLog(assignment.queue()),
                new AtomicReference<>(Instant.MIN));
    }

    /** Gives a claim this much time from now. */
    void renew(CutClaim claim, Duration time, long sent) {
        claim.renew(time, sent);
        renewedUntil.set(clock.instant().plus(time));
    }

    Breaker breaker() {
        return health.breaker();
    }
}
