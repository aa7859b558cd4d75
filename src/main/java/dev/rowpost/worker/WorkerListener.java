package dev.rowpost.worker;

/** Is told of each committed claim, on the thread that delivered it. */
@FunctionalInterface
public interface WorkerListener {
    WorkerListener NONE = (queue, report) -> {};

    void batch(String queue, BatchReport report);
}
