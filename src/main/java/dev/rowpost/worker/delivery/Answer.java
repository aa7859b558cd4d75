package dev.rowpost.worker.delivery;

import dev.rowpost.api.Failure;
import dev.rowpost.queue.Mark;
import dev.rowpost.worker.flow.Evidence;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the sink said about one event. {@link Decision} turns it into a {@link Mark}. */
sealed interface Answer {
    Answer DELIVERED = new Delivered();

    record Delivered() implements Answer {}

    /** The transform left it out, or no endpoint takes it. For its key's order that is the same as a delivery. */
    record Skipped() implements Answer {}

    /** Where the failure's kind leaves a doubt, the blame is {@code UNKNOWN} until the claim's other answers are in. */
    record Failed(Failure failure, Evidence.Blame blame) implements Answer {}

    /** Its endpoint is disabled. */
    record Disabled() implements Answer {}

    /** Its request is still under way, and will have ended within the lease. */
    record Running(Duration lease) implements Answer {}

    /** The sink has no room for it now. */
    record PutOff(Duration delay, @Nullable Failure why) implements Answer {}
}
