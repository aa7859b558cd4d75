package dev.rowpost.worker;

import dev.rowpost.worker.delivery.ErrorLog;
import dev.rowpost.worker.delivery.LateAnswers;
import dev.rowpost.worker.flow.Breaker;
import dev.rowpost.worker.flow.ClaimPlanner;
import dev.rowpost.worker.flow.Evidence;
import dev.rowpost.worker.flow.JointClaims;
import dev.rowpost.worker.flow.LostClaims;
import dev.rowpost.worker.flow.MemoryBudget;
import dev.rowpost.worker.flow.Poller;
import dev.rowpost.worker.flow.RouteHealths;
import dev.rowpost.worker.flow.RowWaits;
import dev.rowpost.worker.flow.Throttle;
import java.time.Clock;

/** The state that a queue's threads share. It outlives a lost connection to the source. */
record FlowControl(
        Clock clock,
        ClaimPlanner planner,
        Poller poller,
        Breaker breaker,
        Throttle throttle,
        LostClaims lostClaims,
        RowWaits rowWaits,
        JointClaims jointClaims,
        Evidence evidence,
        RouteHealths routes,
        LateAnswers lateAnswers,
        ErrorLog errors) {

    static FlowControl of(Assignment assignment, Clock clock, MemoryBudget memory) {
        QueueSettings settings = assignment.settings();
        return new FlowControl(
                clock,
                new ClaimPlanner(
                        assignment.maxEventsPerClaim(),
                        Math.min(settings.batchBytes(), memory.bytesPerClaim()),
                        assignment.claimTimeout()),
                new Poller(clock),
                new Breaker(assignment.queue(), clock),
                new Throttle(assignment.queue(), settings.rateLimit(), clock),
                new LostClaims(),
                new RowWaits(clock, assignment.sink().chunkLoader().isPresent()),
                new JointClaims(clock, memory),
                new Evidence(clock),
                new RouteHealths(clock),
                new LateAnswers(clock),
                new ErrorLog(assignment.queue()));
    }
}
