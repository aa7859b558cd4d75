package dev.rowpost.sink.redis;

import static dev.rowpost.sink.redis.RedisConnection.command;

import dev.rowpost.sink.broker.Outgoing;
import dev.rowpost.sink.broker.Window;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol.Command;

/**
 * Writes one window to a cache. Messages that it leaves unanswered are sent again.
 *
 * <p>A worker whose claim has ended must write nothing. So each write watches a fence key for each of its lanes, asks the
 * source whether the claim still holds, and then runs a transaction that also touches those keys. If a successor has
 * written since that question, Redis drops the transaction. This needs no versions and no tombstones, which eviction
 * could remove.
 *
 * <p>At maxmemory Redis refuses that transaction, and before 7.4 any other. Deletes then take the same steps with two
 * scripts: one sets the fence keys to a random value, and the other deletes only if they still have it. Either way of
 * writing changes the fence keys, so each stops a stale worker that uses the other.
 */
final class CacheWriter {
    /** At maxmemory, Redis lets a script go on writing once it has made a write that needs no memory. */
    private static final String SET_FENCES = """
            redis.call('DEL', unpack(KEYS))
            for _, fence in ipairs(KEYS) do redis.call('MSET', fence, ARGV[1]) end
            return 1""";

    /** The first ARGV[2] keys are the fences. */
    private static final String DELETE_IF_FENCED = """
            for i = 1, tonumber(ARGV[2]) do
              if redis.call('MGET', KEYS[i])[1] ~= ARGV[1] then return 0 end
            end
            redis.call('DEL', unpack(KEYS))
            return 1""";

    private final RedisConnection connection;
    private final Window window;
    private final List<String> fences;

    /** Two events can name one key after a change of the table's key, and then the later one counts. */
    private final Map<String, Outgoing> lastByKey = new LinkedHashMap<>();

    private final List<String> deletedKeys;

    CacheWriter(RedisConnection connection, Window window) {
        this.connection = connection;
        this.window = window;
        fences = window.batch().fences().stream()
                .map(fence -> CacheKeys.OWN_PREFIX + "fence:" + fence)
                .toList();
        window.messages().forEach(message -> lastByKey.put(message.name(), message));
        deletedKeys = lastByKey.keySet().stream().filter(this::isDeleted).toList();
    }

    boolean hasDeletes() {
        return !deletedKeys.isEmpty();
    }

    void writeAll() throws IOException {
        connection.call(Command.WATCH, fences.toArray());
        window.batch().confirmClaim();

        CommandArguments sets = command(Command.MSET);
        fences.forEach(fence -> sets.addObjects(fence, ""));
        lastByKey.forEach((key, message) -> {
            if (!isDeleted(key)) {
                sets.add(key).add(message.body());
            }
        });
        CommandArguments deletes = command(Command.DEL).addObjects(fences).addObjects(deletedKeys);
        List<Object> replies =
                connection.require(List.of(command(Command.MULTI), sets, deletes, command(Command.EXEC)));
        // Otherwise a former holder of these lanes got in first.
        if (replies.get(replies.size() - 1) instanceof List<?> results) {
            connection.requireNoError(results);
            connection.awaitReplicas();
            window.messages().forEach(window::deliver);
        }
    }

    /** For a server at maxmemory. */
    void writeDeletes() throws IOException {
        String token = UUID.randomUUID().toString();
        connection.require(List.of(command(Command.EVAL, SET_FENCES, fences.size())
                .addObjects(fences)
                .add(token)));
        window.batch().confirmClaim();

        CommandArguments delete = command(Command.EVAL, DELETE_IF_FENCED, fences.size() + deletedKeys.size())
                .addObjects(fences)
                .addObjects(deletedKeys)
                .addObjects(token, fences.size());
        if (connection.require(List.of(delete)).get(0).equals(1L)) {
            connection.awaitReplicas();
            window.messages().stream()
                    .filter(message -> isDeleted(message.name()))
                    .forEach(window::deliver);
        }
    }

    private boolean isDeleted(String key) {
        return Objects.requireNonNull(lastByKey.get(key)).body().length == 0;
    }
}
