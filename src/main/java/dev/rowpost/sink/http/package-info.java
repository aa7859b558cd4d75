/**
 * The HTTP client that the {@code webhook} and {@code opensearch} sinks share. It follows no redirect, limits the time
 * and the size of every response, and keeps paths, queries and credentials out of messages.
 *
 * <p>Read {@code HttpOptions} first, then {@code HttpEndpoint} and {@code HttpReply}.
 */
@NullMarked
package dev.rowpost.sink.http;

import org.jspecify.annotations.NullMarked;
