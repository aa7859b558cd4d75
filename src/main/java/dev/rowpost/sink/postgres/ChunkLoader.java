package dev.rowpost.sink.postgres;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Table;
import dev.rowpost.postgres.PostgresErrors;
import dev.rowpost.postgres.PostgresUrl;
import java.sql.SQLException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/** Writes all of a chunk's rows or none, on a pooled connection. */
record ChunkLoader(PostgresUrl url, TargetConnections connections, Bindings bindings, boolean replicaRole)
        implements Chunk.Loader {
    @Override
    public boolean load(Chunk chunk) throws SQLException {
        if (!chunk.table().hasKey()) {
            return useForWhole(chunk, session -> {
                new WholeCopy(session, bindings.forChunk(session, chunk.table()), chunk).load(replicaRole);
                return true;
            });
        }
        return connections.use(
                chunk::timeLeft,
                session ->
                        new ChunkWriter(session, bindings.forChunk(session, chunk.table()), chunk).write(replicaRole));
    }

    @Override
    public OptionalLong overwrite(Chunk chunk) throws SQLException {
        return connections.use(
                chunk::timeLeft,
                session -> new ChunkOverwriter(session, bindings.forChunk(session, chunk.table()), chunk)
                        .write(replicaRole));
    }

    @Override
    public Chunk.Counts reconcile(Chunk chunk, Function<Chunk.Counts, Chunk.Remedy> decision) {
        return useForWhole(chunk, session -> {
            Table table = chunk.table();
            Optional<Binding> copy = session.read(() -> bindings.findUnchanged(session, table))
                    .map(target -> Binding.of(table, target, null));
            if (copy.isEmpty()) {
                return WholeCopy.countSource(chunk);
            } else if (copy.get().columns().size() < table.columns().size()) {
                throw CopyBusyException.beingAltered(table.name());
            }
            return new WholeCopy(session, copy.get(), chunk).reconcile(replicaRole, decision);
        });
    }

    /** The queue can't find a row at fault here, so the error says what it can without the row's data. */
    private <T> T useForWhole(Chunk chunk, TimedSession.Work<T> work) {
        try {
            return connections.use(chunk::timeLeft, work);
        } catch (SQLException e) {
            throw TargetErrors.isOutage(e) || PostgresErrors.state(e).startsWith("40")
                    ? TargetErrors.outage(e, url)
                    : new FailureException(TargetErrors.describe(e), e);
        }
    }
}
