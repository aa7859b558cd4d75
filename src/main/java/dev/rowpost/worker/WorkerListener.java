package dev.rowpost.worker;

/** Hears of each batch, on the thread that delivered it. */
@FunctionalInterface
public interface WorkerListener {
    WorkerListener NONE = (queue, report) -> {};

    void batch(String queue, BatchReport report);
}
