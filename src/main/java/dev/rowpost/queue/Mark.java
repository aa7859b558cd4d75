package dev.rowpost.queue;

import dev.rowpost.api.Failure;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What becomes of one claimed event. An event that gets no mark stays as it is. */
public sealed interface Mark {
    ClaimedEvent event();

    /** It moves to history. */
    record Processed(ClaimedEvent event) implements Mark {}

    /** It moves to history without having been sent. */
    record Skipped(ClaimedEvent event) implements Mark {}

    /**
     * It moves to the parked table, or gets a new state there.
     *
     * @param failure null keeps the last one
     * @param delay until a claim may read it again, or null if it waits for something else
     */
    record Parked(
            ClaimedEvent event,
            State state,
            int attempts,
            @Nullable Failure failure,
            @Nullable String route,
            @Nullable Duration delay)
            implements Mark {}
}
