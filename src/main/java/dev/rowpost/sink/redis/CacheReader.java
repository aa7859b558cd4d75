package dev.rowpost.sink.redis;

import dev.rowpost.api.Column;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Row;
import dev.rowpost.sink.JsonComparison;
import dev.rowpost.sink.RowIds;
import dev.rowpost.sink.broker.Connections;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol.Command;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Reads one table's keys back, for verify and repairs. A key that no row of the table could have is someone else's, and is left alone. */
final class CacheReader implements CopyReader {
    private static final int PAGE = 1000;

    private final Connections<RedisConnection> connections;
    private final RowIds ids;
    private final JsonMapper mapper;
    private final Supplier<Duration> timeLimit;
    private final boolean forRepair;
    private final Scan scan = new Scan();

    /**
     * Takes the time for the next request.
     *
     * @param forRepair whether a row that Redis may have evicted counts as equal. To send it again would evict another.
     */
    CacheReader(
            Connections<RedisConnection> connections,
            RowIds ids,
            JsonMapper mapper,
            Supplier<Duration> timeLimit,
            boolean forRepair) {
        this.timeLimit = timeLimit;
        this.forRepair = forRepair;
        this.connections = connections;
        this.mapper = mapper;
        this.ids = ids;
    }

    /** One pass of SCAN, which may give a key more than once. */
    private final class Scan {
        private final Set<UUID> seen = new HashSet<>();
        private final Deque<Entry> found = new ArrayDeque<>();
        private @Nullable List<String> position;
        private boolean ended;

        List<Entry> next(int limit) {
            while (found.size() < limit && !ended) {
                Page page = page(position, PAGE);
                position = page.next();
                ended = position == null;
                for (Entry entry : page.entries()) {
                    if (seen.add(UUID.nameUUIDFromBytes(entry.label().getBytes(StandardCharsets.UTF_8)))) {
                        found.add(entry);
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

    /** A position is SCAN's cursor. It means nothing to another server, but {@link CacheId} then starts a new repair. */
    @Override
    public Optional<Page> scanFrom(@Nullable List<String> position, int limit) {
        return Optional.of(page(position, limit));
    }

    private Page page(@Nullable List<String> position, int limit) {
        String pattern = escape(ids.prefix()) + "*" + escape(ids.suffix());
        String from = position == null ? "0" : position.get(0);
        List<?> reply =
                (List<?>) ask(connection -> connection.call(Command.SCAN, from, "MATCH", pattern, "COUNT", limit));
        List<Entry> entries = new ArrayList<>();
        for (Object key : (List<?>) reply.get(1)) {
            String name = RedisConnection.text(key);
            JsonNode row = ids.isHashed(name) ? parse(values(List.of(name)).get(0)) : MissingNode.getInstance();
            ids.keyOf(name, row).ifPresent(values -> entries.add(new Entry(name, values)));
        }
        String cursor = RedisConnection.text(reply.get(0));
        return new Page(entries, cursor.equals("0") ? null : List.of(cursor));
    }

    @Override
    public List<Optional<List<String>>> compare(List<Row> rows) {
        List<Optional<List<String>>> answers = JsonComparison.compare(
                rows,
                Row::json,
                some -> values(names(some)),
                (row, json, stored) ->
                        stored.map(value -> value.equals(json) ? List.of() : differences(row, json, value)));
        if (forRepair
                && answers.contains(Optional.<List<String>>empty())
                && ServerAdvice.isEvicting(ask(RedisConnection::info))) {
            return answers.stream()
                    .map(answer -> answer.or(() -> Optional.of(List.of())))
                    .toList();
        }
        return answers;
    }

    @Override
    public List<Boolean> contains(List<Row> keys) {
        return ask(connection -> connection.require(names(keys).stream()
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

    private <T> T ask(Connections.Work<RedisConnection, T> work) {
        return connections.ask(timeLimit.get(), work);
    }

    private List<String> names(List<Row> rows) {
        return rows.stream().map(row -> ids.of(row, null)).toList();
    }

    private List<Optional<String>> values(List<String> names) {
        List<?> reply = (List<?>) ask(connection -> connection.call(Command.MGET, names.toArray()));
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
