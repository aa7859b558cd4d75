/**
 * What the built-in sinks and the worker tell each other beyond the public API. {@code SourceBatch} is the worker's
 * batch, and {@code Failure} is an error for which a sink can't say whether the event or the destination is at fault.
 */
@NullMarked
package dev.rowpost.batch;

import org.jspecify.annotations.NullMarked;
