package dev.rowpost.sink.redis;

import dev.rowpost.api.Advice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import redis.clients.jedis.Protocol.Command;

/** Looks for settings under which Redis answers a write and may still lose it. */
final class ServerAdvice {
    private static final String SYNC = "Set appendonly yes and appendfsync always";

    private final Map<String, String> info;
    private final Optional<String> appendFsync;
    private final Optional<String> snapshots;
    private final int replicas;

    ServerAdvice(RedisConnection connection) throws IOException {
        info = connection.info();
        appendFsync = setting(connection, "appendfsync");
        snapshots = setting(connection, "save");
        replicas = connection.replicas();
    }

    /** Hosted servers often forbid CONFIG. */
    private static Optional<String> setting(RedisConnection connection, String name) throws IOException {
        Object reply = connection
                .pipeline(List.of(RedisConnection.command(Command.CONFIG, "GET", name)))
                .get(0);
        return reply instanceof List<?> pair && pair.size() == 2
                ? Optional.of(RedisConnection.text(pair.get(1)))
                : Optional.empty();
    }

    List<Advice> forStream() {
        List<Advice> advice = common();
        if (losesWrites()) {
            advice.add(Advice.warning(
                    "Redis answers before a write is on disk, so a crash loses marked events", SYNC + "."));
        }
        if (evictsAnyKey(info)) {
            advice.add(
                    Advice.warning("Redis may evict a whole stream at maxmemory", "Set maxmemory-policy noeviction."));
        }
        return advice;
    }

    List<Advice> forCache() {
        List<Advice> advice = common();
        if (info.isEmpty()) {
            advice.add(Advice.warning(
                    "this user may not run INFO, so workers can't notice that a restart has brought old rows back",
                    "Allow it INFO."));
        }
        if ("0".equals(info.get("aof_enabled"))
                && snapshots.filter(String::isEmpty).isPresent()) {
            advice.add(Advice.notice(
                    "Redis keeps nothing on disk, so the cache is empty after a restart",
                    "Workers fill it again; until then, read a missing key from the source."));
        } else if (losesWrites()) {
            advice.add(Advice.warning(
                    "Redis answers before a write is on disk, so after a crash it may load older rows",
                    SYNC + ", or keep nothing on disk with appendonly no and save \"\"."));
        }
        if (evictsAnyKey(info)) {
            advice.add(Advice.notice(
                    "Redis may evict rows at maxmemory, and verify reports those as missing",
                    "Read a missing key from the source, or set maxmemory-policy noeviction."));
        }
        return advice;
    }

    private List<Advice> common() {
        List<Advice> advice = new ArrayList<>();
        if (info.isEmpty() || appendFsync.isEmpty()) {
            advice.add(Advice.notice(
                    "this user may not read all of Redis's settings",
                    "Check appendonly, appendfsync and maxmemory-policy yourself."));
        }
        int connected = Integer.parseInt(info.getOrDefault("connected_slaves", String.valueOf(replicas)));
        if (connected > 0 && replicas == 0) {
            advice.add(Advice.warning(
                    "Redis answers before its replicas have a write, so a failover can lose it",
                    "Set replicas: " + connected + " in the sink."));
        } else if (connected < replicas) {
            advice.add(Advice.warning(
                    "the sink waits for " + replicas + " of Redis's replicas, and " + connected + " are connected",
                    "Connect the replicas, or lower replicas in the sink."));
        }
        return advice;
    }

    private boolean losesWrites() {
        return "0".equals(info.get("aof_enabled"))
                || appendFsync.filter(when -> !when.equals("always")).isPresent();
    }

    /** Whether eviction explains a missing key. The count of evictions outlasts FLUSHALL, so the memory in use counts too. */
    static boolean isEvicting(Map<String, String> info) {
        ToLongFunction<String> number = name -> Long.parseLong(info.getOrDefault(name, "0"));
        return evictsAnyKey(info)
                && number.applyAsLong("evicted_keys") > 0
                && number.applyAsLong("used_memory") > number.applyAsLong("maxmemory") / 2;
    }

    private static boolean evictsAnyKey(Map<String, String> info) {
        return info.getOrDefault("maxmemory_policy", "").startsWith("allkeys") && !"0".equals(info.get("maxmemory"));
    }
}
