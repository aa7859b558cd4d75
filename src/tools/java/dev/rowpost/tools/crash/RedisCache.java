package dev.rowpost.tools.crash;

import dev.rowpost.tools.peers.RedisServer;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A cache on a Redis that writes each change to disk before it answers, so what a read has seen must outlive a kill. */
final class RedisCache implements SinkServer {
    private static final String PREFIX = "item:";

    private final RedisServer server = new RedisServer();
    private final SeenChanges seen = new SeenChanges();

    @Override
    public String sink() {
        return "{type: redis, url: '%s', key: '%s{key}'}".formatted(server.url(), PREFIX);
    }

    @Override
    public synchronized void crash() {
        server.crash();
    }

    @Override
    public AutoCloseable freeze() {
        return server.freeze();
    }

    @Override
    public synchronized void look() {
        seen.add(rows());
    }

    synchronized List<Delivery> seen() {
        return seen.all();
    }

    /** Every row, as {@code key|version|id|note}. */
    List<String> rows() {
        List<String> rows = new ArrayList<>();
        try (Jedis client = server.client()) {
            String[] keys = client.keys(PREFIX + "*").toArray(String[]::new);
            List<String> values = keys.length == 0 ? List.of() : client.mget(keys);
            for (int i = 0; i < keys.length; i++) {
                if (values.get(i) != null) {
                    JsonNode row = JsonMapper.shared().readTree(values.get(i));
                    rows.add(String.join(
                            "|",
                            keys[i].substring(PREFIX.length()),
                            row.required("version").asString(),
                            row.required("id").asString(),
                            row.required("note").asString()));
                }
            }
        }
        return rows;
    }

    @Override
    public void close() {
        server.close();
    }
}
