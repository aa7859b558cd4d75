/**
 * The {@code redis} sink, which is two: {@code StreamSink} adds each event to a stream, and {@code CacheSink} keeps each
 * row under a key. Both use one primary server, and refuse Cluster and Sentinel.
 *
 * <p>Read {@code RedisConnection} first, then either sink. {@code CacheKeys} keeps tables' keys apart,
 * {@code CacheWriter} stops stale workers, {@code CacheId} shows that writes were lost,
 * {@code CacheReader} is for verify and repairs, and {@code ServerAdvice} is for {@code doctor}.
 */
@NullMarked
package dev.rowpost.sink.redis;

import org.jspecify.annotations.NullMarked;
