package dev.rowpost.sink.redis;

import static dev.rowpost.sink.redis.RedisConnection.command;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.sink.CopyReader;
import dev.rowpost.sink.EventBuffer;
import dev.rowpost.sink.Verifiable;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.BrokerSink;
import dev.rowpost.sink.broker.Outgoing;
import dev.rowpost.sink.broker.Window;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol.Command;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Keeps each row's JSON under its key.
 *
 * <p>A worker whose claim has ended must write nothing. So each write watches a key for each of its lanes, asks the
 * source whether the claim still holds, and then runs a transaction that also touches those keys. If a successor has
 * written since that question, Redis drops the transaction. This needs no versions and no tombstones, which eviction
 * could remove.
 */
final class CacheSink extends BrokerSink<RedisConnection> implements Verifiable {
    private static final byte[] NO_VALUE = {};

    private final CacheKeys keys;

    /** Made with the sink, so that an application without this library is told at its start. */
    private final JsonMapper mapper = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    CacheSink(Options options, BrokerOptions broker) {
        super(options, broker, RedisConnection.opener(options, broker));
        keys = new CacheKeys(options);
    }

    @Override
    public Kind kind() {
        return Kind.COPY;
    }

    @Override
    protected boolean namesAreRowData() {
        return true;
    }

    @Override
    public String destination(Event event) {
        Table table = event.table();
        Row key = event.key();
        if (table == null || key == null) {
            throw new EventRejectedException(
                    "an emitted event has no row for a cache to keep; discard it, and emit to a queue with a stream sink");
        }
        try {
            return keys.of(table).of(key, event.after() != null ? event.after() : event.before());
        } catch (ConfigurationException e) {
            // The template may not fit a table that is no longer captured, which no check has seen.
            throw new EventRejectedException(String.valueOf(e.getMessage()));
        }
    }

    @Override
    protected byte[] body(Event event, EventBuffer buffer) throws IOException {
        Row after = event.after();
        if (after == null) {
            return NO_VALUE;
        }
        buffer.reset();
        after.writeJson(buffer);
        return buffer.toByteArray();
    }

    @Override
    public void check(List<Table> tables) {
        keys.requireApart(tables);
        connections.ask(connection -> {
            keys.requireUnused(connection.requirePrimary(), tables);
            return connection;
        });
    }

    @Override
    public List<Advice> advise(List<Table> tables) {
        return connections.ask(connection -> new ServerAdvice(connection).forCache());
    }

    @Override
    public CopyReader read(Table table, List<Table> all) {
        // A repair would otherwise delete another table's keys.
        check(all);
        return new CacheReader(connections, keys.of(table), mapper);
    }

    @Override
    protected void send(RedisConnection connection, Window window) throws IOException {
        keys.register(
                connection,
                window.messages().stream()
                        .map(message -> Objects.requireNonNull(message.event().table()))
                        .toList());
        Object[] fences = window.batch().fences().stream()
                .map(fence -> CacheKeys.OWN_PREFIX + "fence:" + fence)
                .toArray();
        connection.call(Command.WATCH, fences);
        window.batch().confirmClaim();

        CommandArguments sets = command(Command.MSET);
        CommandArguments deletes = command(Command.DEL, fences);
        Stream.of(fences).forEach(fence -> sets.addObjects(fence, ""));
        // Two events can name one key after a change of the table's key, and then the later one counts.
        Map<String, Outgoing> last = new LinkedHashMap<>();
        window.messages().forEach(message -> last.put(message.name(), message));
        last.forEach((key, message) -> {
            if (message.body().length == 0) {
                deletes.add(key);
            } else {
                sets.add(key).add(message.body());
            }
        });
        List<Object> replies =
                connection.require(List.of(command(Command.MULTI), sets, deletes, command(Command.EXEC)));
        // Otherwise a former holder of these lanes got in first, and the window is sent again.
        if (replies.get(replies.size() - 1) instanceof List<?> results) {
            connection.requireNoError(results);
            connection.awaitReplicas();
            window.messages().forEach(window::deliver);
        }
    }
}
