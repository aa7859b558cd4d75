/**
 * What the built-in sinks and the worker tell each other beyond the public API. {@code SourceBatch} is the worker's
 * batch, and {@code Failure} is an error for which a sink can't say whether the event or the destination is at fault.
 * {@code ProducerRegistry} tells a sink which producers to fence.
 *
 * <p>Each interface that extends {@code Sink} adds one ability: a {@code MessageSink} takes routes, a {@code ChunkSink} takes
 * a backfill's {@code Chunk}, a {@code DatabaseSink} also takes joint claims, and an {@code AdvisingSink} adds to {@code doctor}.
 */
@NullMarked
package dev.rowpost.batch;

import org.jspecify.annotations.NullMarked;
