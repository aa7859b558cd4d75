package dev.rowpost.sink.clickhouse;

import dev.rowpost.api.Advice;
import dev.rowpost.api.Batch;
import dev.rowpost.api.Chunk;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.sink.Countdown;
import dev.rowpost.sink.TimeoutOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Keeps a copy of each table in ClickHouse, and on request its history. */
final class ClickHouseSink implements Sink {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(20);

    private final TimeoutOption timeout;
    private final Duration flushInterval;
    private final Server server;
    private final CopyNames names;
    private final Targets targets;

    /** The tables of the last check, by their first names. */
    private volatile Map<TableName, Table> tables = Map.of();

    ClickHouseSink(Options options) {
        timeout = TimeoutOption.read(options, DEFAULT_TIMEOUT);
        flushInterval = options.duration("flush_interval").orElse(Duration.ofSeconds(1));
        names = new CopyNames(options);
        boolean createTables = options.flag("create_tables").orElse(true);
        server = new Server(options, timeout.limit());
        targets = new Targets(server, createTables);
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
    public Duration timeout() {
        return timeout.givenOrZero();
    }

    @Override
    public Duration flushInterval() {
        return flushInterval;
    }

    @Override
    public void check(List<Table> all) {
        names.check(all);
        tables = all.stream().collect(Collectors.toMap(Table::capturedAs, table -> table, (one, other) -> other));
        targets.forgetAll();
        server.requireVersion();
        List<Copy> copies = names.allOf(all);
        Map<TableName, StoredTable> stored = targets.describe(copies, timeout::limit);
        copies.forEach(copy -> targets.check(copy, stored, timeout::limit));
    }

    @Override
    public List<Advice> advise(List<Table> all) {
        List<Copy> copies = names.allOf(all);
        Map<TableName, StoredTable> stored = targets.describe(copies, timeout::limit);
        return copies.stream()
                .flatMap(copy -> targets.find(copy, stored, timeout::limit).stream())
                .flatMap(target -> TableAdvice.of(target, stored.get(Generations.tableFor(target.copy()))).stream())
                .toList();
    }

    /** Makes the tables before their first rows, so that an empty one can be queried and each has its id recorded. */
    @Override
    public void lookAtNew(List<Table> all, SourceDatabase source) {
        names.check(all);
        List<Copy> copies = names.allOf(all);
        Map<TableName, StoredTable> stored = targets.describe(copies, timeout::limit);
        copies.forEach(copy -> targets.refresh(copy, stored, source, new Countdown(timeout.limit())));
    }

    @Override
    public void deliver(Batch batch) {
        try {
            new BatchWriter(server, targets, names, batch).write(tables);
        } catch (FailureException e) {
            targets.forgetAll();
            throw e;
        }
    }

    @Override
    public Optional<Chunk.Loader> chunkLoader() {
        return Optional.of(new ChunkLoader(server, targets, names));
    }

    @Override
    public boolean alterCopy(Table table, SourceDatabase source) {
        Copy copy = names.copyOf(table);
        Countdown left = new Countdown(timeout.limit());
        Map<TableName, StoredTable> stored = targets.describe(List.of(copy), left);
        targets.refresh(copy, stored, source, left);
        return targets.manages(copy, stored);
    }

    @Override
    public Map<Table, String> copyIds(List<Table> all) {
        List<Copy> copies = all.stream().map(names::copyOf).toList();
        Map<TableName, StoredTable> stored = targets.describe(copies, timeout::limit);
        Map<Table, String> ids = new HashMap<>();
        copies.forEach(copy -> copy.storage(stored).ifPresent(table -> ids.put(copy.table(), table.uuid())));
        return ids;
    }

    @Override
    public Optional<CopyReader> readCopy(Table table, List<Table> all) {
        names.check(all);
        return Optional.of(reader(names.copyOf(table), timeout::limit));
    }

    @Override
    public Optional<CopyReader> readCopy(Table table, List<Table> all, Duration timeLimit) {
        return Optional.of(reader(names.copyOf(table), new Countdown(timeLimit)));
    }

    private CopyReader reader(Copy copy, Supplier<Duration> left) {
        Map<TableName, StoredTable> stored = targets.describe(List.of(copy), left);
        if (targets.manages(copy, stored) && stored.containsKey(copy.spare())) {
            throw Rebuild.underWay(copy);
        }
        Optional<Target> target = targets.find(copy, stored, left);
        if (target.isEmpty()) {
            targets.check(copy, stored, left);
            return new EmptyReader();
        }
        return new TableReader(server, target.get(), left);
    }

    @Override
    public void close() {
        server.close();
    }
}
