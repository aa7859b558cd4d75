package dev.rowpost.worker;

import dev.rowpost.queue.SourceConnections;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Clock;

/**
 * What all of a worker's queues share.
 *
 * @param stop says to begin no new work
 * @param abort says to give up an open cut too, however much of it is done. It sets {@code stop}.
 */
record WorkerResources(
        SourceConnections source,
        MemoryBudget memory,
        WorkerListener listener,
        StopSignal stop,
        StopSignal abort,
        Clock clock) {
    /** The same, with signals for one queue alone. */
    WorkerResources forOneQueue() {
        StopSignal abortQueue = abort.newChild();
        return new WorkerResources(source, memory, listener, abortQueue.newChild(), abortQueue, clock);
    }
}
