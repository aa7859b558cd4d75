/**
 * The built-in sinks, one in each sub-package, and what they share. A sink writes a batch and answers for each event.
 * Order, retries and the circuit breaker belong to the worker. A sink may use {@code api}, {@code postgres},
 * {@code sink.http}, {@code sink.broker} and this package, but never the queue, the worker or another sink. The sinks in
 * {@code handler} call an application's own code.
 *
 * <p>Read {@link dev.rowpost.api.Sink} first, then the {@code webhook} sink. A stream sink takes a message's key and headers
 * from {@code Message}, and names its destination with a {@code NameTemplate}. A copy sink names its rows with an
 * {@code IdTemplate}, and implements {@code readCopy}, through which verify reads the copy back.
 * {@code Failures} has the causes that several sinks share.
 */
@NullMarked
package dev.rowpost.sink;

import org.jspecify.annotations.NullMarked;
