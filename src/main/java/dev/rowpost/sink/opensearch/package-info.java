/**
 * The {@code opensearch} sink, which also serves Elasticsearch. Each row is one document, written by {@code _bulk}. A
 * write carries its event's number as the version, so the index itself refuses one that comes late.
 *
 * <p>Read {@code OpenSearchSink} first, then {@code BulkRequest}, {@code BulkSender} and {@code BulkAnswers}.
 * {@code DocumentLocator} gives a row its index and id. {@code IndexReader} reads documents back, with a
 * {@code Scroll} for verify and a {@code ShardScan} for repairs.
 * {@code ChunkSender} writes a backfill's rows past the queue.
 */
@NullMarked
package dev.rowpost.sink.opensearch;

import org.jspecify.annotations.NullMarked;
