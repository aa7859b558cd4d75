package dev.rowpost.worker.flow;

import dev.rowpost.api.SinkUnavailableException;
import org.jspecify.annotations.Nullable;

/**
 * What a claim's calls have shown about the sink.
 *
 * @param outage what the sink threw, if it can't take anything
 * @param works whether it took an event, or said what is wrong with one
 * @param failures how many events failed in another way, such as by a timeout
 * @param firstFailures how many of those had never failed before
 */
public record SinkHealth(@Nullable SinkUnavailableException outage, boolean works, int failures, int firstFailures) {}
