package dev.rowpost.queue;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import dev.rowpost.api.SourceDatabase;
import dev.rowpost.api.SourceQuery;
import dev.rowpost.api.Table;
import dev.rowpost.event.CopyLines;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.TableHistory;
import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import dev.rowpost.schema.SchemaVersion;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Record;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** One transaction that keeps all lanes while a chunk of a backfill or a repair goes past the queue. See {@code R__fn_load.sql}. */
public final class Load implements Chunk, AutoCloseable {
    /**
     * The next chunk.
     *
     * @param backfill null for a repair's chunk
     * @param ready false while the queue should be emptied first
     */
    public record Plan(
            @Nullable Long backfill,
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

        static @Nullable List<String> texts(Record row, int column) {
            String[] texts = row.get(column, String[].class);
            return texts == null ? null : List.of(texts);
        }
    }

    /** The driver reads a row whole, and the worker's memory budget doesn't count it. With no key, a larger row can't use the queue instead. */
    private static final int MAX_ROW_BYTES = 2 << 20;

    /** What an array and its place in a list cost besides the content. */
    private static final int LINE_OVERHEAD = 32;

    private final Transaction transaction;
    private final QueueTables queue;
    private final Plan plan;
    private final Catalog catalog;
    private final EventDecoder decoder;
    private final List<List<String>> refused = new ArrayList<>();
    private Supplier<Duration> timeLeft = () -> Duration.ZERO;
    private List<String> present = List.of();
    private long rows;
    private long bytes;
    private long rowsThatFit = Long.MAX_VALUE;

    Load(Transaction transaction, QueueTables queue, Plan plan, Catalog catalog, EventDecoder decoder) {
        this.transaction = transaction;
        this.queue = queue;
        this.plan = plan;
        this.catalog = catalog;
        this.decoder = decoder;
    }

    /** Locks all lanes until the deadline. Returns false if another worker has done this chunk meanwhile. */
    public boolean lockLanes(Supplier<Duration> untilDeadline) {
        timeLeft = untilDeadline;
        return ask(call("_load_begin", Quote.literal(queue.name()), plan.backfill(), array(after())));
    }

    /** Whether the transaction is alive, and the table is as the catalog has it. */
    public boolean matchesCatalog() {
        String current = call("_fingerprints", queue.id(), "'{" + plan.capture() + "}'", SchemaVersion.CURRENT);
        return ask("fingerprint = " + catalog.fingerprints().get(plan.capture()) + " FROM " + current);
    }

    /** Saves the position and commits, in one request because it locks rows. Returns how many rows went past the queue. */
    public long finish() {
        String keys = refused.stream()
                .map(key -> array(key) + "::text")
                .collect(Collectors.joining(", ", array(present) + " || ARRAY[", "]::text[]"));
        ask(call("_load_end", plan.backfill(), array(after()), array(last()), keys, rows) + "; COMMIT");
        return rows;
    }

    /** The same for a repair's chunk, of whose rows the copy has changed some. */
    public void finish(RepairStep step, long rowsRead, int nextRangeRows, long changed) {
        ask(call(
                        "_save_overwrite",
                        step.repair(),
                        step.number(),
                        array(after()),
                        array(last()),
                        rowsRead,
                        nextRangeRows,
                        changed)
                + "; COMMIT");
    }

    /** For a table with no key: keeps the step from other workers. Returns false if one has saved it. */
    public boolean lock(RepairStep step) {
        return ask(call("_lock_repair", step.repair(), step.number()));
    }

    /** Whether that step's job may make such a copy equal. */
    public boolean mayRepair(RepairStep step, Counts found) {
        return ask(call("_may_repair_whole", step.repair(), found.copyRows(), found.missing(), found.extra()));
    }

    /** Saves that step, and commits. */
    public void finish(RepairStep step, Counts found, boolean repaired) {
        ask(call(
                        "_save_whole",
                        step.repair(),
                        step.number(),
                        found.copyRows(),
                        found.missing(),
                        found.extra(),
                        found.altered(),
                        repaired)
                + "; COMMIT");
    }

    /** How many rows have gone past the queue. */
    public long rows() {
        return rows;
    }

    /** How many rows like these fill three quarters of the memory that the sink allowed, if it set a limit. */
    public long rowsThatFit() {
        return rowsThatFit;
    }

    @Override
    public void close() {
        transaction.close();
    }

    // The sink calls the methods below.

    @Override
    public Table table() {
        return history().current();
    }

    @Override
    public @Nullable List<String> after() {
        return plan.after();
    }

    @Override
    public @Nullable List<String> last() {
        return plan.last();
    }

    @Override
    public void copyTo(List<String> columns, List<String> presentKeys, Writer writer) throws SQLException {
        present = presentKeys;
        rows = 0;
        List<String> names =
                IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).toList();
        String source = call(
                "_load_rows",
                plan.capture(),
                plan.backfill(),
                array(after()),
                array(last()),
                array(columns),
                array(present));
        String size = names.stream()
                .map("coalesce(pg_catalog.octet_length(%s), 0)"::formatted)
                .collect(Collectors.joining(" + "));
        String sql = "COPY (SELECT * FROM %s AS (%s text) WHERE %s <= %s OR rowpost._load_refuse_row()) TO STDOUT"
                .formatted(
                        source,
                        String.join(" text, ", names),
                        size,
                        table().hasKey() ? MAX_ROW_BYTES : ClaimPlan.MAX_EVENT_BYTES / 2);
        CopyOut copy = transaction.ask(
                connection -> connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql));
        try {
            for (byte[] row = nextRow(copy); row != null; row = nextRow(copy)) {
                writer.write(row);
                rows++;
            }
        } finally {
            // Nothing else can be sent during a COPY, not even a rollback.
            while (copy.isActive()) {
                nextRow(copy);
            }
        }
    }

    /** The sink takes any SQLException for its target's. */
    private static byte @Nullable [] nextRow(CopyOut copy) {
        try {
            return copy.readFromCopy();
        } catch (SQLException e) {
            throw new DataAccessException(String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public Optional<Iterator<Row>> read(long maxBytes) throws SQLException {
        List<String> columns = table().columns().stream().map(Column::name).toList();
        List<byte[]> lines = new ArrayList<>();
        copyTo(columns, List.of(), line -> {
            if (bytes <= maxBytes) {
                bytes += line.length + LINE_OVERHEAD;
                lines.add(line);
            }
        });
        if (!lines.isEmpty()) {
            rowsThatFit = lines.size() * (maxBytes * 3 / 4) / bytes;
        }
        CopyLines format = new CopyLines(columns);
        Stream<Row> decoded = lines.stream().map(line -> decoder.row(history(), format.image(line), 0));
        return bytes > maxBytes ? Optional.empty() : Optional.of(decoded.iterator());
    }

    @Override
    public void queue(Row row) {
        refused.add(table().key().stream()
                .map(name -> Objects.requireNonNull(row.get(name)))
                .toList());
        rows--;
    }

    @Override
    public Duration timeLeft() {
        return timeLeft.get();
    }

    @Override
    public List<Long> fences() {
        return queue.fences(IntStream.range(0, queue.laneCount()));
    }

    @Override
    public void confirmClaim() {
        if (!matchesCatalog()) {
            throw new IllegalStateException("the table was altered");
        }
    }

    @Override
    public SourceDatabase source() {
        return new SourceDatabase() {
            @Override
            public String queue() {
                return queue.name();
            }

            @Override
            public <T> T transact(SourceQuery<T> query) {
                return transaction.ask(query);
            }
        };
    }

    private TableHistory history() {
        return Objects.requireNonNull(catalog.histories().get(plan.capture()));
    }

    private boolean ask(String select) {
        return transaction.ask(
                source -> new SqlSession(source).firstText("SELECT " + select).equals("t"));
    }

    /** The arguments are SQL, because {@code COPY} takes no parameters. */
    private static String call(String function, @Nullable Object... arguments) {
        return Stream.of(arguments)
                .map(String::valueOf)
                .collect(Collectors.joining(", ", "rowpost." + function + "(", ")"));
    }

    private static String array(@Nullable List<String> texts) {
        return texts == null
                ? "NULL"
                : texts.stream().map(Quote::literal).collect(Collectors.joining(", ", "ARRAY[", "]::text[]"));
    }
}
