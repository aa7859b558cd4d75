/**
 * Sends a claim's events to the sink, and decides what becomes of each.
 *
 * <p>{@code Sender} chooses which events go in which call, so that each key keeps its order, and a {@code SinkBatch} is one
 * call. What the sink says about an event is an {@code Answer}, which {@code Answers} collects. {@code Decision} turns it
 * into a {@code Mark}, and is a pure function.
 *
 * <p>Leave the rest for later. {@code CopySender}, {@code CopyDecision} and {@code RowEvents} are for copy sinks,
 * {@code Leases} is for slow requests, and {@code EndpointSteps} for customers' endpoints.
 */
@NullMarked
package dev.rowpost.worker.delivery;

import org.jspecify.annotations.NullMarked;
