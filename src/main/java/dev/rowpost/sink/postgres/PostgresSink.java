package dev.rowpost.sink.postgres;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Chunk;
import dev.rowpost.api.CopyReader;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkTransaction;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.postgres.TargetServer;
import dev.rowpost.sink.DatabaseCopy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

final class PostgresSink implements Sink, DatabaseCopy {
    private static final Duration CHECK_TIME = Duration.ofSeconds(20);

    /** A claim that starts over does so at once. Later, another worker may have removed its obstacles. */
    private static final long RESTART_NANOS = TimeUnit.SECONDS.toNanos(5);

    private record Restart(Obstacles obstacles, long at) {}

    private final PostgresUrl url;
    private final Bindings bindings;
    private final boolean replicaRole;
    private final TargetConnections connections;
    private final TargetTransaction.Shared shared;
    private final AtomicReference<@Nullable Restart> lastRestart = new AtomicReference<>();

    PostgresSink(PostgresUrl url, Bindings bindings, boolean replicaRole) {
        this.replicaRole = replicaRole;
        this.url = url;
        this.bindings = bindings;
        connections = new TargetConnections(url);
        shared = new TargetTransaction.Shared(
                url,
                connections,
                bindings,
                new InsertPredictor(),
                replicaRole,
                new AtomicInteger(TargetTransaction.MAX_ROWS));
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
    public void check(List<Table> tables) {
        inTarget(session -> {
            if (replicaRole) {
                session.read(() -> {
                    TargetChecks.requireReplicaRole(session);
                    return true;
                });
            }
            bindings.check(session, tables);
            return true;
        });
    }

    @Override
    public boolean keepsTransactions() {
        return true;
    }

    @Override
    public boolean needsKey() {
        return false;
    }

    @Override
    public TargetTransaction begin() {
        Restart last = lastRestart.getAndSet(null);
        return new TargetTransaction(
                shared,
                last != null && System.nanoTime() - last.at() < RESTART_NANOS ? last.obstacles() : new Obstacles(),
                obstacles -> lastRestart.set(new Restart(obstacles, System.nanoTime())));
    }

    /** The batch is a transaction by itself. */
    @Override
    public void deliver(Batch batch) {
        try (TargetTransaction transaction = begin()) {
            Optional<PendingOutcomes> outcomes = transaction.write(batch);
            transaction.commit();
            outcomes.ifPresent(PendingOutcomes::give);
        } catch (SinkTransaction.RestartException e) {
            // The events stay pending.
        }
    }

    @Override
    public boolean alterCopy(Table table, SourceDatabase source) {
        return inTarget(session -> {
            boolean existed = session.read(() -> bindings.pair(session, table)).isPresent();
            bindings.follow(session, table, source, Refusal.NONE, CHECK_TIME);
            Binding binding = bindings.get(session, table, source, CHECK_TIME);
            return existed
                    && Original.find(source, table)
                            .filter(original -> hasSameValues(original, binding))
                            .isPresent();
        });
    }

    /** False if a column may hold another's values, a composite's text with other fields, or what an old expression gave. */
    private static boolean hasSameValues(Original original, Binding binding) {
        return !original.hasReusedName()
                && !binding.hasOldAndNewName()
                && binding.table().columns().stream()
                        .noneMatch(column -> original.dropped(Original.Kind.GENERATED, "", column.name())
                                || (original.fieldsChanged(column.name())
                                        && !binding.column(column.name()).type().equals(column.sqlType())));
    }

    @Override
    public Optional<Chunk.Loader> chunkLoader() {
        return Optional.of(new ChunkLoader(url, connections, bindings, replicaRole));
    }

    @Override
    public Optional<CopyReader> readCopy(Table table, List<Table> all) {
        return Optional.of(PostgresCopyReader.borrow(
                connections,
                table,
                session -> bindings.findUnchanged(session, table),
                e -> TargetErrors.outage(e, url)));
    }

    @Override
    public Optional<CopyReader> readCopy(Table table, List<Table> all, Duration timeLimit) {
        return Optional.of(PostgresCopyReader.borrow(
                connections,
                timeLimit,
                table,
                session -> bindings.findUnchanged(session, table),
                e -> TargetErrors.outage(e, url)));
    }

    @Override
    public Map<Table, String> copyIds(List<Table> tables) {
        return inTarget(session -> session.read(() -> CopyIdReader.read(session, tables, bindings::candidates)));
    }

    @Override
    public void lookAtNew(List<Table> tables, SourceDatabase source) {
        inTarget(session -> {
            bindings.lookAtNew(session, tables, source);
            return true;
        });
    }

    /** For work that has no event, so any error is an outage. */
    private <T> T inTarget(TimedSession.Work<T> work) {
        try {
            return connections.use(() -> CHECK_TIME, work);
        } catch (SQLException e) {
            throw TargetErrors.outage(e, url);
        }
    }

    @Override
    public PostgresUrl url() {
        return url;
    }

    @Override
    public void shareConnections(List<Sink> sinks, OptionalInt limit) {
        for (Sink sink : sinks) {
            if (sink instanceof PostgresSink first && first.url.server().equals(url.server())) {
                connections.moveTo(first.equals(this) ? new TargetServer(limit) : first.connections.server());
                return;
            }
        }
    }

    @Override
    public Reservation reserveConnection() {
        return connections.server().reserve();
    }

    @Override
    public Map<TableName, TableName> copies(List<Table> tables) throws SQLException {
        Map<TableName, TableName> copies = new LinkedHashMap<>();
        try (SqlSession target = SqlSession.open(url.dataSource())) {
            for (Table table : tables) {
                target.read(() -> bindings.pair(target, table))
                        .ifPresent(
                                found -> copies.put(table.name(), found.target().name()));
            }
        }
        return copies;
    }

    @Override
    public List<Flaw> review(SqlSession source, String queue, List<Table> tables) throws SQLException {
        try (SqlSession target = SqlSession.open(url.dataSource())) {
            return source.read(() -> target.read(() -> {
                Review review = new Review(source, queue, target, replicaRole);
                for (Table table : tables) {
                    Optional<Binding> binding = bindings.pair(target, table);
                    if (binding.isPresent()) {
                        review.add(binding.get());
                    }
                }
                return review.flaws();
            }));
        }
    }

    @Override
    public boolean hasBackgroundWork() {
        return bindings.isAltering();
    }

    @Override
    public void close() {
        bindings.close();
        connections.close();
    }
}
