package dev.rowpost.sink.postgres;

import dev.rowpost.api.Chunk;
import java.sql.SQLException;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Writes all of a chunk's rows or none, on a pooled connection. */
record ChunkLoader(TargetConnections connections, Bindings bindings, boolean replicaRole) implements Chunk.Loader {
    @Override
    public boolean load(Chunk chunk) throws SQLException {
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
}
