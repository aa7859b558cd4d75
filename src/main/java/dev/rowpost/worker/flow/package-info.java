/**
 * Decides when a queue's next claim begins and how large it is. A queue's threads share one instance of each class, and
 * all of them take the time from a {@link java.time.Clock} that a test can move.
 *
 * <p>{@code ClaimPlanner} sizes a claim, and {@code Deadline} limits its time. {@code Poller} spaces the polls of an idle
 * queue, {@code SinkHealth} finds out whose fault a failure is and stops claims during an outage, and
 * {@code Throttle} is the rate limit.
 */
@NullMarked
package dev.rowpost.worker.flow;

import org.jspecify.annotations.NullMarked;
