/**
 * The {@code webhook} sink. It sends one signed POST for each event, and follows no redirect.
 *
 * <p>Read {@code WebhookSink} first. {@code UrlWebhook} sends to the configured URL, in which {@code RoutedUrl} fills in
 * an event's route, and {@code EndpointWebhook} to customers' endpoints. {@code Signer} adds the headers of Standard
 * Webhooks, and {@code Slots} limits the requests in flight.
 */
@NullMarked
package dev.rowpost.sink.webhook;

import org.jspecify.annotations.NullMarked;
