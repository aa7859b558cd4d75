/**
 * A customer's endpoint: the URL and the secrets that the source stores for one route.
 *
 * <p>A claim reads the {@code Endpoint} of each of its routes, and gives it to an {@code EndpointSink} with the event.
 * Endpoints belong to different people, so one's failure says nothing about another, and never stops the queue.
 */
@NullMarked
package dev.rowpost.endpoint;

import org.jspecify.annotations.NullMarked;
