package dev.rowpost.monitor;

/** A worker's state, as a test sets it. */
final class SettableWorker implements WorkerState {
    volatile boolean live = true;
    volatile boolean ready = true;
    volatile String breaker = "closed";

    @Override
    public boolean isLive() {
        return live;
    }

    @Override
    public boolean isReady() {
        return ready;
    }

    @Override
    public String breaker(String queue) {
        return breaker;
    }
}
