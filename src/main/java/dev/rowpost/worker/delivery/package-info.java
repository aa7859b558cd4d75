/**
 * Sends a claim's events to the sink, and decides what becomes of each.
 *
 * <p>{@code Sender} chooses which events go in which call, so that each key keeps its order. {@code SinkCaller} makes
 * the calls and collects the {@code Outcomes}. {@code Decision} turns those into marks; it is a pure function.
 */
@NullMarked
package dev.rowpost.worker.delivery;

import org.jspecify.annotations.NullMarked;
