package dev.rowpost.worker.flow;

import dev.rowpost.api.SinkUnavailableException;
import org.jspecify.annotations.Nullable;

/**
 * What a claim's calls have shown about the sink.
 *
 * @param outage why it can't take anything, by its own word or by the evidence
 * @param answered whether it has answered for any event
 */
public record SinkHealth(@Nullable SinkUnavailableException outage, boolean answered) {}
