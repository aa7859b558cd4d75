/**
 * The {@code webhook} sink: one signed POST an event. It talks to the configured URL and follows no redirect.
 */
@NullMarked
package dev.rowpost.sink.webhook;

import org.jspecify.annotations.NullMarked;
