package dev.rowpost.worker;

import dev.rowpost.queue.SourceConnections;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Clock;

/** What all of a worker's queues share. */
record WorkerResources(
        SourceConnections source, MemoryBudget memory, WorkerListener listener, StopSignal stop, Clock clock) {
    /** The same, with a signal that can stop one queue alone. */
    WorkerResources forOneQueue() {
        return new WorkerResources(source, memory, listener, stop.newChild(), clock);
    }
}
