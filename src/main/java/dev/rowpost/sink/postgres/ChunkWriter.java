package dev.rowpost.sink.postgres;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Column;
import dev.rowpost.postgres.CatalogColumn;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Passes a chunk from the source's {@code COPY} to the target's, in one fenced transaction. */
record ChunkWriter(SqlSession session, Binding binding, Chunk chunk) {
    /** With more of the chunk's keys in the copy, the queue does better. */
    private static final int MAX_PRESENT = 5000;

    private static final int BLOCK_BYTES = 64 << 10;

    /** Only inserts. Returns false if the rows must go through the queue. */
    boolean write(boolean replicaRole) throws SQLException {
        // The look-up of present keys goes by the target's order, so only a unique index is sure to find them all.
        if (!binding.hasUniqueKey() || mayMergeKeys()) {
            return false;
        }
        begin(replicaRole);
        List<String> present = presentKeys();
        if (present.size() > MAX_PRESENT) {
            return false;
        }
        List<String> columns = binding.table().columns().stream()
                .map(Column::name)
                .filter(name -> !binding.column(name).isGenerated())
                .toList();
        copy(binding.target().sql(), columns, present);
        commit();
        return true;
    }

    /** Whether the collation of the copy's key takes different texts for equal. */
    boolean mayMergeKeys() {
        return binding.key().stream().anyMatch(column -> !column.collation().isEmpty());
    }

    void begin(boolean replicaRole) throws SQLException {
        Fence.begin(session, chunk.timeLeft(), chunk.timeLeft(), chunk.fences(), chunk::confirmClaim);
        session.run((replicaRole ? Fence.REPLICA_ROLE + "; " : "") + "SET CONSTRAINTS ALL DEFERRED");
    }

    void commit() throws SQLException {
        session.run("SET CONSTRAINTS ALL IMMEDIATE");
        chunk.confirmClaim();
        session.connection().commit();
    }

    /** Live changes, or a load that was killed after its commit, may have brought some of the rows. */
    private List<String> presentKeys() throws SQLException {
        List<CatalogColumn> key = binding.key();
        StringBuilder sql = new StringBuilder("SELECT ARRAY[%s]::text FROM %s t WHERE true"
                .formatted(
                        key.stream().map(column -> column.textOf("t")).collect(Collectors.joining(", ")),
                        binding.rowsSql()));
        List<String> parameters = new ArrayList<>();
        BiConsumer<String, @Nullable List<String>> bound = (comparison, texts) -> {
            if (texts != null) {
                sql.append(" AND (%s) %s (%s)"
                        .formatted(
                                Quote.names("t.", binding.keyNames()),
                                comparison,
                                key.stream()
                                        .map(column -> column.parse("?::text"))
                                        .collect(Collectors.joining(", "))));
                parameters.addAll(texts);
            }
        };
        bound.accept(">", chunk.after());
        bound.accept("<=", chunk.last());
        // A copy that is being filled has no statistics. The order keeps the planner on the key's index.
        sql.append(" ORDER BY ")
                .append(Quote.names("t.", binding.keyNames()))
                .append(" LIMIT ")
                .append(MAX_PRESENT + 1);
        return session.query(sql.toString(), parameters, row -> row.getString(1));
    }

    /** Copies these columns of the source into a table that names them as the copy does. Returns how many rows. */
    long copy(String table, List<String> columns, List<String> present) throws SQLException {
        CopyIn copy = session.connection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY %s (%s) FROM STDIN"
                        .formatted(
                                table,
                                Quote.names(
                                        "",
                                        columns.stream()
                                                .map(name ->
                                                        binding.column(name).name())
                                                .toList())));
        try {
            ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);
            chunk.copyTo(columns, present, row -> {
                if (row.length > block.remaining()) {
                    copy.writeToCopy(block.array(), 0, block.position());
                    block.clear();
                }
                if (row.length > block.remaining()) {
                    copy.writeToCopy(row, 0, row.length);
                } else {
                    block.put(row);
                }
            });
            copy.writeToCopy(block.array(), 0, block.position());
            return copy.endCopy();
        } finally {
            if (copy.isActive()) {
                // The driver would keep the connection in this COPY for ever.
                session.abort();
            }
        }
    }
}
