/**
 * A queue's {@code transform}: jq expressions that choose which events a stream sink gets, and in what form.
 *
 * <p>The worker applies a {@code Transform} just before it calls the sink, and passes on a {@code TransformedEvent},
 * whose JSON is the body. So every sink sends the body without knowing of transforms. A sink that has keys, headers or
 * routes reads them through {@code sink.Message}. The {@code jq} package runs the expressions.
 */
@NullMarked
package dev.rowpost.transform;

import org.jspecify.annotations.NullMarked;
