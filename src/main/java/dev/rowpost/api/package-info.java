/**
 * What handlers and sinks see: events, batches, outcomes and options. With {@code Rowpost} this is all of
 * Rowpost's public Java API. It depends on the JDK alone.
 */
@NullMarked
package dev.rowpost.api;

import org.jspecify.annotations.NullMarked;
