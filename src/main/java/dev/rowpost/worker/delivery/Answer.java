package dev.rowpost.worker.delivery;

import dev.rowpost.api.Outcome;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.worker.flow.Evidence;
import dev.rowpost.worker.flow.RouteHealth;
import org.jspecify.annotations.Nullable;

/** What came back for one event that was sent. */
sealed interface Answer {
    /** The event went through, or the sink knows what is wrong with it. */
    record Certain(Outcome outcome) implements Answer {}

    /** It didn't go through, and the evidence will say whose fault that is. */
    record Uncertain(
            Evidence.Observation observation, @Nullable RouteHealth route) implements Answer {}

    /** The sink knows that it can't take anything. */
    record Unavailable(SinkUnavailableException outage) implements Answer {}

    /** Nothing did, so the event stays pending. */
    record None() implements Answer {}
}
