package dev.rowpost.sink.webhook;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Limits the requests in flight: {@code concurrency} for each route, and a multiple of that for all routes together. */
final class Slots {
    private static final int ROUTES_AT_ONCE = 8;
    private static final int MAX_TOTAL = 1024;

    private static final class InFlight {
        int requests;
        long lastStart;
    }

    private final int perRoute;
    private final Semaphore total;

    /** Has only the routes with a request in flight. */
    private final Map<String, InFlight> byRoute = new HashMap<>();

    private final boolean routed;

    Slots(int concurrency, boolean routed) {
        this.routed = routed;
        perRoute = concurrency;
        total = new Semaphore(routed ? Math.min(MAX_TOTAL, ROUTES_AT_ONCE * concurrency) : concurrency, true);
    }

    /** Takes a slot for any route, which must then be {@linkplain #assign assigned} or given back. */
    boolean take(Duration maxWait) throws InterruptedException {
        return total.tryAcquire(maxWait.toNanos(), TimeUnit.NANOSECONDS);
    }

    void giveBack() {
        total.release();
    }

    /** Returns false if the route has all the requests that it may. */
    synchronized boolean assign(String route) {
        InFlight inFlight = byRoute.computeIfAbsent(route, name -> new InFlight());
        if (routed && inFlight.requests == perRoute) {
            return false;
        }
        inFlight.requests++;
        inFlight.lastStart = System.nanoTime();
        return true;
    }

    synchronized void release(String route) {
        byRoute.computeIfPresent(route, (name, inFlight) -> --inFlight.requests == 0 ? null : inFlight);
        total.release();
        notifyAll();
    }

    /** For how long the route has had no slot free. */
    synchronized Duration fullFor(String route) {
        InFlight inFlight = byRoute.get(route);
        return inFlight == null || inFlight.requests < perRoute
                ? Duration.ZERO
                : Duration.ofNanos(System.nanoTime() - inFlight.lastStart);
    }

    /** Waits until some request ends, unless one of these routes has room already. */
    @SuppressWarnings("WaitNotInLoop") // The caller loops.
    synchronized void awaitRoom(Set<String> routes, Duration maxWait) throws InterruptedException {
        if (routes.stream().noneMatch(route -> fullFor(route).isZero())) {
            wait(maxWait.toMillis());
        }
    }
}
