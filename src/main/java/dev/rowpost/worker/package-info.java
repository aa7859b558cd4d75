/**
 * Delivers queues. It reaches the database through {@code dev.rowpost.queue}, and for repairs
 * through {@code dev.rowpost.verify}. It knows sinks only by their
 * interface.
 *
 * <p>Read {@code ClaimProcessor} first: its {@code process} method is one claim, from locking lanes to the commit.
 * {@code QueueWorker.step} is what happens between claims, and {@code QueueThread} repeats that step. {@link
 * dev.rowpost.worker.Worker} starts those threads, a {@code Janitor} and a {@code SharedPoll}. On a reload it replaces
 * single queues, each of which has {@code StopSignal}s of its own.
 * {@code CutProcessor} makes the claims for a sink that keeps transactions. No other claim sleeps while it has
 * lanes locked; these do, between two batches under a rate limit.
 *
 * <p>{@code delivery} sends a claim's events and decides their marks. {@code flow} decides when the next claim begins
 * and how large it is.
 */
@NullMarked
package dev.rowpost.worker;

import org.jspecify.annotations.NullMarked;
