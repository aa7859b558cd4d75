package dev.rowpost.queue;

import java.time.Duration;

/** Limits a repeated query to a share of the server's time. One thread uses it. */
public final class ServerTimeBudget {
    private final int pausePerQueryTime;
    private final long maxSavedNanos;
    private final long maxPauseNanos;
    private long notBefore;

    /**
     * @param maxSaved unused time is saved up to this much, so that one slow query delays no other
     * @param maxPause the query may run after this long, whatever it costs
     */
    public ServerTimeBudget(int percent, Duration maxSaved, Duration maxPause) {
        pausePerQueryTime = 100 / percent;
        maxSavedNanos = maxSaved.toNanos();
        maxPauseNanos = maxPause.toNanos();
        notBefore = System.nanoTime() - maxSavedNanos;
    }

    public boolean isAvailable() {
        return System.nanoTime() - notBefore >= 0;
    }

    public void spend(Duration serverTime) {
        long now = System.nanoTime();
        long saved = Math.min(now - notBefore, maxSavedNanos);
        notBefore = now + Math.min(pausePerQueryTime * serverTime.toNanos() - saved, maxPauseNanos);
    }
}
