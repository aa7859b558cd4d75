package dev.rowpost.worker;

import dev.rowpost.queue.SourceConnections;
import dev.rowpost.worker.flow.MemoryBudget;
import java.time.Clock;

/** What all of a worker's queues share. */
record WorkerResources(
        SourceConnections source, MemoryBudget memory, WorkerListener listener, StopSignal stop, Clock clock) {}
