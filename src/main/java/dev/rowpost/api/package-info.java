/**
 * What handlers and sinks see: events, batches, outcomes, failures and options. With {@code Rowpost} and {@code dev.rowpost.spring}
 * this is all of Rowpost's public Java API. It depends only on the JDK and JSpecify's annotations.
 */
@NullMarked
package dev.rowpost.api;

import org.jspecify.annotations.NullMarked;
