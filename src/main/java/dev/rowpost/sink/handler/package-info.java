/** Sinks that call an application's own code, on the thread of the claim. */
@NullMarked
package dev.rowpost.sink.handler;

import org.jspecify.annotations.NullMarked;
