package dev.rowpost.worker;

import dev.rowpost.api.Chunk;
import dev.rowpost.api.Column;
import dev.rowpost.api.Row;
import dev.rowpost.api.Table;
import dev.rowpost.event.CopyLines;
import dev.rowpost.event.EventDecoder;
import dev.rowpost.event.TableHistory;
import dev.rowpost.queue.Catalog;
import dev.rowpost.queue.Load;
import dev.rowpost.worker.flow.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A chunk whose load has locked the lanes. */
final class LockedChunk implements Chunk {
    /** What an array and its place in a list cost besides the content. */
    private static final int LINE_OVERHEAD = 32;

    private final Load.Plan plan;
    private final Load load;
    private final Catalog catalog;
    private final EventDecoder decoder;
    private final Deadline deadline;
    private final TableHistory history;
    private long bytes;
    private long rowsThatFit = Long.MAX_VALUE;

    LockedChunk(Load.Plan plan, Load load, Catalog catalog, EventDecoder decoder, Deadline deadline) {
        this.plan = plan;
        this.load = load;
        this.catalog = catalog;
        this.decoder = decoder;
        this.deadline = deadline;
        history = Objects.requireNonNull(catalog.histories().get(plan.capture()));
    }

    /** How many rows like these fill three quarters of the memory that the sink allowed, if it set a limit. */
    long rowsThatFit() {
        return rowsThatFit;
    }

    @Override
    public Table table() {
        return history.current();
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
    public void copyTo(List<String> columns, List<String> present, Chunk.Writer writer) throws SQLException {
        load.copyTo(columns, present, writer::write);
    }

    @Override
    public Optional<Iterator<Row>> read(long maxBytes) throws SQLException {
        List<String> columns = table().columns().stream().map(Column::name).toList();
        List<byte[]> lines = new ArrayList<>();
        load.copyTo(columns, List.of(), line -> {
            if (bytes <= maxBytes) {
                bytes += line.length + LINE_OVERHEAD;
                lines.add(line);
            }
        });
        if (!lines.isEmpty()) {
            rowsThatFit = lines.size() * (maxBytes * 3 / 4) / bytes;
        }
        CopyLines format = new CopyLines(columns);
        return bytes > maxBytes
                ? Optional.empty()
                : Optional.of(lines.stream()
                        .map(line -> decoder.row(history, format.image(line), 0))
                        .iterator());
    }

    @Override
    public void queue(Row row) {
        load.queue(table().key().stream()
                .map(name -> Objects.requireNonNull(row.get(name)))
                .toList());
    }

    @Override
    public Duration timeLeft() {
        return deadline.timeLeft();
    }

    @Override
    public List<Long> fences() {
        return load.fences();
    }

    @Override
    public void confirmClaim() {
        if (!load.matches(catalog)) {
            throw new IllegalStateException("the table was altered");
        }
    }
}
