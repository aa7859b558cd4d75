/**
 * The HTTP client that the {@code webhook} and {@code opensearch} sinks share. It follows no redirect, limits the time
 * and the size of every response, and keeps paths, queries and credentials out of messages.
 *
 * <p>Read {@code HttpOptions} first, then {@code HttpEndpoint}, {@code Exchange} and {@code HttpReply}.
 * {@code Connections} sets up Apache HttpClient, with {@code Addresses} and {@code LenientExecutor}.
 */
@NullMarked
package dev.rowpost.sink.http;

import org.jspecify.annotations.NullMarked;
