package dev.rowpost.sink.redis;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import redis.clients.jedis.Protocol.Command;

/**
 * Gives a text that changes whenever the cache may have lost writes. It has the server's run id, which a restart or a
 * failover changes, and a random marker that is stored with the rows, which a flush removes.
 */
final class CacheId {
    /** A field of {@link CacheKeys#OWNERS}. It is no table's pattern, since it has no placeholder. */
    private static final String MARKER = "marker";

    private final CacheKeys keys;
    private String marker = UUID.randomUUID().toString();
    private String last = "";

    CacheId(CacheKeys keys) {
        this.keys = keys;
    }

    synchronized String read(RedisConnection connection) throws IOException {
        Map<String, String> info = connection.requirePrimary().info();
        Optional<String> stored = storedMarker(connection);
        if (stored.isEmpty()) {
            // A marker that was only evicted is put back.
            String next =
                    ServerAdvice.isEvicting(info) ? marker : UUID.randomUUID().toString();
            connection.call(Command.HSETNX, CacheKeys.OWNERS, MARKER, next);
            stored = storedMarker(connection);
        }
        marker = stored.orElse(marker);
        String id = info.getOrDefault("run_id", "") + " " + marker;
        if (!id.equals(last)) {
            keys.registerAgain();
        }
        last = id;
        return id;
    }

    /** HGET would need a further right. */
    private static Optional<String> storedMarker(RedisConnection connection) throws IOException {
        List<?> fields = (List<?>) connection.call(Command.HGETALL, CacheKeys.OWNERS);
        for (int i = 0; i < fields.size(); i += 2) {
            if (RedisConnection.text(fields.get(i)).equals(MARKER)) {
                return Optional.of(RedisConnection.text(fields.get(i + 1)));
            }
        }
        return Optional.empty();
    }
}
