/**
 * The loop that claims, delivers and marks, with all policy: order, holding, retries, the breaker and the rate limit.
 *
 * <p>{@link dev.rowpost.worker.Worker} runs a {@code QueueLoop} for each queue and one {@code Janitor}. A loop decides
 * when to claim, and a {@code Round} is one claim from lock to commit. It reaches the database through
 * {@code dev.rowpost.queue} alone, and knows sinks only by their interface. No thread sleeps while it holds a lane.
 */
@NullMarked
package dev.rowpost.worker;

import org.jspecify.annotations.NullMarked;
