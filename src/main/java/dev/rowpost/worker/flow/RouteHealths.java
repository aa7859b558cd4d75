package dev.rowpost.worker.flow;

import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.Map;

/** The health of the routes that a queue has used most recently. A route that was forgotten starts as healthy. */
public final class RouteHealths {
    private static final int MAX_ROUTES = 1000;

    private final Clock clock;
    private final Map<String, RouteHealth> byRoute = new LinkedHashMap<>(16, 0.75f, true);

    public RouteHealths(Clock clock) {
        this.clock = clock;
    }

    public synchronized RouteHealth of(String route) {
        RouteHealth health = byRoute.computeIfAbsent(route, name -> new RouteHealth(clock));
        if (byRoute.size() > MAX_ROUTES) {
            byRoute.remove(byRoute.keySet().iterator().next());
        }
        return health;
    }
}
