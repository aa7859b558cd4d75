/**
 * The HTTP client that the {@code webhook} and {@code opensearch} sinks share. It follows no redirect, limits the time
 * and the size of every response, and keeps paths, queries and credentials out of messages.
 *
 * <p>Read {@code HttpOptions} first, then {@code HttpEndpoint}, {@code Exchange} and {@code HttpReply}.
 * A {@code Client} has the {@code Connections}, which set up Apache HttpClient with {@code Addresses} and
 * {@code LenientExecutor}. {@code CustomerClient} is for URLs that aren't trusted, and connects only to
 * {@code AllowedAddresses}.
 */
@NullMarked
package dev.rowpost.sink.http;

import org.jspecify.annotations.NullMarked;
