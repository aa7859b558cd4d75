package dev.rowpost.sink.redis;

import dev.rowpost.api.Advice;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Event;
import dev.rowpost.api.Options;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.sink.Countdown;
import dev.rowpost.sink.EventBuffer;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.broker.BrokerOptions;
import dev.rowpost.sink.broker.BrokerSink;
import dev.rowpost.sink.broker.Window;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Keeps each row's JSON under its key. */
final class CacheSink extends BrokerSink<RedisConnection> {
    private static final byte[] NO_VALUE = {};

    private final CacheKeys keys;
    private final CacheId id;

    /** Made with the sink, so that an application without this library is told at its start. */
    private final JsonMapper mapper = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    CacheSink(Options options, BrokerOptions broker) {
        super(options, broker, RedisConnection.opener(options, broker));
        keys = new CacheKeys(options);
        id = new CacheId(keys);
    }

    @Override
    public Kind kind() {
        return Kind.COPY;
    }

    @Override
    public boolean supportsRepairs() {
        return true;
    }

    @Override
    protected boolean namesAreRowData() {
        return true;
    }

    @Override
    public String nameOf(Event event) {
        Table table = event.table();
        Row key = event.key();
        if (table == null || key == null) {
            throw Failures.noRow(
                    "an emitted event has no row for a cache to keep; discard it, and emit to a queue with a stream sink");
        }
        try {
            return keys.of(table).of(key, event.after() != null ? event.after() : event.before());
        } catch (ConfigurationException e) {
            throw Failures.unfitTemplate(e);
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
    public Optional<CopyReader> readCopy(Table table, List<Table> all) {
        // A repair would otherwise delete another table's keys.
        check(all);
        return Optional.of(new CacheReader(connections, keys.of(table), mapper, broker::timeout, false));
    }

    @Override
    public Optional<CopyReader> readCopy(Table table, List<Table> all, Duration timeLimit) {
        return Optional.of(new CacheReader(connections, keys.of(table), mapper, new Countdown(timeLimit), true));
    }

    @Override
    public Map<Table, String> copyIds(List<Table> tables) {
        String shared = connections.ask(id::read);
        return tables.stream().collect(Collectors.toMap(table -> table, table -> shared));
    }

    @Override
    protected void send(RedisConnection connection, Window window) throws IOException {
        CacheWriter writer = new CacheWriter(connection, window);
        try {
            keys.register(connection, tablesOf(window));
            writer.writeAll();
        } catch (RedisConnection.Full full) {
            if (!writer.hasDeletes()) {
                throw full;
            }
            // The rows are then sent again, and may fit.
            keys.requireUnused(connection, tablesOf(window));
            writer.writeDeletes();
        }
    }

    private static List<Table> tablesOf(Window window) {
        return window.messages().stream()
                .map(message -> Objects.requireNonNull(message.event().table()))
                .toList();
    }
}
