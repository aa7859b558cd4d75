/**
 * The built-in sinks, one a package, and the interface through which verify reads a copy back. A sink knows
 * {@code api}, {@code postgres} and this package, and never the queue, the worker or another sink.
 */
@NullMarked
package dev.rowpost.sink;

import org.jspecify.annotations.NullMarked;
