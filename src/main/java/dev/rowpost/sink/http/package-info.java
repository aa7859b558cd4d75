/**
 * The HTTP client that the {@code webhook} and {@code opensearch} sinks share. It follows no redirect, limits the time
 * and the size of every response, and keeps paths, queries and credentials out of messages.
 *
 * <p>Read {@code HttpOptions} first, then {@code HttpEndpoint}, {@code Exchange} and {@code HttpReply}.
 * {@code Connector} opens a {@code Connection}, and {@code IdleConnections} keeps it.
 *
 * <p>It is built from Apache HttpCore, which has no logger. Apache HttpClient's own client and pool would print
 * hosts, headers and bodies in an application whose log is at level DEBUG.
 */
@NullMarked
package dev.rowpost.sink.http;

import org.jspecify.annotations.NullMarked;
