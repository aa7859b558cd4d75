package dev.rowpost.queue;

import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.schema.SchemaVersion;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jooq.Record;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** One transaction that keeps all lanes while a chunk of a backfill goes past the queue. See {@code R__fn_load.sql}. */
public final class Load implements AutoCloseable {
    /**
     * A backfill's next chunk.
     *
     * @param ready false while the queue should be emptied first
     */
    public record Plan(
            long backfill,
            int capture,
            @Nullable List<String> after,
            @Nullable List<String> last,
            boolean ready) {
        static Plan of(Record row) {
            return new Plan(
                    row.get(0, Long.class),
                    row.get(1, Integer.class),
                    texts(row, 2),
                    texts(row, 3),
                    row.get(4, Boolean.class));
        }

        private static @Nullable List<String> texts(Record row, int column) {
            String[] texts = row.get(column, String[].class);
            return texts == null ? null : List.of(texts);
        }
    }

    /** Takes one row at a time. */
    @FunctionalInterface
    public interface RowWriter {
        void write(byte[] row) throws SQLException;
    }

    /** The driver reads a row whole, and the worker's memory budget doesn't count it. */
    private static final int MAX_ROW_BYTES = 2 << 20;

    private final Transaction transaction;
    private final QueueTables queue;
    private final Plan plan;
    private List<String> present = List.of();
    private final List<List<String>> refused = new ArrayList<>();
    private long rows;

    Load(Transaction transaction, QueueTables queue, Plan plan) {
        this.transaction = transaction;
        this.queue = queue;
        this.plan = plan;
    }

    /** Returns false if another worker has done this chunk meanwhile. */
    public boolean lockLanes() {
        return ask("rowpost._load_begin(%s, %s, %s)"
                .formatted(Quote.literal(queue.name()), plan.backfill(), array(plan.after())));
    }

    public List<Long> fences() {
        return IntStream.range(0, queue.laneCount())
                .mapToObj(queue::fence)
                .sorted()
                .toList();
    }

    public void copyTo(List<String> columns, List<String> presentKeys, RowWriter writer) throws SQLException {
        present = presentKeys;
        rows = 0;
        List<String> names =
                IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).toList();
        String sql =
                "COPY (SELECT * FROM rowpost._load_rows(%s, %s, %s, %s, %s) AS (%s) WHERE %s <= %s OR rowpost._load_refuse_row()) TO STDOUT"
                        .formatted(
                                plan.backfill(),
                                array(plan.after()),
                                array(plan.last()),
                                array(columns),
                                array(present),
                                names.stream().map(name -> name + " text").collect(Collectors.joining(", ")),
                                names.stream()
                                        .map(name -> "coalesce(pg_catalog.octet_length(" + name + "), 0)")
                                        .collect(Collectors.joining(" + ")),
                                MAX_ROW_BYTES);
        CopyOut copy =
                transaction.connection().unwrap(PGConnection.class).getCopyAPI().copyOut(sql);
        try {
            for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy()) {
                writer.write(row);
                rows++;
            }
        } finally {
            // Nothing else can be sent during a COPY, not even a rollback.
            while (copy.isActive()) {
                copy.readFromCopy();
            }
        }
    }

    /** Has {@link #finish} queue a row that was copied, by the texts of its key. */
    public void queue(List<String> key) {
        refused.add(key);
        rows--;
    }

    /** Whether the transaction is alive, and the table is as this catalog has it. */
    public boolean matches(Catalog catalog) {
        return ask("fingerprint = %s FROM rowpost._fingerprints(%s, '{%s}', %s)"
                .formatted(
                        catalog.fingerprints().get(plan.capture()), queue.id(), plan.capture(), SchemaVersion.CURRENT));
    }

    /** Saves the position and commits, in one request because it locks rows. Returns how many rows went past the queue. */
    public long finish() {
        String keys = refused.stream()
                .map(key -> array(key) + "::text")
                .collect(Collectors.joining(", ", array(present) + " || ARRAY[", "]::text[]"));
        ask("rowpost._load_end(%s, %s, %s, %s, %s); COMMIT"
                .formatted(plan.backfill(), array(plan.after()), array(plan.last()), keys, rows));
        return rows;
    }

    @Override
    public void close() {
        transaction.close();
    }

    private boolean ask(String select) {
        try {
            return new SqlSession(transaction.connection())
                    .firstText("SELECT " + select)
                    .equals("t");
        } catch (SQLException e) {
            throw Transaction.failure(e);
        }
    }

    /** {@code COPY} takes no parameters. */
    private static String array(@Nullable List<String> texts) {
        return texts == null
                ? "NULL"
                : texts.stream().map(Quote::literal).collect(Collectors.joining(", ", "ARRAY[", "]::text[]"));
    }
}
