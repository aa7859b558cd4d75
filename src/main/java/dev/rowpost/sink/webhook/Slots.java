package dev.rowpost.sink.webhook;

import dev.rowpost.endpoint.EndpointSink;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Limits the requests in flight: {@code concurrency} for each route, and a multiple of that for all routes together.
 *
 * <p>Any number of endpoints may hang. So there a request that has become slow leaves the shared slots to others, and then
 * counts only towards {@link #MAX_LOAD}. Half of that is kept for the routes that are neither slow nor failing.
 */
final class Slots {
    private static final int ROUTES_AT_ONCE = 8;
    private static final int MAX_SHARED = 1024;

    /** A request has a thread, a connection, its event and its body. It counts once, and once more for each {@link #BYTES_PER_LOAD}. */
    private static final int MAX_LOAD = 2048;

    private static final int BYTES_PER_LOAD = 16 * 1024;

    /** A route whose events add this much starts no further request, so that one customer's large events don't stop all others. */
    private static final int MAX_LOAD_OF_ROUTE = MAX_LOAD / 8;

    /** A failing route that has no room and no request isn't worth waiting for. */
    private static final Duration STALL_WHILE_FAILING = Duration.ofSeconds(5);

    record Route(String name, boolean failing) {}

    private static final class InFlight {
        int requests;
        int slow;
        int load;
        long lastStart;
    }

    private final int perRoute;
    private final Semaphore shared;
    private final Optional<Duration> slowAfter;

    /** Has only the routes with a request in flight. */
    private final Map<String, InFlight> byRoute = new HashMap<>();

    private int load;

    private Slots(int perRoute, int shared, Optional<Duration> slowAfter) {
        this.perRoute = perRoute;
        this.shared = new Semaphore(Math.min(MAX_SHARED, shared), true);
        this.slowAfter = slowAfter;
    }

    static Slots forUrl(int concurrency, boolean routed) {
        return routed
                ? new Slots(concurrency, ROUTES_AT_ONCE * concurrency, Optional.empty())
                : new Slots(Integer.MAX_VALUE, concurrency, Optional.empty());
    }

    static Slots forEndpoints(int concurrency) {
        return new Slots(concurrency, ROUTES_AT_ONCE * concurrency, Optional.of(EndpointSink.PATIENCE));
    }

    /** Takes a shared slot, which must then be {@linkplain #assign assigned} or given back. */
    boolean take(Duration maxWait) throws InterruptedException {
        return shared.tryAcquire(maxWait.toNanos(), TimeUnit.NANOSECONDS);
    }

    void giveBack() {
        shared.release();
    }

    /** Returns none if the route has all the requests that it may. */
    synchronized Optional<Slot> assign(Route route) {
        return hasRoom(route) ? Optional.of(new Slot(route.name())) : Optional.empty();
    }

    /** For a route that has no room: the time since its last request started. */
    synchronized Duration stalledFor(Route route) {
        InFlight inFlight = byRoute.get(route.name());
        if (inFlight != null) {
            return Duration.ofNanos(System.nanoTime() - inFlight.lastStart);
        }
        return route.failing() ? STALL_WHILE_FAILING : Duration.ZERO;
    }

    /** Waits until some request ends, unless one of these routes has room already. Returns how long it waited. */
    @SuppressWarnings("WaitNotInLoop") // The caller loops.
    synchronized Duration awaitRoom(Set<Route> routes, Duration maxWait) throws InterruptedException {
        if (routes.stream().anyMatch(this::hasRoom)) {
            return Duration.ZERO;
        }
        long began = System.nanoTime();
        TimeUnit.NANOSECONDS.timedWait(this, maxWait.toNanos());
        return Duration.ofNanos(System.nanoTime() - began);
    }

    private boolean hasRoom(Route route) {
        InFlight inFlight = byRoute.get(route.name());
        boolean hasMemory = inFlight == null || inFlight.load - inFlight.requests < MAX_LOAD_OF_ROUTE;
        boolean troubled = route.failing() || (inFlight != null && inFlight.slow > 0);
        return (inFlight == null || inFlight.requests < perRoute)
                && (slowAfter.isEmpty() || (hasMemory && load < (troubled ? MAX_LOAD / 2 : MAX_LOAD)));
    }

    /** One request's place. */
    final class Slot {
        private final String route;
        private final InFlight inFlight;
        private final CompletableFuture<Boolean> timer = new CompletableFuture<>();
        private int ownLoad;
        private boolean slow;
        private boolean released;

        private Slot(String route) {
            this.route = route;
            inFlight = byRoute.computeIfAbsent(route, name -> new InFlight());
            inFlight.requests++;
            inFlight.lastStart = System.nanoTime();
        }

        /** The request starts now, and keeps this much memory. */
        @SuppressWarnings("FutureReturnValueIgnored") // The action doesn't throw.
        void start(long bytes) {
            synchronized (Slots.this) {
                ownLoad = (int) (1 + bytes / BYTES_PER_LOAD);
                load += ownLoad;
                inFlight.load += ownLoad;
            }
            slowAfter.ifPresent(time -> timer.completeOnTimeout(true, time.toNanos(), TimeUnit.NANOSECONDS)
                    .thenRun(this::countAsSlow));
        }

        void countAsSlow() {
            synchronized (Slots.this) {
                if (!released && !slow) {
                    slow = true;
                    inFlight.slow++;
                    shared.release();
                }
            }
        }

        void release() {
            synchronized (Slots.this) {
                released = true;
                load -= ownLoad;
                inFlight.load -= ownLoad;
                if (slow) {
                    inFlight.slow--;
                } else {
                    shared.release();
                }
                if (--inFlight.requests == 0) {
                    byRoute.remove(route);
                }
                Slots.this.notifyAll();
            }
            timer.complete(false);
        }
    }
}
