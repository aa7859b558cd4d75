package dev.rowpost.sink.redis;

import dev.rowpost.api.Column;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Row;
import dev.rowpost.sink.JsonComparison;
import dev.rowpost.sink.RowIds;
import dev.rowpost.sink.broker.Connections;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol.Command;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Reads one table's keys back, for verify. A key that no row of the table could have is someone else's, and is left alone. */
final class CacheReader implements CopyReader {
    private static final int PAGE = 1000;

    private final Connections<RedisConnection> connections;
    private final RowIds ids;
    private final JsonMapper mapper;
    private final Scan scan = new Scan();

    CacheReader(Connections<RedisConnection> connections, RowIds ids, JsonMapper mapper) {
        this.connections = connections;
        this.mapper = mapper;
        this.ids = ids;
    }

    /** One pass of SCAN, which may give a key more than once. */
    private final class Scan {
        private final Set<UUID> seen = new HashSet<>();
        private final Deque<Entry> found = new ArrayDeque<>();
        private String cursor = "0";
        private boolean ended;

        List<Entry> next(int limit) {
            while (found.size() < limit && !ended) {
                String pattern = escape(ids.prefix()) + "*" + escape(ids.suffix());
                List<?> reply = (List<?>) connections.ask(
                        connection -> connection.call(Command.SCAN, cursor, "MATCH", pattern, "COUNT", PAGE));
                cursor = RedisConnection.text(reply.get(0));
                ended = cursor.equals("0");
                for (Object key : (List<?>) reply.get(1)) {
                    if (seen.add(UUID.nameUUIDFromBytes((byte[]) key))) {
                        String name = RedisConnection.text(key);
                        JsonNode row =
                                ids.isHashed(name) ? parse(values(List.of(name)).get(0)) : MissingNode.getInstance();
                        ids.keyOf(name, row).ifPresent(values -> found.add(new Entry(name, values)));
                    }
                }
            }
            return Stream.generate(found::remove)
                    .limit(Math.min(limit, found.size()))
                    .toList();
        }
    }

    @Override
    public long count() {
        Scan all = new Scan();
        long count = 0;
        for (int size = all.next(PAGE).size(); size > 0; size = all.next(PAGE).size()) {
            count += size;
        }
        return count;
    }

    @Override
    public List<Entry> scan(int limit) {
        return scan.next(limit);
    }

    @Override
    public List<Optional<List<String>>> compare(List<Row> rows) {
        return JsonComparison.compare(
                rows,
                Row::json,
                some -> values(names(some)),
                (row, json, stored) ->
                        stored.map(value -> value.equals(json) ? List.of() : differences(row, json, value)));
    }

    @Override
    public List<Boolean> contains(List<Row> keys) {
        return connections
                .ask(connection -> connection.require(names(keys).stream()
                        .map(name -> RedisConnection.command(Command.EXISTS, name))
                        .toList()))
                .stream()
                .map(reply -> reply.equals(1L))
                .toList();
    }

    @Override
    public boolean matchesKeysByText() {
        return true;
    }

    private List<String> names(List<Row> rows) {
        return rows.stream().map(row -> ids.of(row, null)).toList();
    }

    private List<Optional<String>> values(List<String> names) {
        List<?> reply = (List<?>) connections.ask(connection -> connection.call(Command.MGET, names.toArray()));
        return reply.stream()
                .map(value -> Optional.ofNullable(value).map(RedisConnection::text))
                .toList();
    }

    /** A reader gets the whole value, so a member that the row lacks is a difference too. */
    private List<String> differences(Row row, String json, String value) {
        JsonNode expected = parse(Optional.of(json));
        JsonNode stored = parse(Optional.of(value));
        if (!expected.isObject() || !stored.isObject()) {
            return row.columns().stream().map(Column::name).toList();
        }
        return Stream.concat(expected.propertyNames().stream(), stored.propertyNames().stream())
                .distinct()
                .filter(name -> !expected.path(name).equals(stored.path(name)))
                .toList();
    }

    private JsonNode parse(Optional<String> value) {
        try {
            return mapper.readTree(value.orElse(""));
        } catch (JacksonException | NumberFormatException e) {
            return MissingNode.getInstance();
        }
    }

    private static String escape(String text) {
        return text.replaceAll("[\\\\*?\\[\\]]", "\\\\$0");
    }

    /** The connections belong to the sink. */
    @Override
    public void close() {}
}
