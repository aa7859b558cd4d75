package dev.rowpost.monitor;

/** What the monitor asks of a worker. Every answer comes from memory, at once. */
public interface WorkerState {
    /** False if only a restart can help. */
    boolean isLive();

    /** Whether the worker has started and reaches its source. */
    boolean isReady();

    /** {@code closed}, {@code open} or {@code half_open}. */
    String breaker(String queue);
}
