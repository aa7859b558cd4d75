package dev.rowpost.worker.flow;

import dev.rowpost.api.Failure;
import dev.rowpost.endpoint.Endpoint;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.State;
import java.time.Clock;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link Evidence} and the {@link Breaker} of a queue. With no routes, each method only passes on to those two.
 *
 * <p>A route that has failed recently has its own pair, and an answer counts for both the route and the queue. So if one
 * route is down, the others go on, and if many are, the queue has an outage. Customers' endpoints are unrelated to each
 * other, so their failures never count for the queue.
 */
public final class SinkHealth {
    private static final int MAX_ROUTES = 5000;
    private static final int EVENTS_REMEMBERED = 20_000;
    private static final int EVENTS_REMEMBERED_PER_ROUTE = 500;
    private static final int EVENTS_REMEMBERED_IN_ALL_ROUTES = 100_000;
    private static final Duration MAX_PROBE_DELAY = Duration.ofSeconds(30);
    private static final int OUTAGE_TIME_PER_PROBE_DELAY = 4;

    /** Thousands of endpoints may be down for days. */
    private static final Duration MIN_ENDPOINT_PROBE_DELAY = Duration.ofSeconds(5);

    private static final Duration MAX_ENDPOINT_PROBE_DELAY = Duration.ofMinutes(10);

    private record Destination(Evidence evidence, Breaker breaker, AtomicInteger remembered) {
        Destination(Clock clock, int maxRemembered) {
            this(new Evidence(clock, maxRemembered), new Breaker(clock), new AtomicInteger());
        }
    }

    private final Clock clock;
    private final boolean routesCountForQueue;
    private final Destination queue;
    private final Map<String, Destination> routes = new LinkedHashMap<>(16, 0.75f, true);
    private int rememberedInRoutes;

    public SinkHealth(String name, Clock clock, SinkTraits sink) {
        this.clock = clock;
        routesCountForQueue = sink.routesCountForQueue();
        queue = new Destination(clock, EVENTS_REMEMBERED);
        queue.breaker().logFor(name);
    }

    public boolean routesCountForQueue() {
        return routesCountForQueue;
    }

    /** The queue's own breaker. */
    public Breaker breaker() {
        return queue.breaker();
    }

    /** The queue's own evidence. */
    public Evidence evidence() {
        return queue.evidence();
    }

    /** {@code began} is what {@link Evidence#now()} returned when the request began. */
    public void recordSuccess(ClaimedEvent event, @Nullable String route, long began) {
        queue.evidence().recordSuccess(event, began);
        Destination to = route == null ? null : event.is(State.ROUTE_DOWN) ? add(route) : find(route);
        if (to != null) {
            to.evidence().recordSuccess(event, began);
        }
    }

    public void recordFailure(ClaimedEvent event, @Nullable String route, Failure failure) {
        if (route == null) {
            queue.evidence().recordFailure(event, failure, null);
            return;
        }
        Evidence own = add(route).evidence();
        boolean wasDown = event.is(State.ROUTE_DOWN) || own.outage().isPresent();
        own.recordFailure(event, failure, null);
        if (!wasDown && routesCountForQueue) {
            // A 503 or a Retry-After is about this route only, so the queue counts a plain failure.
            queue.evidence()
                    .recordFailure(event, failure.withKind(Failure.Kind.RETRY).withRetryAfter(Duration.ZERO), route);
            own.outage().ifPresent(outage -> queue.evidence().recordRouteDown(route));
        }
    }

    /** Whose fault the event's last failure was. A routed event is blamed only if both its route and the queue blame it. */
    public Evidence.Blame blame(ClaimedEvent event, @Nullable String route) {
        Evidence.Blame inQueue = !routesCountForQueue && route != null
                ? Evidence.Blame.EVENT
                : queue.evidence().blame(event);
        if (route == null || inQueue == Evidence.Blame.SINK) {
            return inQueue;
        }
        // To a route's own evidence, the route is the sink.
        Destination to = find(route);
        Evidence.Blame inRoute =
                to == null ? Evidence.Blame.UNKNOWN : to.evidence().blame(event);
        return inRoute == Evidence.Blame.SINK
                ? Evidence.Blame.ROUTE
                : inRoute == Evidence.Blame.EVENT ? inQueue : inRoute;
    }

    /** Updates the route's breaker after a claim has sent it events. With a null route, it updates the queue's. */
    public void endCall(@Nullable String route) {
        Destination to = route == null ? queue : find(route);
        if (to != null) {
            to.evidence().outage().ifPresentOrElse(to.breaker()::recordOutage, to.breaker()::recordSuccess);
        }
    }

    // The methods below are only for routes.

    /** Returns the route's outage, or nothing if an event may be sent to it now. After sending, call {@link #endCall}. */
    public Optional<Failure> admit(String route) {
        Destination to = find(route);
        if (to == null) {
            return Optional.empty();
        }
        // While only a few keys have failed, each other key is tried, since it may show that the route works.
        boolean denied = to.breaker().acquirePermission() == Breaker.Permission.DENIED;
        return denied && to.evidence().manyKeysFail() ? to.evidence().outage() : Optional.empty();
    }

    /** How long a route that is down waits for its next probe. */
    public Duration probeDelay(String route) {
        Destination to = find(route);
        Duration outage = to == null ? Duration.ZERO : to.breaker().outageTime();
        return Durations.min(MAX_PROBE_DELAY, outage.dividedBy(OUTAGE_TIME_PER_PROBE_DELAY));
    }

    /** The same for an endpoint. The source knows since when it fails, so a worker's restart changes nothing. */
    public static Duration probeDelay(Endpoint endpoint) {
        Duration half = endpoint.failingFor().orElse(Duration.ZERO).dividedBy(2);
        return Durations.max(MIN_ENDPOINT_PROBE_DELAY, Durations.min(MAX_ENDPOINT_PROBE_DELAY, half));
    }

    /** Null for a route that hasn't failed or was forgotten, which counts as healthy. */
    private synchronized @Nullable Destination find(String route) {
        return routes.get(route);
    }

    /** Finds or adds the route, and counts one more event for it. Past the limits, the least recently used routes go. */
    private synchronized Destination add(String route) {
        Destination found = routes.computeIfAbsent(route, name -> new Destination(clock, EVENTS_REMEMBERED_PER_ROUTE));
        if (found.remembered().get() < EVENTS_REMEMBERED_PER_ROUTE) {
            found.remembered().incrementAndGet();
            rememberedInRoutes++;
        }
        Iterator<Destination> oldest = routes.values().iterator();
        while (routes.size() > MAX_ROUTES || rememberedInRoutes > EVENTS_REMEMBERED_IN_ALL_ROUTES) {
            rememberedInRoutes -= oldest.next().remembered().get();
            oldest.remove();
        }
        return found;
    }
}
