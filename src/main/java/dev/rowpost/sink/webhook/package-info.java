/**
 * The {@code webhook} sink. It sends one signed POST for each event to the configured URL, and follows no redirect.
 *
 * <p>Read {@code WebhookSink} first. {@code Signer} adds the headers of Standard Webhooks, {@code RoutedUrl} fills in
 * an event's route, and {@code Slots} limits the requests in flight.
 */
@NullMarked
package dev.rowpost.sink.webhook;

import org.jspecify.annotations.NullMarked;
