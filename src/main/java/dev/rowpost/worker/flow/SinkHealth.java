package dev.rowpost.worker.flow;

import dev.rowpost.api.Failure;
import dev.rowpost.queue.ClaimedEvent;
import dev.rowpost.queue.State;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Evidence} and the {@link Breaker} of a queue, and of the routes that it has used most recently. A routed
 * event's answer counts for both. So one route's outage leaves the others alone, and many routes' is the queue's.
 */
public final class SinkHealth {
    private static final int MAX_ROUTES = 1000;
    private static final int EVENTS_REMEMBERED = 20_000;
    private static final int EVENTS_REMEMBERED_PER_ROUTE = 500;
    private static final Duration MAX_PROBE_DELAY = Duration.ofSeconds(30);
    private static final int OUTAGE_TIME_PER_PROBE_DELAY = 4;

    private record Destination(Evidence evidence, Breaker breaker) {}

    private final Clock clock;
    private final Destination queue;
    private final Map<String, Destination> routes = new LinkedHashMap<>(16, 0.75f, true);

    public SinkHealth(String name, Clock clock) {
        this.clock = clock;
        queue = new Destination(new Evidence(clock, EVENTS_REMEMBERED), new Breaker(clock));
        queue.breaker().logFor(name);
    }

    /** The queue's. */
    public Breaker breaker() {
        return queue.breaker();
    }

    /** The queue's. */
    public Evidence evidence() {
        return queue.evidence();
    }

    /** Returns the outage that keeps an event of this route from being sent now. If there is none, end with {@link #endCall}. */
    public Optional<Failure> admit(String route) {
        Destination to = of(route);
        // While only a few keys have failed, each other key is tried, since it may show that the route works.
        boolean denied = to.breaker().acquirePermission() == Breaker.Permission.DENIED;
        return denied && to.evidence().manyKeysFail() ? to.evidence().outage() : Optional.empty();
    }

    /** Takes {@link Evidence#now()} from when the request began. */
    public void recordSuccess(ClaimedEvent event, @Nullable String route, long began) {
        queue.evidence().recordSuccess(event, began);
        if (route != null) {
            of(route).evidence().recordSuccess(event, began);
        }
    }

    public void recordFailure(ClaimedEvent event, @Nullable String route, Failure failure) {
        if (route == null) {
            queue.evidence().recordFailure(event, failure, null);
            return;
        }
        Evidence own = of(route).evidence();
        boolean wasDown = event.is(State.ROUTE_DOWN) || own.outage().isPresent();
        own.recordFailure(event, failure, null);
        if (!wasDown) {
            // What a status usually means, and a Retry-After, speak of the route alone.
            queue.evidence()
                    .recordFailure(event, failure.withKind(Failure.Kind.RETRY).withRetryAfter(Duration.ZERO), route);
            own.outage().ifPresent(outage -> queue.evidence().recordRouteDown(route));
        }
    }

    /** For the event's last failure. A routed event is blamed only if the queue's evidence agrees with its route's. */
    public Evidence.Blame blame(ClaimedEvent event, @Nullable String route) {
        Evidence.Blame inQueue = queue.evidence().blame(event);
        if (route == null || inQueue == Evidence.Blame.SINK) {
            return inQueue;
        }
        // To a route's own evidence, the route is the sink.
        Evidence.Blame inRoute = of(route).evidence().blame(event);
        return inRoute == Evidence.Blame.SINK
                ? Evidence.Blame.ROUTE
                : inRoute == Evidence.Blame.EVENT ? inQueue : inRoute;
    }

    /** Gives the breaker of a route, or with null of the queue, the result of a claim that has sent it events. */
    public void endCall(@Nullable String route) {
        Destination to = route == null ? queue : of(route);
        to.evidence().outage().ifPresentOrElse(to.breaker()::recordOutage, to.breaker()::recordSuccess);
    }

    /** How long a route that is down waits for its next probe. */
    public Duration probeDelay(String route) {
        return Durations.min(MAX_PROBE_DELAY, of(route).breaker().outageTime().dividedBy(OUTAGE_TIME_PER_PROBE_DELAY));
    }

    /** A route that was forgotten starts as healthy. */
    private synchronized Destination of(String route) {
        Destination found = routes.computeIfAbsent(
                route, name -> new Destination(new Evidence(clock, EVENTS_REMEMBERED_PER_ROUTE), new Breaker(clock)));
        if (routes.size() > MAX_ROUTES) {
            routes.remove(routes.keySet().iterator().next());
        }
        return found;
    }
}
