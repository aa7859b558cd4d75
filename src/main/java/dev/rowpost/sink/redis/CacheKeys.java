package dev.rowpost.sink.redis;

import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.sink.IdTemplate;
import dev.rowpost.sink.RowIds;
import java.io.IOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import redis.clients.jedis.Protocol.Command;

/**
 * Gives each table its keys, and keeps two tables from sharing any. A hash in Redis records which table writes which
 * pattern, so that this also holds across queues.
 */
final class CacheKeys {
    static final String OWN_PREFIX = "rowpost:";

    static final String OWNERS = OWN_PREFIX + "tables";

    /** Stands between a pattern's prefix and suffix. */
    private static final String ANY = "{key}";

    private static final int MAX_REMEMBERED = 1000;

    private final Options options;
    private final IdTemplate template;
    private final Map<Table, RowIds> bound = Collections.synchronizedMap(new IdentityHashMap<>());
    private final Set<RowIds> registered = ConcurrentHashMap.newKeySet();

    CacheKeys(Options options) {
        this.options = options;
        template = new IdTemplate(options, "key", "cache key");
    }

    RowIds of(Table table) {
        if (bound.size() > MAX_REMEMBERED) {
            bound.clear();
            registered.clear();
        }
        return bound.computeIfAbsent(table, this::bind);
    }

    private RowIds bind(Table table) {
        RowIds ids = template.bind(table);
        if (ids.overlaps(OWN_PREFIX, "")) {
            throw options.invalid(
                    "key", "must start with a prefix of its own, other than rowpost:, such as \"{table}:{key}\"");
        }
        return ids;
    }

    void requireApart(List<Table> tables) {
        List<RowIds> ids = tables.stream().map(this::of).toList();
        for (int i = 0; i < ids.size(); i++) {
            for (int j = 0; j < i; j++) {
                if (ids.get(i).overlaps(ids.get(j))) {
                    throw options.invalid(
                            "key",
                            "could give rows of " + tables.get(j).name() + " and "
                                    + tables.get(i).name() + " the same key; use \"{schema}.{table}:{key}\"");
                }
            }
        }
    }

    /** Refuses keys that another table has written. */
    void requireUnused(RedisConnection connection, List<Table> tables) throws IOException {
        List<?> owners = (List<?>) connection.call(Command.HGETALL, OWNERS);
        for (int i = 0; i < owners.size(); i += 2) {
            String pattern = RedisConnection.text(owners.get(i));
            String owner = RedisConnection.text(owners.get(i + 1));
            int split = pattern.lastIndexOf(ANY);
            for (Table table : tables) {
                if (split >= 0
                        && !owner.equals(table.capturedAs().toString())
                        && of(table).overlaps(pattern.substring(0, split), pattern.substring(split + ANY.length()))) {
                    throw options.invalid(
                            "key",
                            "could give rows of " + table.name() + " the keys " + pattern + ", which hold " + owner
                                    + "; choose another prefix, or if that table is gone, delete its keys and its field of the hash "
                                    + OWNERS);
                }
            }
        }
    }

    /** For a server that may have lost the hash. */
    void registerAgain() {
        registered.clear();
    }

    /** Records the tables' patterns before their first write. The second look finds a queue that started at the same time. */
    void register(RedisConnection connection, List<Table> tables) throws IOException {
        for (Table table : tables) {
            RowIds ids = of(table);
            if (!registered.contains(ids)) {
                requireUnused(connection, List.of(table));
                connection.call(
                        Command.HSETNX,
                        OWNERS,
                        ids.prefix() + ANY + ids.suffix(),
                        table.capturedAs().toString());
                requireUnused(connection, List.of(table));
                registered.add(ids);
            }
        }
    }
}
