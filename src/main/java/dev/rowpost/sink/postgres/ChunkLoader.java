package dev.rowpost.sink.postgres;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes all of a chunk's rows or none, on a pooled connection. */
record ChunkLoader(PostgresUrl url, TargetConnections connections, Bindings bindings, boolean replicaRole)
        implements Chunk.Loader {
    @Override
    public boolean load(Chunk chunk) throws SQLException {
        if (!chunk.table().hasKey()) {
            useForWhole(
                    chunk,
                    session -> new WholeCopy(session, bindings.get(session, chunk.table()), chunk).load(replicaRole));
            return true;
        }
        AtomicBoolean loaded = new AtomicBoolean();
        connections.use(
                chunk::timeLeft,
                session -> loaded.set(
                        new ChunkWriter(session, bindings.get(session, chunk.table()), chunk).write(replicaRole)));
        return loaded.get();
    }

    @Override
    public OptionalLong overwrite(Chunk chunk) throws SQLException {
        AtomicReference<OptionalLong> changed = new AtomicReference<>(OptionalLong.empty());
        connections.use(
                chunk::timeLeft,
                session -> changed.set(
                        new ChunkOverwriter(session, bindings.get(session, chunk.table()), chunk).write(replicaRole)));
        return Objects.requireNonNull(changed.get());
    }

    @Override
    public Chunk.Counts reconcile(Chunk chunk, Function<Chunk.Counts, Chunk.Remedy> decision) {
        AtomicReference<Chunk.@Nullable Counts> found = new AtomicReference<>();
        useForWhole(chunk, session -> {
            Table table = chunk.table();
            Optional<Binding> copy = session.read(() -> bindings.findUnchanged(session, table))
                    .map(target -> Binding.of(table, target, null));
            if (copy.isPresent()
                    && copy.get().columns().size() < table.columns().size()) {
                throw CopyBusyException.beingAltered(table.name());
            }
            found.set(
                    copy.isEmpty()
                            ? WholeCopy.countSource(chunk)
                            : new WholeCopy(session, copy.get(), chunk).reconcile(replicaRole, decision));
        });
        return Objects.requireNonNull(found.get());
    }

    /** The queue can't find a row at fault here, so the error says what it can without the row's data. */
    private void useForWhole(Chunk chunk, TargetConnections.Work work) {
        try {
            connections.use(chunk::timeLeft, work);
        } catch (SQLException e) {
            throw TargetErrors.isOutage(e) || PostgresErrors.state(e).startsWith("40")
                    ? TargetErrors.outage(e, url)
                    : new FailureException(TargetErrors.describe(e), e);
        }
    }
}
